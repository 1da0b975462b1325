"""The classifier of short texts, where one negation or "but" decides.

Three witnesses each judge what a text asserts and what it only concedes: the word lists, the catalogue's own
classifier, and the encoder, by likeness to the model-written sentences in `language/`. Logistic regression on
those sentences learns how far to believe each, so a classifier learnt from few reviews gets little say.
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
_VECTOR_RIDGE = 0.5
_SHARPNESS = 2.0  # of the Gaussian kernel
_PRAISE_SCALE = 2.0  # brings the encoder's readings to the size of the other witnesses'
_LISTED = 7  # columns of the testimony that come from the word lists; the classifier's follow
_WITNESS_RIDGE = 3.0
_SUBJECTIVITY_RIDGE = 0.1
_FOLDS = 5
_EXAMPLES_A_CLUSTER = 8
_LEFT_TO_REVIEWS = 0.15  # of the say on a short text: that classifier knows how the reviewers write
_SHORT = 25  # words, up to which this classifier has its most say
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
        """Two rows a text: the asserted and the conceded."""
        rows = []
        for row, found in enumerate(self.remarks):
            ids = self.corpus.row(row)
            conceded = np.zeros(len(ids), bool)
            for first, end in found.conceded:
                conceded[first:end] = True
            rows += [ids[~conceded], ids[conceded]]
        return Corpus.of_rows(self.corpus.types, rows)

    def vectors(self, encode: Encode) -> Floats:
        """(texts, 2, dimensions), and zero for a part without a word."""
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
        return np.reshape(rows, (len(self.corpus), 2, -1))

    def testimony(self, classifier: Classifier | None) -> Floats:
        """(texts, witnesses): the word lists and the classifier, each above zero for praise."""
        evidence = classifier.evidence(self.parts) if classifier else np.zeros(len(self.parts))
        listed = np.array([*map(_by_the_lists, self.remarks)])
        return np.column_stack([listed, self.spread(np.arcsinh(evidence).reshape(-1, 2))])

    def spread(self, readings: Floats) -> Floats:
        """A witness's readings of both parts, and again of an asserted part whose negation may fool it."""
        negated = [any(r.negated and not r.conceded for r in found.remarks) for found in self.remarks]
        bare = [found.bare_negations > 0 for found in self.remarks]
        return np.column_stack([readings, readings[:, 0] * negated, readings[:, 0] * bare])


def _by_the_lists(found: Remarks) -> list[float]:
    asserted = [remark.weight for remark in found.remarks if not remark.conceded]
    conceded = np.tanh(sum(remark.weight for remark in found.remarks if remark.conceded))
    return [
        np.arcsinh(sum(weight for weight in asserted if abs(weight) == 1)),
        np.arcsinh(sum(weight for weight in asserted if abs(weight) < 1)),
        asserted[-1] if asserted else 0,
        conceded,
        0 if asserted else conceded,  # "lovely cover, but…" is blame, whatever follows
        bool(found.bare_negations),
        bool(found.conceded),
    ]


@dataclass(frozen=True)
class Jury:
    """Two logistic regressions over the witnesses, each with its bias last."""

    polarity: Floats  # is it praise?
    subjectivity: Floats  # is it an opinion at all?

    def probabilities(self, testimony: Floats, plainness: Floats) -> Floats:
        """P(positive), drawn towards one half as far as the text seems to hold no opinion."""
        logits = testimony @ self.polarity[:-1] + self.polarity[-1]
        signs = _signs_of_opinion(testimony, logits, plainness)
        return 0.5 + (sigmoid(logits) - 0.5) * sigmoid(signs @ self.subjectivity[:-1] + self.subjectivity[-1])


def _signs_of_opinion(testimony: Floats, logits: Floats, plainness: Floats) -> Floats:
    return np.column_stack([testimony[:, :_LISTED] != 0, np.abs(logits), plainness])


@dataclass(frozen=True)
class Precedents:
    """Kernel ridge regression on the encoder's vectors of the examples' parts."""

    vectors: Floats  # (parts, dimensions)
    weights: Floats  # (parts, 2)

    def read(self, vectors: Floats) -> Floats:
        """For each vector along the last axis: its praise, and how far it holds no opinion."""
        readings = _kernel(vectors.reshape(-1, vectors.shape[-1]), self.vectors) @ self.weights
        shaped: Floats = readings.reshape(*vectors.shape[:-1], 2) * vectors.any(axis=-1, keepdims=True)
        return shaped


def _kernel(vectors: Floats, others: Floats) -> Floats:
    kernel: Floats = np.exp(_SHARPNESS * (vectors @ others.T - 1))
    return kernel


@dataclass(frozen=True)
class OneLiners:
    """One classifier for all the languages. Its last two fields need an encoder at fitting."""

    plain: Jury
    with_encoder: Jury | None
    precedents: Precedents | None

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
        shares = np.interp(sizes, (_SHORT, _LONG), (1 - _LEFT_TO_REVIEWS * (1 - least), least))
        whole = classifier.evidence(texts.corpus) + classifier.bias
        return sigmoid(shares * np.log(own / (1 - own)) + (1 - shares) * whole)

    def _own_probabilities(
        self, texts: Utterances, classifier: Classifier | None, encode: Encode | None
    ) -> Floats:
        testimony = texts.testimony(classifier)
        if encode is None or self.with_encoder is None or self.precedents is None:
            return self.plain.probabilities(testimony, np.zeros(len(testimony)))
        readings = self.precedents.read(texts.vectors(encode))
        testimony = np.hstack([testimony, texts.spread(readings[:, :, 0])])
        return self.with_encoder.probabilities(testimony, readings[:, 0, 1])


def examples(lang: str) -> tuple[list[str], Floats]:
    """The model-written sentences, and +1, 0 or -1 for each."""
    lines = (LANGUAGE_FILES / f"{lang}.txt").read_text("utf-8").splitlines()
    return [line[2:] for line in lines], np.array([_SIGNS[line[0]] for line in lines])


def fit_one_liners(classifiers: Mapping[str, Classifier | None], encode: Encode | None) -> OneLiners:
    written = {lang: examples(lang) for lang in LANGUAGES}
    groups = [Utterances(analyse_corpus(texts, lang), lang) for lang, (texts, _) in written.items()]
    signs = np.concatenate([signs for _, signs in written.values()])
    testimony = np.vstack([group.testimony(classifiers.get(group.lang)) for group in groups])
    plain = _fit_jury(testimony, np.zeros(len(signs)), signs)
    if encode is None:
        return OneLiners(plain, None, None)
    vectors = np.vstack([group.vectors(encode) for group in groups])
    # The jury must hear the encoder on unseen sentences, so those that are alike are held out together.
    folds = (vectors[:, 0] @ vectors[::_EXAMPLES_A_CLUSTER, 0].T).argmax(axis=1) % _FOLDS
    held_out = np.zeros((len(signs), 2, 2))
    for fold in range(_FOLDS):
        held_out[folds == fold] = _fit_precedents(vectors[folds != fold], signs[folds != fold]).read(
            vectors[folds == fold]
        )
    by_group = np.split(held_out[:, :, 0], np.cumsum([len(group.corpus) for group in groups])[:-1])
    encoded = np.vstack([group.spread(own) for group, own in zip(groups, by_group, strict=True)])
    jury = _fit_jury(np.hstack([testimony, encoded]), held_out[:, 0, 1], signs)
    return OneLiners(plain, jury, _fit_precedents(vectors, signs))


def _fit_precedents(vectors: Floats, signs: Floats) -> Precedents:
    """What is conceded leans against the verdict, and so is an example of the other side."""
    praise = _PRAISE_SCALE * np.column_stack([signs, -signs])
    targets = np.stack([praise, np.column_stack([signs == 0, signs == 0])], axis=2)
    present = vectors.any(axis=2)
    kernel = _kernel(vectors[present], vectors[present])
    weights = np.linalg.solve(kernel + _VECTOR_RIDGE * np.eye(len(kernel)), targets[present])
    return Precedents(vectors[present].astype(np.float32), weights.astype(np.float32))


def _fit_jury(testimony: Floats, plainness: Floats, signs: Floats) -> Jury:
    polarity = fit_logistic(testimony[signs != 0], signs[signs != 0] > 0, _WITNESS_RIDGE, rising=[_LISTED])
    shown = _signs_of_opinion(testimony, testimony @ polarity[:-1] + polarity[-1], plainness)
    return Jury(polarity, fit_logistic(shown, signs != 0, _SUBJECTIVITY_RIDGE))
