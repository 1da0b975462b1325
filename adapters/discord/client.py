"""The discord.py client and its gateway shards."""

import asyncio
import logging
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from adapters.discord.commands import declarations
from adapters.discord.delivery import send_to_channel
from adapters.discord.requests import PLATFORM, Requests, parent_of
from adapters.dispatch import Answer
from adapters.platform import Platform
from bot.core.errors import OperatorError
from bot.core.request import Request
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
            **options,
        )
        self._settings = settings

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
    def __init__(self, platform: Platform, downloads: aiohttp.ClientSession, **options: Any) -> None:
        super().__init__(platform.bot.settings, **options)
        self._platform = platform
        self._requests = Requests(platform.dispatcher, downloads)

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
        if not message.author.bot and message.type in _MEMBERS_MESSAGES and self._is_addressed(message):
            self._platform.spawn(self._requests.message(message))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._platform.spawn(self._platform.forget(str(guild.id)))

    def _is_addressed(self, message: discord.Message) -> bool:
        if message.guild is None or self.user in message.mentions:
            return True
        # The bot's role has the bot's name, and members pick it by mistake.
        return bool(message.role_mentions) and message.guild.self_role in message.role_mentions


class Discord(Platform):
    name = PLATFORM
    _client: Listener | None = None

    async def run(self) -> None:
        async with aiohttp.ClientSession() as downloads, Listener(self, downloads) as client:
            self._client = client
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
        if self._client is None:
            return False
        return (
            sum(not shard.is_closed() for shard in self._client.shards.values()) == self._client.shard_count
        )

    async def post(self, request: Request, answer: Answer) -> None:
        if self._client is not None:
            await send_to_channel(self._client.get_partial_messageable(int(request.channel)), answer)

    async def parent_of(self, channel: str) -> str:
        if self._client is None or not self.bot.settings.channels:
            return ""
        return parent_of(
            self._client.get_channel(int(channel)) or await self._client.fetch_channel(int(channel))
        )
