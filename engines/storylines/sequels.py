"""Quotable lines of the catalogue, each with the stanza that came before its own."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_array

from engines.storylines.stanzas import Floats, Indices, Stanzas, gather, owners
from engines.storylines.words import BYTE, Bytes, WordSpace, as_bytes
from engines.text.tokens import Corpus, Token, offsets_of
from engines.text.verse import LIKELY, SURE, read_verse

_MOST = 30_000  # one search of them all takes about 2 ms
_FEWEST_WORDS = 2  # in a stanza, or it is only a heading
_FEWEST_QUOTED = 3
_BLOCK = 2048  # rows widened to floats at a time, so that they stay in the processor's cache
_SPEECH_MARKS = frozenset('"“”「」『』()')
_SINGER_OR_HEARER = frozenset("i me my we our you your 私 僕 俺 君 貴方 御前".split())
_ARCHAIC = frozenset(
    """thou thee thy thine ye hath doth hast dost art wilt shalt tis twas o'er ere lo
    けり なり たり ぬ べし らむ けむ ごとし 如し む われ 汝 なれ""".split()
)


@dataclass(frozen=True)
class Sequels:
    songs: Indices
    places: Indices  # of the stanza in its song
    lines: Indices  # where the quotation starts in its song's text, counted from 0
    spans: NDArray[np.uint8]  # its lines
    flaws: NDArray[
        np.uint8
    ]  # one each if it may be a fragment, is archaic, is speech, or has no "I" or "you"
    before: Bytes  # the gist of the stanza before
    gists: Bytes
    words: csr_array

    def joined(self, other: "Sequels") -> "Sequels":
        pairs = {field.name: [getattr(part, field.name) for part in (self, other)] for field in fields(self)}
        words = sparse.vstack(pairs.pop("words"), "csr")
        return Sequels(**{name: np.concatenate(pair) for name, pair in pairs.items()}, words=words)

    def likeness(self, gist: Floats) -> Floats:
        """The cosine of the stanza before each with a given one."""
        blocks = np.array_split(self.before, len(self.before) // _BLOCK + 1)
        return np.concatenate(
            [block.astype(np.float32) @ (gist / BYTE).astype(np.float32) for block in blocks]
        )


def find_sequels(
    corpus: Corpus, songs: Indices, words: WordSpace, lang: str, rng: np.random.Generator
) -> Sequels:
    """The whole thoughts of each stanza that follows another. `songs` numbers the corpus's texts."""
    stanzas, verse = Stanzas.of_songs(corpus), read_verse(corpus, lang)
    lines, first_lines = corpus.by_line()
    stanza_of = np.zeros(len(lines), np.int64)
    stanza_of[np.diff(lines.offsets) > 1] = owners(stanzas.corpus.by_line()[1])
    stanza_bags = words.bags(stanzas.corpus)
    follows = (stanzas.places > 0) & np.roll(np.diff(stanza_bags.indptr) >= _FEWEST_WORDS, 1)
    starts = np.flatnonzero(verse.wholeness >= LIKELY)
    starts = np.sort(rng.permutation(starts[follows[stanza_of[starts]]])[:_MOST])
    edges = np.column_stack([lines.offsets[starts], lines.offsets[starts + verse.spans[starts]]])
    tokens, offsets = gather(edges.ravel(), 2 * np.arange(len(starts)))
    quoted = Corpus(corpus.types, corpus.ids[tokens], offsets)
    bags = words.bags(quoted)
    flaws = np.array(
        [
            verse.wholeness[starts] < SURE,
            _has(quoted, lambda token: token.surface.lower() in _ARCHAIC),
            _has(quoted, lambda token: token.surface in _SPEECH_MARKS),
            ~_has(quoted, lambda token: token.lemma in _SINGER_OR_HEARER),
        ],
    ).sum(axis=0, dtype=np.uint8)
    kept = np.flatnonzero(np.diff(bags.indptr) >= _FEWEST_QUOTED)
    starts, stanza = starts[kept], stanza_of[starts[kept]]
    text = stanzas.song_of[stanza]
    return Sequels(
        songs=songs[text],
        places=stanzas.places[stanza],
        lines=starts - first_lines[text],
        spans=verse.spans[starts],
        flaws=flaws[kept],
        before=as_bytes(words.gists(stanza_bags[stanza - 1])),
        gists=as_bytes(words.gists(bags[kept])),
        words=bags[kept].astype(bool),
    )


def _has(texts: Corpus, question: Callable[[Token], bool]) -> NDArray[np.bool_]:
    answers = np.array([question(token) for token in texts.types], bool)[texts.ids]
    return np.diff(offsets_of(answers)[texts.offsets]) > 0
