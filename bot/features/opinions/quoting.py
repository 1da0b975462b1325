"""Reviewers' sentences that the member can read, and that still say what the reviewer said."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.wording import language_name, quoted
from bot.library.opinions import as_review
from engines.opinions import Polarity, Quote, opinion_phrases, passage, points_made
from engines.opinions.names import is_name
from engines.text.analyser import analyse
from engines.text.folding import name_key
from storage.rows import Work

_OWN_LANGUAGE_GAIN = 1.0  # in a quotation's merit, as is the next
_SAME_REVIEW_COST = 0.5
_SHORTLIST = 12  # passages that are read to choose one
_HARDEST = 1.2  # the difficulty beyond which a translation is hardly ever sure
_TRIES = 2  # translations for one quotation
_TRIES_A_REPLY = 7
# By the review's language. The word lists vouch for these translations, but Japanese still garbles easily.
_LEAST_MARGIN = {"ja": 0.4, "en": -0.4, "de": -0.8}
_STEM = 6  # letters; words that start alike are shown once
_WORDS = 4  # of opinion, where no sentence can be quoted


class Quotation(NamedTuple):
    quote: Quote
    review: Work
    text: str  # as shown, with its translation and credit


class Quoter:
    """Chooses the quotations of one reply. They may name no one but `names` and their review's item."""

    def __init__(self, interpreter: Interpreter, names: Iterable[str] = ()) -> None:
        self._interpreter, self._turn = interpreter, interpreter.turn
        self._names = name_key(" ".join(names))
        self._shown: list[Quote] = []
        self._refused: set[tuple[int, tuple[int, int]]] = set()
        self._stems: set[str] = set()  # of the words shown
        self._tries_left = _TRIES_A_REPLY

    @property
    def reviews_shown(self) -> set[int]:
        return {quote.review for quote in self._shown}

    def best(self, quotes: Sequence[Quote]) -> Quotation | None:
        """The best that is in the member's language or translates surely, and has not been shown."""
        tries = _TRIES
        for quote, review, original in self._shortlist(quotes):
            translated = None
            if quote.lang != self._turn.lang:
                if not (tries and self._tries_left):
                    continue
                tries, self._tries_left = tries - 1, self._tries_left - 1
                translated = self.translation(original, review)
            if translated or quote.lang == self._turn.lang:
                self._shown.append(quote)
                return Quotation(quote, review, self.worded(original, translated, review, quote.is_whole))
            self._refused.add((quote.review, quote.span))
        return None

    def _shortlist(self, quotes: Sequence[Quote]) -> list[tuple[Quote, Work, str]]:
        lang, shown = self._turn.lang, self.reviews_shown
        merits = {
            quote: quote.merit
            + _OWN_LANGUAGE_GAIN * (quote.lang == lang)
            - _SAME_REVIEW_COST * (quote.review in shown)
            for quote in {(quote.review, quote.span): quote for quote in reversed(quotes)}.values()
            if quote.merit and self._is_new(quote) and (quote.lang == lang or self._tries_left)
        }
        best = sorted(merits, key=lambda quote: -merits[quote])[:_SHORTLIST]
        works, read = self._turn.library.catalogue.works_by_id(quote.review for quote in best), []
        for quote in best:
            review = works[quote.review]
            original = passage(as_review(review).whole, *quote.span)
            difficulty = self._interpreter.difficulty(original, quote.lang) if quote.lang != lang else 0
            merits[quote] -= difficulty
            if difficulty < _HARDEST and not self._names_another(original, quote.lang, review):
                read.append((quote, review, original))
            else:
                self._refused.add((quote.review, quote.span))
        return sorted(read, key=lambda entry: -merits[entry[0]])

    def _is_new(self, quote: Quote) -> bool:
        first, end = quote.span
        return (quote.review, quote.span) not in self._refused and not any(
            other.review == quote.review and first < other.span[1] and other.span[0] < end
            for other in self._shown
        )

    def _names_another(self, text: str, lang: str, review: Work) -> bool:
        """Such a sentence may judge another work or its maker."""
        known = self._names + name_key(review.creator)
        names = (token.surface.removesuffix("'s") for token in analyse(text, lang) if is_name(token, lang))
        return any(name_key(name) not in known for name in names)

    def translation(self, original: str, review: Work) -> str | None:
        """None unless it lost nothing, and the word lists find the same praise and blame in both versions."""
        translation = self._interpreter.passage(original, review.lang)
        if translation is None or not translation.reliable:
            return None
        made = points_made(original, review.lang)
        least = _LEAST_MARGIN[review.lang] if made else 0
        is_sure = all(not sentence.faulty and sentence.margin >= least for sentence in translation.sentences)
        return (
            translation.text if is_sure and made == points_made(translation.text, translation.lang) else None
        )

    def in_words(self, quotes: Sequence[Quote]) -> str:
        """The reviewers' words of opinion in the member's language, each with its original; or nothing."""
        turn, quotes, said = self._turn, quotes[:_SHORTLIST], list[str]()
        works = turn.library.catalogue.works_by_id(quote.review for quote in quotes)
        for quote in quotes:
            if len(said) == _WORDS:
                break
            text = passage(as_review(works[quote.review]).whole, *quote.span)
            if self._names_another(text, quote.lang, works[quote.review]):
                continue
            for phrase in opinion_phrases(text, quote.lang, quote.subject):
                meaning = self._meaning(phrase, quote.lang) if len(said) < _WORDS else None
                if meaning and meaning.lower()[:_STEM] not in self._stems:
                    self._stems.add(meaning.lower()[:_STEM])
                    wording = "opinions.quoted" if quote.lang == turn.lang else "opinions.glossed"
                    said.append(turn.say(wording, term=meaning, original=phrase))
        return turn.say("opinions.in_words", words=turn.listed(said)) if said else ""

    def _meaning(self, phrase: str, lang: str) -> str | None:
        """The first that makes the same point by the word lists, or else takes the same side."""
        if lang == self._turn.lang:
            return phrase
        made = points_made(phrase, lang)
        head = next((token.base for token in analyse(phrase, lang) if token.is_content), phrase)
        for term in dict.fromkeys((head, phrase)) if made else ():
            found = {
                word: points_made(word, self._turn.lang) for word in self._interpreter.meanings(term, lang)
            }
            if alike := [word for word in found if _sides(found[word]) == _sides(made)]:
                return max(alike, key=lambda word: found[word] == made)
        return None

    def worded(self, original: str, translated: str | None, review: Work, is_whole: bool = True) -> str:
        turn, edge = self._turn, "" if is_whole else "…"
        said = quoted(turn, f"{edge}{original}{edge}")
        if translated:
            said = turn.say("opinions.translated", translated=quoted(turn, translated), original=said)
        elif review.lang != turn.lang:
            said = turn.say("opinions.untranslated", original=said, language=language_name(turn, review.lang))
        return f"{said} — {review.credit}" if review.credit else said


def _sides(made: set[tuple[str, Polarity]]) -> set[Polarity]:
    return {side for _, side in made}
