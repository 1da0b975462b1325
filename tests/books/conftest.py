import json
from pathlib import Path

import pytest

import bot
from bot.library import books
from bot.operations import training
from bot.operations.importing import import_paths
from engines.books import Book
from tests.conftest import Member

ROWS = [
    json.loads(line)
    for line in (Path(bot.__file__).parent / "sample" / "books.jsonl").read_text("utf-8").splitlines()
]


@pytest.fixture(scope="session")
def sample():
    """The sample's books that have a text, by language, each numbered by its row."""

    def shelf(lang):
        rows = [row for row in ROWS if row["lang"] == lang and "text" in row]
        return [
            Book(n, lang, row["text"], authors=tuple(row["authors"]), other_makers=(row["publisher"],))
            for n, row in enumerate(rows)
        ]

    return {lang: shelf(lang) for lang in ("ja", "en")}


@pytest.fixture
def member(make_bot):
    return Member(make_bot("books"), locale="en")


@pytest.fixture
def stock(make_bot, tmp_path):
    """Imports rows into a home of their own, or into `bot`'s, and gives a member of it."""

    def stocked(rows, train=True, bot=None, **settings):
        bot = bot or make_bot(sample=False, **settings)
        path = tmp_path / f"{rows[0]['id']}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        import_paths(bot.library.catalogue, "books", [path])
        for engine in training.in_order([books.ENGINE.name]) if train else ():
            training.train(bot.library, engine)
        return Member(bot, locale="en")

    return stocked


def press(member, reply, label):
    return member.click(next(button for button in reply.every_button if button.label == label))


def labels(reply):
    return [item.label for item in reply.items]
