"""`help`, and what to say where no command fits: to thanks, a lone word or what the bot cannot do."""

import itertools
from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.excerpts import clipped
from bot.core.query import UNKNOWN, Query
from bot.core.reply import Button, Line, Reply, Status
from bot.features.guide.examples import area_of, example, first_questions
from bot.turn import Turn

_PASTED = 150  # characters, beyond which a message that asks for nothing is a text
_SUGGESTIONS = 3
_LONGEST_ECHO = 30
_COURTESIES = ("thanks", "farewell", "no")


def help_(turn: Turn, area: str = "", greeting: bool = False) -> Reply:
    """A few examples that fit a phone's screen, and a button for all those of each area."""
    listed = [command for command in turn.commands.values() if not command.hidden and command.name != "help"]
    areas = dict.fromkeys(area_of(command) for command in listed)
    buttons = tuple(Button(turn.say(f"guide.areas.{a}"), "help", {"area": a}) for a in areas if a != area)
    if area:
        items = tuple(example(turn, command) for command in listed if area_of(command) == area)
        return Reply(turn.say(f"guide.areas.{area}"), items=items, buttons=buttons)
    if greeting:
        title, items = "guide.hello", tuple(replace(item, why="") for item in first_questions(turn))
    else:
        title, items = "guide.title", tuple(example(turn, command) for command in listed if command.featured)
    lines = (Line(turn.say("guide.introduction")),)
    return Reply(turn.say(title), lines, items, notes=(Line(turn.say("guide.follow_ups")),), buttons=buttons)


def unknown(turn: Turn, text: str = "", remark: str = "") -> Reply:
    message = turn.request.text.strip()
    if remark in _COURTESIES:
        return Reply(lines=(Line(turn.say(f"guide.remarks.{remark}")),))
    is_long = len(message) > _PASTED or message.count("\n") > 2
    text = text or (message if is_long or remark == "pasted" else "" if message else turn.request.quoted)
    if text and remark in ("", "pasted", "where"):
        takers = (c.name for c in turn.commands.values() if c.arg("text") and not c.hidden)
        buttons = tuple(Button(turn.say(f"commands.{name}.action"), name, {"text": text}) for name in takers)
        return Reply(lines=(Line(turn.say("guide.text_offer")),), buttons=buttons, status="ask")
    offers = tuple(_offer(turn, other) for other in turn.query.alternatives)
    lines = [Line(turn.say(f"guide.remarks.{remark or ('puzzled' if message else 'empty')}"))]
    if not offers or not remark:
        tries = [item.button for item in itertools.islice(first_questions(turn), _SUGGESTIONS) if item.button]
        lines += (
            [Line(turn.say("guide.try")), *(Line(button.label, "quote") for button in tries)] if tries else []
        )
        offers += (*tries, Button(turn.say("guide.help_button"), "help"))
    status: Status = "ask" if remark == "where" or not message else "not_found"
    return Reply(
        lines=tuple(lines), buttons=offers, status=status, answered=replace(turn.query, alternatives=())
    )


def _offer(turn: Turn, other: Query) -> Button:
    subject = next((value for value in other.args.values() if isinstance(value, str)), "")
    action = turn.say_or(f"guide.offers.{other.command}", turn.say(f"commands.{other.command}.help"))
    return Button(
        " · ".join(filter(None, [action, clipped(subject, _LONGEST_ECHO)])), other.command, other.args
    )


COMMANDS = (
    Command("help", help_, (Arg("area", ArgKind.STATE), Arg("greeting", ArgKind.STATE)), interrupts=True),
    Command(
        UNKNOWN,
        unknown,
        (Arg("text", ArgKind.TEXT), Arg("remark", ArgKind.STATE)),
        hidden=True,
        remembered=False,
    ),
)
