"""Building an index, and taking a few more works into one."""

from __future__ import annotations

import hashlib
import heapq
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engines.search import settings
from engines.search.model import (
    GONE,
    Analyse,
    Directions,
    Document,
    Encode,
    Floats,
    Index,
    Meaning,
    Postings,
    Topics,
)
from engines.search.needs import needs, tones
from engines.search.paraphrases import fit_paraphrases
from engines.search.reading import Reading, numbered
from engines.search.tones import measure_tones
from engines.text.analyser import analyse_corpus
from engines.text.folding import name_key
from engines.text.legible import familiar, spelling
from engines.text.tokens import Pos, offsets_of
from engines.text.vocabulary import Vocabulary
from engines.themes import embed_themes
from engines.vectors import document_frequencies, idf, unit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FIRST_LETTERS = 3  # tell apart an author's works of one title
_LONGEST_LINES, _TELLING_LETTERS = 3, 60  # lines with fewer letters than this may be equal by chance
_WORKS_A_TOPIC = 3  # a small index gets fewer topics, or each would be one work
_FEWEST_TOPICS = 8  # fewer would be noise
_RIDGE = 0.01  # of the mean variance; keeps whitening from magnifying directions that hold nothing


def fit(
    documents: Sequence[Document],
    lang: str,
    encode: Encode | None = None,
    analyse: Analyse = analyse_corpus,
    seed: int = 0,
) -> Index:
    """An index of documents in one language. `encode` gives texts' unit vectors, (texts, dimensions)."""
    if not documents:
        raise ValueError("There are no documents to index.")
    reading = Reading.of(documents, lang, analyse)
    vocabulary, is_name, frequencies = _vocabulary(reading)
    common = min(len(vocabulary), settings.COMMON_WORDS)
    counts, weights = reading.counts(vocabulary), idf(frequencies, len(documents))
    mean_length = float(counts.body.sum()) / len(documents)
    tf_idf = counts.tf_idf(subject_weights(weights, is_name))[:, :common]
    spellings = reading.bodies.spellings(numbered(reading.bodies, vocabulary), len(vocabulary))
    index = Index(
        lang,
        *_identities(documents),
        counts.body.sum(axis=1),
        vocabulary,
        [spelt or word for spelt, word in zip(spellings[:common], vocabulary.words, strict=False)],
        is_name,
        weights,
        mean_length,
        _postings(counts.at_length(mean_length)),
        _postings(counts.label),
        _fit_topics(tf_idf, frequencies[:common], seed),
        _fit_meaning(reading, tf_idf, vocabulary.words[:common], encode) if encode and common else None,
        tones=np.zeros(0),
    )
    return replace(index, tones=measure_tones(index))


def fold(
    index: Index,
    documents: Sequence[Document],
    encode: Encode | None = None,
    analyse: Analyse = analyse_corpus,
) -> Index:
    """The index with these documents too, each in place of any with its id. Nothing is learnt from them."""
    reading = Reading.of(documents, index.lang, analyse)
    new_words = [word for word in reading.words() if word not in index.vocabulary.numbers]
    vocabulary = Vocabulary(index.vocabulary.words + new_words)
    weights = np.concatenate([index.idf, idf(np.ones(len(new_words)), len(index))])
    is_name = np.concatenate([index.is_name, np.zeros(len(new_words), bool)])
    counts = reading.counts(vocabulary)
    tf_idf = counts.tf_idf(subject_weights(weights, is_name))[:, : len(index.spellings)]
    topics, meaning = index.topics, index.meaning
    if meaning:
        meaning = replace(meaning, works=meaning.works.plus(meanings_of(meaning, reading, tf_idf, encode)))
    ids, authors, editions = _identities(documents)
    index = replace(
        index,
        ids=np.concatenate([np.where(np.isin(index.ids, ids), GONE, index.ids), ids]),
        authors=np.concatenate([index.authors, authors]),
        editions=np.concatenate([index.editions, editions]),
        lengths=np.concatenate([index.lengths, counts.body.sum(axis=1)]),
        vocabulary=vocabulary,
        is_name=is_name,
        idf=weights,
        postings=_with_rows(index.postings, counts.at_length(index.mean_length), len(index)),
        labels=_with_rows(index.labels, counts.label, len(index)),
        topics=replace(topics, works=topics.works.plus(topics_of(topics, tf_idf))),
        meaning=meaning,
    )
    return replace(index, tones=measure_tones(index))


def subject_weights(weights: Floats, is_name: NDArray[np.bool_]) -> Floats:
    return np.where(is_name, settings.NAME_WEIGHT * weights, weights)


def topics_of(topics: Topics, tf_idf: csr_array) -> Floats:
    used = np.unique(tf_idf.indices)
    return np.asarray(unit(tf_idf[:, used] @ topics.words[used].astype(np.float32)) - topics.centre)


def meanings_of(meaning: Meaning, reading: Reading, tf_idf: csr_array, encode: Encode | None) -> Floats:
    return _joined(_parts(meaning, reading, tf_idf, encode), meaning.part_centres)


def edition_of(document: Document) -> tuple[int, int]:
    """Editions of a work share its author, and its title and first letters or else its longest lines."""
    text = (document.text or document.summary)[: settings.LONGEST_READ]
    by_title = f"{name_key(document.title)}\n{name_key(text[:_TELLING_LETTERS])[:_FIRST_LETTERS]}"
    longest = heapq.nlargest(_LONGEST_LINES, set(text.split("\n")), key=lambda line: (len(line), line))
    by_lines = "".join(sorted(name_key(line[: 4 * _TELLING_LETTERS]) for line in longest))
    by_lines += by_title if len(by_lines) < _TELLING_LETTERS else ""
    return _digest(document.author + by_title), _digest(document.author + by_lines)


def author_code(author: str) -> int:
    return _digest(name_key(author)) if author else 0


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _identities(
    documents: Sequence[Document],
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    codes = {author: author_code(author) for author in {one.author for one in documents}}
    ids = np.array([one.id for one in documents], np.int64)
    authors = np.array([codes[one.author] for one in documents], np.int64)
    return ids, authors, np.array([edition_of(one) for one in documents], np.int64)


def _vocabulary(reading: Reading) -> tuple[Vocabulary, NDArray[np.bool_], NDArray[np.int32]]:
    """The words, commonest first; which are only ever names; and in how many documents each is."""
    words = reading.words()
    counts = reading.counts(Vocabulary(words))
    frequencies = document_frequencies(counts.body + counts.heading)
    plain = {spelling(token) for token in reading.types if token.pos is not Pos.PROPER}
    is_name = np.array([word not in plain for word in words], bool)
    order = np.argsort(-frequencies / (1 + is_name), kind="stable")
    return Vocabulary([words[word] for word in order]), is_name[order], frequencies[order]


def _affordable(dimensions: int, tf_idf: csr_array) -> int:
    return dimensions // 2 if tf_idf.shape[0] > settings.LARGE_INDEX else dimensions


def _fit_topics(tf_idf: csr_array, frequencies: NDArray[np.int32], seed: int) -> Topics:
    sample = tf_idf[:: tf_idf.shape[0] // settings.MOST_TOPIC_WORKS + 1]
    shared = np.flatnonzero(frequencies >= settings.LEAST_TOPIC_WORKS)
    dimensions = min(
        _affordable(settings.TOPIC_DIMENSIONS, tf_idf), sample.shape[0] // _WORKS_A_TOPIC, len(shared)
    )
    dimensions = dimensions if dimensions >= _FEWEST_TOPICS else 0
    words = np.zeros((tf_idf.shape[1], dimensions), np.float16)
    if dimensions:
        from sklearn.utils.extmath import randomized_svd

        words[shared] = randomized_svd(sample[:, shared], dimensions, n_iter=4, random_state=seed)[2].T
    places = unit(tf_idf @ words.astype(np.float32))
    centre = places.mean(axis=0)
    return Topics(words, centre, Directions.of(places - centre))


def _fit_meaning(reading: Reading, tf_idf: csr_array, words: list[str], encode: Encode) -> Meaning:
    vectors = encode([familiar(word) for word in words])
    centre = vectors.mean(axis=0)
    variances, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / len(vectors))
    kept = slice(-_affordable(settings.WORD_DIMENSIONS, tf_idf), None)
    floor = _RIDGE * max(variances.mean(), 1 / len(centre) ** 2)
    projection = (axes[:, kept] * (variances[kept].clip(0) + floor) ** -settings.WHITENING).astype(np.float32)
    affordable = (size for size in settings.ALLOWANCES if size * len(reading.bodies) <= settings.TOKEN_BUDGET)
    nothing = np.zeros((0, projection.shape[1]), np.float32)
    meaning = Meaning(
        centre,
        projection,
        unit((vectors - centre) @ projection),
        nothing,
        Directions.of(nothing),
        embed_themes(encode).astype(np.float32),
        fit_paraphrases(encode),
        unit((encode([need.says for need in needs()]) - centre) @ projection),
        unit((encode([tone.says for tone in tones().values()]) - centre) @ projection),
        next(affordable, 0),
    )
    parts = _parts(meaning, reading, tf_idf, encode if len(reading.bodies) <= settings.MOST_LABELS else None)
    # A few works have no mean to speak of, so it is drawn towards zero.
    centres = np.array([part.sum(axis=0) / (len(part) + 1) for part in parts])
    return replace(meaning, part_centres=centres, works=Directions.of(_joined(parts, centres)))


def _parts(meaning: Meaning, reading: Reading, tf_idf: csr_array, encode: Encode | None) -> list[Floats]:
    """The documents' words, passages and labels as vectors; zero for what is not encoded."""
    words = unit(tf_idf @ meaning.words)
    passages = labels = np.zeros_like(words)
    if encode and meaning.allowance:
        passages = meaning.place(reading.encoded_passages(encode, meaning.allowance))
    if encode:
        has_label = np.diff(reading.labels.offsets) > 2  # more than the ends of its two lines
        labels = meaning.place(reading.encoded_labels(encode)) * has_label[:, None]
    return [words, passages, labels]


def _joined(parts: list[Floats], centres: Floats) -> Floats:
    joined = np.zeros_like(parts[0])
    for part, centre, weight in zip(parts, centres, settings.PARTS, strict=True):
        joined += weight * unit(part - centre) * part.any(axis=1, keepdims=True)
    return joined


def _postings(counts: csr_array) -> Postings:
    by_word = counts.tocsc()
    starts, rows = by_word.indptr.astype(np.int64), by_word.indices.astype(np.int32)
    return Postings(starts, rows, Postings.packed(by_word.data))


def _with_rows(postings: Postings, counts: csr_array, first_row: int) -> Postings:
    by_word = counts.tocsc()
    added = np.diff(by_word.indptr)
    held = np.pad(np.diff(postings.starts), (0, len(added) + 1 - len(postings.starts)))
    places = np.repeat(np.cumsum(held), added)
    return Postings(
        offsets_of(held + added),
        np.insert(postings.rows, places, by_word.indices + first_row),
        np.insert(postings.counts, places, Postings.packed(by_word.data)),
    )
