"""Whether one text is positive, negative or neutral."""

from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Line, Reply
from bot.features.opinions.names import language_name, polarity_name
from bot.library.opinions import ENGINE
from bot.turn import Turn
from engines.opinions.model import Verdict
from engines.opinions.polarity import FEWEST_OF_A_SIGN

_CLUES = 4
_FAINTEST = 0.2  # as a share of the strongest clue's weight


def sentiment(turn: Turn, text: str, lang: str | None = None, method: str = "default") -> Reply:
    model = turn.model(ENGINE)
    lang = lang or model.language_of(text)
    language = language_name(turn, lang)
    verdict = model.judge(text, lang, paper=method == "paper")
    if verdict is None:
        raise Unanswerable("unavailable", "sentiment.unrated", language=language, least=FEWEST_OF_A_SIGN)
    label = verdict.polarity.name.lower()
    # A rounded 0% or 100% would claim a certainty that no classifier has.
    chance = turn.say("sentiment.chance", chance=min(max(verdict.probability, 0.01), 0.99))
    return Reply(
        title=turn.say("sentiment.title", language=language, polarity=polarity_name(turn, verdict.polarity)),
        items=(Item("result", label, label, _why(turn, verdict), chance, verdict.probability),),
        notes=(Line(turn.say("sentiment.by_paper")),) if method == "paper" else (),
        buttons=(_other_method(turn, method),),
    )


def _why(turn: Turn, verdict: Verdict) -> str:
    if not verdict.clues:
        return turn.say("sentiment.no_clues" if verdict.informed else "sentiment.no_known_words")
    faintest, rows = _FAINTEST * abs(verdict.clues[0].weight), []
    for side, sign in (("positive", 1), ("negative", -1)):
        clues = [clue for clue in verdict.clues if sign * clue.weight > faintest][:_CLUES]
        words = [
            turn.say("sentiment.negated", word=clue.word) if clue.negated else clue.word for clue in clues
        ]
        if words:
            rows.append(turn.say(f"sentiment.{side}_words", words=turn.listed(words)))
    return "\n".join(rows)


def _other_method(turn: Turn, method: str) -> Button:
    other = "default" if method == "paper" else "paper"
    return turn.again(turn.say(f"sentiment.try_{other}"), method=other)
