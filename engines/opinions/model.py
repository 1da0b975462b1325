"""What is learnt from the reviews, one `Reviews` a language."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engines.opinions.classifier import Classifier
from engines.opinions.index import PhraseIndex
from engines.opinions.lexicon import Lexicon
from engines.opinions.polarity import Clue, Polarity, polarities_of
from engines.opinions.topic_classifier import TopicClassifier
from engines.text.analyser import analyse, analyse_corpus
from engines.text.script import detect_language
from engines.text.tokens import Pos

LANGUAGES = ("ja", "en", "de")
_LANGUAGE_SAMPLE = 300


@dataclass(frozen=True)
class Reviews:
    ids: NDArray[np.int64]
    polarities: NDArray[np.int8]  # by the rating where there is one, else by the classifier
    index: PhraseIndex
    lexicon: Lexicon
    presence: csr_array  # reviews × the lexicon's words
    topics: TopicClassifier
    topic_nouns: list[list[int]]  # each topic's telling nouns, as the lexicon numbers them
    classifier: Classifier | None  # None where too few reviews are rated


class Verdict(NamedTuple):
    probability: float  # of being positive
    polarity: Polarity
    clues: list[Clue]  # strongest first
    informed: bool = True  # some word of the text is known


@dataclass(frozen=True)
class OpinionModel:
    languages: dict[str, Reviews]

    def judge(self, text: str, lang: str, paper: bool = False) -> Verdict | None:
        """None where the language has no classifier."""
        reviews = self.languages.get(lang)
        if reviews is None or reviews.classifier is None:
            return None
        classifier = reviews.topics if paper else reviews.classifier
        corpus = analyse_corpus([text], lang)
        clues = sorted(dict.fromkeys(classifier.clues(corpus)), key=lambda clue: -abs(clue.weight))
        # With no word to go on, stray letters and the corpus's bias would decide.
        if not clues and not any(
            t.lemma.isalpha() and t.lemma in reviews.topics.numbers for t in corpus.types
        ):
            return Verdict(0.5, Polarity.NEUTRAL, [], informed=False)
        probability = float(classifier.probabilities(corpus)[0])
        return Verdict(probability, Polarity(int(polarities_of(probability))), clues)

    def positive_probability(self, text: str, lang: str) -> float | None:
        verdict = self.judge(text, lang)
        return verdict.probability if verdict else None

    def language_of(self, text: str) -> str:
        """A few German words may have no article or umlaut to tell by, so the reviews' words have a say."""
        lang = detect_language(text)
        if lang != "en" or not {"en", "de"} <= self.languages.keys():
            return lang
        words = [
            token.surface.lower()
            for token in analyse(text[:_LANGUAGE_SAMPLE], lang)
            if token.pos is not Pos.BREAK
        ]
        english, german = (self.languages[candidate].index for candidate in ("en", "de"))
        known = [
            word for word in words if word.isalpha() and (word in english.numbers or word in german.numbers)
        ]
        return "de" if sum(math.log(german.share(word) / english.share(word)) for word in known) > 1 else "en"
