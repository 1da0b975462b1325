"""BLEU and chrF on held-out pairs, beside word-by-word translation."""

from collections.abc import Iterator, Sequence

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from engines.translation.fitting import Texts
from engines.translation.model import Direction, LanguagePair
from engines.translation.rendering import Renderer
from engines.translation.writing import read_words, write_words

Row = tuple[str, int, float, float, float, float]  # direction, sentences, then both scores of both methods


def score_pair(model: LanguagePair, pairs: Texts) -> Iterator[Row]:
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    for direction, sources, references in zip(model.directions, sides, sides[::-1], strict=True):
        target = direction.target.lang
        yield (
            f"{direction.source.lang}→{target}",
            len(pairs),
            *scores([*map(Renderer(direction).render, sources)], references, target),
            *scores([_word_by_word(direction, text) for text in sources], references, target),
        )


def scores(translations: Sequence[str], references: Sequence[str], lang: str) -> tuple[float, float]:
    metrics = BLEU(lowercase=True, tokenize="char" if lang == "ja" else "13a"), CHRF(lowercase=True)
    bleu, chrf = (round(metric.corpus_score(translations, [references]).score, 1) for metric in metrics)
    return bleu, chrf


def _word_by_word(direction: Direction, text: str) -> str:
    words = read_words(text, direction.source.lang)
    partners = direction.way.partners[direction.source.vocabulary.find_all(words)]
    known = direction.target.vocabulary.words
    said = [
        known[partner] if partner else word.surface for word, partner in zip(words, partners, strict=True)
    ]
    return write_words(said, direction.target.lang)
