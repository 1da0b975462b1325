"""From a message and its conversation to a command and its arguments."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.core.query import UNKNOWN, Query
from bot.library.library import Library
from bot.turn import Turn
from bot.understand.answering import answered
from bot.understand.context import Context
from bot.understand.following import FOLLOW_UPS, expectations, followed
from bot.understand.parser import Parse, parse
from bot.understand.pointing import with_makers
from bot.understand.requests import fresh
from bot.understand.shelves import kinds_of_name
from bot.understand.spelled import spelled_out, split_settings
from engines.text.script import has_japanese, normalise

_ADDRESS = re.compile(r"[/@]meguri\b[\s,:]*", re.IGNORECASE)
_WORTH_OFFERING = 0.15  # the probability from which another reading gets a button
_LANGUAGE_SAMPLE = 300  # characters


def readings(turn: Turn, context: Context | None) -> Iterator[Query]:
    """The message as it is understood, step by step. The last stands, also if the next step ends the turn."""
    message = turn.request.text.strip()
    message = message[address.end() :] if (address := _ADDRESS.match(message)) else message
    if spelled := spelled_out(turn, message):
        yield spelled
        return
    message, assigned = split_settings(message, *turn.commands.values())
    parses = parse(
        message,
        turn.library,
        lambda intent: {*kinds_of_name(turn.commands.get(intent))},
        expectations(context),
    )
    yield (query := Query(_language_of(parses[0]) or (context.last.lang if context else turn.lang)))
    turn = turn.asking(query)
    parses = [with_makers(turn, context, each) for each in parses]
    follow_up = context and (
        answered(turn, context, message, parses[0]) or followed(turn, context, parses[0])
    )
    query = follow_up or _on_its_own(turn, context, parses)
    yield query if query.command == UNKNOWN else query.with_args(**assigned)


def warm(library: Library) -> None:
    parse("warm 準備", library, lambda intent: (), {})


def _on_its_own(turn: Turn, context: Context | None, parses: list[Parse]) -> Query:
    """The likeliest reading that needs no earlier request, with the others that come close."""
    close = [parses[0], *(other for other in parses[1:] if other.probability >= _WORTH_OFFERING)]
    best, *others = sorted(close, key=lambda each: each.intent in FOLLOW_UPS)
    query = fresh(turn, context, best)
    offered = {other.command: other for other in query.alternatives}
    for other in (fresh(turn, None, other) for other in others if other.intent in turn.commands):
        command = turn.commands[other.command]
        if not (command.hidden or command.acts or command.missing(other.args)):
            offered.setdefault(other.command, other)
    offered.pop(query.command, None)
    return replace(query, alternatives=tuple(offered.values()))


def _language_of(read: Parse) -> str | None:
    """That of the words around the names."""
    for words in (read.rest, read.unnamed, *read.slots.get("exclude", ())):
        plain = normalise(words[:_LANGUAGE_SAMPLE]).lower().replace("push", "")
        latin = len(re.findall("[a-z]{2,}", plain))
        if has_japanese(plain):
            return "ja" if latin <= len(re.findall("[^ -~]", plain)) else "en"
        if latin:
            return "en"
    return None
