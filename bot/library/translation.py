"""Sentence pairs and dictionary entries become a translator."""

from collections import defaultdict

from bot.library.engine import Engine, Training
from engines.translation import Translator, fit, translate
from storage.catalogue import Catalogue
from storage.rows import Kind

LanguageTexts = defaultdict[tuple[str, str], list[tuple[str, str]]]


def by_languages(catalogue: Catalogue, kind: Kind) -> LanguageTexts:
    texts: LanguageTexts = defaultdict(list)
    for pair in catalogue.pairs(kind):
        texts[pair.left_lang, pair.right_lang].append((pair.left, pair.right))
    return texts


def _train(training: Training) -> Translator:
    pairs, entries = (by_languages(training.catalogue, kind) for kind in ENGINE.needs)
    return fit(pairs, entries, training.seed, training.step)


def _warm(translator: Translator) -> None:
    """Loads the decoder's kernels. An unknown word takes every lookup that there is."""
    translate(translator, "meguri zz", "en", "ja")


ENGINE: Engine[Translator] = Engine(
    "translation", Translator, _train, needs=("parallel", "dictionary"), warm=_warm
)
