"""Help for someone writing a song: what could come next, and in what order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.storylines.reading import Reading, byline, read
from bot.turn import Turn
from engines.storylines.arranger import CLOSING, OPENING
from engines.storylines.lyrics import is_gap
from engines.storylines.model import arrange_by_chain, arrange_by_cues, predict
from storage.rows import Work

MOST_STANZAS = 60
_TOPICS_A_PAGE = 3
_LEAST_CHANCE = 0.005  # anything less would be shown as 0%
_WORDS_SHOWN = 8
_EXAMPLES = 2
_LONGEST_LINE = 60
_CLEAR_ODDS = 1000
_TELLING_SCORE = 0.05


def next_stanza(turn: Turn, text: str, method: str = "default") -> Reply:
    reading = read(turn, None, text, method)
    content, gaps = reading.atlas.content, reading.lyrics.gaps
    chances, ending = predict(content, content.emissions(reading.counts), gaps)
    ranked = [int(topic) for topic in np.argsort(-chances, kind="stable") if chances[topic] >= _LEAST_CHANCE]
    page = turn.page(ranked, _TOPICS_A_PAGE)
    lines: tuple[Line, ...]
    if gaps:
        title = turn.say("storylines.gap_title", number=gaps[0] + 1)
        lines, notes = (), (Line(turn.say("storylines.first_gap")),) * (len(gaps) > 1)
    else:
        title = turn.say("storylines.next_title")
        so_far = Line(turn.say("storylines.so_far", route=reading.route(reading.paths.path(0))))
        lines, notes = (so_far,), (*reading.notes(), Line(turn.say("storylines.ending", chance=ending)))
    return Reply(
        title=title,
        lines=lines,
        items=tuple(_suggestion(reading, method, topic, float(chances[topic])) for topic in page.entries),
        start=page.start,
        notes=notes,
        buttons=(*page.buttons, *(reading.button(c, text=text) for c in ("storyline", "similar_storylines"))),
    )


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
    content = reading.atlas.content
    emissions = content.emissions(reading.counts)
    order = arrange_by_chain(content, reading.lyrics.stanzas)
    path = content.chain.viterbi(emissions[None, order])[0]
    return list(zip(order.tolist(), map(reading.name, path.tolist()), strict=True))


def _odds(reading: Reading, order: list[int]) -> Line:
    """How strongly the chain prefers its order: often hardly at all."""
    content = reading.atlas.content
    emissions = content.emissions(reading.counts)
    gain = content.chain.log_likelihood(emissions[order]) - content.chain.log_likelihood(emissions)
    if gain > np.log(_CLEAR_ODDS):
        return Line(reading.turn.say("storylines.clear_odds", odds=_CLEAR_ODDS))
    return Line(reading.turn.say("storylines.odds", odds=np.exp(gain)))


def _suggestion(reading: Reading, method: str, topic: int, chance: float) -> Item:
    turn = reading.turn
    examples = list(islice(_examples(reading, topic), _EXAMPLES))
    why = [
        turn.say("storylines.words", words=turn.listed(reading.atlas.content.top_words[topic][:_WORDS_SHOWN]))
    ]
    why += [turn.say("storylines.example", line=line, song=byline(turn, w)) for w, line in examples]
    buttons = (Button(turn.say("storylines.buttons.example"), "lyrics", {"song": w.id}) for w, _ in examples)
    topic_id = f"storyline-{reading.lang}-{method}-{topic}"
    label, detail = reading.name(topic), f"{chance:.0%}"
    return Item(
        "topic", topic_id, label, "\n".join(why), detail, round(chance, 4), button=next(buttons, None)
    )


def _examples(reading: Reading, topic: int) -> Iterator[tuple[Work, str]]:
    """Different lines of songs that are still in the catalogue."""
    pool, library = reading.atlas.examples[topic], reading.turn.library
    order = pool.ranked(reading.counts)
    numbers = reading.model.works[pool.songs[order]]
    alive = library.alive("songs", numbers)
    seen = {"", *(line for stanza in reading.lyrics.lines for line in stanza)}
    for number, line_number in zip(numbers[alive].tolist(), pool.lines[order][alive].tolist(), strict=True):
        if work := library.catalogue.work(number):
            line = "".join(work.text.split("\n")[line_number : line_number + 1]).strip()
            if line not in seen:
                seen.add(line)
                yield work, clipped(line, _LONGEST_LINE)
