"""Puts reviews and their words into the member's language, as far as the translation model can."""

import math
from dataclasses import dataclass

from bot.library.translation import ENGINE
from bot.turn import Turn
from engines.text.script import detect_language, has_japanese
from engines.translation import (
    Translation,
    Translator,
    difficulty,
    likely_language,
    term_translations,
    translate,
    word_translations,
)

_TERMS = 3
_MEANINGS = 5
_BEAM = 18  # a reply may try several sentences


@dataclass(frozen=True)
class Interpreter:
    turn: Turn
    translator: Translator | None

    @classmethod
    def of(cls, turn: Turn) -> "Interpreter":
        return cls(turn, turn.model_or_none(ENGINE))

    def language_of(self, query: str) -> str:
        if has_japanese(query):
            return "ja"
        return likely_language(self.translator, query) if self.translator else detect_language(query)

    def joins(self, source: str, target: str) -> bool:
        return self._between(source, target) is not None

    def terms(self, term: str, source: str, target: str) -> list[str]:
        translator = self._between(source, target)
        return term_translations(translator, term, source, target, _TERMS) if translator else []

    def meanings(self, word: str, lang: str) -> list[str]:
        translator = self._between(lang, self.turn.lang)
        return word_translations(translator, word, lang, self.turn.lang, _MEANINGS) if translator else []

    def word(self, word: str, lang: str) -> str:
        return next(iter(self.meanings(word, lang)), word)

    def difficulty(self, text: str, lang: str) -> float:
        return difficulty(self.translator, text, lang, self.turn.lang) if self.translator else math.inf

    def passage(self, text: str, lang: str) -> Translation | None:
        """None where there is nothing to translate, or no way to."""
        translator = self._between(lang, self.turn.lang)
        if translator is None:
            return None
        return translate(translator, text, lang, self.turn.lang, _BEAM)

    def _between(self, source: str, target: str) -> Translator | None:
        usable = self.translator and source != target and self.translator.can_translate(source, target)
        return self.translator if usable else None
