"""A reviewer's sentence, made readable to the member without being made to say something else."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.wording import language_name, quoted
from bot.library.opinions import as_review
from engines.opinions import Polarity, Quote, passage, sides_taken
from engines.text.analyser import analyse
from engines.text.tokens import Pos
from storage.rows import Work

# A quotation speaks for someone else, so it must be surer than a translation that a member asked for.
_QUOTABLE_MARGIN = 0.7
_VOUCHED_MARGIN = -0.3  # where both the encoder and the word lists find the same meaning in it
_LEAST_LIKENESS = 0.85
_LONGEST_TRIED = {"ja": 32, "en": 90, "de": 100}  # letters; a longer sentence is hardly ever sure
_KEY_NOUNS = 2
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
        sentence, clause, phrase = (
            passage(as_review(self.review).whole, *span)
            for span in (quote.sentence, quote.clause, quote.phrase)
        )
        translated = self._translated(sentence)
        if not translated and _SHORTEST_CLAUSE[quote.lang] <= len(clause) < len(sentence) - 2:
            part = self._translated(clause)
            translated = part and f"…{part}…"
        return self._worded(sentence, translated, "" if translated else self._gloss(phrase, clause, side))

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

    def _gloss(self, phrase: str, clause: str, side: Polarity) -> str:
        """The clause's nouns and its word of opinion, if that still takes the same side in translation."""
        turn, lang = self.interpreter.turn, self.review.lang
        if lang == turn.lang:
            return ""
        verdict = self.interpreter.word(phrase, lang)
        if verdict == phrase or sides_taken(verdict, turn.lang) != {side}:
            verdict = self._translated(phrase) or ""
        if sides_taken(verdict, turn.lang) != {side}:
            return ""
        nouns = [
            token.base
            for token in analyse(clause.replace(phrase, " "), lang)
            if token.pos is Pos.NOUN and token.is_content
        ]
        meanings = [
            meaning for noun in nouns[:_KEY_NOUNS] if (meaning := self.interpreter.word(noun, lang)) != noun
        ]
        return turn.say("opinions.gloss", words=turn.listed(dict.fromkeys([*meanings, verdict])))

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
