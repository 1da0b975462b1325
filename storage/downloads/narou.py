"""小説家になろう (Narou): titles, synopses and keywords through the official API, which has no body text."""

import gzip
import html
import json
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from storage.downloads import Records, Selection
from storage.downloads.client import DAY, Downloader, DownloadFailed
from storage.readers.files import MAX_ROW_CHARACTERS
from storage.readers.records import Record

API = "https://api.syosetu.com/novelapi/api/"
LICENCE = "Copyright its author"
DEFAULT_LIMIT = 30_000
PAGE = 500
REACH = 2000  # the API starts no page beyond this place in a search
# Fixed bounds give the same addresses on every run, and so let the cache resume one that stopped.
_ALL_TIME = (1 << 29, (1 << 32) - 1)
_FIELDS = "t-n-w-s-k-gf"


def fetch(downloader: Downloader, selection: Selection) -> Records:
    limit = selection.limit or DEFAULT_LIMIT
    pages: list[Path] = []
    ncodes: set[str] = set()
    for page in _pages(downloader, *_ALL_TIME):
        pages.append(page)
        ncodes.update(novel["ncode"] for novel in _answer(page)[1])
        downloader.step(f"{min(len(ncodes), limit):,} of {limit:,} novels")
        if len(ncodes) >= limit:
            break
    return {"novels": islice(_novels(pages), limit)}


def _pages(downloader: Downloader, earliest: int, latest: int) -> Iterator[Path]:
    """Newest first. A span of time with more novels than one search reaches is halved."""

    def ask(start: int, size: int) -> Path:
        query = f"out=json&gzip=5&of={_FIELDS}&order=new&lastup={earliest}-{latest}&st={start}&lim={size}"
        return downloader.get(f"{API}?{query}", max_age=DAY)

    count = _answer(ask(1, 1))[0]
    if count > REACH and earliest < latest:
        middle = (earliest + latest) // 2
        yield from _pages(downloader, middle + 1, latest)
        yield from _pages(downloader, earliest, middle)
    else:
        yield from (ask(start, PAGE) for start in range(1, min(count, REACH) + 1, PAGE))


def _answer(page: Path) -> tuple[int, list[dict[str, Any]]]:
    """How many novels the search found, and this page of them."""
    try:
        with gzip.open(page) as file:
            head, *novels = json.loads(file.read(MAX_ROW_CHARACTERS))
        return int(head["allcount"]), [{**novel, "ncode": novel["ncode"].lower()} for novel in novels]
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        page.unlink()
        raise DownloadFailed(
            "Narou's API gave an answer that is not a list of novels. Try again later."
        ) from error


def _novels(pages: list[Path]) -> Iterator[Record]:
    met: set[str] = set()  # a novel that is updated meanwhile turns up twice
    for page in pages:
        for novel in _answer(page)[1]:
            if (ncode := novel["ncode"]) not in met:
                met.add(ncode)
                yield Record(ncode, _fields({name: html.unescape(str(v or "")) for name, v in novel.items()}))


def _fields(novel: dict[str, str]) -> dict[str, object]:
    return {
        "id": novel["ncode"],
        "lang": "ja",
        "title": novel.get("title"),
        "authors": [novel.get("writer")],
        "summary": novel.get("story"),
        "tags": novel.get("keyword", "").split(),
        "year": novel.get("general_firstup"),
        "url": f"https://ncode.syosetu.com/{novel['ncode']}/",
        "license": LICENCE,
        "credit": "小説家になろう",
    }
