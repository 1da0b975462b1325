"""From the words in a reading's slots to a command's arguments."""

import functools
import re
from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind, Command
from bot.core.locale import LANGUAGES, say, wording
from bot.core.query import Query
from bot.library.names import Names, finder_of, names_of
from bot.turn import Turn
from bot.understand.forms import forms_in
from bot.understand.parser import Parse
from bot.understand.spelled import unquoted
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.script import detect_language, has_japanese
from engines.text.tokens import Pos
from storage.rows import CONTENT_NOTES

PERSON_ARGS = (ArgKind.ARTIST, ArgKind.AUTHOR)
_KINDS_OF_SLOT = {"person": PERSON_ARGS, "title": tuple(WORK_ARGS)}
_TAG_JOINER = re.compile(r"( ?(?:[,、，;+＋&×/・とで]|かつ|\band\b|[\"“”「」『』#]) ?| )")
_MOST_TAG_PIECES = 40
_ARTICLE = re.compile("^(?:the|an?) ", re.IGNORECASE)
_EDGES = " \n,.、。!?！？:;-"
# A setting that a command lacks is worth a word only where the member surely meant it.
_MISSED_SETTINGS = ("age", "max_minutes")


def filled(turn: Turn, command: Command, read: Parse) -> Query:
    """The command with all of the reading that it can take; the rest is `unused`."""
    args: dict[str, Any] = {}
    slots = {slot: [*map(unquoted, values)] for slot, values in read.slots.items() if slot != "same"}
    for slot, kinds in _KINDS_OF_SLOT.items():
        names = list(dict.fromkeys(slots.pop(slot, [])))
        for name in (arg.name for arg in command.args if arg.kind in kinds and names):
            args[name] = names.pop(0)
        slots[slot] = names
    if work := command.arg_of_kind(*WORK_ARGS):
        _settle_work(turn, work, args, slots["person"], read)
    for slot, values in slots.items():
        if values and (arg := command.arg(slot)) and arg.kind is not ArgKind.STATE:
            args[slot] = _value(turn, arg, values)
            values.clear()
    if command.arg("tags") and "tags" not in args and _is_a_tag(turn, args.get("about", "")):
        args["tags"] = [args.pop("about")]
    if command.arg("target") and "text" in args and detect_language(args["text"]) != turn.lang:
        args["target"] = turn.lang  # unless the member names another
    unused = [words for values in slots.values() for words in values]
    for name, value in forms_in(read.rest, read.unnamed).items():
        if (arg := command.arg(name)) and (value := _fitting(arg, value)) is not None:
            args[name] = value
        elif name in _MISSED_SETTINGS and command.listing and not arg:
            unused.append(turn.say(f"filters.{name}", value=value, count=value))
    if "max_minutes" in args:
        args.pop("shorter", None)
    return Query(turn.lang, command.name, args, unused=tuple(unused))


def joined(parts: list[str]) -> str:
    """Several descriptions as one."""
    return say("ja" if all(map(has_japanese, parts)) else "en", "understand.and").join(dict.fromkeys(parts))


def _value(turn: Turn, arg: Arg, values: list[str]) -> Any:
    if arg.kind is ArgKind.TEXT:
        return values[0]
    values = [words.strip(_EDGES) or words for words in values]
    if arg.kind is ArgKind.TERMS:
        return list(dict.fromkeys(map(term_of, values)))
    if arg.kind is ArgKind.TAGS:
        return [tag for words in values for tag in _tags_in(words, names_of(turn.library, arg.kind))]
    # The article of "the sea" says nothing, but a title keeps its own.
    return joined([_ARTICLE.sub("", w) if w.islower() and w.count(" ") < 3 else w for w in values])


def _fitting(arg: Arg, value: Any) -> Any:
    if arg.kind is ArgKind.CHOICE:
        # The novel paper has two methods, of which A comes first.
        wanted = ("paper", "a") if value == "paper" else (value,)
        return next((choice for choice in wanted if choice in arg.choices), None)
    if arg.kind in (ArgKind.INTEGER, ArgKind.NUMBER) and not arg.minimum <= value <= arg.maximum:
        return None
    return value


def term_of(words: str) -> str:
    """The content note that the words mean, or else the words in their dictionary form."""
    plain = _dictionary_form(words) if has_japanese(words) else _ARTICLE.sub("", words)
    return _notes().get(name_key(words)) or _notes().get(name_key(plain), plain)


def _dictionary_form(words: str) -> str:
    """悲しく(ない) and 悲し(すぎる) are 悲しい. The analyser needs the ending back to tell."""
    is_noun = analyse(words, "ja")[-2].pos in (Pos.NOUN, Pos.PROPER) and len(words) > 1
    for ending in () if is_noun else ("ない", "すぎる"):
        *stem, last, _ = analyse(words + ending, "ja")
        if last.surface == ending and stem and stem[-1].base != stem[-1].surface:
            return words.removesuffix(stem[-1].surface) + stem[-1].base
    return re.sub("(?<=[^ぁ-ゟ])な$", "", words)


@functools.cache
def _notes() -> dict[str, str]:
    return {
        name_key(word): note
        for lang in LANGUAGES
        for note in CONTENT_NOTES
        for word in wording(lang)[f"understand.notes.{note}"].split()
    }


def _settle_work(turn: Turn, arg: Arg, args: dict[str, Any], people: list[str], read: Parse) -> None:
    """Drops a title that only describes the attached file, and tells namesakes apart by their maker."""
    if arg.name not in args:
        return
    found = finder_of(turn.library, arg.kind).find(args[arg.name])
    if turn.request.attachment and ("THIS" in read.cues or not found):
        del args[arg.name]
    elif len(found) > 1:
        said = name_key(" ".join([read.rest, *people]))
        makers = [
            maker.name
            for words in people
            for kind in PERSON_ARGS
            for maker in finder_of(turn.library, kind).find(words)
        ]
        named = [e for e in found if e.creator and (e.creator in makers or name_key(e.creator) in said)]
        if (
            named
            and len({entity.creator for entity in named}) == 1
            and (len(named) == 1 or arg.kind is not ArgKind.SONG)
        ):
            args[arg.name] = named[0].work
    people.clear()


def _is_a_tag(turn: Turn, words: str) -> bool:
    return len(names_of(turn.library, ArgKind.TAGS).find(words)) == 1


def _tags_in(words: str, names: Names) -> list[str]:
    """Splits at joining words, except inside a tag that the catalogue has."""
    pieces = _TAG_JOINER.split(words, _MOST_TAG_PIECES)
    tags, start = [], 0
    while start < len(pieces):
        known = (end for end in range(len(pieces), start, -2) if names.find("".join(pieces[start:end])))
        end = next(known, start + 1)
        tags.append("".join(pieces[start:end]))
        start = end + 1
    tags = [tag for tag in tags if tag]
    # An absent tag of several words is reported whole.
    return tags if any(map(names.find, tags)) else [words]
