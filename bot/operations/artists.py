"""One artist, however a file spells the name: in any case, spacing or kanji form, or by an alias."""

import dataclasses
import functools
import re
import unicodedata
from collections import Counter

from engines.text.folding import modern_kanji, name_key
from storage import importer
from storage.catalogue import Catalogue
from storage.readers import people
from storage.readers.values import BadValue
from storage.rows import Work

key_of = functools.lru_cache(maxsize=1 << 14)(name_key)


class Identities:
    """Gives each name a key that all its spellings and aliases share."""

    def __init__(self, catalogue: Catalogue) -> None:
        named: dict[str, set[str]] = {}
        for name, alias in catalogue.aliases():
            for spelling in (name, alias):
                named.setdefault(key_of(spelling), set()).add(key_of(name))
        # An alias that two names share stands for neither.
        self._main = {alias: names.pop() for alias, names in named.items() if len(names) == 1}

    def __call__(self, name: str) -> str:
        key = key_of(name)
        return self._main.get(key, key)

    def spellings(self, name: str) -> set[str]:
        """The keys of the name and of its aliases."""
        main = self(name)
        return {main, *(alias for alias, own in self._main.items() if own == main)}


@functools.lru_cache(maxsize=1 << 14)
def names_in(credit: str, *, is_artist: bool) -> tuple[str, ...]:
    """The whole credit, and then each person in it. A band such as “Salt, Sand & Tide” is one name."""
    lead, guests = people.lead_and_guests(credit) if is_artist else (credit, ())
    try:
        is_band = is_artist and re.search("[&＆／]| (?:and|by|/) ", lead)
        persons = [] if is_band else [name for _, name in people.credits_of(lead, "authors")]
    except BadValue:
        persons = []
    return tuple(dict.fromkeys(filter(None, [credit, lead, *persons, *guests])))


def credited(work: Work) -> list[str]:
    """Whoever the work is by. A review's creator is the thing reviewed, so it has nobody."""
    if work.kind == "songs":
        return [*names_in(work.creator, is_artist=True), *work.featured, *people.guests_in(work.title)]
    authors = work.authors or [work.creator] if work.kind != "reviews" else ()
    return [name for author in authors for name in names_in(author, is_artist=False)]


class Spellings:
    """Keeps each artist's songs under one spelling, which does not depend on the order of imports."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._identity = Identities(catalogue)
        self._in_use = {self._identity(name): name for name in reversed(catalogue.creators("songs"))}
        self._met: Counter[str] = Counter()

    def respelt(self, song: Work) -> Work:
        """An incoming song, under the spelling that the catalogue uses."""
        self._met[song.creator] += 1
        spelling = self._in_use.setdefault(self._identity(song.creator), song.creator)
        return song if spelling == song.creator else dataclasses.replace(song, creator=spelling)

    def settle(self) -> list[tuple[str, str]]:
        """Moves each artist to the best spelling met, and gives each other spelling with that one."""
        identity = Identities(self._catalogue)  # the import may have brought aliases
        stored = self._catalogue.creator_counts("songs")
        groups: dict[str, set[str]] = {}
        for name in (*stored, *self._met):
            groups.setdefault(identity(name), set()).add(name)
        joined = []
        for key, names in groups.items():
            # An import of all an artist's songs may correct the name.
            is_whole = sum(self._met[name] for name in names) >= sum(stored[name] for name in names)
            best = max(
                (name for name in names if self._met[name] or not is_whole),
                key=lambda name: (key_of(name) == key, *_merit(name)),
            )
            for name in sorted(names - {best}):
                joined.append((name, best))
                if stored[name]:
                    importer.rename_artist(self._catalogue, name, best)
        return joined


def _merit(name: str) -> tuple[object, ...]:
    """Mixed case before one case, today's characters before old or wide ones, and tidy spacing."""
    is_mixed = not (name.islower() or name.isupper())
    is_modern = name == modern_kanji(unicodedata.normalize("NFKC", name))
    is_tidy = name == " ".join(name.split())
    capitals = sum(word[:1].isupper() for word in name.split())
    return is_mixed, is_modern, is_tidy, capitals, not name.isascii(), -len(name), name
