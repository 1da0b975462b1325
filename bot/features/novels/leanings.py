"""What novels' tags add to a search's scores, in its units: standard deviations."""

import functools
import re

import numpy as np
from numpy.typing import NDArray

from bot.library.novels import APPARATUS, Novels
from bot.searching import Found
from engines.tags import TagModel, tagged_alike, tagged_as_meant
from engines.tags.genres import genres
from storage.rows import Work

Scores = NDArray[np.floating]

_SAME_TAGS = 3.0
_TAG_MEANT = 2.0
_NO_STORY = 4.0  # a preface names a genre and an author more often than any story does
_RIGHT_GENRE = 1.5
_RIGHT_FORM = 1.1
_STORY_FORM = 1.8  # where stories are tagged as such, whatever is not is hardly a novel
_STORY = re.compile("小説|物語")
_ESSAY = re.compile("評論|エッセ[イー]|随筆|紀行|日記|伝記|ノンフィクション|essay|non-?fiction|memoir", re.I)
_FOR_CHILDREN = re.compile("juvenile|children's|児童|童話", re.I)
_OF_CHILDREN = re.compile(
    r"juvenile|child|kid|\bboy|girl|teen|young|fairy|school|児童|童話|子[供ど]|こども|少[年女]|[小中]学|昔話",
    re.I,
)
_SHORT = re.compile("short stor|短[編篇]|掌編|ショートショート", re.I)


def towards_wish(novels: Novels, found: Found, wish: str) -> Found:
    """Favours tags that mean what was asked, and stories for adults unless it asks for essays or children."""
    model, apparatus = novels.tags, np.isin(found.ids, novels.apparatus)
    found = found.plus(-_NO_STORY * apparatus)
    if wish and not _ESSAY.search(wish) and not APPARATUS.search(wish):
        found = found.where(~apparatus)
    found = _towards_form(model, found, bool(_ESSAY.search(wish)))
    for genre in genres():
        if any(name.lower() in wish.lower() for name in genre.names.values()) or genre.tags.search(wish):
            found = found.plus(_RIGHT_GENRE * _bearing(model, found, genre.tags))
    if not _OF_CHILDREN.search(wish):
        found = found.plus(-_RIGHT_FORM * _bearing(model, found, _FOR_CHILDREN))
    if found.vector is None:
        return found
    return found.plus(_TAG_MEANT * _aligned(model, found, tagged_as_meant(model, found.vector)))


def towards_novel(novels: Novels, found: Found, novel: Work) -> Found:
    model = novels.tags
    if novel.id not in novels.apparatus:
        found = found.plus(-_NO_STORY * np.isin(found.ids, novels.apparatus))
    found = _towards_form(model, found, is_essay(novel))
    if not novel.tags:
        return found
    sign = 1 if any(map(_FOR_CHILDREN.search, novel.tags)) else -1
    found = found.plus(sign * _RIGHT_FORM * _bearing(model, found, _FOR_CHILDREN))
    return found.plus(_SAME_TAGS * _aligned(model, found, tagged_alike(model, novel.tags)))


def _towards_form(model: TagModel, found: Found, wants_essays: bool) -> Found:
    """A story is meant unless an essay is: most catalogues do not tag a novel as one."""
    stories = _STORY_FORM * _bearing(model, found, _STORY) - _RIGHT_FORM * _bearing(model, found, _ESSAY)
    return found.plus(-stories / 2 if wants_essays else stories)


def is_essay(work: Work) -> bool:
    return any(map(_ESSAY.search, work.tags))


def called_short(model: TagModel, found: Found) -> NDArray[np.bool_]:
    return _bearing(model, found, _SHORT)


def _bearing(model: TagModel, found: Found, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
    index = model.index
    bears = np.zeros(len(index.works), np.float32)
    for tag in _matching(pattern, index.tag_set):
        bears[index.bearers(tag)] = 1
    return _aligned(model, found, bears) > 0


@functools.lru_cache(maxsize=32)
def _matching(pattern: re.Pattern[str], tags: frozenset[str]) -> list[str]:
    return list(filter(pattern.search, tags))


def _aligned(model: TagModel, found: Found, by_row: Scores) -> Scores:
    """From the tag model's rows to the search's; 0 for an untagged novel."""
    works = model.index.works
    by_work = np.zeros(works.max(initial=0) + 2, np.float32)
    by_work[works] = by_row
    return by_work.take(found.ids, mode="clip")
