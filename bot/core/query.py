"""What a request was understood to ask."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Query:
    """A command and its arguments. Once resolved, a work is a `Work` and a name is `Known`."""

    lang: str  # of the reply
    command: str = UNKNOWN
    args: Mapping[str, Any] = field(default_factory=dict, repr=False)
    attached: str = ""  # the argument that an attachment or a quoted message filled
    unused: tuple[str, ...] = field(default=(), repr=False)  # parts of the message that nothing could use
    absent: str = field(default="", repr=False)  # a title that is not here; the words beside it stand for it
    alternatives: tuple[Query, ...] = ()  # other readings that are nearly as likely
    parent: int | None = None  # the logged interaction whose reply was clicked or referred to
    position: int | None = None  # of the item chosen there
    replaces: bool = False  # the answer takes the place of the message that bore the button
    from_private: bool = False  # the button was on a private reply, so what follows is private too

    def with_args(self, **changes: Any) -> Query:
        """With some arguments changed or, by None, dropped."""
        args = {name: value for name, value in {**self.args, **changes}.items() if value is not None}
        return replace(self, args=args)
