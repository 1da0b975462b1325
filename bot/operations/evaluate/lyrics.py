"""Lyric Jumper's perplexity experiment, and the twin test, on each language of the catalogue."""

import itertools
from collections.abc import Callable

import numpy as np

from bot.charts.lyrics import perplexity_plot
from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.lyrics import read_index
from bot.operations.evaluate.findings import Findings, Table
from engines.lyrics import Index, experiment

LEAST_SONGS, LEAST_NOUNS = 20, 20
MOST_SONGS = 10_000  # gensim would take hours on the paper's 93,716
TWIN_SPLITS = 3
_MODELS = {
    "artist model": experiment.artist_model_perplexity,
    "LDA (Gibbs)": experiment.gibbs_lda_perplexity,
    "LDA (gensim)": experiment.gensim_lda_perplexity,
}


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    tables, charts, twins = [], {}, []
    for lang in library.catalogue.languages("songs"):
        step(f"analysing songs ({lang})")
        index = read_index(library, lang)
        if len(index.songs.ids) < LEAST_SONGS or index.is_noun.sum() < LEAST_NOUNS:
            continue
        split = experiment.hold_out(index, MOST_SONGS, seed=0)
        topic_counts = [count for count in experiment.TOPIC_COUNTS if count < split.training.n_songs]
        curves: dict[str, list[int]] = {name: [] for name in _MODELS}
        for count, (name, perplexity) in itertools.product(topic_counts, _MODELS.items()):
            step(f"{name} with {count} topics ({lang})")
            curves[name].append(round(perplexity(split, count, 0)))
        title = f"Perplexity of held-out nouns ({lang})"
        note = (
            f"{split.training.n_songs:,} songs, a fifth of their nouns held out; lower is better. "
            "The two samplers average ten samples; gensim gives one variational mean."
        )
        rows = list(zip(topic_counts, *curves.values(), strict=True))
        tables.append(Table(title, ["topics", *curves], rows, note))
        charts[f"lyrics-perplexity-{lang}"] = perplexity_plot(title, topic_counts, curves)
        step(f"twin test ({lang})")
        twins += _twins(index)
    if not tables:
        raise OperatorError(f"The experiment needs {LEAST_SONGS} songs or more in one language.")
    if twins:
        columns = ["language", "artists", "least songs", "default", "paper (Jensen-Shannon)"]
        note = (
            f"How often half of an artist's songs finds the other half nearest; mean of {TWIN_SPLITS} splits."
        )
        tables.append(Table("Twin test", columns, twins, note))
    return Findings(tables, charts)


def _twins(index: Index) -> list[list[str | int | float]]:
    sizes = np.sort(index.songs.counts[index.songs.credited])
    # A small catalogue is tested on its larger artists, if they have a few songs to split.
    least = min(experiment.TWIN_SONGS, int(sizes[-min(5, len(sizes))])) if len(sizes) > 1 else 0
    if least < 4:
        return []
    runs = [experiment.twin_test(index, least, seed) for seed in range(TWIN_SPLITS)]
    _, default, paper = np.mean(runs, axis=0).tolist()
    return [[index.lang, runs[0].artists, least, default, paper]]
