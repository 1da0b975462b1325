"""Small commands that exercise every kind of reply. `python -m tests.platforms.commands` serves them."""

import time

from bot.core.command import Arg, ArgKind, Command
from bot.core.reply import Button, Chart, File, Item, Line, Reply
from tests.platforms.loopback.process import serve_commands

PNG = b"\x89PNG\r\n\x1a\n a picture"
SECRET = "the whole lyrics"
TEXT = Arg("text", ArgKind.TEXT, required=True)

REQUESTS = []  # as the bot received them
CANNED = {}
COMMANDS = {}


def says(text, **fields):
    return Reply(lines=(Line(text),), **fields)


def command(*args, **options):
    def declare(answer):
        def handler(turn, **arguments):
            REQUESTS.append(turn.request)
            return answer(turn, **arguments)

        COMMANDS[answer.__name__] = Command(answer.__name__, handler, args, **options)

    return declare


@command(Arg("wait", ArgKind.NUMBER))
def ping(turn, wait=0):
    time.sleep(wait)
    return says("pong")


@command(TEXT)
def echo(turn, text):
    return says(f"[{text}]")


@command()
def canned(turn):
    return CANNED["reply"]


@command(Arg("artist", ArgKind.ARTIST, required=True), Arg("tags", ArgKind.TAGS))
def about(turn, artist, tags=()):
    return says(f"about {artist}")


@command(listing=True)
def count(turn):
    page = turn.page([Item("word", str(n), f"number {n}") for n in range(1, 7)], 3)
    return Reply("Numbers", items=tuple(page.entries), start=page.start, buttons=page.buttons)


@command()
def chart(turn):
    return says("a chart", chart=Chart("Topics", lambda: PNG))


@command(private=True)
def whole(turn):
    return says(SECRET, chart=Chart("Lyrics", lambda: PNG), buttons=(Button("Again", "ping"),))


@command()
def export(turn):
    return says("your rows", file=File("rows.csv", b"a,b"))


@command(TEXT, hidden=True)
def comment(turn, text):
    return says(f"thanks for {text}", private=True)


@command()
def help(turn):
    return says("what I can do", buttons=(Button("Ping", "ping"), Button("Comment", "comment", form=True)))


@command(hidden=True)
def unknown(turn):
    return says("what?", status="not_found")


if __name__ == "__main__":
    serve_commands(COMMANDS)
