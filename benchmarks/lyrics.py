"""The lyric engine's figures, each beside its peer in the same run.

python -m benchmarks.lyrics DATA_DIR [twins] [names] [planted] [sweep] [analysis] [catalogue]

With no part named it runs all but `catalogue`, which imports and trains 147,990 songs and takes minutes.
"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from benchmarks import generated, operations
from engines import lyrics
from engines.lyrics import Song, experiment
from engines.lyrics.bags import Bags, Priors
from engines.lyrics.gibbs import Chain, sample_topics
from engines.text.analyser import analyse_corpus
from tests.lyrics.planted import plant

CORES = min(2, os.cpu_count() or 1)
TOPICS = 20
ANALYSED_SONGS = 30_000


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def indexed(rows: list[dict], lang: str) -> lyrics.Index:
    corpus = analyse_corpus([row["lyrics"] for row in rows], lang)
    return lyrics.index_songs([Song(n, row["artist"]) for n, row in enumerate(rows)], corpus, lang)


def names(data: Path) -> None:
    for lang in ("ja", "en"):
        index = indexed(generated.rows(data, f"songs_{lang}"), lang)
        topics = [topic for seed in range(5) for topic in lyrics.fit_index(index, seed).topics]
        unnamed = sum(not topic.name.theme for topic in topics)
        print(f"Topics named by a list of words, {lang}, 5 seeds: {unnamed} of {len(topics)}.")


def twins(data: Path) -> None:
    for lang in ("ja", "en"):
        rows = generated.rows(data, f"songs_{lang}")
        index = indexed(rows, lang)
        runs = np.array([experiment.twin_test(index, experiment.TWIN_SONGS, seed) for seed in range(5)])
        artists, default, paper = runs.mean(axis=0)
        print(
            f"Twin test, {lang}, {artists:.0f} artists, 5 splits: {default:.3f} "
            f"(worst {runs[:, 1].min():.3f}); the paper's method {paper:.3f}."
        )


def tomotopy_lda(bags: Bags):
    import tomotopy

    priors = Priors.of_paper(TOPICS, bags.n_words)
    lda = tomotopy.LDAModel(k=TOPICS, alpha=priors.alpha, eta=priors.beta, seed=0)
    lda.optim_interval = 0
    warnings.filterwarnings("ignore", "The training result may differ")
    spelt = np.array(list(map(str, range(bags.n_words))), object)
    words = spelt[bags.tokens()]
    for song in np.split(words, np.cumsum(bags.lengths)[:-1]):
        lda.add_doc(song.tolist())
    lda.train(0)
    return lda


def sample_twice(bags: Bags):
    """As training does: for the topics that members see, and from those for the paper's."""
    fitted = sample_topics(bags, TOPICS)
    sample_topics(bags, TOPICS, start=fitted.topics)
    return fitted


def planted(data: Path) -> None:
    from sklearn.metrics import normalized_mutual_info_score as nmi

    sample_topics(plant(10, 100)[0], 3)  # compiles the sampler
    seconds, scores = [], []
    for seed in (12, 11, 10):
        bags, truth = plant(750, 30_000, seed=seed)
        took, fitted = timed(lambda bags=bags: sample_twice(bags))
        seconds.append(took)
        scores.append(nmi(truth, fitted.topics))
    lda = tomotopy_lda(bags)
    peer, _ = timed(lambda: lda.train(300, workers=CORES))
    peer_score = nmi(truth, [song.get_topic_dist().argmax() for song in lda.docs])
    print(
        f"NMI, 3 planted corpora: {np.mean(scores):.3f} (worst {min(scores):.3f}); tomotopy {peer_score:.3f}."
    )
    print(
        f"Whole fit, both samplings: {np.mean(seconds):.2f} s; "
        f"tomotopy's 300 sweeps on {CORES} cores {peer:.1f} s: {peer / np.mean(seconds):.1f}×."
    )


def sweep(data: Path) -> None:
    bags, truth = plant(generated.ARTISTS, generated.SONGS)
    free, priors = np.zeros(bags.n_songs, bool), Priors.of_paper(TOPICS, bags.n_words)
    chain = Chain(bags, truth, TOPICS, free, priors, np.random.default_rng(0))
    chain.run(2)
    ours = timed(lambda: chain.run(10))[0] / 10
    lda = tomotopy_lda(bags)
    for workers in sorted({1, CORES}):
        lda.train(2, workers=workers)
        peer = timed(lambda workers=workers: lda.train(10, workers=workers))[0] / 10
        print(
            f"One sweep of {bags.n_songs:,} songs on one core: {ours:.3f} s; "
            f"tomotopy on {workers}: {peer:.3f} s: {peer / ours:.1f}×."
        )


def plain_fugashi(texts: list[str]) -> list[list[tuple[str, str]]]:
    import fugashi

    tagger = fugashi.Tagger()
    return [[(word.feature.lemma, word.feature.pos1) for word in tagger(text)] for text in texts]


def analysis(data: Path) -> None:
    texts = [row["lyrics"] for row in generated.songs(data, ANALYSED_SONGS)]
    ours = sum(map(len, texts)) / timed(lambda: analyse_corpus(texts, "ja"))[0]
    peer = sum(map(len, texts[::5])) / timed(lambda: plain_fugashi(texts[::5]))[0]
    print(
        f"Analysis of {len(texts):,} songs: {ours / 1e6:.2f}M characters a second; "
        f"a plain fugashi loop on a fifth of them {peer / 1e6:.2f}M: {ours / peer:.1f}×."
    )


def catalogue(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path, home = (
            generated.write(Path(scratch, "songs.jsonl"), generated.songs(data)),
            Path(scratch, "home"),
        )
        steps = [
            operations.timed(home, *arguments)
            for arguments in (["import", "songs", str(path)], ["train", "search"], ["train", "lyrics"])
        ]
        more = [
            row | {"id": f"new{n}", "artist": "新人", "title": f"新曲{n}"}
            for n, row in enumerate(generated.rows(data, "songs_ja")[:10])
        ]
        operations.timed(home, "import", "songs", str(generated.write(Path(scratch, "more.jsonl"), more)))
        operations.timed(home, "train", "search")
        folding, _ = operations.timed(home, "train", "lyrics")
    seconds, peaks = zip(*steps, strict=True)
    print(
        f"Import and train {generated.SONGS:,} songs: {seconds[0]:.0f} + {seconds[2]:.0f} s, "
        f"the search index aside; {max(peaks[0], peaks[2]) * 2**20 / 1e9:.2f} GB with the workers."
    )
    print(f"Ten more songs, by a new artist: {folding:.1f} s.")


PARTS = {part.__name__: part for part in (analysis, twins, names, planted, sweep, catalogue)}

if __name__ == "__main__":
    for name in sys.argv[2:] or list(PARTS)[:-1]:
        PARTS[name](Path(sys.argv[1]))
