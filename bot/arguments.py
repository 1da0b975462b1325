"""From the arguments that a member gave to the ones that a handler gets."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from bot.core.command import FREE_TEXT_ARGS, LIST_ARGS, WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import NeedsAnswer, Unanswerable
from bot.core.reply import ITEM_KINDS, Item, Known, Line, Reply, Status
from bot.library.names import Entity, authors_of, finder_of, names_of
from bot.turn import Turn
from engines.text.script import normalise
from storage.rows import CONTENT_NOTES, WORK_KINDS, Work

_MOST_TAGS = 20
_MOST_CHOICES = 20
_EXAMPLE_NAMES = 3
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
    names = finder_of(turn.library, arg.kind)
    if not names:
        raise Unanswerable("unavailable", f"unavailable.no_{names.work_kind}")
    feature = turn.commands[turn.command].feature
    # A surname means the author on this command's own shelf, if there is one.
    shelves = [kind for kind in WORK_KINDS if kind == feature and arg.kind is ArgKind.AUTHOR]
    found = [each for kind in shelves for each in authors_of(turn.library, kind).find(typed)] or names.find(
        typed
    )
    artist = turn.args.get("artist") if arg.kind is ArgKind.SONG else None
    matches = [entity for entity in found if artist in (None, entity.creator)]
    # Prose of one title by one author is one work, whereas a poet may give many poems one title.
    is_prose = arg.kind in (ArgKind.NOVEL, ArgKind.BOOK) or (
        arg.kind is ArgKind.WORK and _are_prose(turn, matches)
    )
    if len(matches) == 1 or (
        is_prose and len({(e.name, e.creator) for e in matches}) == 1 and matches[0].creator
    ):
        return matches[0]
    if matches:
        heading = turn.say("name.several", name=typed, count=len(matches))
    else:
        heading = turn.say(f"name.no_{arg.kind.value}", name=typed[:60])
    offered = (matches or found or names.near(typed))[:_MOST_CHOICES]
    works = turn.library.catalogue.works_by_id(entity.work for entity in offered if entity.work)
    items = tuple(_choice(turn, arg, place, entity, works.get(entity.work or 0)) for entity in offered)
    lines = [heading]
    if not matches:
        lines.append(
            turn.say("name.did_you_mean") if items else _way_on(turn, arg, names.first(_EXAMPLE_NAMES))
        )
    status: Status = "choose" if matches else "not_found"
    raise NeedsAnswer(Reply(lines=tuple(map(Line, lines)), items=items, status=status, awaiting=(arg.name,)))


def _way_on(turn: Turn, arg: Arg, some: list[Entity]) -> str:
    """For a name that nothing here resembles: what is here, or another way to ask."""
    if arg.kind in WORK_ARGS:
        return turn.say("name.describe_it")
    return turn.say("name.such_as", names=turn.listed(entity.name for entity in some))


def _are_prose(turn: Turn, entities: list[Entity]) -> bool:
    works = turn.library.catalogue.works_by_id(
        entity.work for entity in entities[:_MOST_CHOICES] if entity.work
    )
    return all(work.kind != "songs" for work in works.values())


def _choice(turn: Turn, arg: Arg, place: int | None, entity: Entity, work: Work | None) -> Item:
    value: Any = entity.work or Known(entity.name)
    if place is not None:
        value = [value if other == place else tag for other, tag in enumerate(turn.args[arg.name])]
    changes = {arg.name: value, "artist": None} if arg.kind is ArgKind.SONG else {arg.name: value}
    button = turn.again(entity.name, **changes)
    if work is None:
        return Item("tag" if arg.kind is ArgKind.TAGS else "artist", entity.name, entity.name, button=button)
    # The opening tells apart two works that share both title and maker.
    opening = work.body.strip().partition("\n")[0][:30]
    kind = ITEM_KINDS[work.kind]
    return Item(kind, work.public_id, work.title, opening, work.creator, work=work.id, button=button)
