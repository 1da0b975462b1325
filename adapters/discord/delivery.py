"""Gets one answer to Discord in time, once, and never to more eyes than it is meant for."""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, cast

import aiohttp
import discord

from adapters import layout
from adapters.discord.embeds import Page, pages
from adapters.dispatch import Answer
from adapters.network import retried
from adapters.responder import Responder
from adapters.workers import BurstGate
from bot.core.locale import say
from bot.core.reply import Line, Reply
from bot.core.request import Request

logger = logging.getLogger(__name__)

# An answer that is ready by then takes one call and shows no placeholder. The rest of Discord's
# three seconds is left for deferring a whole burst.
PATIENCE_SECONDS = 0.5
_TYPING_SECONDS = 8.0  # the indicator lasts ten
_MESSAGES_CHECKED = 20
_ALREADY_ACKNOWLEDGED = 40060
_UNKNOWN_INTERACTION = 10062
_FAILURES = (discord.HTTPException, aiohttp.ClientError, TimeoutError)


def new_session() -> aiohttp.ClientSession:
    """For files and follow-ups. It raises on a 5xx, which the SDK would answer by sending again."""

    async def on_server_error(response: aiohttp.ClientResponse) -> None:
        if response.status >= 500:
            response.raise_for_status()

    return aiohttp.ClientSession(raise_for_status=on_server_error)


class Response(Responder):
    """The response to one interaction. Its sign of work is to defer."""

    def __init__(
        self,
        interaction: discord.Interaction,
        request: Request,
        surely_private: bool,
        burst_gate: BurstGate,
        session: aiohttp.ClientSession,
    ) -> None:
        self._interaction = interaction
        self._request = request
        self._surely_private = surely_private
        self._burst_gate = burst_gate
        self._session = session
        self._alone = request.private  # in a direct message, where nothing needs hiding
        self._from_message = interaction.type is not discord.InteractionType.application_command
        self._deferred = self._deferred_privately = self._expired = False

    @property
    def patience(self) -> float:
        return PATIENCE_SECONDS

    async def show_work(self) -> None:
        await self._defer(self._surely_private)

    async def send(self, answer: Answer) -> bool:
        await self.settle()
        interaction, reply = self._interaction, answer.reply
        must_hide = (reply.private or reply.file is not None) and not self._alone
        hide = must_hide or (answer.discreet and not self._alone)
        is_ephemeral = interaction.message is not None and interaction.message.flags.ephemeral
        replaces = reply.replaces and self._from_message and (is_ephemeral or not must_hide)
        asked = "" if hide else self._asked(reply.lang)
        first, *rest = pages(answer, interaction.filesize_limit, asked)
        if reply.file and not self._deferred and not self._expired:  # its upload may outlast the deadline
            await self._defer(hide)
        if not self._deferred and not self._expired:
            await self._acknowledge(partial(self._respond, first, hide, replaces))
        elif self._deferred and not await self._fill_in(first, must_hide, replaces, reply.lang):
            rest.insert(0, first)
        if self._expired:
            channel = interaction.client.get_partial_messageable(interaction.channel_id or 0)
            if not hide and await send_to_channel(channel, answer, asked=asked):
                return True
            return await send_to_channel(interaction.user, answer)
        for page in rest:
            await self._follow_up(page, hide)
        return True

    def _asked(self, lang: str) -> str:
        """Discord shows a command's name above its answer, but not its options."""
        request = self._request
        if request.via != "slash" or not (request.text or request.args):
            return ""
        options = " ".join(f"{name}: {value}" for name, value in request.args.items())
        return layout.asked(lang, self._interaction.user.display_name, request.text or options)

    async def _defer(self, privately: bool) -> None:
        """For a command, this settles who will see the first message."""
        response = self._interaction.response
        ephemeral = privately and not self._alone
        with self._burst_gate:
            self._deferred = await self._acknowledge(lambda: response.defer(ephemeral=ephemeral))
        self._deferred_privately = privately

    async def _respond(self, page: Page, hide: bool, replaces: bool) -> None:
        if replaces:
            await self._interaction.response.edit_message(**page.to_edit())
        else:
            await self._interaction.response.send_message(**page.to_send(), ephemeral=hide)

    async def _fill_in(self, page: Page, must_hide: bool, replaces: bool, lang: str) -> bool:
        """Puts the page in the deferred response's place, if that is where it belongs."""
        edit = self._interaction.edit_original_response
        if self._from_message and not replaces:
            return False
        if not self._from_message and must_hide and not self._deferred_privately:
            # Until the public placeholder is filled, a follow-up would fill it and be public too.
            await retried(lambda: edit(content=say(lang, "platforms.answered_privately")), _is_transient)
            return False
        await retried(lambda: edit(**page.to_edit()), _is_transient)
        return True

    async def _acknowledge(self, respond: Callable[[], Awaitable[object]]) -> bool:
        try:
            await retried(respond, _is_transient)
        except discord.HTTPException as error:
            if error.code not in (_ALREADY_ACKNOWLEDGED, _UNKNOWN_INTERACTION):
                raise
            # "Already" means that an attempt which seemed to fail went through.
            self._expired = error.code == _UNKNOWN_INTERACTION
        return not self._expired

    async def _follow_up(self, page: Page, hide: bool) -> None:
        """A follow-up takes no nonce, so one that seemed to fail is looked for in the channel first."""
        interaction = self._interaction
        webhook = interaction.followup
        webhook.session = self._session

        async def find(_: Exception) -> discord.Message | None:
            channel = interaction.client.get_partial_messageable(interaction.channel_id or 0)
            with contextlib.suppress(*_FAILURES):
                async for message in channel.history(limit=_MESSAGES_CHECKED):
                    is_ours = (about := message.interaction_metadata) and about.id == interaction.id
                    if is_ours and [e.description for e in message.embeds] == [page.embed.description]:
                        return message
            return None

        # No history holds an ephemeral message.
        await retried(
            lambda: webhook.send(**page.to_send(), ephemeral=hide), _is_transient, None if hide else find
        )


class MessageReply(Responder):
    """The reply to a message. `posted` holds the ids of the messages that answer it so far."""

    def __init__(self, message: discord.Message, posted: list[str]) -> None:
        self._message = message
        self._posted = posted
        self._typing: asyncio.Task[None] | None = None

    async def show_work(self) -> None:
        await self._type()
        self._typing = asyncio.create_task(self._keep_typing())

    async def clear_work(self) -> None:
        if self._typing:
            self._typing.cancel()

    async def send(self, answer: Answer) -> bool:
        """A channel has no private messages, so whatever is private goes by direct message."""
        await self.settle()
        await self.clear_work()
        message, reply = self._message, answer.reply
        if message.guild is None:
            return await send_to_channel(message.channel, answer, posted=self._posted)
        if reply.private or reply.file:
            has_arrived = await send_to_channel(message.author, answer)
            words = say(reply.lang, "platforms.answered_by_dm" if has_arrived else "platforms.no_dm")
            answer = Answer(Reply(lines=(Line(words),), lang=reply.lang))
        reference = message.to_reference(fail_if_not_exists=False)
        if await send_to_channel(message.channel, answer, reference, self._posted):
            return True
        return await send_to_channel(message.author, answer)

    async def _keep_typing(self) -> None:
        while True:
            await asyncio.sleep(_TYPING_SECONDS)
            await self._type()

    async def _type(self) -> None:
        """The answer does not wait long for it, as it would behind a rate limit."""
        with contextlib.suppress(*_FAILURES):
            async with asyncio.timeout(1):
                await self._message.channel.typing()


async def send_to_channel(
    channel: discord.abc.Messageable,
    answer: Answer,
    reference: discord.MessageReference | None = None,
    posted: list[str] | None = None,
    asked: str = "",
) -> bool:
    """False where the bot may not post. The messages in `posted` are rewritten, and it is kept up to date."""
    posted = [] if posted is None else posted
    earlier = [discord.PartialMessage(channel=cast(Any, channel), id=int(id)) for id in posted]
    posted.clear()
    try:
        for page in pages(answer, asked=asked):
            message = await _rewrite(earlier.pop(0), page) if earlier else None
            posted.append(str((message or await _send_once(channel, page, reference)).id))
            reference = None
    except (discord.Forbidden, discord.NotFound):
        logger.warning("Discord: may not post in a channel. Run `meguri doctor` for the permissions needed.")
        return False
    for surplus in earlier:
        with contextlib.suppress(*_FAILURES):
            await surplus.delete()
    return True


async def _rewrite(message: discord.PartialMessage, page: Page) -> discord.Message | None:
    try:
        return await retried(lambda: message.edit(**page.to_edit()), _is_transient)
    except discord.NotFound:  # a moderator deleted it
        return None


async def _send_once(
    channel: discord.abc.Messageable, page: Page, reference: discord.MessageReference | None
) -> discord.Message:
    # Discord drops a message whose nonce it has just seen, so a retry cannot post twice.
    extras: dict[str, Any] = {"nonce": secrets.token_hex(12), "reference": reference}
    return await retried(lambda: channel.send(**page.to_send() | extras), _is_transient)


def _is_transient(error: Exception) -> bool:
    """The SDK retries neither a 503 nor a dropped connection."""
    return isinstance(
        error, discord.DiscordServerError | aiohttp.ClientResponseError | aiohttp.ClientConnectionError
    )
