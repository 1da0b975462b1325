"""青空文庫 (Aozora Bunko): poems, prose and children's stories that are free of copyright."""

import contextlib
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from storage.downloads import Records, Selection, ndc
from storage.downloads.client import DAY, Downloader, NotThere
from storage.errors import UnreadableFile
from storage.readers import aozora
from storage.readers.files import Document, documents_at
from storage.readers.records import Record, Remark, Skipped
from storage.rows import Kind

SITE = "https://www.aozora.gr.jp/"
CATALOGUE = f"{SITE}index_pages/list_person_all_extended_utf8.zip"
ARCHIVE = "https://github.com/aozorahack/aozorabunko_text/archive/master.zip"
LICENCE = "Public domain in Japan"
# Up to this many works are asked for one by one; for more, one archive is kinder to the site.
MAX_SINGLE_DOWNLOADS = 200
_SPELLINGS = ("新字新仮名", "新字旧仮名", "旧字新仮名", "旧字旧仮名")  # easiest first
_COLUMNS = (
    "作品ID 作品名 作品名読み 副題 初出 分類番号 文字遣い種別 作品著作権フラグ 図書カードURL "
    "姓 名 姓読み 名読み 姓ローマ字 名ローマ字 役割フラグ 人物著作権フラグ "
    "底本出版社名1 テキストファイルURL"
)
Row = dict[str, str]


def _name(row: Row) -> str:
    family, given = row["姓"], row["名"]
    if given and re.fullmatch("[ァ-ヿＡ-Ｚ．＝A-Za-z. ]+", family + given):
        return f"{given}・{family}"
    return family + given


@dataclass
class _Card:
    """A work, with a row of the catalogue for each person behind it."""

    rows: list[Row]

    def __getitem__(self, column: str) -> str:
        return self.rows[0][column]

    @property
    def place(self) -> str:
        return f"{self['作品名']} ({self['図書カードURL']})"

    @property
    def title(self) -> str:
        return f"{self['作品名']} {self['副題']}".strip()

    @property
    def stem(self) -> str:
        return Path(self["テキストファイルURL"]).stem

    @property
    def kind(self) -> Kind:
        classes = ndc.classes_in(self["分類番号"])
        if classes and all(re.fullmatch("K?9[1-8]1", number) for number in classes):
            return "songs"
        return "books" if any(re.fullmatch(r"K(9\d[39]|726|388)", number) for number in classes) else "novels"

    @property
    def spelling(self) -> int:
        return (*_SPELLINGS, self["文字遣い種別"]).index(self["文字遣い種別"])

    @property
    def identity(self) -> tuple[str, ...]:
        """Shared by the editions of one work."""
        return (self.title, *sorted(map(_name, self.rows)))

    def people(self, role: str) -> list[str]:
        return [_name(row) for row in self.rows if row["役割フラグ"] == role]


def fetch(downloader: Downloader, selection: Selection) -> Records:
    cards = _cards(downloader.get(CATALOGUE, max_age=DAY, label="Aozora's catalogue"))
    chosen, left_out = _choose(cards, selection)
    archive, singles = _download_texts(downloader, chosen)

    def records(kind: Kind) -> Iterator[Record | Remark]:
        yield from (remark for card, remark in left_out if card.kind == kind)
        yield from _read([card for card in chosen if card.kind == kind], archive, singles)

    return {**{kind: records(kind) for kind in selection.kinds}, "aliases": _aliases(chosen)}


def _cards(path: Path) -> list[_Card]:
    cards: dict[str, _Card] = {}
    columns = _COLUMNS.split()
    for document in documents_at(path):
        rows = csv.DictReader(document.lines(), restval="")
        if missing := [column for column in columns if column not in (rows.fieldnames or ())]:
            raise UnreadableFile(f"Aozora's catalogue has changed: it has no column {missing[0]}.")
        for row in rows:
            card = cards.setdefault(row["作品ID"], _Card([]))
            card.rows.append({column: row[column] for column in columns})
    return list(cards.values())


def _objection(card: _Card) -> str:
    if any(row["作品著作権フラグ"] != "なし" or row["人物著作権フラグ"] != "なし" for row in card.rows):
        return "still in copyright"
    url = card["テキストファイルURL"]
    has_text = url.startswith(SITE) and url.endswith((".zip", ".txt"))
    return "" if has_text else "no text file on Aozora's own site"


def _choose(cards: list[_Card], selection: Selection) -> tuple[list[_Card], list[tuple[_Card, Skipped]]]:
    if authors := {"".join(name.split()) for name in selection.authors}:
        cards = [card for card in cards if authors.intersection(card.people("著者"))]
        if unknown := authors.difference(name for card in cards for name in card.people("著者")):
            raise UnreadableFile(f"Aozora's catalogue has no author called {', '.join(sorted(unknown))}.")
    easiest: dict[tuple[str, ...], int] = {}
    for card in cards:
        if not _objection(card):
            easiest[card.identity] = min(card.spelling, easiest.get(card.identity, card.spelling))
    room = dict.fromkeys(selection.kinds, selection.limit or len(cards))
    chosen, left_out = [], []
    for card in cards:
        if not room.get(card.kind):
            continue
        if reason := _objection(card):
            left_out.append((card, Skipped(card.place, reason)))
        elif card.spelling > easiest[card.identity]:
            left_out.append((card, Skipped(card.place, "the same work is there in newer spelling")))
        else:
            chosen.append(card)
            room[card.kind] -= 1
    return chosen, left_out


def _download_texts(downloader: Downloader, cards: list[_Card]) -> tuple[Path | None, dict[str, Path]]:
    """The archive, and by stem the files that it lacks: it lags behind the site."""
    archive = downloader.get(ARCHIVE, label="Aozora's texts") if len(cards) > MAX_SINGLE_DOWNLOADS else None
    archived = {document.path.stem for document in _texts_in(archive)}
    wanted = [card for card in cards if card.stem not in archived]
    singles = {}
    for done, card in enumerate(wanted, 1):
        with contextlib.suppress(NotThere):
            singles[card.stem] = downloader.get(card["テキストファイルURL"])
        downloader.step(f"{done:,} of {len(wanted):,} single works")
    return archive, singles


def _texts_in(path: Path | None) -> Iterator[Document]:
    return (document for document in (documents_at(path) if path else ()) if document.suffix == ".txt")


def _read(cards: list[_Card], archive: Path | None, singles: dict[str, Path]) -> Iterator[Record | Remark]:
    unread: dict[str, list[_Card]] = {}
    for card in cards:
        unread.setdefault(card.stem, []).append(card)
    for document in _texts_in(archive):
        for card in unread.pop(document.path.stem, ()):
            yield from _works(card, iter([document]))
    for card in cards:
        if card.stem in unread:
            yield from _works(card, _texts_in(singles.get(card.stem)))


def _works(card: _Card, documents: Iterator[Document]) -> Iterator[Record | Remark]:
    try:
        document = next(documents, None)
        if document is None:
            yield Skipped(card.place, "its text file is not on the site")
            return
        text = aozora.parse_aozora(document.text())._replace(title=card.title)
    except UnreadableFile as error:
        yield Skipped(card.place, "its text file cannot be read", str(error))
        return
    about = _about(card) | {"credit": text.credit or "青空文庫"}
    if card.kind != "songs":
        yield Record(card.place, about | {"text": aozora.plain(text.body)})
        return
    poems = aozora.poems(text) or [(card.title, "")]
    about["artist"] = ", ".join(card.people("著者"))
    for number, (title, poem) in enumerate(poems, 1):
        part = {"id": f"{about['id']}-{number}", "title": title, "reading": ""} if len(poems) > 1 else {}
        yield Record(card.place, about | part | {"text": poem})


def _about(card: _Card) -> dict[str, object]:
    year = re.search(r"(\d{4})（", card["初出"])
    return {
        "id": f"aozora-{card['作品ID'].lstrip('0')}",
        "title": card.title,
        "reading": card["作品名読み"],
        "authors": card.people("著者"),
        "translators": card.people("翻訳者"),
        "publisher": card["底本出版社名1"],
        "year": year and year[1],
        "tags": ndc.tags_for(ndc.classes_in(card["分類番号"])),
        "category": "childrens_story" if card.kind == "books" else "",
        "url": card["図書カードURL"],
        "license": LICENCE,
    }


def _aliases(cards: list[_Card]) -> Iterator[Record]:
    pairs = {(card.title, card["作品名読み"]) for card in cards}
    for row in (row for card in cards for row in card.rows):
        family, given = row["姓ローマ字"], row["名ローマ字"]
        spellings = (row["姓読み"] + row["名読み"], f"{family} {given}".strip(), f"{given} {family}".strip())
        pairs |= {(_name(row), spelling) for spelling in spellings}
    for name, alias in sorted(pairs):
        if alias and alias != name:
            yield Record(name, {"name": name, "alias": alias})
