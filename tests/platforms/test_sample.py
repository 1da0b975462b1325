"""The real commands, on the sample, through each SDK."""

import json

from click.testing import CliRunner

from adapters.cli.main import cli
from tests.platforms.conftest import logged

ENGINES = ("lyrics", "novels", "books")


async def test_the_five_questions_are_answered_lead_on_and_are_exported(service, serve):
    service.limit_rates = False
    running = await serve(service, engines=ENGINES, sample=True, commands=None)
    catalogue = running.bot.home.catalogue
    song, novel, book = (next(catalogue.works(kind, "ja")) for kind in ("songs", "novels", "books"))
    questions = {
        "similar_artists": (f"{song.creator}に似たアーティスト", None),
        "artist_topics": (f"what topics does {song.creator} sing about", None),
        "phrase": ("push a phrase about youth", None),
        "novel_tags": ("tags for this novel", ("novel.txt", novel.text.encode())),
        "similar_books": ("picture books like this", ("book.txt", book.text.encode("cp932", "ignore"))),
    }
    answers = {
        name: await (await service.say(text, file=file)).reply() for name, (text, file) in questions.items()
    }

    assert answers["artist_topics"].files["chart.png"].startswith(b"\x89PNG")
    assert novel.tags[0] in answers["novel_tags"].text
    exported = CliRunner().invoke(cli, ["logs", "export", "--format", "jsonl"]).stdout.splitlines()
    rows = [(row["platform"], row["command"], row["status"]) for row in map(json.loads, exported)]
    assert rows == [(service.name, name, "ok") for name in questions]

    for answer in answers.values():
        await (await service.click(answer, next(iter(answer.buttons)), member=2)).reply()
    assert logged(running.bot.home, "via, parent, status")[5:] == [("button", n, "ok") for n in range(1, 6)]


async def test_slacks_quotes_and_links_reach_a_command_as_they_were_typed(slack, serve, monkeypatch):
    running = await serve(slack, sample=True, commands=None)
    replies, handle = [], running.bot.handle
    monkeypatch.setattr(running.bot, "handle", lambda request: replies.append(handle(request)) or replies[-1])
    for query in ("“R&amp;D”", "<http://a.example|a.example>"):
        event = {"type": "app_mention", "user": "U1", "channel": "C1", "ts": query}
        await (await slack.event(event | {"text": f"<@UBOT> what do people think of {query}"})).reply()
    assert [reply.args for reply in replies] == [{"query": "R&D"}, {"query": "a.example"}]


async def test_every_button_of_the_home_tab_works(slack, serve):
    slack.limit_rates = False
    running = await serve(slack, engines=ENGINES, sample=True, commands=None)
    home = await slack.open_home()
    for label in home.buttons:
        await (await slack.click(home, label)).reply()
    statuses = {status for _, status in logged(running.bot.home)}
    assert len(home.buttons) >= 3 and "ok" in statuses and statuses <= {"ok", "ask", "unavailable"}
