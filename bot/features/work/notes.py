"""A book's content notes in full, and a member's report of a wrong one."""

import math
import re
from collections.abc import Iterator

from bot.core.excerpts import clipped
from bot.core.reply import Line, Reply
from bot.library.books import book_of, guide_to
from bot.turn import Turn
from engines.books import NOTES, Guide, Wishes, story_of
from storage.rows import Work

_LONGEST_EVIDENCE = 140
_CLEAR = 0.6  # a note's strength
_ENDING = 0.85  # of the way through
_QUOTES = re.compile('["“”「」]')  # a sentence often has only one of a pair


def verdict(turn: Turn, book: Work, guide: Guide, age: int | None) -> Iterator[Line]:
    """Whether it suits a child of that age, whether it is scary or sad, and how far that can be trusted."""
    notes = turn.say("work.has.and").join(turn.say(f"work.has.{note}") for note in guide.notes_at(0))
    if math.isnan(guide.strengths[0, 0]):
        key = "not_examined"
    elif guide.is_confirmed[0]:
        key = "notes_confirmed" if notes else "none_confirmed"
    elif notes:
        key = "notes_estimated" if guide.strengths[0].max() >= _CLEAR else "notes_faint"
    else:
        key = "none_found"
    if age is not None and key != "not_examined":
        wishes = Wishes(age=age)
        if wishes.withheld(guide)[0]:
            answer = "look_first" if key == "notes_faint" else "no"
        elif wishes.too_old(guide)[0]:
            answer = "too_old"
        else:
            answer = "look_first" if notes else "yes"
        yield Line(turn.say(f"work.for_age.{answer}", age=age, suits=f"{guide.ages[0]:.0f}"), "strong")
    source = turn.say("work.from_text" if book.text else "work.from_summary")
    yield Line(turn.say(f"work.{key}", notes=notes, source=source))


def evidence(turn: Turn, book: Work, guide: Guide) -> Iterator[Line]:
    """The sentence behind each estimated note, where one sentence shows it."""
    story = story_of(book_of(book))
    for note in () if guide.is_confirmed[0] else guide.notes_at(0):
        if (place := guide.evidence[0, NOTES.index(note)]) < 0:
            continue
        sentence = clipped(" ".join(_QUOTES.sub("", story[place]).split()), _LONGEST_EVIDENCE)
        key = "work.evidence_at_the_end" if book.text and place >= _ENDING * len(story) else "work.evidence"
        yield Line(turn.say(key, note=turn.say(f"books.note.{note}"), sentence=sentence))


def flag_note(turn: Turn, book: Work, note: str = "", fault: str = "") -> Reply:
    """The log row is the flag; `meguri notes flags` shows it to the operator."""
    if turn.opted_out:
        return Reply(lines=(Line(turn.say("work.flag_not_kept")),), status="refused")
    if note and fault:
        return Reply(lines=(Line(turn.say("work.flagged", title=book.title)),), resolved={"work": book.id})
    shown = guide_to(turn.library, book).notes_at(0)
    faults = {name: "wrong" if name in shown else "missing" for name in NOTES}
    return Reply(
        lines=(Line(turn.say("work.flag_which", title=book.title)),),
        buttons=tuple(
            turn.again(turn.say(f"work.{fault}.{name}"), replace=True, note=name, fault=fault)
            for name, fault in faults.items()
        ),
    )
