"""What the operator should do next, ranked by how many requests it would have helped."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bot.core.command import Command
from bot.core.locale import listed, say
from bot.library.engine import Engine
from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations.report import health
from bot.operations.report.names import command_name, theme_name
from bot.operations.training import condition, encoder_loss, in_order
from engines.usage.events import Events
from storage.usage import Usage

_MOST_ACTIONS = 8
_PATTERN = 3  # fewer cases than this may be one member's slip
_OFTEN = 0.2  # of a kind of request
_FAILING = 0.05  # the share of recent requests at which errors or refusals are the bot's problem


class Action(NamedTuple):
    kind: str
    cases: int  # the requests or reports that it concerns
    text: str
    run: tuple[str, ...] = ()
    urgent: bool = False  # members are going unserved


class Advisor:
    def __init__(self, library: Library, commands: Mapping[str, Command], lang: str) -> None:
        self._library, self._commands, self._lang = library, commands, lang

    def actions(self, usage: Usage, events: Events, figures: Mapping[str, Any]) -> list[Action]:
        if not len(events):
            return []
        found = [
            *self._models(events),
            *self._faults(figures),
            *self._gaps(usage, figures),
            *self._reports(figures),
        ]
        return sorted(found, key=lambda action: (not action.urgent, -action.cases))[:_MOST_ACTIONS]

    def _action(self, kind: str, count: int, *run: str, urgent: bool = False, **values: object) -> Action:
        text = say(self._lang, f"report.actions.{kind}", count=count, **values)
        return Action(kind, count, text, run, urgent)

    def _engines(self, name: str) -> list[Engine[Any]]:
        command = self._commands.get(name)
        engine = command and (command.engine or command.feature)
        return in_order([engine])[::-1] if engine and engine in ENGINES else []

    def _models(self, events: Events) -> Iterator[Action]:
        conditions = {name: condition(self._library, engine) for name, engine in ENGINES.items()}
        unavailable, recent = events.status.among({"unavailable"}), health.recent(events)
        blamed: dict[str, list[str]] = {}  # an engine, and the commands that fail for want of it
        for name in events.command.names:
            lacking = [engine.name for engine in self._engines(name) if conditions[engine.name] != "current"]
            if (unavailable & events.command.among({name}) & (True if lacking else recent)).any():
                blamed.setdefault(lacking[0] if lacking else "", []).append(name)
        for engine, names in blamed.items():
            if not engine:
                kind, run = "unavailable", ["meguri doctor"]
            elif conditions[engine] == "no data":
                kind, run = "no_data", [f"meguri import {ENGINES[engine].needs[0]} FILE", "meguri train"]
            else:
                kind, run = "no_model", [f"meguri train {engine}"]
            failed = unavailable & events.command.among(names)
            # An operator may well have no use for an engine that a member tried once.
            urgent = bool((failed & recent).sum() >= (_FAILING * recent.sum() if kind == "no_data" else 1))
            commands = listed(self._lang, (command_name(self._lang, name) for name in names))
            yield self._action(kind, int(failed.sum()), *run, urgent=urgent, commands=commands)
        if any(conditions[name] not in ("current", "no data") for name in conditions.keys() - blamed):
            yield self._action("behind", 0, "meguri train")
        if encoder_loss(self._library):
            yield self._action("no_encoder", 0, "meguri doctor")

    def _faults(self, figures: Mapping[str, Any]) -> Iterator[Action]:
        recent = figures["recent"]
        for status, run in (("error", ("meguri doctor",)), ("refused", ())):
            if (count := recent.get(status, 0)) >= max(_PATTERN, _FAILING * sum(recent.values())):
                yield self._action(status, count, *run, urgent=True)
        lost = figures["not_understood"]
        if lost.hits >= max(_PATTERN, _OFTEN * lost.of):
            yield self._action("not_understood", lost.hits)

    def _gaps(self, usage: Usage, figures: Mapping[str, Any]) -> Iterator[Action]:
        sought, missed = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for command, theme, match, count in usage.themes_sought():
            sought[command, theme] += count
            if match != "good":
                missed[command, theme] += count
        for (command, theme), count in missed.items():
            if count >= max(_PATTERN, sought[command, theme] / 2):
                name = theme_name(self._lang, theme)
                yield self._gap("theme", command, count, sought[command, theme], theme=name)
        for command, search in figures["searches"].items():
            count = search["nothing"].hits + search["weak"].hits
            if count >= max(_PATTERN, 2 * _OFTEN * search["nothing"].of):
                yield self._gap("thin", command, count, search["nothing"].of)

    def _gap(self, kind: str, command: str, count: int, asked: int, **values: Any) -> Action:
        run = [f"meguri import {engine.needs[0]} FILE" for engine in self._engines(command)[:1]]
        name = command_name(self._lang, command)
        return self._action(kind, count, *run, asked=asked, command=name, **values)

    def _reports(self, figures: Mapping[str, Any]) -> Iterator[Action]:
        feedback = figures["feedback"]
        if flags := feedback["flags"]:
            yield self._action("flags", len(flags), "meguri topics list")
        if count := feedback["note_flags"]:
            yield self._action("note_flags", count, "meguri notes flags")
        for command, thumbs in feedback["commands"].items():
            if thumbs["down"] >= max(_PATTERN, thumbs["up"]):
                yield self._action("disliked", thumbs["down"], command=command_name(self._lang, command))
