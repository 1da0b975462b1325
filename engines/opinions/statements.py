"""The points that reviewers make: a subject and a side, with the sentences that say so."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.index import Rows
from engines.opinions.model import OpinionModel, Shelf, Statements
from engines.opinions.one_liners import Utterances
from engines.opinions.polarity import Polarity
from engines.opinions.remarks import GENERAL, Remark, Span, letter_offsets
from engines.text.tokens import Corpus, Pos, Token

# In letters. A shorter sentence says too little to quote, and a longer one is read by nobody.
_SHORTEST = {"ja": 5, "en": 9, "de": 10}
_BEST_LENGTH = {"ja": 26, "en": 55, "de": 62}
_LONGEST = {"ja": 90, "en": 190, "de": 210}
_CLOSEST_GAP = 2  # tokens from its noun, within which a remark is believed against the review's stars
_BEST_MERIT = 3.0
_LEAST_MERIT = 0.01  # of a sentence that can be quoted at all
_MIXED_COST = 0.6  # for a sentence that also says the opposite
_NO_OPENERS = "んっゃゅょをー」)"  # a line that starts so was wrapped in mid-word
_TORN_COST = 1.2
_GAP_COST = 0.08  # for each token between a remark and its noun
_ODDITY_COST = 0.15  # for a name, a number or a bracket: such a sentence needs its context
_ODD_MARKS = frozenset('()"/:*「」')
_CONNECTIVES = frozenset(
    "but and so also then he she they aber und auch denn er しかし でも です また そして ただ".split()
)
_SUPPORT_GAIN = 0.3  # for the classifier's log odds on the sentence, through arcsinh
_LEAST_SUPPORT = -0.6
_FEWEST_TO_COMPARE = 4  # reviews of a language
_FEWEST_TO_STAND_OUT = 3  # reviews that make a point
_SIGNIFICANT = 1.96  # standard errors


class Quote(NamedTuple):
    """Where one review makes a point."""

    lang: str
    review: int  # its id
    sentence: Span  # for `passage`, in the review's whole text
    clause: Span
    merit: float


class Point(NamedTuple):
    """Praise or blame for one subject of the word lists, such as "story" or "suspense"."""

    subject: str
    side: Polarity
    quotes: list[Quote]  # one for each review that makes the point, the best first

    def made_in(self, lang: str) -> int:
        return sum(quote.lang == lang for quote in self.quotes)


class Difference(NamedTuple):
    """The readers of `lang` are more often positive than those of `other`, or more often make a point."""

    lang: str
    other: str = ""
    point: Point | None = None


class _Candidate(NamedTuple):
    row: int
    remark: Remark
    side: Polarity
    spans: list[list[int]]
    merit: float


def read_statements(
    texts: Utterances, polarities: NDArray[np.int8], classifier: Classifier | None
) -> Statements:
    """Each review's best sentence on each subject and side. The classifier must not flatly contradict it."""
    found = [
        each for row, stars in enumerate(polarities) for each in _candidates(texts, row, Polarity(stars))
    ]
    support = np.zeros(len(found))
    if classifier and found:
        clauses = [texts.corpus.row(each.row)[slice(*each.remark.sentence)] for each in found]
        evidence = classifier.evidence(Corpus.of_rows(texts.corpus.types, clauses))
        support = np.arcsinh(evidence) * np.sign([each.remark.weight for each in found])
    best: dict[tuple[int, str, Polarity], _Candidate] = {}
    for each, backing in zip(found, support.tolist(), strict=True):
        key = each.row, each.remark.subject, each.side
        weighed = each._replace(merit=each.merit and max(each.merit + _SUPPORT_GAIN * backing, _LEAST_MERIT))
        if (backing > _LEAST_SUPPORT or each.remark.conceded) and weighed.merit >= best.get(
            key, weighed
        ).merit:
            best[key] = weighed
    return Statements(
        np.array([each.row for each in best.values()], np.int32),
        np.array([each.remark.subject for each in best.values()], np.str_),
        np.array([each.side for each in best.values()], np.int8),
        np.array([each.spans for each in best.values()], np.int32).reshape(-1, 2, 2),
        np.array([each.merit for each in best.values()], np.float32),
    )


def _candidates(texts: Utterances, row: int, stars: Polarity) -> Iterator[_Candidate]:
    tokens, lang = texts.corpus.tokens(row), texts.lang
    offsets = letter_offsets(tokens)
    headline_end = next(place for place, token in enumerate(tokens, 1) if token.pos is Pos.BREAK)
    for (first, end), group in itertools.groupby(texts.remarks[row].remarks, lambda remark: remark.sentence):
        remarks = list(group)
        if tokens[end - 1].surface == "?":
            continue
        praise, size = sum(remark.weight > 0 for remark in remarks), offsets[end] - offsets[first]
        is_mixed, is_quotable = 0 < praise < len(remarks), _SHORTEST[lang] <= size <= _LONGEST[lang]
        merit = (
            _quotability(tokens[first:end], size, lang) - (_MIXED_COST if is_mixed else 0)
            if is_quotable
            else 0
        )
        is_quotable = is_quotable and not (lang == "ja" and tokens[first].surface[0] in _NO_OPENERS)
        if is_quotable and any(_is_torn(tokens, edge, headline_end) for edge in (first, end)):
            merit -= _TORN_COST
        for remark in remarks:
            side = Polarity.POSITIVE if remark.weight > 0 else Polarity.NEGATIVE
            if _is_credible(remark, side, stars, is_mixed):
                spans = [[offsets[edge] for edge in span] for span in (remark.sentence, remark.clause)]
                own = merit - _GAP_COST * (remark.gap or 0) if is_quotable else 0
                yield _Candidate(row, remark, side, spans, own)


def _is_torn(tokens: Sequence[Token], edge: int, headline_end: int) -> bool:
    """Whether a line of the text breaks here in mid-sentence, as where the writer wrapped it by hand."""
    if not headline_end < edge < len(tokens) or tokens[edge - 1].pos is not Pos.BREAK:
        return False
    return tokens[edge - 2].pos not in (Pos.SYMBOL, Pos.BREAK) or tokens[edge - 2].surface in ",、"


def _quotability(sentence: Sequence[Token], size: int, lang: str) -> float:
    """Best for a sentence of middling length that stands by itself."""
    words = [token.surface.lower() for token in sentence]
    oddities = sum(token.pos in (Pos.NUMBER, Pos.PROPER) or token.surface in _ODD_MARKS for token in sentence)
    merit = _BEST_MERIT - abs(math.log(size / _BEST_LENGTH[lang])) / 2 - _ODDITY_COST * min(oddities, 4)
    return merit - _ODDITY_COST * 2 if words[0] in _CONNECTIVES else merit


def _is_credible(remark: Remark, side: Polarity, stars: Polarity, is_mixed: bool) -> bool:
    """Words of opinion also retell plots and judge other works. Stars that agree speak for them."""
    is_strong = abs(remark.weight) == 1
    is_close = remark.gap is not None and remark.gap <= _CLOSEST_GAP
    if stars not in (side, Polarity.NEUTRAL):
        return is_strong and is_close and (remark.conceded or not is_mixed)
    return (is_strong or is_close) and not (remark.conceded and stars == side)


def points(model: OpinionModel, rows: Mapping[str, Rows]) -> list[Point]:
    """What these rows of each language's shelf say, the point that most reviews make first.

    Praise and blame that name no reason have the subject "general".
    """
    quotes: defaultdict[tuple[str, int], list[Quote]] = defaultdict(list)
    for lang, chosen in rows.items():
        shelf = model.languages[lang].shelf
        wanted = np.flatnonzero(np.isin(shelf.statements.rows, chosen))
        columns = shelf.ids[shelf.statements.rows], *shelf.statements[1:]
        listed = (column[wanted].tolist() for column in columns)
        for review, subject, side, spans, merit in zip(*listed, strict=True):
            sentence, clause = map(tuple, spans)
            quotes[subject, side].append(Quote(lang, review, sentence, clause, merit))
    made = [
        Point(subject, Polarity(side), sorted(said, key=lambda quote: -quote.merit))
        for (subject, side), said in quotes.items()
    ]
    return sorted(made, key=lambda point: (-len(point.quotes), -point.quotes[0].merit, point.subject))


def verdicts(shelf: Shelf, rows: Rows) -> list[int]:
    """How many of these rows are positive, neutral and negative."""
    counts: list[int] = np.bincount(shelf.polarities[rows], minlength=len(Polarity)).tolist()
    return counts


def differences(counts: Mapping[str, Sequence[int]], made: Sequence[Point]) -> list[Difference] | None:
    """Where the languages part by more than chance, given their `verdicts`; None where too few could tell.

    Points are compared as shares of all that a language's reviewers say, since some write more than others.
    """
    sizes = {lang: sum(counted) for lang, counted in counts.items() if sum(counted) >= _FEWEST_TO_COMPARE}
    if len(sizes) < 2:
        return None
    positive = {lang: counts[lang][Polarity.POSITIVE] for lang in sizes}
    coolest, *_, warmest = sorted(sizes, key=lambda lang: positive[lang] / sizes[lang])
    found = []
    if _excess(positive[warmest], sizes[warmest], positive[coolest], sizes[coolest]) > _SIGNIFICANT:
        found.append(Difference(warmest, coolest))
    made = [point for point in made if point.subject != GENERAL]
    tallies = np.array([[point.made_in(lang) for lang in sizes] for point in made]).reshape(-1, len(sizes))
    for column, lang in enumerate(sizes):
        own, others = tallies[:, column], tallies.sum(axis=1) - tallies[:, column]
        excesses = [
            (_excess(own[row], own.sum(), others[row], others.sum()), row)
            for row in np.flatnonzero(own >= _FEWEST_TO_STAND_OUT)
        ]
        excess, row = max(excesses, default=(0, 0))
        if excess > _SIGNIFICANT:
            found.append(Difference(lang, point=made[row]))
    return found


def _excess(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """The z score of one share above another."""
    pooled = (hits + other_hits) / (size + other_size)
    if not other_size or pooled in (0, 1):
        return 0
    return (hits / size - other_hits / other_size) / math.sqrt(
        pooled * (1 - pooled) * (1 / size + 1 / other_size)
    )
