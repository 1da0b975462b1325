"""The order that a writer's stanzas are likeliest to go in."""

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Item, Line, Reply
from bot.features.storylines.reading import Reading, read
from bot.turn import Turn
from engines.storylines.arranger import CLOSING, OPENING
from engines.storylines.stanzas import is_gap

MOST_STANZAS = 60
_LONGEST_LINE = 60
_CLEAR_ODDS = 1000
_TELLING_SCORE = 0.05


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
    placed, caveat = _by_chain(reading) if method == "paper" else (_by_cues(reading), ())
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
        notes=(*caveat, Line(turn.say("storylines.only_a_suggestion"))),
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
    order, scores = reading.model.arranger.order(song)
    placed = []
    for place, (given, score) in enumerate(zip(order.tolist(), scores, strict=True)):
        role, name = (OPENING, "opening") if place < (len(order) - 1) / 2 else (CLOSING, "closing")
        if reading.lyrics.lines.count(reading.lyrics.lines[given]) > 1:
            name = "refrain"
        elif score[role] < _TELLING_SCORE:
            name = "unmarked"
        placed.append((given, turn.say(f"storylines.roles.{name}")))
    return placed


def _by_chain(reading: Reading) -> tuple[list[tuple[int, str]], tuple[Line, ...]]:
    """Each stanza's given place and topic; and how strongly the chain prefers this order, often hardly."""
    content, song = reading.model.paper, reading.lyrics.stanzas
    if not (counts := content.count(song.corpus)).nnz:
        raise Unanswerable("not_found", "storylines.no_known_words")
    emissions, order = content.emissions(counts), content.order(song)
    path = content.chain.viterbi(emissions[None, order])[0]
    gain = content.chain.log_likelihood(emissions[order]) - content.chain.log_likelihood(emissions)
    if gain > np.log(_CLEAR_ODDS):
        odds = reading.turn.say("storylines.clear_odds", odds=_CLEAR_ODDS)
    else:
        odds = reading.turn.say("storylines.odds", odds=np.exp(gain))
    return list(zip(order.tolist(), map(reading.name, path.tolist()), strict=True)), (Line(odds),)
