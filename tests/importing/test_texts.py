import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.operations.importing import import_paths
from storage.errors import TooLarge, UnreadableFile
from storage.readers import aozora
from storage.readers.attachments import read_attachment
from storage.rows import Work
from tests.importing.making import (
    AOZORA,
    STORYBOOK,
    epub,
    joined,
    read,
    seeded,
    songs_of,
    stanzas,
    stored,
    table,
    word_file,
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


SUNG = "Salt on the window\nA gull on the sill\n\nWait for the tide"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.txt",
            "8 ContributorsTranslationsDeutschGull Lyrics[Verse 1: Ann]\n"
            "Salt on the window\nA gull on the sill\n"
            "You might also like[Pre-Chorus]\nWait for the tide1.2KEmbed",
        ),
        (
            "a.txt",
            "Words by Ann Lee\nVerse 1:\nSalt on the window\nA gull on the sill\n"
            "(Chorus x2)\nWait for the tide",
        ),
        (
            "a.txt",
            "作詞・作曲：林あお\n【Aメロ】\nSalt on the window\nA gull on the sill\n＜サビ＞\n"
            "Wait for the tide",
        ),
        (
            "a.txt",
            "Capo 3\nIntro: | Am | F#m7b5 | (x2)\ne|--0--2--|\nBb    C/E\n"
            "Salt on the window\nA\nA gull on the sill\n\n"
            "Gsus4 N.C.\nWait for the tide",
        ),
        ("a.txt", "[G]Salt on the [D]window\nA [Em]gull on the sill\n\nWait for the tide"),
        (
            "a.lrc",
            "[ar:Ann][ti:Gull][00:00.0]Gull - Ann\n[00:00.5]Lyrics by：Ann\n[00:01]v1: Salt on the window\n"
            "[00:02]F: A gull on the sill\n[00:03]\n[00:04]Wait for the tide\n[00:01]窓の塩\n[00:04]潮を待て",
        ),
        (
            "a.cho",
            "{title Gull}\n{start_of_tab-guitar}\ne|-3-\n{end_of_tab}\n<b>Salt</b> on [C]the \\\n  window\n"
            'A <span color="red">gull</span> on the sill\n\nWait for the tide\n'
            "{new_song toc=no}\n{title: Next}\nhum",
        ),
        (
            "a.xml",
            '<song xmlns="http://openlyrics.info/namespace/2009/song"><lyrics><verse lang="en"><lines>\n'
            '<comment>slowly</comment>Salt on the <chord root="C"/>window<br/>\n'
            " A gull on the sill</lines></verse>"
            '<verse lang="de"><lines>Salz</lines></verse><verse lang="en">'
            "<lines>Wait for the tide</lines></verse>"
            "</lyrics></song>",
        ),
    ],
    ids=["page", "labels", "japanese", "chords", "inline", "lrc", "chordpro", "openlyrics"],
)
def test_only_what_is_sung_is_kept(name, text):
    assert read("songs", f"Ann - {name}", text)[0][0].text == SUNG


@pytest.mark.parametrize(
    "poem", ["A\nbird\nAm I", "Break\nthe ice [sic]", "You might also like me", "I\n\nC\n\nsea"]
)
def test_a_poem_is_not_taken_for_notation(poem):
    assert read("songs", "Ann - a.txt", poem) == ([Work("songs", "ja", "a", poem, "Ann")], [])


def test_subtitles():
    text = (
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}♪ <i>Salt</i> ♪\n\n2\n"
        "00:00:03,000 --> 00:00:04,000\n99\ngulls\n"
    )
    assert read_attachment("a.srt", text.encode()) == "Salt\n99\ngulls"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("彼は《《うそ》》をついた。", "彼はうそをついた。"),
        ("彼は《《うそ》》をついた。［＃改ページ］", "彼はうそをついた。"),
        ("[chapter:[[rb:朝 > あさ]]の港]\n[newpage]\n[[jumpuri:地図 > https://a.example]]", "朝の港\n\n地図"),
        ("｜白波(しらなみ)と|風（かぜ）、犬（三歳）", "白波と風、犬（三歳）"),
        ("いろ／＼、とき／″＼、ぽつり／＼、チャラ／＼", "いろいろ、ときどき、ぽつりぽつり、チャラチャラ"),
        ("〔“ae&on, gro:s&e Ko/ge”〕", "“æon, größe Køge”"),
    ],
)
def test_prose_without_its_notation(marked, expected):
    assert read_attachment("a.txt", marked.encode()) == expected
    assert read("novels", "a.csv", table([("title", "text"), ("T", marked)]))[0][0].text == expected


def test_gutenberg_s_wrapper_names_the_book_and_goes():
    mark = "*** {} OF THIS PROJECT GUTENBERG EBOOK OWLS ***"
    parts = [
        "Title: Owls\n       at Noon",
        "Author: Ann Lee",
        mark.format("START"),
        "Produced by Bo\nand Cy",
        "Hoot.",
    ]
    (novel,), _ = read("novels", "1.txt", "\n\n".join([*parts, mark.format("END"), "Terms."]))
    assert (novel.title, novel.creator, novel.text) == ("Owls at Noon", "Ann Lee", "Hoot.")


def test_an_epub():
    people = (
        "<dc:creator>林あお</dc:creator>"
        '<dc:creator id="b">谷しろ</dc:creator><meta refines="#b" property="role">ill</meta>'
    )
    chapters = {
        "z.xhtml": "<p>　<ruby>朝<rt>あさ</rt></ruby>だ。</p>\n<p>海<br/>へ。</p>",
        "a.xhtml": "<p>夜。</p>",
    }
    data = epub(chapters, f"<dc:title>港</dc:title>{people}")
    (book,), _ = read("books", "a.epub", data)
    assert (book.title, book.authors, book.illustrators) == ("港", ("林あお",), ("谷しろ",))
    assert book.text == read_attachment("a.epub", data) == "　朝だ。\n海\nへ。\n\n夜。"


def test_a_word_file_keeps_ruby_s_base_and_accepts_its_changes():
    ruby = (
        "<w:r><w:ruby><w:rt><w:r><w:t>あさ</w:t></w:r></w:rt><w:rubyBase>"
        "<w:r><w:t>朝</w:t></w:r></w:rubyBase></w:ruby></w:r>"
    )
    changes = "<w:del><w:r><w:delText>山</w:delText></w:r></w:del><w:ins><w:r><w:t>海</w:t></w:r></w:ins>"
    assert read_attachment("a.docx", word_file(ruby, changes)) == "朝\n海"


@pytest.mark.parametrize("name", ["a.epub", "a.docx"])
def test_a_broken_or_swollen_ebook_is_refused(name):
    for data in (b"PK", zipped({"a.xml": "<"})):
        with pytest.raises(UnreadableFile, match=name):
            read_attachment(name, data)
    with pytest.raises(TooLarge):
        read_attachment(name, zipped({"a.bin": bytes(65 << 20)}))


def test_numbered_files_are_a_novel_s_chapters(catalogue, write, tmp_path):
    names = [
        "林/港/第10話",
        "林/港/第2話",
        "林/港/プロローグ",
        "Ann - Owls/001 dusk",
        "Bo/1984",
        "Bo/2001",
        "Bo/Noon",
    ]
    for name in names:
        write(f"all/{name}.txt", name.split("/")[-1])
    import_paths(catalogue, "novels", [tmp_path / "all"])
    assert sorted(songs_of(stored(catalogue, "novels"))) == [
        ("Ann", "Owls", "001 dusk"),
        *(("Bo", title, title) for title in ("1984", "2001", "Noon")),
        ("林", "港", "プロローグ\n\n第2話\n\n第10話"),
    ]


def test_an_album_s_songs_are_its_artist_s(catalogue, write, tmp_path):
    for name in ("Ann/Tides/01 Gull", "Ann/Tides/CD2/12 Salt", "Bo/99 Kites", "Bo/500 Oars"):
        write(f"all/{name}.txt", name)
    import_paths(catalogue, "songs", [tmp_path / "all"])
    assert [song[:2] for song in songs_of(stored(catalogue))] == [
        ("Ann", "Gull"),
        ("Ann", "Salt"),
        ("Bo", "500 Oars"),
        ("Bo", "99 Kites"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_a_manuscript_on_one_line(encoding):
    text = "1\n" + "港に朝が来た。" * 40_000
    assert read_attachment("a.txt", text.encode(encoding)) == text
