"""Each command's example, with names from this catalogue."""

import string
from collections.abc import Iterator

from bot.core.command import Arg, ArgKind, Command
from bot.core.locale import wording
from bot.core.reply import Button, Item, Known
from bot.library.engines import ENGINES
from bot.library.names import Entity, finder_of
from bot.turn import Turn
from engines.text.script import has_japanese
from storage.rows import WORK_KINDS

_LONGEST_NAME = 20  # characters
_CANDIDATES = 300
_BROAD_TAGS = 12
_AREAS = {
    **dict.fromkeys(("search", "lyrics"), "songs"),
    "storylines": "writing",
    "novels": "novels",
    **dict.fromkeys(("books", "work"), "books"),
    **dict.fromkeys(("opinions", "translation"), "reviews"),
}


def area_of(command: Command) -> str:
    """The key of the heading under which `help` lists it."""
    return _AREAS.get(command.feature, "other")


def first_questions(turn: Turn) -> Iterator[Item]:
    """One featured example from each area that this catalogue can answer in."""
    seen = set()
    for command in turn.commands.values():
        if command.featured and area_of(command) not in seen and (item := example(turn, command)).button:
            seen.add(area_of(command))
            yield item


def example(turn: Turn, command: Command) -> Item:
    """It has a button that runs it, where it can run."""
    template: str = wording(turn.lang)[f"commands.{command.name}.example"]
    shown: dict[str, str] = {}
    args: dict[str, object] = {}
    for _, name, _, _ in string.Formatter().parse(template):
        if not name or (arg := command.arg(name)) is None:
            continue
        if arg.kind is ArgKind.WORDS:
            shown[name] = args[name] = Known(turn.say(f"guide.example_{name}"))
        else:
            entity = next((each for each in _specimens(turn, arg) if each.name not in shown.values()), None)
            shown[name] = entity.name if entity else "XY"[len(shown) % 2]
            args[name] = entity and (
                entity.work or ([entity.name] if arg.kind is ArgKind.TAGS else entity.name)
            )
    for name, value in wording(turn.lang).get(f"commands.{command.name}.example_args", ()):
        args[name] = Known(value) if isinstance(value, str) else value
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


def _specimens(turn: Turn, arg: Arg) -> list[Entity]:
    """Two early, short and unambiguous names, in the member's language if there are any."""

    def choose() -> list[Entity]:
        names = finder_of(turn.library, arg.kind)

        def flaws(entity: Entity) -> tuple[bool, bool]:
            is_clear = 2 < len(entity.name) <= _LONGEST_NAME and len(names.find(entity.name)) == 1
            return not is_clear, has_japanese(entity.name) != (turn.lang == "ja")

        candidates = names.first(_CANDIDATES)
        if arg.kind is ArgKind.TAGS:  # the commonest say little: "Fiction"
            candidates = candidates[_BROAD_TAGS:] + candidates[:_BROAD_TAGS]
        return sorted(candidates, key=flaws)[:2]

    return turn.library.derived(("specimens", arg.kind, turn.lang), WORK_KINDS, choose)
