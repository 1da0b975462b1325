"""Gets one answer to Discord in time, once, and never to more eyes than it is meant for."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import aiohttp
import discord

from adapters.discord.embeds import Page, pages
from adapters.dispatch import Answer
from adapters.lanes import RightOfWay
from bot.core.locale import say
from bot.core.reply import Line, Reply

logger = logging.getLogger(__name__)

# An answer that is ready by then takes one call and shows no placeholder. The rest of Discord's
# three seconds is left for deferring a whole burst.
PATIENCE_SECONDS = 0.5
RETRY_PAUSES = (0.3, 1.0, 3.0)
_ALREADY_ACKNOWLEDGED = 40060
_UNKNOWN_INTERACTION = 10062


class Response:
    """The response to one interaction."""

    def __init__(self, interaction: discord.Interaction, alone: bool, right_of_way: RightOfWay) -> None:
        self._right_of_way = right_of_way
        self._interaction = interaction
        self._alone = alone  # in a direct message, where nothing needs hiding
        self._from_message = interaction.type is not discord.InteractionType.application_command
        self._deferred = self._deferred_privately = self._expired = False

    async def await_in_time(self, answering: Awaitable[Answer | None], privately: bool) -> Answer | None:
        """Defers the response if the answer is slow."""
        loop = asyncio.get_running_loop()
        deferrals: list[asyncio.Task[None]] = []
        timer = loop.call_later(
            PATIENCE_SECONDS, lambda: deferrals.append(loop.create_task(self._defer(privately)))
        )
        try:
            return await answering
        finally:
            timer.cancel()
            for deferral in deferrals:
                await deferral

    async def _defer(self, privately: bool) -> None:
        """For a command, this settles who will see the first message."""
        response = self._interaction.response
        ephemeral = privately and not self._alone
        with self._right_of_way:
            self._deferred = await self._acknowledge(lambda: response.defer(ephemeral=ephemeral))
        self._deferred_privately = privately

    async def send(self, answer: Answer) -> None:
        interaction, reply = self._interaction, answer.reply
        must_hide = (reply.private or reply.file is not None) and not self._alone
        hide = must_hide or (answer.discreet and not self._alone)
        is_ephemeral = interaction.message is not None and interaction.message.flags.ephemeral
        replaces = reply.replaces and self._from_message and (is_ephemeral or not must_hide)
        first, *rest = pages(answer, interaction.filesize_limit)
        if reply.file and not self._deferred and not self._expired:  # its upload may outlast the deadline
            await self._defer(hide)
        if not self._deferred and not self._expired:
            await self._acknowledge(partial(self._respond, first, hide, replaces))
        elif self._deferred and not await self._fill_in(first, must_hide, replaces, reply.lang):
            rest.insert(0, first)
        if self._expired:
            channel = interaction.client.get_partial_messageable(interaction.channel_id or 0)
            await send_to_channel(interaction.user if hide else channel, answer, interaction.user)
            return
        for page in rest:
            await interaction.followup.send(**page.to_send(), ephemeral=hide)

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
            await _persistently(lambda: edit(content=say(lang, "platforms.answered_privately")))
            return False
        await _persistently(lambda: edit(**page.to_edit()))
        return True

    async def _acknowledge(self, respond: Callable[[], Awaitable[object]]) -> bool:
        try:
            await _persistently(respond)
        except discord.HTTPException as error:
            if error.code not in (_ALREADY_ACKNOWLEDGED, _UNKNOWN_INTERACTION):
                raise
            # "Already" means that an attempt which seemed to fail went through.
            self._expired = error.code == _UNKNOWN_INTERACTION
        return not self._expired


async def send_to_channel(
    channel: discord.abc.Messageable,
    answer: Answer,
    member: discord.abc.Messageable | None = None,
    reference: discord.MessageReference | None = None,
) -> None:
    """Where the bot may not post, the member gets the answer by direct message."""
    try:
        for page in pages(answer):
            await _send_once(channel, page, reference)
            reference = None
    except discord.Forbidden:
        logger.warning("Discord: may not post in a channel. Run `meguri doctor` for the permissions needed.")
        if member is not None and member is not channel:
            await send_to_channel(member, answer)


async def reply_to(message: discord.Message, answer: Answer) -> None:
    """A channel has no private messages, so whatever is private goes by direct message."""
    reply = answer.reply
    if message.guild is not None and (reply.private or reply.file):
        try:
            for page in pages(answer):
                await _send_once(message.author, page)
            key = "platforms.answered_by_dm"
        except discord.Forbidden:
            key = "platforms.no_dm"
        answer = Answer(Reply(lines=(Line(say(reply.lang, key)),), lang=reply.lang))
    reference = message.to_reference(fail_if_not_exists=False) if message.guild else None
    await send_to_channel(message.channel, answer, message.author if message.guild else None, reference)


async def _send_once(
    channel: discord.abc.Messageable, page: Page, reference: discord.MessageReference | None = None
) -> None:
    # Discord drops a message whose nonce it has just seen, so a retry cannot post twice.
    extras: dict[str, Any] = {"nonce": secrets.token_hex(12)} | (
        {"reference": reference} if reference else {}
    )
    await _persistently(lambda: channel.send(**page.to_send() | extras))


async def _persistently(call: Callable[[], Awaitable[object]]) -> None:
    """For calls that are safe to repeat. The SDK retries neither a 503 nor a dropped connection."""
    for pause in RETRY_PAUSES:
        try:
            await call()
        except (discord.DiscordServerError, aiohttp.ClientConnectionError):
            await asyncio.sleep(pause)
        else:
            return
    await call()
