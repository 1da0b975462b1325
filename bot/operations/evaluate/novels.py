"""The experiment of Yamazaki and Satoh (their tables 1 to 7), on authors that training never saw."""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bot.charts.novels import tag_map
from bot.core.errors import OperatorError
from bot.core.reply import Chart
from bot.library.library import Library
from bot.library.novels import Novel, build, tagged_novels
from bot.operations.evaluate.findings import Findings, Table
from engines.tags.index import TagIndex
from engines.tags.measures import quality, right_counts
from engines.tags.model import Shelf
from engines.tags.paper import METHOD_A, PATTERNS, USUAL_ALPHA, USUAL_PATTERN
from engines.tags.selection import HANDFUL
from engines.tags.tagger import Suggestions
from engines.text.tokens import Token

TAGS = 5
DEFAULT, PLAIN, COMMONEST, OWN = "default", "default, plain top five", "commonest tags", "own tags"
_ALPHAS = (0.1, 0.5, 0.9)
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 1000
_EXAMPLES = 5

Answers = dict[str, list[Suggestions]]  # by method, then by novel


def method_name(pattern: str, alpha: float) -> str:
    return f"A, pattern {pattern}" if alpha == METHOD_A else f"B, pattern {pattern}, α={alpha}"


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    tables: list[Table] = []
    charts: dict[str, Chart] = {}
    for lang, novels in tagged_novels(library.catalogue).items():
        train, test = split_by_author(novels)
        model = build({lang: train}, library.corpus, list(PATTERNS), step=step) if train and test else None
        if model is None or lang not in model.shelves:
            tables.append(Table(f"Novels ({lang})", (), (), "Too few authors or tags to hold any out."))
            continue
        step(f"tagging {len(test):,} held-out novels ({lang})")
        corpus = library.corpus([novel.text for novel in test], lang)
        answers = answer(model.shelves[lang], [corpus.tokens(row) for row in range(len(test))])
        lists = tag_lists(answers, model.index, model.shelves[lang])
        tables += _tables(lang, model.index, test, answers, lists)
        charts |= _maps(lang, test[0], answers)
    if not charts:
        raise OperatorError("Too few tagged novels to evaluate: it takes several by each of several authors.")
    return Findings(tables, charts)


def split_by_author(novels: Sequence[Novel]) -> tuple[list[Novel], list[Novel]]:
    """About a fifth held out, an author at a time. A novel with no author stands alone."""
    by_author: dict[str | int, list[Novel]] = defaultdict(list)
    for novel in novels:
        by_author[novel.author or novel.work].append(novel)
    groups = list(by_author.values())
    random.Random(0).shuffle(groups)
    wanted = min(_HELD_OUT_SHARE * len(novels), _MOST_HELD_OUT)
    train: list[Novel] = []
    test: list[Novel] = []
    for group in groups:
        (test if len(test) < wanted and len(test) + len(group) <= 1.5 * wanted else train).extend(group)
    random.Random(0).shuffle(test)
    return train, test


def answer(shelf: Shelf, texts: Sequence[Sequence[Token]]) -> Answers:
    answers: Answers = defaultdict(list)
    for tokens in texts:
        bag = shelf.tagger.vocabulary.read(tokens)
        answers[DEFAULT].append(shelf.tagger.suggest(bag, TAGS))
        answers[PLAIN].append(shelf.tagger.suggest(bag, TAGS, plain=True))
        for pattern, paper in shelf.papers.items():
            words = paper.words_of(tokens)
            vector = paper.vector_of(words)
            for alpha in (METHOD_A, *_ALPHAS):
                answers[method_name(pattern, alpha)].append(paper.suggest(words, vector, alpha, TAGS))
    return answers


def tag_lists(answers: Answers, index: TagIndex, shelf: Shelf) -> dict[str, list[list[str]]]:
    """Each method's tags for each novel, and the baseline's."""
    lists = {
        method: [[s.tag for s in given.tags] for given in all_given] for method, all_given in answers.items()
    }
    commonest = sorted(shelf.tagger.tags, key=lambda tag: -len(index.bearers(tag)))[:TAGS]
    return lists | {COMMONEST: [commonest] * len(answers[DEFAULT])}


def _tables(
    lang: str, index: TagIndex, test: Sequence[Novel], answers: Answers, lists: Mapping[str, list[list[str]]]
) -> list[Table]:
    truths = [novel.tags for novel in test]
    of_a, of_b = ([method for method in answers if method.startswith(letter)] for letter in "AB")
    narrowed = {
        "Table 5": OWN,
        "Table 6": method_name(USUAL_PATTERN, METHOD_A),
        "Table 7": method_name(USUAL_PATTERN, USUAL_ALPHA),
        "As tables 5 to 7": DEFAULT,
    }
    every = {OWN: [list(tags[:TAGS]) for tags in truths], **lists}
    return [
        Table(
            f"The three demands ({lang}): {len(test):,} held-out novels, {len(index.works):,} trained on",
            (
                "method",
                "right of five",
                "near-duplicate pairs",
                f"pairs leaving 1-{HANDFUL}",
                "pairs leaving 0",
            ),
            [(method, *quality(index, given, truths)) for method, given in lists.items()],
            "No author is on both sides. Near-duplicates share half their novels, or their names nest.",
        ),
        _cosines(
            f"Table 1 ({lang}): mean cosine of novel and tag by rank, method A", answers, [*of_a, DEFAULT]
        ),
        _cosines(f"Table 2 ({lang}): the same for method B", answers, of_b),
        _matches(
            f"Table 3 ({lang}): matches with the novels' own tags, method A",
            lists,
            [*of_a, DEFAULT, COMMONEST],
            truths,
        ),
        _matches(f"Table 4 ({lang}): the same for method B", lists, of_b, truths),
        *(
            _intersections(
                f"{name} ({lang}): novels found by each tag and pair; {method}", index, test, every[method]
            )
            for name, method in narrowed.items()
            if method in every
        ),
    ]


def _cosines(title: str, answers: Answers, methods: Sequence[str]) -> Table:
    def means(method: str) -> list[float]:
        cosines = [[float(s.vector @ given.vector) for s in given.tags] for given in answers[method]]
        return list(map(float, np.mean(cosines, axis=0)))

    note = "The default's cosines are in its own space, and do not compare with Doc2Vec's." * (
        DEFAULT in methods
    )
    return Table(title, ("method", *map(str, range(1, TAGS + 1))), [(m, *means(m)) for m in methods], note)


def _matches(
    title: str, lists: Mapping[str, list[list[str]]], methods: Sequence[str], truths: Sequence[Sequence[str]]
) -> Table:
    counts = {method: right_counts(lists[method], truths) for method in methods}
    rows = [(method, sum(right), max(right), sum(map(bool, right))) for method, right in counts.items()]
    return Table(title, ("method", "matching tags", "most in a novel", "novels with a match"), rows)


def _intersections(
    title: str, index: TagIndex, test: Sequence[Novel], lists: Sequence[Sequence[str]]
) -> Table:
    groups = [group for size in (1, 2) for group in itertools.combinations(range(TAGS), size)]

    def count(tags: Sequence[str], group: Sequence[int]) -> int | str:
        return len(index.search(tags[rank] for rank in group)) if max(group) < len(tags) else "-"

    rows = [
        (novel.public_id, *(count(tags, group) for group in groups))
        for novel, tags in zip(test[:_EXAMPLES], lists, strict=False)
    ]
    return Table(title, ("novel", *("∩".join(str(rank + 1) for rank in group) for group in groups)), rows)


def _maps(lang: str, novel: Novel, answers: Answers) -> dict[str, Chart]:
    """The paper's figures 4 to 6, and the default's like them."""
    charts = {}
    for method, (given, *_) in answers.items():
        if method != PLAIN:
            name = "-".join(re.findall(r"[a-z0-9]+", method.lower()))
            tags = [suggestion.tag for suggestion in given.tags]
            charts[f"novels-{lang}-{name}"] = tag_map(
                f"A novel and its tags ({lang}); {method}", novel.title, tags, given.points()
            )
    return charts
