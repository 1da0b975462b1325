"""Global Storybooks: picture books under open licences, which differ from book to book."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from storage.downloads import Records, Selection
from storage.downloads.client import Downloader
from storage.errors import UnreadableFile
from storage.readers.files import documents_at
from storage.readers.markup import parse_storybook
from storage.readers.records import Record, Remark, Skipped

SITE = "https://github.com/global-asp"
# Each repository with its ids' prefix and its publisher. The first is a selection from the second, with the
# same numbers, and adds the Japanese translations.
_REPOSITORIES = {
    "sbc-source": ("asp", "African Storybook"),
    "asp-source": ("asp", "African Storybook"),
    "pb-source": ("pb", "Pratham Books"),
}
_BOOK = re.compile(r"(ja|en)/(\d+)_[^/]*\.md")


def fetch(downloader: Downloader, selection: Selection) -> Records:
    archives = {
        name: downloader.get(f"{SITE}/{name}/archive/master.zip", label=name) for name in _REPOSITORIES
    }
    return {"books": islice(_books(archives), selection.limit)}


def _books(archives: dict[str, Path]) -> Iterator[Record | Remark]:
    taken: dict[tuple[str, str], str] = {}
    for repository, archive in archives.items():
        prefix, publisher = _REPOSITORIES[repository]
        for document in documents_at(archive):
            found = _BOOK.fullmatch(document.path.as_posix())
            if not found:
                continue
            lang, key, place = found[1], f"{prefix}-{found[2]}", f"{repository}/{document.path}"
            if taken.setdefault((lang, key), repository) != repository:
                continue
            try:
                book = parse_storybook(document.text().replace("\xa0", " "))
            except UnreadableFile as error:
                yield Skipped(place, "its file cannot be read", str(error))
                continue
            if not book.get("license"):
                yield Skipped(place, "it states no licence")
                continue
            url = f"{SITE}/{repository}/blob/master/{quote(found[0])}"
            about = {"id": key, "lang": lang, "publisher": publisher, "category": "picture_book", "url": url}
            yield Record(place, book | about)
