"""What a direction knows of a sentence's words: phrases, dictionary entries, and what passes through."""

from dataclasses import dataclass
from typing import NamedTuple

import jaconv
import numpy as np

from engines.text.script import has_japanese
from engines.text.tokens import Pos, Token
from engines.translation.dictionary import Dictionary, phrasebook
from engines.translation.model import Direction
from engines.translation.ngrams import ROOT
from engines.translation.phrase_table import LONGEST_PHRASE
from engines.translation.sentences import UNKNOWN, Longs
from engines.translation.writing import OPENERS, VERBATIM, read_words

TRUSTED_COUNT = 5  # the pairs alone translate a word seen this often
LARGEST_SPELLED_NUMBER = 12
# Log probabilities, for translations from outside the phrase table.
GLOSS_SCORE = -0.3  # a dictionary's first gloss
NEXT_GLOSS_SCORE = -0.5  # added for each later one
TERM_SCORE = 3.0  # added for a phrasebook term, which must outweigh its words' commoner senses
COPY_SCORE = -0.5  # a name or number
IDIOM_SCORE = -1.5  # added for an entry of several words that the pairs know one by one
PARTNER_SCORE = -3.0  # the word that it was most often linked to
LAST_RESORT_SCORE = -25.0  # an unknown word, left as it stands
SHORTEST_PART = 4  # of a German compound


class Extra(NamedTuple):
    """A translation from outside the phrase table."""

    begin: int
    size: int
    words: list[str]
    log_probability: float
    understood: bool


@dataclass(frozen=True)
class Source:
    words: list[Token]
    ids: list[int]
    spans: Longs  # begin, size and node of each n-gram seen in training
    extras: list[Extra]
    literals: list[int]  # places of the numbers and codes that must come out as they went in


def look_up(direction: Direction, words: list[Token]) -> Source:
    vocabulary = direction.source.vocabulary
    names = _names(direction, words)
    ids = [UNKNOWN if place in names else word for place, word in enumerate(vocabulary.find_all(words))]
    spans = _known_spans(direction, ids)
    extras: list[Extra] = []
    for place, word in enumerate(words):
        if place in names:
            extras.append(Extra(place, 1, [word.surface], COPY_SCORE, True))
            continue
        translated = _has_translations(direction, ids[place])
        entries = _entries(direction, words, ids, place, spans)
        if not translated and _has_translations(direction, relative := vocabulary.relative(word)):
            spans.append((place, 1, relative))
            ids[place], translated = ids[place] or relative, True
        if not translated and (partner := direction.way.partners[ids[place]]) != UNKNOWN:
            entries.append(Extra(place, 1, [direction.target.vocabulary.words[partner]], PARTNER_SCORE, True))
        extras += entries
        if is_literal(word) or not (translated or any(entry.size == 1 for entry in entries)):
            extras.append(passed_through(direction, word, place))
    literals = [place for place, word in enumerate(words) if is_literal(word)]
    return Source(words, ids, np.array(spans, np.int64).reshape(-1, 3), extras, literals)


def _names(direction: Direction, words: list[Token]) -> set[int]:
    """A capital inside an English sentence marks a name (Mr. Brown), unless most words have one."""
    capitals = [place for place, word in enumerate(words) if word.surface.istitle() and word.is_content]
    if direction.source.lang != "en" or 2 * len(capitals) > len(words):
        return set()
    inside = [
        place
        for place in capitals
        if place and (words[place - 1].surface not in OPENERS or _is_title(words, place - 2))
    ]
    return {place for place in inside if not _has_foreign_form(direction, words[place])}


def _is_title(words: list[Token], place: int) -> bool:
    return place >= 0 and words[place].surface in ("Mr", "Mrs", "Ms", "Dr", "Prof")


def _has_foreign_form(direction: Direction, name: Token) -> bool:
    vocabulary = direction.source.vocabulary
    seen = int(vocabulary.counts[vocabulary.numbers.get(name.surface, UNKNOWN)])
    if name.pos is Pos.PROPER:
        return bool(seen or glosses(direction, [name]))
    return seen >= (1 if direction.target.lang == "ja" else TRUSTED_COUNT)


def _known_spans(direction: Direction, ids: list[int]) -> list[tuple[int, int, int]]:
    spans = []
    for begin in range(len(ids)):
        node = ROOT
        for size, word in enumerate(ids[begin : begin + LONGEST_PHRASE], 1):
            node = direction.source.word_lm.child(node, word)
            if node == ROOT:
                break
            spans.append((begin, size, node))
    return spans


def _has_translations(direction: Direction, word: int) -> bool:
    sources = direction.way.table.sources
    row = sources.searchsorted(np.int32(word))
    return bool(row < len(sources) and sources[row] == word)


def is_literal(word: Token) -> bool:
    text = word.surface
    small = len(text) <= 2 and text.isdecimal() and int(text) <= LARGEST_SPELLED_NUMBER
    is_number = text[0].isdecimal() and not small and not text.endswith(("st", "nd", "rd", "th"))
    return is_number or word.detail == VERBATIM


def _entries(
    direction: Direction, words: list[Token], ids: list[int], begin: int, spans: list[tuple[int, int, int]]
) -> list[Extra]:
    """Dictionary entries that start here, where the pairs know too little."""
    extras = []
    counts = direction.source.vocabulary.counts[ids[begin : begin + LONGEST_PHRASE]].tolist()
    seen = {size for start, size, _ in spans if start == begin and _has_translations(direction, ids[begin])}
    for size in range(1, len(counts) + 1):
        run, is_familiar = words[begin : begin + size], min(counts[:size]) >= TRUSTED_COUNT
        term = _listed(phrasebook(direction.source.lang, direction.target.lang), run)
        is_term = size > 1 and bool(term)
        is_needed = is_term or not is_familiar or size not in seen
        found = (_listed(direction.way.dictionary, run) or term) if is_needed else []
        if not found or any(map(is_literal, run)) or (size > 1 and not any(word.is_content for word in run)):
            continue
        best = GLOSS_SCORE
        if is_term:
            best += TERM_SCORE
        elif size > 1 and is_familiar:
            best += IDIOM_SCORE
        for rank, gloss in enumerate(found):
            target = [word.surface for word in read_words(gloss, direction.target.lang)]
            extras.append(Extra(begin, size, target, best + rank * NEXT_GLOSS_SCORE, True))
    return [extra for extra in extras if extra.words]


def glosses(direction: Direction, words: list[Token]) -> list[str]:
    """From the imported dictionary, or else from the built-in phrasebook."""
    built_in = phrasebook(direction.source.lang, direction.target.lang)
    return _listed(direction.way.dictionary, words) or _listed(built_in, words)


def _listed(dictionary: Dictionary, words: list[Token]) -> list[str]:
    """The entry for these words as written, or with the last in its dictionary form."""
    if not len(dictionary):
        return []
    stem = "".join(word.surface for word in words[:-1])
    endings = dict.fromkeys((words[-1].surface, words[-1].base, words[-1].lemma))
    return next(filter(None, (dictionary.glosses(stem + ending) for ending in endings)), [])


def passed_through(direction: Direction, word: Token, place: int) -> Extra:
    text = word.surface
    if direction.source.lang == "ja" and has_japanese(text) and word.detail != VERBATIM:
        if word.pos is Pos.PROPER and word.detail.startswith(("名詞-固有名詞-人名", "名詞-固有名詞-地名")):
            romanised = jaconv.kana2alphabet(word.reading).replace("-", "").capitalize()
            if romanised.isascii():
                return Extra(place, 1, [romanised], COPY_SCORE, True)
        return Extra(place, 1, [text], LAST_RESORT_SCORE, False)
    is_name = word.pos is Pos.PROPER or direction.source.lang == "ja" or not text[1:].islower()
    is_name |= direction.source.lang == "en" and place > 0 and text.istitle()
    understood = is_name or word.pos in (Pos.NUMBER, Pos.SYMBOL)
    return Extra(place, 1, [text], COPY_SCORE if understood else LAST_RESORT_SCORE, understood)


def split_compounds(direction: Direction, words: list[Token]) -> list[Token]:
    """Replace an unknown German word by the two known words that it is made of (Koehn and Knight)."""
    if direction.source.lang != "de":
        return words
    return [part for word in words for part in _parts(direction, word)]


def _parts(direction: Direction, word: Token) -> list[Token]:
    vocabulary = direction.source.vocabulary
    text = word.surface
    if len(text) > 40 or vocabulary.find(text) or vocabulary.relative(word) or glosses(direction, [word]):
        return [word]

    def count(part: str) -> int:
        number = vocabulary.find(part)
        return int(vocabulary.counts[number] * vocabulary.is_content[number]) if number != UNKNOWN else 0

    splits = [
        (count(head) * count(tail), f"{head} {tail}")
        for cut in range(SHORTEST_PART, len(text) - SHORTEST_PART + 1)
        for head in (text[:cut], text[:cut].removesuffix("s"), text[:cut].removesuffix("n"))
        for tail in [text[cut:].capitalize() if text[0].isupper() else text[cut:]]
    ]
    score, best = max(splits, default=(0, text))
    return read_words(best, "de") if score else [word]
