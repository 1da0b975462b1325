"""From the arguments that a member gave to the ones that a handler gets."""

import math
import re
from collections.abc import Mapping
from typing import Any

from bot.core.command import FREE_TEXT_ARGS, NAME_ARGS, PAGING, WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Known, Line, Reply, Status, Unresolved
from bot.library.names import Entity, names_of
from bot.turn import Turn
from engines.text.script import normalise
from storage.rows import Work

LONGEST_NAME = 500
_MOST_TAGS = 20
_MOST_CHOICES = 20
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class NeedsAnswer(Exception):
    """The member must choose, or say more, before the command can run."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def as_typed(command: Command, args: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments from outside, where 1984 is a title and never a catalogue number."""
    typed = dict(args)
    for name, value in args.items():
        if (arg := command.arg(name)) is None:
            continue
        if arg.kind is ArgKind.STATE:
            raise Unanswerable("error", "argument.buttons_only", name=name)
        if arg.kind in WORK_ARGS and isinstance(value, int):
            typed[name] = str(value)
    return typed


def check(turn: Turn, command: Command, given: Mapping[str, Any]) -> None:
    """Puts the valid arguments on the turn. A work given as a number is taken as already resolved."""
    for name, value in given.items():
        if value is None or value == [] or (isinstance(value, str) and not value.strip()):
            continue
        if (arg := command.arg(name)) is None:
            known = turn.listed(arg.name for arg in command.member_args) or "—"
            raise Unanswerable("error", "argument.unknown", name=name[:40], command=command.name, known=known)
        turn.args[name] = turn.logged_args[name] = _checked(turn, arg, value)
        if arg not in PAGING and arg.kind is not ArgKind.STATE:
            turn.shown_args[name] = turn.args[name]


def missing(turn: Turn, command: Command) -> tuple[str, ...]:
    """The arguments of which the command needs one before it can run."""
    if command.one_of and not turn.args.keys() & set(command.one_of):
        return command.one_of
    return next(((arg.name,) for arg in command.args if arg.required and arg.name not in turn.args), ())


def resolve(turn: Turn, command: Command) -> dict[str, Any]:
    if wanted := missing(turn, command):
        turn.awaiting = wanted
        raise NeedsAnswer(_question(turn, command, wanted))
    arguments = {}
    # The artist comes first because it narrows the song.
    for arg in sorted(command.args, key=lambda arg: arg.kind is not ArgKind.ARTIST):
        if arg.name in turn.args:
            arguments[arg.name] = _resolved(turn, arg) if arg.kind in NAME_ARGS else turn.args[arg.name]
    return arguments


def _checked(turn: Turn, arg: Arg, value: Any) -> Any:
    if arg.kind is ArgKind.STATE or (arg.kind in WORK_ARGS and type(value) is int):
        return value
    if arg.kind is ArgKind.TAGS:
        tags = _split_tags(turn, _words(arg, value)) if isinstance(value, str) else value
        if not isinstance(tags, list) or len(tags) > _MOST_TAGS:
            raise Unanswerable("refused", "argument.too_many_tags", most=_MOST_TAGS)
        return [Unresolved(normalise(_words(arg, tag)).strip()) for tag in tags if str(tag).strip()]
    words = _words(arg, value)
    if arg.kind in NAME_ARGS:
        return Unresolved(words.strip())
    if arg.kind in FREE_TEXT_ARGS:
        return words if isinstance(words, Known) else words.replace("\r\n", "\n").replace("\r", "\n").strip()
    word = normalise(words).strip().lower()
    if arg.kind in (ArgKind.INTEGER, ArgKind.NUMBER):
        return _number(arg, word)
    options: Mapping[str, Any] = _TRUTHS if arg.kind is ArgKind.FLAG else {c: c for c in arg.choices}
    if word not in options:
        raise Unanswerable("error", "argument.not_a_choice", name=arg.name, choices=turn.listed(options))
    return options[word]


def _split_tags(turn: Turn, typed: str) -> list[str]:
    """A tag may hold a comma of its own."""
    known = names_of(turn.library, ArgKind.TAGS).find
    pieces = re.split("[;\n]", typed)
    return [tag for piece in pieces for tag in ([piece] if known(piece) else re.split("[,、，]", piece))]


def _words(arg: Arg, value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise Unanswerable("error", "argument.not_text", name=arg.name)
    words = value if isinstance(value, str) else str(value)
    longest = arg.longest if arg.kind is ArgKind.TEXT else min(arg.longest, LONGEST_NAME)
    if len(words) > longest:
        raise Unanswerable("refused", "argument.too_long", name=arg.name, most=longest)
    return words


def _number(arg: Arg, word: str) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    whole = arg.kind is ArgKind.INTEGER
    if not arg.minimum <= number <= arg.maximum or (whole and not number.is_integer()):
        key = "argument.not_an_integer" if whole else "argument.not_a_number"
        raise Unanswerable("error", key, name=arg.name, least=arg.minimum, most=arg.maximum)
    return int(number) if number.is_integer() else number


def _question(turn: Turn, command: Command, wanted: tuple[str, ...]) -> Reply:
    arg = command.arg(wanted[0])
    assert arg is not None
    topic = arg.name if arg.kind not in NAME_ARGS else arg.kind.value
    key = f"ask.{topic}_or_text" if arg.kind in WORK_ARGS and "text" in wanted else f"ask.{topic}"
    choices: dict[str, dict[str, Any]] = {choice: {arg.name: choice} for choice in arg.choices}
    buttons = tuple(turn.again(turn.say_or(f"choices.{c}", c), **change) for c, change in choices.items())
    question = turn.say_or(key, turn.say("ask.other", name=arg.name))
    return Reply(lines=(Line(question),), buttons=buttons, status="ask")


def _resolved(turn: Turn, arg: Arg) -> Any:
    given = turn.args[arg.name]
    if arg.kind is ArgKind.TAGS:
        for place, tag in enumerate(given):
            given[place] = Known(_entity(turn, arg, tag, place).name)
        return list(dict.fromkeys(map(str, given)))
    if arg.kind is ArgKind.ARTIST:
        name = Known(_entity(turn, arg, given).name)
        turn.args[arg.name] = turn.shown_args[arg.name] = turn.logged_args[arg.name] = name
        return str(name)
    work = turn.library.catalogue.work(given if type(given) is int else _entity(turn, arg, given).work or 0)
    if work is None:
        del turn.shown_args[arg.name]
        raise Unanswerable("not_found", "name.removed")
    turn.args[arg.name], turn.shown_args[arg.name] = work.id, work.title
    turn.logged_args[arg.name] = work.public_id
    return work


def _entity(turn: Turn, arg: Arg, typed: str, place: int | None = None) -> Entity:
    names = names_of(turn.library, arg.kind)
    if not names:
        raise Unanswerable("unavailable", f"unavailable.no_{names.work_kind}")
    found = names.find(typed)
    artist = turn.args.get("artist") if arg.kind is ArgKind.SONG else None
    matches = [entity for entity in found if artist in (None, entity.creator)]
    if len(matches) == 1:
        return matches[0]
    turn.awaiting = (arg.name,)
    if matches:
        heading = turn.say("name.several", name=typed, count=len(matches))
    else:
        heading = turn.say(f"name.no_{arg.kind.value}", name=typed[:60])
    offered = (matches or found or names.near(typed))[:_MOST_CHOICES]
    works = turn.library.catalogue.works_by_id(entity.work for entity in offered if entity.work)
    items = tuple(_choice(turn, arg, place, entity, works.get(entity.work or 0)) for entity in offered)
    lines = [heading, turn.say("name.did_you_mean")] if items and not matches else [heading]
    status: Status = "choose" if matches else "not_found"
    raise NeedsAnswer(Reply(lines=tuple(map(Line, lines)), items=items, status=status))


def _choice(turn: Turn, arg: Arg, place: int | None, entity: Entity, work: Work | None) -> Item:
    value: Any = entity.work or Known(entity.name)
    if place is not None:
        value = [value if other == place else tag for other, tag in enumerate(turn.args[arg.name])]
    changes = {arg.name: value, "artist": None} if arg.kind is ArgKind.SONG else {arg.name: value}
    button: Button = turn.again(entity.name, **changes)
    if work is None:
        return Item("tag" if arg.kind is ArgKind.TAGS else "artist", entity.name, entity.name, button=button)
    # The opening tells apart two works that share both title and maker.
    opening = work.body.strip().partition("\n")[0][:30]
    kind: Any = arg.kind.value
    return Item(kind, work.public_id, work.title, opening, work.creator, work=work.id, button=button)
