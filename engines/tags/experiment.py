"""How well tags meet the paper's three demands (fit, no repeats, narrowing), on held-out authors."""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from engines.tags.index import TagIndex
from engines.tags.model import TagModel
from engines.tags.paper import METHOD_A
from engines.tags.query import read_tokens, suggest, worth_offering
from engines.tags.settings import HANDFUL
from engines.tags.suggestions import Suggestions
from engines.tags.words import Encode, Novel
from engines.text.tokens import Corpus

TAGS = 5
DEFAULT, PLAIN, OFFERED, COMMONEST = "default", "default, plain top five", "offered", "commonest tags"

_ALPHAS = (0.1, 0.5, 0.9)
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 1000
_BANDS = (0, 0.1, 0.2, 0.35, 0.5, 0.7, 1)
_NAME_PART = re.compile(r"[^\W_]+")

Answers = dict[str, list[Suggestions]]  # by method, then by novel


class Quality(NamedTuple):
    right: float  # suggested tags that the novel bears, a novel
    near_duplicates: float  # pairs, a novel
    narrowing: float  # the share of pairs that leave from one novel to a handful
    empty: float  # the share of pairs that leave none


def are_near_duplicates(index: TagIndex, one: str, other: str) -> bool:
    """Half of their novels are shared (Jaccard), or one name's words are all in the other."""
    shared = len(index.search([one, other]))
    either = len(index.bearers(one)) + len(index.bearers(other)) - shared
    first, second = (set(_NAME_PART.findall(tag.casefold())) for tag in (one, other))
    return 2 * shared >= either or first <= second or second <= first


def quality(
    index: TagIndex, suggested: Sequence[Sequence[str]], truths: Sequence[Collection[str]]
) -> Quality:
    pairs = [pair for tags in suggested for pair in itertools.combinations(sorted(tags), 2)]
    judged = {pair: (len(index.search(pair)), are_near_duplicates(index, *pair)) for pair in set(pairs)}
    sizes, repeats = np.array([judged[pair] for pair in pairs]).reshape(-1, 2).T
    return Quality(
        right=float(np.mean(right_counts(suggested, truths))),
        near_duplicates=float(repeats.sum() / len(suggested)),
        narrowing=float(((sizes > 0) & (sizes <= HANDFUL)).sum() / max(len(pairs), 1)),
        empty=float((sizes == 0).sum() / max(len(pairs), 1)),
    )


def right_counts(suggested: Sequence[Sequence[str]], truths: Sequence[Collection[str]]) -> list[int]:
    return [sum(tag in truth for tag in tags) for tags, truth in zip(suggested, truths, strict=True)]


def method_name(pattern: str, alpha: float) -> str:
    return f"A, pattern {pattern}" if alpha == METHOD_A else f"B, pattern {pattern}, α={alpha}"


def split_by_author(novels: Sequence[Novel]) -> tuple[list[Novel], list[Novel]]:
    """About a fifth held out, an author at a time. A novel with no author stands alone."""
    by_author: dict[str | int, list[Novel]] = defaultdict(list)
    for novel in novels:
        by_author[novel.author or novel.id].append(novel)
    groups = list(by_author.values())
    random.Random(0).shuffle(groups)
    wanted = min(_HELD_OUT_SHARE * len(novels), _MOST_HELD_OUT)
    train: list[Novel] = []
    test: list[Novel] = []
    for group in groups:
        (test if len(test) < wanted and len(test) + len(group) <= 1.5 * wanted else train).extend(group)
    random.Random(0).shuffle(test)
    return train, test


def answer(model: TagModel, texts: Corpus, lang: str, encode: Encode | None = None) -> Answers:
    """Every method's tags for each text. `OFFERED` are those of the default that a member would be shown."""
    answers: Answers = defaultdict(list)
    for tokens in map(texts.tokens, range(len(texts))):
        reading = read_tokens(model, tokens, lang, encode)
        default = suggest(reading, TAGS)
        answers[DEFAULT].append(default)
        answers[OFFERED].append(default._replace(tags=worth_offering(reading, default.tags)))
        answers[PLAIN].append(suggest(reading, TAGS, plain=True))
        for pattern, paper in reading.tagger.papers.items():
            words = paper.words_of(tokens)
            vector = paper.vector_of(words)
            for alpha in (METHOD_A, *_ALPHAS):
                answers[method_name(pattern, alpha)].append(paper.suggest(words, vector, alpha, TAGS))
    return answers


def tag_lists(answers: Answers, model: TagModel, lang: str) -> dict[str, list[list[str]]]:
    """The five tags of each method for each novel, and the baseline's."""
    lists = {
        method: [[suggestion.tag for suggestion in given.tags] for given in all_given]
        for method, all_given in answers.items()
        if method != OFFERED
    }
    commonest = sorted(model.taggers[lang].tags, key=lambda tag: -len(model.index.bearers(tag)))[:TAGS]
    return lists | {COMMONEST: [commonest] * len(answers[DEFAULT])}


def offering(answers: Answers, truths: Sequence[Collection[str]]) -> tuple[float, float]:
    """The share of the tags offered that are right, and the share of the novels that are offered one."""
    offered = [[suggestion.tag for suggestion in given.tags] for given in answers[OFFERED]]
    precision = sum(right_counts(offered, truths)) / max(sum(map(len, offered)), 1)
    return precision, sum(map(bool, offered)) / len(offered)


def reliability(answers: Answers, truths: Sequence[Collection[str]]) -> list[tuple[str, int, float, float]]:
    """For each band of the default's scores: its tags, their mean score, and the share that are right."""
    pairs = zip(answers[DEFAULT], truths, strict=True)
    scores, right = np.array([(s.score, s.tag in truth) for given, truth in pairs for s in given.tags]).T
    return [
        (f"{low}-{high}", int(band.sum()), float(scores[band].mean()), float(right[band].mean()))
        for low, high in itertools.pairwise(_BANDS)
        if (band := (low < scores) & (scores <= high)).any()
    ]
