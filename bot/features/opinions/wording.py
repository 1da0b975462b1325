"""Languages, verdicts and points, as the member's language names them."""

from bot.turn import Turn
from engines.opinions import Point, Polarity


def language_name(turn: Turn, lang: str) -> str:
    return turn.say(f"choices.{lang}")


def polarity_name(turn: Turn, polarity: int) -> str:
    return turn.say(f"opinions.polarity.{Polarity(polarity).name.lower()}")


def point_name(turn: Turn, point: Point) -> str:
    """A quality has a name for each side, as "gripping" and "boring"; a part of the work has one."""
    key = f"opinions.subjects.{point.subject}"
    return turn.say_or(f"{key}_{point.side.name.lower()}", "") or turn.say(key)


def quoted(turn: Turn, text: str) -> str:
    return turn.say("opinions.quoted", term=text)
