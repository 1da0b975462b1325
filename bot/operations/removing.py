"""Taking works down, for good. A running bot sees the catalogue's new revision and stops showing them."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.core.errors import OperatorError
from bot.operations.artists import Identities, credited, key_of, names_in
from engines.text.folding import name_key
from storage import importer
from storage.catalogue import Catalogue
from storage.catalogue_export import as_read_today
from storage.identifiers import is_telling
from storage.readers.values import is_untitled
from storage.rows import SAMPLE_SOURCE, WORK_KINDS, Kind, Resource, Work
from storage.takedowns import Takedown, Takedowns

_MAX_LISTED = 20
_MARKED_LETTERS = 60  # of a text's opening and of its end: enough to name it, and an edit seldom touches both


class Removal(NamedTuple):
    works: list[Work]
    spared: tuple[str, ...] = ()  # other artists whose names hold the one removed, as a duo's does


def listing(works: list[Work]) -> str:
    lines = [f"#{work.id}  {_name(work)} ({work.kind}, {work.lang})" for work in works[:_MAX_LISTED]]
    if len(works) > _MAX_LISTED:
        lines.append(f"and {len(works) - _MAX_LISTED:,} more")
    return "\n".join(f"  {line}" for line in lines)


def remove_work(
    catalogue: Catalogue,
    name: str,
    *,
    artist: str | None = None,
    kind: Kind | None = None,
    every: bool = False,
    dry_run: bool = False,
) -> Removal:
    """`name` is a title, an id, an ISBN or `#number`. It must name one work, unless `every` is set."""
    identity = Identities(catalogue)
    headings = [work for one in WORK_KINDS if kind in (None, one) for work in catalogue.headings(one)]
    named = headings
    if artist:
        theirs = {work.id for work in _by_artist(_outlines(catalogue, kind), artist, identity)}
        named = [work for work in headings if work.id in theirs]
    key, numbers = name_key(name), catalogue.identified(name)
    ids = [work.id for work in named if name == f"#{work.id}"] or [
        work.id for work in named if work.id in numbers or (key and key == key_of(work.title))
    ]
    gone = catalogue.works_by_id(ids)
    if not (found := list(gone.values())):
        raise _no_such("work", name, (work.title for work in named))
    if len(found) > 1 and not every:
        advice = (
            "Give one's number in quotes, such as '#12', narrow it with --artist or --kind, or pass --all."
        )
        raise OperatorError(f"“{name}” names {len(found):,} works. {advice}\n{listing(found)}")
    titles, creators = {key_of(work.title) for work in found}, {key_of(work.creator) for work in found}
    alike = (work.id for work in headings if key_of(work.creator) in creators or key_of(work.title) in titles)
    # A mark that a remaining work bears too, such as the name of another “Untitled”, would keep that one out.
    remaining = catalogue.works_by_id(number for number in alike if number not in gone).values()
    shared = {mark for work in remaining for mark in _marks(as_read_today(work), _maker_keys(work))}
    with importer.writing(catalogue, dry_run=dry_run):
        for work in gone.values():
            makers = _maker_keys(work).union(*map(identity.spellings, credited(work)))
            marks = _marks(work, makers) | _marks(as_read_today(work), makers)
            Takedowns(catalogue).add("work", work.kind, _name(work), marks - shared | _clues(work, makers))
        importer.remove_works(catalogue, gone)
    return Removal(found)


def remove_artist(
    catalogue: Catalogue, name: str, *, kind: Kind | None = None, dry_run: bool = False
) -> Removal:
    """Every song by or featuring the artist, and every novel or book with that author, under any spelling."""
    identity, works = Identities(catalogue), _outlines(catalogue, kind)
    found = _by_artist(works, name, identity)
    with importer.writing(catalogue, dry_run=dry_run):
        marks = set[str]().union(*map(identity.spellings, _meant_by(name)))
        Takedowns(catalogue).add("artist", kind or "", name, marks)
        importer.remove_works(catalogue, (work.id for work in found))
    remaining = {work.creator for work in works if work.kind == "songs"} - {work.creator for work in found}
    parts = {creator: re.split(r"[&＆×/／,、]| (?:and|with|x|vs\.?) ", creator) for creator in remaining}
    return Removal(found, tuple(sorted(c for c in remaining if not marks.isdisjoint(map(key_of, parts[c])))))


def remove_source(catalogue: Catalogue, name: str, *, kind: Kind | None = None, dry_run: bool = False) -> int:
    """The source stays down by its name, and its rows under any name. The sample's removal blocks nothing."""
    with importer.writing(catalogue, dry_run=dry_run):
        marks, titles = set(map(_hashed, importer.resources_of(catalogue, name, kind))), set()
        for work in catalogue.works_from(name, kind):
            marks |= {_row_mark(work), _row_mark(today := as_read_today(work))}
            titles |= {key_of(work.title), key_of(today.title)}
        copies = importer.forget_copies(catalogue, name, kind)
        count = importer.remove_source(catalogue, name, kind)
        if not count and not copies:
            raise _no_such("source", name, (h.source for h in catalogue.holdings() if kind in (None, h.kind)))
        # A work that another source holds a double of is still wanted.
        namesakes = (
            n for one in WORK_KINDS for title, n, _ in catalogue.titles(one) if key_of(title) in titles
        )
        marks -= {_row_mark(as_read_today(work)) for work in catalogue.works_by_id(namesakes).values()}
        if name != SAMPLE_SOURCE:
            Takedowns(catalogue).add("source", kind or "", name, marks)
    return count


def lift(catalogue: Catalogue, name: str) -> list[Takedown]:
    """Ends the takedown of that number, or else those of that artist, title or source."""
    takedowns, key = Takedowns(catalogue), name_key(name)
    with importer.writing(catalogue):
        held = takedowns.all()
        found = [one for one in held if str(one.id) == name] or [
            one
            for one in held
            if key in (key_of(one.name), key_of(one.name.rpartition(" / ")[0]), *one.marks)
        ]
        if not found or not key:
            raise OperatorError(f"There is no takedown “{name}”. `meguri takedowns` lists them.")
        for one in found:
            takedowns.lift(one)
    return found


class TakedownFilter:
    """Tells which incoming rows were taken down."""

    def __init__(self, catalogue: Catalogue, kind: Kind) -> None:
        held = [one for one in Takedowns(catalogue).all() if one.kind in ("", kind)]
        self.is_needed = bool(held)
        self._identity = Identities(catalogue) if held else key_of
        self._works = {mark: one for one in held if one.scope == "work" for mark in one.marks}
        self._artists = {self._identity(m): one for one in held if one.scope == "artist" for m in one.marks}
        self._sources = {one.name: one for one in held if one.scope == "source"}
        self._rows = {mark: one for one in held if one.scope == "source" for mark in one.marks}

    def takedown_of(self, row: Work | Resource, source: str) -> Takedown | None:
        if found := self._sources.get(source) or (self._rows and self._rows.get(_row_mark(row))):
            return found
        return self._of_work(row) if isinstance(row, Work) else None

    def _of_work(self, work: Work) -> Takedown | None:
        for name in credited(work) if self._artists else ():
            if found := self._artists.get(self._identity(name)):
                return found
        if not self._works or self._works.keys().isdisjoint(_clues(work, makers := _maker_keys(work))):
            return None
        return next(filter(None, map(self._works.get, sorted(_marks(work, makers)))), None)


def _name(work: Work) -> str:
    return " / ".join(filter(None, [work.title, work.creator])) or work.public_id


def _maker_keys(work: Work) -> set[str]:
    return set(map(key_of, [work.creator, *credited(work)]))


def _clues(work: Work, makers: set[str]) -> set[str]:
    """Each mark rests on one of these, which take much less time to work out."""
    return {
        f"?{clue}"
        for clue in (*makers, key_of(work.title), work.external_id, work.isbn or None)
        if clue is not None
    }


def _marks(work: Work, makers: set[str]) -> set[str]:
    """What a work is still known by after its title, maker or text has changed. Hashed, to keep no text."""
    title, body = key_of(work.title), work.body
    end = name_key(body[-3 * _MARKED_LETTERS :])[-_MARKED_LETTERS:]
    texts = [("opening", _opening(body)), ("end", end), ("text", body)] if body else []
    marks: list[tuple[str, ...]] = [("by", maker, *text) for maker in makers for text in texts]
    if work.kind != "reviews":  # “Great!” names no one review
        marks += [("named", title, maker) for maker in makers if not is_untitled(work.title)]
        marks += [("titled", title, *text) for text in texts]
    if work.external_id:
        marks += [("id", work.external_id, *text) for text in texts]
        if is_telling(work.external_id) and not is_untitled(work.title):
            marks += [("id", work.external_id, name) for name in (title, *makers)]
    if work.isbn:
        marks.append(("isbn", work.isbn))
    return set(map(_hashed, marks))


def _row_mark(row: Work | Resource) -> str:
    """The one mark kept for each row of a source, which may have very many."""
    if not isinstance(row, Work):
        return _hashed(row)
    is_told_by_text = row.kind != "reviews" and len(row.body) >= _MARKED_LETTERS
    maker = "" if is_told_by_text else key_of(row.creator)
    return _hashed((row.kind, key_of(row.title), maker, _opening(row.body)))


def _opening(text: str) -> str:
    return name_key(text[: 3 * _MARKED_LETTERS])[:_MARKED_LETTERS]


def _hashed(parts: Iterable[str]) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()


def _outlines(catalogue: Catalogue, kind: Kind | None) -> list[Work]:
    return [work for one in WORK_KINDS if kind in (None, one) for work in catalogue.outlines(one)]


def _meant_by(name: str) -> tuple[str, ...]:
    """“Lee, Ann” is Ann Lee too, but a credit of several people is only itself."""
    names = names_in(name, is_artist=True)
    return names if len(names) <= 2 else names[:1]


def _by_artist(works: list[Work], name: str, identity: Identities) -> list[Work]:
    meant = set(map(identity, _meant_by(name)))
    found = [work for work in works if not meant.isdisjoint(map(identity, credited(work)))]
    if not found:
        raise _no_such("artist or author", name, (known for work in works for known in credited(work)))
    return found


def _no_such(what: str, name: str, known: Iterable[str]) -> OperatorError:
    near = process.extract(
        name, sorted(set(known)), scorer=fuzz.ratio, processor=key_of, limit=3, score_cutoff=50
    )
    hint = f" Did you mean {' or '.join(f'“{match[0]}”' for match in near)}?" if near else ""
    return OperatorError(f"The catalogue has no {what} called “{name}”.{hint}")
