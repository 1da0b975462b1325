"""Which works have what a member does not want."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engines.search import settings
from engines.search.concepts import synonyms
from engines.search.description import read_query
from engines.search.model import Encode, Index, Numbers, Postings, Weighted
from engines.search.needs import Tone, lemmas, tones
from engines.search.query import by_description
from engines.search.tones import tone_scores
from engines.text.legible import translations
from engines.text.script import has_japanese

_SYNONYM = 0.35  # the likeness from which one mention is enough
_KINDRED = 0.1  # and from which a word of the title is: Dracula for a vampire
_IN_THE_TONE = 0.8  # standard deviations
_TONE_NAMES = 4  # a tone's first words stand for it: "nothing about god" wants no hymn
_COMPOUNDED = 4  # letters; a shorter English word turns up inside unrelated ones


def mentions(index: Index, terms: Iterable[str], encode: Encode | None = None) -> NDArray[np.bool_]:
    """For each row, whether the work names any of the terms, is about it or has its tone."""
    found = np.zeros(len(index), bool)
    for term in terms:
        description = read_query(term, encode)
        needs = [need for clause in description.clauses for need in clause.needs]
        moods = [need.wants[0] for need in needs if need.is_mood]
        for tone in moods or _tones_named(description.words, description.lang):
            found |= tone_scores(index, tone) >= _IN_THE_TONE
        if not description.words:
            continue
        found |= _names(index, description.words, encode)
        if not moods:  # words tell this well enough, in half the time
            found |= by_description(index, replace(description, encode=None)).closeness >= settings.GOOD
    return found


def _names(index: Index, words: tuple[str, ...], encode: Encode | None) -> NDArray[np.bool_]:
    """Every word is there, as itself, a synonym or part of a compound."""
    named = np.ones(len(index), bool)
    for word, (same, (near, likeness)) in zip(words, synonyms(index, words, encode), strict=True):
        forms = np.concatenate([same.words, near[likeness >= _SYNONYM], _compounds(index, word)])
        kindred = near[likeness >= _KINDRED]
        named &= _has(index.postings, forms, len(index)) | _has(index.labels, kindred, len(index))
    return named


def _tones_named(words: tuple[str, ...], lang: str) -> list[Tone]:
    return [
        tone
        for tone in tones().values()
        if words and set(words) <= set(lemmas(tone.words, lang)[:_TONE_NAMES])
    ]


def _has(postings: Postings, words: Numbers, size: int) -> NDArray[np.bool_]:
    return postings.total(Weighted(words, np.ones(len(words), np.float32)), size) > 0


def _compounds(index: Index, word: str) -> Numbers:
    """山桜 and 桜草 for 桜; werewolf for wolf."""
    is_japanese = index.lang == "ja"
    form = next((form for form in (word, *translations(word)) if has_japanese(form) == is_japanese), "")
    if len(form) < (1 if is_japanese else _COMPOUNDED):
        return np.zeros(0, np.int32)
    listed, pattern = index.listed_words, re.escape(form) + ("" if is_japanese else "\n")
    places = (found.start() for found in re.finditer(pattern, listed))
    words = [listed[listed.rfind("\n", 0, place) + 1 : listed.index("\n", place)] for place in places]
    if is_japanese:
        return index.vocabulary.encode(other for other in words if form[1:] or len(other) < _COMPOUNDED)
    return index.vocabulary.encode(other for other in words if len(other) >= len(form) + _COMPOUNDED - 1)
