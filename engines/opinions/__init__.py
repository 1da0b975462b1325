"""Sentiment and opinion mining in Japanese, English and German, after Sadamitsu, Norimatsu and Fukutomi."""

from engines.opinions.fitting import fit, fold
from engines.opinions.model import OpinionModel, Review
from engines.opinions.one_liners import LANGUAGES
from engines.opinions.paper.summary import summarise
from engines.opinions.polarity import Polarity
from engines.opinions.query import Verdict, judge, judge_by_paper, language_of, opinion_phrases, points_made
from engines.opinions.remarks import GENERAL, Focus, passage, read_focus
from engines.opinions.searching import Found, Hits, narrow, search
from engines.opinions.statements import Point, Quote, differences, points, quotes, verdicts

__all__ = [
    "GENERAL",
    "LANGUAGES",
    "Focus",
    "Found",
    "Hits",
    "OpinionModel",
    "Point",
    "Polarity",
    "Quote",
    "Review",
    "Verdict",
    "differences",
    "fit",
    "fold",
    "judge",
    "judge_by_paper",
    "language_of",
    "narrow",
    "opinion_phrases",
    "passage",
    "points",
    "points_made",
    "quotes",
    "read_focus",
    "search",
    "summarise",
    "verdicts",
]
