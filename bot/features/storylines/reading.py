"""A song or a member's text as the model reads it, and the wording that every command here shares."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.sparse import csr_array

from bot.core.errors import Unanswerable
from bot.core.reply import Button, Line
from bot.library.storylines import ENGINE
from bot.turn import Turn
from engines.storylines.lyrics import Lyrics, read_lyrics
from engines.storylines.model import Atlas, Storylines
from engines.storylines.paths import Paths, turns
from engines.storylines.stanzas import VERSE
from engines.text.script import detect_language
from storage.rows import Work

_LONGEST_ROUTE = 8


@dataclass(frozen=True)
class Reading:
    turn: Turn
    lang: str  # of the lyrics
    model: Storylines
    atlas: Atlas
    lyrics: Lyrics

    @functools.cached_property
    def counts(self) -> csr_array:
        """Stanzas by words. Without one known word, any answer would be a guess."""
        counts = self.atlas.content.count(self.lyrics.stanzas.corpus)
        if not counts.nnz:
            raise Unanswerable("not_found", "storylines.no_known_words")
        return counts

    @functools.cached_property
    def paths(self) -> Paths:
        return Paths.decode(self.atlas.content, self.lyrics.stanzas, self.counts)

    def name(self, topic: int) -> str:
        name = self.atlas.content.names[topic]
        return name.ja if self.turn.lang == "ja" else name.en

    def route(self, path: Sequence[int]) -> str:
        """A path in words."""
        names = [self.name(topic) for topic in turns(path)]
        if len(names) == 1 and len(path) > 1:
            return self.turn.say("storylines.throughout", topic=names[0])
        if len(names) > _LONGEST_ROUTE:
            names[_LONGEST_ROUTE - 2 : -1] = ["…"]
        return " → ".join(names)

    def notes(self) -> tuple[Line, ...]:
        return (Line(self.turn.say("storylines.cut", lines=VERSE)),) if self.lyrics.cut else ()

    def button(self, command: str, **args: object) -> Button:
        """Another of these commands, by the same method."""
        method = {"method": self.turn.args["method"]} if "method" in self.turn.args else {}
        return Button(self.turn.say(f"storylines.buttons.{command}"), command, {**args, **method})


def read(turn: Turn, song: Work | None, text: str, method: str, *, cut_unbroken: bool = True) -> Reading:
    try:
        models = turn.model(ENGINE)
    except Unanswerable as reason:
        if reason.key == "unavailable.untrained":  # training alone may not mend it
            raise Unanswerable("unavailable", "storylines.untrained") from None
        raise
    lang = song.lang if song else "ja" if detect_language(text) == "ja" else "en"
    if lang not in models:
        raise Unanswerable(
            "unavailable", "storylines.no_language", language=turn.say_or(f"choices.{lang}", lang)
        )
    lyrics = read_lyrics(song.text if song else text, lang, cut_unbroken=cut_unbroken)
    if len(lyrics.lines) == len(lyrics.gaps):
        raise Unanswerable("not_found", "storylines.no_known_words")
    model = models[lang]
    return Reading(turn, lang, model, model.paper if method == "paper" else model.default, lyrics)


def subject(song: Work | None, text: str) -> dict[str, object]:
    """The arguments that hand the same lyrics to another command."""
    return {"song": song.id} if song else {"text": text}


def byline(turn: Turn, song: Work) -> str:
    key = "storylines.song_by" if song.creator else "storylines.song"
    return turn.say(key, song=song.title, artist=song.creator)


def rights(work: Work) -> str:
    return " · ".join(filter(None, (work.credit, work.license)))
