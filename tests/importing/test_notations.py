"""Notations as sites, players and cataloguers write them, beside text that only looks like one."""

import pytest

from storage.readers import people
from storage.readers.ages import ages_of
from storage.readers.values import BadValue
from tests.importing.making import epub, read, table, zipped


@pytest.mark.parametrize(
    ("suffix", "written", "sung"),
    [
        (
            ".txt",
            '"T" lyrics\nA Lyrics\n\n"T"\nI row (x2)\n*Repeat chorus*\nSubmit Corrections\nThanks',
            "I row",
        ),
        (".txt", "T\n歌：あお\n作詞：森\n\n※坂をのぼる\n(※くりかえし)\n△繰り返し", "坂をのぼる"),
        (".txt", "[Ann]\nI row\n[Drop]\nVerse Two\nhome", "I row\n\nhome"),
        (".txt", "Standard tuning\nC6/9 G7(♭9) (hold)\nI row", "I row"),
        (".txt", "作詞：森\n男：いこう\n女：ええ\n男：さあ", "男：いこう\n女：ええ\n男：さあ"),
        (
            ".lrc",
            "[00:00]潮 - あお\n[00:01]词：森\n[00:02]OP：林\n[00:03]（男）潮が引く\n[00:03]潮水退去",
            "潮が引く",
        ),
        (".lrc", "[00:01]坂の道\nthe hill\n[00:02]よる\nnight", "坂の道\nよる"),
        (".srt", "1\n0:01 --> 0:02\n- la\n2\n0:02 --> 0:03\nlo", "la\nlo"),
        (".txt", "7 Contributors\nT Lyrics\nI row.12Embed", "I row."),
        (".txt", "I row\n\nSource: Musixmatch\nT lyrics © Gull Songs", "I row"),
        (".txt", r"[Verse]\nI row\nhome", "I row\nhome"),
        (".txt", "T is for tide\n\nWords by Ann Lee", "T is for tide"),
        (".lrc", "Intro:\n[00:00]坂の道\n[00:02]よる", "坂の道\nよる"),
        (".txt", "△が○を描いて\n※の小袖", "△が○を描いて\n※の小袖"),
        (".txt", "F△7 G7\nG 320003\n[C]街の[G]灯", "街の灯"),
        (".txt", "T\nsix times two (six)\n2×4 and a box", "T\nsix times two (six)\n2×4 and a box"),
        (".lrc", '{"t":0}\n[00:00]混音 : 林\n[00:01]♪\n[00:02]saka wo\n[00:02]坂を', "坂を"),
        (
            ".lrc",
            "[00:01]the hill street\n[00:01]坂の道\n[00:02]at night\n[00:02]よる",
            "the hill street\nat night",
        ),
        (".en.srt", "1\n0:01 --> 0:02\n[Music]\n\n2\n0:02 --> 0:03\nla\nla", "la\nla"),
        (
            ".vtt",
            "WEBVTT\n\n0 --> 1\n \nthe<00:00:01.500><c> bus</c>\n\n1 --> 2\nthe bus\nhums",
            "the bus\nhums",
        ),
    ],
)
def test_only_what_is_sung_stays(suffix, written, sung):
    (song,), _ = read("songs", f"A - T{suffix}", written)
    assert (song.title, song.text) == ("T", sung)


@pytest.mark.parametrize(
    ("suffix", "written", "text"),
    [
        (".txt", "｜聖剣（けん）と漢字《かんじ》、｜《印》", "聖剣と漢字、《印》"),
        (".txt", "HP|MP。彼は《炎の剣》を抜いた。", "HP|MP。彼は《炎の剣》を抜いた。"),
        (".txt", "彼は《炎の剣》を抜《ぬ》いた。［＃改ページ］", "彼は《炎の剣》を抜いた。"),
        (".txt", '<img src="a.png"><cite>Owls</cite> hoot', "Owls hoot"),
        (".txt", "彼は|本気《マジ》だ。|《印》［＃改ページ］", "彼は本気だ。《印》"),
        (".txt", '<p><img class="gaiji" alt="𠮷"/>田</p>', "𠮷田"),
        (".txt", "[[rb:汐見 ＞ しおみ]]だ。", "汐見だ。"),
        (".txt", "&amp;lt;p&amp;gt;Tom &amp;amp; Al&amp;lt;/p&amp;gt;", "Tom & Al"),
        (".md", "---\ntitle: Glass\n---\n# One\nIt **rang** [here](http://a.example).", "One\nIt rang here."),
    ],
)
def test_prose_keeps_its_words(suffix, written, text):
    (novel,), _ = read("novels", f"a{suffix}", written)
    assert novel.text == text


def test_an_epub_loses_gutenberg_s_wrapper_and_footnote_numbers():
    start, end = (f"<p>*** {word} OF THE PROJECT GUTENBERG EBOOK ***</p>" for word in ("START", "END"))
    page = f"<p>Free!</p>{start}<p>It rang<a epub:type='noteref'>1</a>.</p>{end}Terms"
    (novel,), _ = read("novels", "a.epub", epub({"a.html": page}))
    assert novel.text == "It rang."


@pytest.mark.parametrize(
    "names",
    [
        ["Chapter IV", "Chapter V", "Chapter IX"],
        ["上", "中", "下"],
        ["Chapter One", "Chapter Two", "Afterword"],
        ["海-1", "海-2", "海-10"],
        ["第1章/01", "第1章/02", "第2章/01"],
    ],
)
def test_chapters_are_joined_in_order(catalogue, load, names):
    files = {f"海/{name}.txt": f"text {number}" for number, name in enumerate(names)}
    load(
        "novels",
        "all.zip",
        zipped(files | {f"海/{names[0]} (1).txt": "text 0"} if "0" in names[0] else files),
    )
    (novel,) = catalogue.works_by_id(catalogue.ids("novels")).values()
    assert (novel.title, novel.text) == ("海", "text 0\n\ntext 1\n\ntext 2")


@pytest.mark.parametrize(
    ("root", "path", "artist"),
    [
        ("Nia Vale", "Tides/01 Low.txt", "Nia Vale"),
        ("Archive", "Nia/01 Low.txt", "Nia"),
        ("all", "Nia/Tides (2020)/Low.txt", "Nia"),
        ("My Lyrics", "Nia Vale/01 Low.txt", "Nia Vale"),
        ("all", "あお/夕/01．Low.txt", "あお"),
        ("all", "Various Artists/Hits/05 - Bo Kim - Low.txt", "Bo Kim"),
    ],
)
def test_an_album_is_no_artist(catalogue, load, root, path, artist):
    load("songs", "a.zip", zipped({f"{root}/{path}": "low water"}))
    assert list(catalogue.titles("songs")) == [("Low", 1, artist)]


def test_volumes_are_books_of_their_own():
    books, _ = read(
        "books", "a.csv", table([("書名", "巻次", "著者"), ("ねこ", "1", "森"), ("ねこ", "2", "森")])
    )
    assert [book.title for book in books] == ["ねこ 1", "ねこ 2"]


def test_ages_in_words_and_ratings():
    cells = ["2 yrs 6 months", "P-2", "Key Stage 2", "five to eight", "R15"]
    assert list(map(ages_of, cells)) == [(2, None), (3, 8), (7, 11), (5, 8), (15, None)]
    with pytest.raises(BadValue, match="date"):
        ages_of("2024-03-05")


def test_credits_with_unusual_marks():
    assert people.credits_of("Lee, Ann, author, illustrator.", "authors") == [
        ("authors", "Ann Lee"),
        ("illustrators", "Ann Lee"),
    ]
    assert [name for _, name in people.credits_of("森みどり・川そう", "authors")] == ["森みどり", "川そう"]
    assert people.lead_and_guests("あおPfeat.初音ミク") == ("あおP", ("初音ミク",))
    assert (people.guests_in("Rain (with Bo Kim)"), people.guests_in("Stay (With Me)")) == (("Bo Kim",), ())


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Lee, Ann", "Kim, Bo"], ("Ana Luz Ruiz Soto",)),
        (["Ann Lee", "Bo Kim"], ("Ruiz Soto", "Ana Luz")),
    ],
)
def test_a_doubtful_name_is_read_as_its_table_writes_the_others(names, expected):
    rows = [("title", "author"), *enumerate(["Ruiz Soto, Ana Luz", *names])]
    assert read("books", "a.csv", table(rows))[0][0].authors == expected


def test_a_column_of_months_is_not_read_as_years():
    (book,), _ = read("books", "a.csv", "title,author,Age (months)\nT,A,18")
    assert book.age == 1


def test_a_title_loses_its_html_and_a_review_needs_no_rating():
    (review,), _ = read("reviews", "a.csv", "title,rating,text\n<b>Good</b> <3,N/A,It works")
    assert (review.title, review.rating) == ("Good <3", None)
