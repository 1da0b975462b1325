"""Search by meaning, judged by the catalogue's own tags, which it is not shown."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bot.library.library import Library
from bot.library.search import OEUVRE, document_of, index_of, shelves_of
from bot.operations.evaluate import lines
from bot.operations.evaluate.findings import Findings, Table
from engines.search import experiment
from engines.search.reading import Reading
from storage.rows import Work

MOST_TAGS, MOST_EXAMPLES = 60, 300

Row = list[str | int | float]


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    rows: list[Row] = []
    for works in shelves_of(library.catalogue):
        if any(work.tags for work in works):
            step(f"Searching {len(works):,} {works[0].kind} ({works[0].lang}) without their tags")
            rows += measure(library, works)
    columns = ("Works", "Asked for", "Queries", "Search", "tf-idf")
    note = (
        "A tag: the share of the first ten that bear it. A work: the share of the five most like it, by "
        f"other authors, that share a tag borne by at most {experiment.RARE_TAG:.0%} of the works."
    )
    tables = [Table("Finding works by their hidden tags", columns, rows, note)] if rows else []
    return Findings([*tables, *lines.evaluate(library, step).tables])


def measure(library: Library, works: Sequence[Work], examples: Sequence[int] | None = None) -> list[Row]:
    """`examples` are the rows of the works to ask with; by default a seeded sample."""
    name, tags = f"{works[0].kind} ({works[0].lang})", [work.tags for work in works]
    untagged = [replace(work, tags=()) for work in works]
    index, documents = index_of(library, untagged), list(map(document_of, untagged))
    baseline = experiment.tf_idf_scorer(index, Reading.of(documents, index.lang, library.corpus))
    rows: list[Row] = []
    if asked := experiment.tags_to_ask(tags, MOST_TAGS):
        ours = experiment.description_scorer(index, library.encoder.encode if library.encoder else None)
        shares = [experiment.tag_precision(score, tags, asked) for score in (ours, baseline)]
        rows.append([name, "A tag", len(asked), *shares])
    rare = experiment.rare_tags(tags)
    drawn = np.random.default_rng(0).permutation(len(works))[:MOST_EXAMPLES].tolist()
    if examples := [row for row in examples or drawn if rare[row]]:
        ours = experiment.example_scorer(index, OEUVRE.get(works[0].kind, 0.0))
        shares = [
            experiment.likeness_precision(score, documents, rare, examples) for score in (ours, baseline)
        ]
        rows.append([name, "A work", len(examples), *shares])
    return rows
