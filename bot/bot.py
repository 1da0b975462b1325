"""One turn: a request becomes a command, the command a reply, and the reply a row of the log."""

import logging
import sqlite3
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from bot import arguments
from bot.attachments import AttachmentReader
from bot.commands import all_commands
from bot.core.command import WORK_ARGS, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.locale import language_of
from bot.core.reply import MOST_BUTTONS, Button, Known, Line, Reply
from bot.core.request import TERMINAL, Request
from bot.core.settings import Settings
from bot.library.engine import ENGINE_NAMES, engine_named
from bot.library.library import Library
from bot.library.names import KINDS, names_of
from bot.memory import Memory
from bot.operations.erasing import Eraser
from bot.record import interaction_of
from bot.turn import Turn
from bot.understand.context import Context, press
from bot.understand.parser import parse
from bot.understand.routing import route
from engines.text.script import has_japanese
from storage.home import Home
from storage.rows import Work
from storage.schedules import Schedules
from storage.state import Place

logger = logging.getLogger(__name__)

LONGEST_MESSAGE = 200_000
LONGEST_CHOICE = 100


class Bot:
    def __init__(self, settings: Settings, commands: Mapping[str, Command] | None = None) -> None:
        self.settings = settings
        self.home = Home(settings.home)
        self.library = Library(self.home)
        self.commands = commands or all_commands()
        self.memory = Memory(self.home.state, self.commands)
        self.eraser = Eraser(self.home)
        self._attachments = AttachmentReader()
        self._loader = ThreadPoolExecutor(1, "loader")  # kept, since each new thread opens a connection

    def handle(self, request: Request) -> Reply:
        """Always a reply, and its log row is written before it is returned."""
        return self._turn(request, self._answer)

    def decline(self, request: Request, reason: Unanswerable) -> Reply:
        """Logs and words the refusal of a request that is not to be run."""

        def refuse(turn: Turn) -> Reply:
            raise reason

        return self._turn(request, refuse)

    def is_first_delivery(self, request: Request) -> bool:
        if not request.delivery:
            return True
        try:
            return self.home.state.claim_delivery(self.home.pseudonym(request.platform, request.delivery))
        except sqlite3.Error:
            return True  # the turn will fail to be kept as well, and say so

    def complete(self, kind: ArgKind, typed: str, limit: int = 25) -> list[tuple[str, str]]:
        """Labels and values of at most 100 characters, for autocomplete."""
        choices = {}
        for entity in names_of(self.library, kind).complete(typed, limit):
            label = f"{entity.name} — {entity.creator}" if entity.creator else entity.name
            choices[f"#{entity.work}" if entity.work else entity.name] = label[:LONGEST_CHOICE]
        return [(label, value) for value, label in choices.items() if len(value) <= LONGEST_CHOICE]

    def warm(self) -> None:
        """Loads what has changed, so that no member waits for it."""
        # Reading a model mostly waits on the disk and on checksums, so it goes beside the indexing of names.
        models = self._loader.map(self.library.warm, map(engine_named, ENGINE_NAMES))
        for kind in KINDS:
            names_of(self.library, kind).warm()
        parse("warm 準備", [])
        list(models)

    def upkeep(self) -> None:
        """What a serving bot does every half minute."""
        self.memory.texts.expire()
        self.eraser.expire(self.settings.retention_days)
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
        self._attachments.close()
        self._loader.shutdown()
        self.home.close()

    def _turn(self, request: Request, answer: Callable[[Turn], Reply]) -> Reply:
        started, now = time.perf_counter(), datetime.now(UTC)
        user = self.home.member(request.platform, request.member)
        turn = Turn(request, self.library, self.settings, self.commands, user, self._language(request))
        turn.erase_member = lambda: self._erase_member(turn)
        if request.command and request.command in self.commands:
            turn.command = request.command
        try:
            reply = answer(turn)
        except arguments.NeedsAnswer as question:
            reply = question.reply
        except Unanswerable as reason:
            reply = Reply(lines=(Line(turn.say(reason.key, **reason.values)),), status=reason.status)
        except Exception as error:
            log_failure(turn.command, error)
            reply = Reply(lines=(Line(turn.say("error.unexpected")),), status="error")
        try:
            return self._recorded(turn, self._finished(turn, reply), now, started)
        except (sqlite3.Error, OSError) as error:
            # An answer that cannot be logged is withheld, so that the log misses no answer.
            logger.error("Cannot write the log: %s", error)
            line = Line(turn.say("error.cannot_log"))
            return Reply(lines=(line,), status="error", command=turn.command, lang=turn.lang)

    def _erase_member(self, turn: Turn) -> int:
        turn.erased = True
        self.memory.texts.forget(turn.user)
        return self.eraser.erase_member(turn.user)

    def _language(self, request: Request) -> str:
        typed = request.text or " ".join(str(value)[:200] for value in request.args.values())
        return language_of(request.locale) or ("ja" if has_japanese(typed[:200]) else self.settings.language)

    def _answer(self, turn: Turn) -> Reply:
        request = turn.request
        if max(len(request.text), len(request.quoted)) > LONGEST_MESSAGE:
            raise Unanswerable("refused", "message.too_long", most=LONGEST_MESSAGE)
        given = self._given(turn)
        if turn.command not in self.commands:
            raise Unanswerable("not_found", "button.expired")
        command = self.commands[turn.command]
        arguments.check(turn, command, given)
        self._add_this(turn, command)
        resolved = arguments.resolve(turn, command)
        reply = command.handler(turn, **resolved)
        if (command.private or reply.private) and not turn.confidential:
            return _behind_a_button(turn, resolved)
        return reply

    def _given(self, turn: Turn) -> Mapping[str, Any]:
        """Settles which command is meant, and gives its arguments."""
        request = turn.request
        if request.button is not None:
            remembered, number = self.memory.pressed(request.button, turn.user)
            given = press(turn, self.memory, remembered, number)
            return {**given, "text": request.text} if request.text else given
        if request.command is None:
            return route(turn, self._context(turn))
        if request.command not in self.commands or self.commands[request.command].hidden:
            raise Unanswerable("error", "message.no_such_command", name=request.command[:40])
        return arguments.as_typed(self.commands[request.command], request.args)

    def _add_this(self, turn: Turn, command: Command) -> None:
        """What "this" is: the attachment, else quoted or pasted text, else the member's last result."""
        request = turn.request
        text_arg = command.arg_of_kind(ArgKind.TEXT)
        names_a_work = any(arg.kind in WORK_ARGS and arg.name in turn.args for arg in command.args)
        if text_arg and not names_a_work and (request.attachment or request.quoted):
            text = self._attachments.text(request.attachment) if request.attachment else request.quoted
            arguments.check(turn, command, {text_arg.name: text})
            turn.shown_args.pop(text_arg.name, None)
        wanted = arguments.missing(turn, command)
        if wanted and request.via != "button" and (context := self._context(turn)):
            arguments.check(turn, command, context.this(wanted))

    def _context(self, turn: Turn) -> Context | None:
        last = self.memory.last(self._place(turn, reading=True))
        return Context(turn, self.memory, last) if last else None

    def _finished(self, turn: Turn, reply: Reply) -> Reply:
        command = self.commands.get(turn.command)
        private = reply.private or (command is not None and command.private and turn.confidential)
        # A failed click is the clicker's concern alone, and leaves the message that bore the button as it is.
        failed_click = turn.request.via == "button" and reply.status not in ("ok", "choose")
        notes, buttons = reply.notes, reply.buttons
        if reply.status == "ok" and turn.models:
            if any(loaded.manifest.sample for loaded in turn.models.values()):
                notes += (Line(turn.say("sample.note")),)
            if "feedback" in self.commands and len(reply.every_button) < MOST_BUTTONS:
                buttons += (Button(turn.say("feedback.button"), "feedback"),)
        return replace(
            reply,
            notes=notes,
            buttons=buttons,
            command=turn.command,
            args=turn.shown_args,
            lang=turn.lang,
            private=private or failed_click or turn.from_private or turn.request.via == "shortcut",
            replaces=turn.replaces and not failed_click and (turn.from_private or not private),
        )

    def _recorded(self, turn: Turn, reply: Reply, now: datetime, started: float) -> Reply:
        if turn.erased:
            return reply
        log, mark = self.home.log, self.home.mark(turn.user)
        opted_out = log.opted_out(mark)
        if opted_out is None and turn.request.platform != TERMINAL and turn.request.via != "schedule":
            log.set_opted_out(mark, False)
            reply = replace(reply, notes=(*reply.notes, Line(turn.say("notice"))))
        place = self._place(turn)
        if reply.status in ("refused", "error") or turn.command in ("unknown", "feedback"):
            place = place._replace(channel="")  # its buttons work, but it is nobody's "this"
        # The row is committed only if the buttons could be kept too.
        with log.transaction():
            latency = (time.perf_counter() - started) * 1000
            row = None if opted_out else log.append(interaction_of(turn, reply, place, now, latency))
            return self.memory.keep(turn, place, reply, row)

    def _place(self, turn: Turn, reading: bool = False) -> Place:
        request = turn.request
        thread = "" if reading and request.opens_thread else request.thread
        return Place(
            turn.user,
            self.home.workspace(request.platform, request.workspace),
            self.home.pseudonym("channel", request.platform, request.channel),
            thread and self.home.pseudonym("thread", thread),
        )


def _behind_a_button(turn: Turn, resolved: Mapping[str, Any]) -> Reply:
    """All that a channel sees of a private answer is the work that it is about."""
    works = [value for value in resolved.values() if isinstance(value, Work)]
    title = " — ".join(name for work in works for name in (work.title, work.creator) if name)
    button = turn.again(turn.say("private.show"), more=True)
    return Reply(title, (Line(turn.say("private.only_you")),), buttons=(button,))


def log_failure(doing: str, error: BaseException) -> None:
    """Where it failed, but not the exception's text, which may quote a member or a token."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s\n%s", doing, type(error).__name__, frames)
