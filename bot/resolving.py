"""Finding what the names among a command's arguments stand for, or asking the member."""

from collections.abc import Iterator
from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import NeedsAnswer, Unanswerable
from bot.core.excerpts import echoed
from bot.core.reply import ITEM_KINDS, Item, Known, Line, Reply
from bot.library.names import Entity, Names, Several, authors_of, finder_of, names_of
from bot.turn import Turn
from engines.text.script import has_japanese
from storage.rows import CONTENT_NOTES, WORK_KINDS, Work

_MOST_CHOICES = 20
_EXAMPLE_NAMES = 3
_EXAMPLE_POOL = 50  # the most prolific, among whom the examples are chosen
_OPENING = 30  # characters that tell apart two works of one title and maker


def resolving(turn: Turn, command: Command) -> Iterator[Turn]:
    """The turn after each name is found, so that what was found is kept when the next one is not."""
    if wanted := command.missing(turn.args):
        raise NeedsAnswer(_question(turn, command, wanted))
    # The artist comes first because it narrows the song.
    for arg in sorted(command.args, key=lambda arg: arg.kind is not ArgKind.ARTIST):
        if arg.name not in turn.args:
            continue
        if arg.kind is ArgKind.TAGS:
            tags = turn.args[arg.name]
            for place, tag in enumerate(tags):
                # Words that are no tag stay the member's own, for a search by meaning.
                if names_of(turn.library, arg.kind).find(tag):
                    tags = [*tags[:place], Known(_entity(turn, arg, tag, place).name), *tags[place + 1 :]]
                    yield (turn := turn.with_args(**{arg.name: tags}))
            yield (turn := turn.with_args(**{arg.name: list(dict.fromkeys(tags))}))
        elif arg.is_name or arg.kind is ArgKind.TERMS:
            yield (turn := turn.with_args(**{arg.name: _resolved(turn, command, arg)}))


def _question(turn: Turn, command: Command, wanted: tuple[str, ...]) -> Reply:
    arg = command.arg(wanted[0])
    assert arg is not None
    topic = arg.kind.value if arg.is_name else arg.name
    key = f"ask.{topic}_or_text" if arg.kind in WORK_ARGS and "text" in wanted else f"ask.{topic}"
    choices: dict[str, dict[str, Any]] = {choice: {arg.name: choice} for choice in arg.choices}
    buttons = tuple(turn.again(turn.say_or(f"choices.{c}", c), **change) for c, change in choices.items())
    question = turn.say_or(key, turn.say("ask.other", name=arg.name))
    return Reply(lines=(Line(question),), buttons=buttons, status="ask", awaiting=wanted)


def _resolved(turn: Turn, command: Command, arg: Arg) -> Any:
    given = turn.args[arg.name]
    if arg.kind is ArgKind.TERMS:
        return list(dict.fromkeys(_as_known(turn, command, term) for term in given))
    if arg.kind not in WORK_ARGS:
        return Known(_entity(turn, arg, given).name)
    work = turn.library.catalogue.work(given if type(given) is int else _entity(turn, arg, given).work or 0)
    if work is None:
        raise Unanswerable("not_found", "name.removed")
    return work


def _as_known(turn: Turn, command: Command, term: str) -> str:
    """A content note or, for a command that takes tags, the catalogue's tag. Else the member's words."""
    if term.lower() in CONTENT_NOTES:
        return Known(term.lower())
    tags = names_of(turn.library, ArgKind.TAGS).find(term) if command.arg_of_kind(ArgKind.TAGS) else []
    return Known(tags[0].name) if len(tags) == 1 else term


def _entity(turn: Turn, arg: Arg, typed: str, place: int | None = None) -> Entity:
    """The one thing that goes by this name. `place` is the name's, where the argument is a list."""
    finders = _finders(turn, arg)
    if (names := next(filter(None, finders), None)) is None:
        raise Unanswerable("unavailable", f"unavailable.no_{finders[0].work_kind}")
    found = next(filter(None, (finder.find(typed) for finder in finders)), [])
    artist = turn.args.get("artist") if arg.kind is ArgKind.SONG else None
    matches = [entity for entity in found if artist in (None, entity.creator)]
    if len(matches) == 1 or _any_will_do(turn, matches):
        return matches[0]

    items = _choices(turn, arg, place, matches or found or names.near(typed))
    if matches:
        said = [turn.say("name.several", name=typed, count=len(matches))]
    else:
        way_on = turn.say("name.did_you_mean") if items else _way_on(turn, names, arg, typed)
        said = [turn.say(f"name.no_{arg.kind.value}", name=echoed(typed)), way_on]
    lines = tuple(map(Line, said))
    raise NeedsAnswer(
        Reply(lines=lines, items=items, status="choose" if matches else "not_found", awaiting=(arg.name,))
    )


def _finders(turn: Turn, arg: Arg) -> list[Names | Several]:
    """Where a name is looked for, the command's own shelf first."""
    command, usual = turn.commands[turn.command], finder_of(turn.library, arg.kind)
    if arg.kind is ArgKind.AUTHOR:
        return [*(authors_of(turn.library, kind) for kind in WORK_KINDS if kind == command.feature), usual]
    if arg.kind in WORK_ARGS and command.more_like:  # a poem can be like a novel
        return [usual, finder_of(turn.library, ArgKind.WORK)]
    return [usual]


def _any_will_do(turn: Turn, entities: list[Entity]) -> bool:
    """One author's prose of one title is one work, and any of a series serves as an example.

    A poet, though, may give many different poems one title.
    """
    if len({entity.creator for entity in entities}) != 1 or not entities[0].creator:
        return False
    if any(work.kind == "songs" for work in _works_of(turn, entities).values()):
        return False
    return bool(turn.commands[turn.command].more_like) or len({entity.name for entity in entities}) == 1


def _works_of(turn: Turn, entities: list[Entity]) -> dict[int, Work]:
    return turn.library.catalogue.works_by_id(each.work for each in entities[:_MOST_CHOICES] if each.work)


def _way_on(turn: Turn, names: Names | Several, arg: Arg, typed: str) -> str:
    """For a name that nothing here resembles: another way to ask, or some names in the same script."""
    if arg.kind in WORK_ARGS:
        return turn.say("name.describe_it")
    known = [entity.name for entity in names.first(_EXAMPLE_POOL)]
    known.sort(key=lambda name: has_japanese(name) != has_japanese(typed))
    return turn.say("name.such_as", names=turn.listed(known[:_EXAMPLE_NAMES]))


def _choices(turn: Turn, arg: Arg, place: int | None, entities: list[Entity]) -> tuple[Item, ...]:
    works = _works_of(turn, entities)

    def choice(entity: Entity) -> Item:
        value: Any = entity.work or Known(entity.name)
        if place is not None:
            value = [value if other == place else tag for other, tag in enumerate(turn.args[arg.name])]
        changes = {arg.name: value, "artist": None} if arg.kind is ArgKind.SONG else {arg.name: value}
        button = turn.again(entity.name, **changes)
        if (work := works.get(entity.work or 0)) is None:
            return Item(
                "tag" if arg.kind is ArgKind.TAGS else "artist", entity.name, entity.name, button=button
            )
        opening = work.body.strip().partition("\n")[0][:_OPENING]
        kind = ITEM_KINDS[work.kind]
        return Item(kind, work.public_id, work.title, opening, work.creator, work=work.id, button=button)

    return tuple(map(choice, entities[:_MOST_CHOICES]))
