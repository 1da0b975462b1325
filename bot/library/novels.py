"""The catalogue's novels: their tags, and how long each takes to read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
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
APPARATUS = re.compile(
    r"序文?$|序に|[「』」]序|自序|はしがき|まえがき|あとがき|後記|跋|解説|解題|年譜|目次|遺書|口上|広告|書簡|選評|寸評|研究$"
    r"|\b(?:preface|index of|bibliography|quotations from|quotes and images)\b"
    r"|第[二三四五六七八九十]+回|\b(?:part|vol\.?|volume) (?:[2-9]|ii+|iv)\b",
    re.I,
)


class ReadingTime(NamedTuple):
    minutes: float  # of the text that the catalogue has
    whole: bool  # False where that is only an opening, or none at all


@dataclass(frozen=True)
class Novels:
    tags: tags.TagModel
    cuts: dict[str, int]  # by language, where texts were cut to their openings: the length that shows it
    apparatus: NDArray[
        np.int64
    ]  # works that their titles show to be prefaces, later instalments and the like
    minutes: NDArray[np.float32]  # this and `whole` are indexed by catalogue number
    whole: NDArray[np.bool_]


def reading_time(model: Novels | None, work: Work) -> ReadingTime:
    return _time(model.cuts if model else {}, work.lang, len(work.text))


def as_novel(work: Work) -> tags.Novel:
    return tags.Novel(work.id, work.title, excerpt(work.body, work.lang), work.tags, work.creator, work.lang)


def _time(cuts: dict[str, int], lang: str, characters: int) -> ReadingTime:
    minutes = characters / (_JAPANESE_A_MINUTE if lang == "ja" else _OTHER_A_MINUTE)
    return ReadingTime(minutes, 0 < characters < cuts.get(lang, np.inf))


def _cut_length(lengths: Sequence[int]) -> int | None:
    limit = int(_AT_THE_LIMIT * max(lengths))
    is_cut = sum(length >= limit for length in lengths) >= max(_CUT_SHARE * len(lengths), _FEWEST_CUT)
    return limit if limit and is_cut else None


def _timed(model: Novels, lengths: Iterable[tuple[int, str, int]]) -> Novels:
    """With the times of these novels, each given as its number, language and characters."""
    times = {number: _time(model.cuts, lang, characters) for number, lang, characters in lengths}
    # The last place stays unknown, for every number beyond those present.
    room = (0, max(max(times, default=0) + 2 - len(model.minutes), 0))
    minutes, whole = np.pad(model.minutes, room), np.pad(model.whole, room)
    for number, time in times.items():
        minutes[number], whole[number] = time
    return replace(model, minutes=minutes, whole=whole)


def _train(training: Training) -> Novels:
    catalogue, novels, lengths, cuts, apparatus = training.catalogue, [], [], {}, []
    for lang in catalogue.languages("novels"):
        for work in catalogue.works("novels", lang):
            lengths.append((work.id, lang, len(work.text)))
            if APPARATUS.search(work.title):
                apparatus.append(work.id)
            if work.tags:
                novels.append(as_novel(work))
        if cut := _cut_length([length for _, its_lang, length in lengths if its_lang == lang]):
            cuts[lang] = cut
    if not novels:
        training.step("no novel has tags, so none can be suggested; a `tags` column would give them")
    model = tags.fit(
        novels,
        cached_encoding(training.library),
        left_out=SITE_TAGS,
        patterns=list(PATTERNS) if training.paper else [],
        seed=training.seed,
        analyse=training.corpus,
        step=training.step,
    )
    untimed = Novels(model, cuts, np.array(apparatus, np.int64), np.zeros(0, np.float32), np.zeros(0, bool))
    return _timed(untimed, lengths)


def _fold(training: Training, model: Novels, works: Sequence[Work]) -> Novels:
    others = np.setdiff1d(model.apparatus, [work.id for work in works])
    apparatus = np.append(others, [work.id for work in works if APPARATUS.search(work.title)]).astype(
        np.int64
    )
    folded = replace(model, tags=tags.fold(model.tags, [*map(as_novel, works)]), apparatus=apparatus)
    return _timed(folded, ((work.id, work.lang, len(work.text)) for work in works))


def _warm(model: Novels) -> None:
    index = model.tags.index
    index.row_of(0)
    for lang, tagger in model.tags.taggers.items():
        index.bearers(tagger.tags[0])
        tags.read_text(model.tags, tagger.tags[0], lang)


ENGINE = Engine(
    "novels",
    Novels,
    _train,
    needs=("novels",),
    builds_on=("search",),
    slow_paper=True,
    uses_encoder=True,
    warm=_warm,
    fold=_fold,
)
