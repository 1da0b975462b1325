"""Whether one text is positive, negative or neutral."""

from collections.abc import Iterator

from bot.core.errors import Unanswerable
from bot.core.reply import Item, Line, Reply
from bot.features.opinions.wording import language_name, polarity_name, quoted
from bot.library.opinions import ENGINE
from bot.turn import Turn
from engines.opinions import Polarity, Verdict, judge, judge_by_paper, language_of
from engines.opinions.polarity import FEWEST_OF_A_SIGN

_CLUES = 4  # of each side
_FAINTEST = 0.2  # as a share of the strongest clue's weight


def sentiment(turn: Turn, text: str, lang: str | None = None, method: str = "default") -> Reply:
    model, encoder = turn.model(ENGINE), turn.library.encoder
    lang = lang or language_of(model, text)
    language = language_name(turn, lang)
    if method == "paper":
        verdict = judge_by_paper(model, text, lang)
    else:
        verdict = judge(model, text, lang, encoder.encode if encoder else None)
    if verdict is None:
        raise Unanswerable("unavailable", "sentiment.unrated", language=language, least=FEWEST_OF_A_SIGN)
    label = polarity_name(turn, verdict.polarity)
    # A rounded 100% would claim a certainty that no classifier has.
    certainty = min(max(verdict.probability, 1 - verdict.probability), 0.99)
    chance = "" if verdict.polarity is Polarity.NEUTRAL else turn.say("sentiment.chance", chance=certainty)
    why = "\n".join(_reasons(turn, verdict))
    return Reply(
        title=turn.say("sentiment.title", language=language),
        items=(Item("result", verdict.polarity.name.lower(), label, why, chance, verdict.probability),),
        notes=(Line(turn.say("sentiment.by_paper")),) if method == "paper" else (),
    )


def _reasons(turn: Turn, verdict: Verdict) -> Iterator[str]:
    """The verdict's own side first."""
    is_neutral = verdict.polarity is Polarity.NEUTRAL
    faintest = _FAINTEST * max((abs(clue.weight) for clue in verdict.clues), default=0)
    sides = [("positive", 1), ("negative", -1)]
    if verdict.polarity is Polarity.NEGATIVE:
        sides.reverse()
    own, opposed = (
        [clue for clue in verdict.clues if sign * clue.weight > faintest][:_CLUES] for _, sign in sides
    )
    if verdict.turn and not is_neutral:
        yield turn.say("sentiment.turn", words=quoted(turn, verdict.turn))
    elif not own and not (is_neutral and opposed):
        yield turn.say("sentiment.no_opinion" if is_neutral else "sentiment.no_clues")
    for (side, _), clues in zip(sides, (own, opposed), strict=True):
        if clues:
            yield turn.say(
                f"sentiment.{side}_words", words=turn.listed(quoted(turn, clue.word) for clue in clues)
            )
