"""The points that reviewers make: a subject and a side, with the sentences that say so."""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.index import Rows
from engines.opinions.model import OpinionModel, Shelf, Statements
from engines.opinions.one_liners import Utterances
from engines.opinions.polarity import Polarity
from engines.opinions.remarks import GENERAL, Remark, Span, letter_offsets
from engines.text.tokens import Corpus, Pos, Token

# In letters. A shorter passage says too little to quote, and a longer one is read by nobody.
_SHORTEST = {"ja": 6, "en": 15, "de": 15}
_BEST_LENGTH = {"ja": 26, "en": 55, "de": 55}
_LONGEST = {"ja": 80, "en": 140, "de": 140}
_VAGUE_SHARE = 0.6  # of the best length, under which a passage must name what it judges
_NEEDS_CONTEXT = frozenset('()"/:*「」『』“”„=>?')
_CONNECTIVES = frozenset(
    """and but so also then he she they which who that because when as with if is was are has
    aber und auch denn er sie dass daß weil wenn wie was wer da oder sondern um ist war hat sind wird
    しかし でも です また そして ただ だ それ その""".split()
)
_OF_GOODS = ("taste", "battery", "durability", "comfort", "ease")  # of a film or book, a figure of speech
# Support is the classifier's log odds for a passage's side, through arcsinh. The least that will do:
_SUPPORT_WITH_STARS = -0.1  # where the review's stars agree
_SUPPORT_AGAINST_STARS = 0.6
_FULL_SUPPORT = 1.5  # more makes no better quotation
_CLOSEST_GAP = 3  # tokens between a word of opinion and the noun that names its subject
# A quotation's merit is its support and this, with each gain and cost that applies.
_BASE_MERIT = 2.0
_HEADLINE_GAIN = 0.4  # there the reviewer sums up
_CLAUSE_COST = 0.7
_GENERAL_COST = 1.0  # it names no subject
_CONNECTIVE_COST = 0.7
_FEWEST_TO_COMPARE = 5  # reviews of a language
_FEWEST_TO_STAND_OUT = 3  # reviews that make a point
_SIGNIFICANT = 1.96  # standard errors


class Quote(NamedTuple):
    """Where one review makes a point."""

    lang: str
    review: int  # its id
    subject: str
    side: Polarity
    span: Span  # for `passage`, in the review's whole text
    is_whole: bool  # a sentence, and not a clause of one
    merit: float  # 0 where it is unfit to quote


class Point(NamedTuple):
    """Praise or blame for one subject of the word lists, such as "story" or "suspense"."""

    subject: str
    side: Polarity
    quotes: list[Quote]  # the best first

    def reviews(self, lang: str | None = None) -> list[int]:
        """Those that make the point, in one language or in all."""
        return list(dict.fromkeys(quote.review for quote in self.quotes if lang in (None, quote.lang)))


class Difference(NamedTuple):
    """The readers of `lang` are more often positive than those of `other`, or more often make a point."""

    lang: str
    other: str = ""
    point: Point | None = None


class _Passage(NamedTuple):
    """A sentence or clause with its words of opinion, which all take one side."""

    row: int
    tokens: Span
    letters: Span
    is_whole: bool
    remarks: list[Remark]
    merit: float  # by its form alone


def read_statements(
    texts: Utterances, polarities: NDArray[np.int8], media: Sequence[str], classifier: Classifier | None
) -> Statements:
    """The passages that praise or blame, where the word lists, the classifier and the stars bear it out."""
    passages = [passage for row in range(len(polarities)) for passage in _passages(texts, row)]
    evidence = np.zeros(len(passages))
    if classifier and passages:
        ids = [texts.corpus.row(passage.row)[slice(*passage.tokens)] for passage in passages]
        evidence = np.arcsinh(classifier.evidence(Corpus.of_rows(texts.corpus.types, ids)))
    found = []
    for passage, leaning in zip(passages, evidence.tolist(), strict=True):
        sign = math.copysign(1, passage.remarks[0].weight)
        side, support = Polarity.POSITIVE if sign > 0 else Polarity.NEGATIVE, sign * leaning
        stars_agree, is_a_work = polarities[passage.row] in (side, Polarity.NEUTRAL), bool(media[passage.row])
        for subject in _subjects(passage.remarks, support, stars_agree, is_a_work):
            # "A wonderful solution." Of what?
            is_vague = subject == GENERAL and all(remark.gap is None for remark in passage.remarks)
            is_vague &= passage.letters[1] - passage.letters[0] < _BEST_LENGTH[texts.lang] * _VAGUE_SHARE
            merit = max(passage.merit + min(support, _FULL_SUPPORT) - _GENERAL_COST * (subject == GENERAL), 0)
            merit *= passage.merit > 0 and not (is_vague and is_a_work)
            found.append((passage.row, subject, side, passage.letters, passage.is_whole, merit))
    types = np.int32, np.str_, np.int8, np.int32, np.bool_, np.float32
    columns: list[Any] = [np.array([row[column] for row in found], kind) for column, kind in enumerate(types)]
    statements = Statements(*columns)
    return statements._replace(spans=statements.spans.reshape(-1, 2))


def _subjects(remarks: list[Remark], support: float, stars_agree: bool, is_a_work: bool) -> list[str]:
    """What a passage surely judges. Words of opinion also retell plots and judge other works."""
    named = [remark for remark in remarks if remark.gap is not None and remark.gap <= _CLOSEST_GAP]
    strong = [remark for remark in remarks if abs(remark.weight) == 1]
    unfit = {GENERAL, *(_OF_GOODS if is_a_work else ())}
    if not stars_agree:
        subjects = {remark.subject for remark in named if remark in strong}
        return sorted(subjects - unfit) if support >= _SUPPORT_AGAINST_STARS else []
    subjects = {remark.subject for remark in named + strong if remark in named or remark.gap is None}
    return (sorted(subjects - unfit) or [GENERAL]) if support >= _SUPPORT_WITH_STARS else []


def _passages(texts: Utterances, row: int) -> Iterator[_Passage]:
    tokens, found, lang = texts.corpus.tokens(row), texts.remarks[row], texts.lang
    judged = [remark for remark in found.remarks if not remark.hoped]
    offsets, starts = letter_offsets(tokens), [remark.span[0] for remark in judged]
    headline_end = next(place for place, token in enumerate(tokens, 1) if token.pos is Pos.BREAK)

    def passage(span: Span, is_whole: bool, remarks: list[Remark]) -> _Passage:
        first, end = span
        is_torn = any(headline_end < edge < len(tokens) and _is_wrapped(tokens, edge) for edge in span)
        merit = 0 if is_torn else _merit(tokens[first:end], offsets[end] - offsets[first], is_whole, lang)
        merit += _HEADLINE_GAIN * (merit > 0 and end <= headline_end)
        return _Passage(row, span, (offsets[first], offsets[end]), is_whole, remarks, merit)

    for first, end in found.sentences:
        remarks = judged[bisect.bisect_left(starts, first) : bisect.bisect_left(starts, end)]
        if tokens[end - 1].surface == "?":
            continue
        if (own := _one_sided(remarks)) and not any(remark.conceded for remark in remarks):
            yield passage((first, end), True, own)
        for clause, group in itertools.groupby(remarks, lambda remark: remark.clause):
            if clause != (first, end - 1) and (own := _one_sided(list(group))):
                yield passage(clause, False, own)


def _one_sided(remarks: list[Remark]) -> list[Remark]:
    """Those on the side of the strong ones; none unless there are strong ones, all on one side."""
    sides = {remark.weight for remark in remarks if abs(remark.weight) == 1}
    return (
        [remark for remark in remarks if math.copysign(1, remark.weight) in sides] if len(sides) == 1 else []
    )


def _is_wrapped(tokens: Sequence[Token], edge: int) -> bool:
    """Whether a line breaks here in mid-sentence."""
    last = tokens[edge - 2]
    is_closed = last.pos in (Pos.SYMBOL, Pos.BREAK) or last.detail.startswith(
        ("助動詞", "形容詞", "助詞-終助詞")
    )
    return tokens[edge - 1].pos is Pos.BREAK and (not is_closed or last.surface in ",、")


def _merit(tokens: Sequence[Token], letters: int, is_whole: bool, lang: str) -> float:
    """Highest for a sentence of middling length that stands by itself."""
    if not _SHORTEST[lang] <= letters <= _LONGEST[lang] or any(t.surface in _NEEDS_CONTEXT for t in tokens):
        return 0
    opens_with_a_link = tokens[0].surface.lower() in _CONNECTIVES
    if tokens[0].pos is Pos.SYMBOL or (opens_with_a_link and not is_whole):
        return 0
    if lang == "ja" and tokens[0].detail.startswith(("助詞", "助動詞")):
        return 0
    costs = _CLAUSE_COST * (not is_whole) + _CONNECTIVE_COST * opens_with_a_link
    return _BASE_MERIT - costs - abs(math.log(letters / _BEST_LENGTH[lang]))


def quotes(model: OpinionModel, rows: Mapping[str, Rows]) -> list[Quote]:
    """All the praise and blame in these rows of each language's shelf, the most quotable first."""
    found = []
    for lang, chosen in rows.items():
        shelf = model.languages[lang].shelf
        wanted = np.flatnonzero(np.isin(shelf.statements.rows, chosen))
        columns = (column[wanted].tolist() for column in shelf.statements)
        for row, subject, side, (first, end), is_whole, merit in zip(*columns, strict=True):
            review = int(shelf.ids[row])
            found.append(Quote(lang, review, subject, Polarity(side), (first, end), is_whole, merit))
    return sorted(found, key=lambda quote: -quote.merit)


def points(said: Sequence[Quote]) -> list[Point]:
    """`quotes` that name a subject, by subject and side; the point that most reviews make comes first."""
    grouped: defaultdict[tuple[str, Polarity], list[Quote]] = defaultdict(list)
    for quote in said:
        grouped[quote.subject, quote.side].append(quote)
    made = [Point(subject, side, own) for (subject, side), own in grouped.items() if subject != GENERAL]
    return sorted(made, key=lambda point: -len(point.reviews()))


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
    tallies = np.array([[len(point.reviews(lang)) for lang in sizes] for point in made]).reshape(
        -1, len(sizes)
    )
    for column, lang in enumerate(sizes):
        own, others = tallies[:, column], tallies.sum(axis=1) - tallies[:, column]
        excesses = [
            (_excess(own[row], own.sum(), others[row], others.sum()), row)
            for row in np.flatnonzero(own >= _FEWEST_TO_STAND_OUT)
        ]
        excess, row = max(excesses, default=(0, 0))
        if excess > _SIGNIFICANT:
            found.append(Difference(lang, point=made[int(row)]))
    return found


def _excess(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """The z score of one share above another."""
    pooled = (hits + other_hits) / (size + other_size)
    if not other_size or pooled in (0, 1):
        return 0
    return (hits / size - other_hits / other_size) / math.sqrt(
        pooled * (1 - pooled) * (1 / size + 1 / other_size)
    )
