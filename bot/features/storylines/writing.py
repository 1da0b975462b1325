"""Help for someone writing a song: what could come next."""

from itertools import islice

from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.storylines.reading import Reading, byline, read
from bot.quoting import excerpt
from bot.turn import Turn
from engines.storylines import Direction, directions, directions_by_chain
from engines.storylines.paths import UNCLEAR, turns
from engines.themes import THEMES
from storage.rows import Work

_DIRECTIONS = 3


def next_stanza(
    turn: Turn, text: str, about: str = "", method: str = "default", bright: bool = False
) -> Reply:
    reading = read(turn, None, text, method)
    gaps, asked = reading.lyrics.gaps, (reading.model, reading.draft, reading.alive)
    suggested = directions_by_chain(*asked) if reading.by_paper else directions(*asked, bright)
    page = turn.page(list(islice(suggested, turn.wanted(_DIRECTIONS))), _DIRECTIONS)
    title = (
        turn.say("storylines.gap_title", number=gaps[0] + 1) if gaps else turn.say("storylines.next_title")
    )
    quoted: set[int] = set()
    return Reply(
        title=title,
        lines=(Line(_so_far(reading)),),
        items=tuple(_suggestion(reading, way, quoted) for way in page.entries),
        start=page.start,
        notes=_hints(reading),
        buttons=(
            *page.buttons,
            *(() if reading.by_paper else _corrections(reading)),
            *(reading.button(command, text=text) for command in ("storyline", "similar_storylines")),
        ),
    )


def _corrections(reading: Reading) -> list[Button]:
    """A writer knows better what a draft is about, and how it should feel."""
    turn = reading.turn
    buttons = [
        turn.again(turn.say("storylines.rather", theme=name), replace=True, about=Known(name))
        for name in map(reading.name, reading.draft.rivals)
    ]
    if not turn.args.get("bright"):
        buttons.append(turn.again(turn.say("filters.bright"), replace=True, bright=True))
    return buttons


def _so_far(reading: Reading) -> str:
    turn, draft = reading.turn, reading.draft
    if reading.by_paper or (len(turns(draft.path)) > 1 and "about" not in turn.args):
        return turn.say("storylines.so_far", route=reading.route(reading.path))
    if draft.theme == UNCLEAR:
        return turn.say("storylines.so_far_unclear")
    name = reading.name(draft.theme)
    return turn.say(
        "storylines.so_far", route=name if draft.is_sure else turn.say("storylines.perhaps", theme=name)
    )


def _hints(reading: Reading) -> tuple[Line, ...]:
    turn, gaps = reading.turn, reading.lyrics.gaps
    hints = [Line(turn.say("storylines.only_ideas")), *reading.notes()]
    if len(gaps) > 1:
        hints.append(Line(turn.say("storylines.first_gap")))
    if reading.by_paper and not gaps:
        ending = reading.model.paper.predict(reading.lyrics.stanzas, gaps)[1]
        hints.append(Line(turn.say("storylines.ending", chance=ending)))
    return tuple(hints)


def _suggestion(reading: Reading, way: Direction, quoted: set[int]) -> Item:
    turn, name = reading.turn, reading.name(way.topic)
    words_key = "storylines.theme_words" if way.image else "storylines.words"
    why, button = [turn.say(words_key, words=turn.listed(way.words))] if way.words else [], None
    if quotation := _quotation(reading, way, quoted):
        song, words = quotation
        why.append(turn.say("storylines.example", line=words, song=byline(turn, song)))
        button = Button(song.title, "lyrics", {"song": song.id})
    if way.chance is not None:
        key = f"storyline-{reading.model.lang}-paper-{way.topic}"
        return Item(
            "topic", key, name, "\n".join(why), f"{way.chance:.0%}", round(way.chance, 4), button=button
        )
    key, label = way.kind if way.kind == "stay" else THEMES[way.topic].id, way.advice.get(turn.lang)
    if label and way.image:  # a topic's label is logged, so the draft's own word stays out of it
        why.insert(0, label.format(image=turn.say("reading.quoted", words=way.image)))
        label = turn.say("storylines.image")
    return Item(
        "topic", key, label or turn.say(f"storylines.{way.kind}", theme=name), "\n".join(why), button=button
    )


def _quotation(reading: Reading, way: Direction, quoted: set[int]) -> tuple[Work, str] | None:
    """From a song not `quoted` yet, which it adds, and never the draft's own words."""
    turn, sequels = reading.turn, reading.model.sequels
    own_lines = {line for stanza in reading.lyrics.lines for line in stanza}
    for row in way.sequels:
        song = turn.library.catalogue.work(int(reading.model.works[sequels.songs[row]]))
        if song is None or song.id in quoted:
            continue
        lines = [line.strip() for line in song.text.split("\n")[sequels.lines[row] :][: sequels.spans[row]]]
        if own_lines.isdisjoint(lines) and (words := excerpt(turn, song, "\n".join(lines).strip('"“”「」'))):
            quoted.add(song.id)
            return song, words
    return None
