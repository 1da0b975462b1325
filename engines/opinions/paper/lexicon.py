"""The content words of one language's reviews, and which of them carry an opinion."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.features import Features
from engines.opinions.index import only_tokens
from engines.opinions.paper.topic_classifier import TopicClassifier
from engines.opinions.polarity import Floats, Polarity, log_count_ratios, uses_by_sign
from engines.text.tokens import Corpus, Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.text.wordlists import FUNCTION_WORDS, PRONOUNS
from engines.themes.naming import telling_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# English titles are quoted in every language, and other analysers take their small words for nouns.
_EMPTY_WORDS = FUNCTION_WORDS["en"] | PRONOUNS["en"] | PRONOUNS["de"] - {"man"} | {"無い", "jeder", "one"}
_CERTAINTY = 2.5  # standard errors by which an opinion word must lean
_ENOUGH_FOR_CERTAINTY = 2000  # rated reviews; fewer could prove nothing, and are held to less
_LEAST_LEANING = (0.5, 1.0)  # in log odds, for an adjective and for any other word
_NOUNS_A_TOPIC = 20
_HEADLINE_SHARE = 0.04  # of a word's uses, that must be in first lines
_LIGHTEST = (0.05, 0.5)  # the share of the words that lean which are dropped, likewise


@dataclass(frozen=True)
class Lexicon(Vocabulary):
    spellings: list[str]
    uses: Floats  # in how many reviews
    nouns: NDArray[np.bool_]
    sides: NDArray[np.int8]  # a Polarity; neutral unless it is an opinion word
    strengths: Floats  # equation 14 for its side, without the query term
    topic_nouns: list[list[int]]  # each topic's telling nouns

    def presence(self, texts: Corpus) -> csr_array:
        """Which texts use each word."""
        mapping = [self.numbers.get(token.lemma, -1) if _is_word(token) else -1 for token in texts.types]
        return texts.counts(np.array(mapping, np.int32), len(self)).sign()


def build_lexicon(
    texts: Corpus, signs: Floats, topics: TopicClassifier, classifier: Classifier | None, lang: str
) -> Lexicon:
    words, mapping = texts.vocabulary(lambda token: token.lemma if _is_word(token) else None, 2)
    presence = texts.counts(mapping, len(words)).sign()
    uses = presence.sum(axis=0)
    frequencies = np.bincount(texts.ids, minlength=len(texts.types))

    def mostly(test: Callable[[Token], bool]) -> NDArray[np.bool_]:
        votes = np.where([test(token) for token in texts.types], frequencies, -frequencies)
        return np.bincount(mapping + 1, votes, minlength=len(words) + 1)[1:] > 0

    in_topics = np.array([topics.numbers.get(word, -1) for word in words], np.intp)
    describing = mostly(_describes)
    sides = np.full(len(words), Polarity.NEUTRAL, np.int8)
    if classifier and words:
        leanings = _leanings(
            only_tokens(texts, ~Features(texts, lang).negated).counts(mapping, len(words)).sign(),
            signs,
            describing,
        )
        leanings[(in_topics < 0) | mostly(lambda token: token.pos is Pos.PROPER)] = 0
        leanings *= _in_headlines(texts, mapping, signs, leanings, uses)
        chosen = _weightiest(leanings * classifier.word_weights(words) * np.log(uses), describing)
        sides[chosen] = np.where(leanings[chosen] > 0, Polarity.POSITIVE, Polarity.NEGATIVE)
    is_opinion = sides != Polarity.NEUTRAL
    spellings = texts.spellings(mapping, len(words))
    if lang == "en":  # people write "overrated" and "disgusting", hardly ever their lemmas
        as_written = replace(
            texts, types=[token._replace(base=token.surface.lower()) for token in texts.types]
        )
        spellings = np.where(is_opinion, as_written.spellings(mapping, len(words)), spellings).tolist()
    nouns = mostly(lambda token: token.pos in (Pos.NOUN, Pos.PROPER)) & ~is_opinion & ~describing
    strengths = topics.strengths[(sides == Polarity.NEGATIVE).astype(np.intp), in_topics]
    ranked = telling_words(topics.beta, len(topics))
    noun_numbers = {int(in_topics[word]): int(word) for word in np.flatnonzero(nouns)}
    topic_nouns = [[noun_numbers[p] for p in row if p in noun_numbers][:_NOUNS_A_TOPIC] for row in ranked]
    return Lexicon(words, spellings, uses, nouns, sides, strengths, topic_nouns)


def _describes(token: Token) -> bool:
    return token.pos in (Pos.ADJECTIVE, Pos.ADJECTIVAL_NOUN) or token.detail.endswith("形状詞可能")


def _is_word(token: Token) -> bool:
    is_stray_letter = len(token.lemma) == 1 and token.lemma < "㐀"
    is_meaningful = token.is_content or _describes(token)
    return is_meaningful and not is_stray_letter and token.lemma not in _EMPTY_WORDS


def _leanings(presence: csr_array, signs: Floats, describing: NDArray[np.bool_]) -> Floats:
    """+1 or -1 for a word that leans far, and further than chance would take it; else 0."""
    ratios = log_count_ratios(presence, signs)
    positive, negative = uses_by_sign(presence, signs)
    certainty = _CERTAINTY * _evidence(signs) ** 0.4
    least = np.maximum(
        np.where(describing, *_LEAST_LEANING), certainty * np.sqrt(1 / positive + 1 / negative)
    )
    leanings: Floats = np.sign(ratios) * (np.abs(ratios) > least)
    return leanings


def _in_headlines(
    texts: Corpus, mapping: NDArray[np.int32], signs: Floats, leanings: Floats, uses: Floats
) -> NDArray[np.bool_]:
    """People sum up in their first line, with "dull" and never with "apparently", though both lean alike."""
    lines, firsts = texts.by_line()
    headlines = lines.select(firsts[:-1].tolist()).counts(mapping, len(uses)).sign()
    agreeing = np.where(leanings > 0, *uses_by_sign(headlines, signs)) - 1
    enough: NDArray[np.bool_] = agreeing >= np.floor(_evidence(signs) * (1 + _HEADLINE_SHARE * uses))
    return enough


def _evidence(signs: Floats) -> float:
    return min(1, int(np.count_nonzero(signs)) / _ENOUGH_FOR_CERTAINTY)


def _weightiest(weights: Floats, describing: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A word may lean only by its company, as a genre's name does; the classifier gives it little weight."""
    leaning = weights > 0
    if not leaning.any():
        return leaning
    return leaning & (weights >= np.where(describing, *np.quantile(weights[leaning], _LIGHTEST)))
