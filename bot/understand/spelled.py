"""A command that is spelled out: `similar_artists 青葉ミナト method=paper`."""

import re
from collections.abc import Mapping

from bot.core.command import FREE_TEXT_ARGS, NAME_ARGS, Arg, ArgKind, Command
from bot.core.query import Query
from bot.turn import Turn

_ASSIGNMENT = re.compile(r"(?<!\S)([a-z_]{1,20})[=＝]")
_QUOTES = {'"': '"', "“": "”", "「": "」", "『": "』", "'": "'", "‘": "’"}


def spelled_out(turn: Turn, message: str) -> Query | None:
    """None unless it opens with a command's name. A plain word such as "lyrics" may also open a sentence."""
    name, *after = message.split(maxsplit=1) or [""]
    command = turn.commands.get(name.lower().strip("/:").replace("-", "_"))
    if command is None or command.hidden:
        return None
    rest = "".join(after)
    takes_text = command.arg_of_kind(*NAME_ARGS, *FREE_TEXT_ARGS) is command.arg("text")
    if (takes_text or "\n" in rest) and not _ASSIGNMENT.match(rest):
        words, assigned = split_settings(rest, command)
    else:
        words, assigned = _split_assignments(rest, _args_of(turn.commands))
    is_marked = "_" in name or name.startswith("/") or name.lower() in ("sentiment:", "opinions:")
    if words and not is_marked:
        return None
    lang = turn.lang if rest or turn.request.locale else "en"
    is_text = "\n" in words and command.arg("text")
    arg = is_text or command.arg_of_kind(*NAME_ARGS, *FREE_TEXT_ARGS)
    return Query(lang, command.name, ({arg.name: unquoted(words)} if words and arg else {}) | assigned)


def split_settings(message: str, *commands: Command) -> tuple[str, dict[str, str]]:
    """A sentence without the `name=value` words that end its first line, and those.

    Text that follows a colon or a quotation mark is pasted, and stays whole.
    """
    line, line_break, others = message.partition("\n")
    if not _ASSIGNMENT.search(line):
        return message.strip(), {}
    names = {arg.name for command in commands for arg in command.member_args if arg.kind is not ArgKind.TEXT}
    words, assigned = line.split(" "), {}
    is_open = re.search("[:：]", line) or sum(map(line.count, '"“”「」')) % 2
    while words and (found := _ASSIGNMENT.match(words[-1])) and found[1] in names:
        if is_open and found[1] not in ("method", "target", "source", "time"):
            break
        assigned[found[1]] = unquoted(words.pop()[found.end() :])
    return (" ".join(words) + line_break + others).strip(), assigned


def _args_of(commands: Mapping[str, Command]) -> dict[str, Arg]:
    return {arg.name: arg for command in commands.values() for arg in command.member_args}


def _split_assignments(rest: str, args: Mapping[str, Arg]) -> tuple[str, dict[str, str]]:
    """The words before the first `name=`, and each name's value. Only the first line may open one."""
    starts = [found for found in _ASSIGNMENT.finditer(rest.partition("\n")[0]) if found[1] in args]
    # Inside a text, only a setting that a text has is one.
    if text := next((found for found in starts if found[1] == "text"), None):
        pasted = ("text", "page") if "\n" not in rest else args
        starts = [found for found in starts if found.start() <= text.start() or found[1] not in pasted]
    kept, assigned = [rest[: starts[0].start()] if starts else rest], {}
    for found, end in zip(starts, [*(later.start() for later in starts[1:]), len(rest)], strict=False):
        value, arg = rest[found.end() : end].strip(), args[found[1]]
        if not arg.is_members_text(value):
            value, *after = value.split(maxsplit=1) or [""]
            kept += after
        assigned[found[1]] = unquoted(value)
    return " ".join(kept).strip(), assigned


def unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 2 and _QUOTES.get(text[0]) == text[-1] and not re.search('["”」』]', text[1:-1])
    return text[1:-1] if is_quoted else text
