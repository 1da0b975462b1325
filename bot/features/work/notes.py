"""A book's content notes in full, and a member's report of a wrong one."""

import math
import re
from collections.abc import Iterator

from bot.core.excerpts import clipped
from bot.core.reply import Line, Reply
from bot.library.books import book_of, guide_to
from bot.turn import Turn
from engines.books import NOTES, Guide, story_of
from storage.rows import Work

_LONGEST_EVIDENCE = 140
_QUOTES = re.compile('["“”「」]')  # a sentence often has only one of a pair


def explained(turn: Turn, book: Work, guide: Guide) -> Iterator[Line]:
    """The sentence behind each estimated note, and how far the notes can be trusted."""
    notes = guide.notes_at(0)
    if guide.is_confirmed[0]:
        yield Line(turn.say("work.notes_confirmed" if notes else "work.none_confirmed"))
    elif not math.isnan(guide.strengths[0, 0]):
        story = story_of(book_of(book))
        for note in notes:
            sentence = " ".join(_QUOTES.sub("", story[guide.evidence[0, NOTES.index(note)]]).split())
            name = turn.say(f"books.note.{note}")
            yield Line(turn.say("work.evidence", note=name, sentence=clipped(sentence, _LONGEST_EVIDENCE)))
        source = turn.say("work.from_text" if book.text else "work.from_summary")
        yield Line(turn.say("work.notes_estimated" if notes else "work.none_found", source=source))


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
