"""Messages that only make sense after the last reply: answers, refinements, swaps and "another"."""

import re
from dataclasses import replace
from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.query import UNKNOWN, Query
from bot.library.names import finder_of
from bot.memory import Shown
from bot.turn import Turn
from bot.understand.context import Context
from bot.understand.filling import PERSON_ARGS, filled, joined, term_of
from bot.understand.forms import in_digits, languages_in, place_in
from bot.understand.parser import Parse
from bot.understand.requests import is_distinctive
from bot.understand.shelves import SHELVES, holding, shelf_of
from bot.understand.spelled import unquoted
from engines.text.folding import name_key

FOLLOW_UPS = ("refine", "swap", "loosen", "more", "pick", "alike", "yes")
_NO_REQUEST = (UNKNOWN, "mention", "swap", "pasted")
_EXPECTED = 2.2  # nats
_LONGEST_ANSWER = 80  # characters of a name or a theme
_SURE = 0.85  # the probability from which a message is a new request, though a text was asked for
_OTHER_AGES = {
    -2: re.compile("younger|smaller|littler|小さい|下の|幼い"),
    2: re.compile("older|bigger|大きい|上の"),
}
_LIFTED = {
    ("max_minutes", "shorter"): re.compile("long|length|time|minute|short|長|時間|短"),
    ("age",): re.compile(r"\bage\b|年齢"),
    ("lang",): re.compile("language|言語"),
}
_OF_A_TEXT = {
    "SOURCE",
    "TRANSLATE",
    "LANGUAGE",
    "POLARITY",
    "TAG",
    "FLOW",
    "ORDER",
    "SIMILAR",
    "CONTINUE",
}  # cues
_CORRECTION = re.compile(r"\b(?:meant|sorry|oops|typo|not)\b|じゃなく|ではなく|間違|まちが")
_ANYONE = re.compile("author|poet|artist|anyone|anybody|作者|誰|だれ|詩人")


def expectations(context: Context | None) -> dict[str, float]:
    """The nats by which the conversation makes intents likelier. The network reads a message without it."""
    if context is None or context.command is None or context.command.interrupts:
        return dict.fromkeys(FOLLOW_UPS, -_EXPECTED)
    if context.last.status == "ask":
        return {"mention": _EXPECTED}
    return dict.fromkeys(("refine", "swap", "more", "pick", "alike"), _EXPECTED)


def followed(turn: Turn, context: Context, message: str, read: Parse) -> Query | None:
    """None for a new request."""
    last, command = context.last, context.command
    if command is None:
        return None
    if last.awaiting and (answer := _answer(turn, context, command, message, read)):
        return answer
    search = context.search
    searched = search.command or command
    if _is_elliptical(turn, searched, read) and search.is_recalled:
        return _refined(turn, search, searched, replace(read, leftovers=()))
    if "INSTEAD" in read.cues and "text" in read.slots and not read.cues & _OF_A_TEXT and last.status == "ok":
        return _with_other_text(turn, context, command, read.first("text"))
    if read.intent in ("refine", "swap") and (translation := _translated(turn, context, command, read)):
        return translation
    place = place_in(in_digits(read.rest))
    asks_again = read.intent == command.name and "MORE" in read.cues and not read.slots
    match read.intent:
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
        case "refine":
            return _refined(turn, search, searched, read)
        case "loosen":
            return _loosened(turn, search, searched, read)
        case "swap":
            return _swapped(turn, context, command, read)
        case "mention" if "title" not in read.slots and command.listing and context.is_recalled:
            return _swapped(turn, context, command, read)
    return None


def _is_elliptical(turn: Turn, last: Command, read: Parse) -> bool:
    """A search with neither a subject nor a kind of its own only changes the last: "any by Poe?"."""
    shelf = shelf_of(read.intent)
    is_search = read.intent == "anything" or (shelf is not None and read.intent != shelf.like)
    if not is_search or not shelf_of(last.name) or read.slots.keys() - {"person", "exclude"}:
        return False
    names_kind = any(other.cue in read.cues for other in SHELVES)
    points_back = shelf is shelf_of(last.name) and bool(read.cues & {"INSTEAD", "THIS", "MORE", "SHORT"})
    change = filled(turn, last, _settings_of(read))
    is_taken = ("person" in read.slots or bool(change.args)) and not change.unused
    return is_taken and (points_back or not names_kind)


def _with_other_text(turn: Turn, context: Context, command: Command, text: str) -> Query | None:
    """For "what about “…”" after a command that read a text."""
    args = context.in_force()
    return _again(turn, context, command, args | {"text": unquoted(text)}) if "text" in args else None


def _translated(turn: Turn, context: Context, command: Command, read: Parse) -> Query | None:
    """After a text was read, a language is one to translate it into, unless it can filter a search."""
    target = dict(languages_in(in_digits(read.rest))).get("target")
    if not target or "text" not in context.last.asked.args or any(arg.filter for arg in command.args):
        return None
    return _again(
        turn, context, turn.commands["translate"], {"text": context.in_force()["text"], "target": target}
    )


def _settings_of(read: Parse) -> Parse:
    """Without its names and its subject."""
    return replace(read, slots={"exclude": read.slots.get("exclude", [])}, leftovers=())


def _again(turn: Turn, context: Context, command: Command, args: dict[str, Any], *unused: str) -> Query:
    """The command with those of the arguments that it takes, and that still hold if the subject is new."""
    before = context.in_force()
    subjects = (arg.name for arg in command.args if arg.is_name or arg.kind is ArgKind.WORDS)
    is_new = command is not context.command or any(args.get(name) != before.get(name) for name in subjects)
    taken = {
        name: value
        for name, value in args.items()
        if value is not None and (arg := command.arg(name))
        if not (is_new and (arg.of_subject or arg.kind is ArgKind.STATE))
    }
    return Query(turn.lang, command.name, taken, unused=unused, parent=context.last.interaction)


def _answer(turn: Turn, context: Context, command: Command, message: str, read: Parse) -> Query | None:
    """The asked command again, if the message answers the bot's own question."""
    last = context.last
    if read.intent in turn.commands and turn.commands[read.intent].interrupts:
        return None
    may_choose = last.status == "choose" and read.intent in (*_NO_REQUEST, "refine", "pick")
    if may_choose and (item := _item_by_maker(turn, last.items, read.first("person") or message)):
        return context.press_item(last.lang, item)
    awaited = [arg for name in last.awaiting if (arg := command.arg(name))]
    if not awaited or (given := _as_answer(turn, last.status, awaited, message, read)) is None:
        return None
    earlier = {name: value for name, value in context.in_force().items() if name not in last.awaiting}
    return replace(_again(turn, context, command, earlier | given), lang=last.lang)


def _as_answer(
    turn: Turn, status: str, awaited: list[Arg], message: str, read: Parse
) -> dict[str, Any] | None:
    first, whole = awaited[0], unquoted(message)
    is_bare = read.intent in _NO_REQUEST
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
        choice = dict(languages_in(in_digits(whole))).get("target", whole.lower())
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
            args[name] = joined([in_force[name], args[name]])
        elif isinstance(args[name], list):
            args[name] = list(dict.fromkeys([*in_force[name], *args[name]]))
    return args


def _corrected(in_force: dict[str, Any], change: Query, plain: str) -> Query:
    """In "sorry, I meant 6, not 3" the number is no count: it takes the place of one in force."""
    numbers = [int(number) for number in re.findall(r"(?<![\d.])\d{1,3}(?![\d.]\d)", plain)]
    held = [name for name in ("age", "max_minutes") if name in in_force]
    if not (numbers and held and _CORRECTION.search(plain)):
        return change
    name = next((name for name in held if in_force[name] in numbers), None)
    if name is None and change.args.keys() - {"limit"}:
        return change
    name = name or held[0]
    new = [number for number in numbers if number != in_force[name]]
    return change.with_args(**{"limit": None, name: new[0]}) if new else change


def _refined(turn: Turn, context: Context, command: Command, read: Parse) -> Query | None:
    if "person" in read.slots:
        return _swapped(turn, context, command, read)
    in_force, change = context.in_force(), filled(turn, command, read)
    if not change.args and not command.listing and command.arg_of_kind(*WORK_ARGS) and context.last.items:
        return _alike(turn, context, context.last.items[0], read)  # "shorter", of the one work on show
    change = _corrected(in_force, change, in_digits(read.unnamed))
    args = _merged(in_force, change)
    if "max_minutes" in change.args:
        args["shorter"] = None
    for years, words in _OTHER_AGES.items():
        if "age" in args and "age" not in change.args and words.search(read.unnamed.lower()):
            args["age"] = max(0, min(args["age"] + years, 18))
    if args == in_force and not change.args and not change.unused:
        return Query(turn.lang, UNKNOWN, {"remark": "no"})
    if "lang" in change.args and "tags" in args:  # a tag is of one language, but its meaning is not
        args |= {"about": joined([*args["tags"], *filter(None, [args.get("about")])]), "tags": None}
    return _again(turn, context, command, args, *change.unused)


def _loosened(turn: Turn, context: Context, command: Command, read: Parse) -> Query:
    """Without the filter that is named, or else without any."""
    args = context.in_force()
    if allowed := [*map(term_of, read.slots.get("exclude", ()))]:
        still = [term for term in args.get("exclude", ()) if term not in allowed]
        return _again(turn, context, command, args | {"exclude": still or None})
    shelf = shelf_of(command.name)
    if shelf and _ANYONE.search(read.rest.lower()):
        return _again(turn, context, turn.commands[shelf.search], args | {"author": None})
    lifted = [name for names, words in _LIFTED.items() if words.search(read.rest.lower()) for name in names]
    lifted = lifted or [arg.name for arg in command.args if arg.filter]
    return _again(turn, context, command, args | dict.fromkeys(lifted))


def _swapped(turn: Turn, context: Context, command: Command, read: Parse) -> Query | None:
    """The last request with another name or subject. The catalogue and that request tell which it is."""
    args = context.in_force()
    settings = filled(turn, command, _settings_of(read))
    slot = next((slot for slot in ("title", "person", "about") if slot in read.slots), None)
    if slot is None:
        return _again(turn, context, command, _merged(args, settings)) if settings.args else None
    words, subject = unquoted(read.first(slot)), command.arg_of_kind(ArgKind.WORDS)
    work, shelf = command.arg_of_kind(*WORK_ARGS), shelf_of(command.name)
    may_be_name = slot != "about" or subject is None or is_distinctive(words)
    makers = holding(turn, "person", words) if may_be_name else []
    titles = holding(turn, "title", words) if may_be_name else []
    target: Arg | None
    if subject and subject.required and subject.name != "about":  # opinions are of anything
        target = subject
    elif work and (titles or slot == "title") and not (makers and slot == "person"):
        if shelf and titles and shelf not in titles:
            command = turn.commands[titles[0].like]
        args, target = args | {work.name: None, "text": None, "artist": None}, command.arg_of_kind(*WORK_ARGS)
    elif makers or slot == "person":
        if shelf:
            command = turn.commands[(shelf if shelf in makers or not makers else makers[0]).by_person]
        target = next((arg for arg in reversed(command.args) if arg.kind in PERSON_ARGS and not work), None)
        target = command.arg_of_kind(*PERSON_ARGS) if shelf else target
    elif titles and is_distinctive(words) and slot == "title":
        return None
    else:
        args, target = args | {"tags": None}, subject or next((a for a in command.args if a.is_name), None)
    if target is None:
        return None
    if slot != "about" and "about" in read.slots:
        args = args | {"about": joined(read.slots["about"]), "tags": None}
    return _again(turn, context, command, _merged(args, settings) | {target.name: words}, *settings.unused)
