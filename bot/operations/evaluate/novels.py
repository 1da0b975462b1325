"""The experiment of Yamazaki and Satoh (their tables 1 to 7), on authors that training never saw."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bot.charts.novels import tag_map
from bot.core.errors import OperatorError
from bot.core.reply import Chart
from bot.library.library import Library
from bot.library.novels import SITE_TAGS, as_novel
from bot.library.vectors import cached_encoding
from bot.operations.evaluate.findings import Findings, Table
from engines.tags import Novel, TagIndex, experiment, fit
from engines.tags.experiment import COMMONEST, DEFAULT, OFFERED, PLAIN, TAGS, Answers, method_name
from engines.tags.paper import METHOD_A, PATTERNS, USUAL_ALPHA, USUAL_PATTERN
from engines.tags.settings import HANDFUL

OWN = "own tags"
_EXAMPLES = 5


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    tables: list[Table] = []
    charts: dict[str, Chart] = {}
    encode = cached_encoding(library)
    for lang in library.catalogue.languages("novels"):
        novels = [as_novel(work) for work in library.catalogue.works("novels", lang) if work.tags]
        train, test = experiment.split_by_author(novels)
        model = fit(
            train, encode, left_out=SITE_TAGS, patterns=[*PATTERNS], analyse=library.corpus, step=step
        )
        if not test or lang not in model.taggers:
            tables.append(Table(f"Novels ({lang})", (), (), "Too few authors or tags to hold any out."))
            continue
        step(f"tagging {len(test):,} held-out novels ({lang})")
        answers = experiment.answer(model, library.corpus([novel.text for novel in test], lang), lang, encode)
        tables += _tables(lang, model.index, test, answers, experiment.tag_lists(answers, model, lang))
        tables.append(_reliability(lang, answers, [novel.tags for novel in test]))
        charts |= _maps(lang, test[0], answers)
    if not charts:
        raise OperatorError("Too few tagged novels to evaluate: it takes several by each of several authors.")
    return Findings(tables, charts)


def _reliability(lang: str, answers: Answers, truths: Sequence[Sequence[str]]) -> Table:
    precision, coverage = experiment.offering(answers, truths)
    return Table(
        f"The default's scores as probabilities ({lang})",
        ("score", "tags", "mean score", "share right"),
        experiment.reliability(answers, truths),
        f"By default {coverage:.0%} of novels get a tag, and {precision:.0%} of those are right.",
    )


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
            [(method, *experiment.quality(index, given, truths)) for method, given in lists.items()],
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

    note = "The default's cosines are in its own space, and do not compare with Doc2Vec's."
    columns = ("method", *map(str, range(1, TAGS + 1)))
    return Table(title, columns, [(m, *means(m)) for m in methods], note if DEFAULT in methods else "")


def _matches(
    title: str, lists: Mapping[str, list[list[str]]], methods: Sequence[str], truths: Sequence[Sequence[str]]
) -> Table:
    counts = {method: experiment.right_counts(lists[method], truths) for method in methods}
    rows = [(method, sum(right), max(right), sum(map(bool, right))) for method, right in counts.items()]
    return Table(title, ("method", "matching tags", "most in a novel", "novels with a match"), rows)


def _intersections(
    title: str, index: TagIndex, test: Sequence[Novel], lists: Sequence[Sequence[str]]
) -> Table:
    groups = [group for size in (1, 2) for group in itertools.combinations(range(TAGS), size)]

    def count(tags: Sequence[str], group: Sequence[int]) -> int | str:
        return len(index.search(tags[rank] for rank in group)) if max(group) < len(tags) else "-"

    rows = [
        (novel.title, *(count(tags, group) for group in groups))
        for novel, tags in zip(test[:_EXAMPLES], lists, strict=False)
    ]
    return Table(title, ("novel", *("∩".join(str(rank + 1) for rank in group) for group in groups)), rows)


def _maps(lang: str, novel: Novel, answers: Answers) -> dict[str, Chart]:
    """The paper's figures 4 to 6, and the default's like them."""
    charts = {}
    for method, (given, *_) in answers.items():
        if method not in (PLAIN, OFFERED):
            name = "-".join(re.findall(r"[a-z0-9]+", method.lower()))
            tags = [suggestion.tag for suggestion in given.tags]
            charts[f"novels-{lang}-{name}"] = tag_map(
                f"A novel and its tags ({lang}); {method}", novel.title, tags, given.points()
            )
    return charts
