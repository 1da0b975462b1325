"""Yamazaki and Satoh, 「小説の特徴量を用いたオンライン小説の検索ワード推薦手法の提案」."""

from engines.tags.paper.methods import (
    METHOD_A,
    PATTERNS,
    USUAL_ALPHA,
    USUAL_PATTERN,
    PaperTagger,
    fit_paper_tagger,
    paper_labels,
)

__all__ = [
    "METHOD_A",
    "PATTERNS",
    "USUAL_ALPHA",
    "USUAL_PATTERN",
    "PaperTagger",
    "fit_paper_tagger",
    "paper_labels",
]
