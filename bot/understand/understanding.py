"""From a sentence and its conversation to a command and its arguments."""

import re
from collections.abc import Iterator
from typing import Any

from bot.core.command import FREE_TEXT_ARGS, NAME_ARGS, WORK_ARGS, ArgKind, Command
from bot.core.query import Query
from bot.library.library import Library
from bot.library.names import KINDS, Names, names_of
from bot.turn import Turn
from bot.understand import options
from bot.understand.context import Context
from bot.understand.parser import UNKNOWN, Parse, parse
from engines.text.folding import name_key
from engines.text.script import detect_language, has_japanese, normalise

_ADDRESS = re.compile(r"^\s*[/@]meguri\b[\s,:]*", re.IGNORECASE)
_JOINER = re.compile(r"(\s*(?:[,、，;+＋&×/・とで]|かつ|\band\b|[\"“”「」『』#])\s*|\s+)")
_MOST_TAG_PIECES = 60


def readings(turn: Turn, context: Context | None) -> Iterator[Query]:
    """The message as it is understood, step by step. The last stands, also if the next step ends the turn."""
    message, assigned = options.split_assignments(_ADDRESS.sub("", turn.request.text), turn.commands)
    if (named := _by_command_name(turn, message, bool(assigned))) is not None:
        yield named.with_args(**assigned)
        return
    read = parse(message, [names_of(turn.library, kind) for kind in KINDS if kind is not ArgKind.AUTHOR])
    yield (query := Query(_language_of(read.rest) or turn.lang))
    yield _in_context(turn.asking(query), context and context.speaking(query.lang), message, read, assigned)


def warm(library: Library) -> None:
    parse("warm 準備", [])


def _in_context(
    turn: Turn, context: Context | None, message: str, read: Parse, assigned: dict[str, Any]
) -> Query:
    if context is not None:
        asked = context.answer(message, read) if context.last.awaiting else None
        if followed := asked or context.follow(read):
            return followed
    if read.intent not in turn.commands or read.intent == UNKNOWN:
        return turn.query
    command = turn.commands[read.intent]
    args = _slot_arguments(turn, command, read)
    chosen = options.options_in(command, read.rest) | assigned
    if context is not None and not read.slots and not turn.request.attachment:
        if (place := options.place_in(read.rest)) and not command.arg("time"):
            return context.about_item(command, place).with_args(**chosen)
        if chosen and "THIS" not in read.cues and context.last.asked.command == command.name:
            return context.refine(chosen)
    if command.arg("target") and (text := args.get("text") or _foreign_words(read.rest)):
        args = _to_translate(text, turn.lang)
    return Query(turn.lang, command.name, args | chosen)


def _by_command_name(turn: Turn, message: str, has_assignments: bool) -> Query | None:
    """`similar_artists X`, or `phrase about=rain`. A plain word such as "lyrics" may also open a sentence."""
    name, *rest = message.split(maxsplit=1) or [""]
    command = turn.commands.get(name.lower().strip("/:").replace("-", "_"))
    is_marked = "_" in name or name.startswith("/") or name.lower() in ("sentiment:", "opinions:")
    if command is None or command.hidden or (rest and not is_marked):
        return None
    lang = turn.lang if has_assignments or rest or turn.request.locale else "en"
    kinds = (ArgKind.TEXT,) if rest and "\n" in message else (*NAME_ARGS, *FREE_TEXT_ARGS)
    arg = command.arg_of_kind(*kinds)
    return Query(lang, command.name, {arg.name: options.unquoted(rest[0])} if rest and arg else {})


def _language_of(rest: str) -> str | None:
    """That of the words around the names."""
    plain = normalise(rest[:300])
    if has_japanese(plain):
        return "ja" if len(re.findall("[a-z]{2,}", plain)) <= len(re.findall("[^ -~]", plain)) else "en"
    return "en" if re.search("[a-z]{2}", plain.lower().replace("push", "")) else None


def _foreign_words(request: str) -> str:
    """The Latin words that open a Japanese request, which the model takes for English courtesies."""
    found = re.match(r"\W*([A-Za-zÀ-ÿ][ -~À-ÿ]+?)\W*(?:を|って|は)", request)
    return found[1] if found else ""


def _to_translate(text: str, lang: str) -> dict[str, Any]:
    """Foreign text goes into the member's own language, unless they name another."""
    return {"text": text, "target": lang if detect_language(text) != lang else None}


def _slot_arguments(turn: Turn, command: Command, read: Parse) -> dict[str, Any]:
    args: dict[str, Any] = {}
    slots = dict(read.slots)
    # "A story with a fox" describes a book, even where 狐 is also a title.
    if "book" in slots and "ABOUT" in read.cues and not read.cues & {"SIMILAR", "FOND", "OTHER"}:
        slots = {"text": slots["book"]}
    for name, words in slots.items():
        arg = command.arg(name)
        assert arg is not None, "the phrasings name an argument that the command lacks"
        args[name] = options.unquoted(words)
        if arg.kind is ArgKind.WORDS:
            args[name] = re.sub("^(?:the|an?) ", "", args[name])
        elif arg.kind is ArgKind.TAGS:
            args[name] = _tags_in(args[name], names_of(turn.library, arg.kind))
        elif arg.kind in WORK_ARGS:
            names = names_of(turn.library, arg.kind)
            # Beside a file, "my new draft" describes the file, and names no other work.
            if turn.request.attachment and ("THIS" in read.cues or not names.find(args[name])):
                del args[name]
            else:
                args[name] = _by_maker(names, args[name], read.rest)
    if "exclude" in args and "EXCLUDE" not in read.cues:
        args["tags"] = [*args.get("tags", ()), *args.pop("exclude")]
    return args


def _by_maker(names: Names, title: str, rest: str) -> str | int:
    """Of several works with one title, the one whose maker the message names too."""
    found, key = names.find(title), name_key(rest)
    named = [
        entity.work for entity in found if entity.work and entity.creator and name_key(entity.creator) in key
    ]
    return named[0] if len(named) == 1 < len(found) else title


def _tags_in(words: str, names: Names) -> list[str]:
    """Splits at joining words, except inside a tag that the catalogue has."""
    pieces = _JOINER.split(words, _MOST_TAG_PIECES)
    tags, start = [], 0
    while start < len(pieces):
        known = (end for end in range(len(pieces), start, -2) if names.find("".join(pieces[start:end])))
        end = next(known, start + 1)
        tags.append("".join(pieces[start:end]))
        start = end + 1
    tags = [tag for tag in tags if tag]
    # An absent tag of several words is reported whole.
    return tags if any(map(names.find, tags)) else [words]
