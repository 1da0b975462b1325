"""Whatever a file holds, reading ten times as much of it takes about ten times as long."""

import contextlib
import functools
import json
import random
import time

import pytest

from storage.errors import UnreadableFile
from storage.readers.headers import FIELDS
from tests.importing.making import read, table

MARKS = [
    *" \n\t\"',;|:.-/\\()[]{}<>&#*=1aA（）［］《》｜〔〕※　あア漢\u3099",
    *"""［＃~※［＃「~《《~／＼~［＃「あ」は中見出し］~--------------------~\n【~\n底本：~[[rb:~[chapter:~\
[00:01]~[ar:~<00:01>~{t:~{soc}\n~{chorus}\n~\n{ns~-->~[Verse ~Am ~C7~(9~Embed~See ~ Lyrics~1 Contributors~\
Words by A~<p>~<a ~<b ~&amp~![~\n##\n~\n* Text: ~\n*** START OF THE PROJECT GUTENBERG ~\nTitle: ~ :: ~etw.~\
(x2~"a" lyrics\n~_a~[Illustration~**~---\ntitle: ~kya~\
 feat. ~ by ~／作 ~, 1961-~小学~grade ~歳~['~["~\\'""".split("~"),
]
SMALL = 3000  # characters
TOO_SLOW = 0.05  # seconds, below which a ratio is noise


def cell(kind, field):
    row = {"title": "T", "artist": "A", "text": "la"}
    return lambda text: read(kind, "a.jsonl", json.dumps(row | {field: text}))


READERS = {
    **{f"books {field}": cell("books", field) for field in FIELDS["books"]},
    **{f"songs {field}": cell("songs", field) for field in ("artist", "title", "text", "featured")},
    "rating": cell("reviews", "rating"),
    **{
        f"{kind} {suffix}": lambda text, kind=kind, suffix=suffix: read(kind, f"A - T{suffix}", text)
        for kind, suffixes in {"songs": ".txt .lrc .cho .srt .csv .tsv .json", "books": ".txt .md"}.items()
        for suffix in suffixes.split()
    },
    "aozora": lambda text: read("songs", "a.txt", f"題\n作者\n\n［＃改ページ］{text}"),
    "gutenberg": lambda text: read(
        "novels", "a.txt", f"{text}\n*** START OF THE PROJECT GUTENBERG ***{text}"
    ),
    "header": lambda text: read("songs", "a.jsonl", json.dumps({text: 1})),
    "tsv": lambda text: read("songs", "a.tsv", table([("artist", "title", "lyrics")], delimiter="\t") + text),
    "edict": lambda text: read("dictionary", "edict", f"猫 /cat/\n犬 /dog/\n鳥 /{text}"),
    "ding": lambda text: read("dictionary", "de-en", f"Katze :: cat\nHund :: dog\n{text} :: {text}"),
}


def seconds(reader, text):
    started = time.process_time()
    with contextlib.suppress(UnreadableFile):
        reader(text)
    return time.process_time() - started


def is_slow(reader, make):
    small, large = make(SMALL), make(10 * SMALL)
    return all(seconds(reader, large) > max(TOO_SLOW, 30 * seconds(reader, small)) for _ in range(5))


@pytest.mark.parametrize("name", READERS)
def test_reading_grows_linearly(name):
    chance = random.Random(name)
    for _ in range(20):
        parts = ["".join(chance.choices(MARKS, k=chance.randint(least, 2))) for least in (0, 1, 0)]
        assert not is_slow(READERS[name], functools.partial(repeated, *parts)), parts


def repeated(start, unit, end, size):
    return start + unit * (size // len(unit)) + end


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("ding", lambda size: "(" * size + ")" * size),
        ("aozora", lambda size: "［＃ここから中見出し］" + "1" * size + "あ"),
        ("books text", lambda size: "あ" + "\u3099\u0300" * size),
        ("books text", lambda size: "<b>" * size + "x"),
    ],
)
def test_deep_and_tangled_text_grows_linearly(name, make):
    assert not is_slow(READERS[name], make)
