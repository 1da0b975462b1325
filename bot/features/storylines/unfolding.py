"""How a song unfolds, and which others unfold like it."""

import itertools

import numpy as np

from bot.charts.storylines import flow_chart
from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.storylines.reading import Reading, byline, read, rights, subject
from bot.turn import Turn
from engines.storylines.lexicon import mood_of
from engines.storylines.paths import UNCLEAR, turns
from storage.rows import Work

_STANZAS_A_PAGE = 12
_SONGS_A_PAGE = 5
_WORDS_OF_EVIDENCE = 3
_MOST_MOODS = 6
_LONGEST_OPENING = 40
_SHORTEST_OPENING = 4
_QUOTED_A_SONG = 200  # characters, over all pages


def storyline(
    turn: Turn,
    song: Work | None = None,
    text: str = "",
    artist: str = "",
    about: str = "",
    method: str = "default",
) -> Reply:
    reading = read(turn, song, text, method)
    path = reading.path
    page = turn.page(range(len(path)), _STANZAS_A_PAGE)
    onward = (
        Button(turn.say("storylines.buttons.lyrics"), "lyrics", {"song": song.id})
        if song
        else reading.button("next_stanza", text=text)
    )
    names = [reading.name(path[place]) for place in page.entries]
    credit = (Line(rights(song)),) if song and rights(song) else ()
    return Reply(
        title=_title(turn, "storyline", song),
        lines=_summary(reading),
        items=tuple(_stanza(reading, song, place, path[place]) for place in page.entries),
        start=page.start,
        chart=flow_chart(reading.route(path), names, page.start) if len(names) > 1 else None,
        notes=_notes(reading) + credit,
        buttons=(*page.buttons, reading.button("similar_storylines", **subject(song, text)), onward),
    )


def similar_storylines(
    turn: Turn, song: Work | None = None, text: str = "", artist: str = "", method: str = "default"
) -> Reply:
    reading = read(turn, song, text, method)
    model, paths = reading.model, reading.paths
    numbers = model.works
    allowed = reading.alive & (numbers != song.id) if song else reading.alive
    kinship = np.eye(len(model.paper.names)) if reading.by_paper else model.words.kinship
    page = turn.page(paths.nearest(reading.path, kinship, allowed), _SONGS_A_PAGE)
    works = turn.library.catalogue.works_by_id(int(numbers[row]) for row, _ in page.entries)
    items = tuple(
        _match(reading, work, paths.path(row), score)
        for row, score in page.entries
        if (work := works.get(int(numbers[row])))
    )
    if not items:
        raise Unanswerable("not_found", "storylines.none_alike")
    return Reply(
        title=_title(turn, "similar", song),
        lines=(Line(reading.route(reading.path), "strong"),),
        items=items,
        start=page.start,
        notes=() if song else _notes(reading),
        buttons=(*page.buttons, reading.button("storyline", **subject(song, text))),
    )


def _title(turn: Turn, key: str, song: Work | None) -> str:
    if song:
        return turn.say(f"storylines.{key}_of_song", song=byline(turn, song))
    return turn.say(f"storylines.{key}_of_text")


def _summary(reading: Reading) -> tuple[Line, ...]:
    """The route, and for a writer, whether it goes anywhere."""
    turn, route = reading.turn, Line(reading.route(reading.path), "strong")
    if reading.song or reading.by_paper or len(reading.path) == 1:
        return (route,)
    themes = turns(reading.path) or [UNCLEAR]
    moods = [turn.say(f"storylines.moods.{mood}") for mood, _ in itertools.groupby(map(mood_of, themes))]
    verdict = turn.say(
        f"storylines.shapes.{reading.draft.shape}",
        first=reading.name(themes[0]),
        last=reading.name(themes[-1]),
        moods=" → ".join(moods[:_MOST_MOODS]),
    )
    return Line(verdict), route


def _notes(reading: Reading) -> tuple[Line, ...]:
    is_single = len(reading.lyrics.lines) == 1
    return (Line(reading.turn.say("storylines.one_stanza")),) if is_single else reading.notes()


def _stanza(reading: Reading, song: Work | None, place: int, topic: int) -> Item:
    turn = reading.turn
    name, words = reading.name(topic), turn.listed(reading.telling(place)[:_WORDS_OF_EVIDENCE])
    why = words and turn.say("storylines.telling", words=words)
    if topic == UNCLEAR:
        why = turn.say("storylines.no_telling_words")
    elif not (song or reading.by_paper or reading.draft.sure[place]):
        name = turn.say("storylines.perhaps", theme=name)
    label = _opening(reading, song, place) or turn.say("storylines.stanza", number=place + 1)
    return Item("stanza", str(place), label, why, name, work=song.id if song else None)


def _opening(reading: Reading, song: Work | None, place: int) -> str:
    """Enough to know the stanza by. The openings of a catalogue song never add up to much of it."""
    stanzas = reading.lyrics.lines
    length = _LONGEST_OPENING
    if song:
        length = min(length, sum(map(len, stanzas[place])) // 3, _QUOTED_A_SONG // len(stanzas))
    return clipped(stanzas[place][0], length) if length >= _SHORTEST_OPENING else ""


def _match(reading: Reading, work: Work, path: list[int], score: float) -> Item:
    route, wanted = reading.route(path), reading.path
    if route == reading.route(wanted):
        why = reading.turn.say("storylines.same_route", route=route, count=len(path))
    else:
        shared = reading.turn.listed(
            reading.name(topic) for topic in dict.fromkeys(path) if topic in turns(wanted)
        )
        why = reading.turn.say("storylines.near_route", route=route, shared=shared)
    button = reading.button("storyline", song=work.id)
    return Item(
        "song", work.public_id, work.title, why, work.creator, round(score, 3), work=work.id, button=button
    )
