"""From the words in a reading's slots to a command's arguments."""

import functools
import re
from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind, Command
from bot.core.locale import LANGUAGES, say, wording
from bot.core.query import Query
from bot.library.names import finder_of, names_of
from bot.turn import Turn
from bot.understand.forms import forms_in
from bot.understand.marks import indexes
from bot.understand.parser import Parse, cues_in
from bot.understand.shelves import SONGS, shelf_of
from bot.understand.spelled import unquoted
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.script import detect_language, has_japanese
from engines.text.tokens import Pos
from storage.rows import CONTENT_NOTES

PERSON_ARGS = (ArgKind.ARTIST, ArgKind.AUTHOR)
_WORDED_SLOTS = ("person", "title", "about", "exclude", "tags", "query", "text", "unusable")
_ARTICLE = re.compile("^(?:the|an?) ", re.IGNORECASE)
_LEAD_IN = re.compile("^(?:(?:the|an?|more|of|about|on|with) )+")
_LOOSE_END = re.compile(" (?:or|and|the|an?|with|for|to|is|theme)$|(?<=[^ぁ-ゟ])[なをがのに]$")
_OF_TAGS = re.compile(r"\b(?:tag|label|keyword|filed)|タグ|たぐ|ﾀｸﾞ|キーワード", re.IGNORECASE)
_OLDEST_CHILD = 12
_EDGES = " \n,.、。!?！？:;-"
# A search that lacks one of these says so. Elsewhere they are likelier a passing remark.
_MISSED_SETTINGS = ("age", "max_minutes", "lang", "shorter")


def filled(turn: Turn, command: Command, read: Parse) -> Query:
    """The command with all of the reading that it can take; the rest is `unused`."""
    args: dict[str, Any] = {}
    slots = {slot: [*map(unquoted, values)] for slot, values in read.slots.items() if slot in _WORDED_SLOTS}
    people, titles = (list(dict.fromkeys(slots.get(slot, []))) for slot in ("person", "title"))
    slots |= {"person": people, "title": titles}
    work = command.arg_of_kind(*WORK_ARGS) if titles else None
    kinds = (ArgKind.ARTIST,) if work else PERSON_ARGS  # beside a title, an author is only that work's
    for name in (arg.name for arg in command.args if arg.kind in kinds and people):
        args[name] = people.pop(0)
    if work and (title := _work_meant(turn, work, titles.pop(0), people, read)):
        args[work.name] = title
    for slot, values in slots.items():
        if values and (arg := command.arg(slot)):
            args[slot] = _value(turn, command, arg, values)
            values.clear()
    if command.arg("target") and "text" in args and detect_language(args["text"]) != turn.lang:
        args["target"] = turn.lang  # unless the member names another
    unused = [words for values in slots.values() for words in values]
    for name, value in forms_in(read).items():
        if (arg := command.arg(name)) and (value := _fitting(arg, value)) is not None:
            args[name] = value
        elif name == "age" and value <= _OLDEST_CHILD and command.arg("exclude") and command.arg("about"):
            args["about"] = joined([*parts_of(args.get("about", "")), turn.say("understand.for_children")])
        elif name in _MISSED_SETTINGS and command.arg("exclude") and not arg:
            unused.append(_worded(turn, name, value))
    if "max_minutes" in args:
        args.pop("shorter", None)
    if command.arg("tags") and not ("tags" in args and _OF_TAGS.search(read.rest)):
        _settle_genres(turn, args)
    return Query(turn.lang, command.name, args, unused=tuple(unused))


def _worded(turn: Turn, name: str, value: Any) -> str:
    return turn.say(f"understand.{name}") if value is True else turn.say_filter(name, str(value), value)


def joined(parts: list[str]) -> str:
    """Several descriptions as one."""
    return say("ja" if all(map(has_japanese, parts)) else "en", "understand.and").join(dict.fromkeys(parts))


def parts_of(description: str) -> list[str]:
    """What `joined` made it of."""
    return re.split(", |、", description) if description else []


def _value(turn: Turn, command: Command, arg: Arg, values: list[str]) -> Any:
    if arg.kind is ArgKind.TEXT:
        return values[0]
    values = [words.strip(_EDGES) or words for words in values]
    if arg.kind is ArgKind.TERMS:
        return list(dict.fromkeys(_excluded(turn, command, words) for words in values))
    if arg.kind is ArgKind.TAGS:
        return values
    return joined([*map(_bare, [*filter(_says_something, values)] or values)])


def _says_something(words: str) -> bool:
    """Unlike "we're" or "really". Kana get the benefit of the doubt, since the analyser misreads them."""
    return has_japanese(words) or any(
        token.is_content or token.surface.isdigit() for token in analyse(words, "en")
    )


def _bare(words: str) -> str:
    """Without an article or a comparative, unless it may be a title."""
    words = _LOOSE_END.sub("", words)
    if not words.islower() or words.count(" ") > 2:
        return words
    words = _LEAD_IN.sub("", words)
    is_comparative = " " not in words and "MOODIER" in cues_in(words)
    return analyse(words, "en")[0].lemma if is_comparative else words


def _fitting(arg: Arg, value: Any) -> Any:
    if arg.kind is ArgKind.CHOICE:
        # The novel paper has two methods, of which A comes first.
        wanted = ("paper", "a") if value == "paper" else (value,)
        return next((choice for choice in wanted if choice in arg.choices), None)
    if arg.kind in (ArgKind.INTEGER, ArgKind.NUMBER) and not arg.minimum <= value <= arg.maximum:
        return None
    return value


def _excluded(turn: Turn, command: Command, words: str) -> str:
    """A term, or a person as the command's shelf spells them. In lower case, "frost" is the weather."""
    if (not words.islower() or " " in words) and not _is_common(words):
        people = indexes(turn.library)[(shelf_of(command.name) or SONGS).person].find(words)
        if len(people) == 1:
            return people[0].name
    return term_of(words)


def _is_common(words: str) -> bool:
    return has_japanese(words) and len(words) < 3 and analyse(words, "ja")[0].pos is not Pos.PROPER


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


def _work_meant(turn: Turn, arg: Arg, title: str, people: list[str], read: Parse) -> str | int | None:
    """The title, or one namesake's number if its maker is named; None if it only describes the attachment.

    The maker is taken out of `people`. Anyone else stays, so that the reply names them as unused.
    """
    found = finder_of(turn.library, arg.kind).find(title)
    if turn.request.attachment and ("THIS" in read.cues or not found):
        return None
    said = name_key(" ".join([read.rest, *people]))
    finders = [finder_of(turn.library, kind) for kind in PERSON_ARGS]
    makers = {maker.name for words in people for finder in finders for maker in finder.find(words)}
    named = [
        each for each in found if each.creator in makers or (each.creator and name_key(each.creator) in said)
    ]
    if named or not found:
        people.clear()
    are_editions = len({each.creator for each in named}) == 1 and arg.kind is not ArgKind.SONG
    return named[0].work if len(found) > 1 and (len(named) == 1 or are_editions) else title


def _settle_genres(turn: Turn, args: dict[str, Any]) -> None:
    """Genres that are all tags here, and are asked for alone, are tags. Otherwise they describe."""
    tags, about = args.pop("tags", []), args.pop("about", "")
    words, known = [*tags, *filter(None, [about])], names_of(turn.library, ArgKind.TAGS)
    are_alone = args.keys() <= {"exclude", "limit"} and (not about or "GENRE" in cues_in(about))
    if words and are_alone and all(len(known.find(each)) == 1 for each in words):
        args["tags"] = words
    elif words:  # 時代 means something else without its 小説
        parts = parts_of(joined(words))
        args["about"] = joined(
            [f"{part}小説" if f"{part}小説" in turn.request.text else part for part in parts]
        )
