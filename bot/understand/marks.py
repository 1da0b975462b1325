"""Where a message names something in the catalogue. This is done before any tokenising."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot.core.command import ArgKind
from bot.library.library import Library
from bot.library.name_index import Match, Tier, hashes_of
from bot.library.names import Names, authors_of, names_of
from engines.intents import Mark, Unit
from engines.intents.units import LATIN, WORDLIKE
from engines.text.folding import letters, sound_key
from storage.rows import WORK_KINDS

PEOPLE = ("artist", "novelist", "storyteller")
TITLES = ("song", "novel", "book")
_SURENESS = {Tier.SPELLING: "exact", Tier.ALIAS: "reading", Tier.READING: "reading", Tier.PART: "part"}
FEW_WORKS = 5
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
    found: defaultdict[tuple[int, int], dict[str, Match]] = defaultdict(dict)
    for kind, names in known.items():
        for sound, match in names.index.sounds.among(*sounds):
            for span in sounded[sound]:
                found[span][kind] = match
        for key, match in names.index.keys.among(*spellings):
            if match.tier is Tier.SPELLING or len(key) > 1:  # one kana is the reading of something
                for span in spelt[key]:
                    found[span][kind] = match
    marks = [
        Mark(at, at + 1, label("novel", "exact")) for at, unit in enumerate(units) if unit.kind == "address"
    ]
    for span, matches in found.items():
        works = {kind: known[kind].index.works_of(matches[kind].rows) for kind in PEOPLE if kind in matches}
        # 漱石 is a novelist, though he left two poems.
        sidelines = {k for k, n in works.items() if n < FEW_WORKS <= max(works.values()) - 2 * n}
        marks += (
            Mark(*span, label(kind, _SURENESS[tier]))
            for kind, (tier, _) in matches.items()
            if tier in _SURENESS and kind not in sidelines
        )
    return marks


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
