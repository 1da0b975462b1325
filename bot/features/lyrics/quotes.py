"""Phrases as they are quoted: tidied, checked by meaning, and within what a channel may see of a song."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bot import searching
from bot.core.excerpts import echoed
from bot.features.lyrics.lookup import Scope
from bot.features.lyrics.searched import unwanted
from bot.library.lyrics import Songbook
from bot.quoting import excerpt, longest_excerpt
from bot.turn import Turn
from engines import lyrics
from engines.encoder import Encoder
from engines.lyrics import Phrase, Subject
from engines.lyrics.bags import Floats
from engines.text.legible import legible
from engines.vectors import top_k, unit
from storage.rows import Work

_QUOTATION_MARKS = {"“": "”", "「": "」", "『": "』", "(": ")", "（": "）"}
_INNER_MARKS = str.maketrans("“”「」", "‘’『』")
_LOOSE_ENDS = " \u3000,;:、，-—–―"
_LONGEST_TITLE = 30
_SONGS_TRIED = 24  # for one line that shows a subject
_LINES_TRIED = 8  # of the best from those songs, which are then fetched
_QUOTED_BEFORE = 1.2  # what a phrase loses each time that the reply has quoted its song
_AVOIDING = 0.6  # the weight of the themes that would not do, beside the description
_MEANING = 5.0  # the weight of the encoder's cosine beside a phrase's score


class Quote(NamedTuple):
    phrase: Phrase
    work: Work

    @property
    def text(self) -> str:
        """Without the marks that only make sense beside the lines around it."""
        lines = self.work.text.split("\n")[self.phrase.line : self.phrase.line + self.phrase.span]
        text = "\n".join(line.strip() for line in lines)
        for opening, closing in _QUOTATION_MARKS.items():
            is_enclosed = text.startswith(opening) and text.endswith(closing) and text.count(opening) == 1
            if is_enclosed or text.count(opening) != text.count(closing):
                text = text.replace(opening, "").replace(closing, "")
        return text.strip(_LOOSE_ENDS)

    def words(self, turn: Turn) -> str:
        """Empty once the channel has seen as much of the song as it may."""
        return excerpt(turn, self.work, self.text)

    def shown(self, turn: Turn) -> str:
        """`words` in quotation marks."""
        return searching.quotation(
            turn, self.work, searching.Passage(self.text.translate(_INNER_MARKS), self.phrase.line, 0.0)
        )


def quotes(turn: Turn, book: Songbook, phrases: Iterable[Phrase]) -> list[Quote]:
    with_ids = [(phrase, int(book.model.songs.ids[phrase.song])) for phrase in phrases]
    works = turn.library.catalogue.works_by_id(work for _, work in with_ids)
    return [Quote(phrase, works[work]) for phrase, work in with_ids if work in works]


def uncut(quoted: Sequence[Quote]) -> list[Quote]:
    """Those that can be shown whole, if any can: only so much of a short song may be quoted."""
    whole = [one for one in quoted if len(one.text.replace("\n", " / ")) <= longest_excerpt(one.work)]
    return whole or list(quoted)


def by_meaning(turn: Turn, quoted: Sequence[Quote], scope: Scope) -> list[Quote]:
    """The best first. A line may have a description's words and be about something else."""
    encoder, meaning = turn.library.encoder, scope.found.vector if scope.found else None
    if encoder is None or meaning is None or len(quoted) < 2:
        return list(quoted)
    if scope.theme:
        # One word tells the encoder less than the lexicon's sentence for it.
        meaning = unit(meaning + _vector(encoder, scope.theme.description))
    if scope.found and (others := unwanted(scope.found, scope.theme)):
        avoided = np.sum([_vector(encoder, theme.description) for theme in others], axis=0)
        meaning = meaning - _AVOIDING * unit(avoided)
    cosines = np.array([_vector(encoder, quote.text) for quote in quoted]) @ meaning
    scores = np.array([quote.phrase.score for quote in quoted]) + _MEANING * cosines
    return [quoted[place] for place in top_k(scores, len(scores))]


@functools.lru_cache(maxsize=4096)
def _vector(encoder: Encoder, verse: str) -> Floats:
    """Kept, since each PUSH! reads the same lines. They are the catalogue's, never a member's."""
    vector: Floats = encoder.encode([legible(verse.replace("\n", " "))])[0]
    return vector


class Examples:
    """Lines that show what artists sing about. One reply quotes no song twice while another would do."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._quoted = turn, Counter[int]()

    def of(self, book: Songbook, subject: Subject, *, by_name: bool = False) -> str:
        """A credited line on the subject, from one of its first songs; empty where there is none."""
        turn, ids = self._turn, book.model.songs.ids
        phrases = [
            phrase._replace(score=phrase.score - _QUOTED_BEFORE * self._quoted[int(ids[phrase.song])])
            for phrase in lyrics.best_phrases(
                book.model, replace(subject, songs=subject.songs[:_SONGS_TRIED])
            )
        ]
        best = quotes(turn, book, sorted(phrases, key=lambda phrase: -phrase.score)[:_LINES_TRIED])
        for quote in uncut(best):
            if line := quote.shown(turn):
                self._quoted[quote.work.id] += 1
                title = echoed(quote.work.title, _LONGEST_TITLE)
                key = "lyrics.example_by" if by_name else "lyrics.example"
                return turn.say(key, line=line, song=title, artist=quote.work.creator)
        return ""
