"""Small English catalogues whose themes are known, and ways to put them in a bot."""

import json
import random

from click.testing import CliRunner

from adapters.cli.main import cli

THEMES = {
    "rain": "rain umbrella puddle raindrop drizzle gutter cloud thunder",
    "sea": "sea wave shore tide ocean gull harbour sand",
    "war": "war soldier battle sword cannon army enemy trench",
    "flowers": "flower blossom petal garden lily tulip daisy violet",
}
COMMON = ["morning", "window", "street", "table", "shadow", "story"]


def song(artist, theme, number, chance):
    words = THEMES[theme].split()
    lines = [
        f"the {' and the '.join(chance.sample(words, 2))} by the {chance.choice(COMMON)}" for _ in range(5)
    ]
    text = "\n".join([*lines[:3], "", *lines[3:], lines[0], "oh la la la oh la la la"])
    return {"artist": artist, "title": f"{theme} {artist} {number}", "lyrics": text, "lang": "en"}


def songs(sizes, seed=0, prefix="artist"):
    """Artist n sings theme n mod 4, and the next theme in every fourth song."""
    chance, themes = random.Random(seed), list(THEMES)
    return [
        song(f"{prefix}{n:02}", themes[(n + (number % 4 == 3)) % 4], number, chance) | {"year": 2000 + number}
        for n, size in enumerate(sizes)
        for number in range(size)
    ]


def meguri(*arguments, fails=False):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def add(folder, rows, name="songs", train=True):
    path = folder / f"{name}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    meguri("import", "songs", path)
    if train:
        meguri("train", "lyrics")
