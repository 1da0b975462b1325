"""The classifier of short texts, where one negation or "but" decides.

Three witnesses each judge what a text asserts and what it only concedes: the word lists, the catalogue's own
classifier, and a linear reading of the encoder's vector. Logistic regression on the model-written sentences
in `language/` learns how far to believe each, so a classifier learnt from few reviews gets little say.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier
from engines.opinions.polarity import Floats, fit_logistic, sigmoid
from engines.opinions.remarks import LANGUAGE_FILES, Remarks, read_remarks
from engines.text.analyser import analyse_corpus
from engines.text.legible import legible
from engines.text.tokens import Corpus, Pos

Encode = Callable[[Sequence[str]], NDArray[np.float32]]  # texts to unit vectors

LANGUAGES = ("ja", "en", "de")
_SIGNS = {"+": 1.0, "0": 0.0, "-": -1.0}
_VECTOR_RIDGE = 2.0
_HEADLINE_WEIGHT = 0.5  # beside an example's 1: a review's stars do not always fit its headline
_WITNESS_RIDGE = 3.0
_SUBJECTIVITY_RIDGE = 0.1
_FOLDS = 8  # so that the jury hears the encoder on sentences that it has not learnt
_SHORT = 25  # words, up to which this classifier decides alone
_LONG = 50  # and from which it has its least say
_WORDS_A_LINE = 15  # a text with a headline is a whole review, however short
_TOKENS_A_WORD = {"ja": 1.4, "en": 1.0, "de": 1.0}
_WORTH_IN_REVIEWS = 150  # on long texts it is as good as a classifier learnt from this many
_ENCODED_TOKENS = 128  # the encoder reads no further


@dataclass(frozen=True)
class Utterances:
    """Texts of one language, each parted into what it asserts and what it concedes."""

    corpus: Corpus
    lang: str

    @cached_property
    def remarks(self) -> list[Remarks]:
        return [read_remarks(self.corpus.tokens(row), self.lang) for row in range(len(self.corpus))]

    @cached_property
    def parts(self) -> Corpus:
        """Three rows a text: the whole, the asserted and the conceded."""
        rows = []
        for row, found in enumerate(self.remarks):
            ids = self.corpus.row(row)
            conceded = np.zeros(len(ids), bool)
            for first, end in found.conceded:
                conceded[first:end] = True
            rows += [ids, ids[~conceded], ids[conceded]]
        return Corpus.of_rows(self.corpus.types, rows)

    def vectors(self, encode: Encode) -> Floats:
        """(texts, 3, dimensions), and zero for a part without a word."""
        joiner, texts = "" if self.lang == "ja" else " ", []
        for row in range(len(self.parts)):
            tokens = [
                token for token in self.parts.tokens(row)[:_ENCODED_TOKENS] if token.pos is not Pos.BREAK
            ]
            text = joiner.join(token.surface for token in tokens)
            texts.append(legible(text) if any(map(str.isalpha, text)) else "")
        distinct = sorted({*texts})
        encoded = dict(zip(distinct, encode(distinct), strict=True))
        rows = [encoded[text] if text else 0 * encoded[text] for text in texts]
        return np.reshape(rows, (len(self.corpus), 3, -1))

    def testimony(self, classifier: Classifier | None) -> Floats:
        """(texts, 9): the classifier on each of the three parts, then the word lists."""
        evidence = classifier.evidence(self.parts) if classifier else np.zeros(len(self.parts))
        return np.column_stack([np.arcsinh(evidence).reshape(-1, 3), [*map(_by_the_lists, self.remarks)]])


def _by_the_lists(found: Remarks) -> list[float]:
    asserted = [remark.weight for remark in found.remarks if not remark.conceded]
    conceded = np.tanh(sum(remark.weight for remark in found.remarks if remark.conceded))
    return [
        np.arcsinh(sum(asserted)),
        asserted[-1] if asserted else 0,
        conceded,
        0 if asserted else conceded,  # "lovely cover, but…" is blame, whatever follows
        min(found.bare_negations, 1),
        bool(found.conceded),
    ]


@dataclass(frozen=True)
class Jury:
    """Two logistic regressions over the witnesses, each with its bias last."""

    polarity: Floats  # is it praise?
    subjectivity: Floats  # is it an opinion at all?

    def probabilities(self, testimony: Floats) -> Floats:
        """P(positive), drawn towards one half as far as the text seems to hold no opinion."""
        logits = testimony @ self.polarity[:-1] + self.polarity[-1]
        opinion = sigmoid(_strengths(testimony, logits) @ self.subjectivity[:-1] + self.subjectivity[-1])
        return 0.5 + (sigmoid(logits) - 0.5) * opinion


def _strengths(testimony: Floats, logits: Floats) -> Floats:
    return np.column_stack([np.abs(testimony[:, :-1]), testimony[:, -1], np.abs(logits)])


@dataclass(frozen=True)
class OneLiners:
    """One classifier for all the languages. Its last two fields need an encoder at fitting."""

    plain: Jury
    with_encoder: Jury | None
    directions: Floats | None  # (dimensions, 2): towards praise, and towards holding no opinion

    def probabilities(
        self, texts: Utterances, classifier: Classifier | None, encode: Encode | None
    ) -> Floats:
        """P(positive) of each text. The longer it is, the more the classifier of whole reviews decides."""
        own = self._own_probabilities(texts, classifier, encode)
        if classifier is None:
            return own
        lines = np.diff(texts.corpus.by_line()[1])
        sizes = np.diff(texts.corpus.offsets) / _TOKENS_A_WORD[texts.lang] + _WORDS_A_LINE * (lines - 1)
        least = _WORTH_IN_REVIEWS / (_WORTH_IN_REVIEWS + classifier.size)
        shares = np.interp(sizes, (_SHORT, _LONG), (1, least))
        whole = classifier.evidence(texts.corpus) + classifier.bias
        return sigmoid(shares * np.log(own / (1 - own)) + (1 - shares) * whole)

    def _own_probabilities(
        self, texts: Utterances, classifier: Classifier | None, encode: Encode | None
    ) -> Floats:
        testimony = texts.testimony(classifier)
        if encode is None or self.with_encoder is None or self.directions is None:
            return self.plain.probabilities(testimony)
        return self.with_encoder.probabilities(_joined(testimony, texts.vectors(encode) @ self.directions))


def _joined(testimony: Floats, readings: Floats) -> Floats:
    """With the encoder's praise in each part, and its sense that the whole is no opinion."""
    return np.column_stack([testimony, readings[:, :, 0], readings[:, 0, 1]])


def examples(lang: str) -> tuple[list[str], Floats]:
    """The model-written sentences, and +1, 0 or -1 for each."""
    lines = (LANGUAGE_FILES / f"{lang}.txt").read_text("utf-8").splitlines()
    return [line[2:] for line in lines], np.array([_SIGNS[line[0]] for line in lines])


def fit_one_liners(
    classifiers: Mapping[str, Classifier | None],
    headlines: Sequence[tuple[str, float]],
    encode: Encode | None,
) -> OneLiners:
    """`headlines` are rated reviews' titles with their signs, which teach the catalogue's own words."""
    written = {lang: examples(lang) for lang in LANGUAGES}
    groups = [Utterances(analyse_corpus(texts, lang), lang) for lang, (texts, _) in written.items()]
    signs = np.concatenate([signs for _, signs in written.values()])
    testimony = np.vstack([group.testimony(classifiers.get(group.lang)) for group in groups])
    if encode is None:
        return OneLiners(_fit_jury(testimony, signs), None, None)
    vectors = np.vstack([group.vectors(encode) for group in groups])
    titles = encode([legible(title) for title, _ in headlines]).reshape(-1, vectors.shape[2])
    directions, held_out = _fit_directions(vectors, signs, titles, np.array([sign for _, sign in headlines]))
    return OneLiners(_fit_jury(testimony, signs), _fit_jury(_joined(testimony, held_out), signs), directions)


def _fit_directions(vectors: Floats, signs: Floats, titles: Floats, stars: Floats) -> tuple[Floats, Floats]:
    """Ridge regression, and its readings of each example when fitted without that example's fold."""

    def solve(inputs: Floats, targets: Floats) -> Floats:
        gram = inputs.T.astype(float) @ inputs + _VECTOR_RIDGE * np.eye(inputs.shape[1])
        return np.linalg.solve(gram, inputs.T @ targets)

    def fitted(rows: NDArray[np.bool_]) -> Floats:
        whole, asserted, scale = vectors[rows, 0], vectors[rows, 1], _HEADLINE_WEIGHT**0.5
        praise = solve(
            np.vstack([whole, asserted, scale * titles]),
            np.concatenate([signs[rows], signs[rows], scale * stars]),
        )
        return np.column_stack([praise, solve(whole, signs[rows] == 0)]).astype(np.float32)

    folds, held_out = np.arange(len(signs)) % _FOLDS, np.zeros((len(signs), 3, 2))
    for fold in range(_FOLDS):
        held_out[folds == fold] = vectors[folds == fold] @ fitted(folds != fold)
    return fitted(folds >= 0), held_out


def _fit_jury(testimony: Floats, signs: Floats) -> Jury:
    polarity = fit_logistic(testimony[signs != 0], signs[signs != 0] > 0, _WITNESS_RIDGE, rising=range(2))
    strengths = _strengths(testimony, testimony @ polarity[:-1] + polarity[-1])
    return Jury(polarity, fit_logistic(strengths, signs != 0, _SUBJECTIVITY_RIDGE))
