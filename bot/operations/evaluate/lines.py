"""Finding the catalogue's own lines again, as a member would misremember them."""

from collections.abc import Callable

from bot.library.library import Library
from bot.library.search import document_of, shelves_of
from bot.operations.evaluate.findings import Findings, Table
from engines.search import experiment, fit_lines

MOST_LINES = 200


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    rows: list[list[str | int | float]] = []
    for works in shelves_of(library.catalogue):
        kind, lang, documents = works[0].kind, works[0].lang, list(map(document_of, works))
        if lines := list(experiment.remembered_lines(documents, lang, MOST_LINES)):
            step(f"Finding lines of {len(works):,} {kind} ({lang})")
            index, texts = fit_lines(documents, lang, library.corpus), {work.id: work.text for work in works}
            damaged = experiment.found_first(index, texts, [(one.line, one.damaged) for one in lines])
            in_kana = [(one.line, one.in_kana) for one in lines]
            by_sound = experiment.found_first(index, texts, in_kana) if lang == "ja" else ""
            rows.append([f"{kind} ({lang})", len(lines), damaged, by_sound])
    columns = ("Works", "Lines", "A word lost and a typo", "All in kana")
    return Findings([Table("Remembered lines", columns, rows, "The share whose first match has the line.")])
