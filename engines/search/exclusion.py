"""Which works have what a member does not want."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engines.search.description import Description, concepts_of, read_query
from engines.search.model import Encode, Index, Weighted
from engines.search.query import by_description
from engines.search.settings import GOOD
from engines.text.legible import translations
from engines.text.script import has_japanese
from engines.themes import find_theme

_SYNONYM = 0.35  # the likeness from which one mention is enough
_DWELT_ON = 2.5  # mentions of a theme's words, in a work of the mean length
_CORE_WORDS = 6  # of a theme
_ABOUT_IT = 2.0  # the score from which a work is about a subject
_IN_THE_MOOD = 0.8  # the same for a mood, which no one word gives away
_COMPOUNDED = 4  # letters; a shorter English word turns up inside unrelated ones


def mentions(index: Index, terms: Iterable[str], encode: Encode | None = None) -> NDArray[np.bool_]:
    """For each row, whether the work names any of the terms, in any form or language, or is about it."""
    found = np.zeros(len(index), bool)
    for term in terms:
        description = read_query(term, encode, literally=True)
        if description.words:
            found |= _names(index, description) | _is_about(index, read_query(term, encode))
    return found


def _names(index: Index, description: Description) -> NDArray[np.bool_]:
    """Every word of the term is there, as itself, a synonym or part of a compound."""
    found = np.ones(len(index), bool)
    for word, concept in zip(description.words, concepts_of(index, description), strict=True):
        near, likeness = concept.words
        words = np.array([*near[likeness >= _SYNONYM], *_compounds(index, word)], np.int64)
        found &= index.postings.total(Weighted(words, np.ones(len(words), np.float32)), len(index)) > 0
    return found


def _compounds(index: Index, word: str) -> list[int]:
    """山桜 and 桜草 for 桜; werewolf for wolf."""
    is_japanese = index.lang == "ja"
    form = next((form for form in (word, *translations(word)) if has_japanese(form) == is_japanese), "")
    words = enumerate(index.vocabulary.words)
    if is_japanese and form:
        return [number for number, other in words if form in other and (form[1:] or len(other) < _COMPOUNDED)]
    if len(form) >= _COMPOUNDED:
        return [n for n, other in words if other.endswith(form) and len(other) >= len(form) + _COMPOUNDED - 1]
    return []


def _is_about(index: Index, description: Description) -> NDArray[np.bool_]:
    ranking = by_description(index, description)
    theme = find_theme(description.text) or ranking.theme
    is_mood = theme.kind == "mood" if theme else description.need is not None
    if is_mood:
        return ranking.scores >= _IN_THE_MOOD
    about = (ranking.scores >= _ABOUT_IT) & (ranking.closeness >= GOOD)
    if theme and theme.kind != "scenery":
        core = index.weighted(dict.fromkeys(theme.words.get(index.lang, ())[:_CORE_WORDS], 1.0))
        about |= (index.postings.total(core, len(index)) >= _DWELT_ON) & (ranking.scores >= _ABOUT_IT / 2)
    return about
