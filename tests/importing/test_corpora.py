import gzip
import io
import json
import tarfile
from urllib.parse import parse_qsl

import pytest

from bot.core.errors import OperatorError
from bot.operations.fetching import fetch_corpus
from storage.downloads import aozora, narou
from storage.downloads.client import DownloadFailed
from storage.rows import Alias, SemanticClass, Sense
from tests.importing.making import AOZORA, STORYBOOK, counts, stored, table, zipped

STORY = "題\n作者\n\n　むかし山《やま》がありました。\n\n底本：「本」\n".encode("cp932")


def card(number, title, classes, **changes):
    return {
        **dict.fromkeys(aozora._COLUMNS.split(), ""),
        **{"作品ID": f"{number:06}", "作品名": title, "作品名読み": f"よみ{number}", "分類番号": classes},
        **{"姓": "水野", "名": "しずく", "姓読み": "みずの", "名読み": "しずく", "姓ローマ字": "Mizuno"},
        **{
            "名ローマ字": "Shizuku",
            "役割フラグ": "著者",
            "作品著作権フラグ": "なし",
            "人物著作権フラグ": "なし",
        },
        **{"初出": "「川」1921（大正10）年", "文字遣い種別": "新字新仮名"},
        "図書カードURL": f"{aozora.SITE}cards/1/card{number}.html",
        "テキストファイルURL": f"{aozora.SITE}cards/1/files/{number}_ruby.zip",
        **changes,
    }


@pytest.fixture
def aozora_site(site):
    cards = [
        card(1, "川べの歌", "NDC 911"),
        card(2, "山", "NDC 933 786"),
        card(3, "こぐま", "NDC K913"),
        card(4, "訳本", "NDC 933"),
        card(4, "訳本", "NDC 933", 姓="今井", 役割フラグ="翻訳者", 人物著作権フラグ="あり"),
        card(5, "山", "NDC 933", 文字遣い種別="旧字旧仮名"),
        card(6, "よその本", "NDC 913", テキストファイルURL="https://elsewhere.invalid/6.zip"),
        card(7, "消えた本", "NDC 913"),
    ]
    listing = table([cards[0].keys(), *(row.values() for row in cards)]).encode("utf-8-sig")
    site.files["/index_pages/list_person_all_extended_utf8.zip"] = zipped({"list.csv": listing})
    for number, text in {1: AOZORA.encode("cp932"), 2: STORY, 3: STORY}.items():
        site.files[f"/cards/1/files/{number}_ruby.zip"] = zipped({"other_name.txt": text})
    return site


@pytest.mark.parametrize("from_archive", [False, True])
def test_aozora(catalogue, aozora_site, downloader, monkeypatch, from_archive):
    if from_archive:
        monkeypatch.setattr(aozora, "MAX_SINGLE_DOWNLOADS", 1)
        del aozora_site.files["/cards/1/files/2_ruby.zip"]
        archive = zipped({"top/cards/1/files/2_ruby/2_ruby.txt": STORY})
        aozora_site.files["/aozorahack/aozorabunko_text/archive/master.zip"] = archive
    reports = fetch_corpus(catalogue, "aozora", downloader)
    assert [counts(report) for report in reports[:3]] == [(2, 0, 0, 0), (1, 0, 0, 4), (1, 0, 0, 0)]
    assert reports[1].skips["still in copyright"].count == 1
    assert [(w.external_id, w.title) for w in stored(catalogue)] == [
        ("aozora-1-1", "蛍"),
        ("aozora-1-2", "渡し舟"),
    ]
    (novel,) = stored(catalogue, "novels")
    assert (novel.text, novel.creator, novel.year) == ("　むかし山がありました。", "水野しずく", 1921)
    assert novel.tags == ("英米文学", "小説", "登山")
    assert (novel.license, novel.credit, novel.source) == ("Public domain in Japan", "底本：「本」", "aozora")
    assert {Alias("水野しずく", "Mizuno Shizuku"), Alias("山", "よみ2")} <= set(catalogue.aliases())
    assert not any(report.added or report.changed for report in fetch_corpus(catalogue, "aozora", downloader))


def test_aozora_by_kind_and_author(catalogue, aozora_site, downloader):
    fetch_corpus(catalogue, "aozora", downloader, kinds=("books",), authors=("水野 しずく",))
    assert len(aozora_site.requests) == 2 and [w.title for w in stored(catalogue, "books")] == ["こぐま"]
    with pytest.raises(OperatorError, match="no author called 誰か"):
        fetch_corpus(catalogue, "aozora", downloader, authors=("誰か",))


def test_storybooks(catalogue, site, downloader):
    japanese = STORYBOOK.replace("The Blue Kite", "青いたこ").replace("Language: en", "Language: ja")
    repositories = {
        "sbc-source": {"en/0001_kite.md": STORYBOOK, "ja/0001_たこ.md": japanese, "fr/0001_x.md": STORYBOOK},
        "asp-source": {"en/0001_kite.md": STORYBOOK, "en/0002_bare.md": "# Bare\n##\nWords."},
        "pb-source": {"en/0001_kite.md": STORYBOOK.replace("CC-BY", "CC-BY-NC"), "en/README.md": "About"},
    }
    for name, files in repositories.items():
        archive = zipped({f"{name}-master/{path}": text for path, text in files.items()})
        site.files[f"/global-asp/{name}/archive/master.zip"] = archive
    assert counts(*fetch_corpus(catalogue, "storybooks", downloader)) == (3, 0, 0, 1)
    assert [(w.external_id, w.lang, w.license) for w in stored(catalogue, "books")] == [
        ("asp-0001", "en", "CC-BY"),
        ("asp-0001", "ja", "CC-BY"),
        ("pb-0001", "en", "CC-BY-NC"),
    ]


def narou_api(query):
    asked = dict(parse_qsl(query))
    start, size, (earliest, latest) = (
        int(asked["st"]),
        int(asked["lim"]),
        map(int, asked["lastup"].split("-")),
    )
    assert start <= narou.REACH and size <= narou.PAGE
    found = [n for n in reversed(range(50)) if earliest <= 1_600_000_000 + n // 2 * 9_000_000 <= latest]
    novel = {"title": "剣&amp;盾", "writer": "作者", "story": "勇者の話。", "keyword": "R15 異世界転生"}
    page = [{"ncode": f"N{n}A", **novel} for n in found[start - 1 : start - 1 + size]]
    return gzip.compress(json.dumps([{"allcount": len(found)}, *page]).encode())


def test_narou_is_paged_beyond_one_search_s_reach(catalogue, site, downloader, monkeypatch):
    monkeypatch.setattr(narou, "PAGE", 4)
    monkeypatch.setattr(narou, "REACH", 12)
    site.files["/novelapi/api/"] = narou_api
    assert counts(*fetch_corpus(catalogue, "narou", downloader, limit=5)) == (5, 0, 0, 0)
    assert counts(*fetch_corpus(catalogue, "narou", downloader)) == (45, 0, 5, 0)
    assert len({path for path, _ in site.requests}) == len(site.requests)
    newest = stored(catalogue, "novels")[0]
    assert (newest.external_id, newest.title, newest.body) == ("n49a", "剣&盾", "勇者の話。")
    assert (newest.tags, newest.url) == (("R15", "異世界転生"), "https://ncode.syosetu.com/n49a/")


def test_narou_s_error_page_is_not_cached(catalogue, site, downloader):
    site.files["/novelapi/api/"] = narou_api
    site.faults.append(lambda handler, body: handler.answer(200, b"maintenance"))
    with pytest.raises(DownloadFailed, match="not a list of novels"):
        fetch_corpus(catalogue, "narou", downloader)
    assert fetch_corpus(catalogue, "narou", downloader)[0].added == 50


def wordnet_package(lang, words, synsets=""):
    entries = "".join(
        f'<LexicalEntry><Lemma writtenForm="{word}" partOfSpeech="{synset[-1]}"/>'
        f'<Sense id="s-{word}" synset="omw-{lang}-{synset}"/></LexicalEntry>'
        for word, synset in words.items()
    )
    xml = f"<LexicalResource><Lexicon>{entries}{synsets}</Lexicon></LexicalResource>".encode()
    data, member = io.BytesIO(), tarfile.TarInfo(f"omw-{lang}/omw-{lang}.xml")
    member.size = len(xml)
    with tarfile.open(fileobj=data, mode="w:xz") as package:
        package.addfile(member, io.BytesIO(xml))
    return data.getvalue()


def test_wordnet(catalogue, site, downloader):
    synsets = """<Synset id="omw-en-1-n"/><Synset id="omw-en-3-n"/>
        <Synset id="omw-en-2-n" members="s-cat s-puss">
        <SynsetRelation relType="similar" target="omw-en-3-n"/>
        <SynsetRelation relType="hypernym" target="omw-en-1-n"/></Synset>"""
    english = wordnet_package("en", {"animal": "1-n", "puss": "2-n", "cat": "2-n", "rock": "3-n"}, synsets)
    address = "/omwn/omw-data/releases/download/v1.4/omw-{}-1.4.tar.xz"
    site.files[address.format("en")] = english
    site.files[address.format("ja")] = wordnet_package("ja", {"猫": "2-n", "走る": "4-v"})
    fetch_corpus(catalogue, "wordnet", downloader)
    assert list(catalogue.senses()) == [Sense("猫", "2-n")]
    assert list(catalogue.classes()) == [
        SemanticClass("1-n", "", "animal"),
        SemanticClass("2-n", "1-n", "cat"),
    ]
