"""Finding the work that a half-remembered line comes from.

Texts are compared by sound, so that kana, kanji and old spelling agree. Each block of lines is indexed under
the few letters that follow the start of each of its words; the likeliest blocks are then read and aligned.
"""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.search.model import GONE, Analyse, Document
from engines.search.reading import readable_body
from engines.text import folding
from engines.text.analyser import analyse, analyse_corpus
from engines.text.kana import respell
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.vectors import idf, top_k

LONGEST_LINE = 300  # characters of a query that are used
_GRAM = {"ja": 4, "en": 7}  # letters
_BLOCK_TOKENS = 250
_SEGMENT_BLOCKS = 2**15  # so that a block's number takes two bytes, and sorting little memory
_POSTINGS_A_BUCKET = 6
_CANDIDATES = 16
_LEAST_EVIDENCE = 0.4  # of the best block's, for another to be read
# The shorter a line, the more like it something is by chance.
_LENGTHS, _SURE, _PLAUSIBLE = (1.5, 3, 6), (0.97, 0.86, 0.78), (0.9, 0.77, 0.68)
_MULTIPLIER = np.uint32(2654435761)  # Knuth's, which spreads the grams over the upper bits

# Old spelling writes the は row for the わ row, and often leaves voicing unmarked.
_ALIKE_KANA = str.maketrans(
    "はひふへほをばびぶべぼぱぴぷぺぽがぎぐげござじずぜぞだでどゔ",
    "わいうえおおわいうえおわいうえおかきくけこさしすせそたてとう",
    "ー",
)
_LONG_VOWELS = dict(zip("あかさたなまやらわ", "おこそとのもよろお", strict=True))
_LONG_VOWELS |= {e: f"{i}よ" for e, i in zip("けせてねめれ", "きしちにみり", strict=True)}
_OLD_LONG_VOWEL = re.compile(f"[{''.join(_LONG_VOWELS)}](?=う)")


@dataclass(frozen=True)
class Segment:
    """Bucket `i` of grams is in `blocks[starts[i]:starts[i + 1]]`."""

    works: NDArray[np.int64]  # each block's
    lines: NDArray[np.int32]  # (blocks, 2): its first line, and the one after its last
    starts: NDArray[np.uint32]
    blocks: NDArray[np.uint16]


@dataclass(frozen=True)
class LineIndex:
    lang: str
    segments: list[Segment]


class LineMatch(NamedTuple):
    id: int
    line: int  # the first that matches, from 0
    text: str  # the matching lines, or of a paragraph the matching part
    similarity: float  # from 0 to 1
    grams: float  # the query's length, in grams laid end to end

    @property
    def is_sure(self) -> bool:
        return self.similarity >= float(np.interp(self.grams, _LENGTHS, _SURE))

    @property
    def is_plausible(self) -> bool:
        return self.similarity >= float(np.interp(self.grams, _LENGTHS, _PLAUSIBLE))


def fit_lines(documents: Sequence[Document], lang: str, analyse: Analyse = analyse_corpus) -> LineIndex:
    """An index of every line of the documents' texts."""
    if not (documents := [one for one in documents if one.text]):
        return LineIndex(lang, [])
    corpus = analyse([readable_body(one) for one in documents], lang)
    lines, first_lines = corpus.by_line()
    rows = np.repeat(np.arange(len(documents)), np.diff(first_lines))
    stretches = (lines.offsets[:-1] - corpus.offsets[rows]) // _BLOCK_TOKENS
    firsts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(stretches, prepend=0))
    bounds = np.append(firsts, len(lines))
    spans = (np.column_stack([firsts, bounds[1:]]) - first_lines[rows[firsts], None]).astype(np.int32)
    works = np.array([one.id for one in documents], np.int64)[rows[firsts]]
    sounds = [_sound(token) for token in corpus.types]
    segments = []
    for start in range(0, len(firsts), _SEGMENT_BLOCKS):
        blocks = slice(start, start + _SEGMENT_BLOCKS)
        offsets = lines.offsets[bounds[start : blocks.stop + 1]]
        part = Corpus(corpus.types, corpus.ids[offsets[0] : offsets[-1]], offsets - offsets[0])
        segments.append(Segment(works[blocks], spans[blocks], *_postings(part, sounds, _gram(lang))))
    return LineIndex(lang, segments)


def fold_lines(
    index: LineIndex, documents: Sequence[Document], analyse: Analyse = analyse_corpus
) -> LineIndex:
    """The index with these documents too, each in place of any with its id."""
    ids = [one.id for one in documents]
    kept = [replace(one, works=np.where(np.isin(one.works, ids), GONE, one.works)) for one in index.segments]
    return LineIndex(index.lang, kept + fit_lines(documents, index.lang, analyse).segments)


def find_line(index: LineIndex, line: str, text_of: Callable[[int], str | None]) -> list[LineMatch]:
    """The works with something like the line, the most similar first. `text_of` gives a work's text by id."""
    line = line[:LONGEST_LINE]
    wanted = "".join(map(_sound, analyse(respell(line), index.lang)))
    best: dict[int, LineMatch] = {}
    for work, first, end in _candidates(index, wanted):
        if text := text_of(work):
            first = max(0, first - 2)  # the line may run across the block's edge
            lines = text.split("\n", end + 2)[first : end + 2]
            match = _aligned(work, line, wanted, lines, first, index.lang)
            if match and (work not in best or match.similarity > best[work].similarity):
                best[work] = match
    return sorted(best.values(), key=lambda match: -match.similarity)


def _gram(lang: str) -> int:
    return _GRAM.get(lang, _GRAM["en"])


@functools.lru_cache(maxsize=30_000)
def _sound(token: Token) -> str:
    if token.pos in (Pos.SYMBOL, Pos.BREAK):
        return ""
    sound = folding.letters(folding.fold(token.reading)).translate(_ALIKE_KANA)
    return _OLD_LONG_VOWEL.sub(lambda found: _LONG_VOWELS[found[0]], sound)


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _hashes(letters: NDArray[np.uint32], places: NDArray[np.intp], gram: int) -> NDArray[np.uint32]:
    hashes = np.zeros(len(places), np.uint32)
    for step in range(gram):
        hashes = (hashes + letters.take(places + step, mode="clip")) * _MULTIPLIER
        hashes ^= hashes >> 15
    return hashes


def _postings(blocks: Corpus, sounds: list[str], gram: int) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    type_starts = offsets_of([len(sound) for sound in sounds]).astype(np.int32)
    lengths = np.diff(type_starts)[blocks.ids]
    places = (np.cumsum(lengths) - lengths).astype(np.int32)
    sources = np.repeat(type_starts[blocks.ids] - places, lengths) + np.arange(lengths.sum(), dtype=np.int32)
    spoken = lengths > 0
    hashes = _hashes(_codes("".join(sounds))[sources], places[spoken].astype(np.intp), gram)
    numbers = np.repeat(np.arange(len(blocks), dtype=np.uint16), np.diff(blocks.offsets))[spoken]
    buckets = len(hashes) // _POSTINGS_A_BUCKET + 1024
    pairs = np.sort((hashes % np.uint32(buckets)).astype(np.int64) << 16 | numbers)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    starts = offsets_of(np.bincount(pairs >> 16, minlength=buckets))
    return starts.astype(np.uint32), pairs.astype(np.uint16)


def _candidates(index: LineIndex, wanted: str) -> list[tuple[int, int, int]]:
    """The work and lines of the blocks that have the rarest of the line's grams."""
    gram = _gram(index.lang)
    hashes = np.unique(_hashes(_codes(wanted), np.arange(len(wanted) - gram + 1), gram))
    if not len(hashes) or not index.segments:
        return []
    found = [
        [segment.blocks[segment.starts[bucket] : segment.starts[bucket + 1]] for bucket in buckets]
        for segment in index.segments
        for buckets in [(hashes % np.uint32(len(segment.starts) - 1)).tolist()]
    ]
    counts = np.array([[len(blocks) for blocks in postings] for postings in found])
    weights = idf(counts.sum(axis=0), sum(len(segment.works) for segment in index.segments))
    ranked = []
    for segment, postings, lengths in zip(index.segments, found, counts, strict=True):
        evidence = np.bincount(np.concatenate(postings), np.repeat(weights, lengths), len(segment.works))
        blocks = np.flatnonzero((evidence > 0) & (segment.works != GONE))
        for block in blocks[top_k(evidence[blocks], _CANDIDATES)].tolist():
            ranked.append((-evidence[block], int(segment.works[block]), *segment.lines[block].tolist()))
    ranked = sorted(ranked)[:_CANDIDATES]
    return [(work, first, end) for less, work, first, end in ranked if less <= _LEAST_EVIDENCE * ranked[0][0]]


def _aligned(work: int, line: str, wanted: str, lines: list[str], first: int, lang: str) -> LineMatch | None:
    from rapidfuzz import fuzz

    tokens = analyse(respell("\n".join(lines)), lang)
    sounds = [_sound(token) for token in tokens]
    heard = "".join(sounds)
    alignment = fuzz.partial_ratio_alignment(wanted, heard.ljust(len(wanted)))
    if alignment is None or not heard:
        return None
    edges = [alignment.dest_start, min(alignment.dest_end, len(heard)) - 1]
    start, last = np.searchsorted(offsets_of(list(map(len, sounds))), edges, "right") - 1
    breaks = np.cumsum([token.pos is Pos.BREAK for token in tokens])
    text = "\n".join(part.strip() for part in lines[breaks[start] : breaks[last] + 1] if part.strip())
    # The analyser may misread a word that the member has written just as the work does.
    spelt = fuzz.partial_ratio(
        folding.name_key(line), folding.name_key(text).ljust(len(folding.name_key(line)))
    )
    similarity = (9 * max(alignment.score, spelt) + min(alignment.score, spelt)) / 1000
    if len(text) > 3 * len(line) + 40:
        text = _around(
            text, (" " if lang != "ja" else "").join(token.surface for token in tokens[start : last + 1])
        )
    return LineMatch(
        work,
        first + int(breaks[start]),
        text,
        max(similarity, alignment.score / 100 - 0.02),
        len(wanted) / _gram(lang),
    )


def _around(paragraph: str, matched: str) -> str:
    """The sentences of a paragraph that hold the match."""
    from rapidfuzz import fuzz

    place = fuzz.partial_ratio_alignment(matched, paragraph)
    assert place is not None
    start = max(paragraph.rfind(stop, 0, place.dest_start) for stop in "。.!?！？") + 1
    end = re.compile("[。.!?！？]|$").search(paragraph, place.dest_end - 1)
    assert end is not None
    if place.dest_start - start > 40:
        return "…" + paragraph[place.dest_start : end.end()].strip()
    return paragraph[start : end.end()].strip(' 　」”’"')
