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
from bot.understand.marks import indexes, is_sideline
from bot.understand.parser import Parse
from bot.understand.shelves import BOOKS, NOVELS, SHELVES, SONGS, Shelf, holding, shelf_of
from engines.intents import size_of, split_units

# What the bot cannot do, and the nearest things that it can.
_NEAREST = {
    "cannot_write": ("song_search", "novel_search", "book_search"),
    "cannot_rhyme": ("song_search",),
    "cannot_schedule": ("song_search", "phrase"),
    "cannot_lend": ("work",),
    "cannot_play": ("work",),
    "cannot_tell": ("work", "artist_topics"),
    "cannot_translate": (),
}
_REMARKS = ("thanks", "farewell", "no", "pasted", *_NEAREST)
_KINDS = {"SONG", "NOVEL", "PICTURE", "STORY", "CHILD", "ADULT", "READ"}  # cues
_MAKER_SLOTS = {"same_maker": "person", "other_maker": "exclude"}
_FIRST_TWO = re.compile("(?:1th|top) 2|(?:最初|上)の2|1th .{0,9}2th|1番目と2")
_ORDINARY_SIZE = 2  # a title of this size or less may as well be a word: 雨, Spring


def fresh(turn: Turn, context: Context | None, read: Parse) -> Query:
    if read.intent == "greeting":
        return Query(turn.lang, "help", {"greeting": True})
    if read.intent in _REMARKS:
        return _remark(turn, read)
    if read.intent in ("mention", "swap"):
        return _mentioned(turn, read)
    if read.intent == "refine" and not read.slots.keys() & {"about", "person"} and _suggested(read) is SONGS:
        return turn.query
    if read.intent in ("anything", "refine"):
        return _search_of_any_kind(turn, context, read)
    if read.intent == UNKNOWN or read.intent not in turn.commands:
        return turn.query
    is_by_nobody = (
        read.intent == SONGS.by_person
        and "person" not in read.slots
        and not (context and context.maker(None))
    )
    query = _run(turn, SONGS.search if is_by_nobody and "about" in read.slots else read.intent, read)
    if read.intent in ("similar_artists", "artist_topics"):
        query = _of_an_author(turn, query, read)
    elif shelf := shelf_of(read.intent):
        query = (_like_a_title if read.intent == shelf.like else _searching)(turn, shelf, query, read)
    return _pointing(turn, context, turn.commands[query.command], query, read) if context else query


def with_makers(turn: Turn, context: Context | None, read: Parse) -> Parse:
    """With a name for "the same author" or "someone else": that of the title, or else of the last reply."""
    slot = next((slot for slot in _MAKER_SLOTS if slot in read.slots), None)
    is_on_prose = context and shelf_of(context.search.last.asked.command) in (NOVELS, BOOKS)
    if is_on_prose and read.intent == SONGS.by_person and "person" not in read.slots:
        slot = "same_maker"  # "what else did he write?"
    if slot is None:
        return read
    slots = {name: words for name, words in read.slots.items() if name != slot}
    if title := read.first("title"):
        makers = {work.creator for work in finder_of(turn.library, ArgKind.WORK).find(title)}
        maker = read.first("person") or (makers.pop() if len(makers) == 1 else "")
    else:
        maker = context.maker(place_in(in_digits(read.rest))) if context else ""
    given, words = (_MAKER_SLOTS[slot], [maker]) if maker else ("unusable", read.slots.get(slot, []))
    return replace(read, slots=slots | {given: [*slots.get(given, ()), *words]})


def is_distinctive(title: str) -> bool:
    return size_of(split_units(title)) > _ORDINARY_SIZE


def _run(turn: Turn, command: str, read: Parse) -> Query:
    return filled(turn, turn.commands[command], read) if command in turn.commands else turn.query


def _runnable(turn: Turn, commands: list[str], read: Parse) -> tuple[Query, ...]:
    queries = (_run(turn, command, read) for command in commands if command in turn.commands)
    return tuple(
        query for query in queries if query.args and not turn.commands[query.command].missing(query.args)
    )


def _suggested(read: Parse, usual: Shelf = SONGS) -> Shelf:
    """For words that name no kind: an age suggests a picture book, and a reading time prose."""
    forms = forms_in(read)
    if "age" in forms or "CHILD" in read.cues:
        return BOOKS
    return NOVELS if usual is SONGS and ("max_minutes" in forms or "STORY" in read.cues) else usual


def _search_of_any_kind(turn: Turn, context: Context | None, read: Parse) -> Query:
    """For "something cheerful": the kind that the words or the last search suggest."""
    shelf = _suggested(read, (context and shelf_of(context.search.last.asked.command)) or SONGS)
    query = _run(turn, shelf.by_person if "person" in read.slots else shelf.search, read)
    return _searching(turn, shelf, query, replace(read, cues=frozenset()))


def _searching(turn: Turn, shelf: Shelf, query: Query, read: Parse) -> Query:
    """Where the member named no kind, a person's own shelf is searched, and the others are offered."""
    if not (person := read.first("person")):
        is_open = not read.cues & _KINDS and "same" not in read.slots
        others = [other.search for other in SHELVES if other is not shelf and is_open]
        return replace(query, alternatives=_runnable(turn, others, read))
    shelves = holding(turn, "person", person)
    stays = shelf in shelves and (read.cues & _KINDS or _suggested(read) is BOOKS)
    if not shelves or stays or shelf.cue in read.cues:
        shelves = [shelf, *(other for other in shelves if other is not shelf)]
    best, *others = (_run(turn, each.by_person, read) for each in shelves)
    return replace(best, alternatives=tuple(others))


def _like_a_title(turn: Turn, shelf: Shelf, query: Query, read: Parse) -> Query:
    """Books like Dracula are novels. For a title that is not here, the words beside it are searched for."""
    if not (title := read.first("title")) or shelf in (shelves := holding(turn, "title", title)):
        return query
    if elsewhere := _runnable(turn, [other.like for other in shelves], read):
        return replace(query, alternatives=elsewhere) if shelf.cue in read.cues else elsewhere[0]
    if "about" not in read.slots or indexes(turn.library)[shelf.title].is_slip(title):
        return query
    rest = {slot: words for slot, words in read.slots.items() if slot not in ("title", "person")}
    search = _run(turn, shelf.search, replace(read, slots=rest))
    return replace(search, unused=(title, *search.unused))


def _of_an_author(turn: Turn, query: Query, read: Parse) -> Query:
    """A writer of prose is no artist: this asks for their works, or for works like theirs."""
    shelves = holding(turn, "person", person := read.first("person"))
    if not shelves or (SONGS in shelves and not is_sideline(indexes(turn.library), SONGS.person, person)):
        return query
    is_like = read.intent == "similar_artists" and NOVELS in shelves
    return _run(turn, NOVELS.like if is_like else shelves[0].by_person, read)


def _pointing(turn: Turn, context: Context, command: Command, query: Query, read: Parse) -> Query:
    """With "the second one" or "on the same theme" filled in, and a title meaning the work just shown."""
    if "same" in read.slots:
        kept = context.search.kept_for(command)
        kept.pop("author", None)
        return replace(query, args=kept | dict(query.args), parent=context.last.interaction)
    place = place_in(in_digits(read.rest))
    if command.arg("other"):
        return _compared(context, command, query, read, place)
    if (work := command.arg_of_kind(*WORK_ARGS)) and isinstance(title := query.args.get(work.name), str):
        namesakes = {entity.work for entity in finder_of(turn.library, work.kind).find(title)}
        shown = namesakes & {item.work for item in context.last.items}
        return query.with_args(**{work.name: shown.pop()}) if len(shown) == 1 else query
    takes_a_result = command.missing(query.args) and not command.arg("time") and not turn.request.attachment
    if takes_a_result and context.last.items and place:
        shelf = next((shelf for shelf in SHELVES if shelf.title == context.item(place).kind), None)
        if shelf and command.name in (other.like for other in SHELVES):
            command = turn.commands[shelf.like]
        elif shelf and command.name == SONGS.read:
            command = turn.commands[shelf.read]
        taken = {name: value for name, value in query.args.items() if command.arg(name)}
        return context.about_item(turn.lang, command, place, taken)
    return query


def _compared(context: Context, command: Command, query: Query, read: Parse, place: int | None) -> Query:
    """For "compare him with Poe", "with the top one", "the two" and "the first two"."""
    if "other" in query.args or context.last.status != "ok":
        return query
    listed = [item.id for item in context.last.items if item.kind == "artist"]
    named = [query.args["artist"]] if "artist" in query.args else []
    recent = context.artists()
    if listed and not named and _FIRST_TWO.search(in_digits(read.rest)):
        people = listed
    elif place:
        pointed = context.about_item(query.lang, command, place, {}).args.get("artist")
        people = [pointed, *named] if named else [*recent[-1:], pointed]
    else:
        people = [*recent[-1:], *named] if named else [*recent[-2:], *listed]
    return replace(query, parent=context.last.interaction).with_args(
        **dict(zip(("artist", "other"), people, strict=False))
    )


def _mentioned(turn: Turn, read: Parse) -> Query:
    """A name alone shows what the catalogue has under it. Another word could be looked for anywhere."""
    if text := read.first("text"):
        return Query(turn.lang, UNKNOWN, {"remark": "pasted", "text": text})
    words = read.first("title") or read.first("person") or read.first("about")
    if not words:
        return turn.query
    as_person = replace(read, slots={"person": [words]})
    as_work = replace(read, slots={**read.slots, "about": [], "title": [words]})
    makers, is_title = holding(turn, "person", words), bool(holding(turn, "title", words))
    if makers and "title" not in read.slots and ("person" in read.slots or is_distinctive(words)):
        commands = [shelf.by_person for shelf in makers]
        commands += ["artist_topics", "similar_artists"] if SONGS in makers else []
        best, *others = (_run(turn, command, as_person) for command in commands)
        return replace(best, alternatives=tuple(others))
    if is_title and (is_distinctive(words) or len(read.slots) > 1):
        return _run(turn, "work", as_work)
    searches = _runnable(turn, [shelf.search for shelf in SHELVES], replace(read, slots={"about": [words]}))
    offers = (*searches, *_runnable(turn, ["work"] if is_title else [], as_work))
    return Query(turn.lang, UNKNOWN, {"remark": "where"} if offers else {}, alternatives=offers)


def _remark(turn: Turn, read: Parse) -> Query:
    nearest = list(_NEAREST.get(read.intent, ()))
    if named := [shelf for shelf in SHELVES if shelf.cue in read.cues and shelf.search in nearest]:
        nearest = [shelf.by_person if "person" in read.slots else shelf.search for shelf in named]
    return Query(turn.lang, UNKNOWN, {"remark": read.intent}, alternatives=_runnable(turn, nearest, read))
