"""What "this" and "the second one" are: a member's own last reply in the conversation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.core.command import WORK_ARGS, Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.query import Query
from bot.memory import Action, Memory, Remembered, Shown
from bot.turn import Turn

_OF_SONGS = ("song", "line", "stanza")
_ITEMS_OF = {
    ArgKind.SONG: _OF_SONGS,
    ArgKind.NOVEL: ("novel",),
    ArgKind.BOOK: ("book",),
    ArgKind.WORK: (*_OF_SONGS, "novel", "book"),
}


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
        self._catalogue = turn.library.catalogue
        self.command = turn.commands.get(last.asked.command)

    @property
    def earlier(self) -> "Context | None":
        """As it was before a question or a look at one result, or before the last change of name."""
        if self.last.earlier is None:
            return None
        last = replace(self.last, asked=self.last.earlier, earlier=None, status="ok", awaiting=[], items=[])
        return Context(self._turn, self._memory, last)

    @property
    def search(self) -> "Context":
        """Of the search that led to the one work on show, if that is how the member came to it."""
        return (self.command and self.command.shows_one_work and self.earlier) or self

    def in_force(self) -> dict[str, Any]:
        """The last request's arguments, from its first page."""
        return {name: value for name, value in self._memory.recall(self.last.asked).items() if name != "page"}

    @property
    def is_recalled(self) -> bool:
        """False once the member's words in the last request have expired."""
        try:
            self.in_force()
        except Unanswerable:
            return False
        return True

    def kept_for(self, command: Command) -> dict[str, Any]:
        """The subject and filters in force, as far as another command takes them."""
        args = self.in_force()
        if "tags" in args and "about" not in args and not command.arg("tags"):
            args["about"] = ", ".join(args["tags"])
        kept = (a.name for a in command.args if (a.filter or a.kind is ArgKind.WORDS) and not a.of_subject)
        return {name: args[name] for name in kept if name in args}

    def again(self, lang: str, command: Command, args: dict[str, Any], unused: tuple[str, ...] = ()) -> Query:
        """The command with the arguments that it takes, less those that held for another subject."""
        before = self.in_force()
        subjects = (arg.name for arg in command.args if arg.is_name or arg.kind is ArgKind.WORDS)
        is_new = command is not self.command or any(args.get(name) != before.get(name) for name in subjects)
        taken = {
            name: value
            for name, value in args.items()
            if value is not None and (arg := command.arg(name))
            if not (is_new and (arg.of_subject or arg.kind is ArgKind.STATE))
        }
        return Query(lang, command.name, taken, unused=unused, parent=self.last.interaction)

    def artists(self) -> list[str]:
        """Those whom the last two requests named, the latest last."""
        requests = filter(None, (self.last.earlier, self.last.asked))
        names = [name for asked in requests for arg in ("artist", "other") if (name := asked.args.get(arg))]
        return [*dict.fromkeys(name for name in reversed(names) if isinstance(name, str))][::-1]

    def maker(self, place: int | None = None) -> str:
        """Of the result at that place; else of what was last asked about, or of the first result."""
        asked, work_arg = self.last.asked.args, self.command and self.command.arg_of_kind(*WORK_ARGS)
        people = (asked.get(name) for name in ("other", "artist", "author"))
        if not place and (person := next((name for name in people if isinstance(name, str)), "")):
            return person
        number = asked.get(work_arg.name) if work_arg and not place else None
        if not isinstance(number, int) and self.last.items:
            item = self.item(place) if place else self.last.items[0]
            if item.kind == "artist":
                return item.id
            number = item.work
        work = self._catalogue.work(number) if isinstance(number, int) else None
        return work.creator if work else ""

    def this(self, command: Command, wanted: tuple[str, ...]) -> dict[str, Any]:
        """What the last reply was about, or its first result where the same question would repeat itself."""
        last = self.last
        if last.status == "ask" and last.asked.command != command.name and self.earlier:
            return self.earlier.this(command, wanted)
        args = [arg for name in wanted if (arg := command.arg(name))]
        # A search that names nothing asks anew.
        if (
            last.status != "ok"
            or any(arg.filter for arg in args)
            or (command.arg("exclude") and "about" in wanted)
        ):
            return {}
        subject = {arg.name: value for arg in args if (value := self._subject(arg)) is not None}
        results = (self._from_item(command, arg, item) for item in last.items[:1] for arg in args)
        result = next(filter(None, results), {})
        if subject and not (result and command.name == last.asked.command):
            return self._memory.recall(Action(command.name, subject))
        return result

    def about_item(self, lang: str, command: Command, place: int, given: Mapping[str, Any]) -> Query:
        """The command, with the result at that place as the first argument that is not given."""
        item = self.item(place)
        found = (self._from_item(command, arg, item) for arg in command.args if arg.name not in given)
        args = {**given, **next(filter(None, found), {})}
        return Query(lang, command.name, args, parent=self.last.interaction, position=item.position)

    def item(self, place: int) -> Shown:
        """The result of that number or, on a later page that has none, at that place; -1 is the last."""
        items = self.last.items
        numbered = [item for item in items if item.position == place]
        found = items[-1:] if place == -1 else numbered or items[place - 1 : place]
        if not found:
            raise Unanswerable("not_found", "context.no_such_item")
        return found[0]

    def press_item(self, lang: str, item: Shown) -> Query:
        if item.button is None:
            raise Unanswerable("not_found", "context.nothing_behind")
        return press(lang, self._memory, self.last, item.button)

    def press_the_way_on(self, lang: str) -> Query | None:
        number = next((n for n, button in enumerate(self.last.buttons) if button.more), None)
        return None if number is None else press(lang, self._memory, self.last, number)

    def _subject(self, arg: Arg) -> Any:
        """The last request's value for this argument; for a work, also under another name."""
        asked = self.last.asked.args
        if arg.name == "artist" and "other" in asked:  # "her poems" are those of the one named last
            return asked["other"]
        theirs = self.command and self.command.arg_of_kind(*WORK_ARGS)
        if arg.kind not in WORK_ARGS or not theirs or not isinstance(number := asked.get(theirs.name), int):
            return asked.get(arg.name)
        work = self._catalogue.work(number)
        return number if work and work.kind.removesuffix("s") in _ITEMS_OF[arg.kind] else None

    def _from_item(self, command: Command, arg: Arg, item: Shown) -> dict[str, Any]:
        if item.work and item.kind in _ITEMS_OF.get(arg.kind, ()):
            return {arg.name: item.work}
        if arg.kind is ArgKind.ARTIST and item.kind == "artist":
            return {arg.name: item.id}
        if item.work and (work := self._catalogue.work(item.work)):
            if arg.kind is ArgKind.ARTIST and work.kind == "songs":
                return {arg.name: work.creator}
            if arg.name == "query":
                return {arg.name: work.title}
        behind = self.last.buttons[item.button].args if item.button is not None else {}
        if (arg.name, item.kind) in (("about", "topic"), ("tags", "tag")) and arg.name in behind:
            return self._memory.recall(Action(command.name, {arg.name: behind[arg.name]}))
        return {}
