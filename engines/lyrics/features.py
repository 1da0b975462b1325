"""What the topic models see of a song, and which of the lexicon's themes it dwells on."""

import numpy as np
from scipy.sparse import csr_array, hstack

from engines.lyrics import settings
from engines.lyrics.bags import NO_TOPIC, Floats, Ints, Mask, membership
from engines.lyrics.index import Index
from engines.text.folding import modern_kanji
from engines.themes import THEMES, Theme, centralities, says_something
from engines.vectors import document_frequencies

_ONE_ARTISTS_SHARE = 0.5  # of a word's songs, above which it is that artist's spelling or habit
_THEME_WEIGHT = 2  # beside a noun; with less, topics follow artists' diction more than subjects
_ROUNDING = 0.35  # a theme counts in a bag from any one of its first dozen words
_THEMES_A_SONG = 3
_MOST_REPEATS = 4  # a refrain says no more after this
_LEAST_EVIDENCE = 1.3  # two of a theme's words, or its first word twice
_LEAST_SUBTLE_EVIDENCE = 2.2
_LEAST_SURPRISE = 0.8  # standard deviations above what a song of that length has by chance


def theme_words(index: Index, theme: Theme) -> dict[int, float]:
    """The theme's words that the songs have and that are not vague, and how central each is."""
    numbers = index.vocabulary.numbers
    weights = {modern_kanji(word): weight for word, weight in centralities(theme, index.lang).items()}
    return {
        numbers[word]: weight for word, weight in weights.items() if word in numbers and says_something(word)
    }


def theme_matrix(index: Index) -> csr_array:
    """Words × THEMES."""
    cells = [
        (word, number, weight)
        for number, theme in enumerate(THEMES)
        for word, weight in theme_words(index, theme).items()
    ]
    words, themes, weights = np.array(cells, np.float32).reshape(-1, 3).T
    places = words.astype(np.int32), themes.astype(np.int32)
    return csr_array((weights, places), shape=(len(index.vocabulary), len(THEMES)))


def vividness(themes: csr_array) -> Floats:
    return np.asarray(themes.max(axis=1).toarray().ravel(), np.float32)


def paper_nouns(index: Index, frequencies: Ints) -> Ints:
    """The nouns that occur in enough songs."""
    common = frequencies >= settings.least_documents(len(index.songs.ids))
    return _first_with_any(index.is_noun & common, index.is_noun)


def subject_nouns(index: Index, presence: csr_array, themes: csr_array) -> Ints:
    """Of the paper's nouns, those that can be a subject: no names, vague words or one artist's habits."""
    frequencies = document_frequencies(presence)
    nouns = np.isin(np.arange(len(frequencies)), paper_nouns(index, frequencies))
    meaningful = nouns & np.array([says_something(word) for word in index.vocabulary.words], bool)
    uses = membership(index.songs.artists, len(index.songs.counts)) @ presence
    most_by_one = uses.max(axis=0).toarray().ravel()
    # Where one artist has most of the songs, they also have most of any word's.
    allowed = max(_ONE_ARTISTS_SHARE, 2 * index.songs.counts.max() / len(index.songs.ids))
    general = (most_by_one <= allowed * frequencies) & ~index.is_name
    in_lexicon = np.diff(themes.indptr) > 0
    return _first_with_any(meaningful & (general | in_lexicon), meaningful, nouns)


def _first_with_any(*masks: Mask) -> Ints:
    return np.flatnonzero(next((mask for mask in masks if mask.any()), masks[-1]))


def noun_features(nouns: Ints, n_words: int) -> csr_array:
    return csr_array(membership(nouns, n_words))


def subject_features(nouns: Ints, themes: csr_array) -> csr_array:
    """The nouns, then the themes. Through a theme, a song of umbrellas meets a song of puddles."""
    used = np.flatnonzero(document_frequencies(themes))
    return csr_array(
        hstack([noun_features(nouns, themes.shape[0]), _THEME_WEIGHT * themes[:, used]], format="csr")
    )


def bag_counts(counts: csr_array, features: csr_array) -> csr_array:
    """Songs × features, in whole numbers. Words that are newer than the features are left out."""
    known = counts if counts.shape[1] == features.shape[0] else counts[:, : features.shape[0]]
    bags = known @ features
    bags.data = np.floor(bags.data + np.float32(_ROUNDING))
    bags.eliminate_zeros()
    bags.sort_indices()
    return bags.copy()


def theme_rates(presence: csr_array, themes: csr_array) -> Floats:
    evidence = document_frequencies(presence) @ themes
    return np.asarray(evidence / max(1, evidence.sum()), np.float32)


def leading_themes(counts: csr_array, themes: csr_array, base_rates: Floats) -> Ints:
    """Songs × a few: the themes whose words a song has most beyond chance."""
    needed = np.array([_LEAST_SUBTLE_EVIDENCE if theme.subtle else _LEAST_EVIDENCE for theme in THEMES])
    parts = [np.zeros((0, _THEMES_A_SONG), np.int16)]
    for first in range(0, counts.shape[0], settings.SONGS_AT_ONCE):
        songs = counts[first : first + settings.SONGS_AT_ONCE]
        songs.data = np.sqrt(songs.data.clip(max=_MOST_REPEATS))
        evidence = (songs @ themes).toarray()
        expected = evidence.sum(axis=1, keepdims=True) * base_rates
        surprise = (evidence - expected) / np.sqrt(expected + 1) * (evidence >= needed)
        leading = np.argpartition(-surprise, range(_THEMES_A_SONG), axis=1)[:, :_THEMES_A_SONG]
        clear = np.take_along_axis(surprise, leading, 1) >= _LEAST_SURPRISE
        parts.append(np.where(clear, leading, NO_TOPIC).astype(np.int16))
    return np.concatenate(parts)
