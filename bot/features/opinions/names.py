"""Languages and verdicts, as the member's language names them."""

from bot.turn import Turn
from engines.opinions.polarity import Polarity


def language_name(turn: Turn, lang: str) -> str:
    return turn.say(f"choices.{lang}")


def polarity_name(turn: Turn, polarity: int) -> str:
    return turn.say(f"opinions.polarity.{Polarity(polarity).name.lower()}")
