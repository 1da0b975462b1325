"""What the bot puts around every handler's reply: what it understood, who may see it, and the ways on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.core.command import FREE_TEXT_ARGS, PAGING, Arg, ArgKind, Command
from bot.core.excerpts import echoed
from bot.core.query import Query
from bot.core.reply import MOST_BUTTONS, Button, Line, Reply
from bot.turn import Turn
from storage.rows import Work

_LONGEST_ECHO = 40  # characters of a member's words that are said back


def framed(turn: Turn, reply: Reply) -> Reply:
    query, via = turn.query, turn.request.via
    command = turn.commands.get(query.command)
    if command and reply.status in ("ok", "not_found", "choose"):
        reply = _with_reading(turn, command, reply)
    if reply.status == "ok" and turn.models.loaded:
        reply = _with_provenance(turn, reply)
    private = reply.private or (command is not None and command.private and turn.confidential)
    # A failed click is the clicker's concern alone, and leaves the message that bore the button as it is.
    failed_click = via == "button" and reply.status not in ("ok", "choose")
    return replace(
        reply,
        command=query.command,
        args=_shown_args(query, command) if command else {},
        lang=query.lang,
        private=private or failed_click or query.from_private or via == "shortcut",
        replaces=query.replaces and not failed_click and (query.from_private or not private),
    )


def behind_a_button(turn: Turn) -> Reply:
    """All that a channel sees of a private answer is the work that it is about."""
    works = [value for value in turn.query.args.values() if isinstance(value, Work)]
    title = " — ".join(name for work in works for name in (work.title, work.creator) if name)
    button = turn.again(turn.say("private.show"), more=True)
    return Reply(title, (Line(turn.say("private.only_you")),), buttons=(button,))


def _with_reading(turn: Turn, command: Command, reply: Reply) -> Reply:
    """Opens with the filters in force and the words left unused; ends with the ways to change the reading."""
    filters = list(_filters(turn, command))
    opening = []
    if in_force := [label for label, change in filters if change.keys().isdisjoint(reply.awaiting)]:
        opening.append(Line(" · ".join(in_force)))
    if absent := turn.query.absent:
        opening.append(Line(turn.say("reading.absent", title=_echo(absent))))
    if unused := turn.query.unused:
        parts = (turn.say("reading.quoted", words=_echo(part)) for part in unused)
        opening.append(Line(turn.say("reading.unused", parts=turn.listed(parts))))
    ways = [_other_reading(turn, other) for other in turn.query.alternatives]
    ways += [
        turn.again(turn.say("reading.drop", filter=label), replace=True, **change)
        for label, change in filters
        if not command.missing(turn.query.with_args(**change).args)
    ]
    room = max(0, MOST_BUTTONS - len(reply.every_button))
    return replace(reply, lines=(*opening, *reply.lines), buttons=(*reply.buttons, *ways[:room]))


def _filters(turn: Turn, command: Command) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each filter in words, and the change of arguments that drops it."""
    for arg in command.args:
        value = turn.args.get(arg.name)
        if not arg.filter or value is None or value is False:
            continue
        if isinstance(value, list):
            for term in value:
                yield (
                    _worded(turn, arg, term),
                    {arg.name: [other for other in value if other != term] or None},
                )
        else:
            yield _worded(turn, arg, value), {arg.name: None}


def _worded(turn: Turn, arg: Arg, value: object) -> str:
    return turn.say_filter(arg.name, _echo(str(value)), value)


def _echo(words: str) -> str:
    return echoed(words, _LONGEST_ECHO)


def _other_reading(turn: Turn, other: Query) -> Button:
    command = turn.commands[other.command]
    action = turn.say_or(f"commands.{command.name}.action", turn.say(f"commands.{command.name}.name"))
    subjects = (other.args.get(arg.name) for arg in command.args if arg.kind in FREE_TEXT_ARGS or arg.is_name)
    subject = next((_echo(words) for words in subjects if isinstance(words, str)), "")
    key = "reading.instead_about" if subject else "reading.instead"
    return Button(turn.say(key, action=action, subject=subject), command.name, other.args)


def _with_provenance(turn: Turn, reply: Reply) -> Reply:
    """An answer from a model can be rated, and says so if it comes from the sample."""
    notes, buttons = reply.notes, reply.buttons
    if any(loaded.manifest.sample for loaded in turn.models.loaded.values()):
        notes += (Line(turn.say("sample.note")),)
    rating = next((command.name for command in turn.commands.values() if command.rates), None)
    if rating and len(reply.every_button) < MOST_BUTTONS:
        buttons += (Button(turn.say("feedback.button"), rating),)
    return replace(reply, notes=notes, buttons=buttons)


def _shown_args(query: Query, command: Command) -> dict[str, Any]:
    """What was asked about, with works by their titles."""
    shown = {}
    for name, value in query.args.items():
        arg = command.arg(name)
        if arg and arg not in PAGING and arg.kind is not ArgKind.STATE and name != query.attached:
            shown[name] = value.title if isinstance(value, Work) else value
    return shown
