"""A member's say over the log: seeing it, leaving it, erasing it, and adding an opinion to it."""

import io

from bot.core.command import Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Button, File, Line, Reply
from bot.turn import Turn
from storage.export import write_csv
from storage.usage import Selection, Usage

_THUMBS = {"up": "👍", "down": "👎"}
_LONGEST_COMMENT = 2000


def privacy(turn: Turn) -> Reply:
    """In a channel it says nothing of this member, and each button acts on whoever presses it."""
    days = turn.settings.retention_days
    lines = [turn.say(f"privacy.{part}", days=days) for part in ("kept", "not_kept", "state", "how_long")]
    switches = [True, False]
    if turn.confidential:
        count = _own_rows(turn).count()
        lines.append(turn.say("privacy.yours_off" if turn.opted_out else "privacy.yours_on", count=count))
        switches = [not turn.opted_out]
    buttons = (
        Button(turn.say("privacy.send_rows"), "my_rows"),
        *(
            Button(turn.say("privacy.opt_out" if out else "privacy.opt_in"), "opt_out", {"out": out})
            for out in switches
        ),
        Button(turn.say("privacy.erase"), "forget_me"),
    )
    return Reply(
        turn.say("privacy.title"), tuple(map(Line, lines)), buttons=buttons, private=turn.confidential
    )


def _own_rows(turn: Turn) -> Usage:
    return Usage(turn.library.home.log, Selection(user=turn.user))


def my_rows(turn: Turn) -> Reply:
    rows, text = list(_own_rows(turn).rows()), io.StringIO()
    write_csv(rows, turn.settings.timezone, text)
    file = File("meguri-my-rows.csv", text.getvalue().encode("utf-8-sig"))
    return Reply(lines=(Line(turn.say("privacy.rows_sent", count=len(rows))),), file=file)


def opt_out(turn: Turn, out: bool) -> Reply:
    home = turn.library.home
    home.log.set_opted_out(home.mark(turn.user), out)
    erase = (Button(turn.say("privacy.erase"), "forget_me"),) if out else ()
    return Reply(lines=(Line(turn.say("privacy.opted_out" if out else "privacy.opted_in")),), buttons=erase)


def forget_me(turn: Turn) -> Reply:
    buttons = (
        Button(turn.say("privacy.confirm"), "erase_me", {"sure": True}, replace=True, more=True),
        Button(turn.say("privacy.cancel"), "erase_me", {"sure": False}, replace=True),
    )
    question = Line(turn.say("privacy.are_you_sure"))
    return Reply(lines=(question,), buttons=buttons, status="ask", personal=True, private=turn.confidential)


def erase_me(turn: Turn, sure: bool) -> Reply:
    said = (
        turn.say("privacy.erased", count=_own_rows(turn).count()) if sure else turn.say("privacy.not_erased")
    )
    return Reply(lines=(Line(said),), erases=sure)


def feedback(turn: Turn, thumb: str = "", subject: int | None = None, text: str = "") -> Reply:
    """The log row is the feedback, so it is exported, expired and erased with the rest."""
    if turn.opted_out:
        raise Unanswerable("refused", "feedback.opted_out")
    if text:
        return Reply(lines=(Line(turn.say("feedback.comment_kept")),), resolved={"comment": text})
    if thumb:
        comment = Button(turn.say("feedback.comment"), "feedback", dict(turn.args), replace=True, form=True)
        return Reply(lines=(Line(turn.say("feedback.thanks")),), buttons=(comment,))
    thumbs = (
        turn.again(sign, replace=True, thumb=name, subject=turn.query.parent)
        for name, sign in _THUMBS.items()
    )
    return Reply(lines=(Line(turn.say("feedback.question")),), buttons=tuple(thumbs))


_FEEDBACK = (
    Arg("thumb", ArgKind.CHOICE, choices=tuple(_THUMBS)),
    Arg("subject", ArgKind.STATE),
    Arg("text", ArgKind.TEXT, longest=_LONGEST_COMMENT),
)

COMMANDS = (
    Command("privacy", privacy, interrupts=True),
    Command("forget_me", forget_me, acts=True, interrupts=True),
    Command("my_rows", my_rows, private=True, hidden=True),
    Command("opt_out", opt_out, (Arg("out", ArgKind.STATE, required=True),), private=True, hidden=True),
    Command("erase_me", erase_me, (Arg("sure", ArgKind.STATE, required=True),), hidden=True),
    Command("feedback", feedback, _FEEDBACK, private=True, hidden=True, remembered=False, rates=True),
)
