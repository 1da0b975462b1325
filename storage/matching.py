"""Which stored work, if any, each changed row of a file is a new version of: the surest evidence first."""

import json
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from rapidfuzz import fuzz

from storage.identifiers import is_telling
from storage.listings import Listing
from storage.readers.values import is_untitled
from storage.work_rows import Row, StoredWorks, columns_of, id_key

EDITED = 65  # the likeness in per cent at which a text passes for an edit, within its own file
_EDITED_ELSEWHERE = 90  # and in another, where a wrong guess would overwrite a work
_SAME_TITLE = 70  # the likeness of the shorter title to a part of the longer
_COMPARED_CHARACTERS = 2000
_MAX_RIVALS = 50
_TRACK_OR_MARK = re.compile(r"^(?:\d-)?\d\d?(?=[ ._-])|[\W_]")

_Finder = Callable[[Row], Iterable[Row]]


def _bare(name: str) -> str:
    return _TRACK_OR_MARK.sub("", unicodedata.normalize("NFKC", name).casefold())


class Matcher:
    """Each stored work is claimed by one row at most. `is_whole` says that rows may have left the file."""

    def __init__(self, stored: StoredWorks, listing: Listing, *, is_whole: bool) -> None:
        self._stored, self._listing, self._is_whole = stored, listing, is_whole
        self._nested: set[int] = set()
        self.claimed: set[int] = set()

    def _is_own(self, stored: Row) -> bool:
        return stored.id in self._listing.works or stored.id in self._nested

    def _unclaimed(self, found: Iterable[Row]) -> list[Row]:
        return [stored for stored in found if stored.id not in self.claimed]

    def claim(self, found: Iterable[Row]) -> Row | None:
        """The first that is free, the file's own before another's."""
        best = max(self._unclaimed(found), key=self._is_own, default=None)
        if best:
            self.claimed.add(best.id)
        return best

    def sure_finders(self) -> list[_Finder]:
        return [
            self._by_content,
            lambda row: filter(self._is_own, self._by_isbn(row)),
            lambda row: filter(self._is_own, self._by_id_and_likeness(row)),
            self._by_isbn,
            self._by_id_and_likeness,
        ]

    def likely_finders(self, near: set[int]) -> Iterator[_Finder]:
        """They look among the file's own works and those `near`, so each is made only if it is needed."""
        self._nested, gone = self._listing.neighbours()
        pool = self._stored.numbered((self._listing.works | self._nested | gone | near) - self.claimed)
        name = operator.attrgetter("title", "creator", "lang")
        yield self._by_id_and_likeness
        yield self._edited(pool, name)
        yield self._edited(pool, operator.attrgetter("creator", "text_hash"))  # a misspelt title put right
        yield self._edited(pool, lambda work: _bare(work.title))
        yield self._by_id_alone
        if self._is_whole and self._stored.kind != "reviews":
            yield self._only(pool, name)
            yield self._by_text_as_read_today(pool)
            yield self._only(pool, lambda work: (_bare(work.title), *sorted(_bare(work.creator))))

    def _by_content(self, row: Row) -> Iterator[Row]:
        found = self._stored.by_content(row)
        for stored in sorted(found, key=lambda stored: stored.external_id != row.external_id):
            # Short reviews are alike by chance, and two ISBNs are two editions.
            is_review = self._stored.kind == "reviews"
            is_other = stored.details != row.details if is_review else stored.isbn and row.isbn
            if self._is_own(stored) or not is_other:
                yield stored

    def _by_isbn(self, row: Row) -> Iterator[Row]:
        """The stories of one volume share its ISBN, and are told apart by ids of their own."""
        for stored in self._stored.by_isbn(row):
            is_volume = {id_key(row.external_id), id_key(stored.external_id)} & {row.isbn, None}
            if stored.title == row.title or (is_volume and self._may_be_one_book(stored, row)):
                yield stored

    def _may_be_one_book(self, stored: Row, row: Row) -> bool:
        """An ISBN pasted into the wrong row must not overwrite another file's book."""
        return (
            self._is_own(stored)
            or fuzz.partial_ratio(_bare(stored.title), _bare(row.title)) >= _SAME_TITLE
            or self.likeness(stored, row) >= EDITED
        )

    def _by_id_and_likeness(self, row: Row) -> Iterator[Row]:
        for stored in self._stored.by_id(row):
            is_namesake = (stored.title, stored.creator) == (row.title, row.creator)
            is_named = is_namesake and not is_untitled(row.title)
            if self._is_edit(stored, row) or (
                is_named and (is_telling(row.external_id) or self.likeness(stored, row) >= EDITED)
            ):
                yield stored

    def _by_id_alone(self, row: Row) -> Iterable[Row]:
        return (
            filter(self._is_own, self._stored.by_id(row))
            if self._is_whole or is_telling(row.external_id)
            else ()
        )

    def _agreeing(self, pool: list[Row], key: Callable[[Row], object]) -> _Finder:
        groups: dict[object, list[Row]] = {}
        for stored in self._unclaimed(pool):
            groups.setdefault(key(stored), []).append(stored)

        def find(row: Row) -> list[Row]:
            rivals = groups.get(key(row), [])
            rivals = self._unclaimed(rivals) if len(rivals) <= _MAX_RIVALS else []
            # Where nothing leaves the file, two ids are two works.
            return [s for s in rivals if self._is_whole or not (s.external_id and row.external_id)]

        return find

    def _edited(self, pool: list[Row], key: Callable[[Row], object]) -> _Finder:
        rivals = self._agreeing(pool, key)
        return lambda row: sorted(
            (stored for stored in rivals(row) if self._is_edit(stored, row)),
            key=lambda stored: -self.likeness(stored, row),
        )

    def _only(self, pool: list[Row], key: Callable[[Row], object]) -> _Finder:
        rivals = self._agreeing(pool, key)
        return lambda row: filter(self._is_own, found) if len(found := list(rivals(row))) == 1 else ()

    def _by_text_as_read_today(self, pool: list[Row]) -> _Finder:
        """Finds a work whose title and maker were both misread."""
        by_text: dict[bytes, Row] = {}
        for stored in filter(self._is_own, self._unclaimed(pool)):
            if _body(today := self._stored.reread(stored)):
                by_text.setdefault(today.text_hash, stored)
        return lambda row: [by_text[row.text_hash]] if row.text_hash in by_text else []

    def _is_edit(self, stored: Row, row: Row) -> bool:
        if self._is_own(stored):
            return self.likeness(stored, row) >= EDITED
        is_alike = self._stored.kind != "reviews" and self.likeness(stored, row) >= _EDITED_ELSEWHERE
        return is_alike or self.is_export(stored, row)

    def is_export(self, stored: Row, row: Row) -> bool:
        return bool(columns_of(self._stored.reread(stored)) == columns_of(row))

    def likeness(self, stored: Row, row: Row) -> float:
        """In per cent."""
        as_stored = row._replace(text=self._stored.text(stored), details=stored.details)
        old, new = (_body(version)[:_COMPARED_CHARACTERS] for version in (as_stored, row))
        if not (old and new):
            return 100 if stored.title == row.title else 0
        return 100 if old in new and self._is_own(stored) else fuzz.ratio(old, new)


def _body(row: Row) -> str:
    return row.text or json.loads(row.details).get("summary", "")
