"""The commands that do the same job for songs, novels and books, so that a request can move among them."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.core.command import WORK_ARGS, ArgKind, Command
from bot.turn import Turn
from bot.understand.marks import PEOPLE, TITLES, indexes


class Shelf(NamedTuple):
    title: str  # the kinds of name on it, as `marks` has them
    person: str
    search: str  # its commands
    by_person: str
    like: str
    read: str
    cue: str  # of the words that ask for this kind and no other
    weight: int  # of one work in its maker's output

    @property
    def commands(self) -> tuple[str, ...]:
        return self.search, self.by_person, self.like


SONGS = Shelf("song", "artist", "song_search", "artist_songs", "similar_songs", "lyrics", "SONG", 1)
NOVELS = Shelf("novel", "novelist", "novel_search", "novel_search", "similar_novels", "work", "NOVEL", 4)
BOOKS = Shelf("book", "storyteller", "book_search", "book_search", "similar_books", "read_book", "PICTURE", 4)
SHELVES = (SONGS, NOVELS, BOOKS)


def shelf_of(command: str) -> Shelf | None:
    return next((shelf for shelf in SHELVES if command in shelf.commands), None)


def holding(turn: Turn, slot: str, name: str) -> list[Shelf]:
    """The shelves that have this `title` or `person`, the surest match or the largest output first."""
    known = indexes(turn.library)
    matches = {shelf: known[getattr(shelf, slot)].match(name) for shelf in SHELVES}
    found = [shelf for shelf in SHELVES if matches[shelf][1]]
    if slot == "person" and len(found) > 1:
        found.sort(key=lambda shelf: -shelf.weight * known[shelf.person].works_of(name))
    return sorted(found, key=lambda shelf: matches[shelf][0])


def kinds_of_name(command: Command | None) -> Iterator[str]:
    """Those that a command takes; all for what is no command."""
    if command is None:
        yield from (*PEOPLE, *TITLES)
        return
    shelf = shelf_of(command.name)
    for arg in command.args:
        if arg.kind is ArgKind.WORK:
            yield from TITLES
        elif arg.kind is ArgKind.AUTHOR:
            yield from [shelf.person] if shelf else PEOPLE
        elif arg.kind is ArgKind.ARTIST or arg.kind in WORK_ARGS:
            yield arg.kind.value
