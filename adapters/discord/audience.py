"""Whom the bot answers. Anyone can invite a public application, and so reach whole lyrics."""

import logging

import aiohttp
import discord

from adapters.network import Lookups

logger = logging.getLogger(__name__)


class Audience:
    """The servers listed or, with no list, those that the application's owner is in; and their members."""

    def __init__(self, client: discord.Client, listed: frozenset[str]) -> None:
        self._client = client
        self._listed = listed
        self._servers = Lookups(self._is_served)
        self._members = Lookups(self._is_in_a_served_server)

    async def admits(self, member: str, server: str) -> bool:
        """A direct message has no server."""
        try:
            return await (self._servers.of(server) if server else self._members.of(member))
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError):
            # While Discord cannot say: only its owner can have added an application that is not public.
            application = self._client.application
            return not self._listed and application is not None and not application.bot_public

    async def _is_served(self, server: str) -> bool:
        is_served = server in self._listed if self._listed else await self._has_an_operator(server)
        if not is_served:
            logger.warning("Discord: server %s is not served. See MEGURI_DISCORD_SERVERS.", server)
        return is_served

    async def _has_an_operator(self, server: str) -> bool:
        known = self._client.get_guild(int(server))
        if known and known.owner_id in self._operators():
            return True
        for operator in self._operators():
            if await self._is_in(server, operator):
                return True
        return False

    async def _is_in_a_served_server(self, member: str) -> bool:
        if int(member) in self._operators():
            return True
        for server in self._listed or [str(guild.id) for guild in self._client.guilds]:
            if await self._servers.of(server) and await self._is_in(server, int(member)):
                return True
        return False

    async def _is_in(self, server: str, member: int) -> bool:
        """Looking up one member needs no privileged intent."""
        try:
            await self._client.http.get_member(server, member)
        except (discord.NotFound, discord.Forbidden):
            return False
        return True

    def _operators(self) -> list[int]:
        application = self._client.application
        if application is None:
            return []
        if application.team is None:
            return [application.owner.id]
        accepted = discord.TeamMembershipState.accepted
        return [member.id for member in application.team.members if member.membership_state is accepted]
