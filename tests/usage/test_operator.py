"""The report as an operator reads it."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from bot.commands import all_commands
from bot.operations.report.names import command_name
from storage.log import Interaction
from tests.conftest import Member, button_for, meguri
from tests.usage.test_report import comment, report

START = datetime(2026, 5, 1, tzinfo=UTC)


def log(home, command, *, seconds=0, user="u1", status="ok", args=None, model="m", shown=(), chose=None):
    parent, position = chose or (None, None)
    via, time = "button" if chose else "sentence", START + timedelta(seconds=seconds)
    fields = (user, "slack", "w", "en", command, args or {}, via, status, 2.0, model, False, shown)
    return home.log.append(Interaction(time, *fields, parent, position))


def topics(*labels):
    return [
        {"position": n, "kind": "topic", "id": f"en{n}", "label": name} for n, name in enumerate(labels, 1)
    ]


def page(tmp_path, *options):
    meguri("report", "--include-sample", "-o", tmp_path / "report.html", *options)
    body = (tmp_path / "report.html").read_text("utf-8").partition("</style>")[2]
    return " ".join(re.sub("<[^>]*>", " ", body).split())


def test_a_failure_comes_first_with_its_remedy_and_goes_once_it_is_old_and_mended(make_bot, tmp_path):
    bot = make_bot()
    for _ in range(40):
        Member(bot).run("sentiment", text="good")
    assert report()["outcomes"] == {"sentiment": {"unavailable": 40}}
    opening = page(tmp_path)[:300]
    assert "going unanswered" in opening and "meguri train opinions" in opening

    meguri("train", "opinions")
    bot.home.log.query("UPDATE interactions SET time = time - 8 * 86400000")
    Member(bot).run("sentiment", text="good")
    assert "The bot is answering" in page(tmp_path)[:100]


def test_one_request_for_an_engine_that_has_no_data_is_no_outage(make_bot):
    home = make_bot(sample=False).home
    for status in ["ok"] * 30 + ["unavailable"]:
        log(home, "translate" if status == "unavailable" else "help", status=status)
    assert [(action["kind"], action["urgent"]) for action in report()["actions"]] == [("no_data", False)]


def test_a_thumb_down_is_a_complaint_about_its_function_and_no_request(make_bot, tmp_path):
    comment(Member(make_bot("lyrics")), "Quite nice, but not what I had in mind", thumb=1)
    figures = report()
    assert figures["overall"]["requests"] == 1 and figures["outcomes"] == {"phrase": {"ok": 1}}
    assert figures["feedback"]["commands"] == {"phrase": {"up": 0, "down": 1}}
    assert re.search(r"Complaints \(1\) \S+ · phrase Quite nice", page(tmp_path))


def test_a_corrected_flag_is_closed(make_bot):
    bot = make_bot("lyrics")
    member, song = Member(bot, private=True), bot.home.catalogue.ids("songs")[0]
    member.click(button_for(member.run("lyrics", song=f"#{song}"), "flag_topic"))
    (flag,) = report()["feedback"]["flags"]
    assert "flags" in [action["kind"] for action in report()["actions"]]
    ids = (item.id for item in member.run("topics", limit=100).items)
    other = next(topic for topic in ids if topic != flag["topic"] and topic[:2] == flag["topic"][:2])
    meguri("topics", "assign", f"#{song}", other)
    assert report()["feedback"]["flags"] == []


def test_topics_are_named_in_the_report_s_language_whichever_members_saw(make_bot):
    member = Member(make_bot("lyrics"))
    assert all(item.label.isascii() for item in member.run("topics").items)
    assert not any(topic["label"].isascii() for topic in report("--lang", "ja")["topics"]["clicks"])


def test_one_click_gives_no_correlation(make_bot, tmp_path):
    home = make_bot(sample=False).home
    log(home, "topic_artists", chose=(log(home, "topics", shown=topics("sea", "rain", "snow", "war")), 1))
    assert report()["topics"]["spearman"]["rho"] is None
    assert "Too little data" in page(tmp_path)


def test_each_topic_is_compared_over_the_time_that_it_was_shown(make_bot):
    home = make_bot(sample=False).home
    # Retraining put a new topic first. It has the fewest clicks, and the most for each showing.
    for model, labels, times in (("a", ("sea", "rain", "snow"), 100), ("b", ("war", "rain", "snow"), 10)):
        for number in range(times):
            listed = log(home, "topics", model=model, shown=topics(*labels))
            log(home, "topic_artists", chose=(listed, (1, 1, 1, 1, 1, 1, 2, 2, 2, 3)[number % 10]))
    found = report()["topics"]
    chosen = {topic["label"]: (topic["chosen"]["of"], topic["current"]) for topic in found["clicks"]}
    assert chosen == {"sea": (100, False), "war": (10, True), "rain": (110, True), "snow": (110, True)}
    assert found["spearman"]["rho"] == pytest.approx(1)


def test_searches_are_judged_by_what_they_found_and_what_followed(make_bot):
    home = make_bot(sample=False).home
    for number in range(4):
        log(home, "phrase", user=f"u{number}", args={"match": "weak", "theme": "rain"})
    log(home, "phrase", user="u0", seconds=20, status="not_found")
    found = log(home, "phrase", user="u1", seconds=500, args={"match": "good", "theme": "rain"})
    log(home, "lyrics", user="u1", seconds=510, chose=(found, 1))
    figures = report()
    counts = {name: rate["hits"] for name, rate in figures["searches"]["phrase"].items()}
    assert counts == {"nothing": 1, "weak": 4, "rephrased": 1, "clicked": 1}
    (gap,) = (action for action in figures["actions"] if action["kind"] == "theme")
    assert "“rain” was sought 5 times" in gap["text"] and gap["run"] == ["meguri import songs FILE"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--include-sample", "--since", "2999-01-01", "--platform", "slack"), ["--since"]),
        (("--include-sample", "--until", "2999-01-01", "--platform", "discord"), ["--platform"]),
        ((), ["--include-sample"]),
        (("--until", "2001-01-01"), ["--until", "--include-sample"]),
    ],
)
def test_an_empty_report_names_the_filters_that_emptied_it(make_bot, tmp_path, options, named):
    Member(make_bot()).say("help")
    said = meguri("report", "-o", tmp_path / "report.html", *options).stdout.splitlines()[-1]
    assert re.findall("--[a-z-]+", said) == named
    assert said in (tmp_path / "report.html").read_text("utf-8")


def test_every_command_has_a_japanese_name():
    assert [name for name in all_commands() if command_name("ja", name).isascii()] == []
