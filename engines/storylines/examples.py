"""Catalogue lines that show what each topic sounds like."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from engines.storylines.chain import Floats
from engines.storylines.content import ContentModel
from engines.storylines.stanzas import Indices, owners
from engines.text.tokens import Corpus

_POOL = 100
_TOKENS = range(5, 14)  # in a line that is worth quoting, and short enough to
_PRIOR_WORDS = 2
_MOST_LIFT = 1.5  # so that one rare word cannot carry a line
_SHARED_WORD = 0.15


@dataclass(frozen=True)
class Examples:
    """One topic's lines, one a song."""

    songs: Indices
    lines: Indices  # the line's number in its song's text
    scores: Floats
    words: csr_array

    def ranked(self, draft: csr_array) -> Indices:
        """Best first, favouring lines that share words with the draft's stanzas."""
        in_draft = np.zeros(draft.shape[1], np.float32)
        in_draft[draft.indices] = 1
        # A line made only of the draft's words is probably the draft's own, and no help.
        shared = self.words @ in_draft
        is_new = shared < np.diff(self.words.indptr)
        return np.argsort(-(self.scores + _SHARED_WORD * shared) * is_new, kind="stable")


def find_examples(model: ContentModel, corpus: Corpus, songs: Indices) -> list[Examples]:
    """Each topic's most typical lines. `songs` numbers the corpus's texts."""
    lines, first_lines = corpus.by_line()
    text = owners(first_lines)
    words = model.count(lines)
    words.data[:] = 1
    n_words = np.diff(words.indptr)
    scores = words @ np.minimum(model.lifts, _MOST_LIFT) / (n_words + _PRIOR_WORDS)[:, None]
    quotable = np.isin(np.diff(lines.offsets), _TOKENS) & (n_words >= 2) & (scores.max(axis=1) > 0)
    likeliest = scores.argmax(axis=1)
    pools = []
    for topic, column in enumerate(scores.T):
        candidates = np.flatnonzero(quotable & (likeliest == topic))
        candidates = candidates[np.argsort(-column[candidates], kind="stable")]
        best = candidates[np.sort(np.unique(text[candidates], return_index=True)[1])[:_POOL]]
        pools.append(Examples(songs[text[best]], best - first_lines[text[best]], column[best], words[best]))
    return pools
