"""The same client against simcord, a model of Discord that was written by others."""

import contextlib

import pytest
import simcord

from adapters.discord.client import Discord, Listener
from adapters.discord.delivery import new_session
from adapters.dispatch import Dispatcher
from bot.core.command import ArgKind
from bot.core.reply import Button, Item, Line, Reply
from tests.platforms.commands import CANNED, COMMANDS, SECRET
from tests.platforms.loopback.service import PATIENCE


def text_of(message):
    return "".join(embed.description or "" for embed in message.embeds)


@pytest.fixture
async def client(make_bot, discord):
    """Makes a client, which simcord then cuts off from any network."""
    dispatcher = Dispatcher(make_bot(commands=COMMANDS, **discord.settings))
    dispatcher.bot.complete(ArgKind.ARTIST, "")  # so that no deadline is spent on indexing the names
    async with new_session() as session:
        yield lambda: Listener(Discord(dispatcher), session, shard_count=1)
    dispatcher.close()


@contextlib.asynccontextmanager
async def world(client):
    async with simcord.run(client(), settle_timeout=PATIENCE) as env:
        channel = env.create_guild().create_text_channel("books")
        yield env, channel, env.guild.add_member(env.create_user("aki"))


async def test_commands_mentions_menus_and_autocomplete(client):
    async with world(client) as (env, channel, member):
        assert text_of((await member.slash(channel, "meguri", text="ping")).response) == "pong"
        assert [file.filename for file in (await member.slash(channel, "chart")).response.attachments] == [
            "chart.png"
        ]
        whole = (await member.slash(channel, "whole")).response
        assert whole.ephemeral and text_of(whole) == SECRET
        assert 0 < len(await member.autocomplete(channel, "about", "artist", "")) <= 25

        asked = await member.send(channel, f"{env.bot.user.mention} ping")
        assert text_of(channel.last_message) == "pong"
        assert (await member.context_menu(channel, "Ask meguri", asked)).response.ephemeral


async def test_buttons_outlive_a_restart_and_an_old_private_reply(client):
    async with world(client) as (env, channel, member):
        numbers = (await member.slash(channel, "count")).response
        await env.restart_bot(client())
        private = (await member.slash(channel, "whole")).response
        await env.advance_time(16 * 60)

        await member.click(numbers, label="More ▶")
        assert "number 4" in text_of(channel.history()[0])
        clicked = await member.click(private, label="Again")
        answer = (clicked.followups or [clicked.response])[0]
        assert text_of(answer) == "pong" and answer.ephemeral


async def test_a_form(client):
    async with world(client) as (_, channel, member):
        opened = await member.click((await member.slash(channel, "help")).response, label="Comment")
        sent = await member.submit_modal(opened, {"comment": "this"})
        assert text_of((sent.followups or [sent.response])[0]) == "thanks for this"


async def test_the_largest_reply(client):
    async with world(client) as (_, channel, member):
        items = tuple(
            Item("word", str(n), "*" * 80, "😀" * 150, button=Button("a" * 99, "ping")) for n in range(25)
        )
        CANNED["reply"] = Reply("題" * 256, items=items, notes=(Line("注" * 1200),))
        result = await member.slash(channel, "canned")
        assert (
            sum(text_of(message).count("😀") for message in (result.response, *result.followups)) == 25 * 150
        )
