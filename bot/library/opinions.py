"""The reviews' model: classifiers, a search index and opinion words for each language."""

from collections.abc import Sequence

import numpy as np

from bot.library.engine import Engine, Training
from engines.opinions.model import LANGUAGES, OpinionModel
from engines.opinions.plsa import Floats
from storage.rows import Work


def review_text(review: Work) -> str:
    """What is classified. The item's name is left out: it says what was reviewed, not what was thought."""
    return f"{review.title}\n{review.text}".strip()


def ratings_of(reviews: Sequence[Work]) -> Floats:
    return np.array([np.nan if review.rating is None else review.rating for review in reviews], np.float32)


def _train(training: Training[OpinionModel]) -> OpinionModel:
    from engines.opinions.training import train_reviews

    languages = {}
    for lang in LANGUAGES:
        if reviews := list(training.catalogue.works("reviews", lang)):
            training.step(f"analysing {len(reviews):,} reviews ({lang})")
            corpus = training.corpus(
                [*(review.creator for review in reviews), *map(review_text, reviews)], lang
            )
            items, texts = corpus.select(range(len(reviews))), corpus.select(range(len(reviews), len(corpus)))
            training.step(f"learning sentiment and topics ({lang})")
            ids = np.array([review.id for review in reviews], np.int64)
            languages[lang] = train_reviews(ids, items, texts, ratings_of(reviews), lang, training.seed)
    return OpinionModel(languages)


def _warm(model: OpinionModel) -> None:
    for lang, reviews in model.languages.items():
        model.judge("warm", lang)
        _ = reviews.index.numbers, reviews.lexicon.numbers


ENGINE = Engine("opinions", OpinionModel, _train, needs=("reviews",), warm=_warm)
