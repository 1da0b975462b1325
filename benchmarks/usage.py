"""Reporting on, exporting and erasing from a log of the Lyric Jumper paper's size.

python -m benchmarks.usage [FOLDER]    keeps the home and the report in FOLDER
"""

import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from storage.home import Home
from storage.log import Interaction

MEMBERS, ROWS = 92_962, 570_000
# command: what it shows, how many, and the command that a click on an item runs
_STEPS = {
    "topics": ("topic", 20, "topic_artists"),
    "topic_artists": ("artist", 10, "artist_topics"),
    "artist_topics": ("topic", 5, "artist_songs"),
    "artist_songs": ("song", 10, "lyrics"),
    "similar_artists": ("artist", 10, "artist_topics"),
    "phrase": ("line", 1, "lyrics"),
    "lyrics": ("line", 20, None),
    "novel_tags": ("tag", 5, "novel_search"),
    "novel_search": ("novel", 10, None),
    "similar_books": ("book", 5, "similar_books"),
    "opinions": ("word", 10, "opinions"),
    "unknown": ("", 0, None),
}


def fill(home: Home, members: int = MEMBERS, rows: int = ROWS) -> None:
    chance, start, written = random.Random(0), datetime.now(UTC) - timedelta(days=220), 0
    users = [home.member("slack", str(number)) for number in range(members)]
    openers = [
        "topics",
        "similar_artists",
        *["phrase"] * 4,
        "novel_tags",
        "similar_books",
        "opinions",
        "unknown",
    ]
    with home.log.transaction():
        for visit in range(rows):
            number = visit if visit < members else chance.randrange(members)
            when = start + timedelta(days=220 * written / rows)
            command, parent, position = chance.choice(openers), None, None
            while command and written < rows:
                kind, count, onward = _STEPS[command]
                shown = [
                    {"position": n, "kind": kind, "id": f"ja:{n}", "label": f"topic {n}"}
                    if kind == "topic"
                    else {"position": n, "kind": kind, "id": f"#{chance.randrange(10**5)}"}
                    for n in range(1, count + 1)
                ]
                platform = "slack" if number % 4 else "discord"
                via, status = "button" if parent else "sentence", "ok" if count else "not_found"
                fields = (
                    users[number],
                    platform,
                    "w1",
                    "ja",
                    command,
                    {},
                    via,
                    status,
                    chance.expovariate(0.4),
                )
                parent = home.log.append(Interaction(when, *fields, "m", False, shown, parent, position))
                written += 1
                if command == "phrase" and chance.random() < 0.75:
                    position = None
                elif onward and chance.random() < 0.6:
                    command, position = onward, chance.choices(range(1, count + 1), range(count, 0, -1))[0]
                else:
                    command = None


def main(folder: Path) -> None:
    from benchmarks.operations import show

    for share in (10, 1):
        place = folder / f"log-{share}"
        if not place.exists():
            home = Home(place)
            fill(home, MEMBERS // share, ROWS // share)
            home.close()
        print(f"{ROWS // share:,} rows")
        show(place, "report", "-o", folder / "report.html")
        for form in ("csv", "jsonl", "sqlite"):
            show(place, "logs", "export", "-o", folder / f"log.{form}")
        show(place, "logs", "erase", "--platform", "slack", "--member", "7", "--yes")
    user = Home(place).member("slack", "7").encode()
    print("erased pseudonym still on disk:", any(user in file.read_bytes() for file in place.glob("*.db*")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
