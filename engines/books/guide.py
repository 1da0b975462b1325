"""Reading time, age and content notes for each book."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engines.books.forms import FORMS, forms_of
from engines.books.lexicon import LANGUAGES, NOTES, folded, pattern
from engines.books.model import Book, Guide
from engines.books.notes import NOTED, Encode, Findings, cue_weights, findings, fit_likeness, sentences_of
from engines.books.sparse import Floats

_KANA_A_MINUTE = 300
_KANA_A_KANJI = 1.8
_WORDS_A_MINUTE = 130
_MINUTES_A_PICTURE_PAGE = 0.17  # 32 pages in five or six minutes
_MINUTES_A_PAGE = 1.5
_LONGEST_PICTURE_BOOK = 64  # pages
# The age from which a child will listen to a picture book of so many minutes.
_ATTENTION = {0.15: 0, 0.45: 1, 1.2: 2, 4.2: 3, 6.5: 4, 11: 5, 20: 6, 35: 8, 60: 10}
_USUAL_SENTENCE = 4.5  # seconds; sentences twice as long add half a year
_BABYS_SENTENCE = 2.2  # seconds; a book of longer ones is for a child who talks
_TALKING_AGE = 2
_YEARS_WITHOUT_PICTURES = 0.3
_YOUNGEST_WITHOUT_PICTURES = 3
_CHILDRENS_KANJI = 0.3  # of the letters; more is the vocabulary of adults
_YEARS_BY_KANJI = 30  # so a tenth more adds three years
_FRONT_MATTER = re.compile(r"(?:序|序文|はしがき|まえがき|あとがき|解説|^preface|^foreword)$", re.IGNORECASE)
FOR_ADULTS = 13
_YOUNGEST_WITH_A_NOTE = 3
_SCHOOL = re.compile("school|学校|がっこう|幼稚園|ようちえん", re.IGNORECASE)
_SCHOOL_AGE = 3  # however short, a book about school is not for a baby
_MOURNING_WORDS = 2  # different ones
_MOURNING_A_MINUTE = 0.6
SLEEPY = 0.4  # the sleepiness of a real bedtime story
_ENDING = 4  # sentences
_NIGHT_WORDS_A_MINUTE = 3  # in a story that is all about the night
_OLD_SPELLING = re.compile("[ゐゑヰヱヲ]|[あいなか]つ[たて]|やう[なにで]|マシタ")
_ANTIQUE = 0.003  # of those a character
_HARDEST_KANJI = 0.15  # the share of the letters at which a beginner is lost
_HARDEST_MINUTES = 8
_KANJI = re.compile("[㐀-鿿々]")
_KANA = re.compile("[ぁ-ヿ]")
_WORD = re.compile(r"[0-9A-Za-zÀ-ɏ'’]+")

_MOST_ENCODED = 30_000  # sentences at one fitting: a minute or two on one core


def minutes_of(text: str) -> float:
    """How long it takes to read aloud."""
    kana = len(_KANA.findall(text)) + _KANA_A_KANJI * len(_KANJI.findall(text))
    return kana / _KANA_A_MINUTE + len(_WORD.findall(text)) / _WORDS_A_MINUTE


def _minutes(book: Book) -> float:
    if book.text:
        return minutes_of(book.text)
    if not book.pages:
        return math.nan
    has_pictures = book.is_picture_book is not False and book.pages <= _LONGEST_PICTURE_BOOK
    return book.pages * (_MINUTES_A_PICTURE_PAGE if has_pictures else _MINUTES_A_PAGE)


def estimate_age(book: Book, minutes: float) -> float:
    """Length sets the age; long sentences and hard words raise it. NaN with no length."""
    if not minutes > 0:
        return math.nan
    age = float(np.interp(math.log(minutes), np.log(list(_ATTENTION)), list(_ATTENTION.values())))
    if sentences := len(sentences_of(book.text)):
        seconds = 60 * minutes / sentences
        age += min(max(math.log2(seconds / _USUAL_SENTENCE), -1), 1) / 2
        if seconds > _BABYS_SENTENCE:
            age = max(age, _TALKING_AGE)
    if _SCHOOL.search(book.title) or len(_SCHOOL.findall(book.text)) > 1:
        age = max(age, _SCHOOL_AGE)
    if book.is_picture_book is False:
        age += _YEARS_WITHOUT_PICTURES + _YEARS_BY_KANJI * max(_kanji_share(book.text) - _CHILDRENS_KANJI, 0)
        age = max(age, _YOUNGEST_WITHOUT_PICTURES)
        if _FRONT_MATTER.search(book.title):
            age = FOR_ADULTS
    return min(max(round(age), 0), FOR_ADULTS)


def _kanji_share(text: str) -> float:
    kanji = len(_KANJI.findall(text))
    return kanji / max(kanji + len(_KANA.findall(text)), 1)


def _is_antique(text: str) -> bool:
    """In old spelling or all in katakana, which trips up even a parent who reads aloud."""
    return len(_OLD_SPELLING.findall(text)) > _ANTIQUE * len(text)


def _difficulty(book: Book, minutes: float) -> float:
    """A beginner wants a short text and, in Japanese, one in today's hiragana."""
    if not book.text:
        return 1
    script = _kanji_share(book.text) / _HARDEST_KANJI + _is_antique(book.text)
    return min(script + minutes / _HARDEST_MINUTES, 2) / 2


def _mourns(book: Book) -> bool:
    """Where a summary tells of a death, or there is no text to go by, the death is taken for the subject."""
    if not book.text or book.lang not in LANGUAGES:
        return True
    if (cue_weights(_described(book), book.lang)[:, NOTES.index("death")] >= NOTED).any():
        return True
    said = pattern(book.lang, "mourning").findall(folded(book.text))
    return len(set(said)) >= _MOURNING_WORDS and len(said) >= _MOURNING_A_MINUTE * minutes_of(book.text)


def _sleepiness(book: Book) -> float:
    """Half is for dwelling on the night, and half for ending in sleep. A story of waking has none."""
    text = book.text or book.summary
    if book.lang not in LANGUAGES or not text:
        return 0
    title, ending = folded(book.title), folded(" ".join(sentences_of(text)[-_ENDING:]))
    sleep, night, waking = (pattern(book.lang, name) for name in ("sleep", "night", "waking"))
    story = f"{title} {title} {folded(text)}"
    nightly = len(night.findall(story)) + len(sleep.findall(story)) - len(waking.findall(story))
    dwells = np.clip(nightly / (_NIGHT_WORDS_A_MINUTE * (minutes_of(text) + 1)), 0, 1)
    ends = bool(sleep.search(ending)) - bool(waking.search(ending))
    return 0 if waking.search(title) else max((dwells + ends * min(1, dwells + 0.5)) / 2, 0)


def _described(book: Book) -> list[str]:
    return [*sentences_of(book.summary), *book.tags]


def story_of(book: Book) -> list[str]:
    """The sentences that are examined for content notes: the summary's, the tags, then the text's."""
    return [*_described(book), *sentences_of(book.text)]


def _examine(book: Book, likeness: Floats | None) -> Findings:
    unseen = np.full(len(NOTES), -1, np.int32)
    if book.notes is not None:
        return Findings(np.isin(NOTES, book.notes).astype(np.float32), unseen)
    if book.lang not in LANGUAGES or not (story := story_of(book)):
        return Findings(np.full(len(NOTES), np.nan, np.float32), unseen)
    cues = cue_weights(story, book.lang)
    described = len(_described(book))
    cues[:described] = 1 - (1 - cues[:described]) ** 2  # a summary has no room for what does not matter
    return findings(cues, likeness)


def _likenesses(books: Sequence[Book], encode: Encode) -> dict[int, Floats]:
    """By row, for the shortest English books. In Japanese the encoder adds nothing to the cues."""
    english = {
        row: story_of(book) for row, book in enumerate(books) if book.lang == "en" and book.notes is None
    }
    stories, room = {}, _MOST_ENCODED
    for row, story in sorted(english.items(), key=lambda entry: (len(entry[1]), entry[1])):
        if story and (room := room - len(story)) >= 0:
            stories[row] = story
    if not stories:
        return {}
    likeness = fit_likeness(encode)
    vectors = encode([sentence for story in stories.values() for sentence in story])
    ends = np.cumsum([len(story) for story in stories.values()])
    return dict(zip(stories, map(likeness, np.split(vectors, ends[:-1])), strict=True))


def fit_guide(books: Sequence[Book], encode: Encode | None = None) -> Guide:
    """A row for each book, in the order given. What a book states itself is never estimated."""
    likenesses = _likenesses(books, encode) if encode else {}
    examined = [_examine(book, likenesses.get(row)) for row, book in enumerate(books)]
    minutes = [_minutes(book) for book in books]
    strengths = np.array([found.strengths for found in examined], np.float32).reshape(-1, len(NOTES))
    estimates = np.array([*map(estimate_age, books, minutes)], np.float32)
    estimates = np.maximum(estimates, _YOUNGEST_WITH_A_NOTE * (strengths >= NOTED).any(axis=1))
    given = np.array([book.age for book in books], np.float32)
    ages = np.where(np.isnan(given), estimates, given)
    oldest = np.array([book.age_to for book in books], np.float32)
    return Guide(
        ids=np.array([book.id for book in books], np.int64),
        minutes=np.array(minutes, np.float32),
        ages=np.where(ages > oldest, oldest, ages).astype(np.float32),
        is_age_given=~np.isnan(given),
        oldest=oldest,
        is_picture_book=np.array([bool(book.is_picture_book) for book in books], bool),
        sleepiness=np.array([*map(_sleepiness, books)], np.float32),
        mourns=np.array([*map(_mourns, books)], bool),
        forms=np.array([*map(forms_of, books)], bool).reshape(-1, len(FORMS)),
        difficulty=np.array([*map(_difficulty, books, minutes)], np.float32),
        is_antique=np.array([_is_antique(book.text) for book in books], bool),
        strengths=strengths,
        evidence=np.array([found.evidence for found in examined], np.int32).reshape(-1, len(NOTES)),
        is_confirmed=np.array([book.notes is not None for book in books], bool),
    )


def corrected(guide: Guide, notes: dict[int, list[str]]) -> Guide:
    """With an operator's notes, by book id, in place of the estimates."""
    strengths, is_confirmed = guide.strengths.copy(), guide.is_confirmed.copy()
    for row, given in zip(guide.rows_of(list(notes)), notes.values(), strict=True):
        if row >= 0:
            strengths[row], is_confirmed[row] = np.isin(NOTES, given), True
    return replace(guide, strengths=strengths, is_confirmed=is_confirmed)
