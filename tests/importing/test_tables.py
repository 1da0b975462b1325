import csv
import datetime
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.errors import UnreadableFile
from storage.readers import files, objects
from storage.readers.records import Note, Skipped
from storage.rows import Pair
from tests.importing.making import read, seeded, songs_of, table, workbook, zipped

HEADER = ("artist", "title", "lyrics")
names = st.text('春空ソ表ab,;"1 ', max_size=5).map(lambda inside: f"歌{inside}の")
names = names.filter(lambda name: "; " not in name)  # which sets two artists apart
lyrics = st.text('はるのうたソ表ab,;"\t\n ', max_size=20).map(lambda inside: f"こころの{inside}うたをうたう")
songs = st.lists(st.tuples(names, names, lyrics), min_size=1, max_size=4)


def objects_of(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


FORMS = {
    "plain.csv": lambda rows: table([HEADER, *rows]),
    "bom.csv": lambda rows: table([HEADER, *rows]).encode("utf-8-sig"),
    "cp932.csv": lambda rows: table([("アーティスト", "曲名", "歌詞"), *rows]).encode("cp932"),
    "euc.csv": lambda rows: table([("歌手", "タイトル", "歌詞"), *rows]).encode("euc_jp"),
    "unicode.txt": lambda rows: table([HEADER, *rows], delimiter="\t").encode("utf-16"),
    "semicolons.CSV": lambda rows: table([(" Artist ", "TITLE", "Lyrics"), *rows], delimiter=";"),
    "titled.csv": lambda rows: table([["Our songs, 2020"], [], HEADER, [], *rows, ["", "", ""]]),
    "quoted.tsv": lambda rows: table([HEADER, *rows], delimiter="\t", quoting=csv.QUOTE_ALL),
    "packed.csv.gz": lambda rows: gzip.compress(table([HEADER, *rows]).encode()),
    "packed.zip": lambda rows: zipped({"a.csv": table([HEADER, *rows]), "__MACOSX/._a.csv": b"\0"}),
    "list.json": lambda rows: json.dumps(objects_of(rows), indent=2),
    "wrapped.json": lambda rows: json.dumps({"count": 1, "songs": objects_of(rows)}),
    "lines.jsonl": lambda rows: "\r\n".join(json.dumps(row, ensure_ascii=False) for row in objects_of(rows)),
    "book.xlsx": lambda rows: workbook([["曲の一覧"], [], [None, *HEADER], *([None, *row] for row in rows)]),
}


@pytest.mark.parametrize("name", FORMS)
@seeded
@given(rows=songs)
def test_every_form_gives_the_same_songs(name, rows):
    works, remarks = read("songs", name, FORMS[name](rows))
    assert songs_of(works) == rows
    assert not any(isinstance(remark, Skipped) for remark in remarks)


@seeded
@given(rows=songs, chunk=st.integers(1, 40), escaped=st.booleans())
def test_json_is_the_same_wherever_a_chunk_ends(rows, chunk, escaped):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(objects, "_CHUNK", chunk)
        assert (
            songs_of(read("songs", "a.json", json.dumps(objects_of(rows), ensure_ascii=escaped))[0]) == rows
        )


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_japanese_may_start_late_in_a_large_file(encoding):
    rows = [("A", "T", "la " * 30_000 + "la"), *[("春野", "朝", "あさひがのぼる、表の空。" * 99)] * 99]
    assert songs_of(read("songs", "a.csv", table([HEADER, *rows]).encode(encoding))[0]) == rows


def test_a_workbook_s_numbers_dates_merges_and_errors():
    rows = [
        [*HEADER, "発売日"],
        ["A", 1984, "x", datetime.date(2001, 2, 3)],
        [None, "B", "y"],
        ["C", "#N/A", "z"],
    ]
    works, remarks = read("songs", "a.xlsx", workbook(rows, [["memo"]], merge="A2:A3"))
    assert [(work.creator, work.title, work.year) for work in works] == [
        ("A", "1984", 2001),
        ("A", "B", None),
    ]
    assert [(type(remark), remark.place) for remark in remarks] == [
        (Skipped, "a.xlsx, sheet Sheet1, row 4"),
        (Note, "a.xlsx, sheet Sheet2"),
    ]


def test_a_library_s_headers():
    text = "書名,よみ,作,絵,訳,出版社,内容紹介,キーワード,対象年齢,請求記号,備考\n"
    text += "くまの朝,くまのあさ,森あお、林みどり,川しろ,谷くろ,木の社,"
    text += "くまが起きる。,くま 朝,３〜５歳,E/モ,寄贈\n"
    (book,), (note,) = read("books", "a.csv", text)
    assert (book.title, book.reading, book.creator) == ("くまの朝", "くまのあさ", "森あお, 林みどり")
    assert (book.illustrators, book.translators, book.publisher) == (("川しろ",), ("谷くろ",), "木の社")
    assert (book.summary, book.tags, book.age, book.shelf) == ("くまが起きる。", ("くま", "朝"), 3, "E/モ")
    assert note.detail == "備考"


def test_bad_rows_are_named_and_the_rest_kept():
    text = "artist,title,lyrics,year\nA,ok,x,soon\nA,,x\nA,comma,x,1999,y\nA,none,\n"
    works, remarks = read("songs", "a.csv", text)
    assert [(work.title, work.year) for work in works] == [("ok", None)]
    assert [(type(remark), remark.place[-5:]) for remark in remarks] == [
        (Note, "row 2"),
        *((Skipped, f"row {number}") for number in (3, 4, 5)),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "artist,title,words\nA,T,x", "row 1: no column for text.*--column.*words"),
        ("a.csv", "artist,title,title,lyrics\nA,T,U,x", "could each be title"),
        ("a.csv", 'artist,title,lyrics\nA,T,x\nA,U,"open\nB,V,y', "row 3: a quotation mark"),
        ("a.csv", b"", "empty"),
        ("a.csv", bytes(range(256)) * 9, "not text"),
        ("a.csv", ("artist,title,lyrics\n" + "あ,い,うた\n" * 20_000).encode() + b"\x82\xa0", "line 20002"),
        ("a.jsonl", '{"artist": "A", "title": "T", "lyrics": "x"}\n{"artist": oops}' + " " * 20, "line 2"),
        ("a.json", '[{"artist": "A", "title": "T", "lyrics": "x"}', "cut short"),
        ("a.jsonl", '{"who": "A"}', "The keys are: who"),
        ("a.csv.gz", gzip.compress(b"artist,title,lyrics\n")[:-9], "cut short"),
        ("a.zip", b"PK", "damaged"),
        ("a.xlsx", zipped({"a": "b"}), "not a workbook"),
        ("a.pdf", b"%PDF", "cannot be read from a .pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(name, content, message):
    with pytest.raises(UnreadableFile, match=f"^{name}.*{message}"):
        read("songs", name, content)


def test_limits(monkeypatch):
    monkeypatch.setattr(files, "_ALWAYS_UNPACKED", 1000)
    monkeypatch.setattr(files, "MAX_ROW_CHARACTERS", 100)
    blank = b"\n" * 2_000_000
    for name, packed in {"a.csv.gz": gzip.compress(blank), "a.zip": zipped({"a.csv": blank})}.items():
        with pytest.raises(UnreadableFile, match="unpacks to more than"):
            read("songs", name, packed)
    with pytest.raises(UnreadableFile, match="line 2: longer than the limit"):
        read("songs", "a.csv", "artist,title,lyrics\nA,T," + "x" * 101)


@seeded
@given(st.lists(st.sampled_from(['"Hi," he said.', '"Go on.', 'Stop."', '"No."', "Yes."]), min_size=1))
def test_a_corpus_s_bare_quotation_marks_are_text(sentences):
    pairs, _ = read("parallel", "a.tsv", "en\tja\n" + "".join(f"{text}\tはい\n" for text in sentences))
    assert pairs == [Pair("en", "ja", text, "はい") for text in sentences]


def test_pairs_need_their_languages():
    assert read("dictionary", "a.csv", "日本語,English\n猫,cat")[0] == [Pair("en", "ja", "cat", "猫")]
    assert read("dictionary", "a.tsv", "猫\tcat, puss", lang="ja-en")[0] == [
        Pair("en", "ja", "cat, puss", "猫")
    ]
    with pytest.raises(UnreadableFile, match="--lang ja-en"):
        read("dictionary", "a.tsv", "猫\tcat")


def test_a_table_with_no_header_gets_advice_that_works():
    text = "7,くまの朝,森あお\n8,うさぎの夜,林みどり"
    with pytest.raises(UnreadableFile, match=r"--column title=2.*2 “くまの朝”"):
        read("books", "a.csv", text)
    books, _ = read("books", "a.csv", text, columns={"title": "2", "authors": "3"})
    assert [(book.title, book.creator, book.body) for book in books] == [
        ("くまの朝", "森あお", ""),
        ("うさぎの夜", "林みどり", ""),
    ]


def test_a_catalogue_s_own_habits():
    rows = [
        ("Title", "Author", "ISBN", "Grade", "Description"),
        ("Owl at noon /", "Lee, Ann, 1961-", '=""', "2-3", "<p>An owl &amp; a <b>hat</b>.</p><p>Calm.</p>"),
        ("Two owls", "Bo Kim", "ask at the desk", "N/A", "1 < 2"),
    ]
    books, _ = read("books", "a.csv", table(rows))
    assert [(b.title, b.creator, b.external_id, b.age, b.summary) for b in books] == [
        ("Owl at noon", "Ann Lee", None, 7, "An owl & a hat.\nCalm."),
        ("Two owls", "Bo Kim", None, None, "1 < 2"),
    ]
