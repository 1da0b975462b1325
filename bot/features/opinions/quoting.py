"""Reviewers' sentences that the member can read, and that still say what the reviewer said."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.wording import language_name, point_name, quoted
from bot.library.opinions import as_review
from engines.opinions import GENERAL, Polarity, Quote, opinion_phrases, passage, points, points_made
from engines.opinions.names import is_name
from engines.text.analyser import analyse
from engines.text.folding import name_key
from storage.rows import Work

_OWN_LANGUAGE_GAIN = 1.0  # in a quotation's merit, as is the next
_SAME_REVIEW_COST = 0.5
_SHORTLIST = 12  # passages that are read to choose one
_HARDEST = 1.4  # the difficulty beyond which a translation is hardly ever sure
_TRIES = 2  # translations for one quotation
_TRIES_A_REPLY = 7
# By the review's language. The word lists vouch for these translations, but Japanese still garbles easily.
_LEAST_MARGIN = {"ja": 0.4, "en": -0.4, "de": -1.8}
_CLAUSE_MARGIN = -0.6  # a clause has lost its context, and garbles more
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
                translated = self.translation(original, review, quote.is_whole)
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
        read = list(self._read(best))
        for quote, _, original in read:
            difficulty = self._interpreter.difficulty(original, quote.lang) if quote.lang != lang else 0
            merits[quote] -= difficulty
            if difficulty >= _HARDEST:
                self._refused.add((quote.review, quote.span))
        return sorted(
            (entry for entry in read if self._is_new(entry[0])), key=lambda entry: -merits[entry[0]]
        )

    def _read(self, quotes: Sequence[Quote]) -> Iterator[tuple[Quote, Work, str]]:
        """Those that name no stranger. Such a sentence may judge another work or its maker."""
        works = self._turn.library.catalogue.works_by_id(quote.review for quote in quotes)
        for quote in quotes:
            review = works[quote.review]
            text, known = (
                passage(as_review(review).whole, *quote.span),
                self._names + name_key(review.creator),
            )
            names = (token.surface for token in analyse(text, quote.lang) if is_name(token, quote.lang))
            if all(name_key(name.removesuffix("'s")) in known for name in names):
                yield quote, review, text

    def _is_new(self, quote: Quote) -> bool:
        first, end = quote.span
        return (quote.review, quote.span) not in self._refused and not any(
            other.review == quote.review and first < other.span[1] and other.span[0] < end
            for other in self._shown
        )

    def translation(self, original: str, review: Work, is_whole: bool = True) -> str | None:
        """None unless it lost nothing, and the word lists find the same praise and blame in both versions."""
        translation = self._interpreter.passage(original, review.lang)
        if translation is None or not translation.reliable:
            return None
        made = points_made(original, review.lang)
        least = _LEAST_MARGIN[review.lang] if made else 0
        least = least if is_whole else max(least, _CLAUSE_MARGIN)
        is_sure = all(not sentence.faulty and sentence.margin >= least for sentence in translation.sentences)
        return (
            translation.text if is_sure and made == points_made(translation.text, translation.lang) else None
        )

    def in_words(self, quotes: Sequence[Quote], topic: str = GENERAL) -> str:
        """What these say beyond `topic`, by name, then their words of opinion in the member's language."""
        turn, read = self._turn, {quote: text for quote, _, text in self._read(quotes[:_SHORTLIST])}
        made = [point for point in points(list(read)) if point.subject != topic][:_WORDS]
        listed = {
            "opinions.points": [point_name(turn, point.subject, point.side) for point in made],
            "opinions.in_words": list(islice(self._words(read), _WORDS)),
        }
        return "\n".join(turn.say(key, words=turn.listed(words)) for key, words in listed.items() if words)

    def _words(self, read: Mapping[Quote, str]) -> Iterator[str]:
        for quote, text in read.items():
            wording = "opinions.quoted" if quote.lang == self._turn.lang else "opinions.glossed"
            for phrase in opinion_phrases(text, quote.lang, quote.subject):
                original, meaning = self._gloss(phrase, quote.lang)
                if meaning and meaning.lower()[:_STEM] not in self._stems:
                    self._stems.add(meaning.lower()[:_STEM])
                    yield self._turn.say(wording, term=meaning, original=original)

    def _gloss(self, phrase: str, lang: str) -> tuple[str, str]:
        """The phrase or its headword, and a meaning that makes the same point or takes the same side."""
        if lang == self._turn.lang:
            return phrase, phrase
        made = points_made(phrase, lang)
        head = next((token.base for token in analyse(phrase, lang) if points_made(token.base, lang)), phrase)
        for term in dict.fromkeys((head, phrase)) if made else ():
            meanings = self._interpreter.meanings(term, lang)
            found = {word: points_made(word, self._turn.lang) for word in meanings}
            if alike := [word for word in found if _sides(found[word]) == _sides(made)]:
                return term, max(alike, key=lambda word: found[word] == made)
        return phrase, ""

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
