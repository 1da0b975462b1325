"""Each catalogued novel's genres and form, which its tags and title give only in part.

Words that go with a genre's cues, or with the tags for essays, are learnt from the catalogue itself: those
signs are regressed on the texts' principal directions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntFlag
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.tags import settings
from engines.tags.genres import genres
from engines.tags.words import Floats, Novel, Terms, sigmoid

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Form(IntFlag):
    ESSAY = 1  # or any other prose that tells no story
    COLLECTION = 2
    SHORT = 4  # a short story, or a collection of them
    FRAGMENT = 8  # a preface, a draft or a later instalment


ESSAYS = re.compile(
    "評論|エッセ[イー]|随筆|紀行|日記・|伝記|ノンフィクション|essay|non-?fiction|memoir", re.I
)
SHORT_STORIES = re.compile("short stor|短[編篇]|掌編|ショートショート", re.I)
COLLECTIONS = re.compile(
    r"\b(?:stories|tales|sketches|works|anthology|collection|library)\b|[短中][編篇]集|作品集", re.I
)
FRAGMENTS = re.compile(
    r"序文?$|序に|[「』」\s]序|^序〔|自序|はしがき|まえがき|あとがき|後記|跋|解説|解題|年譜|目次"
    r"|初期形|草稿|第[二三四五六七八九十]+回|\b(?:preface|index of|bibliography|quotations from|quotes and)\b"
    r"|\b(?:part|v\.|vol\.?|volume) (?:0?[2-9]|[1-9]\d+|ii+|iv)\b",
    re.I,
)
_STORIES = re.compile("小説|物語|fiction|stories", re.I)


def learn_profiles(
    novels: Sequence[Novel], authors: NDArray[np.int32], terms: Terms, texts: csr_array, places: Floats
) -> tuple[Floats, NDArray[np.uint8]]:
    """The genres' probabilities, (novels, genres), and the forms. `places` are the texts' unit vectors."""
    gram = places.T @ places + settings.PROFILE_PENALTY * np.eye(places.shape[1])

    def smoothed(signs: Floats) -> Floats:
        return np.asarray(places @ np.linalg.solve(gram, places.T @ (signs - signs.mean(axis=0))))

    cue_words = [terms.vocabulary.encode(genre.cues.get(novels[0].lang, ())) for genre in genres()]
    cues = np.column_stack([texts[:, words].sum(axis=1) for words in cue_words])
    cues = (cues - cues.mean(axis=0)) / cues.std(axis=0).clip(*settings.CUE_SPREADS)
    weights = settings.PROFILE
    logits = _labelled_logits(novels) + weights.cues * cues + weights.smoothed * smoothed(cues)
    logits += weights.author * _by_the_same_author(sigmoid(logits), authors)
    essays = _tagged(novels, ESSAYS).astype(np.float32)
    return sigmoid(logits), _forms(novels, smoothed(essays) + essays.mean())


def labelled_profiles(novels: Sequence[Novel]) -> tuple[Floats, NDArray[np.uint8]]:
    """The same from tags and titles alone."""
    return sigmoid(_labelled_logits(novels)), _forms(novels, np.full(len(novels), settings.ESSAYS_UNREAD))


def _labelled_logits(novels: Sequence[Novel]) -> Floats:
    weights = settings.PROFILE
    columns = [
        weights.usual
        + weights.tag * _tagged(novels, genre.called)
        + weights.title * _titled(novels, genre.titled)
        for genre in genres()
    ]
    return np.column_stack(columns)


def _by_the_same_author(probabilities: Floats, authors: NDArray[np.int32]) -> Floats:
    """The mean over each author's other novels. One or two say little."""
    sums = np.zeros((authors.max() + 1, probabilities.shape[1]))
    np.add.at(sums, authors, probabilities)
    return np.asarray((sums[authors] - probabilities) / (np.bincount(authors)[authors, None] + 2))


def _forms(novels: Sequence[Novel], like_essays: Floats) -> NDArray[np.uint8]:
    """`like_essays` is the share of texts like each that are tagged as essays."""
    essays, stories = _tagged(novels, ESSAYS), _tagged(novels, _STORIES)
    no_story = settings.NO_STORY_TAG * essays.sum() / max(len(novels), 1)
    tags = settings.ESSAY_TAG * essays + np.where(stories, -settings.STORY_TAG, no_story)
    forms = (
        Form.ESSAY * (like_essays + tags > settings.LIKE_ESSAYS)
        + Form.COLLECTION * _titled(novels, COLLECTIONS)
        + Form.SHORT * _tagged(novels, SHORT_STORIES)
        + Form.FRAGMENT * _titled(novels, FRAGMENTS)
    )
    return np.asarray(forms, np.uint8)


def _tagged(novels: Sequence[Novel], pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    matching = set(filter(pattern.search, {tag for novel in novels for tag in novel.tags}))
    return np.array([not matching.isdisjoint(novel.tags) for novel in novels], bool)


def _titled(novels: Sequence[Novel], pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    return np.array([bool(pattern.search(novel.title)) for novel in novels], bool)
