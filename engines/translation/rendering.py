"""Translates running text in one direction, sentence by sentence."""

from typing import NamedTuple

from engines.text.tokens import Pos, Token
from engines.translation.decoder import decode
from engines.translation.model import Direction
from engines.translation.options import gather
from engines.translation.source import look_up, split_compounds
from engines.translation.writing import (
    capitalised,
    clauses,
    full_stop,
    join_sentences,
    read_words,
    split_sentences,
    write_words,
)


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
    if all(word.pos is Pos.SYMBOL for word in words):
        return sentence
    *earlier, last = clauses(words)
    said: list[str] = []
    for clause in earlier:
        paused = clause[-1].surface in ",、"
        said += _clause(direction, clause[:-1] if paused else clause, tally) + [","] * paused
    text = write_words(said + _clause(direction, last, tally), target)
    return text if target == "ja" or (source != "ja" and sentence[0].islower()) else capitalised(text)


def _clause(direction: Direction, words: list[Token], tally: Tally) -> list[str]:
    """The models know only whole sentences, so an open clause borrows a full stop."""
    is_open = words[-1].surface not in '.!?。"”“」』'
    closed = words + read_words(full_stop(direction.source.lang), direction.source.lang) * is_open
    options = gather(direction, look_up(direction, closed))
    phrases = decode(options, direction.target, direction.way.weights).best_phrases()
    extras = filter(None, map(options.extra, phrases))
    missed = [closed[extra.begin] for extra in extras if not extra.understood]
    tally.missed.extend(missed)
    tally.meaningful.extend(word for word in closed if word.is_content or word in missed)
    said = [word for phrase in phrases for word in options.spell(phrase, direction.target.vocabulary)]
    # An unknown Japanese particle would tell a reader of the translation nothing.
    particles = {word.surface for word in missed if word.detail.startswith("助詞")}
    said = [word for word in said if word not in particles] or said
    return said[:-1] if is_open and len(said) > 1 and said[-1] in ".。" else said
