"""What a new request takes from the conversation: only what it points at."""

import re
from dataclasses import replace

from bot.core.command import WORK_ARGS, ArgKind, Command
from bot.core.query import Query
from bot.library.names import finder_of
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.forms import in_digits, place_in
from bot.understand.parser import Parse
from bot.understand.shelves import BOOKS, NOVELS, SHELVES, SONGS, shelf_of

_MAKER_SLOTS = {"same_maker": "person", "other_maker": "exclude"}
_FIRST_TWO = re.compile("(?:1th|top) 2|(?:最初|上)の2|1th .{0,9}2th|1番目と2")


def with_makers(turn: Turn, context: Context | None, read: Parse) -> Parse:
    """With a name for "the same author" or "someone else": that of the title, or else of the last reply."""
    slot = next((slot for slot in _MAKER_SLOTS if slot in read.slots), None)
    is_on_prose = context and shelf_of(context.search.last.asked.command) in (NOVELS, BOOKS)
    if is_on_prose and read.intent == SONGS.by_person and "person" not in read.slots:
        slot = "same_maker"  # "what else did he write?"
    if slot is None:
        return read
    if title := read.first("title"):
        makers = {work.creator for work in finder_of(turn.library, ArgKind.WORK).find(title)}
        maker = read.first("person") or (makers.pop() if len(makers) == 1 else "")
    else:
        maker = context.maker(place_in(read.rest)) if context else ""
    slots = dict(read.slots)
    said = slots.pop(slot, [])
    filled, words = (_MAKER_SLOTS[slot], [maker]) if maker else ("unusable", said)
    return replace(read, slots=slots | {filled: [*slots.get(filled, ()), *words]})


def pointing(turn: Turn, context: Context, query: Query, read: Parse) -> Query:
    """With "the second one" or "on the same theme" filled in, and a title meaning the work just shown."""
    command, place = turn.commands[query.command], place_in(read.rest)
    if "same" in read.slots:
        kept = context.search.kept_for(command)
        kept.pop("author", None)
        return replace(query, args=kept | dict(query.args), parent=context.last.interaction)
    if command.arg("other") and "other" not in query.args and context.last.status == "ok":
        pair = zip(("artist", "other"), _compared(context, command, query, read), strict=False)
        return replace(query, parent=context.last.interaction).with_args(**dict(pair))
    if (work := command.arg_of_kind(*WORK_ARGS)) and isinstance(title := query.args.get(work.name), str):
        namesakes = {entity.work for entity in finder_of(turn.library, work.kind).find(title)}
        shown = namesakes & {item.work for item in context.last.items}
        return query.with_args(**{work.name: shown.pop()}) if len(shown) == 1 else query
    takes_a_result = command.missing(query.args) and not command.arg("time") and not turn.request.attachment
    if not (takes_a_result and context.last.items and place):
        return query
    shelf = next((shelf for shelf in SHELVES if shelf.title == context.item(place).kind), None)
    if shelf and command.name in (other.like for other in SHELVES):
        command = turn.commands[shelf.like]
    elif shelf and command.name == SONGS.read:
        command = turn.commands[shelf.read]
    taken = {name: value for name, value in query.args.items() if command.arg(name)}
    return context.about_item(turn.lang, command, place, taken)


def _compared(context: Context, command: Command, query: Query, read: Parse) -> list[str | None]:
    """The artists meant by "compare him with Poe", "with the top one", "the two" or "the first two"."""
    listed = [item.id for item in context.last.items if item.kind == "artist"]
    named, recent = query.args.get("artist"), context.artists()
    if listed and not named and _FIRST_TWO.search(in_digits(read.rest)):
        return [*listed]
    if place := place_in(read.rest):
        pointed = context.about_item(query.lang, command, place, {}).args.get("artist")
        return [pointed, named] if named else [*recent[-1:], pointed]
    return [*recent[-1:], named] if named else [*recent[-2:], *listed]
