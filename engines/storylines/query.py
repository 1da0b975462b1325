"""Where a draft could go next."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from engines.arrays import Floats, Ints, Mask
from engines.storylines.draft import Draft
from engines.storylines.images import best_image
from engines.storylines.lexicon import Turning, advice, mood_of
from engines.storylines.model import Storylines
from engines.storylines.paths import UNCLEAR
from engines.storylines.words import BYTE
from engines.text.legible import spelling
from engines.themes import THEMES
from engines.vectors import top_k, unit

_NEAREST = 30  # sequels, whose words are suggested
_WORDS = 5
_WORDS_SEARCHED = 40
_SYNONYM = 0.7  # the cosine from which a word only repeats another
_QUOTATIONS = 4  # candidates a direction, since some will be gone or already shown
_LEAST_FOR_A_TURN = 0.42  # the closeness to the draft of a quotation that shows another theme
_LEAST_FOR_STAYING = 0.65  # and of one that shows its own
_LEAST_CHANCE = 0.005  # anything less would be shown as 0%


class Direction(NamedTuple):
    """It turns to another theme, stays with the draft's, or leads up to that of the stanza after a gap."""

    kind: Literal["turn", "stay", "lead_up"]
    topic: int  # a theme in THEMES or UNCLEAR, or a topic of the paper's model
    words: list[str]
    sequels: list[int]  # rows of `Storylines.sequels` to quote, best first
    advice: dict[str, str]  # by language; empty where the kind and the topic say all
    image: str = ""  # the thing in the draft that the advice is about
    chance: float | None = None  # by the paper's model


def directions(
    model: Storylines, draft: Draft, allowed: Mask | None = None, bright: bool = False
) -> Iterator[Direction]:
    """Different ways on from the draft's first gap, or else its end, best first.

    `allowed` says which of `model.works` may be quoted. `bright` leaves out the sad and anxious ways.
    """
    near = _Neighbours(model, draft, allowed)
    said = {word for token in draft.lyrics.stanzas.corpus.types for word in (token.base, token.lemma)}

    def turn(kind: Literal["turn", "lead_up"], way: Turning) -> Direction:
        words = way.words.get(model.lang) or THEMES[way.theme].spellings.get(model.lang, ())
        words = [word for word in words if word not in said][:_WORDS]
        said.update(words)
        quotations = near.quotations(model.sequels.themes == way.theme, _LEAST_FOR_A_TURN)
        return Direction(kind, way.theme, words, quotations, way.advice)

    ways = [turn("lead_up", Turning(draft.ahead, {}, {}))] if draft.ahead != UNCLEAR else []
    ways += [turn("turn", way) for way in _turnings(draft) if not (bright and mood_of(way.theme) == "dark")]
    yield from ways[:2]
    image = best_image(model.words, draft.lyrics, model.lang)
    sentences = advice().get(draft.theme if draft.is_sure else None, advice()[None]).image if image else {}
    quotations = near.quotations(model.sequels.themes == draft.theme, _LEAST_FOR_STAYING)
    yield Direction("stay", draft.theme, near.words(said), quotations, sentences, image)
    yield from ways[2:]


def _turnings(draft: Draft) -> list[Turning]:
    """Advice for the draft's theme, then for any draft. Where that theme is in doubt, they alternate."""
    general = advice()[None].turnings
    fitting = next((advice()[one].turnings for one in (draft.theme, *draft.rivals) if one in advice()), [])
    if len(draft.path) - len(draft.lyrics.gaps) > 1:  # it is time to look ahead
        fitting = [*fitting[1:], *fitting[:1]]
    ways = [*fitting, *general] if draft.is_sure else [*fitting[:1], *general[1:2], *fitting, *general]
    by_theme: dict[int, Turning] = {}
    for way in sorted(ways, key=lambda way: way.theme in draft.path):
        by_theme.setdefault(way.theme, way)
    by_theme.pop(draft.ahead, None)
    return list(by_theme.values())


def directions_by_chain(model: Storylines, draft: Draft, allowed: Mask | None = None) -> Iterator[Direction]:
    """As `directions`, among the topics of the paper's model and by its transitions."""
    near, paths, sequels = _Neighbours(model, draft, allowed), model.paper_paths, model.sequels
    topics = paths.topics[paths.offsets[sequels.songs] + sequels.places]
    chances, _ = model.paper.predict(draft.lyrics.stanzas, draft.lyrics.gaps)
    for topic in top_k(chances, int((chances >= _LEAST_CHANCE).sum())).tolist():
        words, quotations = model.paper.top_words[topic][:_WORDS], near.quotations(topics == topic)
        yield Direction("turn", topic, words, quotations, {}, chance=float(chances[topic]))


class _Neighbours:
    """What followed the stanzas that are like a draft's."""

    def __init__(self, model: Storylines, draft: Draft, allowed: Mask | None) -> None:
        self._model, self._draft = model, draft
        sequels, gist = model.sequels, (draft.gist / BYTE).astype(np.float32)
        # Of the stanza before each sequel with the draft, and of the sequel itself.
        self._closeness: Floats = np.add(sequels.before, sequels.gists, dtype=np.float32) @ gist
        self._allowed = (model.works >= 0 if allowed is None else allowed)[sequels.songs]

    def _best(self, among: Mask, count: int) -> Ints:
        rows = np.flatnonzero(among & self._allowed)
        return rows[top_k(self._closeness[rows], count)]

    def quotations(self, showing: Mask, least: float = -np.inf) -> list[int]:
        """None is better than one that does not suit the draft."""
        return list(self._best(showing & (self._closeness >= least), _QUOTATIONS).tolist())

    def words(self, said: set[str]) -> list[str]:
        """Words near both the draft and what followed, of its theme if it has one; but no synonyms."""
        model, draft, space = self._model, self._draft, self._model.words
        followed = unit(model.sequels.gists[self._best(self._allowed, _NEAREST)].sum(axis=0, dtype=float))
        candidates: Ints = np.flatnonzero(space.suggestible)
        if draft.theme != UNCLEAR:
            of_theme = space.vocabulary.encode(THEMES[draft.theme].words[model.lang])
            candidates = of_theme[space.suggestible[of_theme]]
        vectors = space.vectors[candidates] / np.float32(BYTE)
        own = space.vocabulary.encode(map(spelling, draft.lyrics.stanzas.corpus.types))
        taken, words = space.vectors[own] / np.float32(BYTE), list[str]()
        for place in top_k(vectors @ (followed + draft.gist), _WORDS_SEARCHED):
            word = space.vocabulary.words[candidates[place]]
            if word not in said and (taken @ vectors[place] < _SYNONYM).all() and len(words) < _WORDS:
                words.append(word)
                taken = np.vstack([taken, vectors[place]])
        return words
