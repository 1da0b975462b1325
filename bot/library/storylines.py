"""The storylines of the catalogue's songs, one model a language."""

import contextlib
from collections.abc import Sequence

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from bot.library.vectors import cached_encoding
from engines.storylines import Storylines, TooFewSongs, fit, fold, read_lyrics
from engines.storylines.fitting import without
from engines.storylines.lexicon import advice
from storage.rows import Work

Models = dict[str, Storylines]

TOO_FEW_SONGS = "Storylines need at least three songs of two stanzas or more in one language. Import more."


def _train(training: Training) -> Models:
    models, encode = {}, cached_encoding(training.library)
    for lang in training.catalogue.languages("songs"):
        training.step(f"Learning how songs unfold ({lang})")
        texts = {work.id: work.text for work in training.catalogue.works("songs", lang)}
        works, corpus = list(texts), training.corpus(list(texts.values()), lang)
        del texts
        with contextlib.suppress(TooFewSongs):
            models[lang] = fit(corpus, works, lang, encode, training.seed)
    if not models:
        raise OperatorError(TOO_FEW_SONGS)
    return models


def _fold(training: Training, models: Models, works: Sequence[Work]) -> Models:
    # An edit may have changed a song's language.
    folded = {lang: without(model, [work.id for work in works]) for lang, model in models.items()}
    for lang, model in folded.items():
        if songs := {work.id: work.text for work in works if work.lang == lang}:
            corpus = training.corpus(list(songs.values()), lang)
            folded[lang] = fold(model, corpus, list(songs), cached_encoding(training.library))
    return folded


def _warm(models: Models) -> None:
    advice()
    for lang, model in models.items():
        model.words.gists(read_lyrics(model.words.vocabulary.words[-1], lang).stanzas.corpus)


ENGINE = Engine("storylines", Models, _train, needs=("songs",), uses_encoder=True, warm=_warm, fold=_fold)
