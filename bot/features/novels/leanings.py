"""What novels' tags, genres and forms add to a search's scores, in its units: standard deviations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.searching import Found
from engines.tags import Form, TagModel, tagged_alike, tagged_as_meant
from engines.tags.genres import FOR_CHILDREN, genres, genres_named
from engines.tags.profiles import COLLECTIONS, ESSAYS, FRAGMENTS, SHORT_STORIES
from engines.vectors import top_k
from storage.rows import Work

_SAME_TAGS = 3.0
_SAME_GENRES = 1.5
_USUAL_LIKENESS, _ALIKE_ENOUGH = 0.5, 2.2  # of those two together
_TAG_MEANT = 1.3
_RIGHT_GENRE = 0.9  # times the logarithm of how much likelier than _NEUTRAL_GENRE it is
_NEUTRAL_GENRE, _LEAST_GENRE = 0.2, 0.05  # probabilities
_WRONG_AUDIENCE = 1.4
_BEST_MATCHES = 10
_COLLECTION = 1.0  # one of its many stories matches almost anything


def towards_wish(model: TagModel, found: Found, wish: str) -> Found:
    """Favours the genres that it names, and tags that mean what it does."""
    chances = by_work(model, found, model.facts.genres[:, genres_named(wish)]).astype(np.float32)
    evidence = _RIGHT_GENRE * np.log((chances + _LEAST_GENRE) / _NEUTRAL_GENRE).sum(axis=1)
    words = found.description.words if found.description else ()
    evidence += _TAG_MEANT * by_work(model, found, tagged_as_meant(model, words, found.vector))
    # No novel need use the name of its genre.
    rankings = tuple(
        (index, replace(ranking, absent=tuple(word for word in ranking.absent if not genres_named(word))))
        for index, ranking in found.rankings
    )
    return _given(replace(found, rankings=rankings), evidence)


def towards_form(model: TagModel, found: Found, wish: str) -> Found:
    """A whole story for adults is meant, unless the wish says otherwise."""
    found = _of_form(model, found, Form.ESSAY, bool(ESSAYS.search(wish)))
    if not FRAGMENTS.search(wish):
        found = _of_form(model, found, Form.FRAGMENT, False)
    if not COLLECTIONS.search(wish) and not SHORT_STORIES.search(wish):
        found = found.plus(-_COLLECTION * has_form(model, found, Form.COLLECTION))
    named = [genres()[number].id for number in genres_named(wish)]
    if FOR_CHILDREN in named:
        return found
    # A wish about an orphan girl is well met by children's books, as its best matches show.
    theirs = by_work(model, found, model.facts.genres[:, _for_children()])
    return _towards_audience(model, found, theirs[top_k(found.scores, _BEST_MATCHES)].mean() / 2)


def towards_novel(model: TagModel, found: Found, novel: Work, is_steered: bool) -> Found:
    """Favours its form, audience, genres and tags. Where a change is wanted, being alike enough will do."""
    if (row := model.index.row_of(novel.id)) is None:
        return towards_form(model, found, "")
    form, own = Form(int(model.facts.forms[row])), model.facts.genres[row].astype(np.float32)
    found = _of_form(model, found, Form.ESSAY, Form.ESSAY in form)
    found = _of_form(model, found, Form.FRAGMENT, False)
    found = _towards_audience(model, found, own[_for_children()])
    own[_for_children()] = 0
    same_genres = np.minimum(model.facts.genres @ own, 1)
    leaning = _SAME_TAGS * tagged_alike(model, novel.tags) + _SAME_GENRES * same_genres
    if Form.COLLECTION not in form:
        found = found.plus(-_COLLECTION * has_form(model, found, Form.COLLECTION))
    enough = min(_ALIKE_ENOUGH, leaning.max())
    evidence = np.minimum(leaning, enough) - enough / 2 if is_steered else leaning - _USUAL_LIKENESS
    return _given(found, by_work(model, found, evidence))


def without_genres(model: TagModel, found: Found, exclude: Sequence[str]) -> Found:
    """A genre goes by its own name: "horror" leaves it out, but "ghosts" only the novels that have them."""
    for term in exclude:
        for number in genres_named(term):
            if any(term.lower() in name.lower() for name in genres()[number].names.values()):
                found = found.where(by_work(model, found, model.facts.genres[:, number]) < _NEUTRAL_GENRE)
    return found


def has_form(model: TagModel, found: Found, form: Form) -> NDArray[np.bool_]:
    return np.asarray(by_work(model, found, model.facts.forms) & form.value, bool)


def by_work(model: TagModel, found: Found, by_row: NDArray[Any]) -> NDArray[Any]:
    """From the tag model's rows to the search's; zero for a novel that it has yet to learn."""
    padded = np.concatenate([by_row, np.zeros((1, *by_row.shape[1:]), by_row.dtype)])
    return np.asarray(padded[model.index.rows_of(found.ids)])


def _given(found: Found, log_odds: NDArray[np.floating]) -> Found:
    """Unlike a preference, evidence also tells whether a novel fits at all, whatever its opening says."""
    raised = found.closeness * np.exp(log_odds)
    return replace(found.plus(log_odds), closeness=raised / (raised + 1 - found.closeness))


def _of_form(model: TagModel, found: Found, form: Form, wanted: bool) -> Found:
    """Only those with the form, or without it, unless that leaves none."""
    narrowed = found.where(has_form(model, found, form) == wanted)
    return narrowed if narrowed.allowed.any() else found


def _towards_audience(model: TagModel, found: Found, for_children: float) -> Found:
    theirs = by_work(model, found, model.facts.genres[:, _for_children()])
    return found.plus(-_WRONG_AUDIENCE * np.abs(theirs.astype(np.float32) - for_children))


def _for_children() -> int:
    return [genre.id for genre in genres()].index(FOR_CHILDREN)
