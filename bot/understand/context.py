"""What "this", "another" and "the second one" mean, from a member's own last reply in the conversation."""

from dataclasses import replace
from typing import Any

from bot.core.command import NAME_ARGS, Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.query import Query
from bot.library.names import names_of
from bot.memory import Action, Memory, Remembered, Shown
from bot.turn import Turn
from bot.understand import options
from bot.understand.parser import UNKNOWN, Parse
from engines.text.folding import name_key

_ITEMS_OF = {ArgKind.SONG: ("song", "line", "stanza"), ArgKind.NOVEL: ("novel",), ArgKind.BOOK: ("book",)}
_PASTED = 80  # characters, beyond which an answer is a text and not a request


def press(lang: str, memory: Memory, remembered: Remembered, number: int) -> Query:
    """One of a reply's buttons, whether it was clicked or named in words."""
    action = remembered.buttons[number]
    position = next((item.position for item in remembered.items if item.button == number), None)
    return Query(
        lang, action.command, memory.recall(action), parent=remembered.interaction, position=position
    )


class Context:
    def __init__(self, turn: Turn, memory: Memory, last: Remembered) -> None:
        self._turn, self._memory, self.last = turn, memory, last

    def speaking(self, lang: str) -> "Context":
        return Context(self._turn.asking(Query(lang)), self._memory, self.last)

    def follow(self, parse: Parse) -> Query | None:
        """The query for a message that only makes sense after the last reply; None for any other."""
        last, place = self.last, options.place_in(parse.rest)
        asks_again = (
            parse.intent == "phrase" == last.asked.command and "MORE" in parse.cues and not parse.slots
        )
        if (parse.intent == "more" or asks_again) and last.status == "ok":
            if (pressed := self._press_the_way_on()) is None and not asks_again:
                raise Unanswerable("not_found", "context.no_more")
            return pressed
        if parse.intent == "yes" and last.status == "ask":
            return self._press_the_way_on()
        if parse.intent == "yes" and last.status == "not_found" and len(last.items) == 1:
            return self._press_item(last.items[0])
        if parse.intent == "pick" and place is not None:
            return self._press_item(self._item(place))
        if parse.intent == "alike" and last.items:
            item = self._item(place) if place else last.items[0]
            for command in self._turn.commands.values():
                if item.kind in command.more_like:
                    return self.about_item(command, item.position)
        return None

    def answer(self, message: str, parse: Parse) -> Query | None:
        """The asked command again, if the message answers the bot's own question."""
        last, turn = self.last, self._turn
        command = turn.commands.get(last.asked.command)
        awaited = [arg for name in last.awaiting if command and (arg := command.arg(name))]
        if not awaited or (parse.intent in turn.commands and turn.commands[parse.intent].interrupts):
            return None
        if last.status == "choose" and (item := self._item_by_maker(message)):
            return replace(self._press_item(item), lang=last.lang)
        given = self._as_answer(awaited, message, parse)
        if given is None:
            return None
        earlier = self._memory.recall(last.asked)
        args = {name: value for name, value in earlier.items() if name not in last.awaiting} | given
        return Query(last.lang, last.asked.command, args, parent=last.interaction)

    def refine(self, changes: dict[str, Any]) -> Query:
        """The last request again, changed."""
        args = self._memory.recall(self.last.asked) | {"page": None} | changes
        return Query(self._turn.lang, self.last.asked.command, args, parent=self.last.interaction)

    def about_item(self, command: Command, place: int) -> Query:
        item = self._item(place)
        args = next(filter(None, (self._from_item(command, arg, item) for arg in command.args)), {})
        return Query(
            self._turn.lang, command.name, args, parent=self.last.interaction, position=item.position
        )

    def this(self, command: Command, wanted: tuple[str, ...]) -> dict[str, Any]:
        """What the last reply was about, or its first result where the same question would repeat itself."""
        last = self.last
        if last.status != "ok":
            return {}
        args = [arg for name in wanted if (arg := command.arg(name))]
        subject = {arg.name: last.asked.args[arg.name] for arg in args if arg.name in last.asked.args}
        results = (self._from_item(command, arg, item) for item in last.items[:1] for arg in args)
        result = next(filter(None, results), {})
        if subject and not (result and command.name == last.asked.command):
            return self._memory.recall(Action(command.name, subject))
        return result

    def _as_answer(self, awaited: list[Arg], message: str, parse: Parse) -> dict[str, Any] | None:
        first, words = awaited[0], options.unquoted(message)
        takes_text = awaited[-1].kind is ArgKind.TEXT
        if first.kind in NAME_ARGS and names_of(self._turn.library, first.kind).find(words[:_PASTED]):
            return {first.name: words}
        if self.last.status != "ask":
            return None
        if takes_text and (not words or "\n" in words or len(words) > _PASTED):
            return {awaited[-1].name: words}
        if first.kind is ArgKind.CHOICE:
            choice = options.language_in(words).get("target", words.lower())
            return {first.name: choice} if choice in first.choices else None
        is_a_request = parse.intent != UNKNOWN and (parse.cues or not parse.slots)
        if is_a_request or (parse.cues & {"GREETING", "NOT"} and first.kind is not ArgKind.TEXT):
            return None
        return {first.name: words}

    def _item(self, place: int) -> Shown:
        items = self.last.items
        found = items[-1:] if place == -1 else [item for item in items if item.position == place]
        if not found:
            raise Unanswerable("not_found", "context.no_such_item")
        return found[0]

    def _item_by_maker(self, message: str) -> Shown | None:
        works = self._turn.library.catalogue.works_by_id(item.work for item in self.last.items if item.work)
        key = name_key(message)
        makers = {number: name_key(work.creator) for number, work in works.items() if work.creator}
        named = {
            number for number, maker in makers.items() if maker in key or (len(key) > 1 and key in maker)
        }
        return next(item for item in self.last.items if item.work in named) if len(named) == 1 else None

    def _press_item(self, item: Shown) -> Query:
        if item.button is None:
            raise Unanswerable("not_found", "context.nothing_behind")
        return press(self._turn.lang, self._memory, self.last, item.button)

    def _press_the_way_on(self) -> Query | None:
        number = next((n for n, button in enumerate(self.last.buttons) if button.more), None)
        return None if number is None else press(self._turn.lang, self._memory, self.last, number)

    def _from_item(self, command: Command, arg: Arg, item: Shown) -> dict[str, Any]:
        if item.work and item.kind in _ITEMS_OF.get(arg.kind, ()):
            return {arg.name: item.work}
        if arg.kind is ArgKind.ARTIST and item.kind == "artist":
            return {arg.name: item.id}
        if arg.kind is ArgKind.ARTIST and item.kind in _ITEMS_OF[ArgKind.SONG] and item.work:
            song = self._turn.library.catalogue.work(item.work)
            return {arg.name: song.creator} if song else {}
        behind = self.last.buttons[item.button].args if item.button is not None else {}
        if (arg.name, item.kind) in (("about", "topic"), ("tags", "tag")) and arg.name in behind:
            return self._memory.recall(Action(command.name, {arg.name: behind[arg.name]}))
        return {}
