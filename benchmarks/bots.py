"""The bots that benchmarks/platforms.py compares. Each runs as `python -m benchmarks.bots NAME`."""

import asyncio
import os
import sys
from dataclasses import replace

from bot.core.command import Command
from bot.core.reply import Line, Reply
from bot.core.settings import Settings
from tests.platforms.loopback.process import serve_commands


async def slack_echo() -> None:
    """Bolt's `respond` opens a connection for each call; this keeps one pool, as meguri does."""
    import aiohttp
    from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
    from slack_bolt.async_app import AsyncApp
    from slack_sdk.web.async_client import AsyncWebClient
    from slack_sdk.webhook.async_client import AsyncWebhookClient

    settings, session = Settings(), aiohttp.ClientSession()
    token = settings.slack_bot_token.get_secret_value()
    app = AsyncApp(client=AsyncWebClient(token, settings.slack_api_url, session=session))

    @app.command("/meguri")
    async def echo(ack, body):
        await ack()
        hook = AsyncWebhookClient(body["response_url"], session=session)
        await hook.send(text=body["text"], response_type="in_channel", unfurl_links=False, unfurl_media=False)

    await AsyncSocketModeHandler(app, settings.slack_app_token.get_secret_value()).start_async()


async def discord_echo() -> None:
    """It answers in the response itself, which is one call."""
    import discord
    import yarl

    settings = Settings()
    discord.http.Route.BASE = settings.discord_api_url
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url)
    client = discord.Client(
        intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none()
    )
    tree = discord.app_commands.CommandTree(client)

    @tree.command()
    async def ping(interaction: discord.Interaction):
        await interaction.response.send_message("ping")

    await client.login(settings.discord_token.get_secret_value())
    await tree.sync()
    await client.connect()


def constant() -> None:
    os.environ["MEGURI_AUTO_TRAIN"] = "false"
    serve_commands({"ping": Command("ping", lambda turn: Reply(lines=(Line("pong"),)))})


def without_charts() -> None:
    from bot.commands import all_commands

    def chartless(handler):
        return lambda turn, **arguments: replace(handler(turn, **arguments), chart=None)

    serve_commands({name: replace(c, handler=chartless(c.handler)) for name, c in all_commands().items()})


if __name__ == "__main__":
    if running := globals()[sys.argv[1]]():
        asyncio.run(running)
