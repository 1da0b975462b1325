"""Help for someone writing a song: what could come next, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.storylines.reading import Reading, byline, read
from bot.quoting import excerpt
from bot.turn import Turn
from engines.storylines import (
    Direction,
    arrange_by_chain,
    arrange_by_cues,
    best_quotation,
    directions,
    directions_by_chain,
    images,
)
from engines.storylines.arranger import CLOSING, OPENING
from engines.storylines.paths import turns
from engines.storylines.stanzas import is_gap
from engines.themes import THEMES
from storage.rows import Work

MOST_STANZAS = 60
_DIRECTIONS = 3
_READ_WHOLE = 4  # quotations a direction, at about 4 ms each
_LONGEST_LINE = 60
_CLEAR_ODDS = 1000
_TELLING_SCORE = 0.05


def next_stanza(
    turn: Turn, text: str, about: str = "", method: str = "default", bright: bool = False, theme: str = ""
) -> Reply:
    reading = read(turn, None, text, method)
    gaps, asked = reading.lyrics.gaps, (reading.model, reading.draft, reading.alive)
    suggested = directions_by_chain(*asked) if reading.by_paper else directions(*asked, bright)
    ways = list(islice(suggested, turn.wanted(_DIRECTIONS)))
    page = turn.page(ways, _DIRECTIONS)
    quoted: set[int] = set()
    return Reply(
        title=turn.say("storylines.gap_title", number=gaps[0] + 1)
        if gaps
        else turn.say("storylines.next_title"),
        lines=(Line(_so_far(reading)),),
        items=tuple(_suggestion(reading, way, quoted) for way in page.entries),
        start=page.start,
        notes=_hints(reading),
        buttons=(
            *page.buttons,
            *_corrections(reading),
            *(reading.button(c, text=text) for c in ("storyline", "similar_storylines")),
        ),
    )


def _corrections(reading: Reading) -> list[Button]:
    """A writer knows better what a draft is about, and how it should feel."""
    turn, rivals = reading.turn, reading.draft.rivals
    if reading.by_paper:
        return []
    buttons = [
        turn.again(
            turn.say("storylines.rather", theme=reading.name(theme)), replace=True, theme=THEMES[theme].id
        )
        for theme in (rivals[:1] if reading.draft.is_sure else rivals)
    ]
    if not turn.args.get("bright"):
        buttons.append(turn.again(turn.say("filters.bright"), replace=True, bright=True))
    return buttons


def _so_far(reading: Reading) -> str:
    turn, route = reading.turn, reading.route(reading.path)
    if reading.by_paper:
        return turn.say("storylines.so_far", route=route)
    if not reading.draft.about:
        return turn.say("storylines.so_far_unclear")
    if len(turns(reading.path)) > 1:
        return turn.say("storylines.so_far", route=route)
    return turn.say(
        "storylines.so_far" if reading.draft.is_sure else "storylines.so_far_perhaps", route=reading.about()
    )


def _hints(reading: Reading) -> tuple[Line, ...]:
    turn, gaps = reading.turn, reading.lyrics.gaps
    hints = list(reading.notes())
    if len(gaps) > 1:
        hints.append(Line(turn.say("storylines.first_gap")))
    if reading.by_paper and not gaps:
        ending = reading.model.paper.predict(reading.lyrics.stanzas, gaps)[1]
        hints.append(Line(turn.say("storylines.ending", chance=ending)))
    if not reading.by_paper and (own := images(reading.model, reading.draft)):
        hints.insert(0, Line(turn.say("storylines.images", words=turn.listed(own))))
    return tuple(hints)


def _suggestion(reading: Reading, way: Direction, quoted: set[int]) -> Item:
    turn, name = reading.turn, reading.name(way.topic)
    why, button = [turn.say("storylines.words", words=turn.listed(way.words))] if way.words else [], None
    if quotation := _quotation(reading, way, quoted):
        song, words = quotation
        why.append(turn.say("storylines.example", line=words, song=byline(turn, song)))
        button = Button(song.title, "lyrics", {"song": song.id})
    if reading.by_paper:
        key, label, detail = f"storyline-{reading.model.lang}-paper-{way.topic}", name, f"{way.share:.0%}"
    else:
        move = "storylines.stay" if way.topic in reading.draft.about else "storylines.move"
        if way.topic == reading.draft.ahead:
            move = "storylines.lead_up"
        key, label, detail = THEMES[way.topic].id, way.advice.get(turn.lang) or turn.say(move, theme=name), ""
    return Item("topic", key, label, "\n".join(why), detail, round(way.share, 4), button=button)


def _quotation(reading: Reading, way: Direction, quoted: set[int]) -> tuple[Work, str] | None:
    """From a song not `quoted` yet, which it adds."""
    turn, encoder = reading.turn, reading.turn.library.encoder
    candidates = list(
        islice((one for one in _lines(reading, way.sequels) if one[0].id not in quoted), _READ_WHOLE)
    )
    best = 0 if candidates else None
    if encoder and reading.model.words.is_encoded and not reading.by_paper:
        best = best_quotation(reading.model, way.topic, [lines for _, lines in candidates], encoder.encode)
    if best is None or not (words := excerpt(turn, *candidates[best])):
        return None
    song = candidates[best][0]
    quoted.add(song.id)
    return song, words


def _lines(reading: Reading, rows: Sequence[int]) -> Iterator[tuple[Work, str]]:
    """These sequels' songs and words, but for the draft's own."""
    model, sequels = reading.model, reading.model.sequels
    own_lines = {line for stanza in reading.lyrics.lines for line in stanza}
    for row in rows:
        if song := reading.turn.library.catalogue.work(int(model.works[sequels.songs[row]])):
            lines = [
                line.strip() for line in song.text.split("\n")[sequels.lines[row] :][: sequels.spans[row]]
            ]
            if own_lines.isdisjoint(lines):
                yield song, "\n".join(lines).strip('"“”「」')


def arrange(turn: Turn, text: str, method: str = "default") -> Reply:
    written = "\n".join(line for line in text.split("\n") if not is_gap(line))
    reading = read(turn, None, written, method, cut_unbroken=False)
    stanzas = reading.lyrics.lines
    if len(stanzas) == 1:
        return Reply(
            lines=(Line(turn.say("storylines.nothing_to_arrange")),), status="ask", awaiting=("text",)
        )
    if len(stanzas) > MOST_STANZAS:
        raise Unanswerable("refused", "storylines.too_many_stanzas", count=len(stanzas), most=MOST_STANZAS)
    placed = _by_chain(reading) if method == "paper" else _by_cues(reading)
    odds = (_odds(reading, [given for given, _ in placed]),) if method == "paper" else ()
    page = turn.page(placed, MOST_STANZAS)
    arranged = "\n\n".join("\n".join(stanzas[given]) for given, _ in placed)
    other = "default" if method == "paper" else "paper"
    return Reply(
        title=turn.say("storylines.arrange_title"),
        items=tuple(
            Item(
                "stanza",
                str(given),
                clipped(stanzas[given][0], _LONGEST_LINE),
                why,
                turn.say("storylines.given_as", number=given + 1),
            )
            for given, why in page.entries
        ),
        start=page.start,
        notes=(*odds, Line(turn.say("storylines.only_a_suggestion"))),
        buttons=(
            *page.buttons,
            reading.button("storyline", text=arranged),
            turn.again(turn.say(f"storylines.buttons.by_{other}"), method=other),
        ),
    )


def _by_cues(reading: Reading) -> list[tuple[int, str]]:
    """Each stanza's given place, and why it goes where it does."""
    song, turn = reading.lyrics.stanzas, reading.turn
    if not any(token.surface.isalpha() for token in song.corpus.types):
        raise Unanswerable("not_found", "storylines.no_known_words")
    order, scores = arrange_by_cues(reading.model.arranger, song)
    placed = []
    for place, (given, score) in enumerate(zip(order.tolist(), scores, strict=True)):
        role, name = (OPENING, "opening") if place < (len(order) - 1) / 2 else (CLOSING, "closing")
        if reading.lyrics.lines.count(reading.lyrics.lines[given]) > 1:
            name = "refrain"
        elif score[role] < _TELLING_SCORE:
            name = "unmarked"
        placed.append((given, turn.say(f"storylines.roles.{name}")))
    return placed


def _by_chain(reading: Reading) -> list[tuple[int, str]]:
    content = reading.model.paper
    emissions = content.emissions(content.count(reading.draft.lyrics.stanzas.corpus))
    order = arrange_by_chain(content, reading.lyrics.stanzas)
    path = content.chain.viterbi(emissions[None, order])[0]
    return list(zip(order.tolist(), map(reading.name, path.tolist()), strict=True))


def _odds(reading: Reading, order: list[int]) -> Line:
    """How strongly the chain prefers its order: often hardly at all."""
    content = reading.model.paper
    emissions = content.emissions(content.count(reading.draft.lyrics.stanzas.corpus))
    gain = content.chain.log_likelihood(emissions[order]) - content.chain.log_likelihood(emissions)
    if gain > np.log(_CLEAR_ODDS):
        return Line(reading.turn.say("storylines.clear_odds", odds=_CLEAR_ODDS))
    return Line(reading.turn.say("storylines.odds", odds=np.exp(gain)))
