"""Translates running text in one direction, sentence by sentence."""

from typing import NamedTuple

from engines.text.tokens import Pos, Token
from engines.translation.decoder import decode
from engines.translation.model import Direction
from engines.translation.options import gather
from engines.translation.source import look_up, split_compounds
from engines.translation.terms import term_scores
from engines.translation.writing import (
    ENCLOSING_MARKS,
    STOPS,
    VERBATIM,
    capitalised,
    clauses,
    closing_place,
    full_stop,
    has_known_script,
    join_sentences,
    read_words,
    split_sentences,
    verbatim,
    write_words,
)

UNITS = frozenset("%$€£¥°")  # they move with their numbers
QUOTATIONS = {"ja": "「{}」", "en": '"{}"', "de": "„{}“"}


class Tally(NamedTuple):
    """The words that carry meaning, and those of them that were left untranslated."""

    meaningful: list[Token]
    missed: list[Token]


def render(direction: Direction, text: str) -> tuple[str, float]:
    """The translation, line for line, and the share of its meaningful words that were covered."""
    tally = Tally([], [])
    lines = [
        join_sentences(
            [_sentence(direction, part, tally) for part in split_sentences(line)], direction.target.lang
        )
        for line in text.split("\n")
    ]
    return "\n".join(lines), 1 - len(tally.missed) / max(len(tally.meaningful), 1)


def _sentence(direction: Direction, sentence: str, tally: Tally) -> str:
    source, target = direction.source.lang, direction.target.lang
    words = split_compounds(direction, read_words(sentence, source))
    if not has_known_script(sentence):
        # Numbers, marks or another script: the decoder would only make up a sentence around them.
        unread = [word for word in words if any(map(str.isalpha, word.surface))]
        tally.meaningful.extend(unread)
        tally.missed.extend(unread)
        return sentence
    if all(word.pos is Pos.SYMBOL for word in words):
        return sentence
    return _cased(direction, sentence, write_words(_passage(direction, words, tally), target))


def _cased(direction: Direction, original: str, text: str) -> str:
    return text if direction.target.lang == "ja" or original[:1].islower() else capitalised(text)


def _passage(direction: Direction, words: list[Token], tally: Tally) -> list[str]:
    """Marks at either end stay where they are, and an aside in brackets follows the rest."""
    words, asides = _set_apart(direction, words, tally)
    spoken = [
        place for place, word in enumerate(words) if word.pos is not Pos.SYMBOL or word.surface in UNITS
    ]
    if not spoken:
        return asides + [word.surface for word in words]
    begin, end = spoken[0], spoken[-1] + 1
    end += end < len(words) and words[end].surface in STOPS
    *earlier, last = clauses(words[begin:end])
    said = [word.surface for word in words[:begin]]
    for clause in earlier:
        paused = clause[-1].surface in ",、"
        said += _clause(direction, clause[:-1] if paused else clause, tally) + [","] * paused
    said += _clause(direction, last, tally)
    cut = len(said) - (said[-1] in STOPS)
    return said[:cut] + asides + said[cut:] + [word.surface for word in words[end:]]


def _set_apart(direction: Direction, words: list[Token], tally: Tally) -> tuple[list[Token], list[str]]:
    """Translate what quotation marks or brackets enclose by itself, or reordering would scatter it.

    A quotation stays in the sentence as one word.
    """
    lang = direction.target.lang
    outer, asides, place = [], [], 0
    while place < len(words):
        end = closing_place(words, place)
        if end is None:
            outer.append(words[place])
        else:
            inner = words[place + 1 : end]
            text = write_words(_passage(direction, inner, tally), lang)
            if words[place].surface == "(":
                asides.append(f"({text})")
            else:
                outer.append(verbatim(QUOTATIONS[lang].format(_cased(direction, inner[0].surface, text))))
        place = (end or place) + 1
    return outer, asides


def _clause(direction: Direction, words: list[Token], tally: Tally) -> list[str]:
    """The models know only whole sentences: a lone word is looked up, and an open clause borrows a stop."""
    if len(words) == 1 and words[0].is_content and (found := term_scores(direction, words)):
        tally.meaningful.extend(words)
        return [max(found, key=found.__getitem__)]
    is_open = words[-1].surface not in STOPS
    closed = words + read_words(full_stop(direction.source.lang), direction.source.lang) * is_open
    options = gather(direction, look_up(direction, closed))
    phrases = decode(options, direction.target, direction.way.weights).best_phrases()
    extras = filter(None, map(options.extra, phrases))
    missed = [closed[extra.begin] for extra in extras if not extra.understood]
    tally.missed.extend(missed)
    tally.meaningful.extend(
        word for word in closed if (word.is_content and word.detail != VERBATIM) or word in missed
    )
    said = [word for phrase in phrases for word in options.spell(phrase, direction.target.vocabulary)]
    # An unknown Japanese particle would tell a reader nothing, nor would half of a pair of marks.
    noise = {word.surface for word in missed if word.detail.startswith("助詞")}
    if ENCLOSING_MARKS.isdisjoint(word.surface for word in words):
        noise |= ENCLOSING_MARKS
    said = [word for word in said if word not in noise] or said
    return said[:-1] if is_open and len(said) > 1 and said[-1] in ".。" else said
