"""What "this", "another" and "the second one" mean, from a member's own last reply in the conversation."""

from typing import Any

from bot.core.command import NAME_ARGS, Arg, ArgKind
from bot.core.errors import Unanswerable
from bot.library.names import names_of
from bot.memory import Action, Memory, Remembered, Shown
from bot.turn import Turn
from bot.understand import options
from bot.understand.parser import UNKNOWN, Parse
from engines.text.folding import name_key

_ITEMS_OF = {ArgKind.SONG: ("song", "line", "stanza"), ArgKind.NOVEL: ("novel",), ArgKind.BOOK: ("book",)}
_MORE_LIKE = {
    "artist": "similar_artists",
    "book": "similar_books",
    "novel": "novel_tags",
    "song": "similar_storylines",
    "line": "similar_storylines",
    "topic": "topic_artists",
}
_PASTED = 80  # characters, beyond which an answer is a text and not a request


def press(turn: Turn, memory: Memory, remembered: Remembered, number: int) -> dict[str, Any]:
    """Runs one of a reply's buttons, whether it was clicked or named in words."""
    action = remembered.buttons[number]
    turn.command, turn.parent = action.command, remembered.interaction
    turn.position = next((item.position for item in remembered.items if item.button == number), None)
    if turn.request.via == "button":
        turn.lang, turn.replaces, turn.from_private = remembered.lang, action.replace, remembered.private
    return memory.recall(action)


class Context:
    def __init__(self, turn: Turn, memory: Memory, last: Remembered) -> None:
        self._turn, self._memory, self.last = turn, memory, last

    def follow(self, parse: Parse) -> dict[str, Any] | None:
        """The arguments for a message that only makes sense after the last reply; None for any other."""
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
            if item.kind in _MORE_LIKE:
                self._turn.command = _MORE_LIKE[item.kind]
                return self.about_item(item.position)
        return None

    def answer(self, message: str, parse: Parse) -> dict[str, Any] | None:
        """The asked command's arguments, if the message answers the bot's own question."""
        last, turn = self.last, self._turn
        command = turn.commands.get(last.asked.command)
        awaited = [arg for name in last.awaiting if command and (arg := command.arg(name))]
        if not awaited or parse.intent in ("help", "privacy", "forget_me"):
            return None
        if last.status == "choose" and (item := self._item_by_maker(message)):
            return self._press_item(item)
        given = self._as_answer(awaited, message, parse)
        if given is None:
            return None
        turn.command, turn.parent = last.asked.command, last.interaction
        earlier = self._memory.recall(last.asked)
        return {name: value for name, value in earlier.items() if name not in last.awaiting} | given

    def refine(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The last request again, changed."""
        self._turn.parent = self.last.interaction
        return self._memory.recall(self.last.asked) | {"page": None} | changes

    def about_item(self, place: int) -> dict[str, Any]:
        item = self._item(place)
        self._turn.parent, self._turn.position = self.last.interaction, item.position
        found = (self._from_item(arg, item) for arg in self._turn.commands[self._turn.command].args)
        return next(filter(None, found), {})

    def this(self, wanted: tuple[str, ...]) -> dict[str, Any]:
        """What the last reply was about, or its first result where the same question would repeat itself."""
        turn, last = self._turn, self.last
        if last.status != "ok":
            return {}
        args = [arg for name in wanted if (arg := turn.commands[turn.command].arg(name))]
        subject = {arg.name: last.asked.args[arg.name] for arg in args if arg.name in last.asked.args}
        results = (self._from_item(arg, item) for item in last.items[:1] for arg in args)
        result = next(filter(None, results), {})
        if subject and not (result and turn.command == last.asked.command):
            result = self._memory.recall(Action(turn.command, subject))
        if result:
            turn.parent = last.interaction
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

    def _press_item(self, item: Shown) -> dict[str, Any]:
        if item.button is None:
            raise Unanswerable("not_found", "context.nothing_behind")
        return press(self._turn, self._memory, self.last, item.button)

    def _press_the_way_on(self) -> dict[str, Any] | None:
        number = next((n for n, button in enumerate(self.last.buttons) if button.more), None)
        return None if number is None else press(self._turn, self._memory, self.last, number)

    def _from_item(self, arg: Arg, item: Shown) -> dict[str, Any]:
        if item.work and item.kind in _ITEMS_OF.get(arg.kind, ()):
            return {arg.name: item.work}
        if arg.kind is ArgKind.ARTIST and item.kind == "artist":
            return {arg.name: item.id}
        if arg.kind is ArgKind.ARTIST and item.kind in _ITEMS_OF[ArgKind.SONG] and item.work:
            song = self._turn.library.catalogue.work(item.work)
            return {arg.name: song.creator} if song else {}
        behind = self.last.buttons[item.button].args if item.button is not None else {}
        if (arg.name, item.kind) in (("about", "topic"), ("tags", "tag")) and arg.name in behind:
            return self._memory.recall(Action(self._turn.command, {arg.name: behind[arg.name]}))
        return {}
