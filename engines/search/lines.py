"""Finding the work that a half-remembered line comes from.

Texts are compared by sound, so that kana, kanji and old spelling agree. Each block of lines is indexed under
the few letters that follow the start of each of its words; the likeliest blocks are then read and aligned.
"""

import functools
import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.arrays import owners
from engines.search.model import GONE, Analyse, Document
from engines.search.reading import readable_body
from engines.text import folding
from engines.text.analyser import analyse, analyse_corpus
from engines.text.kana import respell
from engines.text.script import has_japanese
from engines.text.tokens import Corpus, Pos, Token, offsets_of
from engines.vectors import idf, top_k

TextsOf = Callable[[set[int]], Mapping[int, str]]

LONGEST_LINE = 300  # characters of a query that are used
_GRAM = {"ja": 4, "en": 5}  # letters
_BLOCK_TOKENS = 250
_SEGMENT_CHARACTERS = 12_000_000  # analysed and sorted at a time, which bounds the memory of training
_POSTINGS_A_BUCKET = 6
_ROUNDS = (4, 50, 400)  # the blocks with the most evidence that are read, until one has the line
_ALIGNED = 4  # in each round
_RIVAL = 0.8  # of the best evidence, for a block to be aligned though another has the line
_MARGIN = 80  # characters, since the line sought may run across a block's edge
_SKIPPED_COST = 0.3  # of a letter of the work that the member left out, beside one that is wrong
_SPELLING_COST = 0.05  # so that of lines that sound alike, the one spelt alike wins
_CONTEXT = 60  # characters around a match, beyond which its paragraph is cut
_STOPS = "。.!?！？"
_WORD = {"ja": 3, "en": 5}  # letters of sound
# The fewer words a line has, the more like it something is by chance.
_LENGTHS, _SURE, _PLAUSIBLE = (2, 4, 8), (0.98, 0.88, 0.8), (0.8, 0.73, 0.68)
# A line half of which is forgotten or reworded is still plausible, given these letters of it exactly.
_PART, _PART_SHARE, _PART_SIMILARITY = {"ja": 11, "en": 24}, 0.35, 0.74
_MULTIPLIER = np.uint32(2654435761)  # Knuth's, which spreads the grams over the upper bits

# Old spelling writes the は row for the わ row, and often leaves voicing unmarked.
_ALIKE_KANA = str.maketrans(
    "はひふへほをばびぶべぼぱぴぷぺぽがぎぐげござじずぜぞだでどゔ",
    "わいうえおおわいうえおわいうえおかきくけこさしすせそたてとう",
    "ー",
)
_KANA = re.compile("[ぁ-ゖァ-ヶー]+")
_LONG_VOWELS = dict(zip("あかさたなまやらわ", "おこそとのもよろお", strict=True))
_LONG_VOWELS |= {e: f"{i}よ" for e, i in zip("けせてねめれ", "きしちにみり", strict=True)}
_OLD_LONG_VOWEL = re.compile(f"[{''.join(_LONG_VOWELS)}](?=う)")


@dataclass(frozen=True)
class Segment:
    """Bucket `i` of grams is in `blocks[starts[i]:starts[i + 1]]`."""

    works: NDArray[np.int64]  # each block's
    lines: NDArray[np.int32]  # (blocks, 2): its first line, and the one after its last
    starts: NDArray[np.uint32]
    blocks: NDArray[np.unsignedinteger]


@dataclass(frozen=True)
class LineIndex:
    lang: str
    segments: list[Segment]


class LineMatch(NamedTuple):
    id: int
    line: int  # the first that matches, from 0
    text: str  # the matching lines, or of a paragraph the matching part
    similarity: float  # from 0 to 1
    words: float  # the query's length

    @property
    def is_sure(self) -> bool:
        return self.similarity >= float(np.interp(self.words, _LENGTHS, _SURE))

    @property
    def is_plausible(self) -> bool:
        return self.similarity >= float(np.interp(self.words, _LENGTHS, _PLAUSIBLE))


class _Candidate(NamedTuple):
    evidence: float  # the share of the line's grams that the block has, by their rarity
    lang: str
    segment: Segment
    block: int

    @property
    def work(self) -> int:
        return int(self.segment.works[self.block])


class _Block(NamedTuple):
    candidate: _Candidate
    first: int  # line
    text: str


def fit_lines(documents: Sequence[Document], lang: str, analyse: Analyse = analyse_corpus) -> LineIndex:
    """An index of every line of the documents' texts."""
    documents = [one for one in documents if one.text]
    starts = offsets_of([len(one.text) for one in documents]) // _SEGMENT_CHARACTERS
    batches = itertools.groupby(range(len(documents)), starts.__getitem__)
    return LineIndex(lang, [_segment([documents[row] for row in rows], lang, analyse) for _, rows in batches])


def fold_lines(
    index: LineIndex, documents: Sequence[Document], analyse: Analyse = analyse_corpus
) -> LineIndex:
    """The index with these documents too, each in place of any with its id."""
    ids = [one.id for one in documents]
    kept = [replace(one, works=np.where(np.isin(one.works, ids), GONE, one.works)) for one in index.segments]
    return LineIndex(index.lang, kept + fit_lines(documents, index.lang, analyse).segments)


def find_line(
    indexes: Sequence[LineIndex], line: str, texts_of: TextsOf, thorough: bool = True
) -> list[LineMatch]:
    """The works with something like the line, the most similar first. `texts_of` gives works' texts by id."""
    line = line[:LONGEST_LINE]
    langs = {index.lang for index in indexes if index.lang == "ja" or not has_japanese(line)}
    sounds = {lang: [_sound(token) for token in analyse(respell(line), lang)] for lang in sorted(langs)}
    candidates = [one for lang in sounds for one in _candidates(indexes, lang, sounds[lang])]
    candidates.sort(key=lambda one: -one.evidence)
    matches: list[LineMatch] = []
    for start, end in itertools.pairwise((0, *(_ROUNDS if thorough else _ROUNDS[:-1]))):
        for block in _skimmed(_read(candidates[start:end], texts_of), line):
            is_rival = block.candidate.evidence >= _RIVAL * candidates[0].evidence
            if is_rival or not any(match.is_sure for match in matches):
                matches += _aligned(block, line, "".join(sounds[block.candidate.lang]))
        if any(match.is_sure for match in matches):
            break
    best = {match.id: match for match in sorted(matches, key=lambda match: match.similarity)}
    return sorted(best.values(), key=lambda match: -match.similarity)


def _segment(documents: Sequence[Document], lang: str, analyse: Analyse) -> Segment:
    corpus = analyse([readable_body(one) for one in documents], lang)
    lines, first_lines = corpus.by_line()
    rows = owners(first_lines)
    stretches = (lines.offsets[:-1] - corpus.offsets[rows]) // _BLOCK_TOKENS
    firsts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(stretches, prepend=0))
    bounds = np.append(firsts, len(lines))
    spans = np.column_stack([firsts, bounds[1:]]) - first_lines[rows[firsts], None]
    works = np.array([one.id for one in documents], np.int64)[rows[firsts]]
    blocks = Corpus(corpus.types, corpus.ids, lines.offsets[bounds])
    return Segment(works, spans.astype(np.int32), *_postings(blocks, _gram(lang)))


def _gram(lang: str) -> int:
    return _GRAM.get(lang, _GRAM["en"])


@functools.lru_cache(maxsize=30_000)
def _sound(token: Token) -> str:
    spoken = token.surface if _KANA.fullmatch(token.surface) else token.reading
    sound = folding.letters(folding.fold(spoken)).translate(_ALIKE_KANA)
    return _OLD_LONG_VOWEL.sub(lambda found: _LONG_VOWELS[found[0]], sound)


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _hashes(letters: NDArray[np.uint32], places: NDArray[np.intp], gram: int) -> NDArray[np.uint32]:
    hashes = np.zeros(len(places), np.uint32)
    for step in range(gram):
        hashes = (hashes + letters.take(places + step, mode="clip")) * _MULTIPLIER
        hashes ^= hashes >> 15
    return hashes


def _postings(blocks: Corpus, gram: int) -> tuple[NDArray[np.uint32], NDArray[np.unsignedinteger]]:
    sounds = [_sound(token) for token in blocks.types]
    type_starts = offsets_of([len(sound) for sound in sounds]).astype(np.int32)
    lengths = np.diff(type_starts)[blocks.ids]
    places = (np.cumsum(lengths) - lengths).astype(np.int32)
    sources = np.repeat(type_starts[blocks.ids] - places, lengths) + np.arange(lengths.sum(), dtype=np.int32)
    spoken = lengths > 0
    hashes = _hashes(_codes("".join(sounds))[sources], places[spoken].astype(np.intp), gram)
    numbers = np.repeat(np.arange(len(blocks), dtype=np.int32), np.diff(blocks.offsets))[spoken]
    buckets = len(hashes) // _POSTINGS_A_BUCKET + 1024
    pairs = np.sort((hashes % np.uint32(buckets)).astype(np.int64) << 32 | numbers)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    starts = offsets_of(np.bincount(pairs >> 32, minlength=buckets))
    return starts.astype(np.uint32), pairs.astype(np.min_scalar_type(len(blocks)))


def _candidates(indexes: Sequence[LineIndex], lang: str, sounds: list[str]) -> list[_Candidate]:
    """The blocks that have the rarest of the line's grams."""
    gram, segments = _gram(lang), [one for index in indexes if index.lang == lang for one in index.segments]
    starts = offsets_of([len(sound) for sound in sounds])
    # Japanese in kana may be cut into words otherwise than the work was.
    places = np.arange(starts[-1]) if lang == "ja" else starts
    hashes = np.unique(_hashes(_codes("".join(sounds)), places[places <= starts[-1] - gram], gram))
    if not len(hashes) or not segments:
        return []
    postings = [_blocks_with(segment, hashes) for segment in segments]
    counts = np.array([[len(blocks) for blocks in some] for some in postings])
    weights = idf(counts.sum(axis=0), sum(len(segment.works) for segment in segments))
    evidence = np.concatenate(
        [
            np.bincount(np.concatenate(some), np.repeat(weights / weights.sum(), lengths), len(segment.works))
            * (segment.works != GONE)
            for segment, some, lengths in zip(segments, postings, counts, strict=True)
        ]
    )
    found = np.flatnonzero(evidence)
    best = found[top_k(evidence[found], _ROUNDS[-1])]
    firsts = offsets_of([len(segment.works) for segment in segments])
    numbers = np.searchsorted(firsts, best, "right") - 1
    located = zip(evidence[best].tolist(), numbers.tolist(), (best - firsts[numbers]).tolist(), strict=True)
    return [_Candidate(share, lang, segments[number], block) for share, number, block in located]


def _blocks_with(segment: Segment, hashes: NDArray[np.uint32]) -> list[NDArray[np.unsignedinteger]]:
    buckets = hashes % np.uint32(len(segment.starts) - 1)
    bounds = zip(segment.starts[buckets].tolist(), segment.starts[buckets + 1].tolist(), strict=True)
    return [segment.blocks[start:end] for start, end in bounds]


def _read(candidates: list[_Candidate], texts_of: TextsOf) -> list[_Block]:
    """Each one's text, with the short lines next to it."""
    texts, blocks = texts_of({one.work for one in candidates}), []
    for one in candidates:
        if text := texts.get(one.work):
            first, after = one.segment.lines[one.block].tolist()
            lines = text.split("\n", after)
            start, end = sum(map(len, lines[:first])) + first, len(text) - sum(map(len, lines[after:]))
            start = text.find("\n", start - _MARGIN) + 1 if start > _MARGIN else 0
            end = text.rfind("\n", 0, end + _MARGIN) if end + _MARGIN < len(text) else len(text)
            blocks.append(_Block(one, text.count("\n", 0, start), text[start:end]))
    return blocks


def _skimmed(blocks: list[_Block], line: str) -> list[_Block]:
    """Those most like the line as it is written, which takes no analysis."""
    from rapidfuzz import fuzz

    likeness = np.array([fuzz.partial_ratio(line.lower(), one.text.lower()) for one in blocks])
    return [blocks[place] for place in top_k(likeness, _ALIGNED)]


def _aligned(block: _Block, line: str, wanted: str) -> list[LineMatch]:
    """The stretch of the block that is most like the line, if it has any words."""
    lang = block.candidate.lang
    tokens = analyse(respell(block.text), lang)
    sounds, word = [_sound(token) for token in tokens], _WORD.get(lang, _WORD["en"])
    if not any(sounds):
        return []
    heard = "".join(sounds)
    by_sound, start, end = max(_likeness(wanted, heard, word), _exact_part(wanted, heard, lang))
    first, last = np.searchsorted(offsets_of(list(map(len, sounds))), [start, end - 1], "right") - 1
    breaks = np.cumsum([token.pos is Pos.BREAK for token in tokens])
    text = "\n".join(filter(None, map(str.strip, block.text.split("\n")[breaks[first] : breaks[last] + 1])))
    # The analyser may misread a word that the member has written just as the work does.
    spelt = _likeness(folding.name_key(line), folding.name_key(text), word)[0] if lang == "ja" else by_sound
    similarity = max(by_sound, spelt) - _SPELLING_COST * abs(by_sound - spelt)
    if len(text) > len(line) + _CONTEXT:
        matched = ("" if lang == "ja" else " ").join(token.surface for token in tokens[first : last + 1])
        text = _around(text, matched)
    number = block.first + int(breaks[first])
    return [LineMatch(block.candidate.work, number, text, similarity, len(wanted) / word)]


def _likeness(wanted: str, heard: str, word: int) -> tuple[float, int, int]:
    """The share of `wanted` found in order in one stretch of `heard`, less what it skips; and where."""
    from rapidfuzz import fuzz
    from rapidfuzz.distance import LCSseq

    place = fuzz.partial_ratio_alignment(wanted, heard.ljust(len(wanted)))
    if place is None or not wanted:
        return 0.0, 0, 1
    starts = range(max(0, place.dest_start - 2 * word), min(place.dest_start + word, len(heard) - 1) + 1)
    ends = range(min(place.dest_end - word, len(heard)), min(place.dest_end + 2 * word, len(heard)) + 1)

    def merit(start: int, end: int) -> float:
        shared = LCSseq.similarity(wanted, heard[start:end])
        return (shared - _SKIPPED_COST * (end - start - shared)) / len(wanted) if end > start else -1.0

    end = max(ends, key=lambda end: merit(starts[0], end), default=1) if starts else 1
    start = max(starts, key=lambda start: merit(start, end), default=0)
    return max(merit(start, end), 0.0), start, max(end, start + 1)


def _exact_part(wanted: str, heard: str, lang: str) -> tuple[float, int, int]:
    """As `_likeness`, for a long run of `wanted` that `heard` has letter for letter."""
    size = max(_PART.get(lang, _PART["en"]), int(_PART_SHARE * len(wanted)))
    for offset in range(len(wanted) - size + 1):
        if (start := heard.find(wanted[offset : offset + size])) >= 0:
            return _PART_SIMILARITY, start, start + size
    return 0.0, 0, 0


def _around(paragraph: str, matched: str) -> str:
    """From the start of the sentence that holds the match, if that is near, to its end."""
    from rapidfuzz import fuzz

    place = fuzz.partial_ratio_alignment(matched, paragraph)
    first, last = (place.dest_start, place.dest_end) if place else (0, len(paragraph))
    start = max(paragraph.rfind(stop, 0, first + 1) for stop in _STOPS) + 1
    end = min(
        (found for stop in _STOPS if (found := paragraph.find(stop, last - 1)) >= 0), default=len(paragraph)
    )
    if first - start > _CONTEXT // 2:
        return "…" + paragraph[first : end + 1].strip()
    return paragraph[start : end + 1].strip(' \u3000\n」”’"')
