import json
from dataclasses import replace
from pathlib import Path

import pytest

import bot
from storage.rows import Work

FIELDS = ("title", "text", "lang", "publisher")


@pytest.fixture(scope="session")
def sample():
    """The sample's books by language, numbered from 1."""
    lines = (Path(bot.__file__).parent / "sample" / "books.jsonl").read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))
    works = [Work("books", **{f: row[f] for f in FIELDS}, authors=tuple(row["authors"])) for row in rows]
    return {lang: numbered(work for work in works if work.lang == lang) for lang in ("ja", "en")}


def numbered(works):
    return [replace(work, id=number) for number, work in enumerate(works, 1)]
