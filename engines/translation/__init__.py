"""Phrase-based statistical translation, after section 3 of Sadamitsu, Norimatsu and Fukutomi."""

from engines.translation.doubt import Sentence
from engines.translation.examples import nearest_pair
from engines.translation.fitting import fit
from engines.translation.model import Translator
from engines.translation.query import (
    Translation,
    difficulty,
    glossary,
    likely_language,
    term_translations,
    translate,
    word_translations,
)

__all__ = [
    "Sentence",
    "Translation",
    "Translator",
    "difficulty",
    "fit",
    "glossary",
    "likely_language",
    "nearest_pair",
    "term_translations",
    "translate",
    "word_translations",
]
