"""Which column of a table holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from storage.errors import UnreadableFile
from storage.readers.records import ReadOptions
from storage.readers.values import language_code
from storage.rows import Kind

# Each field's headers, best first, written as `_folded` gives them.
_WORK = {
    "id": "id 作品id 管理番号 資料番号 ncode nコード isbn isbn13 isbn10 isbnコード",
    "lang": "lang language languages 言語",
    "title": "title タイトル 題名 作品名 表題 題",
    "tags": "tags tag タグ keywords keyword キーワード subjects 件名 genres ジャンル",
    "year": "year 年 発売年 発行年 出版年 発表年 発売日 発行日 出版日 出版年月 "
    "releaseyear releasedate released published yearpublished publicationyear publicationdate pubdate date",
    "reading": "reading titlereading よみ 読み ヨミ よみがな 読み仮名 ふりがな フリガナ 曲名よみ "
    "書名よみ 書名ヨミ タイトルよみ タイトルヨミ 作品名読み",
    "creator_reading": "creatorreading artistreading authorreading アーティストよみ "
    "歌手よみ 著者よみ 著者ヨミ 作者よみ",
    "url": "url link リンク source 出典",
    "license": "license licence ライセンス",
    "credit": "credit credits copyright クレジット",
}
_PROSE = {
    **_WORK,
    "text": "text 本文 body fulltext content テキスト",
    "summary": "summary あらすじ 内容紹介 synopsis story description 概要 紹介文 内容 "
    "blurb annotation abstract plot 要旨 解説 comments",
    "authors": "authors author 著者 作 著者名 作者 作者名 文 著 writer creator 責任表示",
    "isbn": "isbn13 isbn isbn10 isbnコード",
    "volume": "volume 巻次 巻号",
    "pages": "pages ページ数 頁数 ページ pagecount numberofpages",
    "translators": "translators translator 訳 訳者 翻訳 翻訳者",
    "publisher": "publisher 出版社 出版者 発行所",
}
FIELDS: Mapping[Kind, Mapping[str, str]] = {
    "songs": {
        **_WORK,
        "title": f"title 曲名 songtitle songname song tracktitle trackname 楽曲名 {_WORK['title']}",
        "artist": "artist アーティスト 歌手 artistname artists アーティスト名 歌手名 "
        "singer performer author 作者 著者 poet 詩人 creator",
        "text": "lyrics 歌詞 lyric text 本文 poem 詩 body",
        "featured": "featured featuring featuredartists feat 客演",
        "authors": "authors",
        "translators": "translators",
        "publisher": "publisher",
    },
    "novels": {**_PROSE, "title": f"{_WORK['title']} 書名 小説名 noveltitle"},
    "books": {
        **_PROSE,
        "title": f"title 書名 booktitle {_WORK['title']}",
        "illustrators": "illustrators illustrator 絵 画 画家 絵者 イラスト",
        "age": "age 対象年齢 ages targetage agerange agegroup readingage agefrom minage 年齢 対象",
        "months": "agemonths ageinmonths months 月齢 対象月齢",
        "age_to": "ageto maxage",
        "grade": "grade grades gradelevel graderange interestlevel 対象学年 学年",
        "notes": "contentnotes contentnote contentwarnings contentwarning 内容注意 注意 注意点 notes",
        "level": "level レベル",
        "category": "kind category 種別 種類",
        "shelf": "shelf 請求記号 callnumber shelfmark 棚 配架場所",
    },
    "reviews": {
        **{name: _WORK[name] for name in ("lang", "year", "url", "license", "credit")},
        "id": "id reviewid",
        "title": "title タイトル reviewtitle headline 見出し",
        "item": "item 商品 商品名 product productname 作品 作品名 書名 対象",
        "text": "text 本文 review レビュー reviewtext reviewbody body レビュー本文 感想 comment コメント",
        "rating": "rating 評価 stars star score 星 点数",
        "category": "category カテゴリ カテゴリー",
    },
    "parallel": {},
    "dictionary": {},
    "thesaurus": {
        "word": "word 単語 語 見出し語",
        "class": "class クラス 意味クラス",
        "parent": "parent 親 上位",
        "label": "label ラベル 名称",
    },
    "aliases": {
        "name": "name 名前 名称 正式名 artist アーティスト title タイトル",
        "alias": "alias 別名 reading よみ 読み 愛称 略称",
    },
}
# A table needs one field of each group.
_NEEDED: Mapping[Kind, Sequence[Sequence[str]]] = {
    "songs": (["artist"], ["title"], ["text"]),
    "novels": (["title"], ["text", "summary"]),
    "books": (["title"], ["summary", "text", "authors", "illustrators", "isbn"]),
    "reviews": (["text"],),
    "thesaurus": (["class"], ["word", "parent", "label"]),
    "aliases": (["name"], ["alias"]),
}
FOLDED_IN = ("grade", "months", "volume")  # read into the age and the title, and so not exported
PAIR_KINDS = ("parallel", "dictionary")
_DECORATION = re.compile(r"\((?!(?:in )?months)[^()]*\)|[\W_]")


class Layout(NamedTuple):
    columns: dict[str, int]  # by field; in a table of pairs the fields are two language codes
    unused: list[str]
    problem: str  # empty where the header will do


def _folded(header: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", header).lower())


def field_named(name: str, kind: Kind) -> str | None:
    """The field that goes by this name, whether its own or one of its headers."""
    if kind in PAIR_KINDS:
        return language_code(name)
    if name in FIELDS[kind]:
        return name
    return next((field for field, known in FIELDS[kind].items() if _folded(name) in known.split()), None)


def chosen_columns(pairs: Mapping[str, str], kind: Kind) -> dict[str, str]:
    """The operator's choices as field -> header. They may be written either way round."""
    chosen = {}
    for left, right in pairs.items():
        if field := field_named(left, kind):
            chosen[field] = right
        elif field := field_named(right, kind):
            chosen[field] = left
        else:
            known = ", ".join(FIELDS[kind]) or "language codes, such as ja and en"
            raise UnreadableFile(f"--column {left}={right} names no field. Those of {kind} are: {known}.")
    return chosen


def layout_of(headers: Sequence[str], options: ReadOptions) -> Layout:
    columns, problems = {}, []
    wanted = _candidates(headers, options)
    for field, found in wanted.items():
        if found:
            columns[field] = found[0]
        if len(found) > 1:
            names = " and ".join(f"“{headers[index]}”" for index in found)
            problems.append(f"{names} could each be {field}; rename one, or pass --column {field}=HEADER")
        elif not found and options.columns.get(field):
            problems.append(f"there is no column “{options.columns[field]}”")
    problems += _lacking(columns, options.kind)
    unused = [name for index, name in enumerate(headers) if name and index not in columns.values()]
    return Layout(columns, unused, problems[0] if problems else "")


def _candidates(headers: Sequence[str], options: ReadOptions) -> dict[str, list[int]]:
    """For each field, the columns that have the best claim to it."""
    wanted = {
        field: [i for i, name in enumerate(headers) if header and name.lower() == header.strip().lower()]
        for field, header in options.columns.items()
    }
    taken = {index for found in wanted.values() for index in found}
    free: dict[str, list[int]] = {}
    for index, name in enumerate(headers):
        if index not in taken:
            key = language_code(name) if options.kind in PAIR_KINDS else _folded(name)
            free.setdefault(key or "", []).append(index)
    if options.kind in PAIR_KINDS:
        return wanted if len(wanted) == 2 else {code: found for code, found in free.items() if code} | wanted
    for field, known in FIELDS[options.kind].items():
        wanted.setdefault(field, next((free[name] for name in known.split() if name in free), []))
    return wanted


def _lacking(columns: Mapping[str, int], kind: Kind) -> list[str]:
    if kind in PAIR_KINDS:
        advice = "head two columns with languages, such as ja and en, or with no header pass --lang ja-en"
        return [] if len(columns) >= 2 else [advice]
    return [
        f"no column for {' or '.join(group[:3])}; name it with "
        + " or ".join(f"--column {field}=HEADER" for field in group[:2])
        for group in _NEEDED[kind]
        if columns.keys().isdisjoint(group)
    ]
