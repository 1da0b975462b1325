"""A book, a passage or a description, in the terms of one shelf."""

from dataclasses import dataclass

import numpy as np

from engines.books import kana, terms
from engines.books.editions import SAME_TEXT
from engines.books.level import minutes_of
from engines.books.model import LONGEST_READ, Shelf
from engines.books.sounds import Script, count_runs, numbered
from engines.books.sparse import NOTHING, Floats, Vector, dense, dot, largest, row_of, unit
from engines.text.analyser import analyse
from engines.text.tokens import Pos, Token
from engines.themes.lexicon import find_theme

_LONGEST_DESCRIPTION = 25  # tokens
_FRAME = frozenset(
    "話 話す 御話 物語 童話 絵本 本 出る 登場 主人公 読む 探す 欲しい 向け 御勧め 勧め "
    "book picture story tale read want find feature recommend like please".split()
)
_CANDIDATES, _WHOLE = 10, 0.7
_OPENING = 1000  # characters that show how a text is written
_THEME_NAME = 0.2  # a bedtime story need not say "bedtime"
_UNSPACED_KANA = 0.3  # how far the analyser's words are trusted where nothing marks their edges


@dataclass(frozen=True)
class Query:
    """A feature that the query lacks is empty, or None."""

    words: Vector
    themes: Floats
    subjects: Floats | None = None
    sounds: Vector = NOTHING
    style: Floats | None = None
    makers: Vector = NOTHING
    minutes: float = np.nan
    trust: float = 1.0  # in its words
    row: int | None = None  # the book that it is
    is_description: bool = False


def read(text: str, lang: str) -> list[Token]:
    return analyse(kana.legible(text[:LONGEST_READ]), lang)


def of_book(shelf: Shelf, row: int) -> Query:
    return Query(
        words=row_of(shelf.words.signatures, row),
        themes=shelf.themes.books[row],
        subjects=shelf.subjects.books[row],
        sounds=row_of(shelf.sounds.signatures, row),
        style=None if np.isnan(shelf.minutes[row]) else shelf.styles.books[row],
        makers=row_of(shelf.makers.signatures, row),
        minutes=float(shelf.minutes[row]),
        row=row,
    )


def of_text(shelf: Shelf, text: str, lang: str) -> Query:
    tokens = read(text, lang)
    if _is_description(tokens):
        return _of_description(shelf, tokens)
    if lang != shelf.lang:
        # The lexicon is bilingual, so themes alone carry over from another language.
        return Query(NOTHING, _themes(shelf, terms.tally(tokens)), is_description=True)
    query = _of_passage(shelf, tokens, text)
    row = _recognised(shelf, query)
    return query if row is None else of_book(shelf, row)


def _is_description(tokens: list[Token]) -> bool:
    return len(tokens) <= _LONGEST_DESCRIPTION and all(token.pos is not Pos.BREAK for token in tokens[:-1])


def _themes(shelf: Shelf, tally: terms.Tally) -> Floats:
    vocabulary = shelf.themes.vocabulary
    return shelf.themes.profile(dense(vocabulary.count(tally, terms.themes), len(vocabulary.terms)))


def _of_passage(shelf: Shelf, tokens: list[Token], text: str) -> Query:
    opening = text[:_OPENING]
    in_kana = kana.is_in_kana(opening)
    runs = count_runs(Script.of(tokens, shelf.lang), shelf.lang)
    tally = terms.tally(tokens)
    manners = shelf.styles.vocabulary
    return Query(
        words=shelf.words.query(shelf.vocabulary.count(tally, terms.words)),
        themes=_themes(shelf, tally),
        subjects=shelf.subjects.profile(shelf.subjects.vocabulary.count(tally, terms.subjects)),
        sounds=shelf.sounds.query(numbered(runs, shelf.runs, with_spellings=not in_kana)),
        style=shelf.styles.profile(dense(manners.count(tally, terms.manner), len(manners.terms))),
        minutes=minutes_of(tally) * max(len(text) / LONGEST_READ, 1),
        trust=_UNSPACED_KANA if in_kana and not kana.is_spaced(opening) else 1,
    )


def _of_description(shelf: Shelf, tokens: list[Token]) -> Query:
    """Only what the book is to be about counts: not the words that ask for it, nor their style."""
    topical = [token for token in tokens if token.lemma not in _FRAME]
    tally = terms.tally(topical)
    vocabulary = shelf.themes.vocabulary
    asked = [token.base for token in topical if token.is_content]
    named = [theme for theme in map(find_theme, ["".join(t.surface for t in tokens), *asked]) if theme]
    width = len(vocabulary.terms)
    counts = dense(vocabulary.count(tally, terms.themes), width)
    counts += dense(vocabulary.add_up((theme.id, 1.0) for theme in named), width)
    names = {
        name
        for theme in named
        for lang in theme.names
        for name in (theme.names[lang], *theme.other_names[lang])
    }
    only_names = all(names & {token.surface, token.lemma} for token in topical if token.is_content)
    words = shelf.words.query(shelf.vocabulary.count(tally, terms.words))
    return Query(words, unit(counts), trust=_THEME_NAME if only_names else 1, is_description=True)


def _recognised(shelf: Shelf, query: Query) -> int | None:
    """The book of which this is the whole text. An excerpt is not recognised, so it finds its book."""
    signatures = shelf.words.signatures
    rows = largest(dot(shelf.words.postings, query.words), _CANDIDATES)
    cosines = signatures[rows] @ dense(query.words, signatures.shape[1])
    minutes = shelf.minutes[rows]
    # A title can outweigh a very short text, which then has its exact length to go by.
    is_same = (cosines >= SAME_TEXT) | (
        (cosines >= SAME_TEXT / 2) & np.isclose(minutes, query.minutes, rtol=1e-4)
    )
    is_same &= ~(query.minutes < _WHOLE * minutes)  # a summary's minutes are NaN, and pass
    return int(rows[(cosines * is_same).argmax()]) if is_same.any() else None
