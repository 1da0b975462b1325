"""Hattori, Fujita and Aoyama's method: four features, a graph index of each, and their fusion."""

from engines.books.paper.features import PaperIndex, fit_paper
from engines.books.paper.thesaurus import Thesaurus, build_thesaurus

__all__ = ["PaperIndex", "Thesaurus", "build_thesaurus", "fit_paper"]
