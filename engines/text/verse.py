"""Which lines of a song are verse, and which runs of them make a whole thought that can be quoted alone."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Pos, Token

Mask = NDArray[np.bool_]

# How surely a thought starts or ends at a line break.
BROKEN, DOUBTFUL, LIKELY, SURE = range(4)
MOST_LINES = 3


class _Widths(NamedTuple):
    """Letters in a thought."""

    least: int
    ample: int  # from here it needs no further line
    most: int


_WIDTHS = {"ja": _Widths(10, 16, 64), "en": _Widths(20, 36, 120)}
_PUNCTUATED = 0.3  # where this share of a text's lines end in a mark, a line without one runs on
_LONGEST_DATELINE = 12  # words

_ENCLOSING = frozenset("\"'“”‘’「」『』()[]〔〕〈〉《》_")
_OPENING, _CLOSING = frozenset("([〔【<〈"), frozenset(")]〕】>〉")
_NOTE_MARKS = frozenset("*※#註注")
_STOPS = frozenset(".!?。")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d|[一二][〇八九][〇一二三四五六七八九]{2}|明治|大正|昭和|平成|令和")
_NUMERAL = re.compile(r"[IVXL]+|其の?|その")

_EN_DANGLING = frozenset(
    """a an the and or but nor of to with from for as than that which whose if when while my your his
    their our thy its into upon at by like every i we they he she is are was were i'm i'll i've""".split()
)
_EN_CONTINUING = frozenset(
    """or nor of than that which whose whom who where till until unless because to into as like is are was
    were""".split()
)
_EN_LINKING = frozenset(
    """and but yet for so then with from in on at by through while thus therefore there such these when if
    though although since ere not""".split()
)
_JA_FINAL = frozenset("だ です ます けり なり たり ぬ ん む べし らむ けむ まい う よう ごとし 如し".split())
_JA_NOT_FINAL = frozenset(
    "のもとやないにで"
)  # at the end of a line the analyser takes these for final particles
_JA_VOLITION = re.compile(".+[おこごそとのぼもよろょせ]う")
_JA_LINKING = frozenset("其の 其れ 其処 そう 斯う 又 然し そして".split())


@dataclass(frozen=True)
class Verse:
    """One value for each line of a corpus, blank ones included."""

    widths: NDArray[np.uint8]  # letters, up to 255; 0 for a blank line, heading, date, signature or note
    spans: NDArray[np.uint8]  # the lines in the best thought that starts here, from 1 to MOST_LINES
    wholeness: NDArray[np.uint8]  # of that thought, from BROKEN to SURE


def read_verse(corpus: Corpus, lang: str) -> Verse:
    """Thoughts stay within a stanza, and may overlap."""
    lines = _Lines(corpus)
    widths = np.where(_is_apparatus(lines), 0, lines.total(lambda t: len(t.surface) * _is_word(t)))
    written = widths > 0
    ends_stanza = ~_next(written)
    ends_stanza[lines.first_lines[1:] - 1] = True
    judge = _japanese_breaks if lang == "ja" else _english_breaks
    ends, best_starts = judge(lines, written, ends_stanza)
    after_break = np.roll(np.where(written, ends, SURE), 1)
    runs_over_blank = ~np.roll(written, 1) & np.roll(written & (ends < LIKELY), 2)
    after_break[runs_over_blank] = DOUBTFUL
    after_break[lines.first_lines[:-1]] = SURE
    starts = np.minimum(after_break, best_starts)
    spans, wholeness = _best_thoughts(starts, ends, widths, ends_stanza, _WIDTHS.get(lang, _WIDTHS["en"]))
    return Verse(widths.clip(max=255).astype(np.uint8), spans, wholeness)


def _best_thoughts(
    starts: NDArray[Any], ends: NDArray[Any], widths: NDArray[Any], ends_stanza: Mask, limits: _Widths
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The most whole; of those the shortest that is ample, or else the longest."""
    spans, wholeness = np.ones(len(widths), np.uint8), np.zeros(len(widths), np.uint8)
    width, best_width, within_stanza = np.zeros_like(widths), widths, widths > 0
    for more in range(MOST_LINES):
        width = width + np.roll(widths, -more)
        fits = within_stanza & (width >= limits.least) & (width <= limits.most)
        whole = (starts + np.roll(ends, -more) - SURE).clip(min=BROKEN) * fits  # doubts add up
        better = (whole > wholeness) | (whole == wholeness) & fits & (best_width < limits.ample)
        spans[better], wholeness[better] = more + 1, whole[better]
        best_width = np.where(better, width, best_width)
        within_stanza = within_stanza & ~np.roll(ends_stanza, -more)
    return spans, wholeness


def _is_word(token: Token) -> bool:
    return token.pos not in (Pos.SYMBOL, Pos.BREAK)


def _next(mask: Mask) -> Mask:
    return np.roll(mask, -1)


class _Lines:
    """Asks a question of each type of token once, and gives the answer for every line."""

    def __init__(self, corpus: Corpus) -> None:
        self._lines, self.first_lines = corpus.by_line()

    def ask(self, question: Callable[[Token], object]) -> NDArray[Any]:
        return np.array([question(token) for token in self._lines.types])

    def ask_of(self, types: NDArray[Any], question: Callable[[Token], bool]) -> Mask:
        """The answer for one type of token in each line."""
        answers = np.zeros(len(self._lines.types), bool)
        asked = np.flatnonzero(np.bincount(types))
        answers[asked] = [question(self._lines.types[number]) for number in asked.tolist()]
        return np.asarray(answers[types])

    def total(self, question: Callable[[Token], object]) -> NDArray[np.int32]:
        answers = self.ask(question).astype(np.int32)[self._lines.ids]
        return np.add.reduceat(answers, self._lines.offsets[:-1])

    def share_of_text(self, marked: Mask, among: Mask) -> NDArray[np.float64]:
        """For each line, the share of its text's lines `among` that are `marked`."""
        counts = [np.add.reduceat(mask.astype(np.int32), self.first_lines[:-1]) for mask in (marked, among)]
        return np.repeat(counts[0] / np.maximum(counts[1], 1), np.diff(self.first_lines))

    def _edges(self, counts: Callable[[Token], bool]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The types of each line's first and last token that counts, or of its break where none does."""
        ids, offsets = self._lines.ids, self._lines.offsets
        places = np.append(np.flatnonzero(self.ask(counts)[ids]), 0)
        bounds, breaks = np.searchsorted(places[:-1], offsets), offsets[1:] - 1
        found = bounds[1:] > bounds[:-1]
        first, last = places[bounds[:-1]], places[bounds[1:] - 1]
        return ids[np.where(found, first, breaks)], ids[np.where(found, last, breaks)]

    @cached_property
    def words(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._edges(_is_word)

    @cached_property
    def tokens(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._edges(lambda token: token.pos is not Pos.BREAK)

    @cached_property
    def _marks(self) -> NDArray[Any]:
        return self._edges(lambda token: token.pos is not Pos.BREAK and token.surface not in _ENCLOSING)[1]

    def starts_with(self, question: Callable[[Token], bool]) -> Mask:
        return self.ask_of(self.words[0], question)

    def ends_with(self, question: Callable[[Token], bool]) -> Mask:
        return self.ask_of(self.words[1], question)

    def ends_in(self, marks: frozenset[str]) -> Mask:
        return self.ask_of(self._marks, lambda token: token.surface[-1] in marks)


def _is_apparatus(lines: _Lines) -> Mask:
    """Headings, numbers, dates, signatures, stage directions and notes."""
    words = lines.total(_is_word)
    first, last = lines.tokens
    bracketed = lines.ask_of(first, lambda t: t.surface in _OPENING)
    bracketed &= lines.ask_of(last, lambda t: t.surface in _CLOSING)
    noted = lines.ask_of(first, lambda t: t.surface in _NOTE_MARKS)
    labels = lines.total(lambda t: t.pos is Pos.NUMBER or bool(_NUMERAL.fullmatch(t.surface)))
    has_clause = lines.total(lambda t: t.pos in (Pos.VERB, Pos.PRONOUN) or "助動詞" in t.detail) > 0
    has_year = lines.total(lambda t: bool(_YEAR.fullmatch(t.surface))) > 0
    dated = has_year & ~has_clause & (words <= _LONGEST_DATELINE)
    capitals = (lines.total(lambda t: t.surface.isupper() or t.pos is Pos.NUMBER) == words) & (words > 0)
    heading = capitals & (lines.share_of_text(capitals, words > 0) < 0.5)
    return np.asarray(bracketed | noted | (labels == words) | dated | heading)


def _first_that_holds(rules: Sequence[tuple[Any, Any]], otherwise: int) -> NDArray[Any]:
    return np.asarray(np.select([where for where, _ in rules], [grade for _, grade in rules], otherwise))


def _english_breaks(lines: _Lines, written: Mask, ends_stanza: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """How surely each line ends a thought, and how surely at best it starts one."""
    stop, pause = lines.ends_in(_STOPS), lines.ends_in(frozenset(",:—–-"))
    semicolon = lines.ends_in(frozenset(";"))
    marked = (stop | pause | semicolon) & written
    punctuated = lines.share_of_text(marked, written) >= _PUNCTUATED
    continues = lines.starts_with(lambda t: t.surface.lower() in _EN_CONTINUING)
    links = lines.starts_with(lambda t: t.surface.lower() in _EN_LINKING)
    dangles = lines.ends_with(lambda t: t.surface.lower() in _EN_DANGLING)
    rules = [
        (stop, SURE),
        (semicolon, np.where(_next(continues) & ~ends_stanza, DOUBTFUL, LIKELY)),
        (pause, np.where(ends_stanza, DOUBTFUL, BROKEN)),
        (dangles, BROKEN),
        (ends_stanza, np.where(punctuated, LIKELY, SURE)),
        (punctuated | _next(continues), BROKEN),
        (_ends_couplet(written, ends_stanza), LIKELY),
    ]
    ends = _first_that_holds(rules, DOUBTFUL)
    starts = np.select([continues, links], [DOUBTFUL, LIKELY], SURE)
    return ends, starts


def _ends_couplet(written: Mask, ends_stanza: Mask) -> Mask:
    """Lyrics without punctuation mostly go in pairs of lines, where the stanza has an even number."""
    numbers = np.arange(len(written))
    first = np.maximum.accumulate(np.where(np.roll(ends_stanza | ~written, 1), numbers, 0))
    last = np.minimum.accumulate(np.where(ends_stanza, numbers, len(numbers))[::-1])[::-1]
    return np.asarray(((numbers - first) % 2 == 1) & ((last - numbers) % 2 == 0))


def _is_final(token: Token) -> bool:
    """A form that only ends a sentence."""
    if "助動詞" in token.detail:
        return token.surface in _JA_FINAL or bool(_JA_VOLITION.fullmatch(token.surface))
    if token.pos is Pos.VERB:
        return token.surface != token.base and bool(_JA_VOLITION.fullmatch(token.surface))
    return "終助詞" in token.detail and token.surface not in _JA_NOT_FINAL


def _is_plain(token: Token) -> bool:
    """A dictionary form, which ends a sentence or else describes the noun that follows."""
    inflects = token.pos in (Pos.VERB, Pos.ADJECTIVE) or "助動詞" in token.detail
    return inflects and token.surface == token.base


def _japanese_breaks(lines: _Lines, written: Mask, ends_stanza: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """As `_english_breaks`."""
    stop, comma = lines.ends_in(_STOPS), lines.ends_in(frozenset("、,"))
    punctuated = lines.share_of_text((stop | comma) & written, written) >= _PUNCTUATED
    final, plain = lines.ends_with(_is_final), lines.ends_with(_is_plain)
    noun = lines.ends_with(lambda t: t.pos in (Pos.NOUN, Pos.PROPER, Pos.PRONOUN) or "名詞的" in t.detail)
    # Old poems put a full stop after "like a bird", which is still no sentence.
    particle = lines.ends_with(
        lambda t: "助詞" in t.detail or t.surface in ("に", "な", "で", "ごとく", "如く")
    )
    continues = lines.starts_with(lambda t: t.detail.startswith(("助詞", "助動詞", "接尾辞")))
    links = lines.starts_with(lambda t: "接続詞" in t.detail or t.lemma in _JA_LINKING)
    starts_afresh = lines.starts_with(
        lambda t: t.pos is Pos.PRONOUN or t.detail.startswith(("接続詞", "感動詞"))
    )
    rules = [
        (_next(continues) & ~ends_stanza & ~stop, BROKEN),
        (stop, np.where(particle & ~final, LIKELY, SURE)),
        (comma, np.where(final, LIKELY, BROKEN)),
        (ends_stanza, np.select([final | plain, noun], [SURE, LIKELY], DOUBTFUL)),
        (final, np.where(punctuated, DOUBTFUL, SURE)),
        (punctuated, BROKEN),
        (plain & (_next(starts_afresh) | _ends_couplet(written, ends_stanza)), LIKELY),
        (plain | noun, DOUBTFUL),
    ]
    ends = _first_that_holds(rules, BROKEN)
    return ends, np.select([continues, links], [BROKEN, LIKELY], SURE)
