"""Where a message names something in the catalogue. This is done before any tokenising."""

import functools
from collections.abc import Iterator, Sequence

from bot.core.command import ArgKind
from bot.library.library import Library
from bot.library.name_index import Tier
from bot.library.names import Names, authors_of, names_of
from engines.intents import Mark, Unit
from engines.intents.units import LATIN, WORDLIKE
from engines.text.folding import letters, sound_key
from engines.themes import THEMES

PEOPLE = ("artist", "novelist", "storyteller")
TITLES = ("song", "novel", "book")
_SURENESS = {Tier.SPELLING: "exact", Tier.ALIAS: "reading", Tier.READING: "reading", Tier.PART: "part"}
_FEW_WORKS = 5
_LONGEST_NAME = 32  # units
_LONGEST_ROMAJI = 6  # words
_SHORTEST_ROMAJI = 4  # letters; "do I" is not 土井


def label(kind: str, sureness: str) -> str:
    family = "person" if kind in PEOPLE else "title" if kind in TITLES else "tags"
    return f"{family} {kind} {sureness}"


def indexes(library: Library) -> dict[str, Names]:
    """The catalogue's names, by the kind that the parser's model knows them as."""
    return {
        "artist": names_of(library, ArgKind.ARTIST),
        "novelist": authors_of(library, "novels"),
        "storyteller": authors_of(library, "books"),
        **{kind: names_of(library, ArgKind(kind)) for kind in TITLES},
        "tag": names_of(library, ArgKind.TAGS),
    }


def name_marks(units: Sequence[Unit], known: dict[str, Names]) -> list[Mark]:
    spelt, sounded = _spellings(units), _sounds(units)
    marks = []
    for kind, names in known.items():
        tiers = {span: tier for sound, tier in names.index.sounds.tiers(sounded) for span in sounded[sound]}
        for key, tier in names.index.keys.tiers(spelt):
            # One kana is the reading of something in any catalogue.
            tiers |= {span: tier for span in spelt[key] if tier is Tier.SPELLING or len(key) > 1}
        marks += [
            Mark(*span, label(kind, _SURENESS[tier])) for span, tier in tiers.items() if tier in _SURENESS
        ]
    marks = [mark for mark in marks if not _is_sideline(units, known, mark)]
    addresses = (place for place, unit in enumerate(units) if unit.kind == "address")
    return marks + [Mark(place, place + 1, label("novel", "exact")) for place in addresses]


def _is_sideline(units: Sequence[Unit], known: dict[str, Names], mark: Mark) -> bool:
    """漱石 is a novelist, though he left two poems."""
    if (kind := mark.label.split()[1]) not in PEOPLE:
        return False
    name = " ".join(unit.key for unit in units[mark.start : mark.end])
    works = known[kind].works_of(name)
    return works < _FEW_WORKS and any(
        known[other].works_of(name) >= _FEW_WORKS + 2 * works for other in PEOPLE
    )


def outermost(marks: Sequence[Mark]) -> list[Mark]:
    """Without those that lie inside a longer one."""
    kept: list[Mark] = []
    for mark in sorted(set(marks), key=lambda mark: (mark.start, -mark.end, mark.label)):
        if not kept or mark.end > kept[-1].end or mark[:2] == kept[-1][:2]:
            kept.append(mark)
    return kept


def theme_marks(units: Sequence[Unit]) -> list[Mark]:
    """The words of the theme lexicon, as cues."""
    words = _theme_words()
    return [
        Mark(place, place + 1, "THEME")
        for place, unit in enumerate(units)
        if (unit.word or unit.key) in words or (unit.key.removesuffix("s") in words and unit.kind in LATIN)
    ]


@functools.cache
def _theme_words() -> frozenset[str]:
    return frozenset(word for theme in THEMES for words in theme.words.values() for word in words)


Spans = dict[str, list[tuple[int, int]]]  # where each key stands


def _spellings(units: Sequence[Unit]) -> Spans:
    """Each run that starts and ends in a letter, and each run of symbols."""
    keys, spans = [letters(unit.key) for unit in units], Spans()
    for start, first in enumerate(keys):
        key = ""
        for end in range(start, min(start + _LONGEST_NAME, len(units))):
            kind = units[end].kind
            if kind in ("break", "elided") or (not first and (keys[end] or kind == "quote")):
                break
            key += keys[end] if first else units[end].key
            if keys[end] or not first:
                spans.setdefault(key, []).append((start, end + 1))
    return spans


def _sounds(units: Sequence[Unit]) -> Spans:
    """Runs of Latin words as romaji; a pair of them in either order."""
    spans = Spans()
    for start in range(len(units)):
        for end, words in _latin_runs(units, start):
            for order in (words, words[::-1]) if len(words) == 2 else (words,):
                if len(sound := sound_key("".join(order))) >= _SHORTEST_ROMAJI:
                    spans.setdefault(sound, []).append((start, end))
    return spans


def _latin_runs(units: Sequence[Unit], start: int) -> Iterator[tuple[int, list[str]]]:
    words: list[str] = []
    for end, unit in enumerate(units[start : start + _LONGEST_ROMAJI], start + 1):
        if unit.kind not in LATIN and (unit.key != "-" or not words):
            return
        if unit.kind in WORDLIKE:
            words = [*words, unit.key]
            yield end, words
