"""What a request says of the child, and which books that makes right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engines.books.forms import FORMS
from engines.books.guide import FOR_ADULTS
from engines.books.lexicon import LANGUAGES, NOTES, compiled, folded, table
from engines.books.model import Guide, Mask
from engines.books.sparse import Floats
from engines.text.script import normalise

SMALL_CHILD = 6  # under this age, noted books are left out

_LONGEST_HINTING = 60  # bytes; in a longer description, "sleepy" or 赤ちゃん is part of a plot
_YEARS_OF_REACH = 3
_LAST = -1000.0  # a prior that puts a book after all the others
# Priors, in standard deviations of the match.
_A_YEAR_OUTGROWN = -0.5
_OUTGROWN_AFTER = 1  # years past a book's youngest age, where the catalogue gives no oldest
_A_YEAR_TOO_OLD = -1.0
_PICTURE_BOOK = 0.7
_PICTURE_BOOK_AFTER_ANOTHER = 4.0
_A_DOUBLING_OF_LENGTH = -0.7  # beyond one sitting
_ONE_SITTING = 7  # minutes
_READS_ALONE = 8  # from this age a child minds neither length nor the lack of pictures
_SLEEPY = 6.0
_NOT_FOR_CHILDREN = -3.0
_STATES_FACTS = 2.0
_HARD_TO_READ = -8.0
_ANTIQUE, _ANTIQUE_FOR_THE_SMALL = -1.2, -2.5
_UNASKED_NOTE = -1.2
_UNASKED_HINT_WHEN_GENTLE = -3.0  # times a strength that is too low for a note
_ASKED_NOTE = 2.5  # times the square of its strength


def _patterns(section: str) -> Iterator[tuple[str, re.Pattern[str]]]:
    for lang in LANGUAGES:
        for name, lines in table(lang)["wishes"][section].items():
            yield name, compiled(lang, lines)


def _said(section: str, description: str) -> set[str]:
    words = folded(description)
    return {name for name, pattern in _patterns(section) if pattern.search(words)}


def notes_asked(description: str) -> set[str]:
    """The notes that are the very subject of a request, as death is of "a book about Grandpa's death"."""
    return _said("asked", description) - notes_refused(description)


def notes_refused(description: str) -> set[str]:
    """The notes that a description itself rules out, as "not scary" does."""
    return _said("refused", description)


def notes_named(term: str) -> set[str]:
    """The notes that a term of exclusion stands for, as "scary" does for `fright`; not so "scary wolves"."""
    words = folded(term)
    return {name for name, pattern in _patterns("named") if pattern.fullmatch(words)}


def occasions(description: str) -> frozenset[str]:
    """Which of `bedtime`, `gentle`, `easy` (to read alone) and `FORMS` it asks for. Bedtime is gentle too."""
    said = _said("gentle", description)
    is_short = len(description.encode(errors="replace")) <= _LONGEST_HINTING
    if "bedtime" in said or ("hint" in said and is_short):
        said.add("gentle")
    return frozenset(said - {"hint"})


def beyond_the_occasion(description: str) -> str:
    """The description without the words for those occasions."""
    letters = list(normalise(description))
    words = "".join(folded(letter)[:1] or " " for letter in letters)  # letter for letter
    is_bedtime = "bedtime" in _said("gentle", description)  # then "calm" and "sleepy" say no more
    for name, pattern in _patterns("gentle"):
        for found in pattern.finditer(words) if name != "hint" or is_bedtime else ():
            letters[found.start() : found.end()] = " " * len(found[0])
    return " ".join("".join(letters).split()).strip(" ,、")


@dataclass(frozen=True)
class Wishes:
    """Who a book is for. Each method gives a value for each of a guide's rows."""

    age: int | None = None
    max_minutes: float | None = None
    picture_books_only: bool = False
    occasions: frozenset[str] = frozenset()
    asked: frozenset[str] = frozenset()  # notes that are the subject of the request
    refused: frozenset[str] = frozenset()  # notes that were ruled out
    liked_pictures: bool | None = None  # whether a book given as an example is a picture book
    liked_notes: frozenset[str] = frozenset()  # and its notes
    recalls: bool = False  # the description is as detailed as a remembered plot

    @property
    def grieves(self) -> bool:
        return "death" in self.asked and not self.recalls

    @property
    def protects(self) -> bool:
        is_small = self.age is not None and self.age < SMALL_CHILD
        return is_small or self.grieves or "gentle" in self.occasions or "fright" in self.refused

    def too_old(self, guide: Guide) -> Mask:
        return guide.ages > (np.inf if self.age is None else self.age)

    def within_reach(self, guide: Guide) -> Mask:
        """The books whose age is only an estimate, and not far above the child's."""
        return ~guide.is_age_given & (guide.ages <= (self.age or 0) + _YEARS_OF_REACH)

    def admits(self, guide: Guide) -> Mask:
        """The books of the right length and form. After a bereavement, only those about a loss."""
        admitted = ~(guide.minutes > np.float32(self.max_minutes or np.inf))
        admitted &= guide.forms[:, [form in self.occasions - {"facts"} for form in FORMS]].all(axis=1)
        if self.picture_books_only:
            admitted &= guide.is_picture_book
        if self.grieves:
            admitted &= guide.notes[:, NOTES.index("death")] & guide.mourns
        return admitted

    def ruled_out(self, guide: Guide) -> Mask:
        """The books with a note that the member refused."""
        refused: Mask = guide.notes @ np.isin(NOTES, list(self.refused))
        return refused

    def withheld(self, guide: Guide) -> Mask:
        """The books that are left out to protect a child."""
        withheld: Mask = guide.notes @ (self._unasked & self.protects)
        return withheld

    def prior(self, guide: Guide) -> Floats:
        """What to add to each book's match, in standard deviations."""
        strengths = np.nan_to_num(guide.strengths)
        prior = _ASKED_NOTE * (strengths * ~self._unasked).max(axis=1) ** 2
        prior += (_ANTIQUE_FOR_THE_SMALL if self.protects else _ANTIQUE) * guide.is_antique
        if self.protects:
            prior += _UNASKED_HINT_WHEN_GENTLE * (strengths * self._unasked).max(axis=1)
        else:
            unwelcome = ~np.isin(NOTES, [*self.asked, *self.liked_notes])
            prior += _UNASKED_NOTE * (strengths * unwelcome).max(axis=1)
        # A reader who liked a long tale, and names no small child, wants more of the same.
        if (self.liked_pictures is not False or self.protects) and (self.age or 0) < _READS_ALONE:
            pictures = _PICTURE_BOOK_AFTER_ANOTHER if self.liked_pictures else _PICTURE_BOOK
            prior += pictures * guide.is_picture_book
            prior += _A_DOUBLING_OF_LENGTH * np.log2(np.fmax(guide.minutes / _ONE_SITTING, 1))
        if "bedtime" in self.occasions:
            prior += _SLEEPY * guide.sleepiness
        if "easy" in self.occasions:
            prior += _HARD_TO_READ * guide.difficulty
        if "facts" in self.occasions:  # too unsure a sign to leave a book out by
            prior += _STATES_FACTS * guide.forms[:, FORMS.index("facts")]
        if self.age is None:
            prior += _NOT_FOR_CHILDREN * (guide.ages >= FOR_ADULTS)
        if self.recalls and not self.protects:  # a remembered plot has one right answer
            prior[:] = 0
        is_unknown = np.isnan(guide.strengths[:, 0]) & (self.protects or bool(self.refused))
        if self.age is not None:
            oldest = np.where(np.isnan(guide.oldest), guide.ages + _OUTGROWN_AFTER, guide.oldest)
            if "easy" not in self.occasions:  # a child reads alone what was read aloud years before
                prior += _A_YEAR_OUTGROWN * np.fmax(self.age - oldest, 0)
            prior += _A_YEAR_TOO_OLD * np.fmax(guide.ages - self.age, 0)
            is_unknown |= np.isnan(guide.ages)
        if self.max_minutes is not None:
            is_unknown |= np.isnan(guide.minutes)
        return np.asarray(np.where(is_unknown, prior + _LAST, prior), np.float32)

    @property
    def _unasked(self) -> Mask:
        return ~np.isin(NOTES, list(self.asked))
