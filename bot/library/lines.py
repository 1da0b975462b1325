"""The model of lines: for each kind of work and language, where each run of sounds occurs."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.library.engine import Engine, Training
from bot.library.search import KINDS, document_of, folded_in, shelves_of
from engines.search import LineIndex, fit_lines, fold_lines
from storage.rows import Work


@dataclass(frozen=True)
class LinesModel:
    shelves: dict[str, dict[str, LineIndex]]  # by kind, then by language


def _train(training: Training) -> LinesModel:
    model = LinesModel({})
    for works in shelves_of(training.catalogue):
        training.step(f"Indexing the lines of {len(works):,} {works[0].kind} ({works[0].lang})")
        model = _fold(training, model, works)
    return model


def _fold(training: Training, model: LinesModel, works: Sequence[Work]) -> LinesModel:
    def add(index: LineIndex | None, some: list[Work]) -> LineIndex:
        documents = list(map(document_of, some))
        if index is None:
            return fit_lines(documents, some[0].lang, training.corpus)
        return fold_lines(index, documents, training.corpus)

    return LinesModel(folded_in(model.shelves, works, add))


ENGINE = Engine("lines", LinesModel, _train, needs=KINDS, version=3, fold=_fold)
