import html
import json
import random
import sqlite3
from collections import Counter, defaultdict
from datetime import UTC, datetime

import pandas as pd
import pytest
from scipy.stats import binomtest, spearmanr

from benchmarks.usage import fill
from engines.usage.measures import position_effect, rate
from storage.log import Interaction
from tests.conftest import Member, button_for, meguri


def report(*options):
    return json.loads(meguri("report", "--json", "--include-sample", *options).stdout)


def exported(*options):
    return [
        json.loads(line)
        for line in meguri("logs", "export", "--format", "jsonl", *options).stdout.splitlines()
    ]


def comment(member, words, thumb=0):
    thumbs = member.click(button_for(member.say("push a phrase"), "feedback"))
    return member.click(member.click(thumbs.buttons[thumb]).buttons[0], words)


def test_a_simulation_through_the_buttons_gives_its_rates_back(make_bot):
    bot, chance, truth, topics = make_bot("lyrics"), random.Random(1), Counter(), Counter()
    for number in range(150):
        member = Member(bot, f"U{number}", platform="slack" if number % 3 else "discord")
        if chance.random() < 0.35:
            truth["by name"] += 1
            member.say("what topics does 青葉ミナト sing about")
        else:
            topic = chance.choices(member.run("topics", limit=5).items, (9, 6, 4, 2, 1))[0]
            topics[topic.id] += 1
            member.click(member.click(topic.button).items[0].button)
        reply = member.say("push a phrase")
        for _ in range(2):
            reply = member.click(next(button for button in reply.buttons if button.more))
            if chance.random() < 0.2:
                truth["opened"] += 1
                member.click(button_for(reply, "lyrics"))
        if number % 10 == 0:
            member.say("what's the weather")

    figures = report("--without-topic", topics.most_common(1)[0][0])
    by_name, opened = figures["artist_reached"]["by_name"], figures["lyrics_opened"]["after_push"]
    assert (by_name["hits"], by_name["of"]) == (truth["by name"], 150)
    assert (opened["hits"], opened["of"]) == (truth["opened"], 300)
    assert by_name["low"] < 0.35 < by_name["high"] and opened["low"] < 0.2 < opened["high"]
    assert {t["id"]: t["share"]["hits"] for t in figures["topics"]["clicks"] if t["share"]["hits"]} == topics
    assert figures["topics"]["spearman"]["rho"] > 0.8
    assert figures["topics"]["spearman_without"]["topics"] == figures["topics"]["spearman"]["topics"] - 1
    assert (figures["not_understood"]["hits"], figures["not_understood"]["of"]) == (15, 315)
    assert {name: use["members"] for name, use in figures["platforms"].items()} == {
        "discord": 50,
        "slack": 100,
    }


def test_the_report_can_be_checked_from_the_export(make_bot):
    fill(make_bot(sample=False).home, members=200, rows=3000)
    figures, log = report(), exported()
    visits, steps, last = Counter(), Counter(), {}
    for row in log:
        time, before = datetime.fromisoformat(row["time"]), last.get(row["user"])
        if before and (time - before[0]).total_seconds() < 1800:
            steps[before[1], row["command"]] += 1
        else:
            visits[row["user"]] += 1
        last[row["user"]] = time, row["command"]
    assert figures["overall"]["visits"] == visits.total()
    assert figures["overall"]["returned"]["hits"] == sum(count > 1 for count in visits.values())
    assert {(path["from"], path["to"]): path["share"]["hits"] for path in figures["paths"]} == steps
    assert {m["month"]: m["requests"] for m in figures["months"]} == Counter(row["time"][:7] for row in log)

    lists, chosen = {row["id"] for row in log if row["command"] == "similar_books"}, defaultdict(set)
    for row in log:
        if row["parent"] in lists:
            chosen[str(row["position"])].add(row["parent"])
    found = {place: (r["hits"], r["of"]) for place, r in figures["click_through"]["similar_books"].items()}
    assert found == {place: (len(parents), len(lists)) for place, parents in chosen.items()}


@pytest.mark.parametrize(("hits", "of"), [(0, 7), (3, 10), (205, 1000), (5, 5)])
def test_intervals_are_wilsons(hits, of):
    expected = binomtest(hits, of).proportion_ci(method="wilson")
    assert (rate(hits, of).low, rate(hits, of).high) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_correlation_is_positive_when_higher_means_more():
    assert position_effect([1, 2, 3, 4], [9, 5, 2, 1]) == pytest.approx(1)
    assert position_effect([1, 2, 3], [0, 0, 0]) is None
    tied = [1, 2, 2, 4, 5.5], [3, 9, 3, 3, 1]
    assert position_effect(*tied) == pytest.approx(-spearmanr(*tied).statistic)


def test_terminal_and_sample_use_are_left_out_unless_asked_for(make_bot):
    bot = make_bot()
    Member(bot).say("help")
    Member(bot, platform="terminal").say("help")
    assert json.loads(meguri("report", "--json").stdout)["overall"]["requests"] == 0
    assert report()["overall"]["requests"] == 1
    assert report("--include-terminal")["overall"]["requests"] == len(exported()) == 2


def test_days_are_those_of_the_stated_time_zone(make_bot):
    home = make_bot(sample=False).home
    for workspace, hour in (("T1", 14), ("T2", 15)):
        time, place = datetime(2026, 3, 31, hour, 30, tzinfo=UTC), home.workspace("slack", workspace)
        home.log.append(
            Interaction(
                time, "u1", "slack", place, "ja", "help", {}, "slash", "ok", 1, "", False, [], None, None
            )
        )
    tokyo = ("--timezone", "Asia/Tokyo")
    assert [row["time"] for row in exported("--since", "2026-04-01", *tokyo)] == [
        "2026-04-01T00:30:00.000+09:00"
    ]
    assert len(exported("--until", "2026-03-31")) == 2
    assert [month["month"] for month in report(*tokyo)["months"]] == ["2026-03", "2026-04"]
    assert [row["id"] for row in exported("--workspace", "T2")] == [2]
    assert exported("--platform", "discord") == []
    assert "not a time zone" in meguri("report", "--timezone", "Tokyo", succeeds=False).output


@pytest.mark.parametrize("lang", ["ja", "en"])
def test_comments_stay_text_in_the_page(make_bot, tmp_path, lang):
    bot = make_bot(
        "lyrics",
    )
    member = Member(bot)
    comment(member, "Wonderful, I love it. Excellent and beautiful!")
    comment(member, "Terrible and boring, a waste of money <script>alert(1)</script>", thumb=1)
    member.click(button_for(member.click(button_for(member.say("push a phrase"), "lyrics")), "flag_topic"))
    found = report()["feedback"]
    assert (found["thumbs_up"]["hits"], found["thumbs_up"]["of"]) == (1, 2)
    assert [comment["polarity"] for comment in found["comments"]] == ["negative", "positive"]
    meguri("report", "--include-sample", "--lang", lang, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and found["flags"][0]["song"] in html.unescape(page)
    assert "<script" not in page and "http" not in page.replace("http-equiv", "")


def test_an_empty_log_gives_a_page_that_says_so(make_bot, tmp_path):
    meguri("report", "-o", tmp_path / "report.html")
    assert "No requests match" in (tmp_path / "report.html").read_text("utf-8")


def test_exports_open_in_pandas_and_hold_no_formula_or_key(make_bot, tmp_path):
    bot = make_bot("lyrics")
    comment(Member(bot), '=HYPERLINK("x"),\nいいね')
    for name in ("log.csv", "log.sqlite", "log.jsonl"):
        meguri("logs", "export", "-o", tmp_path / name)
        assert bot.home.key_path.read_bytes() not in (tmp_path / name).read_bytes()
    table = pd.read_csv(tmp_path / "log.csv", parse_dates=["time"])
    assert (tmp_path / "log.csv").read_bytes().startswith(b"\xef\xbb\xbfid,time,user")
    assert list(table.command) == ["phrase", "feedback", "feedback", "feedback"]
    assert list(table.parent[1:]) == list(table.id[:-1])
    assert table.comment.iloc[-1] == '\'=HYPERLINK("x"),\nいいね'
    assert pd.read_json(tmp_path / "log.jsonl", lines=True).comment.iloc[-1] == '=HYPERLINK("x"),\nいいね'
    shown = sqlite3.connect(tmp_path / "log.sqlite").execute("SELECT interaction, position, kind FROM shown")
    assert shown.fetchall() == [(1, 1, "line")]
    titled = sqlite3.connect(tmp_path / "log.sqlite").execute("SELECT title FROM works WHERE number = 7")
    assert titled.fetchall() == [(bot.home.catalogue.work(7).title,)]


def test_an_export_never_overwrites_the_log(make_bot):
    bot = make_bot()
    Member(bot).say("help")
    meguri("logs", "export", "-o", bot.home.log.path, succeeds=False)
    assert len(exported()) == 1
