import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.operations.importing import import_paths
from storage.errors import UnreadableFile
from storage.readers import aozora
from storage.readers.attachments import read_attachment
from tests.importing.making import (
    AOZORA,
    STORYBOOK,
    joined,
    read,
    seeded,
    songs_of,
    stanzas,
    stored,
    words,
    zipped,
)


def test_an_aozora_collection_is_split_into_poems():
    works, _ = read(
        "songs", "1_ruby.zip", zipped({"kawabe.txt": AOZORA.replace("\n", " \r\n").encode("cp932")})
    )
    assert songs_of(works) == [
        ("水野しずく", "蛍", "蛍がひとつ\n青い水面に睜る"),
        ("水野しずく", "渡し舟", "舟はゆく\n\n舟はかえる"),
    ]
    assert works[0].credit == "青空文庫 底本：「川べの歌」みずべ書房 入力：架空の人"


def test_an_aozora_novel_stays_whole():
    (novel,), _ = read("novels", "a.txt", AOZORA.replace("水野しずく\n", "副題\n水野しずく\n山田やく訳\n"))
    assert (novel.title, novel.creator, novel.translators) == ("川べの歌", "水野しずく", ("山田やく",))
    assert novel.text.startswith("夏の部\n\n蛍\n") and novel.text.endswith("舟はかえる")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("※［＃「口＋世」、U+546D、12-3］", "呭"),
        ("※［＃「月＋孚」、第4水準2-85-37］", "脬"),
        ("※［＃「曾＋りっとう」、17-6］", "〓"),
        ("本※［＃始め二重山括弧、1-1-52］空※［＃終わり二重山括弧、1-1-53］", "本《空》"),
        ("〔cafe'〕と〔注〕", "caféと〔注〕"),
    ],
)
def test_aozora_s_rare_characters(marked, expected):
    assert aozora.plain(marked) == expected


@seeded
@given(stanzas, st.sampled_from(["{}", "｜{}《よみ》", "{}《よみ》", "［＃２字下げ］{}［＃「あ」に傍点］"]))
def test_aozora_s_notation_leaves_only_the_text(verses, notation):
    body = joined([[notation.format(line) for line in lines] for lines in verses])
    assert read_attachment("a.txt", f"題\n作者\n\n{body}\n\n底本：「本」".encode()) == joined(verses)


@seeded
@given(st.lists(st.sampled_from(["そら", "うみ", "かぜ"]), min_size=1, max_size=12))
def test_an_lrc_line_is_sung_at_each_of_its_stamps(sung):
    stamps = dict.fromkeys(sung, "")
    for number, line in enumerate(sung):
        stamps[line] += f"[{number * 25 // 60:02}:{number * 25 % 60:02}.50]"
    text = "[ar: A]\n[ti:T]\n[offset:+5]\n" + "\n".join(
        f"{at}<00:01.00>{line}" for line, at in stamps.items()
    )
    assert songs_of(read("songs", "a.lrc", text + "\n")[0]) == [("A", "T", "\n".join(sung))]


@seeded
@given(stanzas)
def test_chordpro_leaves_only_the_words(verses):
    body = joined(
        [[f"[Am]{line[0]}[G/B]{line[1:]}\n[C] | [D]\n# hush" for line in lines] for lines in verses]
    )
    text = f"{{t:T}}\n{{artist: A}}\n{{c:Slowly}}\n{body}\n{{sot}}\ne|--3--|\n{{eot}}"
    assert songs_of(read("songs", "a.cho", text)[0]) == [("A", "T", joined(verses))]


def test_a_chordpro_songbook_with_a_chorus():
    text = (
        "{title: One}\n{artist: A}\n{soc}\nla\n{eoc}\nverse\n{chorus}\n{ns}\n{title: Two}\n{lyricist: B}\nhum"
    )
    assert songs_of(read("songs", "a.cho", text)[0]) == [
        ("A", "One", "la\n\nverse\n\nla"),
        ("B", "Two", "hum"),
    ]


def test_a_storybook_keeps_its_credits():
    (book,), _ = read("books", "a.md", STORYBOOK)
    assert (book.title, book.lang, book.license) == ("The Blue Kite", "en", "CC-BY")
    assert (book.authors, book.illustrators) == (("Ann Lee", "Bo Kim"), ("Cy Roe",))


@seeded
@given(stanzas)
def test_a_storybook_s_pages(pages):
    markdown = (
        "# 題\n" + "".join("\n##\n" + "\n".join(page) + "\n" for page in pages) + "\n##\n* License: CC0"
    )
    assert read("books", "a.md", markdown)[0][0].text == joined(pages)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_folder_of_lyrics(catalogue, write, tmp_path, is_zipped):
    files = {
        "lyrics/Ann Lee/01 - Rain.txt": "drip",
        "lyrics/Bo Kim - Sun - Live.txt": "shine",
        "lyrics/か\u3099く/朝.txt": "あさがきた、きぼうのあさだ".encode("cp932"),
        "lyrics/Ann Lee/empty.txt": "",
        "lyrics/Ann Lee/cover.jpg": b"\xff\xd8\0",
        "lyrics/README.md": "about",
        "lyrics/.DS_Store": b"\0",
    }
    for name, content in files.items():
        write(name, content)
    path = write("all.zip", zipped(files)) if is_zipped else tmp_path / "lyrics"
    assert import_paths(catalogue, "songs", [path]).skipped == 3
    assert songs_of(stored(catalogue)) == [
        ("Ann Lee", "Rain", "drip"),
        ("Bo Kim", "Sun - Live", "shine"),
        ("がく", "朝", "あさがきた、きぼうのあさだ"),
    ]


def test_a_zip_made_by_japanese_windows():
    name = "みずの - あさのうた".encode("cp932")
    packed = zipped({"x" * len(name) + ".txt": "la"}).replace(b"x" * len(name), name)
    assert songs_of(read("songs", "a.zip", packed)[0]) == [("みずの", "あさのうた", "la")]


@seeded
@given(words, st.lists(st.sampled_from(["cat", "run", "big dog"]), min_size=1, unique=True))
def test_edict(word, glosses):
    line = f"{word} [よみ] /(n,vs) " + "".join(
        f"({n}) {gloss} (of (some) kind)/" for n, gloss in enumerate(glosses)
    )
    pairs, _ = read("dictionary", "edict", f"　？？？ /Made up for the tests/\n{line}(P)/\n")
    assert [(pair.right, pair.left) for pair in pairs] == [(word, gloss) for gloss in glosses]


@seeded
@given(st.lists(st.sampled_from([("Katze", "cat"), ("Bär", "bear"), ("rote Tür", "red door")]), min_size=1))
def test_ding(forms):
    line = " | ".join(f"{de} {{f}} [zool.]" for de, _ in forms) + " :: " + " | ".join(en for _, en in forms)
    pairs, _ = read("dictionary", "de-en", f"# Made up\n{line}\netw. malen; anmalen :: to paint sth.\n")
    assert [(pair.left, pair.right) for pair in pairs] == [*forms, ("malen", "paint"), ("anmalen", "paint")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp"])
def test_an_attachment_in_any_encoding(encoding):
    text = "　むかし、山《やま》のふもとに小さな村がありました。\r\n\r\n《つづく》"
    expected = "　むかし、山のふもとに小さな村がありました。\n\n《つづく》"
    assert read_attachment("話.txt", text.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", b""),
        ("a.txt", b" \n"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\r"),
        ("a.pdf", b"x"),
        ("a.zip", b"x"),
    ],
)
def test_an_attachment_with_no_text_is_refused(name, data):
    with pytest.raises(UnreadableFile, match=name):
        read_attachment(name, data)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.lrc", "[00:01]" * 6000 + "x" * 6000),
        ("a.cho", f"{{soc}}\n{'x' * 6000}\n{{eoc}}" + "\n{chorus}" * 6000),
    ],
    ids=["lrc", "chordpro"],
)
def test_repeats_cannot_outgrow_the_limit(name, text):
    with pytest.raises(UnreadableFile, match="longer than the limit"):
        read_attachment(name, text.encode())


def test_an_opening_paragraph_is_not_taken_for_a_title():
    assert read_attachment("a.txt", "朝が来た。\n\n［＃改ページ］\n夜。".encode()) == "朝が来た。\n\n夜。"
