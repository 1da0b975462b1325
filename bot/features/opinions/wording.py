"""Languages, verdicts and points, as the member's language names them."""

from collections.abc import Sequence

from bot.turn import Turn
from engines.opinions import Polarity

FEWEST_FOR_A_VERDICT = 5  # reviews; fewer are only counted
_CLEAR_MAJORITY = 2 / 3  # of the reviews that take a side


def language_name(turn: Turn, lang: str) -> str:
    return turn.say(f"choices.{lang}")


def polarity_name(turn: Turn, polarity: int) -> str:
    return turn.say(f"opinions.polarity.{Polarity(polarity).name.lower()}")


def point_name(turn: Turn, subject: str, side: Polarity) -> str:
    """A quality has a name for each side, as "gripping" and "boring"; a part of the work has one."""
    key = f"opinions.subjects.{subject}"
    return turn.say_or(f"{key}_{side.name.lower()}", "") or turn.say(key)


def quoted(turn: Turn, text: str) -> str:
    return turn.say("opinions.quoted", term=text)


def shares(turn: Turn, counts: Sequence[int]) -> str:
    """`counts` are by Polarity."""
    if sum(counts) == max(counts) > 1:
        return turn.say("opinions.unanimous", polarity=polarity_name(turn, counts.index(max(counts))))
    said = ((polarity_name(turn, polarity), count) for polarity, count in enumerate(counts) if count)
    return turn.listed(turn.say("opinions.share", polarity=name, count=count) for name, count in said)


def verdict(turn: Turn, heading: str, counts: Sequence[int]) -> str:
    positive, _, negative = counts
    if sum(counts) < FEWEST_FOR_A_VERDICT:
        kind = "few"
    elif max(positive, negative) < _CLEAR_MAJORITY * (positive + negative) or positive == negative:
        kind = "divided"
    else:
        kind = "positive" if positive > negative else "negative"
    return turn.say(
        f"opinions.verdict.{kind}", heading=heading, count=sum(counts), shares=shares(turn, counts)
    )
