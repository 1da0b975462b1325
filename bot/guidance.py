"""A book's age, minutes and content notes, as they are worded wherever a book is shown."""

import math
from dataclasses import replace

from bot.core.reply import Item
from bot.library.books import guide_to
from bot.turn import Turn
from engines.books import Guide
from storage.rows import Work


def guided(turn: Turn, item: Item, work: Work, guide: Guide | None = None) -> Item:
    """A book's item with its facts, below its reason and in its JSON. Any other item stays as it is."""
    if work.kind != "books":
        return item
    guide = guide or guide_to(turn.library, work)
    age, minutes = float(guide.ages[0]), float(guide.minutes[0])
    facts = [_age(turn, work, age), _minutes(turn, work, minutes)]
    if work.shelf:
        facts.append(turn.say("books.shelf", mark=work.shelf))
    rows = [item.why, turn.say("books.between").join(facts), _warning(turn, guide)]
    return replace(
        item,
        why="\n".join(filter(None, rows)),
        facts={
            **item.facts,
            "age": None if math.isnan(age) else int(age),
            "minutes": None if math.isnan(minutes) else max(round(minutes, 1), 0.1),
            "notes": guide.notes_at(0),
        },
    )


def _age(turn: Turn, work: Work, age: float) -> str:
    if math.isnan(age):
        return turn.say("books.unknown_age")
    if work.age is None:
        return turn.say("books.estimated_age", age=int(age))
    return turn.say("books.age" if work.age_to is None else "books.ages", age=work.age, to=work.age_to)


def _minutes(turn: Turn, work: Work, minutes: float) -> str:
    if math.isnan(minutes):
        return turn.say("books.unknown_length")
    aloud = (
        turn.say("books.minutes", minutes=round(minutes))
        if minutes >= 1
        else turn.say("books.under_a_minute")
    )
    return aloud if work.text else turn.say("books.by_pages", aloud=aloud, pages=work.pages)


def _warning(turn: Turn, guide: Guide) -> str:
    if math.isnan(guide.strengths[0, 0]):
        return turn.say("books.unexamined")
    if not (notes := guide.notes_at(0)):
        return ""
    names = turn.listed(turn.say(f"books.note.{note}") for note in notes)
    return turn.say(
        "books.confirmed_notes" if guide.is_confirmed[0] else "books.estimated_notes", notes=names
    )
