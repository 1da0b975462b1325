"""Finding artists, authors, works and tags by whatever a member calls them."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bot.core.command import WORK_ARGS, ArgKind
from bot.library import codec, spellings
from bot.library.library import Library
from bot.library.name_index import Keys, Match, NameIndex, Strings, Tier
from engines.text.folding import name_key, sound_key
from engines.text.script import has_japanese, normalise
from storage.errors import DamagedModel
from storage.models import Arrays, ModelFiles
from storage.rows import WorkKind

KINDS: dict[ArgKind, WorkKind] = {
    ArgKind.ARTIST: "songs",
    ArgKind.SONG: "songs",
    ArgKind.NOVEL: "novels",
    ArgKind.TAGS: "novels",
    ArgKind.BOOK: "books",
}
NCODE = re.compile(r"\bn\d{4}[a-z]{1,3}\b", re.IGNORECASE)

_PEOPLE = (ArgKind.ARTIST, ArgKind.AUTHOR)
_AFFIX = re.compile(
    r"(?:さん|さま|様|くん|君|ちゃん|先生|氏|[- ](?:san|sama|sensei|kun|chan)|['’]s?)$"
    r"|^(?:(?:mr|mrs|ms)\.?|the) "
)
_SHORTLIST = 2000
_NEAR_ENOUGH, _NEAR_ENOUGH_IF_SHORT = 76, 66  # per cent alike
_SHORT_KEY = 4  # letters, in which one slip is a large share
_FAR_MORE = 4  # times
_SHORTEST_SOUND = 3
_UNMISTAKABLE_READING = 10  # kana; a shorter reading may be a homophone's

Entries = dict[str, Match]


class Entity(NamedTuple):
    name: str
    work: int | None = None
    creator: str = ""


class Names:
    """The names of one kind in the catalogue."""

    def __init__(self, library: Library, kind: ArgKind, work_kind: WorkKind) -> None:
        self.kind, self.work_kind = kind, work_kind
        self._library, self._catalogue = library, library.catalogue
        self.index = self._cached_index()

    def __len__(self) -> int:
        return len(self.index.names)

    def first(self, count: int) -> list[Entity]:
        return self._entities_at(range(min(count, len(self))))

    def find(self, typed: str) -> list[Entity]:
        """Everything that goes by this name, and never anything that is merely close."""
        return self.match(typed)[1]

    def match(self, typed: str) -> tuple[Tier, list[Entity]]:
        """What `find` gives, and how surely."""
        plain = normalise(typed).strip().lower()
        tier, rows = self._rows_for(plain)
        if not rows and self.kind in WORK_ARGS:
            reading = name_key(spellings.reading_of(plain))
            rows = self._rows_of([reading]) if len(reading) >= _UNMISTAKABLE_READING else []
        found = self._entities_at(rows)
        if as_typed := [entity for entity in found if normalise(entity.name).lower() == plain]:
            return tier, as_typed
        referred = self._by_reference(typed) if self.kind in WORK_ARGS else []
        return (Tier.SPELLING, referred) if referred else (tier, found)

    def works_of(self, typed: str) -> int:
        """How many works those people have who go by this name."""
        return self.index.works_of(self._rows_for(typed).rows)

    def near(self, typed: str, limit: int = 5) -> list[Entity]:
        """Names a slip away, then names that begin or end this way."""
        from rapidfuzz import fuzz, process

        key, keys = name_key(typed), self.index.keys
        if not key:
            return []
        # One slip leaves one half of a name intact.
        half = max(1, len(key) // 2) if len(keys.keys) > _SHORTLIST else 0
        endings = keys.ending(key[-half:], _SHORTLIST) if half else []
        shortlist = list(dict.fromkeys([*keys.starting(key[:half], _SHORTLIST), *endings]))
        cutoff = _NEAR_ENOUGH if len(key) > _SHORT_KEY else _NEAR_ENOUGH_IF_SHORT
        close = process.extract(key, shortlist, scorer=fuzz.ratio, score_cutoff=cutoff, limit=limit)
        # Another spelling with the same reading may be the same name, or only a homophone.
        alike = [name_key(spellings.reading_of(typed)), *(found for found, _, _ in close)]
        return self._listed([*alike, *self._completions(key)], limit)

    def is_slip(self, typed: str) -> bool:
        """Whether this looks like a mistyped name of the catalogue's, and not another name."""
        from rapidfuzz import fuzz

        return any(fuzz.ratio(name_key(typed), name_key(e.name)) >= _NEAR_ENOUGH for e in self.near(typed))

    def complete(self, typed: str, limit: int) -> list[Entity]:
        if not (key := name_key(typed)):
            return self.first(limit)
        found = [*self.find(typed), *self._listed(self._completions(key), limit)] or self.near(typed)
        return list(dict.fromkeys(found))[:limit]

    def _cached_index(self) -> NameIndex:
        revisions = self._catalogue.revisions()
        made_from = [
            spellings.VERSION,
            codec.layout(NameIndex),
            *map(revisions.get, (self.work_kind, "aliases")),
        ]
        files, file = ModelFiles(self._library.home.cache), f"names-{self.work_kind}-{self.kind}"
        with contextlib.suppress(DamagedModel):
            manifest, structure, arrays = files.read(file)
            if manifest["made_from"] == made_from:
                cached: NameIndex = codec.decode(NameIndex, structure, arrays)
                return cached
        index, arrays = self._built_index(), Arrays()
        with contextlib.suppress(OSError):  # a full disk costs only time
            files.write(file, {"made_from": made_from}, codec.encode(index, arrays), arrays)
        return index

    def _built_index(self) -> NameIndex:
        credits = self._credits() if self.kind in _PEOPLE else Counter()
        entities = [Entity(name) for name, _ in credits.most_common()] if credits else self._read_entities()
        rows_of: dict[str, list[int]] = {}
        for row, entity in enumerate(entities):
            rows_of.setdefault(entity.name, []).append(row)
        keys, sounds = Entries(), Entries()
        made = spellings.keys_of(list(rows_of), self._library.home.cache, f"{self.work_kind}-{self.kind}")
        for name, spelling, reading, sound in zip(*made, strict=True):
            _add(keys, spelling, Tier.SPELLING, rows_of[name])
            _add(keys, reading, Tier.READING, rows_of[name])
            _add(sounds, sound, Tier.READING, rows_of[name])
        for name, spelling, tier in self._other_spellings(rows_of):
            _add(keys, name_key(spelling), tier, rows_of[name])
            if has_japanese(name):
                _add(sounds, sound_key(spelling), tier, rows_of[name])
        counts = [credits[entity.name] for entity in entities]
        for entries in (keys, sounds) if credits else ():
            _favour_the_prolific(entries, counts)
        return NameIndex(
            Strings.of([entity.name for entity in entities]),
            np.array([entity.work or 0 for entity in entities], np.int64),
            Strings.of([entity.creator for entity in entities]),
            np.array(counts, np.int32),
            Keys.of(keys),
            Keys.of(sounds),
        )

    def _read_entities(self) -> list[Entity]:
        if self.kind is ArgKind.TAGS:
            return [Entity(tag) for tag in self._catalogue.tags()]
        return [] if self.kind in _PEOPLE else list(map(Entity._make, self._catalogue.titles(self.work_kind)))

    def _credits(self) -> Counter[str]:
        """How many works each person has."""
        works = Counter(creator for _, _, creator in self._catalogue.titles(self.work_kind) if creator)
        credits: Counter[str] = Counter()
        for creator, count in sorted(works.items()):
            people = spellings.people_in(creator) if self.kind is ArgKind.AUTHOR else [creator]
            credits.update(dict.fromkeys(people, count))
        return credits

    def _other_spellings(self, names: dict[str, list[int]]) -> Iterator[tuple[str, str, Tier]]:
        imported = list(self._catalogue.aliases())
        if self.kind is not ArgKind.TAGS:
            imported += self._catalogue.readings(self.work_kind, of_creators=self.kind in _PEOPLE)
        aliases = [(name, alias) for name, alias in imported if name in names]
        yield from ((name, alias, Tier.ALIAS) for name, alias in aliases)
        if self.kind in _PEOPLE:
            for name, alias in [*zip(names, names, strict=True), *aliases]:
                yield from ((name, order, Tier.READING) for order in spellings.other_orders(alias))
                for part, tier in spellings.name_parts(alias):
                    if len(part) > 1 + part.isascii():
                        yield name, part, tier
        else:
            for name in filter(spellings.may_be_shortened, names):
                yield from ((name, short, Tier.PART) for short in spellings.short_titles(name))

    def _rows_for(self, typed: str) -> Match:
        plain = normalise(typed).strip().lower()
        forms = dict.fromkeys([plain, _AFFIX.sub("", plain).strip()])
        return next(filter(None, map(self._named, forms)), Match(Tier.PART, []))

    def _named(self, plain: str) -> Match | None:
        found = [self.index.keys.get(name_key(plain))]
        if not (found[0] and found[0].tier < Tier.PART):
            orders = (plain, " ".join(plain.split()[::-1])) if self.kind in _PEOPLE else (plain,)
            sounds = (
                sound for sound in map(sound_key, dict.fromkeys(orders)) if len(sound) >= _SHORTEST_SOUND
            )
            found += map(self.index.sounds.get, sounds)
        return min(filter(None, found), key=lambda match: match.tier, default=None)

    def _by_reference(self, typed: str) -> list[Entity]:
        """A work by the number that autocomplete gives, or by its id, ISBN, ncode or address."""
        ncode = NCODE.search(normalise(typed))
        ids = self._catalogue.identified(ncode[0] if ncode else typed, self.work_kind)
        if typed.lower().startswith("http"):
            urls = self._catalogue.detail(self.work_kind, "url")
            ids += [work for work, url in urls if _address(url) == _address(typed)]
        works = self._catalogue.works_by_id(ids).values() if ids else ()
        return [Entity(work.title, work.id, work.creator) for work in works]

    def _completions(self, key: str) -> Iterator[str]:
        yield from sorted(self.index.keys.starting(key, _SHORTLIST), key=len)
        if len(key) > 1:
            yield from self.index.keys.ending(key, _SHORTLIST)

    def _listed(self, keys: Iterable[str], limit: int) -> list[Entity]:
        return self._entities_at(self._rows_of(itertools.islice(keys, limit * 4))[:limit])

    def _rows_of(self, keys: Iterable[str]) -> list[int]:
        entries = filter(None, map(self.index.keys.get, keys))
        return list(dict.fromkeys(row for _, rows in entries for row in rows))

    def _entities_at(self, rows: Iterable[int]) -> list[Entity]:
        index = self.index
        return [Entity(index.names[row], index.works.item(row) or None, index.creators[row]) for row in rows]


def _add(entries: Entries, key: str, tier: Tier, rows: list[int]) -> None:
    held = entries.get(key)
    if key and (held is None or tier < held.tier):
        entries[key] = Match(tier, rows)
    elif held and tier == held.tier and rows[0] not in held.rows:
        entries[key] = Match(tier, [*held.rows, *rows])


def _favour_the_prolific(entries: Entries, works: list[int]) -> None:
    """A surname alone means the one who has far more works than all its other bearers together."""
    for key, (tier, rows) in entries.items():
        most = max(rows, key=works.__getitem__)
        if tier >= Tier.PART and works[most] >= _FAR_MORE * sum(works[row] for row in rows if row != most):
            entries[key] = Match(tier, [most])


def _address(url: str) -> str:
    return url.strip().lower().partition("://")[2].rstrip("/")


class Several:
    """The names of several kinds as one list."""

    def __init__(self, kinds: list[Names]) -> None:
        self._kinds = kinds
        self.work_kind = kinds[0].work_kind

    def __len__(self) -> int:
        return sum(map(len, self._kinds))

    def first(self, count: int) -> list[Entity]:
        return [entity for names in self._kinds for entity in names.first(count)][:count]

    def find(self, typed: str) -> list[Entity]:
        matches = [match for names in self._kinds if (match := names.match(typed))[1]]
        surest = min((tier for tier, _ in matches), default=None)
        return list(dict.fromkeys(entity for tier, found in matches if tier == surest for entity in found))

    def near(self, typed: str, limit: int = 5) -> list[Entity]:
        return _in_turn([names.near(typed, limit) for names in self._kinds])[:limit]

    def complete(self, typed: str, limit: int) -> list[Entity]:
        return _in_turn([names.complete(typed, limit) for names in self._kinds])[:limit]


def _in_turn(lists: list[list[Entity]]) -> list[Entity]:
    return list(dict.fromkeys(entity for row in itertools.zip_longest(*lists) for entity in row if entity))


def _names(library: Library, kind: ArgKind, work_kind: WorkKind) -> Names:
    key = ("names", kind, work_kind)
    return library.derived(key, (work_kind, "aliases"), lambda: Names(library, kind, work_kind))


def names_of(library: Library, kind: ArgKind) -> Names:
    """For one of `KINDS`."""
    return _names(library, kind, KINDS[kind])


def authors_of(library: Library, work_kind: WorkKind) -> Names:
    return _names(library, ArgKind.AUTHOR, work_kind)


def finder_of(library: Library, kind: ArgKind) -> Names | Several:
    """What looks up an argument of this kind."""
    if kind is ArgKind.WORK:
        return Several([names_of(library, each) for each in (ArgKind.BOOK, ArgKind.NOVEL, ArgKind.SONG)])
    if kind is ArgKind.AUTHOR:
        return Several([authors_of(library, "books"), authors_of(library, "novels")])
    return names_of(library, kind)


def every_index(library: Library) -> list[Names]:
    """Builds and caches any that is missing."""
    return [
        *(names_of(library, kind) for kind in KINDS),
        *(authors_of(library, k) for k in ("novels", "books")),
    ]
