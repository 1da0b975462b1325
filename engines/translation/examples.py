"""The training pair nearest to a sentence, to show beside a doubtful translation."""

import numpy as np

from engines.translation.model import Side, Translator
from engines.translation.writing import capitalised, read_words, write_words
from engines.vectors import top_k

_LEAST_OVERLAP = 0.55  # Dice's coefficient of the two sentences' lemmas, each weighed by its rarity
_SHORTLIST = 30


def nearest_pair(model: Translator, sentence: str, source: str, target: str) -> tuple[str, str] | None:
    """A pair of these two languages whose source shares most of the sentence's words, if there is one."""
    direction = model.directions.get((source, target))
    if direction is None:
        return None
    vocabulary, text = direction.source.vocabulary, direction.source.text
    uses = np.bincount(vocabulary.lemmas, vocabulary.counts)
    rarities = np.log(uses.sum() / (uses + 1)).astype(np.float32)
    words = read_words(sentence, source)
    ids = [
        number or vocabulary.relative(word)
        for word, number in zip(words, vocabulary.find_all(words), strict=True)
    ]
    asked = np.zeros_like(rarities)
    asked[vocabulary.lemmas[ids]] = rarities[vocabulary.lemmas[ids]]
    # One pass over the corpus, which counts a repeated word twice; then the best few exactly.
    shared = np.add.reduceat(asked[vocabulary.lemmas].take(text.words), text.offsets[:-1])
    rough = shared / (len(words) + text.lengths)

    def overlap(row: int) -> float:
        lemmas = np.unique(vocabulary.lemmas[text[row][1:-1]])
        return float(2 * asked[lemmas].sum() / (asked.sum() + rarities[lemmas].sum()))

    best = max(top_k(rough, _SHORTLIST).tolist(), key=overlap)
    if overlap(best) < _LEAST_OVERLAP:
        return None
    return _written(direction.source, best), _written(direction.target, best)


def _written(side: Side, row: int) -> str:
    text = write_words([side.vocabulary.words[word] for word in side.text[row][1:-1]], side.lang)
    return text if side.lang == "ja" else capitalised(text)
