"""Messages that only make sense after the last reply: refinements, swaps and "another"."""

from dataclasses import replace
from typing import Any

from bot.core.command import WORK_ARGS, Arg, Command
from bot.core.errors import Unanswerable
from bot.core.filters import AGE
from bot.core.query import UNKNOWN, Query
from bot.memory import Shown
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.filling import PERSON_ARGS, filled, joined, parts_of, term_of
from bot.understand.forms import place_in, target_in
from bot.understand.parser import Parse, cues_in, is_distinctive
from bot.understand.shelves import SHELVES, SONGS, holding, shelf_of
from bot.understand.spelled import unquoted

_LIFTED = {
    "any_length": ("max_minutes", "shorter"),
    "any_age": ("age",),
    "any_language": ("lang",),
    "any_author": ("author", "artist"),
}
_YEARS = {"younger": -2, "older": 2}
FOLLOW_UPS = ("refine", "swap", "more", "pick", "alike", "yes", "loosen", *_LIFTED, *_YEARS)
_FOLLOWING, _REPEATING = 2.2, 0.8  # nats: members follow an answer up, or ask for more of its kind
_NAMING_A_WORK = ("song", "novel", "book", "text", "artist", "author")
_LONGEST_MOOD = 15  # bytes: "dark" is a mood, and "scared of the dark" a subject


def expectations(context: Context | None) -> dict[str, float]:
    """The nats by which the conversation makes intents likelier. The network reads a message without it."""
    if context is None or context.command is None or context.command.interrupts:
        return dict.fromkeys(FOLLOW_UPS, -_FOLLOWING)
    if context.last.status == "ask":
        return {"mention": _FOLLOWING}
    return {context.search.last.asked.command: _REPEATING} | dict.fromkeys(FOLLOW_UPS, _FOLLOWING)


def followed(turn: Turn, context: Context, read: Parse) -> Query | None:
    """None for a new request."""
    last, command, search = context.last, context.command, context.search
    if command is None or search.command is None:
        return None
    place = place_in(read.rest)
    asks_again = read.intent == command.name and "MORE" in read.cues and not read.slots
    match read.intent:
        case _ if _is_elliptical(turn, search.command, read) and search.is_recalled:
            return _refined(turn, search, search.command, read)
        case _ if (read.intent == "more" or asks_again) and last.status == "ok":
            if (pressed := context.press_the_way_on(turn.lang)) is None and not asks_again:
                raise Unanswerable("not_found", "context.no_more")
            return pressed
        case "yes" if last.status == "ask":
            return context.press_the_way_on(turn.lang)
        case "yes" if last.status == "not_found" and len(last.items) == 1:
            return context.press_item(turn.lang, last.items[0])
        case "pick" if place is not None:
            return context.press_item(turn.lang, context.item(place))
        case "alike" if last.items:
            return _alike(turn, context, context.item(place) if place else last.items[0], read)
        case _ if command.interrupts:
            return None
        case "refine" | "swap" if "text" in last.asked.args and (
            "text" in read.slots or target_in(read.rest)
        ):
            return _reread(turn, context, command, read)
        case "refine" | "younger" | "older":
            return _refined(turn, search, search.command, read)
        case intent if intent == "loosen" or intent in _LIFTED:
            return _loosened(turn, search, search.command, read)
        case "swap" if command.shows_one_work and "title" not in read.slots and search is not context:
            return _swapped(turn, search, search.command, read) or _swapped(turn, context, command, read)
        case "swap":
            return _swapped(turn, context, command, read)
        case "mention" if "title" not in read.slots and command.listing and context.is_recalled:
            return _swapped(turn, context, command, read)
    return None


def _is_elliptical(turn: Turn, last: Command, read: Parse) -> bool:
    """A search with neither a subject nor a kind of its own only changes the last: "any by Poe?"."""
    shelf = shelf_of(read.intent)
    is_search = read.intent == "anything" or (shelf is not None and read.intent != shelf.like)
    if not is_search or not shelf_of(last.name) or read.slots.keys() & {"about", "tags", "title", "same"}:
        return False
    names_kind = any(other.cue in read.cues for other in SHELVES)
    points_back = shelf is shelf_of(last.name) and bool(read.cues & {"INSTEAD", "THIS", "MORE", "SHORT"})
    change = filled(turn, last, _settings_of(read))
    is_taken = ("person" in read.slots or bool(change.args)) and not change.unused
    return is_taken and (points_back or not names_kind)


def _reread(turn: Turn, context: Context, command: Command, read: Parse) -> Query:
    """After a text was read: the same for another text, or that text in another language."""
    args, target = context.in_force(), target_in(read.rest)
    if text := read.first("text"):
        args |= {"text": unquoted(text), "source": None, "lang": None}
    if target and any(arg.filter for arg in command.args):  # a search takes it for the works' language
        return context.again(turn.lang, command, args | {"lang": target})
    if target:
        return context.again(turn.lang, turn.commands["translate"], {"text": args["text"], "target": target})
    return context.again(turn.lang, command, args)


def _settings_of(read: Parse) -> Parse:
    """Without its names and its subject."""
    slots = {slot: words for slot, words in read.slots.items() if slot not in ("person", "title", "about")}
    return replace(read, slots=slots)


def _alike(turn: Turn, context: Context, item: Shown, read: Parse) -> Query | None:
    """More like one result. The filters stay in force, but not what had been searched for."""
    command = next((command for command in turn.commands.values() if item.kind in command.more_like), None)
    if command is None:
        return None
    filters = {name: value for name, value in context.search.kept_for(command).items() if name != "about"}
    asked = filled(turn, command, read)
    query = context.about_item(turn.lang, command, item.position, _merged(filters, asked))
    return replace(query, unused=asked.unused)


def _merged(in_force: dict[str, Any], change: Query) -> dict[str, Any]:
    """A further description or exclusion joins those in force; any other argument takes its place."""
    args = {**in_force, **change.args}
    for name in in_force.keys() & change.args.keys():
        if name == "about":
            args[name] = joined([*parts_of(in_force[name]), args[name]])
        elif isinstance(args[name], list):
            args[name] = list(dict.fromkeys([*in_force[name], *args[name]]))
    if "about" in args and (refused := change.args.get("exclude")):
        kept = [part for part in parts_of(args["about"]) if part not in refused]
        args["about"] = joined(kept) if kept else args["about"]
    if "max_minutes" in change.args:
        args["shorter"] = None
    return args


def _refined(turn: Turn, context: Context, command: Command, read: Parse) -> Query | None:
    if "person" in read.slots:
        return _swapped(turn, context, command, read)
    in_force, change = context.in_force(), filled(turn, command, read)
    if not change.args and not command.listing and command.arg_of_kind(*WORK_ARGS) and context.last.items:
        return _alike(turn, context, context.last.items[0], read)  # "shorter", of the one work on show
    if read.intent in _YEARS and "age" in in_force and "age" not in change.args:
        change = change.with_args(age=max(0, min(in_force["age"] + _YEARS[read.intent], AGE.maximum)))
    if not change.args and not change.unused:
        return Query(turn.lang, UNKNOWN, {"remark": "no"})
    args = _merged(in_force, change)
    if "lang" in change.args and "tags" in args:  # a tag is of one language, but its meaning is not
        args |= {"about": joined([*args["tags"], *parts_of(args.get("about", ""))]), "tags": None}
    return context.again(turn.lang, command, args, change.unused)


def _loosened(turn: Turn, context: Context, command: Command, read: Parse) -> Query:
    """Without the filter that is named, or else without any, and with whatever else the message gives."""
    args = context.in_force()
    if read.intent in _LIFTED:
        args = _merged(args | dict.fromkeys(_LIFTED[read.intent]), filled(turn, command, _settings_of(read)))
    elif allowed := [*map(term_of, read.slots.get("exclude", ()))]:
        args["exclude"] = [term for term in args.get("exclude", ()) if term not in allowed] or None
    else:
        args |= dict.fromkeys(arg.name for arg in command.args if arg.filter)
    if "about" in read.slots:
        args |= _new_subject(args, read.slots["about"])
    if command.name == SONGS.by_person and not args.get("artist"):
        command = turn.commands[SONGS.search]
    return context.again(turn.lang, command, args)


def _swapped(turn: Turn, context: Context, command: Command, read: Parse) -> Query | None:
    """The last request with another name or subject. The catalogue and that request tell which it is."""
    settings = filled(turn, command, _settings_of(read))
    args = _merged(context.in_force(), settings)
    slot = next((slot for slot in ("title", "person", "about") if slot in read.slots), None)
    if slot is None:
        return context.again(turn.lang, command, args) if settings.args else None
    words = unquoted(read.first(slot))
    command, target = _place_for(turn, command, slot, words)
    if target is None:
        return None
    if target.name == "about":
        return context.again(turn.lang, command, args | _new_subject(args, read.slots[slot]), settings.unused)
    if target.kind in WORK_ARGS:
        args |= dict.fromkeys(_NAMING_A_WORK)
    if slot != "about" and "about" in read.slots:
        args |= _new_subject(args, read.slots["about"])
    args["exclude"] = [term for term in args.get("exclude", ()) if words not in term] or None
    args[target.name] = words
    return context.again(turn.lang, command, args, settings.unused)


def _place_for(turn: Turn, command: Command, slot: str, words: str) -> tuple[Command, Arg | None]:
    """The argument that a swap's words replace, and the command, which follows them to their shelf."""
    if query := command.arg("query"):  # opinions are of anything
        return command, query
    subject, shelf = command.arg("about"), shelf_of(command.name)
    may_be_name = slot != "about" or subject is None or is_distinctive(words)
    makers = holding(turn, "person", words) if may_be_name else []
    titles = holding(turn, "title", words) if may_be_name else []
    if command.arg_of_kind(*WORK_ARGS) and (titles or slot == "title") and not (makers and slot == "person"):
        if shelf and titles and shelf not in titles:
            command = turn.commands[titles[0].like]
        return command, command.arg_of_kind(*WORK_ARGS)
    if makers or slot == "person":
        if shelf:
            command = turn.commands[(shelf if shelf in makers or not makers else makers[0]).by_person]
        people = [arg for arg in command.args if arg.kind in PERSON_ARGS]
        return command, people[-1] if people and not command.arg_of_kind(*WORK_ARGS) else None
    if titles and slot == "title" and is_distinctive(words):
        return command, None
    return command, subject or next((arg for arg in command.args if arg.is_name), None)


def _new_subject(args: dict[str, Any], subjects: list[str]) -> dict[str, Any]:
    """The new subjects, and the old mood or occasion unless they give their own: elephants, for bedtime."""
    given = cues_in(" ".join(subjects))

    def lasts(part: str) -> bool:
        manners = (
            {"BEDTIME", "OCCASION", "MOOD"}
            if len(part.encode()) <= _LONGEST_MOOD
            else {"BEDTIME", "OCCASION"}
        )
        return bool(cues_in(part) & manners - given)

    return {"about": joined([*filter(lasts, parts_of(args.get("about", ""))), *subjects]), "tags": None}
