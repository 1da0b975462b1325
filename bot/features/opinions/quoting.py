"""A reviewer's sentence, made readable to the member without being made to say something else."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.wording import language_name, quoted
from bot.library.opinions import as_review
from engines.opinions import Polarity, Quote, opinion_phrases, passage, sides_taken
from storage.rows import Work

# A quotation speaks for someone else, so it must be surer than a translation that a member asked for.
_QUOTABLE_MARGIN = 0.7
_VOUCHED_MARGIN = -0.3  # where both the encoder and the word lists find the same meaning in it
_LEAST_LIKENESS = 0.85
_LONGEST_TRIED = {"ja": 32, "en": 90, "de": 100}  # letters; a longer sentence is hardly ever sure
_SHORTEST_CLAUSE = {"ja": 6, "en": 14, "de": 16}  # letters, to be quoted without its sentence


class Quotation(NamedTuple):
    text: str
    readable: bool  # it is in the member's language, or has a translation


@dataclass(frozen=True)
class Quoter:
    interpreter: Interpreter
    review: Work

    def statement(self, quote: Quote, side: Polarity) -> Quotation:
        """Its sentence. Where that will not translate: its clause, or else its key words."""
        sentence, clause = (
            passage(as_review(self.review).whole, *span) for span in (quote.sentence, quote.clause)
        )
        translated = self._translated(sentence)
        if not translated and _SHORTEST_CLAUSE[quote.lang] <= len(clause) < len(sentence) - 2:
            part = self._translated(clause)
            translated = part and f"…{part}…"
        return self._worded(sentence, translated, "" if translated else self._gloss(sentence, side))

    def sentence(self, original: str) -> Quotation:
        return self._worded(original, self._translated(original), "")

    def _translated(self, original: str) -> str | None:
        if len(original) > _LONGEST_TRIED[self.review.lang]:
            return None
        translation = self.interpreter.passage(original, self.review.lang)
        if translation is None or not translation.reliable:
            return None
        sides = sides_taken(original, self.review.lang)
        if sides != sides_taken(translation.text, translation.lang):
            return None
        for part in translation.sentences:
            is_vouched_for = sides and part.likeness is not None
            if part.faulty or part.margin < (_VOUCHED_MARGIN if is_vouched_for else _QUOTABLE_MARGIN):
                return None
            if part.likeness is not None and part.likeness < _LEAST_LIKENESS:
                return None
        return translation.text

    def _gloss(self, sentence: str, side: Polarity) -> str:
        """Its words of opinion on that side, as far as they still take it in translation."""
        turn, lang, sign = self.interpreter.turn, self.review.lang, 1 if side is Polarity.POSITIVE else -1
        phrases = [clue.word for clue in opinion_phrases(sentence, lang) if sign * clue.weight > 0]
        meanings = [self._meaning(phrase, side) for phrase in phrases] if lang != turn.lang else []
        known = list(dict.fromkeys(filter(None, meanings)))
        return (
            turn.say("opinions.gloss", words=turn.listed(quoted(turn, word) for word in known))
            if known
            else ""
        )

    def _meaning(self, phrase: str, side: Polarity) -> str | None:
        meaning = self.interpreter.word(phrase, self.review.lang)
        if meaning != phrase and sides_taken(meaning, self.interpreter.turn.lang) == {side}:
            return meaning
        return self._translated(phrase)

    def _worded(self, original: str, translated: str | None, gloss: str) -> Quotation:
        turn, review = self.interpreter.turn, self.review
        said = quoted(turn, original)
        if translated:
            said = turn.say("opinions.translated", translated=quoted(turn, translated), original=said)
        elif review.lang != turn.lang:
            said = turn.say(
                "opinions.untranslated", original=said, language=language_name(turn, review.lang), gloss=gloss
            )
        credited = f"{said} — {review.credit}" if review.credit else said
        return Quotation(credited, bool(translated) or review.lang == turn.lang)
