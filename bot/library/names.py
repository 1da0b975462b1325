"""Finding artists, works and tags by name."""

from typing import NamedTuple

from bot.core.command import ArgKind
from bot.library.library import Library
from storage.rows import WorkKind

KINDS: dict[ArgKind, WorkKind] = {
    ArgKind.ARTIST: "songs",
    ArgKind.SONG: "songs",
    ArgKind.NOVEL: "novels",
    ArgKind.TAGS: "novels",
    ArgKind.BOOK: "books",
}


class Entity(NamedTuple):
    name: str
    work: int | None = None
    creator: str = ""


class Names:
    def __init__(self, library: Library, kind: ArgKind) -> None:
        self.work_kind = KINDS[kind]
        headings = library.catalogue.headings(self.work_kind)
        if kind is ArgKind.TAGS:
            self.entities = [Entity(tag) for tag in library.catalogue.tags()]
        elif kind is ArgKind.ARTIST:
            self.entities = [Entity(name) for name in dict.fromkeys(h.creator for h in headings)]
        else:
            self.entities = [Entity(h.title, h.id, h.creator) for h in headings]

    def __len__(self) -> int:
        return len(self.entities)

    def find(self, typed: str) -> list[Entity]:
        return [entity for entity in self.entities if entity.name == typed]

    def near(self, typed: str) -> list[Entity]:
        return []

    def complete(self, typed: str, limit: int) -> list[Entity]:
        return [entity for entity in self.entities if entity.name.startswith(typed)][:limit]


def names_of(library: Library, kind: ArgKind) -> Names:
    return library.derived(("names", kind), (KINDS[kind], "aliases"), lambda: Names(library, kind))
