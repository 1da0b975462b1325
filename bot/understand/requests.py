"""A reading as a request of its own, on the shelf that suits it."""

from dataclasses import replace

from bot.core.query import UNKNOWN, Query
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.filling import filled
from bot.understand.forms import forms_in
from bot.understand.marks import FEW_WORKS, indexes
from bot.understand.parser import Parse, is_distinctive, uncued_words
from bot.understand.pointing import pointing
from bot.understand.shelves import BOOKS, NOVELS, SHELVES, SONGS, Shelf, holding, shelf_of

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
_NAMESAKES = 3  # a short title that more works share is likelier their subject: 秋っぽい詩
_KINDS = {"SONG", "NOVEL", "PICTURE", "STORY", "CHILD", "ADULT", "READ"}  # cues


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
    if read.intent == SONGS.by_person and "person" not in read.slots and not (context and context.maker()):
        read = replace(read, intent=SONGS.search) if "about" in read.slots else read
    if read.intent in (SONGS.search, "topic_artists") and not read.slots.keys() & {"about", "same"}:
        read = replace(read, slots=read.slots | {"about": uncued_words(read)})  # better than asking again
    query = _run(turn, read.intent, read)
    if read.intent in ("similar_artists", "artist_topics"):
        query = _of_an_author(turn, query, read)
    elif shelf := shelf_of(read.intent):
        query = (_like_a_title if read.intent == shelf.like else _searching)(turn, shelf, query, read)
    return pointing(turn, context, query, read) if context else query


def _run(turn: Turn, command: str, read: Parse) -> Query:
    return filled(turn, turn.commands[command], read) if command in turn.commands else turn.query


def _runnable(turn: Turn, commands: list[str], read: Parse) -> tuple[Query, ...]:
    queries = (_run(turn, command, read) for command in commands if command in turn.commands)
    return tuple(
        query for query in queries if query.args and not turn.commands[query.command].missing(query.args)
    )


def _offering(turn: Turn, commands: list[str], read: Parse) -> Query:
    """The first command, with the others on buttons."""
    return replace(_run(turn, commands[0], read), alternatives=_runnable(turn, commands[1:], read))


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
    return _searching(turn, shelf, query, replace(read, cues=read.cues - _KINDS))


def _searching(turn: Turn, shelf: Shelf, query: Query, read: Parse) -> Query:
    """Where the member named no kind, a person's own shelf is searched, and the others are offered."""
    if not (person := read.first("person")):
        is_open = not read.cues & _KINDS and "same" not in read.slots
        others = [other.search for other in SHELVES if other is not shelf and is_open]
        return replace(query, alternatives=_runnable(turn, others, read))
    shelves = holding(turn, "person", person)
    if not shelves or shelf.cue in read.cues:
        elsewhere = [other.by_person for other in shelves if other is not shelf]
        return replace(query, alternatives=_runnable(turn, elsewhere, read))
    suggested = _suggested(read)
    if suggested is not SONGS:  # prose, and for a child a picture book
        shelves.sort(key=lambda each: (each is SONGS, suggested is BOOKS and each is not BOOKS))
    return _offering(turn, [each.by_person for each in shelves], read)


def _like_a_title(turn: Turn, shelf: Shelf, query: Query, read: Parse) -> Query:
    """Books like Dracula are novels. For a title that is not here, the words beside it are searched for."""
    if not (title := read.first("title")):
        return query
    titles, shelves = indexes(turn.library)[shelf.title], holding(turn, "title", title)
    rest = {slot: words for slot, words in read.slots.items() if slot not in ("title", "person")}
    if shelf in shelves:
        if "person" in read.slots or is_distinctive(title) or len(titles.find(title)) <= _NAMESAKES:
            return query
        as_subject = replace(read, slots=rest | {"about": [title, *rest.get("about", ())]})
        return replace(_run(turn, shelf.search, as_subject), alternatives=(query,))
    if elsewhere := _runnable(turn, [other.like for other in shelves], read):
        return replace(query, alternatives=elsewhere) if shelf.cue in read.cues else elsewhere[0]
    if "about" not in rest or titles.is_slip(title):
        return query
    return replace(_run(turn, shelf.search, replace(read, slots=rest)), absent=title)


def _of_an_author(turn: Turn, query: Query, read: Parse) -> Query:
    """A writer of prose is no artist: this asks for their works, or for works like theirs."""
    shelves = holding(turn, "person", person := read.first("person"))
    if (
        not shelves
        or shelves[0] is SONGS
        or indexes(turn.library)[SONGS.person].works_of(person) >= FEW_WORKS
    ):
        return query
    is_like = read.intent == "similar_artists" and NOVELS in shelves
    return _run(turn, NOVELS.like if is_like else shelves[0].by_person, read)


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
        return _offering(turn, commands, as_person)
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
