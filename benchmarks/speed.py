"""Times every operator command, and every chat command through the terminal, Slack and Discord.

python -m benchmarks.speed DATA_DIR WORK_DIR sample|data|papers [PART...]

The parts are build, operate, chat, start, change and memory. The catalogue is built in WORK_DIR and kept,
so that later parts can run alone.
"""

import asyncio
import gc
import json
import random
import re
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from adapters import terminal
from benchmarks import driver, generated
from benchmarks.operations import show
from bot.bot import Bot
from bot.charts import canvas
from bot.core.locale import wording
from bot.core.settings import Settings
from bot.library.engines import ENGINES
from engines.text.script import split_stanzas
from engines.themes.lexicon import THEMES

FIVE_QUESTIONS = ("similar_artists", "artist_topics", "phrase", "novel_tags", "similar_books")
WITH_FILES = ("novel_tags+file", "similar_books+file")
ENCODING = (
    *("song_search", "similar_songs", "line_search", "novel_search", "similar_novels", "book_search"),
    *(
        "similar_books",
        "topic_artists",
        "phrase",
        "storyline",
        "similar_storylines",
        "next_stanza",
        "arrange",
    ),
    *("novel_tags", "sentiment", "opinions"),
)
OWN_TARGETS = ("translate", *WITH_FILES)
DESCRIBED = {
    "song_search": {
        "en": "a poem about {} to read on a long night",
        "ja": "長い夜に読みたい、{}の詩を探して",
    },
    "novel_search": {"en": "a novel about {}, without war", "ja": "{}を描いた小説、戦争もの以外で"},
    "book_search": {"en": "a picture book about {} for a 4 year old", "ja": "4歳向けの、{}の絵本"},
}
REPEATS = {"terminal": 40, "slack": 7, "discord": 7}


def build(data: Path, home: Path, size: str) -> None:
    if size == "sample":
        return show(home, "ask", "help")
    files = {kind: sorted(data.glob(f"{kind}_*.gz")) for kind in ("songs", "novels", "books", "thesaurus")}
    files["aliases"] = sorted(data.glob("aliases_*"))
    files |= {kind: sorted(data.glob(f"{kind}_*_train.*")) for kind in ("reviews", "parallel")}
    if size == "papers":
        files["songs"] = [generated.write(home.with_name("songs.jsonl"), generated.songs(data))]
        files["novels"] = [generated.write(home.with_name("novels.jsonl"), generated.novels(data))]
    for kind, paths in files.items():
        show(home, "import", kind, *paths)
    for engine in ENGINES:
        show(home, "train", engine)
    return None


def operate(home: Path) -> None:
    backup = home.with_name(f"backup-{time.time_ns()}.zip")
    for arguments in (
        ["--help"],
        ["ask", "push a phrase about youth"],
        ["chat"],
        ["status"],
        ["doctor"],
        ["train"],
    ):
        show(home, *arguments)
    for arguments in (
        ["topics", "list"],
        ["manifest"],
        ["logs", "export"],
        ["report", "--json"],
        ["backup", backup],
    ):
        show(home, *arguments)
    show(backup.with_suffix(""), "restore", backup)
    show(backup.with_suffix(""), "remove", "work", "#5")


class Questions:
    """Each command's own example sentence, filled from the catalogue at random."""

    def __init__(self, bot: Bot, folder: Path) -> None:
        self._bot, self._folder, self._chance = bot, folder, random.Random()
        catalogue = bot.home.catalogue
        self._ids = {kind: catalogue.ids(kind) for kind in ("songs", "novels", "books", "reviews")}
        self._tags = catalogue.tags()[:100]
        self.names = [name for name, command in bot.commands.items() if not command.hidden]
        self.names += [*WITH_FILES, "unknown"]

    def _work(self, kind: str):
        return self._bot.home.catalogue.work(self._chance.choice(self._ids[kind]))

    def draw(self, name: str) -> dict:
        pick = self._chance.choice
        lang, song, review = pick(("ja", "en")), self._work("songs"), self._work("reviews")
        if name.endswith("+file"):
            path = self._folder / f"{self._chance.randrange(200)}-{name}.txt"
            path.write_text(self._work("novels" if "novel" in name else "books").body, "utf-8")
            return {
                "text": "tags for this novel" if "novel" in name else "picture books like this",
                "file": str(path),
            }
        if name in ("next_stanza", "arrange"):
            text = "\n\n".join("\n".join(stanza[:6]) for stanza in split_stanzas(song.text)[:5])
            return {"command": name, "args": {"text": text[:1500]}}
        if name == "sentiment":
            return {"command": name, "args": {"text": review.text[:1000]}}
        if name == "translate":
            target = "ja" if review.lang == "en" else "en"
            return {
                "command": name,
                "args": {"text": review.text[: 50 if review.lang == "ja" else 110], "target": target},
            }
        if name == "unknown":
            return {"text": review.text[:60]}
        if name == "line_search":
            return {"command": name, "args": {"text": max(song.text.split("\n")[:8], key=len)[1:60]}}
        theme = pick(THEMES).names[lang]
        if name in ("song_search", "novel_search", "book_search"):
            return {"text": DESCRIBED[name][lang].format(theme)}
        values = {
            "artist": song.creator,
            "song": song.title,
            "about": theme,
            "query": theme,
            "tags": pick(self._tags),
        }
        values |= {"novel": self._work("novels").title, "book": self._work("books").title}
        values |= {"other": self._work("songs").creator, "work": values["book"]}
        return {"text": wording(lang)[f"commands.{name}.example"].format(**values)}


def in_terminal(bot: Bot, question: dict) -> tuple[float, float | None]:
    """The seconds of the text, and with the chart if there is one."""
    line = json.dumps(question).encode()
    started = time.perf_counter()
    (reply,) = terminal.answer_batch(bot, [line])
    terminal.as_json(reply)
    text = time.perf_counter() - started
    assert reply.status != "error", (question, reply.plain_text())
    return text, reply.chart and reply.chart.draw() and time.perf_counter() - started


async def chat(bot: Bot, questions: Questions) -> None:
    texts, charts = {}, {}
    for name in questions.names:
        in_terminal(bot, questions.draw(name))
        times = [in_terminal(bot, questions.draw(name)) for _ in range(REPEATS["terminal"])]
        texts[name] = np.array([text for text, _ in times]) * 1000
        charts[name] = np.array([chart for _, chart in times if chart]) * 1000
    async with driver.serving(bot.home.folder) as served:
        print(f"serve: ready in {served.seconds_to_ready:.1f} s")
        print(f"{'ms':<20}{'text mean':>10}{'p99':>7}{'chart mean':>12}{'max':>6}{'Slack':>8}{'Discord':>8}")
        for name in questions.names:
            row = f"{name:<20}{texts[name].mean():>10.1f}{np.percentile(texts[name], 99):>7.1f}"
            row += (
                f"{charts[name].mean():>12.0f}{charts[name].max():>6.0f}" if len(charts[name]) else " " * 18
            )
            for service, platform in zip(served.services, ("slack", "discord"), strict=True):
                times = [
                    (await driver.timed(service, questions.draw(name)))[0] for _ in range(REPEATS[platform])
                ]
                row += f"{np.median(times) * 1000:>8.1f}"
            print(row, flush=True)
        for label, encodes in (("without the encoder", False), ("with the encoder", True)):
            names = [name for name in texts if (name in ENCODING) == encodes and name not in OWN_TARGETS]
            times = np.concatenate([texts[name] for name in names])
            print(f"replies {label}: mean {times.mean():.2f} ms, p99 {np.percentile(times, 99):.1f} ms")
        chartless = [name for name in FIVE_QUESTIONS if not len(charts[name])]
        for service in served.services:
            rate = await driver.per_second(service, [questions.draw(name) for name in chartless * 50])
            print(f"{type(service).__name__}: {rate:.0f} a second of {', '.join(chartless)}")
        print(f"serve: {footprint(served.process)}")


def footprint(process: psutil.Process) -> str:
    """Mapped model files count as resident while the system has room to cache them."""
    used = process.memory_info()
    return f"{used.rss / 2**20:.0f} MB resident, {used.shared / 2**20:.0f} MB of it mapped files"


async def start(home: Path) -> None:
    for _ in range(3):
        async with driver.serving(home) as served:
            print(f"ready in {served.seconds_to_ready:.1f} s, {footprint(served.process)}")


async def change(data: Path, home: Path) -> None:
    """From the end of an import of ten songs until a serving bot answers with one of them."""
    word = "".join(random.choices("アカサタナハマヤラワ", k=8))
    real = random.sample(generated.rows(data, "songs_ja"), 10)
    songs = [
        {"artist": word, "title": f"{word}{n}", "lyrics": f"{word}の海\n{song['lyrics']}"}
        for n, song in enumerate(real)
    ]
    questions = [
        {"command": "line_search", "args": {"text": f"{word}の海"}},
        {"command": "song_search", "args": {"about": word, "lang": "ja"}},
        {"command": "artist_songs", "args": {"artist": word}},
    ]
    async with driver.serving(home) as served:
        await asyncio.to_thread(
            show, home, "import", "songs", generated.write(home.with_name(f"{word}.jsonl"), songs)
        )
        started = time.perf_counter()
        for question in questions:
            while not re.search(rf"{word}\d", (await driver.timed(served.services[0], question))[1].text):
                await asyncio.sleep(0.25)
            print(f"{question['command']} finds them after {time.perf_counter() - started:.1f} s", flush=True)


def memory(bot: Bot, questions: Questions) -> None:
    names = [name for name in questions.names if name not in OWN_TARGETS]
    for count in range(1, 100_001):
        list(terminal.answer_batch(bot, [json.dumps(questions.draw(names[count % len(names)])).encode()]))
        if count % 10_000 == 0:
            print(f"{count:>7,} requests: {psutil.Process().memory_info().rss / 2**20:.0f} MB", flush=True)


def main(data: Path, work: Path, size: str, parts: list[str]) -> None:
    home = work / size / "home"
    home.parent.mkdir(parents=True, exist_ok=True)
    if "build" in parts:
        build(data, home, size)
    bot = Bot(Settings(home=home))
    if {"chat", "memory"} & set(parts):
        bot.warm()
        canvas.warm()
        gc.freeze()  # as `meguri serve` does
    if "chat" in parts:
        asyncio.run(chat(bot, Questions(bot, home.parent)))
    if "start" in parts:
        asyncio.run(start(home))
    if "change" in parts:
        asyncio.run(change(data, home))
    if "memory" in parts:
        memory(bot, Questions(bot, home.parent))
    if "operate" in parts:
        operate(home)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:] or ["build", "operate", "chat"])
