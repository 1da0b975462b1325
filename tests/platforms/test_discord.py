import asyncio

import pytest

from adapters.discord.check import check
from adapters.discord.client import Client
from adapters.discord.commands import declarations
from adapters.discord.text import as_typed, escape
from bot.commands import all_commands
from bot.core.command import NAME_ARGS, ArgKind
from bot.core.reply import Button, Item, Reply
from bot.core.settings import Settings
from bot.library.names import Entity
from engines.text.script import has_japanese
from tests.platforms.commands import CANNED, PNG, REQUESTS, SECRET
from tests.platforms.conftest import eventually, logged, offering
from tests.platforms.loopback import discord_api as api
from tests.platforms.loopback.discord import Discord
from tests.platforms.loopback.discord_rules import check_commands


@pytest.fixture(autouse=True)
def no_pause_between_sessions(monkeypatch):
    monkeypatch.setattr(Client, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))


def test_every_command_is_declared_in_both_languages_with_its_options():
    commands = {name: command for name, command in all_commands().items() if not command.hidden}
    every_declaration = declarations(all_commands())
    check_commands(every_declaration)
    declared = {d["name"]: d for d in every_declaration if d["type"] == 1}

    assert declared.keys() == {"meguri", *commands}
    for name, command in commands.items():
        options = {option["name"]: option for option in declared[name]["options"]}
        assert options.keys() - {"file"} == {arg.name for arg in command.member_args}
        assert ("file" in options) == bool(command.arg_of_kind(ArgKind.TEXT))
        assert all(options[arg.name]["autocomplete"] for arg in command.args if arg.kind in NAME_ARGS)
        for described in (declared[name], *options.values()):
            for field in ("name_localizations", "description_localizations"):
                assert has_japanese(described[field]["ja"]), (name, described["name"])


async def test_only_members_who_address_the_bot_are_answered(discord, serve):
    running = await serve(discord)
    await discord.say("ping", mentions=[], content="")
    await discord.say("ping", mentions=[], content="@everyone ping", mention_everyone=True)
    await discord.say("ping", author=api.user("12345678901234567", bot=True))
    await discord.say("ping", channel=None, author=api.user(api.BOT, bot=True))
    await discord.say("", channel=None, type=6)  # a pin
    await discord.dispatch("MESSAGE_UPDATE", (await discord.say("ping", mentions=[])).event["data"])
    by_role = await discord.say("", mentions=[], content="", mention_roles=[api.BOT_ROLE])
    await by_role.reply()
    await running.stop()
    assert len(discord.messages) == len(logged(running.bot.home)) == 1


async def test_a_thread_is_allowed_by_its_parent(discord, serve):
    discord.admins = {1}
    await serve(discord, channels=discord.channel_id(1))
    for how in (discord.say, discord.slash):
        answer = await (await how("ping", channel=api.THREAD)).reply()
        assert answer.channel == discord.channel_id(api.THREAD) and answer.text.startswith("pong")
    assert [request.admin for request in REQUESTS] == [True, True]


async def test_a_slow_answer_is_deferred_and_a_quick_one_takes_one_call(discord, serve, stuck, monkeypatch):
    commands, release = stuck
    await serve(discord, commands=commands)
    await (await discord.command("ping")).reply()
    monkeypatch.setattr("adapters.discord.delivery.PATIENCE_SECONDS", 0.01)
    slow = await (await discord.command("hold", {"text": "a"})).acknowledgement()
    release.set()
    await slow.reply()
    assert list(discord.deferrals) == [slow.id]


@pytest.mark.parametrize(("command", "public"), [("ping", True), ("whole", False)])
async def test_an_interaction_that_expired_is_still_answered(discord, serve, command, public):
    await serve(discord)
    discord.deadline = 0
    answer = await (await discord.command(command)).reply()
    assert answer.public is public and answer.channel == discord.channel_id(1 if public else None)


async def test_a_private_answer_to_a_mention_is_withheld_when_direct_messages_are_closed(discord, serve):
    discord.closed_channels = {discord.channel_id(None)}
    running = await serve(discord)
    answer = await (await discord.say("export")).reply()
    await running.stop()
    assert (
        discord.messages == [answer]
        and "cannot send you a direct message" in answer.text
        and not answer.files
    )


async def test_a_file_over_the_servers_limit_is_left_out_and_said_so(discord, serve):
    discord.file_limit = len(PNG) - 1
    await serve(discord)
    answer = await (await discord.command("whole")).reply()
    assert SECRET in answer.text and "larger than Discord allows" in answer.text and not answer.files


async def test_twenty_five_buttons_fit(discord, serve):
    await serve(discord)
    items = tuple(Item("word", str(n), "a", button=Button("😀" * 90, "ping")) for n in range(21))
    CANNED["reply"] = Reply(items=items, buttons=tuple(Button(f"{n}" + "😀" * 90, "ping") for n in range(4)))
    assert len((await (await discord.command("canned")).reply()).buttons) == 25


@pytest.mark.parametrize("typed", ["", "\u3000", "猫" * 101, "猫"])
async def test_no_name_spoils_autocomplete(discord, serve, monkeypatch, typed):
    await serve(discord)
    awkward = [Entity("\u3000"), Entity("猫" * 101), Entity("😀" * 101, 7, "作者")]
    offering(monkeypatch, awkward + [Entity(f"猫{n}") for n in range(200)])
    choices = await discord.complete("about", "artist", typed)
    assert [value for _, value in choices] == ["#7", *(f"猫{n}" for n in range(22))]


async def test_the_last_tag_of_a_list_is_completed(discord, serve, monkeypatch):
    await serve(discord)
    offering(monkeypatch, [Entity("怪談")])
    assert await discord.complete("about", "tags", "恋愛、怪") == [("恋愛、怪談", "恋愛、怪談")]


async def test_every_shard_that_discord_recommends_is_opened(services, serve):
    discord = await services(Discord(shards=3))
    await serve(discord)
    assert discord.identified == [[0, 3], [1, 3], [2, 3]]
    for channel in (1, None):
        assert (await (await discord.say("ping", channel=channel)).reply()).text.startswith("pong")
    assert discord.calls.count(f"/api/v10/applications/{api.BOT}/commands") == 1


async def test_a_new_session_dials_the_gateway_that_the_api_named(discord, serve):
    await serve(discord, discord_gateway_url=None)
    await discord.send_frame({"op": 9, "d": False})  # the session is invalid
    await eventually(lambda: len(discord.identified) == 2 and discord.connected.is_set())
    assert (await (await discord.say("ping")).reply()).text.startswith("pong")


async def test_an_outage_is_no_removal(discord, serve, monkeypatch):
    running = await serve(discord)
    forgotten = []
    monkeypatch.setattr(running.bot, "forget_workspace", lambda *workspace: forgotten.append(workspace))
    await discord.remove_bot(unavailable=True)
    await (await discord.say("ping", channel=None)).reply()
    await running.stop()
    assert not forgotten


async def test_mentions_work_when_the_commands_cannot_be_registered(discord, serve):
    discord.fail("/commands", 400)
    await serve(discord)
    assert (await (await discord.say("ping")).reply()).text.startswith("pong")


async def test_the_doctor_names_a_bad_token_and_a_missing_permission(discord):
    assert all(finding.ok for finding in await check(Settings(**discord.settings)))
    (rejected,) = await check(Settings(**discord.settings | {"discord_token": "wrong"}))
    assert not rejected.ok and "rejected DISCORD_TOKEN" in rejected.detail
    discord.permissions &= ~(1 << 14)
    lacking = (await check(Settings(**discord.settings)))[1]
    assert not lacking.ok and "lacks embed_links" in lacking.detail and api.BOT in lacking.detail


def test_markup_is_read_as_it_was_typed():
    sent = "<@1> <@!2><@&3><#4> R&amp;D <:cat:5> <https://a.example>"
    assert as_typed(sent) == "R&amp;D :cat: https://a.example"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("# a\n> b\n- c\n-# d\n12. e", "\\# a\n\\> b\n\\- c\n\\-# d\n12\\. e"),
        ("[a](https://b.example) ||c||", r"\[a\](https\://b.example) \|\|c\|\|"),
        ("<@1> <t:1> \\*", r"\<@1> \<t:1> \\\*"),
        ("a-b #1 3.5 猫", "a-b #1 3.5 猫"),
    ],
)
def test_text_cannot_become_markdown(text, escaped):
    assert escape(text) == escaped


async def test_strangers_get_nothing_from_a_server_that_they_invited_it_to_or_by_direct_message(
    discord, serve
):
    discord.is_public, discord.strangers = True, {9}
    await serve(discord)
    attempts = [
        await discord.command("whole", member=9),
        await discord.command("whole", member=9, channel=None),
        await discord.say("ping", member=9, channel=2),
    ]
    for exchange in attempts:
        assert "only in the servers" in (await exchange.reply()).text
    assert not REQUESTS and await discord.complete("about", "artist", "", member=9) == []
    assert SECRET in (await (await discord.command("whole", member=2, channel=None)).reply()).text


@pytest.mark.parametrize(
    ("team", "listed", "served"),
    [([3], "", [True, False]), ([9], "", [False, True]), (None, api.OTHER_GUILD, [False, True])],
)
async def test_the_servers_are_those_of_the_applications_team_or_those_listed(
    discord, serve, team, listed, served
):
    discord.team, discord.strangers = team, {9}
    await serve(discord, discord_servers=listed)
    answers = [await (await discord.command("ping", member=member)).reply() for member in (1, 9)]
    assert [answer.text.startswith("pong") for answer in answers] == served


@pytest.mark.parametrize("is_public", [True, False])
async def test_while_membership_cannot_be_checked_a_public_application_answers_no_direct_message(
    discord, serve, is_public
):
    discord.is_public = is_public
    await serve(discord)
    discord.fail("/members/", 503)
    first, second = [await (await discord.say("ping", channel=None)).reply() for _ in range(2)]
    assert first.text.startswith("pong") is not is_public and second.text.startswith("pong")


async def test_the_doctor_names_a_public_application_and_the_servers_that_are_not_served(discord):
    discord.is_public, discord.strangers = True, {9}
    *_, audience, publicity = await check(Settings(**discord.settings))
    assert "Elsewhere" in audience.detail and "Library" not in audience.detail
    assert not publicity.ok and "Public Bot off" in publicity.detail
    assert all(finding.ok for finding in await check(Settings(**discord.settings, discord_servers=api.GUILD)))


async def test_a_reply_to_the_bots_embed_quotes_it_and_refers_to_it(discord, serve):
    await serve(discord)
    link = Item("song", "1", "雨 *と* 傘", "why", url="https://a.example/a", button=Button("Open", "ping"))
    CANNED["reply"] = Reply(items=(link,))
    embed = await (await discord.command("canned")).reply()
    await (await discord.answer(embed, "echo", member=2)).reply()
    await (await discord.shortcut("", embeds=embed.payload["embeds"])).reply()

    assert (
        REQUESTS[1].quoted.split() == ["雨", "*と*", "傘", "why"]
        and REQUESTS[1].replying_to == embed.buttons["Open"]
    )
    assert REQUESTS[2].quoted == REQUESTS[1].quoted


async def test_a_reply_whose_text_is_withheld_is_explained_once(discord, serve):
    running = await serve(discord)
    embed = await (await discord.command("ping")).reply()
    hint = await (await discord.answer(embed, "more", ping=False)).reply()
    await discord.answer(embed, "more", ping=False)
    await (await discord.command("ping")).reply()
    await running.stop()
    assert "@ switched on" in hint.text and len(discord.messages) == 3


async def test_an_old_message_that_is_pinned_or_previewed_is_not_answered_again(discord, serve):
    running = await serve(discord)
    asked = await discord.say("ping")
    await asked.reply()
    old = {"id": "5", "pinned": True, "edited_timestamp": "2026-01-01T00:00:00+00:00"}
    for change in ({"embeds": [{"type": "link"}]}, old):
        await discord.dispatch("MESSAGE_UPDATE", asked.event["data"] | change)
    await (await discord.command("ping")).reply()
    await running.stop()
    assert len(discord.messages) == 2


async def test_the_proxy_carries_the_api_the_gateway_and_files(services, discord, serve, monkeypatch):
    """A stand-in takes a proxy's requests as its own, so the one that is named must see none."""
    named = await services(Discord())
    monkeypatch.setenv("HTTPS_PROXY", discord.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    await serve(discord, **named.settings)
    file = {"id": "1", "filename": "a.txt", "size": 4, "proxy_url": ""}
    file["url"] = discord.host_file(b"rain").replace(discord.url, named.url)

    assert "[rain]" in (await (await discord.say("echo", attachments=[file])).reply()).text
    assert SECRET in (await (await discord.command("whole")).reply()).text and not named.calls
