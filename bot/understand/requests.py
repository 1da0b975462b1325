"""A reading as a request of its own. It takes from the conversation only what it points at."""

import re
from dataclasses import replace

from bot.core.command import WORK_ARGS, ArgKind, Command
from bot.core.query import UNKNOWN, Query
from bot.library.names import finder_of
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.filling import filled
from bot.understand.forms import forms_in, in_digits, place_in
from bot.understand.marks import indexes
from bot.understand.parser import Parse
from bot.understand.shelves import BOOKS, NOVELS, SHELVES, SONGS, Shelf, holding, shelf_of
from engines.intents import split_units
from engines.intents.features import size_of

# What the bot cannot do, and the nearest things that it can.
_NEAREST = {
    "cannot_write": ("song_search", "novel_search", "book_search"),
    "cannot_rhyme": ("song_search",),
    "cannot_lend": ("work",),
    "cannot_play": ("work",),
    "cannot_translate": (),
}
_REMARKS = ("thanks", "farewell", "no", "pasted", *_NEAREST)
_KINDS = {"SONG", "NOVEL", "PICTURE", "STORY", "CHILD", "ADULT", "READ"}  # cues
_SURE_OF_KIND = 0.75
_FIRST_TWO = re.compile("(?:1th|top) 2|2人|1th .{0,9}2th|1番目と2")
_ORDINARY_SIZE = 2  # a title of this size or less may as well be a word: 雨, Spring


def fresh(turn: Turn, context: Context | None, read: Parse) -> Query:
    if read.intent == "greeting":
        return Query(turn.lang, "help", {"greeting": True})
    if read.intent in _REMARKS:
        return _remark(turn, read)
    if read.intent in ("mention", "swap"):
        return _mentioned(turn, read)
    is_guess = read.probability < _SURE_OF_KIND and not read.cues & _KINDS and "person" not in read.slots
    is_search = any(read.intent == shelf.search for shelf in SHELVES) and "tags" not in read.slots
    goes_on = context is not None and shelf_of(context.last.asked.command) is not None
    if read.intent in ("anything", "refine") or (is_search and is_guess and goes_on):
        return _search_of_any_kind(turn, context, read)
    if read.intent == UNKNOWN or read.intent not in turn.commands:
        return turn.query
    query = _on_the_right_shelf(turn, read)
    if is_search and not read.cues & _KINDS and not read.slots.keys() & {"person", "same"}:
        others = [shelf.search for shelf in SHELVES if shelf.search != query.command]
        query = replace(query, alternatives=_runnable(turn, others, read))
    return _pointing(turn, context, turn.commands[query.command], query, read) if context else query


def is_distinctive(title: str) -> bool:
    return size_of(split_units(title)) > _ORDINARY_SIZE


def _run(turn: Turn, command: str, read: Parse) -> Query:
    return filled(turn, turn.commands[command], read) if command in turn.commands else turn.query


def _runnable(turn: Turn, commands: list[str], read: Parse) -> tuple[Query, ...]:
    queries = (_run(turn, command, read) for command in commands if command in turn.commands)
    return tuple(
        query for query in queries if query.args and not turn.commands[query.command].missing(query.args)
    )


def _on_the_right_shelf(turn: Turn, read: Parse) -> Query:
    """Books like Dracula are novels. Where the member named the kind, the other shelf is only offered."""
    query, shelf = _run(turn, read.intent, read), shelf_of(read.intent)
    if shelf is None:
        return _with_the_artists(turn, _among_books(turn, query))
    slot = "title" if read.intent == shelf.like else "person"
    if not (name := read.first(slot)) or shelf in (shelves := holding(turn, slot, name)):
        return query
    commands = [other.like if slot == "title" else other.by_person for other in shelves]
    elsewhere = _runnable(turn, commands, read)
    if elsewhere and shelf.cue not in read.cues:
        return elsewhere[0]
    if (found := _among_books(turn, query)) is not query:
        return replace(found, alternatives=elsewhere)
    # A name that the catalogue lacks may still tell what is wanted, and so may the rest of the request.
    rest = {each: values for each, values in read.slots.items() if each not in ("title", "person")}
    by_subject = _runnable(turn, [shelf.search], replace(read, slots={"about": [name]} | rest))
    is_slip = indexes(turn.library)[getattr(shelf, slot)].is_slip(name)
    if slot == "title" and "about" in rest and by_subject and not is_slip:
        return replace(by_subject[0], unused=(name, *by_subject[0].unused), alternatives=elsewhere)
    return _with_the_artists(turn, replace(query, alternatives=(*elsewhere, *by_subject)))


def _among_books(turn: Turn, query: Query) -> Query:
    """A story that stands among the children's books will do where a novel is asked for."""
    title = query.args.get("novel")
    if not isinstance(title, str) or finder_of(turn.library, ArgKind.NOVEL).find(title):
        return query
    books = finder_of(turn.library, ArgKind.BOOK).find(title)
    return query.with_args(novel=books[0].work) if len({book.creator for book in books}) == 1 else query


def _with_the_artists(turn: Turn, query: Query) -> Query:
    """For an artist who is not here, it offers those who are."""
    artist = query.args.get("artist")
    if artist and not finder_of(turn.library, ArgKind.ARTIST).find(artist):
        return replace(query, alternatives=(*query.alternatives, Query(turn.lang, "artists")))
    return query


def _pointing(turn: Turn, context: Context, command: Command, query: Query, read: Parse) -> Query:
    """With "the second one" or "on the same theme" filled in, and a title meaning the work just shown."""
    if "same" in read.slots:
        kept = {name: value for name, value in context.kept_for(command).items() if name != "author"}
        return replace(query, args=kept | dict(query.args), parent=context.last.interaction)
    if len(people := [arg.name for arg in command.args if arg.kind is ArgKind.ARTIST]) == 2:
        return _compared(context, command, query, read, *people)
    if (work := command.arg_of_kind(*WORK_ARGS)) and isinstance(title := query.args.get(work.name), str):
        namesakes = {entity.work for entity in finder_of(turn.library, work.kind).find(title)}
        shown = namesakes & {item.work for item in context.last.items}
        return query.with_args(**{work.name: shown.pop()}) if len(shown) == 1 else query
    takes_a_result = command.missing(query.args) and not command.arg("time") and not turn.request.attachment
    if takes_a_result and context.last.items and (place := place_in(in_digits(read.rest))):
        shelf = next((shelf for shelf in SHELVES if shelf.title == context.item(place).kind), None)
        if shelf and command.name in (other.like for other in SHELVES):
            command = turn.commands[shelf.like]
        elif shelf and command.name == SONGS.read:
            command = turn.commands[shelf.read]
        taken = {name: value for name, value in query.args.items() if command.arg(name)}
        return context.about_item(turn.lang, command, place, taken)
    return query


def _compared(
    context: Context, command: Command, query: Query, read: Parse, first: str, second: str
) -> Query:
    """For "compare him with Poe", and "compare the first two"."""
    if second in query.args or context.last.status != "ok":
        return query
    place = place_in(in_digits(read.rest))
    listed = [item.id for item in context.last.items if item.kind == "artist"]
    named, subject = query.args.get(first), context.this(command, (first,)).get(first)
    people: dict[str, object]
    if not named and len(listed) > 1 and (not subject or _FIRST_TWO.search(in_digits(read.rest))):
        people = {first: listed[0], second: listed[1]}
    elif place or (listed and not named):
        pointed = context.about_item(query.lang, command, place or 1, {}).args.get(first)
        people = {first: pointed, second: named} if named else {first: subject, second: pointed}
    elif not named and subject and context.earlier and (before := context.earlier.this(command, (first,))):
        people = {first: before[first], second: subject if subject != before[first] else None}
    elif named and subject:
        people = {first: subject, second: named}
    else:
        return query
    return replace(query, parent=context.last.interaction).with_args(**people)


def _search_of_any_kind(turn: Turn, context: Context | None, read: Parse) -> Query:
    """For "something cheerful": the kind that the words or the last reply suggest, or the others."""
    forms = forms_in(read.rest, read.unnamed)
    shelf: Shelf = (context and shelf_of(context.last.asked.command)) or SONGS
    if "age" in forms or "CHILD" in read.cues:
        shelf = BOOKS
    elif shelf is SONGS and ("max_minutes" in forms or "STORY" in read.cues):
        shelf = NOVELS
    elif "about" not in read.slots and read.intent == "refine":
        return turn.query
    others = _runnable(turn, [other.search for other in SHELVES if other is not shelf], read)
    return replace(_run(turn, shelf.search, read), alternatives=others)


def _mentioned(turn: Turn, read: Parse) -> Query:
    """A name alone shows what the catalogue has under it. Another word could be looked for anywhere."""
    words = next((values[0] for values in read.slots.values()), "")
    is_title = bool(words) and bool(holding(turn, "title", words))
    about_person = replace(read, slots={"person": [words]})
    by_person = _runnable(turn, [shelf.by_person for shelf in holding(turn, "person", words)], about_person)
    if by_person and "title" not in read.slots and ("person" in read.slots or is_distinctive(words)):
        of_artist = ["artist_topics", "similar_artists"] if SONGS in holding(turn, "person", words) else []
        return replace(by_person[0], alternatives=(*by_person[1:], *_runnable(turn, of_artist, about_person)))
    title = read.first("title") or words
    as_work = replace(read, slots={**read.slots, "about": [], "title": [title]})
    if holding(turn, "title", title) and (is_distinctive(title) or len(read.slots) > 1):
        return _run(turn, "work", as_work)
    searches = _runnable(turn, [shelf.search for shelf in SHELVES], replace(read, slots={"about": [words]}))
    offers = (*searches, *_runnable(turn, ["work"] if is_title else [], as_work)) if words else ()
    return Query(turn.lang, UNKNOWN, {"remark": "where"} if offers else {}, alternatives=offers)


def _remark(turn: Turn, read: Parse) -> Query:
    nearest = list(_NEAREST.get(read.intent, ()))
    read = replace(read, slots={"about": [*read.leftovers]} | read.slots) if read.leftovers else read
    named = [shelf for shelf in SHELVES if shelf.cue in read.cues and shelf.search in nearest]
    if named:
        nearest = [shelf.by_person if "person" in read.slots else shelf.search for shelf in named]
    return Query(turn.lang, UNKNOWN, {"remark": read.intent}, alternatives=_runnable(turn, nearest, read))
