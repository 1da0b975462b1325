"""One search for songs, novels and books: by a description, by an example, or by a remembered line.

    index = fit([Document(1, "Rain", "The day is cold, and dark, and dreary"), ...], "en", encoder.encode)
    ranking = by_description(index, read_query("a grey day", encoder.encode))
    best = index.ids[diversify(ranking.scores, index.authors, 5)]

Without an encoder (`encode=None`) it ranks by words alone.
"""

from engines.search.description import Description, read_query
from engines.search.evidence import Passage, best_passages, best_thoughts
from engines.search.example import by_example, steered
from engines.search.exclusion import mentions
from engines.search.fitting import fit, fold
from engines.search.lines import LineIndex, LineMatch, find_line, fit_lines, fold_lines
from engines.search.model import Document, Index
from engines.search.picking import diversify
from engines.search.query import by_description
from engines.search.ranking import Ranking, brevity
from engines.search.settings import GOOD, WEAK

__all__ = [
    "GOOD",
    "WEAK",
    "Description",
    "Document",
    "Index",
    "LineIndex",
    "LineMatch",
    "Passage",
    "Ranking",
    "best_passages",
    "best_thoughts",
    "brevity",
    "by_description",
    "by_example",
    "diversify",
    "find_line",
    "fit",
    "fit_lines",
    "fold",
    "fold_lines",
    "mentions",
    "read_query",
    "steered",
]
