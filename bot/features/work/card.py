"""What a song, novel or book is, and the ways on from it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped, echoed
from bot.core.reply import ITEM_KINDS, Button, Item, ItemKind, Line, Reply
from bot.features.work.notes import evidence, verdict
from bot.features.work.reading import can_be_read, credit, is_open, pages_of
from bot.guidance import guided
from bot.library import novels
from bot.library.books import book_of, guide_to
from bot.library.names import names_of
from bot.turn import Turn
from engines.books import minutes_of, synopsis
from engines.text.analyser import analyse
from engines.text.script import split_stanzas
from engines.themes import clear_themes, score_themes
from storage.rows import Work

# Each of these takes the work as the argument that is named after its kind.
_ONWARD = {
    "songs": ("lyrics", "similar_songs", "storyline"),
    "novels": ("similar_novels", "novel_tags"),
    "books": ("similar_books",),
}
_LONGEST_SUMMARY = 400
_LONGEST_SENTENCE = {"ja": 110, "en": 220}  # characters
_SYNOPSIS, _LONG_SYNOPSIS = 5, 7  # sentences, before the ending
_LONG_TALE = 8  # minutes
_OPENING_SHARE = 3  # an opening is at most a third of the work
_OPENING_LINES = 2  # of a song
_READ_FOR_THEMES = 6000  # characters
_MOST_THEMES = 3
_MOST_TAGS = 8


def work(turn: Turn, work: Work, age: int | None = None, child: Mapping[str, Any] | None = None) -> Reply:
    """`child` holds the arguments by which the list that led here was fitted to a child."""
    if (kind := ITEM_KINDS.get(work.kind)) is None:
        raise Unanswerable("not_found", "name.no_work", name=work.title)
    child = {**(child or {}), **({} if age is None else {"age": age})} if kind == "book" else {}
    story = _as_a_childrens_book(turn, work) or work
    why = "\n".join(filter(None, (_gist(turn, story), _subjects(turn, work), *_particulars(turn, work))))
    item = Item(kind, work.public_id, work.title, why, detail=work.creator, work=work.id)
    lines: list[Line] = []
    notes: list[Line] = []
    if story.kind == "books" or (kind == "novel" and age is not None):
        guide = guide_to(turn.library, story)
        item = guided(turn, item, story, guide)
        lines += verdict(turn, story, guide, child.get("age", age))
        notes += evidence(turn, story, guide)
    if kind == "book" and work.text and not can_be_read(work):
        notes.append(Line(turn.say("work.excerpt_only")))
    return Reply(
        title=turn.say(f"work.title.{kind}", title=work.title),
        lines=tuple(lines),
        items=(item,),
        notes=(*notes, *credit(turn, work)),
        buttons=tuple(_buttons(turn, work, kind, child)),
    )


def _as_a_childrens_book(turn: Turn, work: Work) -> Work | None:
    """A tale may be among the novels as well, where the catalogue often has only its opening."""
    namesakes = names_of(turn.library, ArgKind.BOOK).find(work.title) if work.kind == "novels" else []
    same = (book.work for book in namesakes if book.work and work.creator and book.creator == work.creator)
    return turn.library.catalogue.work(next(same, 0))


def _gist(turn: Turn, work: Work) -> str:
    """The summary; else a story's key sentences, where its licence allows; else the opening."""
    if work.summary:
        return echoed(work.summary, _LONGEST_SUMMARY)
    if not work.text:
        return turn.say("work.no_text")
    longest = _LONGEST_SENTENCE.get(work.lang, _LONGEST_SENTENCE["en"])
    if work.kind != "songs" and is_open(work):
        count = _LONG_SYNOPSIS if work.kind == "books" and minutes_of(work.text) > _LONG_TALE else _SYNOPSIS
        sentences = (f"• {echoed(one, longest)}" for one in synopsis(work.title, work.text, work.lang, count))
        return "\n".join([turn.say(f"work.synopsis.{work.kind}"), *sentences])
    lines = [line for stanza in split_stanzas(work.text[: 10 * longest]) for line in stanza]
    opening = " / ".join(lines[:_OPENING_LINES]) if work.kind == "songs" else " ".join(lines)
    return turn.say("work.opening", text=clipped(opening, min(longest, len(work.text) // _OPENING_SHARE + 1)))


def _subjects(turn: Turn, work: Work) -> str:
    if work.tags:
        return turn.say("work.tags", tags=turn.listed(work.tags[:_MOST_TAGS]))
    if work.kind != "songs":
        return ""
    tokens = analyse(f"{work.title}\n{work.body[:_READ_FOR_THEMES]}", work.lang)
    lemmas = Counter(token.lemma for token in tokens if token.is_content)
    themes = clear_themes(score_themes(lemmas, work.lang), _MOST_THEMES)
    return turn.say("work.themes", themes=turn.listed(t.names[turn.lang] for t in themes)) if themes else ""


def _particulars(turn: Turn, work: Work) -> Iterator[str]:
    # Only the model can tell a whole novel from one that the catalogue has cut short.
    model = turn.model_or_none(novels.ENGINE) if work.kind == "novels" else None
    if model and (time := novels.reading_time(model, work)).whole:
        yield turn.say("novels.minutes", count=max(round(time.minutes), 1))
    if work.isbn:
        yield f"ISBN {work.isbn}"
    if work.shelf and work.kind != "books":
        yield turn.say("books.shelf", mark=work.shelf)


def _buttons(turn: Turn, work: Work, kind: ItemKind, child: Mapping[str, Any]) -> Iterator[Button]:
    if can_be_read(work):
        yield Button(turn.say("work.read"), "read_book", {"book": work.id}, more=True)
        if (last := len(pages_of(work.text))) > 1:
            yield Button(turn.say("work.ending"), "read_book", {"book": work.id, "page": last})
    for command in _ONWARD[work.kind]:
        yield Button(turn.say(f"work.onward.{command}"), command, {kind: work.id, **child})
    for edition in _other_editions(turn, work):
        label = turn.say("work.edition", lang=turn.say_or(f"choices.{edition.lang}", edition.lang))
        yield turn.again(label, work=edition.id)
    if work.kind == "books":
        yield Button(turn.say("work.flag"), "flag_note", {"book": work.id})


def _other_editions(turn: Turn, work: Work) -> list[Work]:
    """One for each other language. Unrelated files can use the same id, so they must share a maker too."""
    catalogue, makers = turn.library.catalogue, set(book_of(work).makers)
    namesakes = catalogue.works_by_id(catalogue.identified(work.external_id or "", work.kind)).values()
    editions = {other.lang: other for other in namesakes if makers & set(book_of(other).makers)}
    return [edition for lang, edition in editions.items() if lang != work.lang]
