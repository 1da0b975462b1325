"""Training. Nothing here is novels by novels, or dense in both words and tags."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engines.tags import settings
from engines.tags.calibration import Calibration, Cases, calibrate, evidence, likeliest, offering_cut
from engines.tags.genres import embed_genres
from engines.tags.index import Labels, Rows, TagIndex
from engines.tags.model import Facts, Learnt, Tagger, TagModel, as_places
from engines.tags.names import TagNames, fit_names
from engines.tags.paper import PaperTagger, fit_paper_tagger, paper_labels
from engines.tags.profiles import labelled_profiles, learn_profiles
from engines.tags.query import read_text
from engines.tags.regression import fit_regression, principal_directions
from engines.tags.selection import relate
from engines.tags.words import Encode, Floats, Novel, Terms, excerpt, spell_reasons
from engines.text import analyser
from engines.text.legible import spelling
from engines.text.tokens import Corpus
from engines.text.vocabulary import Vocabulary
from engines.vectors import document_frequencies, idf, top_k, unit, unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Analyse = Callable[[Sequence[str], str], Corpus]

_TOKENS_AT_ONCE = 4_000_000
_TEXTS_AT_ONCE = 100


def fit(
    novels: Iterable[Novel],
    encode: Encode | None = None,
    *,
    left_out: Collection[str] = (),
    patterns: Sequence[str] = (),
    seed: int = 0,
    analyse: Analyse = analyser.analyse_corpus,
    step: Callable[[str], None] = lambda label: None,
) -> TagModel:
    """A model of the novels. Those that have tags teach the taggers.

    `encode` turns texts into unit vectors, (texts, dimensions); without it a tag's name counts only by its
    own words. Tags `left_out` can be searched but are never suggested. Each of `patterns` ("1", "2") also
    trains the paper's Doc2Vec, which is slow.
    """
    ordered = [novel._replace(text=excerpt(novel.text, novel.lang)) for novel in novels]
    ordered.sort(key=lambda novel: (novel.lang, novel.author, novel.title, novel.text, novel.tags))
    encode = encode or _encode_nothing
    index, facts = _labelled(ordered)
    taggers = {}
    for lang in sorted({novel.lang for novel in ordered}):
        rows = np.flatnonzero(facts.langs == lang.encode()).astype(np.int32)
        # The paper reads every novel in full, however many there are.
        share = 1 if patterns else min(settings.NOVELS_READ_WHOLE / len(rows), 1)
        for row in rows:
            ordered[row] = ordered[row]._replace(text=excerpt(ordered[row].text, lang, share))
        some = [ordered[row] for row in rows]
        step(f"reading {len(some):,} novels ({lang})")
        corpus, authors = analyse([novel.titled_text for novel in some], lang), _author_numbers(some)
        if not (counted := _count_words(corpus, authors)):
            continue
        terms, counts = counted
        step(f"learning tags and genres ({lang})")
        tagged = index.tagged(rows)
        among, teachers = tagged - rows[0], [ordered[row] for row in tagged]
        if (labels := _suggestible(index, tagged, left_out)).tags:
            taggers[lang] = _fit_tagger(terms, counts[among], teachers, labels, encode, seed)
        texts = _weigh(terms, counts)
        places = _places(texts, authors, taggers.get(lang), seed)
        facts.places[rows] = as_places(places)
        facts.genres[rows], facts.forms[rows] = learn_profiles(some, authors, terms, texts, places)
        if patterns and lang in taggers:
            step(f"training Doc2Vec ({lang})")
            labels = paper_labels(index, tagged, left_out)
            taggers[lang].papers.update(_fit_papers(corpus.select(among), teachers, labels, patterns, seed))
    return TagModel(index, facts, embed_genres(encode), taggers)


def fold(model: TagModel, novels: Sequence[Novel]) -> TagModel:
    """The model with these novels added, each in place of any with its id.

    They can be searched at once, under new tags too. Suggestions learn from them at the next `fit`.
    """
    ids = [novel.id for novel in novels]
    index, facts = _labelled(novels)
    for row, novel in enumerate(novels):
        if novel.lang in model.taggers:
            facts.places[row] = read_text(model, novel.titled_text, novel.lang).place
    kept = ~np.isin(model.index.works, ids)
    columns: Iterable[tuple[Any, Any]] = zip(model.facts, facts, strict=True)

    def forgetting(tagger: Tagger) -> Tagger:
        works = np.where(np.isin(tagger.learnt.works, ids), -1, tagger.learnt.works)
        return replace(tagger, learnt=replace(tagger.learnt, works=works))

    return TagModel(
        model.index.joined(kept, index),
        Facts(*(np.concatenate([old[kept], new]) for old, new in columns)),
        model.embedded_genres,
        {lang: forgetting(tagger) for lang, tagger in model.taggers.items()},
    )


def _suggestible(index: TagIndex, rows: Rows, left_out: Collection[str]) -> Labels:
    fewest = math.ceil(len(rows) / settings.NOVELS_A_BEARER)
    most = max(int(settings.WIDEST_SHARE * len(rows)), settings.FEW_NOVELS)
    return index.labels(rows, fewest, most, left_out)


def _author_numbers(novels: Sequence[Novel]) -> NDArray[np.int32]:
    """A novel with no author counts as the only one of its author."""
    seen: dict[str | int, int] = {}
    numbers = [seen.setdefault(novel.author or row, len(seen)) for row, novel in enumerate(novels)]
    return np.array(numbers, np.int32)


def _encode_nothing(texts: Sequence[str]) -> Floats:
    return np.zeros((len(texts), 0), np.float32)


def _labelled(novels: Sequence[Novel]) -> tuple[TagIndex, Facts]:
    """All that is known of the novels without reading them."""
    genres, forms = labelled_profiles(novels)
    facts = Facts(
        np.array([novel.lang.encode() for novel in novels], np.bytes_),
        np.array([zlib.crc32((novel.author or novel.title).encode()) for novel in novels], np.uint32),
        np.array([novel.length for novel in novels], np.int32),
        np.zeros((len(novels), settings.DIRECTIONS), np.int8),
        genres.astype(np.float16),
        forms,
    )
    return TagIndex.of([novel.id for novel in novels], [novel.tags for novel in novels]), facts


def _places(texts: csr_array, authors: NDArray[np.int32], tagger: Tagger | None, seed: int) -> Floats:
    """In the tagger's space, where a pasted text is placed too."""
    basis = (
        tagger.regression.basis if tagger else principal_directions(texts, _novel_weights(authors), seed)[0]
    )
    embeddings = unit(texts @ basis)
    return unit(embeddings - (tagger.centre if tagger else embeddings.mean(axis=0)))


def _fit_tagger(
    terms: Terms, counts: csr_array, novels: Sequence[Novel], labels: Labels, encode: Encode, seed: int
) -> Tagger:
    authors = _author_numbers(novels)
    texts, weights = _weigh(terms, counts), _novel_weights(authors)
    name_words = [
        {*filter(None, map(spelling, analyser.analyse(tag, novels[0].lang)))} for tag in labels.tags
    ]
    names = fit_names(labels, name_words, terms, texts, encode)
    calibration, cut = _calibrate(counts, terms, labels.borne, authors, names, seed)
    regression = fit_regression(texts, labels.borne, weights, seed)
    embeddings = unit(texts @ regression.basis)
    centre = embeddings.mean(axis=0)
    learnt = Learnt(
        works=np.array([novel.id for novel in novels], np.int64),
        starts=counts.indptr.astype(np.int64),
        words=counts.indices.astype(np.uint16),
        counts=counts.data.astype(np.uint8),
        labels=labels.borne,
        weights=weights,
    )
    return Tagger(
        tags=labels.tags,
        bearers=labels.borne.sum(axis=0),
        authors=_count_authors(labels.borne, authors),
        terms=terms,
        regression=regression,
        names=names,
        calibration=calibration,
        cut=cut,
        blurb_words=min(settings.LONGEST_BLURB, settings.BLURB_SHARE * counts.nnz / len(novels)),
        relations=relate(labels.borne, name_words),
        centre=centre,
        tag_vectors=unit(labels.borne.T @ unit(embeddings - centre)),
        learnt=learnt,
        papers={},
    )


def _count_words(corpus: Corpus, authors: NDArray[np.int32]) -> tuple[Terms, csr_array] | None:
    from scipy import sparse

    words, mapping = corpus.vocabulary(spelling)
    parts = np.array_split(np.arange(len(corpus)), len(corpus.ids) // _TOKENS_AT_ONCE + 1)
    # The copy lets go of the room that the tokens took before they were summed.
    counts = sparse.vstack([corpus.select(rows).counts(mapping, len(words)).copy() for rows in parts], "csr")
    novels, writers = document_frequencies(counts), _count_authors(counts, authors)
    commonest = np.sort(top_k(novels, settings.MOST_WORDS))
    kept = commonest[novels[commonest] >= (1 if len(corpus) < settings.SMALL_CATALOGUE else 2)]
    if not len(kept):
        return None
    counts = counts[:, kept]
    np.minimum(counts.data, np.iinfo(np.uint8).max, out=counts.data)
    rarity = 1 + (idf(novels[kept], len(corpus)) + idf(writers[kept], int(authors.max()) + 1)) / 2
    reasons = spell_reasons(corpus, mapping, writers)
    return Terms(Vocabulary([words[w] for w in kept]), [reasons[w] for w in kept], rarity), counts


def _count_authors(by_novel: csr_array, authors: NDArray[np.int32]) -> Floats:
    """How many authors have a novel with each column's word or tag."""
    from scipy.sparse import csr_array

    novels = np.arange(len(authors), dtype=np.int32)
    by_author = csr_array((np.ones(len(authors), np.float32), (authors, novels)))
    return document_frequencies(by_author @ by_novel).astype(np.float32)


def _novel_weights(authors: NDArray[np.int32]) -> Floats:
    """A prolific author's habits are no evidence about anyone else's tags."""
    weights = np.bincount(authors)[authors].astype(np.float32) ** -0.5
    return np.asarray(weights / weights.mean())


def _weigh(terms: Terms, counts: csr_array) -> csr_array:
    weighted = counts.copy()
    weighted.data = terms.weigh(counts.indices, counts.data)
    return unit_rows(weighted)


def _calibrate(
    counts: csr_array, terms: Terms, labels: csr_array, authors: NDArray[np.int32], names: TagNames, seed: int
) -> tuple[Calibration, float]:
    """The calibration and the cut, from novels tagged by regressions that never saw their authors."""
    rng = np.random.default_rng(seed)
    contenders: list[Floats] = []  # of each whole text: the measures of the tags that might be its best
    importance = _novel_weights(authors)

    def cases() -> Iterator[Cases]:
        for seen, held_out in _author_folds(authors):
            # The final model learns from more, which alone would raise every measure.
            growth = len(authors) / len(seen)
            tag_authors = _count_authors(labels[seen], authors[seen]) * growth
            if not (known := tag_authors > 0).any():
                continue
            weights = _novel_weights(authors[seen]) * growth
            regression = fit_regression(_weigh(terms, counts[seen]), labels[seen], weights, seed)
            for rows in np.array_split(held_out, len(held_out) // _TEXTS_AT_ONCE + 1):
                whole, right = counts[rows], labels[rows].toarray()[:, known] > 0
                for sample in (whole, _thinned(whole, rng)):
                    texts = _weigh(terms, sample)
                    lifts, matches = regression.lifts(texts), names.match(texts)
                    measures = evidence(regression.prior, lifts, tag_authors, matches, np.diff(texts.indptr))
                    if sample is whole:
                        contenders.append(likeliest(measures[:, known]))
                    yield Cases(measures[:, known], right, importance[rows, None])

    calibration = calibrate(cases(), rng)
    best = [calibration.probabilities(measures).max(axis=1) for measures in contenders]
    return calibration, offering_cut(np.concatenate([np.empty(0), *best]))


def _author_folds(authors: NDArray[np.int32]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Rows to learn from and rows held out, until enough have been. Too few authors are split by novel."""
    from sklearn.model_selection import GroupKFold

    groups = authors if authors.max() + 1 >= settings.FOLDS else np.arange(len(authors))
    if len(groups) < settings.FOLDS:
        return
    wanted = settings.MOST_HELD_OUT
    for seen, held_out in GroupKFold(settings.FOLDS).split(groups, groups=groups):
        yield seen, held_out[:: math.ceil(len(held_out) / settings.MOST_HELD_OUT)]
        if (wanted := wanted - len(held_out)) <= 0:
            return


def _thinned(counts: csr_array, rng: np.random.Generator) -> csr_array:
    """Each text cut down at random to a short one's number of words."""
    shares = settings.SHORT_TEXT / np.maximum(counts.sum(axis=1), settings.SHORT_TEXT)
    thinned = counts.copy()
    thinned.data[:] = rng.binomial(counts.data.astype(int), np.repeat(shares, np.diff(counts.indptr)))
    thinned.eliminate_zeros()
    return thinned


def _fit_papers(
    corpus: Corpus, novels: Sequence[Novel], labels: Labels, patterns: Sequence[str], seed: int
) -> dict[str, PaperTagger]:
    import joblib

    lengths = [len(novel.text) for novel in novels]
    fitted = joblib.Parallel(n_jobs=len(patterns), backend="threading")(
        joblib.delayed(fit_paper_tagger)(corpus, lengths, labels, pattern, seed) for pattern in patterns
    )
    return {tagger.pattern: tagger for tagger in fitted if tagger}
