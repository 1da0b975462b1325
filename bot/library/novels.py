"""The catalogue's novels: their tags and genres, and how long each takes to read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.library.engine import Engine, Training
from bot.library.vectors import cached_encoding
from engines import tags
from engines.tags.paper import PATTERNS
from engines.tags.words import excerpt
from storage.rows import Work

# Narou makes authors tick these to zone a novel; they say nothing new to a reader.
SITE_TAGS = frozenset(
    {"R15", "R18", "ボーイズラブ", "ガールズラブ", "残酷な描写あり", "異世界転生", "異世界転移"}
)
_JAPANESE_A_MINUTE = 500  # characters, read silently
_OTHER_A_MINUTE = 1350  # characters: about 240 words
_AT_THE_LIMIT = 0.98  # of the longest text; a cut may fall at the last word or sentence before a limit
_CUT_SHARE = 0.2  # of the texts being at the limit, which whole ones never are
_FEWEST_CUT = 20


class ReadingTime(NamedTuple):
    minutes: float  # of the text that the catalogue has
    whole: bool  # False where that is only an opening, or none at all


@dataclass(frozen=True)
class Novels:
    tags: tags.TagModel
    cuts: dict[str, int]  # by language, where texts were cut to their openings: the length that shows it

    @cached_property
    def times(self) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """`ReadingTime`'s fields for each row of the tag model."""
        facts = self.tags.facts
        whole = facts.lengths > 0
        for lang, cut in self.cuts.items():
            whole &= (facts.langs != lang.encode()) | (facts.lengths < cut)
        return facts.lengths / np.where(facts.langs == b"ja", _JAPANESE_A_MINUTE, _OTHER_A_MINUTE), whole


def reading_time(model: Novels, work: Work) -> ReadingTime:
    minutes = len(work.text) / (_JAPANESE_A_MINUTE if work.lang == "ja" else _OTHER_A_MINUTE)
    return ReadingTime(minutes, 0 < len(work.text) < model.cuts.get(work.lang, np.inf))


def as_novel(work: Work) -> tags.Novel:
    text = excerpt(work.body, work.lang)
    return tags.Novel(work.id, work.title, text, work.tags, work.creator, work.lang, len(work.text))


def _train(training: Training) -> Novels:
    catalogue = training.catalogue
    langs = catalogue.languages("novels")
    model = tags.fit(
        (as_novel(work) for lang in langs for work in catalogue.works("novels", lang)),
        cached_encoding(training.library),
        left_out=SITE_TAGS,
        patterns=list(PATTERNS) if training.paper else [],
        seed=training.seed,
        analyse=training.corpus,
        step=training.step,
    )
    if not model.index.tags:
        training.step("no novel has tags, so none can be suggested; a `tags` column would give them")
    cuts = {lang: _cut_length(model.facts.lengths[model.facts.langs == lang.encode()]) for lang in langs}
    return Novels(model, {lang: cut for lang, cut in cuts.items() if cut})


def _cut_length(lengths: NDArray[np.int32]) -> int:
    """0 where the texts are whole."""
    limit = int(_AT_THE_LIMIT * lengths.max(initial=0))
    return limit if (lengths >= limit).sum() >= max(_CUT_SHARE * len(lengths), _FEWEST_CUT) else 0


def _fold(training: Training, model: Novels, works: Sequence[Work]) -> Novels:
    return replace(model, tags=tags.fold(model.tags, [*map(as_novel, works)]))


def _warm(model: Novels) -> None:
    for lang, tagger in model.tags.taggers.items():
        model.tags.index.bearers(tagger.tags[0])
        tags.suggest(tags.read_text(model.tags, tagger.tags[0], lang), 1)


ENGINE = Engine(
    "novels",
    Novels,
    _train,
    needs=("novels",),
    version=2,
    builds_on=("search",),
    slow_paper=True,
    uses_encoder=True,
    warm=_warm,
    fold=_fold,
)
