"""Every declared command works as a sentence, a slash command and a button, within each platform's limits."""

from bot.commands import all_commands
from bot.core.command import ArgKind, Command
from bot.core.reply import Button, Reply
from bot.library.engines import ENGINES
from tests.platforms.conftest import eventually


def examples(catalogue):
    """A value for each kind of argument that a command can need."""
    song, novel, book = (next(catalogue.works(kind, "en")) for kind in ("songs", "novels", "books"))
    other = next(work.creator for work in catalogue.works("songs", "en") if work.creator != song.creator)
    return {
        ArgKind.ARTIST: [song.creator, other],
        ArgKind.AUTHOR: [novel.creator],
        ArgKind.SONG: [song.title],
        ArgKind.NOVEL: [novel.title],
        ArgKind.BOOK: [book.title],
        ArgKind.WORK: [book.title],
        ArgKind.TAGS: [list(novel.tags[:1])],
        ArgKind.TERMS: [["wolf", "death"]],
        ArgKind.WORDS: ["rain"],
        ArgKind.TEXT: [song.text],
    }


def arguments(command, values):
    """Those that it needs, and its lists, which each platform must carry as text."""
    wanted = [
        arg
        for arg in command.args
        if arg.required or arg.name in command.one_of[:1] or arg.kind is ArgKind.TERMS
    ]
    left = {kind: iter(of_kind) for kind, of_kind in values.items()}
    wanted.sort(key=lambda arg: arg.kind is ArgKind.TEXT)  # in a sentence, lines of text come last
    return {arg.name: arg.choices[0] if arg.choices else next(left[arg.kind]) for arg in wanted}


async def test_every_command_is_reached_every_way_with_the_same_arguments(service, serve, monkeypatch):
    service.limit_rates, service.admins = False, {1}
    declared = {name: command for name, command in all_commands().items() if not command.hidden}
    commands = dict(all_commands())
    running = await serve(
        service, engines=ENGINES, sample=True, commands=commands, requests_per_minute=10_000
    )
    values = examples(running.bot.home.catalogue)
    asked = {name: arguments(command, values) for name, command in declared.items()}
    replies, handle = [], running.bot.handle
    monkeypatch.setattr(running.bot, "handle", lambda request: replies.append(handle(request)) or replies[-1])

    async def answered(sending):
        exchange = await sending
        await exchange.reply()
        await eventually(lambda: not running.server.dispatcher.health.waiting)
        return replies[-1]

    for name, args in asked.items():
        pairs = (
            f"{key}={','.join(value) if isinstance(value, list) else value}" for key, value in args.items()
        )
        offer = Reply(buttons=(Button("Run", name, args),))
        with monkeypatch.context() as patch:
            patch.setitem(commands, "help", Command("help", lambda turn, offer=offer: offer))
            button = await (await service.command("help")).reply()
        # A slash command's options hold no line breaks, so there a text goes as a file.
        options = {key: value for key, value in args.items() if "\n" not in value}
        file = ("text.txt", values[ArgKind.TEXT][0].encode()) if options != args else None
        ways = [
            await answered(service.click(button, "Run")),
            await answered(service.say(" ".join([name, *pairs]))),
            await answered(service.command(name, options, file=file)),
        ]
        assert [reply.command for reply in ways] == [name] * 3
        assert all(reply.status not in ("error", "refused") for reply in ways), name
        understood = [{key: reply.args[key] for key in options} for reply in ways]
        assert understood[0] == understood[1] == understood[2], name
