"""Checking the arguments that a member gave, against their command's declaration."""

import math
import re
from collections.abc import Mapping
from typing import Any

from bot.core.command import FREE_TEXT_ARGS, LIST_ARGS, WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Known
from bot.library.names import names_of
from bot.turn import Turn
from engines.text.script import normalise

_MOST_TAGS = 20
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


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


def checked(turn: Turn, command: Command, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given arguments as values of their kinds. A work given as a number is taken as already found."""
    args = {}
    for name, value in given.items():
        if value is None or value == [] or (isinstance(value, str) and not value.strip()):
            continue
        if (arg := command.arg(name)) is None:
            known = turn.listed(arg.name for arg in command.member_args) or "—"
            raise Unanswerable("error", "argument.unknown", name=name[:40], command=command.name, known=known)
        if (valid := _checked(turn, arg, value)) != []:
            args[name] = valid
    return args


def _checked(turn: Turn, arg: Arg, value: Any) -> Any:
    if arg.kind is ArgKind.STATE or (arg.kind in WORK_ARGS and type(value) is int):
        return value
    if arg.kind in LIST_ARGS:
        tags = _split_tags(turn, _words(arg, value)) if isinstance(value, str) else value
        if not isinstance(tags, list) or len(tags) > _MOST_TAGS:
            raise Unanswerable("refused", "argument.too_many_tags", most=_MOST_TAGS)
        return [_term(_words(arg, tag)) for tag in tags if str(tag).strip()]
    words = _words(arg, value)
    if arg.is_name or arg.kind in FREE_TEXT_ARGS:
        return words if isinstance(words, Known) else words.replace("\r\n", "\n").replace("\r", "\n").strip()
    word = normalise(words).strip().lower()
    if arg.kind in (ArgKind.INTEGER, ArgKind.NUMBER):
        return _number(arg, word)
    options: Mapping[str, Any] = _TRUTHS if arg.kind is ArgKind.FLAG else {c: c for c in arg.choices}
    if word not in options:
        raise Unanswerable("error", "argument.not_a_choice", name=arg.name, choices=turn.listed(options))
    return options[word]


def _term(words: str) -> str:
    return words if isinstance(words, Known) else normalise(words).strip()


def _split_tags(turn: Turn, typed: str) -> list[str]:
    """A tag may hold a comma of its own."""
    known = names_of(turn.library, ArgKind.TAGS).find
    pieces = re.split("[;\n]", typed)
    return [tag for piece in pieces for tag in ([piece] if known(piece) else re.split("[,、，]", piece))]


def _words(arg: Arg, value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise Unanswerable("error", "argument.not_text", name=arg.name)
    words = value if isinstance(value, str) else str(value)
    if len(words) > arg.most_characters:
        raise Unanswerable("refused", "argument.too_long", name=arg.name, most=arg.most_characters)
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
