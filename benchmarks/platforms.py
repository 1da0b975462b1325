"""Throughput through the real SDKs, against stand-ins on loopback that run in this process.

python -m benchmarks.platforms DATA_DIR [overhead] [questions] [fairness] [memory]

With no part named it runs all but `memory`, which sends 100,000 requests. `questions` imports and trains the
Japanese songs, novels and books, unless MEGURI_HOME names a home that has them. So does `fairness`, which
also uses whichever other models that home has.
"""

import asyncio
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import driver, generated
from engines.themes.lexicon import THEMES
from tests.platforms.loopback.discord import Discord
from tests.platforms.loopback.slack import Slack

PING = {"command": "ping"}
ROUNDS, ROUND = 3, 2000
BURST = 1000
HEAVY_AT_ONCE, SECONDS_EACH = 12, 2.5


def serving(bot: str, home: Path, *platforms):
    return driver.serving(home, platforms, ("-m", "benchmarks.bots", bot))


def meguri(home: Path, *arguments) -> None:
    command = [sys.executable, "-m", "adapters.cli", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"MEGURI_HOME": str(home)}, check=True, capture_output=True)


def tiny_home(scratch: Path) -> Path:
    """With one song, so that the sample is not trained."""
    song = {"artist": "Aki", "title": "Rain", "lyrics": "rain on the roof"}
    meguri(scratch / "tiny", "import", "songs", generated.write(scratch / "song.jsonl", [song]))
    return scratch / "tiny"


async def overhead(data: Path, scratch: Path) -> None:
    home = tiny_home(scratch)
    for platform in (Slack, Discord):
        async with (
            serving(f"{platform.name}_echo", home, platform) as bare,
            serving("constant", home, platform) as ours,
        ):
            rates, costs = [[], []], []
            for served in (bare, ours):
                await driver.per_second(served.services[0], [PING] * driver.MEMBERS)
                costs.append(-served.cpu_seconds)
            for _ in range(ROUNDS):
                for served, its_rates in zip((bare, ours), rates, strict=True):
                    its_rates.append(await driver.per_second(served.services[0], [PING] * ROUND))
            echo, rate = map(statistics.median, rates)
            cpu = [
                1000 * (c + s.cpu_seconds) / (ROUNDS * ROUND)
                for c, s in zip(costs, (bare, ours), strict=True)
            ]
        print(
            f"{platform.name}, constant handler and log: {rate:.0f} a second ({cpu[1]:.2f} ms of CPU each); "
            f"bare echo {echo:.0f} ({cpu[0]:.2f} ms). "
            f"Ratio {rate / echo:.2f} (by CPU {cpu[0] / cpu[1]:.2f}), target 0.5."
        )


def five_questions(data: Path, scratch: Path, count: int) -> list[dict]:
    """In equal shares. A novel or a book is named by its title or, every other time, attached."""
    chance = random.Random(0)
    artists = sorted({song["artist"] for song in generated.rows(data, "songs_ja")})
    books = generated.rows(data, "books_ja")
    known, unseen = generated.rows(data, "novels_ja_train"), generated.rows(data, "novels_ja_test")
    requests = []
    for number in range(count // 5):
        theme = chance.choice(list(THEMES)).names["ja"]
        requests += [
            {"text": f"{chance.choice(artists)}に似たアーティスト"},
            {"text": f"what topics does {chance.choice(artists)} sing about"},
            {"text": f"{theme}のフレーズをpushして"},
        ]
        for named, attached, by_title, by_file in (
            (known, unseen, "「{}」のタグを教えて", "tags for this novel"),
            (books, books, "「{}」に似た絵本", "picture books like this"),
        ):
            if number % 2:
                file = scratch / f"{len(requests)}.txt"
                file.write_text(f"{number}\n{chance.choice(attached)['text']}", "utf-8")
                requests.append({"text": by_file, "file": file})
            else:
                requests.append({"text": by_title.format(chance.choice(named)["title"])})
    return requests


def trained_home(data: Path, scratch: Path) -> Path:
    if home := os.environ.get("MEGURI_HOME"):
        return Path(home)
    for kind, name in (("songs", "songs_ja"), ("novels", "novels_ja_train"), ("books", "books_ja")):
        meguri(scratch / "real", "import", kind, data / f"{name}.jsonl.gz")
    meguri(scratch / "real", "train", "lyrics", "novels", "books")
    return scratch / "real"


def latest_statuses(home: Path, count: int) -> dict[str, int]:
    latest = "SELECT status FROM interactions ORDER BY id DESC LIMIT ?"
    with closing(sqlite3.connect(home / "log.db")) as log:
        return dict(log.execute(f"SELECT status, count(*) FROM ({latest}) GROUP BY 1", [count]))


async def questions(data: Path, scratch: Path) -> None:
    home, requests = trained_home(data, scratch), five_questions(data, scratch, 20 + 500 + BURST)
    warming, steady, burst = requests[:20], requests[20:-BURST], requests[-BURST:]
    for platform in (Slack, Discord):
        async with serving("without_charts", home, platform) as served:
            (service,) = served.services
            await driver.per_second(service, warming)
            before = served.cpu_seconds
            rate = await driver.per_second(service, steady)
            print(
                f"{platform.name}, the five questions: {rate:.0f} a second "
                f"({1000 * (served.cpu_seconds - before) / len(steady):.1f} ms of CPU each), target 100. "
                f"Statuses {latest_statuses(home, len(steady))}."
            )
            await all_at_once(service, burst)


async def all_at_once(service, requests: list[dict]) -> None:
    """Each from a new member. A message on Discord has no acknowledgement, so there files go with /meguri."""
    if service.name == "discord":
        requests = [
            {"command": "meguri", "args": {"text": r["text"]}, "file": r.get("file")} for r in requests
        ]
    exchanges = [await driver.send(service, request, 1000 + n) for n, request in enumerate(requests)]
    for exchange in exchanges:
        await exchange.reply(patience=300)
    waits = [exchange.acknowledged_after for exchange in exchanges if exchange.acknowledged_after is not None]
    print(
        f"{service.name}, {len(requests):,} at once: {sum(wait <= 3 for wait in waits):,} acknowledged "
        f"within 3 s, the last after {max(waits):.2f} s; "
        f"all answered after {max(exchange.answered_after for exchange in exchanges):.1f} s."
    )


def heavy_requests(data: Path, scratch: Path) -> dict[str, dict]:
    """The dearest that the limits allow, of several kinds."""
    prose = "".join(novel["text"] for novel in generated.rows(data, "novels_ja_test"))
    line = " ".join(prose.split())
    (manuscript := scratch / "manuscript.txt").write_text((prose * 100)[:6_500_000], "utf-8")
    artist = generated.rows(data, "songs_ja")[0]["artist"]
    return {
        "1,900 characters to translate": {
            "command": "translate",
            "args": {"text": line[:1900], "target": "en"},
        },
        "a description of 1,900 characters": {"command": "song_search", "args": {"about": line[:1900]}},
        "19,000 characters to judge": {"command": "sentiment", "args": {"text": line[:19_000]}},
        "39,000 line breaks": {"text": "x" + "\n" * 39_000 + "x"},
        "a sentence of 39,000 characters": {"text": line[:39_000]},
        "a 20 MB manuscript to tag": {"text": "tags for this novel", "file": manuscript},
        "a 20 MB book to match": {"text": "picture books like this", "file": manuscript},
        "charts": {"command": "artist_topics", "args": {"artist": artist}},
    }


async def fairness(data: Path, scratch: Path) -> None:
    """One member keeps twelve heavy requests waiting, while others ask for help again and again."""
    async with driver.serving(trained_home(data, scratch)) as served:
        for service in served.services:
            every_wait = []
            for name, request in {"nothing": None, **heavy_requests(data, scratch)}.items():
                waits = await light_beside(service, request)
                every_wait += waits if request else []
                median, slowest = statistics.median(waits), max(waits)
                print(f"{service.name}, beside {name}: median {median:.1f} ms, slowest {slowest:.0f} ms")
            p99 = statistics.quantiles(every_wait, n=100)[-1]
            print(f"{service.name}: p99 {p99:.0f} ms over {len(every_wait)} requests, target 100.")


async def light_beside(service, heavy: dict | None) -> list[float]:
    """Milliseconds for each `help`. Afterwards it waits for the heavy requests that are left."""
    waits, sent, answered = [], 0, len(service.messages)
    until = time.monotonic() + SECONDS_EACH
    while time.monotonic() < until:
        while heavy and sent - (len(service.messages) - answered - len(waits)) < HEAVY_AT_ONCE:
            await driver.send(service, heavy, member=1)
            sent += 1
        waits.append(1000 * (await driver.timed(service, {"text": "help"}, member=2 + len(waits) % 10))[0])
        await asyncio.sleep(0.01)
    while len(service.messages) - answered - len(waits) < sent:
        await asyncio.sleep(0.05)
    return waits


async def memory(data: Path, scratch: Path) -> None:
    sizes = []
    async with serving("constant", tiny_home(scratch), Slack, Discord) as served:
        for _ in range(10):
            for service in served.services:
                await driver.per_second(service, [PING] * 5000)
            sizes.append(f"{served.process.memory_info().rss / 2**20:.0f}")
    print(f"Both platforms, constant handler, MB after each 10,000 requests: {', '.join(sizes)}.")


if __name__ == "__main__":
    parts = {"overhead": overhead, "questions": questions, "fairness": fairness, "memory": memory}
    for name in sys.argv[2:] or ("overhead", "questions", "fairness"):
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(parts[name](Path(sys.argv[1]), Path(folder)))
