"""Lines of the catalogue that are fit to show a writer, each with the stanza that came before its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Ints, Mask, owners, span_sums, spanned
from engines.storylines.classifier import Classifier, encode_verse, lexicon_scores
from engines.storylines.lexicon import grim_themes
from engines.storylines.paths import UNCLEAR, Paths
from engines.storylines.stanzas import Stanzas, texts_of
from engines.storylines.words import Bytes, Encode, WordSpace, as_bytes
from engines.text.tokens import Corpus, Token
from engines.text.verse import LIKELY, SURE, read_verse
from engines.themes import THEMES
from engines.vectors import top_k, unit

_MOST = 3000  # each is encoded, which takes 2 ms
_FEWEST_WORDS = 2  # in a stanza, or it is only a heading
_FEWEST_QUOTED = 3
_SHOWS = 0.17  # the score from which a line shows a theme
_SPEECH_MARKS = frozenset('"“”「」『』()')
_SINGER_OR_HEARER = frozenset("i me my we our you your 私 僕 俺 君 貴方 御前".split())
_ARCHAIC = frozenset(
    """thou thee thy thine ye hath doth hast dost art wilt shalt tis twas o'er ere lo
    けり なり たり ぬ べし らむ けむ ごとし 如し む われ 汝 なれ""".split()
)


@dataclass(frozen=True)
class Sequels:
    songs: Ints
    places: Ints  # of the stanza in its song
    lines: Ints  # where the quotation starts in its song's text, counted from 0
    spans: NDArray[np.uint8]  # its lines
    themes: NDArray[np.int16]  # that it shows, or UNCLEAR
    gists: Bytes
    before: Bytes  # the gist of the stanza before


def find_sequels(
    corpus: Corpus,
    songs: Ints,
    lang: str,
    paths: Paths,
    words: WordSpace,
    classifier: Classifier,
    encode: Encode | None,
) -> Sequels:
    """Whole thoughts from stanzas that follow another, but none from a song of death or despair.

    `songs` are the numbers in `paths` of the corpus's texts.
    """
    stanzas, verse = Stanzas.of_songs(corpus), read_verse(corpus, lang)
    lines, first_lines = corpus.by_line()
    stanza_of = np.zeros(len(lines), np.int64)
    stanza_of[np.diff(lines.offsets) > 1] = owners(stanzas.corpus.by_line()[1])
    is_grim = np.isin(paths.phases[:, songs], grim_themes()).sum(axis=0) > 0
    follows = (stanzas.places > 0) & np.roll(_count(stanzas.corpus, _is_content) >= _FEWEST_WORDS, 1)
    starts = np.flatnonzero((verse.wholeness >= LIKELY) & (follows & ~is_grim[stanzas.song_of])[stanza_of])
    tokens, offsets = spanned(lines.offsets[starts], lines.offsets[starts + verse.spans[starts]])
    thoughts = Corpus(corpus.types, corpus.ids[tokens], offsets)
    kept = _most_like_lyrics(thoughts, lang, verse.wholeness[starts] == SURE)
    thoughts, starts, stanza = thoughts.select(kept), starts[kept], stanza_of[starts[kept]]
    texts, song = texts_of(thoughts), stanzas.song_of[stanza]
    encoded = encode_verse(texts, encode)
    # The classifier knows today's lyrics, so an old line must also have one of its theme's words.
    by_lexicon = lexicon_scores(texts, lang)
    scores = classifier.scores(texts, lang, encoded) * np.sqrt(by_lexicon.clip(max=1))
    return Sequels(
        songs=songs[song],
        places=stanzas.places[stanza],
        lines=starts - first_lines[song],
        spans=verse.spans[starts],
        themes=np.where(scores.max(axis=1) >= _SHOWS, scores.argmax(axis=1), UNCLEAR).astype(np.int16),
        gists=as_bytes(unit(words.gists(thoughts) + words.project(encoded - classifier.centre))),
        before=as_bytes(words.gists(stanzas.corpus.select(stanza - 1))),
    )


def _most_like_lyrics(thoughts: Corpus, lang: str, is_whole: Mask) -> Ints:
    """Surely whole, in today's words, no character's speech, and with an "I" or a "you"."""
    merits = np.sum(
        [
            is_whole,
            _count(thoughts, lambda token: token.surface.lower() in _ARCHAIC) == 0,
            _count(thoughts, lambda token: token.surface in _SPEECH_MARKS) == 0,
            _count(thoughts, lambda token: token.lemma in _SINGER_OR_HEARER) > 0,
        ],
        axis=0,
    )
    grim = {word for theme in grim_themes() for word in THEMES[theme].words.get(lang, ())}
    is_gentle = _count(thoughts, lambda token: token.lemma in grim) == 0
    fit = np.flatnonzero(is_gentle & (_count(thoughts, _is_content) >= _FEWEST_QUOTED))
    fit = np.random.default_rng(0).permutation(fit)  # so that ties favour no artist
    return np.sort(fit[top_k(merits[fit], _MOST)])


def _is_content(token: Token) -> bool:
    return token.is_content


def _count(texts: Corpus, question: Callable[[Token], bool]) -> Floats:
    answers = np.array([question(token) for token in texts.types], bool)[texts.ids]
    return span_sums(answers, texts.offsets[:-1], texts.offsets[1:])
