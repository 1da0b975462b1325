"""From a sentence and its conversation to a command."""

from collections.abc import Mapping
from typing import Any

from bot.core.command import WORK_ARGS, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.memory import Memory, Remembered
from bot.turn import Turn


def route(turn: Turn, memory: Memory, last: Remembered | None) -> dict[str, Any]:
    """Sets the turn's command and language, and gives its arguments."""
    words = turn.request.text.split()
    if words and words[0] in turn.commands:
        turn.command = words[0]
        return dict(word.split("=", 1) for word in words[1:] if "=" in word)
    return {}


def fill_from_context(
    turn: Turn, memory: Memory, last: Remembered, wanted: tuple[str, ...]
) -> dict[str, Any]:
    return {}


def press(turn: Turn, memory: Memory, remembered: Remembered, number: int) -> dict[str, Any]:
    """Runs one of a reply's buttons, whether it was clicked or named in words."""
    action = remembered.buttons[number]
    clicked = turn.request.via == "button"
    turn.command, turn.parent = action.command, remembered.interaction
    turn.position = next((item.position for item in remembered.items if item.button == number), None)
    if clicked:
        turn.lang, turn.replaces, turn.from_private = remembered.lang, action.replace, remembered.private
    return memory.recall(action)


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
