"""From reviews to a model, and a few more reviews into one."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.opinions.classifier import Classifier, fit_classifier
from engines.opinions.index import PhraseIndex
from engines.opinions.model import SUPERSEDED, OpinionModel, Review, Reviews, Shelf, Statements
from engines.opinions.names import collect_names, most_name_uses
from engines.opinions.one_liners import LANGUAGES, Encode, OneLiners, Utterances, fit_one_liners
from engines.opinions.paper.lexicon import Lexicon, build_lexicon
from engines.opinions.paper.topic_classifier import TopicClassifier, fit_topic_classifier, topic_count
from engines.opinions.polarity import Floats, can_learn, polarities_of, signs_of
from engines.opinions.remarks import read_focus
from engines.opinions.statements import read_statements
from engines.text.analyser import analyse, analyse_corpus
from engines.text.script import detect_language
from engines.text.tokens import Corpus

Analyse = Callable[[Sequence[str], str], Corpus]

_MOST_EXAMPLES = 20_000  # bounds the memory and time of fitting; every review is still indexed
_MUSIC = ("music", "musik", "音楽")  # as a category; in a review these name a part of the work
_ITEM_VOTES = 5  # "[DVD]" in the item outweighs this many mentions of "the book" in the text


class _Analysed:
    """One language's reviews, in an order of their own."""

    def __init__(self, reviews: Iterable[Review], lang: str, analyse: Analyse) -> None:
        self.lang = lang
        self.reviews = sorted(
            reviews, key=lambda r: (r.item, r.title, r.text, r.rating or 0, r.category, r.id)
        )
        size = len(self.reviews)
        items = [" ".join(review.item.split()) for review in self.reviews]
        corpus = analyse([*items, *(review.whole for review in self.reviews)], lang)
        self.items, self.texts = corpus.select(range(size)), corpus.select(range(size, 2 * size))
        self.ratings = ratings_of(self.reviews)
        self.signs = signs_of(self.ratings)


def fit(
    reviews: Iterable[Review],
    encode: Encode | None = None,
    analyse: Analyse = analyse_corpus,
    seed: int = 0,
    progress: Callable[[str], None] = lambda stage: None,
) -> OpinionModel:
    """Learn from reviews in any order, rated or not. With none, the model still judges sentiment.

    `encode` turns texts into unit vectors, (texts, dimensions), and helps with one-line reviews.
    """
    groups = _by_language(reviews, analyse, progress)
    learnt = {}
    for group in groups:
        progress(f"learning sentiment and topics ({group.lang})")
        learnt[group.lang] = _learn(group, seed)
    progress("learning one-line reviews")
    one_liners = fit_one_liners({lang: parts[0] for lang, parts in learnt.items()}, encode)
    languages = {}
    for group in groups:
        progress(f"reading what reviewers say ({group.lang})")
        classifier, topics, lexicon = learnt[group.lang]
        languages[group.lang] = Reviews(
            _shelf(group, classifier, lexicon, one_liners), classifier, topics, lexicon
        )
    return OpinionModel(languages, one_liners)


def fold(
    model: OpinionModel, reviews: Sequence[Review], analyse: Analyse = analyse_corpus, seed: int = 0
) -> OpinionModel:
    """The model with these reviews too, each in place of any with its id. No classifier changes."""
    ids, languages = [review.id for review in reviews], {}
    for lang, known in model.languages.items():
        kept = np.where(np.isin(known.shelf.ids, ids), SUPERSEDED, known.shelf.ids)
        languages[lang] = replace(known, shelf=replace(known.shelf, ids=kept))
    for group in _by_language(reviews, analyse):
        old = languages.get(group.lang)
        classifier, topics, lexicon = (
            (old.classifier, old.topics, old.lexicon) if old else _learn(group, seed)
        )
        shelf = _shelf(group, classifier, lexicon, model.one_liners)
        languages[group.lang] = Reviews(
            _joined(old.shelf, shelf) if old else shelf, classifier, topics, lexicon
        )
    return replace(model, languages=languages)


def ratings_of(reviews: Sequence[Review]) -> Floats:
    return np.array([np.nan if review.rating is None else review.rating for review in reviews], np.float32)


def examples_among(signs: Floats, seed: int) -> NDArray[np.intp]:
    """The reviews to learn from. Rated ones go first, so that a few among many unrated all count."""
    shuffled = np.random.default_rng(seed).permutation(len(signs))
    return np.sort(shuffled[np.argsort(signs[shuffled] == 0, kind="stable")][:_MOST_EXAMPLES])


def _by_language(
    reviews: Iterable[Review], analyse: Analyse, progress: Callable[[str], None] = lambda stage: None
) -> list[_Analysed]:
    every, groups = list(reviews), []
    for lang in LANGUAGES:
        if own := [review for review in every if review.lang == lang]:
            progress(f"analysing {len(own):,} reviews ({lang})")
            groups.append(_Analysed(own, lang, analyse))
    return groups


def _learn(group: _Analysed, seed: int) -> tuple[Classifier | None, TopicClassifier, Lexicon]:
    texts, signs = group.texts, group.signs
    examples = examples_among(signs, seed)
    topics = fit_topic_classifier(
        texts.select(examples.tolist()), signs[examples], topic_count(len(texts)), seed
    )
    rated, classifier = examples[signs[examples] != 0], None
    if can_learn(signs[rated]):
        classifier = fit_classifier(texts.select(rated.tolist()), signs[rated], group.lang, seed)
    return classifier, topics, build_lexicon(texts, signs, topics, classifier, group.lang)


def _shelf(group: _Analysed, classifier: Classifier | None, lexicon: Lexicon, one_liners: OneLiners) -> Shelf:
    reviews, texts, lang = group.reviews, group.texts, group.lang
    probabilities = (group.signs + 1) / 2
    if len(unrated := np.flatnonzero(np.isnan(group.ratings))):
        judged = Utterances(texts.select(unrated.tolist()), lang)
        probabilities[unrated] = one_liners.probabilities(judged, classifier, None)
    polarities = polarities_of(probabilities)
    said, media = Utterances(texts, lang), []
    named = {name: _medium_of(name) for name in {review.category for review in reviews}}
    for review, in_text, in_item in zip(
        reviews, said.remarks, Utterances(group.items, lang).remarks, strict=True
    ):
        votes = Counter(in_text.media + _ITEM_VOTES * in_item.media)
        media.append(named[review.category] or max(votes, key=votes.__getitem__, default=""))
    searched = [np.append(group.items.row(row), texts.row(row)) for row in range(len(reviews))]
    items = [review.item for review in reviews]
    return Shelf(
        ids=np.array([review.id for review in reviews], np.int64),
        polarities=polarities,
        items=items,
        media=np.array(media),
        index=PhraseIndex.build(Corpus.of_rows(texts.types, searched)),
        statements=read_statements(said, polarities, media, classifier),
        names=collect_names(items, (review.whole for review in reviews), lang),
        name_uses=most_name_uses(texts, group.items, lang),
        presence=lexicon.presence(texts),
    )


def _medium_of(category: str) -> str:
    lang = detect_language(category)
    return "music" if category.lower() in _MUSIC else read_focus(analyse(category, lang), lang)[0].medium


def _joined(old: Shelf, new: Shelf) -> Shelf:
    from scipy.sparse import vstack

    later = new.statements._replace(rows=new.statements.rows + len(old.ids))
    columns: Iterable[Any] = zip(old.statements, later, strict=True)
    return Shelf(
        ids=np.append(old.ids, new.ids),
        polarities=np.append(old.polarities, new.polarities),
        items=old.items + new.items,
        media=np.append(old.media, new.media),
        index=old.index.joined(new.index),
        statements=Statements._make(np.concatenate(both) for both in columns),
        names=old.names.joined(new.names),
        name_uses=np.append(old.name_uses, new.name_uses),
        presence=vstack([old.presence, new.presence], format="csr"),
    )
