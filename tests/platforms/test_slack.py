import json

import pytest
from click.testing import CliRunner
from slack_sdk.models.blocks import Block

from adapters.cli.main import cli
from adapters.slack.api import Api, new_session
from adapters.slack.check import check
from adapters.slack.text import as_typed
from bot.core.reply import Item, Line, Reply
from bot.core.settings import Settings
from bot.library.names import Entity
from tests.platforms.commands import CANNED, PNG, REQUESTS, SECRET
from tests.platforms.conftest import eventually, logged, offering
from tests.platforms.loopback.slack_rules import objects


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("adapters.slack.delivery.IMAGE_PAUSES", (0, 0, 0, 0))


async def test_a_mention_is_answered_in_its_thread_and_a_direct_message_in_line(slack, serve):
    await serve(slack)
    opening = await slack.say("ping")
    assert (await opening.reply()).thread == opening.event["payload"]["event"]["ts"]
    assert (await (await slack.say("ping", thread_ts="7.7")).reply()).thread == "7.7"
    assert (await (await slack.say("ping", channel=None)).reply()).thread == ""
    assert [request.opens_thread for request in REQUESTS] == [True, False, False]


async def test_a_click_in_a_thread_is_answered_there(slack, serve):
    await serve(slack)
    menu = await (await slack.say("help", thread_ts="7.7")).reply()
    answer = await (await slack.click(menu, "Ping")).reply()
    assert answer.thread == "7.7" and answer.public and answer.replaced is None


async def test_a_retry_whose_first_delivery_was_lost_is_answered(slack, serve):
    await serve(slack)
    exchange = slack.begin("U1", "C1")
    event = {"type": "app_mention", "user": "U1", "channel": "C1", "ts": "1.1", "text": "<@UBOT> ping"}
    payload = {"type": "event_callback", "team_id": "T1", "event_id": "Ev1", "event": event}
    await slack.send(exchange, "events_api", payload, retry_attempt=1, retry_reason="timeout")
    assert (await exchange.reply()).text.startswith("pong")


async def test_a_mention_that_also_arrives_as_a_message_is_answered_once(slack, serve):
    running = await serve(slack)
    await slack.say("ping", ts="1.1", type="message", channel_type="channel")
    await (await slack.say("ping", ts="1.1")).acknowledgement()
    await running.stop()
    assert len(slack.messages) == len(logged(running.bot.home)) == 1


async def test_bots_edits_and_chatter_are_acknowledged_and_ignored(slack, serve):
    running = await serve(slack)
    ignored = [
        await slack.say("ping", bot_id="BOTHER"),
        await slack.say("ping", channel=None, user="UBOT"),
        await slack.say("ping", channel=None, subtype="message_changed"),
        await slack.event({"type": "message", "user": "U1", "channel": "C1", "ts": "1.1", "text": "ping"}),
        await slack.event({"type": "reaction_added", "user": "U1"}),
        await slack.event({"type": "app_home_opened", "user": "U1", "tab": "messages"}),
    ]
    for exchange in ignored:
        await exchange.acknowledgement()
    await running.stop()
    assert not slack.messages and not logged(running.bot.home)


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_an_image_that_is_still_being_processed_is_tried_again(slack, serve, how):
    running = await serve(slack)
    slack.image_refusals = 2
    await (await getattr(slack, how)("chart")).reply()
    await running.stop()
    assert len(slack.uploads) == 1 and [message.files for message in slack.messages] == [{"chart.png": PNG}]


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_an_image_that_is_always_refused_leaves_a_text_answer(slack, serve, how):
    running = await serve(slack)
    slack.image_refusals = 100
    answer = await (await getattr(slack, how)("chart")).reply()
    await running.stop()
    assert slack.messages == [answer] and "a chart" in answer.text and "could not show" in answer.text
    assert len(slack.uploads) == 1 and slack.image_refusals == 96


async def test_a_command_needs_no_membership_and_a_lost_chart_comes_with_a_hint(slack, serve):
    slack.closed_channels = {"C1"}
    await serve(slack)
    assert (await (await slack.slash("chart")).reply()).files == {"chart.png": PNG}

    slack.errors = {"files.completeUploadExternal": "not_in_channel"}
    answer = await (await slack.slash("chart")).reply()
    assert answer.public and "a chart" in answer.text and "/invite @meguri" in answer.text


async def test_a_private_reply_stays_private_when_its_response_url_is_dead(slack, serve):
    await serve(slack)
    slack.fail("/respond/", 404)
    answer = await (await slack.slash("whole")).reply(2)
    assert answer.ephemeral and SECRET in answer.text and "direct message" in answer.text


async def test_a_direct_message_between_two_people_is_not_private(slack, serve):
    await serve(slack)
    between_two = await (await slack.slash("whole", channel_id="D77")).reply(2)
    with_the_bot = await (await slack.slash("whole", channel=None)).reply()
    assert between_two.ephemeral and not with_the_bot.ephemeral and with_the_bot.files
    assert [request.private for request in REQUESTS] == [False, True]


async def test_a_post_that_slack_may_have_made_is_not_made_again(slack, serve):
    slack.errors = {"chat.postMessage": "internal_error"}
    running = await serve(slack)
    await (await slack.say("ping")).acknowledgement()
    await running.stop()
    assert slack.calls.count("/api/chat.postMessage") == 1


async def test_the_limit_of_one_post_a_second_is_waited_out(slack, serve):
    await serve(slack)
    for exchange in [await slack.say("ping", member=member) for member in range(6)]:
        assert (await exchange.reply()).channel == "C1"
    assert len(slack.messages) == 6


async def test_bold_japanese_needs_no_markers(slack, serve):
    await serve(slack)
    verse = (Item("line", "1", "これは"), Item("line", "2", "猫", emphasis=1), Item("line", "3", "です"))
    CANNED["reply"] = Reply(
        "題", items=verse, layout="verse", notes=(Line("出典", url="https://a.example/?a&b"),)
    )
    message = await (await slack.slash("canned")).reply()

    assert [part["text"] for part in objects(message.payload) if part.get("style") == {"bold": True}] == [
        "猫"
    ]
    assert "これは\n猫\nです" in message.text
    assert all(Block.parse(block).to_dict() for block in message.payload["blocks"])


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> R&amp;D", "R&D"),
        ("<http://a.example|a.example>", "a.example"),
        ("<https://a.example/?a=1&amp;b=2>", "https://a.example/?a=1&b=2"),
        ("&amp;lt; &lt;@U1&gt;", "&lt; <@U1>"),
        ("<!here> in <#C1|books>", "in #books"),
        ("tags ```one\n\ntwo```", "tags \none\n\ntwo"),
    ],
)
def test_markup_is_read_as_it_was_typed(sent, typed):
    assert as_typed(sent) == typed


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/a", True),
        ("http://files.slack.com/a", False),
        ("https://files.slack.com.a.example/a", False),
        ("https://notslack.com/a", False),
        ("https://files.slack.com@a.example/a", False),
        ("", False),
    ],
)
async def test_the_token_is_for_slacks_hosts_alone(url, trusted):
    session = new_session()
    await session.close()  # nothing can be dialled with it
    assert Api(Settings(slack_bot_token="b", slack_app_token="a"), session).may_see_token(url) is trusted


async def test_a_file_on_another_host_is_not_fetched(slack, discord, serve):
    await serve(slack)
    file = {"id": "F1", "name": "a.txt", "size": 1, "url_private": discord.host_file(b"a")}
    assert "could not download" in (await (await slack.say("echo", files=[file])).reply()).text
    assert not discord.calls


async def test_a_file_from_another_organisation_is_looked_up(slack, serve):
    await serve(slack)
    slack.file_details["F1"] = {
        "id": "F1",
        "name": "a.txt",
        "size": 4,
        "url_private": slack.host_file(b"rain"),
    }
    stub = {"id": "F1", "file_access": "check_file_info"}
    assert "[rain]" in (await (await slack.say("echo", files=[stub])).reply()).text


async def test_members_are_looked_up_once_and_answered_even_if_that_fails(slack, serve):
    await serve(slack)
    for _ in range(3):
        await (await slack.slash("ping")).reply()
    assert slack.calls.count("/api/users.info") == 1

    slack.scopes.remove("users:read")
    assert (await (await slack.slash("ping", member=2)).reply()).text.startswith("pong")


async def test_the_home_tab_shows_help_whose_buttons_answer_by_direct_message(slack, serve):
    await serve(slack)
    home = await slack.open_home()
    assert home.payload["type"] == "home" and "what I can do" in home.text
    answer = await (await slack.click(home, "Ping")).reply()
    assert (answer.channel, answer.text) == ("D1", "pong")

    opened = await slack.click(home, "Comment")
    await opened.until(lambda: opened.form)
    assert (await (await slack.submit(opened, "you")).reply()).channel == "D1"


async def test_names_are_completed_on_the_home_tab_and_when_the_bot_asks(slack, serve):
    running = await serve(slack, sample=True)
    artist = running.bot.home.catalogue.headings("songs")[0].creator
    for place in (await slack.open_home(), await (await slack.slash("about", member=2)).reply()):
        assert (artist, artist) in await slack.suggest(place, "about", artist[:3])
        assert (await (await slack.pick(place, "about", artist)).reply()).text == f"about {artist}"


async def test_long_and_blank_names_spoil_no_suggestion(slack, serve, monkeypatch):
    await serve(slack)
    offering(monkeypatch, [Entity("\u3000"), Entity("&" * 100), Entity("猫" * 101), Entity("猫")])
    choices = await slack.suggest(await slack.open_home(), "about", "")
    assert [value for _, value in choices] == ["&" * 100, "猫"]


async def test_the_doctor_names_a_missing_scope_and_each_bad_token(slack):
    async def problems(**changes):
        return [
            finding.detail for finding in await check(Settings(**slack.settings | changes)) if not finding.ok
        ]

    assert await problems() == []
    assert "rejected SLACK_BOT_TOKEN" in (await problems(slack_bot_token="xoxb-wrong"))[0]
    assert "rejected SLACK_APP_TOKEN" in (await problems(slack_app_token="xapp-wrong"))[0]
    assert "also needs SLACK_APP_TOKEN" in (await problems(slack_app_token=None))[0]
    slack.scopes.remove("files:read")
    assert "Missing files:read" in (await problems())[0]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_manifest_asks_for_what_is_used_and_keeps_slacks_limits(slack, lang):
    manifest = json.loads(CliRunner().invoke(cli, ["manifest"], env={"MEGURI_LANGUAGE": lang}).output)
    (command,), (shortcut,) = manifest["features"]["slash_commands"], manifest["features"]["shortcuts"]

    assert set(manifest["oauth_config"]["scopes"]["bot"]) == slack.scopes
    assert "similar_artists" in command["usage_hint"] and len(command["usage_hint"]) <= 1000
    assert len(shortcut["name"]) <= 24 and len(shortcut["description"]) <= 150
    assert len(manifest["display_information"]["description"]) <= 140


async def test_a_slow_command_tells_its_member_alone_that_it_is_at_work(slack, serve, monkeypatch):
    monkeypatch.setattr("adapters.responder.PATIENCE_SECONDS", 0)
    await serve(slack)
    exchange = await slack.slash("ping wait=0.05")
    assert (await exchange.reply()).public and exchange.signs == ["note"]


async def test_a_private_answer_to_a_click_stays_in_its_thread(slack, serve):
    await serve(slack)
    offer = await (await slack.say("whole", thread_ts="7.7")).reply()
    await slack.click(offer, "Show me")
    await eventually(lambda: any(SECRET in message.text for message in slack.messages))
    assert slack.messages[-1].ephemeral and slack.messages[-1].thread == "7.7"


@pytest.mark.parametrize("how", ["say", "slash"])
async def test_a_chart_waits_for_slacks_scan_and_spends_no_post_on_it(slack, serve, monkeypatch, how):
    monkeypatch.setattr("adapters.slack.files.SCAN_PAUSES", (0,) * 7)
    await serve(slack)
    slack.scan_polls = 7
    assert (await (await getattr(slack, how)("chart")).reply()).files == {"chart.png": PNG}


async def test_a_shortcut_on_a_file_out_of_reach_says_what_to_do(slack, serve):
    slack.closed_channels = {"C1"}
    await serve(slack)
    answer = await (await slack.shortcut("", file=("a.txt", b"rain"))).reply()
    assert "Send it to me directly" in answer.text and not answer.public


async def test_an_enterprise_grid_admin_is_an_admin(slack, serve):
    slack.grid_admins = {1}
    await serve(slack)
    await (await slack.slash("ping")).reply()
    assert REQUESTS[0].admin


async def test_a_links_preview_is_no_edit(slack, serve):
    running = await serve(slack)
    asked = await slack.say("ping", channel=None)
    await asked.reply()
    await (await slack.edit(asked, "ping")).acknowledgement()
    await running.stop()
    assert len(slack.messages) == 1


async def test_the_assistant_pane_suggests_prompts_and_follows_up_without_a_mention(slack, serve):
    slack.locales = {2: "ja-JP"}
    await serve(slack)
    await slack.event({"type": "app_home_opened", "tab": "messages", "user": "U1", "channel": "D1"})
    thread = {"user_id": "U2", "channel_id": "D2", "thread_ts": "5.5"}
    await slack.event({"type": "assistant_thread_started", "assistant_thread": thread})
    await eventually(lambda: len(slack.prompts) == 2)
    assert slack.prompts["D1", None][0].isascii() and not slack.prompts["D2", "5.5"][0].isascii()

    answer = await (await slack.say("ping", member=2, channel=None, thread_ts="5.5")).reply()
    assert (answer.channel, answer.thread) == ("D2", "5.5")


@pytest.mark.filterwarnings("ignore:assistant.threads.setStatus is deprecated")
async def test_without_the_assistant_all_else_works_and_the_doctor_says_what_it_adds(
    slack, serve, monkeypatch
):
    monkeypatch.setattr("adapters.responder.PATIENCE_SECONDS", 0)
    slack.scopes.remove("assistant:write")
    running = await serve(slack)
    await slack.event({"type": "app_home_opened", "tab": "messages", "user": "U1", "channel": "D1"})
    slow = await slack.say("ping wait=0.05")
    await slow.reply()
    await running.stop()
    assert slow.signs == ["status"] and not any(slack.statuses.values())

    findings = await check(Settings(**slack.settings))
    assert all(finding.ok for finding in findings) and "would add the assistant pane" in findings[1].detail
    assert not any("Suggested" in call for call in slack.calls)
    plain = json.loads(CliRunner().invoke(cli, ["manifest", "--no-assistant"]).output)
    assert (
        set(plain["oauth_config"]["scopes"]["bot"]) == slack.scopes and "agent_view" not in plain["features"]
    )
