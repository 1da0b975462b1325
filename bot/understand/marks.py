"""Where a message names something in the catalogue. This is done before any tokenising."""

from collections.abc import Iterator, Sequence

from bot.core.command import ArgKind
from bot.library.library import Library
from bot.library.name_index import Tier, hashes_of
from bot.library.names import Names, authors_of, names_of
from engines.intents import Mark, Unit
from engines.intents.units import LATIN, WORDLIKE
from engines.text.folding import letters, sound_key
from storage.rows import WORK_KINDS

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

    def found() -> dict[str, Names]:
        return {
            "artist": names_of(library, ArgKind.ARTIST),
            "novelist": authors_of(library, "novels"),
            "storyteller": authors_of(library, "books"),
            **{kind: names_of(library, ArgKind(kind)) for kind in TITLES},
            "tag": names_of(library, ArgKind.TAGS),
        }

    return library.derived("names by kind", (*WORK_KINDS, "aliases"), found)


def name_marks(units: Sequence[Unit], known: dict[str, Names]) -> list[Mark]:
    spelt, sounded = _spellings(units), _sounds(units)
    spellings, sounds = ((list(spans), hashes_of(list(spans))) for spans in (spelt, sounded))
    marks = []
    for kind, names in known.items():
        tiers = {span: tier for sound, tier in names.index.sounds.tiers(*sounds) for span in sounded[sound]}
        for key, tier in names.index.keys.tiers(*spellings):
            # One kana is the reading of something in any catalogue.
            tiers |= {span: tier for span in spelt[key] if tier is Tier.SPELLING or len(key) > 1}
        marks += [
            Mark(*span, label(kind, _SURENESS[tier])) for span, tier in tiers.items() if tier in _SURENESS
        ]
    addresses = (place for place, unit in enumerate(units) if unit.kind == "address")
    marks += (Mark(place, place + 1, label("novel", "exact")) for place in addresses)

    def counts(start: int, end: int, label: str) -> bool:
        kind = label.split()[1]
        return kind not in PEOPLE or not is_sideline(known, kind, " ".join(u.key for u in units[start:end]))

    return [mark for mark in marks if counts(*mark)]


def is_sideline(known: dict[str, Names], kind: str, person: str) -> bool:
    """漱石 is a novelist, though he left two poems."""
    works = known[kind].works_of(person)
    return works < _FEW_WORKS and any(
        known[other].works_of(person) >= _FEW_WORKS + 2 * works for other in PEOPLE
    )


def outermost(marks: Sequence[Mark]) -> list[Mark]:
    """Without those that lie inside a longer one."""
    kept: list[Mark] = []
    for mark in sorted(set(marks), key=lambda mark: (mark.start, -mark.end, mark.label)):
        if not kept or mark.end > kept[-1].end or mark[:2] == kept[-1][:2]:
            kept.append(mark)
    return kept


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
