"""Finding artists, works and tags by whatever a member calls them."""

import bisect
import functools
import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from bot.core.command import WORK_ARGS, ArgKind
from bot.library import spellings
from bot.library.library import Library
from engines.text.folding import name_key, sound_key
from engines.text.script import has_japanese, normalise
from storage.rows import WorkKind

KINDS: dict[ArgKind, WorkKind] = {
    ArgKind.ARTIST: "songs",
    ArgKind.SONG: "songs",
    ArgKind.NOVEL: "novels",
    ArgKind.TAGS: "novels",
    ArgKind.BOOK: "books",
    ArgKind.AUTHOR: "books",
}
_PEOPLE = (ArgKind.ARTIST, ArgKind.AUTHOR)
NCODE = re.compile(r"\bn\d{4}[a-z]{1,3}\b", re.IGNORECASE)

_HONORIFIC = re.compile(
    r"\s*(?:さん|さま|様|くん|君|ちゃん|先生|氏|[- ](?:san|sama|sensei|kun|chan))$|^(?:mr|mrs|ms)\.? "
)
_SHORTLIST = 2000
_NEAR_ENOUGH = 66
_SHORTEST_SOUND = 3
_UNMISTAKABLE_READING = 10  # kana; a shorter reading may be a homophone's


class Entity(NamedTuple):
    name: str
    work: int | None = None
    creator: str = ""


class Tier(IntEnum):
    """How a name was matched, surest first."""

    SPELLING = 0
    ALIAS = 1  # imported, so it outranks a reading that the analyser guessed
    READING = 2
    PART = 3  # a family name, a given name, a title without its subtitle


Entry = tuple[Tier, tuple[str, ...]]


class Names:
    """The names of one kind in the catalogue."""

    def __init__(self, library: Library, kind: ArgKind) -> None:
        self.kind, self.work_kind = kind, KINDS[kind]
        self._catalogue = library.catalogue
        self.entities = self._entities()
        self._by_name: dict[str, list[Entity]] = {}
        for entity in self.entities:
            self._by_name.setdefault(entity.name, []).append(entity)
        # A key leads to the names of its surest tier alone.
        self.keys: dict[str, Entry] = {}
        self.sounds: dict[str, Entry] = {}
        self._index(spellings.keys_of(list(self._by_name), library.home.cache, kind.value))

    def __len__(self) -> int:
        return len(self.entities)

    def find(self, typed: str) -> list[Entity]:
        """Everything that goes by this name, and never anything that is merely close."""
        plain = normalise(typed).strip().lower()
        if typed not in self._by_name and (referred := self._by_reference(plain)):
            return referred
        names = self._named(plain) or self._named(_HONORIFIC.sub("", plain))
        if (
            not names
            and self.kind in WORK_ARGS
            and len(reading := name_key(spellings.reading_of(plain))) >= _UNMISTAKABLE_READING
        ):
            names = self._named(reading)
        as_typed = [name for name in names if normalise(name).lower() == plain]
        return self._entities_of(as_typed or names)

    def near(self, typed: str, limit: int = 5) -> list[Entity]:
        """Names a slip away, then names that begin or end this way."""
        from rapidfuzz import fuzz, process

        key = name_key(typed)
        if not key:
            return []
        forward, backward = self._sorted_keys
        # One slip leaves one half of a name intact.
        half = max(1, len(key) // 2)
        shortlist = forward
        if len(forward) > _SHORTLIST:
            endings = (ending[::-1] for ending in _starting(backward, key[::-1][:half]))
            shortlist = list(dict.fromkeys([*_starting(forward, key[:half]), *endings]))
        close = process.extract(key, shortlist, scorer=fuzz.ratio, score_cutoff=_NEAR_ENOUGH, limit=limit)
        # Another spelling with the same reading may be the same name, or only a homophone.
        reading = name_key(spellings.reading_of(typed))
        alike = [reading] * (reading in self.keys) + [found for found, _, _ in close]
        return self._listed([*alike, *self._completions(key)], limit)

    def complete(self, typed: str, limit: int) -> list[Entity]:
        if not (key := name_key(typed)):
            return self.entities[:limit]
        found = [*self.find(typed), *self._listed(self._completions(key), limit)] or self.near(typed)
        return list(dict.fromkeys(found))[:limit]

    def warm(self) -> None:
        self.near("a")

    @functools.cached_property
    def makers(self) -> frozenset[str]:
        """The keys of the works' authors."""
        creators = {entity.creator for entity in self.entities} if self.kind is not ArgKind.SONG else ()
        return frozenset(name_key(name) for creator in creators for name in (creator, *creator.split(", ")))

    def _entities(self) -> list[Entity]:
        if self.kind is ArgKind.TAGS:
            return [Entity(tag) for tag in self._catalogue.tags()]
        if self.kind is ArgKind.ARTIST:
            return [Entity(artist) for artist in self._catalogue.creators("songs")]
        if self.kind is ArgKind.AUTHOR:
            creators = (
                creator for kind in _kinds_of(self.kind) for creator in self._catalogue.creators(kind)
            )
            authors = dict.fromkeys(author for creator in creators for author in creator.split(", "))
            return [Entity(author) for author in authors if author]
        return [
            Entity(title, work, sys.intern(creator))
            for title, work, creator in self._catalogue.titles(self.work_kind)
        ]

    def _index(self, generated: spellings.Keys) -> None:
        alone = [(name,) for name in generated.names]
        _add_all(self.keys, generated.spellings, [(Tier.SPELLING, names) for names in alone])
        read = [(Tier.READING, names) for names in alone]
        _add_all(self.keys, generated.readings, read)
        _add_all(self.sounds, generated.sounds, read)
        aliases = [(name, alias) for name, alias in self._imported_aliases() if name in self._by_name]
        for name, alias in aliases:
            self._add_spelling(alias, Tier.ALIAS, name, sounded=has_japanese(name))
        if self.kind in _PEOPLE:
            for name, alias in [*zip(self._by_name, self._by_name, strict=True), *aliases]:
                for order in spellings.other_orders(alias):
                    self._add_spelling(order, Tier.READING, name, sounded=has_japanese(name))
                for part in spellings.name_parts(alias):
                    if len(part) > 1 + part.isascii():
                        self._add_spelling(part, Tier.PART, name, sounded=has_japanese(name))
        else:
            for name in filter(spellings.may_be_shortened, self._by_name):
                for short in spellings.short_titles(name):
                    _add(self.keys, name_key(short), Tier.PART, name)

    def _imported_aliases(self) -> Iterator[tuple[str, str]]:
        yield from self._catalogue.aliases()
        if self.kind is not ArgKind.TAGS:
            for kind in _kinds_of(self.kind):
                yield from self._catalogue.readings(kind, of_creators=self.kind in _PEOPLE)

    def _add_spelling(self, spelling: str, tier: Tier, name: str, sounded: bool) -> None:
        _add(self.keys, name_key(spelling), tier, name)
        if sounded:
            _add(self.sounds, sound_key(spelling), tier, name)

    def _named(self, plain: str) -> tuple[str, ...]:
        found = [self.keys.get(name_key(plain))]
        if not (found[0] and found[0][0] < Tier.PART):
            orders = (plain, " ".join(plain.split()[::-1])) if self.kind in _PEOPLE else (plain,)
            found += [
                self.sounds.get(sound) for sound in map(sound_key, orders) if len(sound) >= _SHORTEST_SOUND
            ]
        return min(filter(None, found), key=lambda entry: entry[0], default=(None, ()))[1]

    def _by_reference(self, plain: str) -> list[Entity]:
        """A work by the number that autocomplete gives, by its address, or by its ncode."""
        if self.kind not in WORK_ARGS:
            return []
        ids = [int(plain[1:])] if re.fullmatch(r"#[0-9]{1,15}", plain) else []
        if ncode := NCODE.search(plain):
            for spelling in (ncode[0], ncode[0].upper()):
                ids += self._catalogue.ids_by_external_id(self.work_kind, spelling)
        if plain.startswith("http"):
            ids += self._addresses.get(_address(plain), [])
        works = self._catalogue.works_by_id(ids).values() if ids else ()
        return [Entity(work.title, work.id, work.creator) for work in works if work.kind == self.work_kind]

    @functools.cached_property
    def _addresses(self) -> dict[str, list[int]]:
        addresses: dict[str, list[int]] = {}
        for work, url in self._catalogue.detail(self.work_kind, "url"):
            addresses.setdefault(_address(url), []).append(work)
        return addresses

    @functools.cached_property
    def _sorted_keys(self) -> tuple[list[str], list[str]]:
        return sorted(self.keys), sorted(key[::-1] for key in self.keys)

    def _completions(self, key: str) -> Iterator[str]:
        forward, backward = self._sorted_keys
        yield from sorted(_starting(forward, key), key=len)
        if len(key) > 1:
            yield from (ending[::-1] for ending in _starting(backward, key[::-1]))

    def _listed(self, keys: Iterable[str], limit: int) -> list[Entity]:
        names = (name for key in itertools.islice(keys, limit * 4) for name in self.keys[key][1])
        return self._entities_of(dict.fromkeys(names))[:limit]

    def _entities_of(self, names: Iterable[str]) -> list[Entity]:
        return [entity for name in names for entity in self._by_name[name]]


def _add_all(index: dict[str, Entry], keys: list[str], entries: Sequence[Entry]) -> None:
    for key, entry in zip(keys, entries, strict=True):
        if key and index.setdefault(key, entry) is not entry:
            _add(index, key, entry[0], entry[1][0])


def _add(index: dict[str, Entry], key: str, tier: Tier, name: str) -> None:
    held = index.get(key)
    if held is None or tier < held[0]:
        if key:
            index[key] = (tier, (name,))
    elif tier == held[0] and name not in held[1]:
        index[key] = (tier, (*held[1], name))


def _starting(keys: list[str], prefix: str) -> list[str]:
    first = bisect.bisect_left(keys, prefix)
    return keys[first : min(bisect.bisect_left(keys, prefix + "\U0010ffff"), first + _SHORTLIST)]


def _address(url: str) -> str:
    return url.lower().partition("://")[2].rstrip("/")


class AnyWork:
    """Songs, novels and books as one list of names, with their ids."""

    work_kind = "books"

    def __init__(self, library: Library) -> None:
        self._catalogue = library.catalogue
        self._kinds = [names_of(library, kind) for kind in (ArgKind.BOOK, ArgKind.NOVEL, ArgKind.SONG)]

    def __len__(self) -> int:
        return sum(map(len, self._kinds))

    @property
    def entities(self) -> list[Entity]:
        return next((names.entities for names in self._kinds if names), [])

    def find(self, typed: str) -> list[Entity]:
        if found := [entity for names in self._kinds for entity in names.find(typed)]:
            return found
        ids = [
            id_ for names in self._kinds for id_ in self._catalogue.ids_by_external_id(names.work_kind, typed)
        ]
        return [
            Entity(work.title, work.id, work.creator) for work in self._catalogue.works_by_id(ids).values()
        ]

    def near(self, typed: str, limit: int = 5) -> list[Entity]:
        return _in_turn([names.near(typed, limit) for names in self._kinds])[:limit]

    def complete(self, typed: str, limit: int) -> list[Entity]:
        return _in_turn([names.complete(typed, limit) for names in self._kinds])[:limit]


def _in_turn(lists: list[list[Entity]]) -> list[Entity]:
    return [entity for row in itertools.zip_longest(*lists) for entity in row if entity]


def _kinds_of(kind: ArgKind) -> tuple[WorkKind, ...]:
    return ("books", "novels") if kind is ArgKind.AUTHOR else (KINDS[kind],)


def names_of(library: Library, kind: ArgKind) -> Names:
    return library.derived(("names", kind), (*_kinds_of(kind), "aliases"), lambda: Names(library, kind))


def finder_of(library: Library, kind: ArgKind) -> Names | AnyWork:
    """What looks up an argument of this kind."""
    return AnyWork(library) if kind is ArgKind.WORK else names_of(library, kind)
