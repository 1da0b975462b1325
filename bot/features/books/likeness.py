"""The books that match a description, or are like a book or a text by the method that a member chose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from rapidfuzz import fuzz

from bot.core.errors import Unanswerable
from bot.features.books.choosing import excluded_words
from bot.library.books import ENGINE
from bot.searching import GOOD, Found, search
from bot.turn import Turn
from engines.books import Facet, Shelf, combined, like_book, like_passage, subjects
from engines.books.query import STRIKING, Facets, cast_of, read
from engines.books.wishes import beyond_the_occasion, occasions
from engines.search import read_query
from engines.text.folding import name_key
from engines.text.legible import spelling
from engines.text.script import detect_language
from storage.rows import Work

_OCCASION = 0.6  # the weight of words that only suit an occasion
_TODDLER = 3  # years
_LONGEST_DESCRIPTION = 26  # tokens, on one line
_SAME_TEXT = 85  # per cent of two texts' letters
_CAST = 0.5  # the weight of being about the same creatures
_FULL_CAST = 4.0  # standard deviations, beyond which more of them adds nothing
_COMPARED = 2000  # letters from the start of each


@dataclass(frozen=True)
class Likeness:
    found: Found
    book: Work | None = None  # the one named, or the one whose whole text was pasted
    description: str = ""  # `about`, after any text so short that it describes a book
    is_example: bool = False  # a book or a passage was given
    facets: Facets = field(default_factory=dict)  # those compared, with scores in the order of `found.ids`
    order: list[int] | None = None  # the paper's ranking, which no prior changes
    cast: Found | None = None  # the books about whomever the liked book is about
    subjects: Sequence[str] = ()  # of the example
    any_will_do: bool = False  # no subject was asked for


def described(turn: Turn, about: str, lang: str | None, author: str | None = None) -> Likeness:
    """Bedtime or a child's age is an occasion, not a subject: any book meets it, though some do better."""

    def searched(words: str) -> Found:
        return search(
            turn, "books", about=words or None, exclude=excluded_words(turn), lang=lang, author=author
        )

    is_toddler = turn.args.get("age", np.inf) <= _TODDLER
    occasion = "bedtime" if "bedtime" in occasions(about) else "toddler" if is_toddler else ""
    rest = beyond_the_occasion(about)
    if about and not occasions(about):
        return Likeness(searched(about), description=about)
    if read_query(rest).has_subject:
        return Likeness(searched(rest), description=about)
    found = searched(turn.say(f"books.suits.{occasion}") if occasion else "")
    return Likeness(replace(found, scores=_OCCASION * found.scores), description=about, any_will_do=True)


def likeness_to(turn: Turn, book: Work | None, text: str, about: str, lang: str | None) -> Likeness:
    shelves = turn.model(ENGINE).collection.shelves
    written_in = book.lang if book else detect_language(text)
    if written_in not in shelves and written_in != "ja":
        written_in = "en"  # a few English words can pass for German
    shelf = shelves.get(written_in) if lang in (None, written_in) else None
    lang = shelf.lang if shelf else lang
    exclude = excluded_words(turn)
    if turn.args.get("method", "default") != "default":
        found = search(turn, "books", exclude=exclude, lang=lang)
        return _by_the_paper(turn, found, shelf, book, text)
    if book is None and _is_description(text, written_in):
        return described(turn, f"{text} {about}".strip(), lang)
    facets: Facets = {}
    if shelf:
        book = book or _recognised(turn, shelf, text)
        facets = _own_facets(shelf, book, text)
    found = search(turn, "books", about=about or None, like=book or text, exclude=exclude, lang=lang)
    if shelf and not book and not _has_a_known_word(found, text):  # any string shares a few runs of letters
        return Likeness(found.among([]), book, about, True)
    if shelf:
        rows = shelf.rows_of(found.ids)
        facets = {facet: np.where(rows >= 0, scores[rows], 0) for facet, scores in facets.items()}
    cast = _cast(turn, book, found) if book and not about else None
    meaning = found.scores + _CAST * np.clip(cast.scores, 0, _FULL_CAST) if cast else found.scores
    topics = subjects(book.title, book.body, book.lang) if book else subjects("", text, written_in)
    likeness = Likeness(
        found, book, about, True, {Facet.THEME: meaning, **facets}, cast=cast, subjects=topics
    )
    return _weighed(turn, likeness)


def _has_a_known_word(found: Found, text: str) -> bool:
    index, _ = found.rankings[0]
    return any(spelling(token) in index.vocabulary.numbers for token in read(text[:_COMPARED], index.lang))


def _cast(turn: Turn, book: Work, found: Found) -> Found | None:
    """A search for whom the book is about: a story of a fox is first of all like others of foxes."""
    named = cast_of(book.title, book.body, book.lang)
    cast = search(turn, "books", about=" ".join(named), lang=found.lang) if named else None
    return cast if cast and np.array_equal(cast.ids, found.ids) else None


def _is_description(text: str, lang: str) -> bool:
    return "\n" not in text.strip() and len(read(text[:500], lang)) <= _LONGEST_DESCRIPTION


def _row_of(shelf: Shelf, book: Work | None) -> int | None:
    row = int(shelf.rows_of(book.id)) if book else -1
    return row if row >= 0 else None


def _own_facets(shelf: Shelf, book: Work | None, text: str) -> Facets:
    if (row := _row_of(shelf, book)) is not None:
        return like_book(shelf, row)
    # A book imported since training is read like any other text.
    passage = book.body if book else text
    return like_passage(shelf, passage) if passage else {}


def _recognised(turn: Turn, shelf: Shelf, text: str) -> Work | None:
    """The book of which this is the whole text. An excerpt is not recognised, so it finds its book."""
    if not text.strip():
        return None
    work = turn.library.catalogue.work(shelf.ids[like_passage(shelf, text)[Facet.WORDS].argmax()])
    if work is None:
        return None
    theirs, given = (name_key(whole[: 2 * _COMPARED])[:_COMPARED] for whole in (work.body, text))
    return work if fuzz.ratio(theirs, given) >= _SAME_TEXT else None


def _weighed(turn: Turn, likeness: Likeness) -> Likeness:
    found, facets = likeness.found, likeness.facets
    focus = Facet(turn.args["focus"]) if turn.args.get("focus") in facets else None
    # A likeness that was asked for by name, or wording too close for chance, is a match whatever the meaning.
    is_match = facets.get(Facet.WORDS, np.zeros(len(found.ids))) > STRIKING
    if focus not in (None, Facet.THEME):
        is_match[:] = True
    closeness = np.where(is_match, np.maximum(found.closeness, GOOD), found.closeness)
    found = replace(found, scores=combined(facets, focus), closeness=closeness)
    return replace(likeness, found=found.where(facets[focus] > 0) if focus is Facet.MAKERS else found)


def _by_the_paper(turn: Turn, found: Found, shelf: Shelf | None, book: Work | None, text: str) -> Likeness:
    if shelf is None:
        raise Unanswerable("not_found", "books.one_language")
    if (paper := turn.model(ENGINE).papers.get(shelf.lang)) is None:
        raise Unanswerable("unavailable", "books.no_graphs")
    book = book or _recognised(turn, shelf, text)
    row = _row_of(shelf, book)
    vectors = (
        paper.of_text(read(book.body if book else text, shelf.lang)) if row is None else paper.of_book(row)
    )
    method = paper.by_fusion if turn.args["method"] == "paper" else paper.by_sum
    focus = Facet(turn.args["focus"]) if "focus" in turn.args else None
    # Any text at all has parts of speech.
    order = [] if vectors.keys() <= {Facet.STYLE} else shelf.ids[method(vectors, row, focus)].tolist()
    facets = dict.fromkeys(vectors, np.zeros(len(found.ids), np.float32))
    return Likeness(found.among(order), book, is_example=True, facets=facets, order=order)
