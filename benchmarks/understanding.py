"""How many labelled messages the bot reads rightly, on the catalogue in MEGURI_HOME.

python -m benchmarks.understanding MESSAGES.jsonl [--misses]
"""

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


def commands_that_only_parse() -> dict:
    return {name: replace(c, handler=lambda turn, **args: Reply()) for name, c in all_commands().items()}


def is_right(reply: Reply, message: dict) -> bool:
    """The command, every labelled argument, and no name, theme or text besides."""
    free = {"limit", "page"}
    return reply.command == message["command"] and dict(reply.args) == {
        name: value for name, value in message["args"].items() if name not in free
    }


def score(bot: Bot, path: Path) -> tuple[dict[str, tuple[int, int]], list[str]]:
    """For each group, how many are right of how many; and the misses."""
    right, seen, misses = Counter(), Counter(), []
    for message in map(json.loads, path.read_text("utf-8").splitlines()):
        reply = bot.handle(terminal.request(text=message["text"]))
        group = "out of scope" if message["command"] == "unknown" else "hard" if message["hard"] else "plain"
        seen[group] += 1
        right[group] += is_right(reply, message)
        if not is_right(reply, message):
            wanted = f"{message['command']} {message['args']}"
            misses.append(f"{group}: {message['text']!r} gave {reply.command} {reply.args}, not {wanted}")
    return {group: (right[group], seen[group]) for group in sorted(seen)}, misses


if __name__ == "__main__":
    bot = Bot(Settings(), commands_that_only_parse())
    score(bot, Path(sys.argv[1]))
    started = time.perf_counter()
    groups, misses = score(bot, Path(sys.argv[1]))
    each = (time.perf_counter() - started) / sum(seen for _, seen in groups.values())
    print(*misses if "--misses" in sys.argv else (), sep="\n")
    for group, (right, seen) in groups.items():
        print(f"{group}: {right}/{seen} = {right / seen:.1%}")
    print(f"{each * 1000:.2f} ms a message, log write included")
