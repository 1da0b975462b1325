"""Documents as counts of words, and as the short texts that the encoder is given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.search import settings
from engines.search.model import Analyse, Document, Encode, Floats
from engines.text.kana import respell
from engines.text.legible import spelling, written
from engines.text.tokens import Corpus, Pos, Token
from engines.text.vocabulary import Vocabulary
from engines.vectors import unit, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SPACE_BEFORE_MARK = re.compile(r" (?=\W)")


class Counts(NamedTuple):
    """Each is (documents, words)."""

    body: csr_array
    heading: csr_array  # the title, tags and summary, already weighted
    label: csr_array  # the title and tags: 1 for each word, less where there are many

    def at_length(self, mean_length: float) -> csr_array:
        """As if every body had that many words."""
        lengths = self.body.sum(axis=1) + settings.SHORTEST_LENGTH
        scaled = self.body.copy()
        factors = (mean_length + settings.SHORTEST_LENGTH) / lengths
        scaled.data *= np.repeat(factors, np.diff(scaled.indptr))
        return scaled + self.heading

    def tf_idf(self, weights: Floats) -> csr_array:
        matrix = self.body + self.heading
        matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
        return unit_rows(matrix)


def readable_body(document: Document) -> str:
    return respell((document.text or document.summary)[: settings.LONGEST_READ])


@dataclass(frozen=True)
class Reading:
    """Some documents, analysed."""

    lang: str
    bodies: Corpus
    labels: Corpus  # a title, then on a second line the tags
    summaries: Corpus  # empty where the summary is the body

    @classmethod
    def of(cls, documents: Sequence[Document], lang: str, analyse: Analyse) -> Reading:
        labels = [f"{respell(one.title)}\n{respell(', '.join(one.tags))}" for one in documents]
        summaries = [respell(one.summary[: settings.LONGEST_READ]) if one.text else "" for one in documents]
        bodies = analyse([readable_body(one) for one in documents], lang)
        return cls(lang, bodies, analyse(labels, lang), analyse(summaries, lang))

    @property
    def types(self) -> list[Token]:
        return [*self.bodies.types, *self.labels.types, *self.summaries.types]

    def words(self) -> list[str]:
        return sorted({word for word in map(spelling, self.types) if word})

    def counts(self, vocabulary: Vocabulary) -> Counts:
        body, label, summary = (
            corpus.counts(numbered(corpus, vocabulary), len(vocabulary))
            for corpus in (self.bodies, self.labels, self.summaries)
        )
        heading = settings.LABEL_WEIGHT * label + settings.SUMMARY_WEIGHT * summary
        sizes = np.diff(label.indptr)
        label.data = np.repeat(sizes, sizes).astype(np.float32) ** -settings.LABEL_DILUTION
        return Counts(body, heading, label)

    def encoded_labels(self, encode: Encode) -> Floats:
        rows = range(len(self.labels))
        return encode([self._written(self.labels.tokens(row)[: settings.LABEL_TOKENS]) for row in rows])

    def encoded_passages(self, encode: Encode, allowance: int) -> Floats:
        """For each document, the mean of its passages."""
        passages = [self._passages(row, allowance) for row in range(len(self.bodies))]
        vectors = encode([text for texts in passages for text in texts])
        return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, passages[:-1])])))

    def _passages(self, row: int, allowance: int) -> list[str]:
        """The title with the summary or the opening, then passages at even steps through the text."""
        size = min(allowance, settings.PASSAGE_TOKENS)
        body, label = self.bodies.row(row), self.labels.tokens(row)
        count = max(1, min(allowance, len(body)) // size)
        runs = [body[number * len(body) // count :][:size].tolist() for number in range(count)]
        passages = [self._written([self.bodies.types[type_id] for type_id in run]) for run in runs]
        if summary := self._written(self.summaries.tokens(row)[: 2 * size]):
            passages = [summary, *passages[1:]]
        title = label[: [token.pos for token in label].index(Pos.BREAK)][: settings.LABEL_TOKENS]
        opening = passages[0] or self._written(label[len(title) :][:size])  # tags, for want of anything else
        return [f"{self._written(title).capitalize()}. {opening}".lstrip(". "), *passages[1:]]

    def _written(self, tokens: list[Token]) -> str:
        tokens = [token for token in tokens if token.pos is not Pos.BREAK]
        if self.lang == "ja":
            return written(tokens)
        text = _SPACE_BEFORE_MARK.sub("", " ".join(token.surface for token in tokens))
        return text.capitalize() if text[:2].isupper() and text[: settings.LABEL_TOKENS].isupper() else text


def numbered(corpus: Corpus, vocabulary: Vocabulary) -> NDArray[np.int32]:
    """The word of each type of token, or -1."""
    numbers = vocabulary.numbers
    return np.array([numbers.get(spelling(token) or "", -1) for token in corpus.types], np.int32)
