"""A song or a member's text as the model reads it, and the wording that every command here shares."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.reply import Button, Line
from bot.library.storylines import ENGINE
from bot.turn import Turn
from engines.arrays import Mask
from engines.storylines import Draft, Lyrics, Storylines, read_draft, read_lyrics
from engines.storylines.draft import telling_words
from engines.storylines.paths import UNCLEAR, Paths, turns
from engines.storylines.stanzas import VERSE, as_sung
from engines.text.script import detect_language
from engines.themes import THEMES
from storage.rows import Work

_LONGEST_ROUTE = 8


@dataclass(frozen=True)
class Reading:
    """A topic is a theme of the lexicon or, `by_paper`, a topic of the paper's model."""

    turn: Turn
    model: Storylines
    song: Work | None
    text: str
    by_paper: bool
    cut_unbroken: bool

    @functools.cached_property
    def lyrics(self) -> Lyrics:
        lyrics = read_lyrics(self.text, self.model.lang, cut_unbroken=self.cut_unbroken)
        if len(lyrics.lines) == len(lyrics.gaps):
            raise Unanswerable("not_found", "storylines.no_known_words")
        return lyrics

    @functools.cached_property
    def draft(self) -> Draft:
        """Without one known word, any answer would be a guess."""
        encoder, corpus = self.turn.library.encoder, self.lyrics.stanzas.corpus
        encode = encoder.encode if encoder and self.model.words.is_encoded else None
        draft = read_draft(self.model, self.lyrics, encode, self.turn.args.get("about", ""))
        if self.by_paper:
            is_known = self.model.paper.count(corpus).nnz
        else:
            is_known = draft.theme != UNCLEAR or self.model.words.bags(corpus).nnz
        if not is_known:
            raise Unanswerable("not_found", "storylines.no_known_words")
        return draft

    @functools.cached_property
    def alive(self) -> Mask:
        return self.turn.alive(ENGINE, "songs", self.model.works)

    @property
    def paths(self) -> Paths:
        return self.model.paper_paths if self.by_paper else self.model.paths

    @functools.cached_property
    def path(self) -> list[int]:
        """A catalogue song keeps the path by which it is found, unless it has been edited since."""
        rows = np.flatnonzero(self.model.works == self.song.id).tolist() if self.song else []
        if len(rows) and self.alive[rows[0]] and (path := self.paths.path(rows[0])):
            return path
        draft = self.draft
        return self.model.paper.decode(draft.lyrics.stanzas).path(0) if self.by_paper else draft.path

    def name(self, topic: int) -> str:
        if topic == UNCLEAR:
            return self.turn.say("storylines.unclear")
        if not self.by_paper:
            return THEMES[topic].names[self.turn.lang]
        name = self.model.paper.names[topic]
        return name.ja if self.turn.lang == "ja" else name.en

    def telling(self, place: int) -> list[str]:
        """The words of a stanza that speak for its topic."""
        model, tokens, topic = self.model, self.lyrics.stanzas.corpus.tokens(place), self.path[place]
        if self.by_paper:
            return model.paper.telling(tokens, topic)
        return [] if topic == UNCLEAR else telling_words(model, tokens, topic)

    def route(self, path: Sequence[int]) -> str:
        """A path in words."""
        names = [self.name(topic) for topic in turns(path) or [UNCLEAR]]
        if len(set(path)) == 1 < len(path) and UNCLEAR not in path:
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
    return Reading(
        turn, models[lang], song, song.text if song else as_sung(text), method == "paper", cut_unbroken
    )


def subject(song: Work | None, text: str) -> dict[str, object]:
    """The arguments that hand the same lyrics to another command."""
    return {"song": song.id} if song else {"text": text}


def byline(turn: Turn, song: Work) -> str:
    key = "storylines.song_by" if song.creator else "storylines.song"
    return turn.say(key, song=song.title, artist=song.creator)


def rights(work: Work) -> str:
    return " · ".join(filter(None, (work.credit, work.license)))
