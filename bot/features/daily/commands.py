"""A phrase every day, which a channel's admin can schedule."""

import re
from datetime import datetime

from bot.core.command import Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Line, Reply
from bot.turn import Turn
from engines.text.script import normalise
from engines.themes.lexicon import find_theme
from storage.schedules import Schedule, Schedules

_DEFAULT_TIME = "09:00"


def daily_phrase(turn: Turn, time: str = _DEFAULT_TIME, about: str = "", stop: bool = False) -> Reply:
    request = turn.request
    if not request.workspace or request.private:
        raise Unanswerable("refused", "daily.channels_only")
    if not request.admin:
        raise Unanswerable("refused", "daily.admins_only")
    schedules = Schedules(turn.library.home.state)
    if stop:
        removed = schedules.remove(request.platform, request.channel)
        return Reply(lines=(Line(turn.say("daily.stopped" if removed else "daily.none")),))
    if not (clock := re.fullmatch(r"([01]?\d|2[0-3])(?::([0-5]\d))?", normalise(time))):
        raise Unanswerable("error", "daily.bad_time")
    # The schedule is kept on disk, so it holds a theme of the lexicon and not the admin's own words.
    theme = find_theme(about) if about else None
    if about and theme is None:
        raise Unanswerable("not_found", "daily.no_theme", about=about)
    at, theme_name = f"{int(clock[1]):02}:{clock[2] or '00'}", theme.names[turn.lang] if theme else ""
    schedule = Schedule(request.platform, request.workspace, request.channel, at, theme_name, turn.lang)
    schedules.set(schedule, datetime.now(turn.settings.timezone))
    line = turn.say(
        "daily.set_about" if theme else "daily.set", time=at, zone=turn.settings.timezone, about=theme_name
    )
    stopping = Button(turn.say("daily.stop"), "daily_phrase", {"stop": True})
    return Reply(lines=(Line(line),), buttons=(stopping,), scheduled=True)


COMMANDS = (
    Command(
        "daily_phrase",
        daily_phrase,
        (Arg("about", ArgKind.WORDS), Arg("time", ArgKind.WORDS), Arg("stop", ArgKind.FLAG)),
        acts=True,
    ),
)
