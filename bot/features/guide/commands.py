"""`help`, and what to say to a message that asks for nothing."""

import string

from bot.core.command import Arg, ArgKind, Command
from bot.core.locale import wording
from bot.core.reply import MOST_BUTTONS, Button, Item, Known, Line, Reply
from bot.library.engines import ENGINES
from bot.library.names import KINDS, Entity, finder_of, names_of
from bot.turn import Turn
from engines.text.script import has_japanese
from storage.rows import WORK_KINDS

_EXAMPLE_WORDS = ("about", "query")
_LONGEST_EXAMPLE = 20
_PASTED = 150


def help_(turn: Turn) -> Reply:
    examples = (_example(turn, command) for command in turn.commands.values() if not command.hidden)
    items = tuple(item for item in examples if item.id != "help")[:MOST_BUTTONS]
    return Reply(turn.say("guide.title"), (Line(turn.say("guide.introduction")),), items)


def unknown(turn: Turn, text: str = "") -> Reply:
    message = turn.request.text.strip()
    if text or len(message) > _PASTED or message.count("\n") > 2:
        takers = [c.name for c in turn.commands.values() if c.arg("text") and not c.hidden]
        return _offer(turn, "guide.text_offer", takers, {"text": text or message})
    for kind in KINDS:
        if len(message) > 1 and (found := names_of(turn.library, kind).find(message)):
            takers = [
                c.name for c in turn.commands.values() if c.args and c.args[0].kind is kind and not c.hidden
            ]
            name = Known(found[0].name)
            return _offer(
                turn, "guide.name_offer", takers, {kind.value: [name] if kind is ArgKind.TAGS else name}
            )
    examples = (_example(turn, command) for command in turn.commands.values() if command.featured)
    runnable = [example.button for example in examples if example.button and example.button.args][:3]
    hint = turn.say("guide.not_understood" if message else "guide.empty")
    lines = (Line(hint), *(Line(button.label, "quote") for button in runnable))
    buttons = (*runnable, Button(turn.say("guide.help_button"), "help"))
    return Reply(lines=lines, buttons=buttons, status="not_found" if message else "ask")


def _offer(turn: Turn, question: str, commands: list[str], args: dict[str, object]) -> Reply:
    buttons = tuple(Button(turn.say(f"commands.{name}.action"), name, args) for name in commands)
    return Reply(lines=(Line(turn.say(question)),), buttons=buttons, status="ask")


def _example(turn: Turn, command: Command) -> Item:
    """The command's example with names from this catalogue, and a button that runs it where it can run."""
    template: str = wording(turn.lang)[f"commands.{command.name}.example"]
    shown: dict[str, str] = {}
    args: dict[str, object] = {}
    for _, name, _, _ in string.Formatter().parse(template):
        if name in _EXAMPLE_WORDS:
            shown[name] = args[name] = Known(turn.say(f"guide.example_{name}"))
        elif name and (arg := command.arg(name)):
            entity = _specimen(turn, arg.kind)
            shown[name] = entity.name if entity else "X"
            args[name] = entity and (
                entity.work or ([entity.name] if arg.kind is ArgKind.TAGS else entity.name)
            )
    for name, value in wording(turn.lang).get(f"commands.{command.name}.example_args", ()):
        args[name] = Known(value)
    label = template.format(**shown)
    runs = all(args.values()) and _has_data(turn, command) and not command.acts
    button = Button(label, command.name, args) if runs else None
    return Item("command", command.name, label, turn.say(f"commands.{command.name}.help"), button=button)


def _has_data(turn: Turn, command: Command) -> bool:
    if (engine := ENGINES.get(command.engine or command.feature)) is None:
        return True
    return turn.library.derived(
        ("has data", engine.name), engine.needs, lambda: turn.library.has_data(engine)
    )


def _specimen(turn: Turn, kind: ArgKind) -> Entity | None:
    """An early, short and unambiguous name, in the member's language if there is one."""

    def choose() -> Entity | None:
        names = finder_of(turn.library, kind)
        clear = [
            e
            for e in names.entities[:300]
            if 2 < len(e.name) <= _LONGEST_EXAMPLE and len(names.find(e.name)) == 1
        ]
        native = (entity for entity in clear if has_japanese(entity.name) == (turn.lang == "ja"))
        return next(native, next(iter(clear or names.entities), None))

    return turn.library.derived(("specimen", kind, turn.lang), WORK_KINDS, choose)


COMMANDS = (
    Command("help", help_, interrupts=True),
    Command("unknown", unknown, (Arg("text", ArgKind.TEXT),), hidden=True, remembered=False),
)
