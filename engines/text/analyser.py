"""The one way from text to tokens. Each line is analysed alone and ends in a break token."""

import itertools
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from engines.text import japanese, western
from engines.text.script import normalised_lines
from engines.text.tokens import Corpus, Token, offsets_of

# Raise it whenever a text's tokens would change: cached tokens and models then go stale.
VERSION = 2

_WORTH_A_PROCESS = 1_200_000  # characters that take about as long to analyse as workers take to start
_LARGEST_SHARE = 6_000_000
_BATCH = 400_000


def analyse(text: str, lang: str) -> list[Token]:
    lines = normalised_lines(text)
    return japanese.analyse_lines(lines) if lang == "ja" else western.analyse_lines(lines, lang)


def analyse_corpus(texts: Sequence[str], lang: str) -> Corpus:
    """Many texts at once, on every core or on joblib's active cluster when there is enough to share."""
    size = sum(map(len, texts))
    if size < _WORTH_A_PROCESS:
        return Corpus.join([_analyse_share(texts, lang)])
    import joblib

    workers = joblib.effective_n_jobs(-1)
    shares = workers * (size // (workers * _LARGEST_SHARE) + 1)
    analyse_share = joblib.delayed(_analyse_share)
    jobs = (analyse_share(share, lang) for share in _runs(texts, size // shares + 1))
    with warnings.catch_warnings():
        # Idle workers leave at once to free their memory. joblib replaces one that left too soon, and warns.
        warnings.filterwarnings("ignore", "A worker stopped while")
        return Corpus.join(joblib.Parallel(n_jobs=-1, return_as="generator", idle_worker_timeout=1)(jobs))


def _runs(texts: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    """Consecutive texts, about `size` characters at a time."""
    starts = offsets_of([len(text) for text in texts])[:-1]
    cuts = [0, *(np.flatnonzero(np.diff(starts // size)) + 1).tolist(), len(texts)]
    return (texts[start:end] for start, end in itertools.pairwise(cuts) if end > start)


def _analyse_share(texts: Sequence[str], lang: str) -> Corpus:
    numberer = japanese.Numberer() if lang == "ja" else western.Numberer(lang)
    batches = [numberer.number(normalised_lines("\n".join(run))) for run in _runs(texts, _BATCH)]
    ids = np.concatenate([np.empty(0, np.int32), *batches])
    line_starts = np.concatenate([np.zeros(1, np.int64), np.flatnonzero(ids == 0) + 1])
    return Corpus(numberer.types, ids, line_starts[offsets_of([text.count("\n") + 1 for text in texts])])
