"""What the topic models see of a song, and which of the lexicon's themes it dwells on."""

from dataclasses import dataclass

import numpy as np

from engines.arrays import Ints, Mask, Sparse
from engines.lyrics import settings
from engines.lyrics.bags import NO_TOPIC, membership
from engines.lyrics.index import Index
from engines.themes import THEMES, says_something, theme_matrix
from engines.vectors import document_frequencies

_ONE_ARTISTS_SHARE = 0.5  # of a word's songs, above which it is that artist's spelling or habit
_THEME_WEIGHT = 2  # beside a noun; with less, topics follow artists' diction more than subjects
_ROUNDING = 0.35  # a theme counts in a bag from any one of its first dozen words
_THEMES_A_SONG = 3
_MOST_REPEATS = 4  # a refrain says no more after this
_LEAST_EVIDENCE = 1.3  # two of a theme's words, or its first word twice
_LEAST_SUBTLE_EVIDENCE = 2.2
_LEAST_SURPRISE = 0.8  # standard deviations above what a song of that length has by chance


@dataclass(frozen=True)
class Features:
    """Some nouns, then some of THEMES. Through a theme, a song of umbrellas meets a song of puddles."""

    nouns: Ints
    themes: Ints

    def bags(self, counts: Sparse, lexicon: Sparse) -> Sparse:
        """Songs × features in whole numbers, from songs × words and words × THEMES."""
        from scipy.sparse import hstack

        columns = [membership(self.nouns, counts.shape[1]), _THEME_WEIGHT * lexicon[:, self.themes]]
        bags = counts @ hstack(columns, format="csr")
        bags.data = np.floor(bags.data + np.float32(_ROUNDING))
        bags.eliminate_zeros()
        bags.sort_indices()
        return bags.copy()


def lexicon_of(index: Index) -> Sparse:
    """Words × THEMES: how central each word is to each theme, unless it is vague."""
    return theme_matrix([word if says_something(word) else "" for word in index.vocabulary.words], index.lang)


def paper_features(index: Index, frequencies: Ints) -> Features:
    """The nouns that occur in enough songs."""
    common = frequencies >= settings.least_documents(len(index.songs.ids))
    return Features(_first_with_any(index.is_noun & common, index.is_noun), np.zeros(0, np.int64))


def subject_features(index: Index, presence: Sparse, lexicon: Sparse) -> Features:
    """The themes, and those of the paper's nouns that are no names, vague words or one artist's habits."""
    frequencies = document_frequencies(presence)
    nouns = np.isin(np.arange(len(frequencies)), paper_features(index, frequencies).nouns)
    meaningful = nouns & np.array([says_something(word) for word in index.vocabulary.words], bool)
    uses = membership(index.songs.artists, len(index.songs.counts)) @ presence
    most_by_one = uses.max(axis=0).toarray().ravel()
    # Where one artist has most of the songs, they also have most of any word's.
    allowed = max(_ONE_ARTISTS_SHARE, 2 * index.songs.counts.max() / len(index.songs.ids))
    general = (most_by_one <= allowed * frequencies) & ~index.is_name
    in_lexicon = np.diff(lexicon.indptr) > 0
    return Features(
        _first_with_any(meaningful & (general | in_lexicon), meaningful, nouns),
        np.flatnonzero(document_frequencies(lexicon)),
    )


def _first_with_any(*masks: Mask) -> Ints:
    return np.flatnonzero(next((mask for mask in masks if mask.any()), masks[-1]))


def leading_themes(counts: Sparse, lexicon: Sparse, frequencies: Ints) -> Ints:
    """Songs × a few: the themes whose words a song has most beyond chance, then NO_TOPIC."""
    needed = np.array([_LEAST_SUBTLE_EVIDENCE if theme.subtle else _LEAST_EVIDENCE for theme in THEMES])
    usual = frequencies @ lexicon
    base_rates = (usual / max(1, usual.sum())).astype(np.float32)
    parts = []
    for first in range(0, counts.shape[0], settings.SONGS_AT_ONCE):
        songs = counts[first : first + settings.SONGS_AT_ONCE]
        songs.data = np.sqrt(songs.data.clip(max=_MOST_REPEATS))
        evidence = (songs @ lexicon).toarray()
        expected = evidence.sum(axis=1, keepdims=True) * base_rates
        surprise = (evidence - expected) / np.sqrt(expected + 1) * (evidence >= needed)
        leading = np.argpartition(-surprise, range(_THEMES_A_SONG), axis=1)[:, :_THEMES_A_SONG]
        clear = np.take_along_axis(surprise, leading, 1) >= _LEAST_SURPRISE
        parts.append(np.where(clear, leading, NO_TOPIC).astype(np.int16))
    return np.concatenate(parts)
