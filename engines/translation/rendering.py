"""Translates running text in one direction, sentence by sentence."""

import math
from dataclasses import dataclass, field

from engines.text.tokens import Pos, Token
from engines.translation.choosing import best_translation
from engines.translation.model import Direction
from engines.translation.settings import BEAM
from engines.translation.source import glosses, look_up, split_compounds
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


@dataclass
class Renderer:
    """Translates in one direction, and keeps count of how well it went."""

    direction: Direction
    beam: int = BEAM
    meaningful: list[Token] = field(default_factory=list)  # the words that carry meaning
    missed: list[Token] = field(default_factory=list)  # those of them that were left untranslated
    margin: float = math.inf  # of the most doubtful clause

    @property
    def coverage(self) -> float:
        return 1 - len(self.missed) / max(len(self.meaningful), 1)

    def render(self, line: str) -> str:
        return join_sentences([*map(self._sentence, split_sentences(line))], self.direction.target.lang)

    def _sentence(self, sentence: str) -> str:
        source, target = self.direction.source.lang, self.direction.target.lang
        words = split_compounds(self.direction, read_words(sentence, source))
        if not has_known_script(sentence):
            # Numbers, marks or another script: the decoder would only make up a sentence around them.
            unread = [word for word in words if any(map(str.isalpha, word.surface))]
            self.meaningful.extend(unread)
            self.missed.extend(unread)
            return sentence
        if all(word.pos is Pos.SYMBOL for word in words):
            return sentence
        return self._cased(sentence, write_words(self._passage(words), target))

    def _cased(self, original: str, text: str) -> str:
        return text if self.direction.target.lang == "ja" or original[:1].islower() else capitalised(text)

    def _passage(self, words: list[Token]) -> list[str]:
        """Marks at either end stay where they are, and an aside in brackets follows the rest."""
        words, asides = self._set_apart(words)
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
            said += [*self._clause(clause[:-1]), ","] if clause[-1].surface in ",、" else self._clause(clause)
        said += self._clause(last)
        cut = len(said) - (said[-1] in STOPS)
        return said[:cut] + asides + said[cut:] + [word.surface for word in words[end:]]

    def _set_apart(self, words: list[Token]) -> tuple[list[Token], list[str]]:
        """Translate what quotation marks or brackets enclose by itself, or reordering would scatter it.

        A quotation stays in the sentence as one word.
        """
        lang = self.direction.target.lang
        outer, asides, place = [], [], 0
        while place < len(words):
            end = closing_place(words, place)
            if end is None:
                outer.append(words[place])
            else:
                inner = words[place + 1 : end]
                text = write_words(self._passage(inner), lang)
                if words[place].surface == "(":
                    asides.append(f"({text})")
                else:
                    outer.append(verbatim(QUOTATIONS[lang].format(self._cased(inner[0].surface, text))))
            place = (end or place) + 1
        return outer, asides

    def _clause(self, words: list[Token]) -> list[str]:
        """The models know only whole sentences: a term is looked up, and an open clause borrows a stop."""
        is_term = words[0].is_content and (len(words) == 1 or glosses(self.direction, words))
        if is_term and (found := term_scores(self.direction, words)):
            self.meaningful.extend(words)
            return [max(found, key=found.__getitem__)]
        is_open = words[-1].surface not in STOPS
        source = self.direction.source.lang
        closed = words + read_words(full_stop(source), source) if is_open else words
        best = best_translation(self.direction, look_up(self.direction, closed), self.beam)
        self.margin = min(self.margin, best.margin)
        said, missed = best.words, [closed[place] for place in best.missed]
        self.missed.extend(missed)
        self.meaningful.extend(
            word for word in closed if (word.is_content and word.detail != VERBATIM) or word in missed
        )
        # An unknown Japanese particle would tell a reader nothing, nor would half of a pair of marks.
        noise = {word.surface for word in missed if word.detail.startswith("助詞")}
        if ENCLOSING_MARKS.isdisjoint(word.surface for word in words):
            noise |= ENCLOSING_MARKS
        said = [word for word in said if word not in noise] or said
        return said[:-1] if is_open and len(said) > 1 and said[-1] in ".。" else said
