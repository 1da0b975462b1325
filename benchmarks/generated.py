"""Catalogues of the papers' sizes, recombined from a real one so that words and lengths stay realistic."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

SONGS, ARTISTS, NOVELS = 147_990, 3_722, 26_904


def rows(data: Path, name: str) -> list[dict]:
    with gzip.open(Path(data) / f"{name}.jsonl.gz", "rt", encoding="utf-8", newline="\n") as file:
        return [json.loads(line) for line in file]


def write(path: Path, generated: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in generated)
    return path


def songs(data: Path, count: int = SONGS) -> Iterator[dict]:
    """About 80 nouns a song, as in the paper. Each artist borrows lines from two real poets."""
    chance = random.Random(0)
    real = rows(data, "songs_ja")
    lines = defaultdict(list)
    for song in real:
        lines[song["artist"]] += [line for line in song["lyrics"].split("\n") if 6 <= len(line) <= 30]
    poets = [poet for poet in lines if len(lines[poet]) >= 500]
    names = sorted({f"{a[:2]}{b[-2:]}" for a in lines for b in lines})
    artists = chance.sample(names, max(2, count * ARTISTS // SONGS))
    models = {artist: chance.sample(poets, 2) for artist in artists}
    titles = [song["title"] for song in real if len(song["title"]) <= 8]
    popularity = [1 / (rank + 100) ** 0.8 for rank in range(len(artists))]
    for artist in chance.choices(artists, popularity, k=count):
        pool = lines[chance.choice(models[artist])]
        stanzas = ["\n".join(chance.sample(pool, 5)) for _ in range(chance.randint(4, 7))]
        title = chance.choice(titles) + chance.choice("のとへ") + chance.choice(titles)
        year = chance.randint(1990, 2020)
        yield {"artist": artist, "title": title, "lyrics": "\n\n".join(stanzas), "year": year}


def novels(data: Path, count: int = NOVELS) -> Iterator[dict]:
    """Each joins halves of two real openings, and bears the tags of both."""
    chance = random.Random(0)
    real = rows(data, "novels_ja_train")
    for number in range(count):
        first, second = chance.sample(real, 2)
        yield {
            "id": f"generated-{number}",
            "title": f"{first['title']}と{second['title']}",
            "author": first["author"],
            "text": first["text"][:2500] + "\n" + second["text"][-2500:],
            "tags": sorted({*first["tags"], *second["tags"]}),
        }
