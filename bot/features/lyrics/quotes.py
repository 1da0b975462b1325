"""Phrases as they are quoted: tidied, and within what a channel may see of a song."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from bot import searching
from bot.core.excerpts import echoed
from bot.library.lyrics import Songbook
from bot.quoting import excerpt, longest_excerpt
from bot.turn import Turn
from engines.lyrics import Phrase
from storage.rows import Work

_QUOTATION_MARKS = {"“": "”", "「": "」", "『": "』", "(": ")", "（": "）"}
_LOOSE_ENDS = " \u3000,;:、，-—–―"
_LONGEST_TITLE = 30
_TRIED = 6  # phrases, for one that can be shown


class Quote(NamedTuple):
    phrase: Phrase
    work: Work
    text: str  # without the marks that only make sense beside the lines around it

    @classmethod
    def of(cls, phrase: Phrase, work: Work) -> "Quote":
        lines = work.text.split("\n")[phrase.line : phrase.line + phrase.span]
        text = "\n".join(line.strip() for line in lines)
        for opening, closing in _QUOTATION_MARKS.items():
            is_enclosed = text.startswith(opening) and text.endswith(closing) and text.count(opening) == 1
            if is_enclosed or text.count(opening) != text.count(closing):
                text = text.replace(opening, "").replace(closing, "")
        return cls(phrase, work, text.strip(_LOOSE_ENDS))

    @property
    def is_whole(self) -> bool:
        """Only so much of a short song may be quoted."""
        return len(self.text.replace("\n", " / ")) <= longest_excerpt(self.work)

    def words(self, turn: Turn) -> str:
        """Empty once the channel has seen as much of the song as it may."""
        return excerpt(turn, self.work, self.text)

    def shown(self, turn: Turn) -> str:
        """`words` in quotation marks."""
        return searching.quotation(turn, self.work, searching.Passage(self.text, self.phrase.line, 0.0))


def quotes(turn: Turn, book: Songbook, phrases: Sequence[Phrase]) -> list[Quote]:
    """Those whose songs are still in the catalogue."""
    ids = book.model.songs.ids[[phrase.song for phrase in phrases]].tolist()
    works = turn.library.catalogue.works_by_id(ids)
    return [Quote.of(phrase, works[work]) for phrase, work in zip(phrases, ids, strict=True) if work in works]


def best_first(phrases: Iterable[Phrase]) -> list[Phrase]:
    return sorted(phrases, key=lambda phrase: -phrase.score)


class Examples:
    """Lines that show what artists sing about. One reply quotes no song twice while another would do."""

    def __init__(self, turn: Turn) -> None:
        self._turn, self._quoted = turn, set[int]()

    def first(self, book: Songbook, phrases: Iterable[Phrase], *, by_name: bool = False) -> str:
        """The first that can be shown, with its credit; empty where none can."""
        last_resorts = []
        for phrase in islice(phrases, _TRIED):
            if work := self._turn.library.catalogue.work(book.model.songs.ids[phrase.song]):
                quote = Quote.of(phrase, work)
                if work.id in self._quoted or not quote.is_whole:
                    last_resorts.append(quote)
                elif line := self._credited(quote, by_name):
                    return line
        return next(filter(None, (self._credited(quote, by_name) for quote in last_resorts)), "")

    def _credited(self, quote: Quote, by_name: bool) -> str:
        turn, work = self._turn, quote.work
        self._quoted.add(work.id)
        key, line = "lyrics.example_by" if by_name else "lyrics.example", quote.shown(turn)
        return line and turn.say(key, line=line, song=echoed(work.title, _LONGEST_TITLE), artist=work.creator)
