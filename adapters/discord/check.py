"""What `meguri doctor` says about Discord."""

from collections.abc import Mapping, Sequence
from typing import Any

import discord

from adapters.discord.client import Client
from bot.core.errors import OperatorError
from bot.core.settings import Settings
from bot.operations.doctor import Finding

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)


async def check(settings: Settings) -> list[Finding]:
    try:
        async with Client(settings) as client:
            await client.log_in()
            servers = await client.http.get_guilds(200, with_counts=False)
            findings = [
                Finding(True, "Discord token", f"Logs in as {client.user}."),
                _permissions(client, servers),
                await _audience(client, servers),
                _publicity(client, settings),
            ]
            if client.application and client.application.interactions_endpoint_url:
                mend = "Commands go there and never reach meguri. Clear it under General Information."
                findings.append(Finding(False, "Discord Interactions Endpoint URL", mend))
            return findings
    except OperatorError as rejection:
        return [Finding(False, "Discord token", str(rejection))]


async def _audience(client: Client, servers: Sequence[Mapping[str, Any]]) -> Finding:
    subject = "Discord audience"
    refused = [f"{s['name']} ({s['id']})" for s in servers if not await client.audience.admits("", s["id"])]
    if not refused:
        return Finding(True, subject, "Only your servers and their members are answered.")
    mend = "List every server that you serve in MEGURI_DISCORD_SERVERS."
    if len(refused) == len(servers):
        return Finding(False, subject, f"No server is answered: {', '.join(refused)}. {mend}")
    return Finding(True, subject, f"Not answered, as they are not yours: {', '.join(refused)}. {mend}")


def _publicity(client: Client, settings: Settings) -> Finding:
    subject = "Discord Public Bot"
    if not (client.application and client.application.bot_public):
        return Finding(True, subject, "Off: only you can invite the bot.")
    if settings.discord_servers:
        return Finding(True, subject, "On, but only MEGURI_DISCORD_SERVERS are answered.")
    mend = "Set Installation → Install Link to None, then turn Bot → Public Bot off."
    return Finding(
        False, subject, f"On: anyone can invite the bot, also to a server that you are merely in. {mend}"
    )


def _permissions(client: Client, servers: Sequence[Mapping[str, Any]]) -> Finding:
    subject = "Discord servers"
    invitation = discord.utils.oauth_url(client.application_id or 0, permissions=PERMISSIONS)
    if not servers:
        return Finding(False, subject, f"The bot is in no server. Invite it: {invitation}")
    for server in servers:
        granted = discord.Permissions(int(server.get("permissions", 0)))
        missing = [name for name, lacking in PERMISSIONS & ~granted if lacking]
        if missing and not granted.administrator:
            problem = f"In {server['name']} the bot lacks {', '.join(missing)}."
            return Finding(False, subject, f"{problem} Invite it again: {invitation}")
    return Finding(
        True, subject, f"In {len(servers)}, with every permission needed. To add one: {invitation}"
    )
