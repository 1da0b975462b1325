"""What a text or a list of words is about, by the lexicon's words and by the sentence encoder."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from engines.arrays import Floats
from engines.themes.lexicon import THEMES, Theme, memberships
from engines.vectors import top_k, unit

CLEAR = 1.0  # the score from which a theme can be named: its most central word, or a close meaning
_NAMES_WEIGHT = 0.5  # of each language's names in a theme's vector, beside its description
_UNRELATED_COSINE = 0.15  # most themes lie below this from any text
_CLEAR_COSINE = 0.4
_WORDS_BESIDE_MEANING = 0.4  # a line may mention rain without being about it


def embed_themes(encode: Callable[[Sequence[str]], Floats]) -> Floats:
    """THEMES × dimensions, as unit rows, without what all themes share. It takes about a second."""
    vectors = encode([theme.description for theme in THEMES])
    for lang, comma in (("en", ", "), ("ja", "、")):
        names = [comma.join([theme.names[lang], *theme.spellings[lang][:4]]) for theme in THEMES]
        vectors = vectors + _NAMES_WEIGHT * encode(names)
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(axis=0)).astype(np.float32)


def score_themes(
    lemmas: Iterable[str] | Mapping[str, float],
    lang: str,
    meaning: Floats | None = None,
    theme_vectors: Floats | None = None,
) -> Floats:
    """A score for each of THEMES, which is CLEAR or more where the text is about it.

    `lemmas` are the analyser's, each counted once or with a weight. `meaning` is the encoder's vector of
    the text and `theme_vectors` come from `embed_themes`; without them the words alone decide.
    """
    weights = lemmas if isinstance(lemmas, Mapping) else dict.fromkeys(lemmas, 1.0)
    scores = np.zeros(len(THEMES))
    for lemma, weight in weights.items():
        for number, centrality in memberships(lang).get(lemma, ()):
            scores[number] += weight * centrality
    if meaning is None or theme_vectors is None:
        return scores
    closeness = (theme_vectors @ meaning - _UNRELATED_COSINE) / (_CLEAR_COSINE - _UNRELATED_COSINE)
    return np.asarray(closeness + _WORDS_BESIDE_MEANING * np.sqrt(scores))


def clear_themes(scores: Floats, count: int = 2) -> list[Theme]:
    """The best themes by `score_themes`, or none where nothing is clear."""
    return [THEMES[number] for number in top_k(scores, count) if scores[number] >= CLEAR]
