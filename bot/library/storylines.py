"""The storylines of the catalogue's songs, one model a language."""

import contextlib

import numpy as np

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from engines.storylines.model import Storylines

Models = dict[str, Storylines]

TOO_FEW_SONGS = "Storylines need at least three songs of two stanzas or more in one language. Import more."


def _train(training: Training[Models]) -> Models:
    from engines.storylines.training import TooFewSongs, train

    models = {}
    for lang in training.catalogue.languages("songs"):
        training.step(f"Learning how songs unfold ({lang})")
        texts = {work.id: work.text for work in training.catalogue.works("songs", lang)}
        works, corpus = np.fromiter(texts, np.int64), training.corpus(list(texts.values()), lang)
        del texts
        with contextlib.suppress(TooFewSongs):
            models[lang] = train(corpus, works, lang, training.seed)
    if not models:
        raise OperatorError(TOO_FEW_SONGS)
    return models


def _warm(models: Models) -> None:
    for model in models.values():
        for atlas in (model.default, model.paper):
            _ = atlas.content.index, atlas.content.lifts


ENGINE = Engine("storylines", Models, _train, needs=("songs",), warm=_warm)
