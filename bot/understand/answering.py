"""A message that answers the bot's own question: "Which artist?", or a choice among namesakes."""

from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind
from bot.core.query import UNKNOWN, Query
from bot.library.names import finder_of
from bot.memory import Shown
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.forms import target_in
from bot.understand.parser import Parse
from bot.understand.spelled import unquoted
from engines.text.folding import name_key

_NO_REQUEST = (UNKNOWN, "mention", "swap", "pasted")
_LONGEST_ANSWER = 80  # characters of a name or a theme
_SURE = 0.85  # the probability from which a message is a new request, though a text was asked for


def answered(turn: Turn, context: Context, message: str, read: Parse) -> Query | None:
    """The asked command again, or None if the message is no answer."""
    last, command, asked = context.last, context.command, turn.commands.get(read.intent)
    if command is None or not last.awaiting or (asked and asked.interrupts):
        return None
    may_choose = last.status == "choose" and read.intent in (*_NO_REQUEST, "refine", "pick")
    if may_choose and (item := _item_by_maker(turn, last.items, read.first("person") or message)):
        return context.press_item(last.lang, item)
    awaited = [arg for name in last.awaiting if (arg := command.arg(name))]
    if not awaited or (given := _given(turn, last.status, awaited, unquoted(message), read)) is None:
        return None
    earlier = {name: value for name, value in context.in_force().items() if name not in last.awaiting}
    return context.again(last.lang, command, earlier | given)


def _given(turn: Turn, status: str, awaited: list[Arg], whole: str, read: Parse) -> dict[str, Any] | None:
    first, is_bare = awaited[0], read.intent in _NO_REQUEST
    slots = ("title", "person", "about") if first.kind in WORK_ARGS else ("person", "about", "title")
    words = next(filter(None, map(read.first, slots)), whole) if is_bare else whole
    is_short = len(whole) <= _LONGEST_ANSWER and "\n" not in whole
    if first.is_name and is_short:
        for name in (whole, words):
            if finder_of(turn.library, first.kind).find(name):
                return {first.name: name}
    if status != "ask":
        return None
    if first.kind is ArgKind.CHOICE:
        choice = target_in(whole) or whole.lower()
        return {first.name: choice} if choice in first.choices and "text" not in read.slots else None
    if text := next((arg for arg in awaited if arg.kind is ArgKind.TEXT), None):
        is_text = is_bare or read.probability < _SURE or ("\n" in whole and "text" not in read.slots)
        if not whole or (is_text and (text is first or not is_short)):
            return {text.name: whole}
    is_plain = read.intent != UNKNOWN or not read.cues
    if is_short and ((is_bare and is_plain) or (read.intent == "anything" and first.kind is ArgKind.WORDS)):
        words_arg = next((arg for arg in awaited if arg.kind is ArgKind.WORDS), first)
        return {words_arg.name: read.first("about") or words}
    return None


def _item_by_maker(turn: Turn, items: list[Shown], words: str) -> Shown | None:
    works = turn.library.catalogue.works_by_id(item.work for item in items if item.work)
    key = name_key(words[:_LONGEST_ANSWER])
    makers = {number: name_key(work.creator) for number, work in works.items() if work.creator}
    named = {number for number, maker in makers.items() if maker in key or (len(key) > 1 and key in maker)}
    return next(item for item in items if item.work in named) if len(named) == 1 else None
