"""One turn: a request becomes a command, the command a reply, and the reply a row of the log."""

import logging
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

from bot import arguments
from bot.attachments import AttachmentReader
from bot.commands import all_commands
from bot.core.command import LONGEST_TEXT, WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import NeedsAnswer, Unanswerable
from bot.core.locale import language_of
from bot.core.query import UNKNOWN, Query
from bot.core.reply import Known, Line, Reply
from bot.core.request import TERMINAL, Request
from bot.core.settings import Settings
from bot.framing import behind_a_button, framed
from bot.library.engines import ENGINES
from bot.library.library import Library, Snapshot
from bot.library.names import finder_of
from bot.memory import Memory
from bot.operations.erasing import Eraser
from bot.operations.updating import Updater
from bot.record import interaction_of
from bot.resolving import resolving
from bot.turn import Turn
from bot.understand import understanding
from bot.understand.context import Context, press
from engines.text.script import has_japanese
from storage.errors import StorageError
from storage.home import Home
from storage.schedules import Schedules
from storage.state import Place

logger = logging.getLogger(__name__)

LONGEST_CHOICE = 100


class Bot:
    def __init__(self, settings: Settings, commands: Mapping[str, Command] | None = None) -> None:
        self.settings = settings
        self.home = Home(settings.home)
        self.home.require_all()
        self.library = Library(self.home, settings.encoder)
        self.commands = commands or all_commands()
        self.memory = Memory(self.home.state, self.commands)
        self.eraser = Eraser(self.home)
        self._updater = Updater(self.library)
        self._warmed: object = None
        self._attachments = AttachmentReader()
        self._loader = ThreadPoolExecutor(1, "loader")  # kept, since each new thread opens a connection

    def handle(self, request: Request) -> Reply:
        """Always a reply, and its log row is written before it is returned."""
        return self._turn(request, self._settling)

    def decline(self, request: Request, reason: Unanswerable) -> Reply:
        """Logs and words the refusal of a request that is not to be run."""

        def refuse(turn: Turn) -> Iterator[Turn]:
            raise reason

        return self._turn(request, refuse)

    def is_first_delivery(self, request: Request) -> bool:
        if not request.delivery:
            return True
        try:
            return self.home.state.claim_delivery(self.home.pseudonym(request.platform, request.delivery))
        except (sqlite3.Error, StorageError):
            return True  # the turn will fail to be kept as well, and say so

    def complete(self, kind: ArgKind, typed: str, limit: int = 25) -> list[tuple[str, str]]:
        """Labels and values of at most 100 characters, for autocomplete."""
        choices = {}
        for entity in finder_of(self.library, kind).complete(typed, limit):
            label = f"{entity.name} — {entity.creator}" if entity.creator else entity.name
            choices[f"#{entity.work}" if entity.work else entity.name] = label[:LONGEST_CHOICE]
        return [(label, value) for value, label in choices.items() if len(value) <= LONGEST_CHOICE]

    def warm(self) -> None:
        """Loads what has changed, so that no member waits for it."""
        state = self.home.catalogue.revisions(), [*map(self.home.models.stamp, ENGINES)]
        if state == self._warmed:
            return
        # Reading a model mostly waits on the disk and on checksums, so it goes beside the indexing of names.
        models = self._loader.map(self.library.warm, ENGINES.values())
        understanding.warm(self.library)
        list(models)
        self._warmed = state

    def upkeep(self) -> None:
        """What a serving bot does every few seconds. It costs little while nothing changes."""
        self.memory.texts.expire()
        self.eraser.expire(self.settings.retention_days)
        if self.settings.auto_train:
            self._updater.poll()  # first, so that its process works while the names are indexed again
        self.warm()

    def due_requests(self, platform: str) -> list[Request]:
        """The daily phrases whose time has come; each is given once."""
        return [
            Request(
                platform,
                member="",
                command="phrase",
                args={"about": Known(schedule.about)},
                via="schedule",
                workspace=schedule.workspace,
                channel=schedule.channel,
                locale=schedule.lang,
            )
            for schedule in Schedules(self.home.state).claim_due(
                platform, datetime.now(self.settings.timezone)
            )
        ]

    def forget_workspace(self, platform: str, workspace: str) -> None:
        self.eraser.erase_workspace(platform, workspace)

    def close(self) -> None:
        self._updater.close()
        self._attachments.close()
        self._loader.shutdown()
        self.home.close()

    def _turn(self, request: Request, settling: Callable[[Turn], Iterator[Turn]]) -> Reply:
        started, now = time.perf_counter(), datetime.now(UTC)
        user = self.home.member(request.platform, request.member)
        named = request.command if request.command and request.command in self.commands else UNKNOWN
        query = Query(self._language(request), named)
        turn = Turn(request, query, user, Snapshot(self.library), self.settings, self.commands)
        try:
            # Whichever step ends the turn, the reply and the log have what was settled before it.
            for settled in settling(turn):
                turn = settled
            reply = self._answer(turn)
        except NeedsAnswer as question:
            reply = question.reply
        except Unanswerable as reason:
            reply = Reply(lines=(Line(turn.say(reason.key, **reason.values)),), status=reason.status)
        except Exception as error:
            log_failure(turn.command, error)
            reply = Reply(lines=(Line(turn.say("error.unexpected")),), status="error", fault="bug")
        turn = turn.asking(reply.answered or turn.query)
        try:
            if reply.erases:
                self.memory.texts.forget(user)
                self.eraser.erase_member(user)
                return framed(turn, reply)
            return self._recorded(turn, framed(turn, reply), now, started)
        except (sqlite3.Error, OSError, StorageError) as error:
            # An answer that cannot be logged is withheld, so that the log misses no answer.
            logger.error("Cannot write the log: %s", error)
            line = Line(turn.say("error.cannot_log"))
            return Reply(lines=(line,), status="error", command=turn.command, lang=turn.lang, fault="storage")

    def _language(self, request: Request) -> str:
        typed = request.text or " ".join(str(value)[:200] for value in request.args.values())
        return language_of(request.locale) or ("ja" if has_japanese(typed[:200]) else self.settings.language)

    def _settling(self, turn: Turn) -> Iterator[Turn]:
        """The turn at each step from a request to a command with checked and resolved arguments."""
        request = turn.request
        if max(len(request.text), len(request.quoted)) > LONGEST_TEXT:
            raise Unanswerable("refused", "message.too_long", most=LONGEST_TEXT)
        given = turn.query
        for given in self._readings(turn):
            yield (turn := turn.asking(replace(given, args={})))
        if (command := self.commands.get(turn.command)) is None:
            raise Unanswerable("not_found", "button.expired")
        yield (turn := turn.with_args(**arguments.checked(turn, command, given.args)))
        yield (turn := self._with_this(turn, command))
        yield from resolving(turn, command)

    def _readings(self, turn: Turn) -> Iterator[Query]:
        """What the request asks, with its arguments as they were given. The last one stands."""
        request = turn.request
        if request.button is not None:
            remembered, number = self.memory.pressed(request.button, turn.user)
            action = remembered.buttons[number]
            yield Query(remembered.lang, action.command, from_private=remembered.private)
            pressed = press(remembered.lang, self.memory, remembered, number)
            pressed = replace(pressed, replaces=action.replace, from_private=remembered.private)
            yield pressed.with_args(text=request.text) if request.text else pressed
        elif request.command is None:
            yield from understanding.readings(turn, self._context(turn))
        elif (command := self.commands.get(request.command)) and not command.hidden:
            yield replace(turn.query, args=arguments.as_typed(command, request.args))
        else:
            raise Unanswerable("error", "message.no_such_command", name=request.command[:40])

    def _with_this(self, turn: Turn, command: Command) -> Turn:
        """What "this" is: the attachment, else pasted or quoted text, else the member's last result."""
        request = turn.request
        names_a_work = any(arg.kind in WORK_ARGS and arg.name in turn.args for arg in command.args)
        text_arg = None if names_a_work else command.arg_of_kind(ArgKind.TEXT)
        if text_arg and request.attachment:
            turn = _with_text(turn, text_arg, self._attachments.text(request.attachment))
        if request.replying_to:  # the results in the bot's own reply come before its words
            turn = self._with_last_result(turn, command)
        if text_arg and request.quoted and text_arg.name in command.missing(turn.args):
            turn = _with_text(turn, text_arg, request.quoted)
        return self._with_last_result(turn, command)

    def _with_last_result(self, turn: Turn, command: Command) -> Turn:
        wanted = command.missing(turn.args)
        context = self._context(turn) if wanted and turn.request.via != "button" else None
        if context and (args := arguments.checked(turn, command, context.this(command, wanted))):
            return turn.asking(replace(turn.query, parent=context.last.interaction).with_args(**args))
        return turn

    def _answer(self, turn: Turn) -> Reply:
        command, args = self.commands[turn.command], turn.query.args
        reply = command.handler(
            turn, **{arg.name: args[arg.name] for arg in command.args if arg.name in args}
        )
        if (command.private or reply.private) and not turn.confidential:
            return behind_a_button(turn)
        if self._repeats_the_last(turn, reply):
            return replace(reply, lines=(Line(turn.say("reading.unchanged")), *reply.lines))
        return reply

    def _repeats_the_last(self, turn: Turn, reply: Reply) -> bool:
        """Whether a refinement of a list has left it as it was."""
        is_refinement = turn.request.via == "sentence" and turn.query.parent is not None
        if not (is_refinement and reply.items and turn.commands[turn.command].listing):
            return False
        context = self._context(turn)
        before = context.last.items if context and context.last.asked.command == turn.command else []
        return [item.id for item in before] == [item.id for item in reply.items]

    def _context(self, turn: Turn) -> Context | None:
        replied_to = self.memory.behind(turn.request.replying_to, turn.user)
        last = replied_to or self.memory.last(self._place(turn, reading=True))
        return Context(turn, self.memory, last) if last else None

    def _recorded(self, turn: Turn, reply: Reply, now: datetime, started: float) -> Reply:
        log, mark = self.home.log, self.home.mark(turn.user)
        place = self._place(turn)
        command = self.commands.get(turn.command)
        if reply.status in ("refused", "error") or command is None or not command.remembered:
            place = place._replace(channel="")  # its buttons work, but it is nobody's "this"
        # The row is committed only if the buttons could be kept too.
        with log.transaction():
            if self.eraser.has_erased(turn.user, since=started):  # it is answered, but leaves no trace
                return replace(
                    reply, items=tuple(replace(item, button=None) for item in reply.items), buttons=()
                )
            opted_out = log.opted_out(mark)
            if opted_out is None and turn.request.platform != TERMINAL and turn.request.via != "schedule":
                log.set_opted_out(mark, False)
                reply = replace(reply, notes=(*reply.notes, Line(turn.say("notice"))))
            latency = (time.perf_counter() - started) * 1000
            row = None if opted_out else log.append(interaction_of(turn, reply, place, now, latency))
            return self.memory.keep(turn, place, reply, row)

    def _place(self, turn: Turn, reading: bool = False) -> Place:
        request = turn.request
        thread = "" if reading and request.opens_thread else request.thread
        return Place(
            turn.user,
            self.home.workspace(request.platform, request.workspace),
            self.home.channel(request.platform, request.channel),
            thread and self.home.pseudonym("thread", thread),
        )


def _with_text(turn: Turn, arg: Arg, text: str) -> Turn:
    args = arguments.checked(turn, turn.commands[turn.command], {arg.name: text})
    return turn.asking(replace(turn.query, attached=arg.name).with_args(**args))


def log_failure(doing: str, error: BaseException) -> None:
    """Where it failed, but not the exception's text, which may quote a member or a token."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
