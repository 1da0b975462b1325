"""The books that match a description, or are like a book or a text by the method that a member chose."""

from dataclasses import dataclass, field, replace

import numpy as np
from rapidfuzz import fuzz

from bot.core.errors import Unanswerable
from bot.library.books import ENGINE
from bot.searching import GOOD, WEAK, Found, search
from bot.turn import Turn
from engines.books import Facet, Shelf, combined, like_book, like_passage, with_meaning
from engines.books.query import STRIKING, Facets, read
from engines.books.wishes import beyond_the_occasion, notes_named, occasions
from engines.search import read_query
from engines.text.folding import name_key
from engines.text.legible import spelling
from engines.text.script import detect_language
from storage.rows import Work

_OCCASION = 0.4  # the weight of words that only suit an occasion
_TODDLER = 3  # years
_LONGEST_DESCRIPTION = 26  # tokens, on one line
_SAME_TEXT = 85  # per cent of two texts' letters
_COMPARED = 2000  # letters from the start of each


@dataclass(frozen=True)
class Matches:
    found: Found
    description: str = ""  # `about`, after any text so short that it describes a book
    any_will_do: bool = False  # no subject was asked for
    unmet: str = ""  # a subject that was given up
    is_example: bool = False  # a book or a passage was given
    book: Work | None = None  # the one named, or the one whose whole text was pasted
    facets: Facets = field(default_factory=dict)  # those compared
    order: list[int] | None = None  # the paper's ranking, which no prior changes

    @property
    def is_plot(self) -> bool:
        return self.found.description is not None and self.found.description.is_plot


def described(turn: Turn, about: str, lang: str | None, author: str | None = None) -> Matches:
    """Bedtime or a child's age is an occasion, not a subject: any book meets it, though some do better."""
    wanted = occasions(about)
    subject = beyond_the_occasion(about) if wanted else about
    if subject and (not wanted or read_query(subject).has_subject):
        found = _search(turn, lang, subject, author=author)
        # A real bedtime story on another subject serves better than a poor match for this one.
        if "bedtime" not in wanted or found.verdict == "good":
            return Matches(found, about)
    else:
        subject = ""
    is_toddler = turn.args.get("age", np.inf) <= _TODDLER
    occasion = "bedtime" if "bedtime" in wanted else "toddler" if is_toddler else ""
    found = _search(turn, lang, occasion and turn.say(f"books.suits.{occasion}"), author=author)
    return Matches(replace(found, scores=_OCCASION * found.scores), about, any_will_do=True, unmet=subject)


def alike(turn: Turn, book: Work | None, text: str, about: str, lang: str | None) -> Matches:
    shelves = turn.model(ENGINE).collection.shelves
    written_in = book.lang if book else detect_language(text)
    if written_in not in shelves and written_in != "ja":
        written_in = "en"  # a few English words can pass for German
    shelf = shelves.get(written_in) if lang in (None, written_in) else None
    lang = shelf.lang if shelf else lang
    if turn.args.get("method", "default") != "default":
        return _by_the_paper(turn, _search(turn, lang), shelf, book, text)
    if (
        book is None
        and "\n" not in text.strip()
        and len(read(text[:500], written_in)) <= _LONGEST_DESCRIPTION
    ):
        return described(turn, f"{text} {about}".strip(), lang)
    book, facets = _on_the_shelf(turn, shelf, book, text) if shelf else (book, {})
    found = _search(turn, lang, about, like=book or text)
    if shelf and not book and not _has_a_known_word(found, text):  # any string shares a few runs of letters
        return Matches(found.among([]), about, is_example=True)
    if book and book.kind != "books":  # a novel or a poem is never much like a picture book
        found = replace(found, closeness=np.minimum(found.closeness, WEAK))
    if shelf:
        rows = shelf.rows_of(found.ids)
        facets = {facet: np.where(rows >= 0, scores[rows], 0) for facet, scores in facets.items()}
    facets = with_meaning(facets, found.scores)
    return Matches(_weighed(turn, found, facets), about, is_example=True, book=book, facets=facets)


def _search(
    turn: Turn, lang: str | None, about: str = "", like: Work | str | None = None, author: str | None = None
) -> Found:
    """Terms of `exclude` that name a content note are left to the guide."""
    words = [term for term in turn.args.get("exclude", ()) if not notes_named(term)]
    return search(turn, "books", about=about or None, like=like, exclude=words, lang=lang, author=author)


def _has_a_known_word(found: Found, text: str) -> bool:
    index, _ = found.rankings[0]
    return any(spelling(token) in index.vocabulary.numbers for token in read(text[:_COMPARED], index.lang))


def _row_of(shelf: Shelf, book: Work | None) -> int | None:
    row = int(shelf.rows_of(book.id)) if book else -1
    return row if row >= 0 else None


def _on_the_shelf(turn: Turn, shelf: Shelf, book: Work | None, text: str) -> tuple[Work | None, Facets]:
    """The example and its facets. A whole text stands for its book, whereas an excerpt is to find it."""
    if book:
        row = _row_of(shelf, book)
        return book, {} if row is None else like_book(shelf, row)
    facets = like_passage(shelf, text)
    row = int(facets[Facet.WORDS].argmax())
    if likest := turn.library.catalogue.work(shelf.ids[row]):
        theirs, given = (name_key(whole[: 2 * _COMPARED])[:_COMPARED] for whole in (likest.body, text))
        if fuzz.ratio(theirs, given) >= _SAME_TEXT:
            return likest, like_book(shelf, row)
    return None, facets


def _weighed(turn: Turn, found: Found, facets: Facets) -> Found:
    focus = Facet(turn.args["focus"]) if turn.args.get("focus") in facets else None
    # A likeness that was asked for by name, or wording too close for chance, is a match whatever the meaning.
    is_match = (facets.get(Facet.WORDS, np.zeros(1)) > STRIKING) | (focus not in (None, Facet.THEME))
    closeness = np.where(is_match, np.maximum(found.closeness, GOOD), found.closeness)
    found = replace(found, scores=combined(facets, focus), closeness=closeness)
    return found.where(facets[focus] > 0) if focus is Facet.MAKERS else found


def _by_the_paper(turn: Turn, found: Found, shelf: Shelf | None, book: Work | None, text: str) -> Matches:
    if shelf is None:
        raise Unanswerable("not_found", "books.one_language")
    if (paper := turn.model(ENGINE).papers.get(shelf.lang)) is None:
        raise Unanswerable("unavailable", "books.no_graphs")
    book, _ = _on_the_shelf(turn, shelf, book, text)
    row = _row_of(shelf, book)
    vectors = (
        paper.of_text(read(book.body if book else text, shelf.lang)) if row is None else paper.of_book(row)
    )
    method = paper.by_fusion if turn.args["method"] == "paper" else paper.by_sum
    focus = Facet(turn.args["focus"]) if "focus" in turn.args else None
    # Any text at all has parts of speech.
    order = [] if vectors.keys() <= {Facet.STYLE} else shelf.ids[method(vectors, row, focus)].tolist()
    facets = dict.fromkeys(vectors, found.scores)
    return Matches(found.among(order), is_example=True, book=book, facets=facets, order=order)
