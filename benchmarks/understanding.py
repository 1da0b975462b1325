"""How many labelled messages the bot reads rightly, on the catalogue in MEGURI_HOME.

python -m benchmarks.understanding MESSAGES.jsonl... [--misses] [--answer]

A line has `text`, `command` and `args`, where `*` stands for any name. Lines that share a `conversation`
follow each other, and `absent` lists the arguments that must not carry over. `about` is a gloss, so only its
presence is compared, and that it holds each word of `keeps` and none of `drops`. The reply must name `says`
as unused. If a line says whether it is `hard`, every argument must be exactly right. With --answer the
commands run too, which a follow-up about a result needs.
"""

import functools
import json
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from adapters import terminal
from bot.bot import Bot
from bot.commands import all_commands
from bot.core.reply import Reply
from bot.core.settings import Settings
from bot.understand.filling import term_of
from engines.text.folding import name_key

_EXACT = ("artist", "other", "author", "song", "novel", "book", "work", "age", "max_minutes", "limit", "time")


def commands_that_only_parse() -> dict:
    return {
        name: _answering(command, lambda turn, **args: Reply()) for name, command in all_commands().items()
    }


def commands_as_understood() -> dict:
    """They answer, so that "the second one" has a meaning, but leave the arguments as they were read."""
    return {name: _answering(command, command.handler) for name, command in all_commands().items()}


def _answering(command, handler):
    @functools.wraps(command.handler)  # its module tells its feature
    def answer(turn, **args):
        resolved = {"limit": turn.args.get("limit"), "unused": turn.query.unused}
        return replace(handler(turn, **args), answered=None, resolved=resolved)

    return replace(command, handler=answer)


def faults(reply: Reply, message: dict) -> list[str]:
    """The command, or else the arguments, that the reply has wrong."""
    if reply.command != message["command"]:
        return ["command"]
    wanted, got = message["args"], {**reply.args, "limit": reply.resolved.get("limit")}
    if "hard" in message:
        return [name for name in {*wanted, *got} - {"limit", "page"} if wanted.get(name) != got.get(name)]
    wrong = [
        f"{'spurious' if name not in wanted else 'missing' if got.get(name) is None else 'wrong'} {name}"
        for name in _EXACT
        if wanted.get(name) != got.get(name) and not (wanted.get(name) == "*" and name in got)
    ]
    about = " ".join([got.get("about", ""), *got.get("tags", ())]).lower()
    wrong += ["about's words" for word in message.get("keeps", ()) if word not in about][:1]
    wrong += ["about's scraps" for word in message.get("drops", ()) if word in about][:1]
    if "says" in message and not any(message["says"] in part for part in reply.resolved.get("unused", ())):
        wrong.append("dropped silently")
    if "lang" not in message:
        wrong += [f"{n}'s edges" for n in ("text", "query") if n in wanted and wanted[n] != got.get(n)]
    wrong += [name for name in ("about", "text", "query") if name in wanted and not {name, "tags"} & {*got}]
    left_out, to_leave_out = (
        [name_key(term_of(t)) for t in args.get("exclude", ())] for args in (got, wanted)
    )
    is_met = all(any(term in other or other in term for other in left_out) for term in to_leave_out)
    if not is_met or (left_out and not to_leave_out):
        wrong.append("exclude" if bool(left_out) != bool(to_leave_out) else "exclude's wording")
    return wrong + [f"leaked {name}" for name in message.get("absent", ()) if got.get(name) is not None]


def score(bot: Bot, path: Path) -> tuple[dict[str, tuple[int, int]], Counter, list[str]]:
    """For each group, how many are right of how many; the kinds of fault; and the misses."""
    right, seen, kinds, misses, begun = Counter(), Counter(), Counter(), [], {}
    for message in map(json.loads, path.read_text("utf-8").splitlines()):
        follows = (conversation := message.get("conversation")) in begun
        request = terminal.request(begun.get(conversation), text=message["text"])
        if conversation:
            begun[conversation] = request.channel
        reply = bot.handle(request)
        group = "follow-up" if follows else "hard" if message.get("hard") else "plain"
        group = "out of scope" if message["command"] == "unknown" and not follows else group
        wrong = faults(reply, message)
        seen[group] += 1
        right[group] += not wrong
        kinds.update(wrong)
        is_answered = reply.status == "ok" and reply.command != "unknown"
        if (
            wrong == ["command"]
            and is_answered
            and message["command"] not in {b.command for b in reply.buttons}
        ):
            kinds["another question answered, with the right one not on offer"] += 1
        if wrong:
            wanted = f"{message['command']} {message['args']}"
            misses.append(f"{message['text']!r} gave {reply.command} {reply.args}, not {wanted}")
    return {group: (right[group], seen[group]) for group in sorted(seen)}, kinds, misses


if __name__ == "__main__":
    parsing = Bot(
        Settings(), commands_as_understood() if "--answer" in sys.argv else commands_that_only_parse()
    )
    parsing.handle(terminal.request(text="warm 準備"))
    for file in (Path(name) for name in sys.argv[1:] if not name.startswith("--")):
        started = time.process_time()
        groups, kinds, misses = score(parsing, file)
        each = (time.process_time() - started) / sum(seen for _, seen in groups.values())
        print(*misses if "--misses" in sys.argv else (), file.name, sep="\n")
        for group, (right, seen) in groups.items():
            print(f"  {group}: {right}/{seen} = {right / seen:.1%}")
        print(f"  faults: {dict(kinds)}\n  {each * 1000:.2f} ms of CPU a message, log write included")
