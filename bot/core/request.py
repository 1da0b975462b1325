"""What an adapter hands the bot."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Via = Literal["sentence", "slash", "button", "shortcut", "home", "schedule"]

LARGEST_ATTACHMENT = 20 * 1024 * 1024
TERMINAL = "terminal"


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes = field(default=b"", repr=False)
    # Set in place of `data` by an adapter that refused the file unread, or could not get it.
    problem: Literal["too_large", "download_failed"] | None = None


@dataclass(frozen=True)
class Request:
    """A sentence (`text`), a command with its `args`, a click (`button`), or someone's message (`quoted`)."""

    platform: str
    member: str
    text: str = field(default="", repr=False)
    command: str | None = None
    args: Mapping[str, Any] = field(default_factory=dict, repr=False)
    button: str | None = None  # a Button.key; `text` is what its form collected
    quoted: str = field(default="", repr=False)
    replying_to: str = ""  # a Button.key of the bot's reply that this answers; `quoted` holds its text
    attachment: Attachment | None = None
    via: Via = "sentence"
    workspace: str = ""
    channel: str = ""
    thread: str = ""  # where the reply goes
    opens_thread: bool = False  # the message itself stood in the channel, outside any thread
    private: bool = False  # nobody but the member can see this conversation
    admin: bool = False  # the member may manage this channel
    locale: str = ""
    delivery: str = ""  # equal for every delivery of one message, so that it is answered once
