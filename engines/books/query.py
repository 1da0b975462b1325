"""How alike books are in wording, style and makers. Likeness in meaning is the search engine's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz, process

from engines.books import terms
from engines.books.fitting import LONGEST_READ, manner
from engines.books.model import Facet, Mask, Shelf
from engines.books.sounds import Script, count_runs, numbered
from engines.books.sparse import Floats, dense, dot, row_of
from engines.text import kana
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.legible import spelling
from engines.text.tokens import Pos, Token
from engines.themes import THEMES

Facets = dict[Facet, Floats]

STRIKING = 4.0  # standard deviations of shared wording, above which it is seldom chance

# By the facet that a member put first.
_WEIGHTS: dict[Facet | None, dict[Facet, float]] = {
    None: {Facet.WORDS: 1, Facet.THEME: 1, Facet.STYLE: 0.3, Facet.MAKERS: 0.3},
    Facet.WORDS: {Facet.WORDS: 15, Facet.THEME: 0.3},
    Facet.THEME: {Facet.THEME: 1.5},
    Facet.STYLE: {Facet.THEME: 0.1, Facet.STYLE: 4},
    Facet.MAKERS: {Facet.THEME: 0.3, Facet.MAKERS: 100},
}
_BETWEEN_BOOKS = 0.2  # two books share wording mostly through names and spelling, so much counts for little
_BY_AUTHOR = 1.1  # the weight of an author's mean score that each of the author's books gains
_UNSEEN_BOOKS = 3  # shrinks that mean where the books are few
_CROWD = 3  # so many striking books are a stock phrase, not one story
_STRIKING_GAIN = 10.0
_MOST_GAINED = 100.0
_SAME_WORDING = 0.5  # the cosine of two editions of a tale
_RETOLD = 0.1  # and of two that bear the same title
_SAME_TITLE = 85  # per cent of its letters
_CREATURES = ("animals", "cats", "dogs", "farm_animals", "horses", "birds", "insects", "ghosts")
_LEADING_NOUNS = 3
_MOST_SUBJECTS = 10
_IN_ANY_STORY = frozenset(
    """time day thing way place lot end man people name eye hand head face back ma
    人 二人 一人 皆 自分 家 中 上 下 前 方 目 顔 手 頭 体 声 日 時 今 子 気 所 事 物""".split()
)
_READ_FOR_SUBJECTS = 4000  # characters
_OPENING = 1000  # characters that show which script a text is in


def read(text: str, lang: str) -> list[Token]:
    return analyse(kana.respell(text[:LONGEST_READ]), lang)


def subjects(title: str, text: str, lang: str) -> list[str]:
    """Who and what a story is about: the title's nouns that it uses, then the others that it repeats most."""
    named, repeated = _nouns(title, text, lang)
    return [*named, *repeated[:_MOST_SUBJECTS]]


def cast_of(title: str, text: str, lang: str) -> list[str]:
    """The animals or spirits that a story is about; failing those, whatever its title names."""
    named, repeated = _nouns(title, text, lang)
    creatures = {word for theme in THEMES if theme.id in _CREATURES for word in theme.words.get(lang, ())}
    for nouns in named, repeated[:_LEADING_NOUNS]:
        if cast := [noun for noun in nouns if noun in creatures]:
            return cast
    return named


def _nouns(title: str, text: str, lang: str) -> tuple[list[str], list[str]]:
    def counted(words: str) -> Counter[str]:
        spelt = (spelling(token) for token in read(words[:_READ_FOR_SUBJECTS], lang) if token.pos is Pos.NOUN)
        return Counter(noun for noun in spelt if noun and noun not in _IN_ANY_STORY)

    titled, told = counted(title), counted(text)
    others = [noun for noun, uses in told.most_common() if uses > 1 and noun not in titled]
    return [noun for noun in titled if noun in told], others


def like_book(shelf: Shelf, row: int) -> Facets:
    """A score for each row on each facet that the book has: makers from 0 to 1, the rest standardised."""
    facets: Facets = {}
    if len((sounds := row_of(shelf.sounds.signatures, row)).terms):
        wording = np.arcsinh(_standard(dot(shelf.sounds.postings, sounds), row))
        facets[Facet.WORDS] = np.asarray(_BETWEEN_BOOKS * wording, np.float32)
    if shelf.styles.books[row].any():
        facets[Facet.STYLE] = _standard(shelf.styles.books @ shelf.styles.books[row], row)
    if len((makers := row_of(shelf.makers.signatures, row)).terms):
        facets[Facet.MAKERS] = dot(shelf.makers.postings, makers)
    return facets


def like_passage(shelf: Shelf, text: str) -> Facets:
    """The same for a text in the shelf's language, in any script. Its own book stands far above the rest."""
    tokens = read(text, shelf.lang)
    runs = count_runs(Script.of(tokens, shelf.lang), shelf.lang)
    known = numbered(runs, shelf.runs, with_spellings=not kana.is_in_kana(text[:_OPENING]))
    wording = _standard(dot(shelf.sounds.postings, shelf.sounds.query(known)))
    means = np.bincount(shelf.authors, wording) / (np.bincount(shelf.authors) + _UNSEEN_BOOKS)
    wording += _BY_AUTHOR * means[shelf.authors]
    marks = shelf.styles.vocabulary
    style = shelf.styles.profile(dense(terms.count(marks, tokens, manner), len(marks)))
    return {Facet.WORDS: _favour_the_striking(wording), Facet.STYLE: _standard(shelf.styles.books @ style)}


def same_tale(shelf: Shelf, ids: Sequence[int], titles: Sequence[str]) -> Mask:
    """Book by book: which of a few books are editions of one tale."""
    rows, keys = shelf.rows_of(ids), [*map(name_key, titles)]
    signatures = shelf.sounds.signatures[rows]
    cosines = (signatures @ signatures.T).toarray() * np.outer(rows >= 0, rows >= 0)
    same_title = process.cdist(keys, keys, scorer=fuzz.ratio) >= _SAME_TITLE
    return np.asarray(cosines >= np.where(same_title, _RETOLD, _SAME_WORDING))


def combined(facets: Facets, focus: Facet | None = None) -> Floats:
    """The weighted sum of one or more facets."""
    weights = _WEIGHTS[focus if focus in facets else None]
    return np.asarray(sum(weights.get(facet, 0) * scores for facet, scores in facets.items()), np.float32)


def _standard(values: Floats, own_row: int | None = None) -> Floats:
    """In standard deviations, so that facets add up. A book's match with itself would swamp the rest."""
    if own_row is not None:
        values[own_row] = 0
    values -= values.sum() / len(values)
    values /= np.sqrt(values @ values / len(values)) + 1e-9
    return values


def _favour_the_striking(scores: Floats) -> Floats:
    """A little shared wording is chance, and meaning should decide. A striking amount is the same story."""
    striking = np.flatnonzero(scores > STRIKING)
    bar = np.sort(scores[striking])[-_CROWD] if len(striking) >= _CROWD else STRIKING
    scores[striking] += np.clip(_STRIKING_GAIN * (scores[striking] - bar), 0, _MOST_GAINED)
    return scores
