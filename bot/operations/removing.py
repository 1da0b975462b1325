"""Taking works down. A running bot sees the catalogue's new revision and stops showing them."""

from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz, process

from bot.core.errors import OperatorError
from engines.text.script import normalise
from storage import importer
from storage.catalogue import Catalogue
from storage.rows import WORK_KINDS, Heading, Kind

_MAX_LISTED = 20


class Found(NamedTuple):
    kind: Kind
    work: Heading

    def __str__(self) -> str:
        work = self.work
        return (
            f"#{work.id}  {' / '.join(filter(None, [work.title, work.creator]))} ({self.kind}, {work.lang})"
        )


def listing(found: list[Found]) -> str:
    more = [f"and {len(found) - _MAX_LISTED:,} more"] * (len(found) > _MAX_LISTED)
    return "\n".join(f"  {line}" for line in [*found[:_MAX_LISTED], *more])


def remove_work(
    catalogue: Catalogue,
    name: str,
    *,
    artist: str | None = None,
    kind: Kind | None = None,
    every: bool = False,
    dry_run: bool = False,
) -> list[Found]:
    """`name` is a title, an imported id or `#number`. It must name one work, unless `every` is set."""
    works = _by_artist(catalogue, artist, kind) if artist else _works(catalogue, kind)
    key = _key(name)
    found = [one for one in works if name == f"#{one.work.id}"] or [
        one for one in works if name == one.work.external_id or (key and key == _key(one.work.title))
    ]
    if not found:
        raise _no_such("work", name, (one.work.title for one in works))
    if len(found) > 1 and not every:
        advice = (
            "Give one's number in quotes, such as '#12', narrow it with --artist or --kind, or pass --all."
        )
        raise OperatorError(f"“{name}” names {len(found):,} works. {advice}\n{listing(found)}")
    return _removed(catalogue, found, dry_run)


def remove_artist(
    catalogue: Catalogue, name: str, *, kind: Kind | None = None, dry_run: bool = False
) -> list[Found]:
    """Every song by the artist, and every novel or book with that author."""
    return _removed(catalogue, _by_artist(catalogue, name, kind), dry_run)


def remove_source(catalogue: Catalogue, name: str, *, kind: Kind | None = None, dry_run: bool = False) -> int:
    with importer.writing(catalogue, dry_run=dry_run):
        count = importer.remove_source(catalogue, name, kind)
    if not count:
        raise _no_such("source", name, (h.source for h in catalogue.holdings() if kind in (None, h.kind)))
    return count


def _key(name: str) -> str:
    return "".join(normalise(name).casefold().split())


def _works(catalogue: Catalogue, kind: Kind | None) -> list[Found]:
    return [Found(one, work) for one in WORK_KINDS if kind in (None, one) for work in catalogue.headings(one)]


def _by_artist(catalogue: Catalogue, name: str, kind: Kind | None) -> list[Found]:
    # A review's creator is the thing reviewed, not who wrote it.
    works = [one for one in _works(catalogue, kind) if one.work.creator and one.kind != "reviews"]
    key = _key(name)
    shared = {
        n for one in WORK_KINDS for n, author in catalogue.detail(one, "authors") if _key(author) == key
    }
    found = [one for one in works if one.work.id in shared or _key(one.work.creator) == key]
    if not found:
        raise _no_such("artist or author", name, (one.work.creator for one in works))
    return found


def _no_such(what: str, name: str, known: Iterable[str]) -> OperatorError:
    near = process.extract(
        name, sorted(set(known)), scorer=fuzz.ratio, processor=_key, limit=3, score_cutoff=50
    )
    hint = f" Did you mean {' or '.join(f'“{match[0]}”' for match in near)}?" if near else ""
    return OperatorError(f"The catalogue has no {what} called “{name}”.{hint}")


def _removed(catalogue: Catalogue, found: list[Found], dry_run: bool) -> list[Found]:
    if not dry_run:
        importer.remove_works(catalogue, (one.work.id for one in found))
    return found
