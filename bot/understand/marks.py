"""Where a message names something in the catalogue. This is done before any tokenising."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from bot.core.command import WORK_ARGS, ArgKind
from bot.library.names import Names, Tier
from engines.intents.features import Mark
from engines.intents.units import LATIN, WORDLIKE, Unit
from engines.text.folding import letters, name_key, sound_key
from engines.themes.lexicon import THEMES

_LONGEST_NAME = 40
_LONGEST_ROMAJI = 8
_JOINERS = frozenset({"と", "で", "かつ", "and", "&", "+", "×", "・", "/", ",", "、", "#", '"', ""})
_WHOLE_ARTIST = ("artist exact", "artist reading")


def label(kind: str, tier: Tier) -> str:
    return f"{kind} {min(max(tier, Tier.READING), Tier.PART).name.lower() if tier else 'exact'}"


@functools.cache
def _theme_keys() -> frozenset[str]:
    groups = (
        group for t in THEMES for group in (t.names.values(), *t.other_names.values(), *t.spellings.values())
    )
    keys = {name_key(word) for group in groups for word in group}
    return frozenset(keys | {f"{key}s" for key in keys if key.isascii()})


def _spans(units: Sequence[Unit]) -> Iterator[tuple[int, int, str]]:
    """Each run that starts and ends in a letter, and each run of symbols, with its key."""
    keys = [letters(unit.key) for unit in units]
    for start, first in enumerate(keys):
        key = ""
        for end in range(start, min(start + _LONGEST_NAME, len(units))):
            if units[end].kind in ("break", "elided") or (
                not first and (keys[end] or units[end].kind == "quote")
            ):
                break
            key += keys[end] if first else units[end].key
            if keys[end] or not first:
                yield start, end + 1, key


def theme_marks(units: Sequence[Unit]) -> list[Mark]:
    return _themes_among(_spans(units))


def _themes_among(spans: Iterable[tuple[int, int, str]]) -> list[Mark]:
    themes = _theme_keys()
    return [Mark(start, end, "theme") for start, end, key in spans if key in themes]


def name_marks(units: Sequence[Unit], indexes: Sequence[Names]) -> list[Mark]:
    runs = list(_spans(units))
    spans = {(start, end): key for start, end, key in runs}
    sounds = list(_sounds(units))
    marks = _themes_among(runs)
    for names in indexes:
        tiers = {span: names.sounds[sound][0] for span, sound in sounds if sound in names.sounds}
        tiers |= {span: names.keys[key][0] for span, key in spans.items() if key in names.keys}
        # One kana is the reading of something in any catalogue.
        found = [
            Mark(*s, label(names.kind, tier))
            for s, tier in tiers.items()
            if not tier or len(spans.get(s, "")) != 1
        ]
        marks += found + (_tag_lists(units, found) if names.kind is ArgKind.TAGS else [])
        marks += _with_their_punctuation(units, found) if names.kind in WORK_ARGS else []
        marks += [Mark(*span, "maker") for span, key in spans.items() if key in names.makers]
    addresses = (place for place, unit in enumerate(units) if unit.kind == "address")
    marks += [Mark(place, place + 1, label(ArgKind.NOVEL, Tier.SPELLING)) for place in addresses]
    artists = [mark for mark in marks if mark.label in _WHOLE_ARTIST and mark.end - mark.start > 1]
    return [mark for mark in dict.fromkeys(marks) if not any(_says_less(mark, artist) for artist in artists)]


def _says_less(mark: Mark, artist: Mark) -> bool:
    """An artist's full name also holds a family name, and may be an author's."""
    within = artist.start <= mark.start and mark.end <= artist.end
    return within and mark.label in ("maker", label(ArgKind.ARTIST, Tier.PART))


def _sounds(units: Sequence[Unit]) -> Iterator[tuple[tuple[int, int], str]]:
    """Runs of Latin words as romaji; a pair of them in either order."""
    for start, first in enumerate(units):
        words: list[str] = []
        for end, unit in enumerate(units[start : start + _LONGEST_ROMAJI], start + 1):
            if first.kind not in LATIN or (unit.kind not in LATIN and unit.key != "-"):
                break
            if unit.kind in WORDLIKE:
                words.append(unit.key)
                orders = (words, words[::-1]) if len(words) == 2 else (words,)
                sounds = (sound_key("".join(order)) for order in orders)
                yield from (((start, end), sound) for sound in sounds if len(sound) > 3)


def _with_their_punctuation(units: Sequence[Unit], titles: list[Mark]) -> Iterator[Mark]:
    """A quoted title may end in a mark of its own."""
    for title in titles:
        after = [unit.kind for unit in units[title.end : title.end + 2]]
        if after == ["mark", "quote"]:
            yield title._replace(end=title.end + 1)


def _tag_lists(units: Sequence[Unit], tags: list[Mark]) -> list[Mark]:
    """Tags with only joining words, marks or spaces between them."""
    lists: dict[Mark, None] = {}
    for tag in sorted(tags):
        for earlier in [*tags, *lists]:
            between = "".join(unit.key for unit in units[earlier.end : tag.start])
            if (
                earlier.end <= tag.start
                and between.strip('",') in _JOINERS
                and (between or units[tag.start].spaced)
            ):
                lists[Mark(earlier.start, tag.end, label(ArgKind.TAGS, Tier.SPELLING))] = None
    return list(lists)
