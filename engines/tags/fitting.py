"""Training the default tagger. Nothing here is novels by novels, or dense in both words and tags."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from engines.tags.candidates import Candidates
from engines.tags.geometry import DIRECTIONS, Floats, Place, as_place
from engines.tags.regression import PENALTY, TAIL, Regression
from engines.tags.relations import relate
from engines.tags.tagger import Learnt, Tagger
from engines.tags.words import Vocabulary, content_lemma
from engines.text.tokens import Corpus, Token
from engines.themes.showing import whole_spellings
from engines.vectors import unit

_MOST_WORDS = 60_000  # word numbers are stored in 16 bits
_SMALL_CATALOGUE = 200  # below it, even a word seen in one novel is worth keeping
SHARP_WEIGHTS = 6_000_000
_TOKENS_AT_ONCE = 4_000_000
_TAGS_AT_ONCE = 128


def fit_tagger(
    corpus: Corpus,
    authors: Sequence[str],
    candidates: Candidates,
    names: Sequence[Sequence[Token]],
    seed: int = 0,
) -> tuple[Tagger, Place] | None:
    """The tagger and each novel's place, or None without words or tags. `names` are the tags' tokens."""
    by_author = _by_author(authors)
    vocabulary, counts = _count_words(corpus, by_author)
    if not vocabulary.words or not candidates.tags:
        return None
    texts = csr_array(
        (np.sqrt(counts.data) * vocabulary.rarity[counts.indices], counts.indices, counts.indptr),
        counts.shape,
    )
    normalize(texts, copy=False)
    # A prolific author's habits are no evidence about anyone else's tags.
    weights = (by_author.T @ by_author.sum(axis=1)) ** -0.5
    weights /= weights.mean()
    regression = fit_regression(texts, candidates.labels, weights, seed)
    embeddings = texts @ regression.basis
    centre = embeddings.mean(axis=0)
    vectors = unit(embeddings - centre)
    name_words = [{word for word in map(content_lemma, name) if word} for name in names]
    links = _name_links(vocabulary, name_words)
    learnt = Learnt(
        counts.indptr.astype(np.int64),
        counts.indices.astype(np.uint16),
        counts.data.astype(np.uint8),
        candidates.labels,
        weights,
    )
    tagger = Tagger(
        tags=candidates.tags,
        vocabulary=vocabulary,
        regression=regression,
        names=links,
        usual_naming=texts.mean(axis=0) @ links,
        relations=relate(candidates.labels, name_words),
        centre=centre,
        tag_vectors=unit(candidates.labels.T @ vectors),
        learnt=learnt,
    )
    return tagger, as_place(vectors)


def fit_regression(texts: csr_array, labels: csr_array, weights: Floats, seed: int = 0) -> Regression:
    roots = sparse.diags_array(np.sqrt(weights))
    weighted, targets = roots @ texts, (roots @ labels).T.tocsr()
    rank = min(DIRECTIONS, *texts.shape)
    _, strengths, directions = randomized_svd(weighted, rank, n_oversamples=0, n_iter=1, random_state=seed)
    base = weights @ labels / weights.sum()
    basis, damping = np.ascontiguousarray(directions.T), 1 / (strengths**2 + PENALTY)
    sharp, floors = _largest_sums(TAIL * targets, weighted, base, TAIL * (weights @ texts))
    embeddings = weighted @ basis
    covariance = targets @ embeddings - np.outer(base, np.sqrt(weights) @ embeddings)
    broad = covariance * damping - sharp @ basis
    return Regression(
        base, _prior(base, texts.shape[0]), basis, damping, broad.T.copy(), sharp.T.tocsr(), floors
    )


def _prior(base: Floats, novels: int) -> Floats:
    """Empirical Bayes: in a tiny catalogue, eight novels against five is no reason to prefer a tag."""
    noise = base.mean() / novels
    prior: Floats = base.mean() + (base - base.mean()) * (1 - noise / max(base.var(), noise))
    return prior


def _largest_sums(
    targets: csr_array, texts: csr_array, base: Floats, totals: Floats
) -> tuple[csr_array, Floats]:
    """Each tag's sum of texts, and its floor. A tag with no room for all of its words keeps those that most
    exceed their expected weight, and only the excess."""
    room = (SHARP_WEIGHTS * np.sqrt(base) / np.sqrt(base).sum()).astype(int) + 1
    parts, floors = [], np.zeros_like(base)
    for start in range(0, len(base), _TAGS_AT_ONCE):
        sums = targets[start : start + _TAGS_AT_ONCE] @ texts
        for tag, (first, last) in enumerate(pairwise(sums.indptr), start):
            if last - first > room[tag]:
                row = sums.data[first:last]
                row -= base[tag] * totals[sums.indices[first:last]]
                floors[tag] = np.partition(row, -room[tag])[-room[tag]]
                row *= row >= floors[tag]
        sums.eliminate_zeros()
        parts.append(sums.copy())
    return sparse.vstack(parts, "csr"), floors


def _by_author(authors: Sequence[str]) -> csr_array:
    """Authors by novels."""
    numbers = author_numbers(authors)
    return csr_array((np.ones(len(authors), np.float32), (numbers, np.arange(len(authors), dtype=np.int32))))


def author_numbers(authors: Sequence[str]) -> NDArray[np.int32]:
    """A novel with no author counts as the only one of its author."""
    seen: dict[str | int, int] = {}
    return np.array([seen.setdefault(name or row, len(seen)) for row, name in enumerate(authors)], np.int32)


def _count_words(corpus: Corpus, by_author: csr_array) -> tuple[Vocabulary, csr_array]:
    words, mapping = corpus.vocabulary(content_lemma)
    parts = np.array_split(np.arange(len(corpus)), len(corpus.ids) // _TOKENS_AT_ONCE + 1)
    counts = sparse.vstack([corpus.select(rows).counts(mapping, len(words)).copy() for rows in parts], "csr")
    novels = np.bincount(counts.indices, minlength=len(words))
    commonest = np.sort(np.argsort(-novels, kind="stable")[:_MOST_WORDS])
    kept = commonest[novels[commonest] >= (1 if len(corpus) < _SMALL_CATALOGUE else 2)]
    counts = counts[:, kept]
    np.minimum(counts.data, np.iinfo(np.uint8).max, out=counts.data)
    writers = np.bincount((by_author @ counts).indices, minlength=len(kept))
    rarity = 1 + (np.log(len(corpus) / novels[kept]) + np.log(by_author.shape[0] / writers)) / 2
    spellings = whole_spellings(corpus, mapping, len(words))
    return Vocabulary(
        [words[w] for w in kept], [spellings[w] for w in kept], rarity.astype(np.float32)
    ), counts


def _name_links(vocabulary: Vocabulary, name_words: Sequence[set[str]]) -> csr_array:
    """Each name at unit length, most of it on its rarest words: "other" says little of "Other poetry"."""
    links = sparse.dok_array((len(vocabulary.words), len(name_words)), dtype=np.float32)
    rarest = vocabulary.rarity.max()
    for tag, words in enumerate(name_words):
        known = sorted(vocabulary.known(words))
        weights = unit(np.append(vocabulary.rarity[known], [rarest] * (len(words) - len(known))))
        for word, weight in zip(known, weights, strict=False):
            links[word, tag] = weight
    return links.tocsr()
