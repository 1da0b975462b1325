"""The storylines of the catalogue's songs, one model a language."""

import contextlib
from collections.abc import Sequence

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from bot.library.vectors import cached_encoding
from engines.storylines import Storylines, TooFewSongs, fit, fold, read_draft, read_lyrics
from engines.storylines.fitting import without
from storage.rows import Work

Models = dict[str, Storylines]

TOO_FEW_SONGS = "Storylines need at least three songs of two stanzas or more in one language. Import more."


def _train(training: Training) -> Models:
    models = {}
    for lang in training.catalogue.languages("songs"):
        training.step(f"Learning how songs unfold ({lang})")
        texts = {work.id: work.text for work in training.catalogue.works("songs", lang)}
        works, corpus = list(texts), training.corpus(list(texts.values()), lang)
        del texts
        with contextlib.suppress(TooFewSongs):
            models[lang] = fit(corpus, works, lang, cached_encoding(training.library), training.seed)
    if not models:
        raise OperatorError(TOO_FEW_SONGS)
    return models


def _fold(training: Training, models: Models, works: Sequence[Work]) -> Models:
    # An edit may have changed a song's language.
    folded = {lang: without(model, [work.id for work in works]) for lang, model in models.items()}
    for lang, model in folded.items():
        if songs := {work.id: work.text for work in works if work.lang == lang}:
            folded[lang] = fold(model, training.corpus(list(songs.values()), lang), list(songs))
    return folded


def _warm(models: Models) -> None:
    for lang, model in models.items():
        read_draft(model, read_lyrics(model.words.vocabulary.words[-1], lang))


ENGINE = Engine("storylines", Models, _train, needs=("songs",), uses_encoder=True, warm=_warm, fold=_fold)
