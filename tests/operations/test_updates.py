"""Models that fall behind the code or the catalogue."""

import json
import multiprocessing
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace

import psutil
import pytest

from bot.core.command import Command
from bot.core.errors import Unanswerable
from bot.core.reply import Reply
from bot.features.privacy.commands import COMMANDS
from bot.library.engine import Engine
from bot.library.engines import ENGINES
from bot.memory import TEXT_SECONDS, HeldTexts
from bot.operations import training
from tests.conftest import Member, meguri


@dataclass(frozen=True)
class Titles:
    fitted: list[str]
    folded: list[str]


def fit_titles(run):
    return Titles([work.title for work in run.catalogue.works("songs", "en")], [])


def fold_titles(run, model, works):
    return replace(model, folded=[*model.folded, *(work.title for work in works)])


TITLES = Engine("titles", Titles, fit_titles, needs=("songs",), slow_paper=True, fold=fold_titles)


def import_songs(folder, count, edited=()):
    rows = (
        {
            "id": n,
            "artist": f"Band {n % 7}",
            "title": f"Song {n}",
            "lyrics": f"the {'new ' * (n in edited)}road {n}",
        }
        for n in range(count)
    )
    (folder / "songs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    meguri("import", "songs", folder / "songs.jsonl", "--lang", "en")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("fault", ["older format", "does not decode"])
def test_a_model_that_does_not_fit_the_code_is_stale_everywhere_and_is_rebuilt(make_bot, tmp_path, fault):
    import_songs(tmp_path, 30)
    meguri("train", "lyrics", "--seed", "4")
    bot = make_bot(sample=False)
    manifest, structure, arrays = bot.home.models.read("lyrics")
    if fault == "older format":
        manifest = {name: manifest[name] for name in ("revisions", "paper", "sample", "seed")} | {
            "format": "1.1"
        }
    else:
        structure = {"fields": {"renamed": structure}}
    bot.home.models.write("lyrics", manifest, structure, arrays)
    reply = Member(bot).run("topics")
    assert reply.status == "unavailable" and "stale" in reply.plain_text()
    assert ["lyrics", "stale"] in [line.split() for line in meguri("status").stdout.splitlines()]
    assert "lyrics: The model is stale" in meguri("doctor", succeeds=False).stdout
    assert "lyrics: trained" in meguri("train", "lyrics").stdout
    assert Member(bot).run("topics").status == "ok" and bot.library.load(ENGINES["lyrics"]).manifest.seed == 4


def test_a_few_changes_are_folded_in_until_they_add_up_and_paper_is_remembered(make_bot, tmp_path):
    import_songs(tmp_path, 200)
    library = make_bot(sample=False).library
    training.train(library, TITLES, paper=True)
    import_songs(tmp_path, 202, edited=[5])
    assert training.condition(library, TITLES) == "stale"
    assert training.train(library, TITLES) == "updated"
    assert sorted(library.load(TITLES).model.folded) == ["Song 200", "Song 201", "Song 5"]
    assert training.train(library, TITLES) == "up to date"
    import_songs(tmp_path, 204, edited=[5])
    assert training.train(library, TITLES) == "trained"
    assert library.load(TITLES).manifest.paper and len(library.load(TITLES).model.fitted) == 204
    assert training.train(library, TITLES, paper=False) == "trained"


def test_a_serving_bot_learns_new_songs_unasked(make_bot, tmp_path):
    bot = make_bot(sample=False)
    bot.upkeep()
    import_songs(tmp_path, 30)
    until(lambda: bot.upkeep() or Member(bot).run("artist_topics", artist="Band 3").status == "ok")
    bot.close()
    assert multiprocessing.active_children() == []


def test_kill_9_during_the_first_run_leaves_no_process(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "adapters.cli", "ask", "help"], stderr=subprocess.DEVNULL
    ) as run:
        until(lambda: (tmp_path / "home" / "cache").exists() and len(psutil.Process(run.pid).children()) > 1)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()

    def have_ended():
        return not {child.pid for child in children} & {
            process.pid for process in psutil.process_iter(["status"]) if process.info["status"] != "zombie"
        }

    until(have_ended, 30)


def test_a_request_in_flight_leaves_no_row_after_an_erasure(make_bot):
    started, erased = threading.Event(), threading.Event()

    def slow(turn):
        started.set()
        erased.wait()
        return Reply("late")

    bot = make_bot(sample=False, commands={c.name: c for c in (*COMMANDS, Command("slow", slow))})
    member = Member(bot)
    in_flight = threading.Thread(target=member.run, args=("slow",))
    in_flight.start()
    started.wait()
    member.click(member.run("forget_me").buttons[0])
    erased.set()
    in_flight.join()
    assert bot.home.log.query("SELECT count(*) FROM interactions").fetchone() == (0,)
    assert bot.home.state.query("SELECT count(*) FROM replies").fetchone() == (0,)
    member.run("privacy")
    assert bot.home.log.query("SELECT command FROM interactions").fetchall() == [("privacy",)]


def test_a_held_text_is_gone_after_its_time():
    now = [0.0]
    texts = HeldTexts(lambda: now[0])
    token = texts.hold("u1", "my draft")
    now[0] = TEXT_SECONDS - 1
    assert texts.get(token) == "my draft"
    now[0] = TEXT_SECONDS + 1
    with pytest.raises(Unanswerable):
        texts.get(token)
