"""The discord.py client and its gateway shards."""

import asyncio
import logging
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from adapters.discord.audience import Audience
from adapters.discord.commands import declarations
from adapters.discord.delivery import new_session, send_to_channel
from adapters.discord.requests import PLATFORM, Requests, parent_of
from adapters.dispatch import Answer
from adapters.network import proxy_for
from adapters.platform import Platform
from bot.core.errors import OperatorError
from bot.core.settings import Settings

logger = logging.getLogger(__name__)

REJECTED = "Discord rejected DISCORD_TOKEN. Get a new one from the Bot page of the Developer Portal."
_AUTHENTICATION_FAILED = 4004
_MOST_CONNECTIONS = 200  # the SDK sets no limit, and a burst would use up the process's file descriptors
_MEMBERS_MESSAGES = (discord.MessageType.default, discord.MessageType.reply)


class Client(discord.AutoShardedClient):
    """It needs no privileged intent, pings nobody and keeps no messages."""

    def __init__(self, settings: Settings, **options: Any) -> None:
        if settings.discord_api_url:
            Route.BASE = settings.discord_api_url.rstrip("/")
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            connector=aiohttp.TCPConnector(limit=_MOST_CONNECTIONS),
            proxy=proxy_for(Route.BASE),
            **options,
        )
        self._settings = settings
        self.audience = Audience(self, settings.discord_servers)

    async def log_in(self) -> None:
        token = self._settings.discord_token
        try:
            await self.login(token.get_secret_value() if token else "")
        except discord.LoginFailure:
            raise OperatorError(REJECTED) from None

    async def find_gateway(self) -> None:
        """Left to itself, the SDK goes back to its built-in address whenever it starts a new session."""
        self.shard_count, address, _ = await self.http.get_bot_gateway()
        DiscordWebSocket.DEFAULT_GATEWAY = URL(self._settings.discord_gateway_url or address)


class Listener(Client):
    def __init__(self, platform: "Discord", session: aiohttp.ClientSession, **options: Any) -> None:
        super().__init__(platform.bot.settings, **options)
        self._platform, platform.client = platform, self
        self._requests = Requests(platform, session)

    async def setup_hook(self) -> None:
        commands: Any = declarations(self._platform.bot.commands)
        try:
            await self.http.bulk_upsert_global_commands(self.application_id or 0, commands)
        except discord.HTTPException as error:  # mentions, buttons and the commands of last time still work
            logger.error(
                "Discord: could not register the slash commands (code %d).", error.code or error.status
            )

    async def on_shard_connect(self, shard: int) -> None:
        logger.info("Discord: connected (shard %d of %d).", shard + 1, self.shard_count)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._platform.spawn(self._requests.interaction(interaction))

    async def on_message(self, message: discord.Message) -> None:
        if self._is_addressed(message):
            self._platform.spawn(self._requests.message(message))
        elif _is_members(message) and self._is_reply_to_bot(message):
            self._platform.spawn(self._requests.withheld(message))

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        """Also sent when a link gets its preview, which leaves `edited_at` as it was."""
        if edit.message.edited_at and self._is_addressed(edit.message):
            self._platform.spawn(self._requests.edit(edit.message))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._platform.spawn(self._platform.forget(str(guild.id)))

    def _is_addressed(self, message: discord.Message) -> bool:
        if not _is_members(message):
            return False
        if message.guild is None or self.user in message.mentions:
            return True
        if message.content and self._is_reply_to_bot(message):
            return True
        # The bot's role has the bot's name, and members pick it by mistake.
        return bool(message.role_mentions) and message.guild.self_role in message.role_mentions

    def _is_reply_to_bot(self, message: discord.Message) -> bool:
        earlier = message.reference and message.reference.resolved
        return isinstance(earlier, discord.Message) and earlier.author == self.user


def _is_members(message: discord.Message) -> bool:
    return not message.author.bot and message.type in _MEMBERS_MESSAGES


class Discord(Platform):
    name = PLATFORM
    client: Listener | None = None

    async def run(self) -> None:
        async with new_session() as session, Listener(self, session) as client:
            try:
                await client.log_in()
                await client.find_gateway()
                await client.connect()
            except discord.ConnectionClosed as closed:
                if closed.code == _AUTHENTICATION_FAILED:
                    raise OperatorError(REJECTED) from None
                raise
            finally:
                # The gateway is shut first: closing the client would also cut off the replies in flight.
                await asyncio.gather(*(shard.disconnect() for shard in client.shards.values()))
                await self.finish()

    async def is_connected(self) -> bool:
        if self.client is None:
            return False
        return sum(not shard.is_closed() for shard in self.client.shards.values()) == self.client.shard_count

    async def post(self, channel: str, answer: Answer) -> bool:
        return await send_to_channel(self._listener.get_partial_messageable(int(channel)), answer)

    async def direct_channel(self, member: str) -> str:
        return str((await self._listener.create_dm(discord.Object(member))).id)

    def address_of(self, workspace: str, channel: str) -> str:
        return f"https://discord.com/channels/{workspace}/{channel}"

    async def admits(self, member: str, workspace: str) -> bool:
        return await self._listener.audience.admits(member, workspace)

    async def parent_of(self, channel: str) -> str:
        if not self.bot.settings.channels:
            return ""
        client, number = self._listener, int(channel)
        try:
            return parent_of(client.get_channel(number) or await client.fetch_channel(number))
        except discord.HTTPException:
            return ""

    @property
    def _listener(self) -> Listener:
        assert self.client is not None, "nothing is asked of a platform that never ran"
        return self.client
