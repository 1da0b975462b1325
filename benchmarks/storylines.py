"""Storylines: python -m benchmarks.storylines DATA_DIR [drafts] [order] [following] [sweep] [train] [largest]

`largest` trains on 147,990 songs, and runs only when named.
"""

import logging
import sys
import time
from pathlib import Path

import joblib
import numpy as np

from benchmarks import generated
from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import load_encoder
from engines.storylines import experiment, fit
from engines.storylines.classifier import encode_verse, fit_classifier
from engines.storylines.paper.content import word_of
from engines.storylines.paper.gibbs import Recipe, Sampler
from engines.storylines.stanzas import Stanzas
from engines.text.analyser import analyse, analyse_corpus
from engines.text.tokens import Pos
from engines.themes import THEMES

LANGS = ("ja", "en")
PAPERS_SONGS = 26_196
PEER_SONGS = 300  # hmmlearn takes a dense stanzas-by-words matrix


def lyrics(data, lang):
    return [row["lyrics"] for row in generated.rows(data, f"songs_{lang}")]


def drafts(data):
    """The classifier needs no catalogue."""
    lines = Path(__file__).with_name("storylines_drafts.txt").read_text("utf-8").splitlines()
    labelled = [line.split(": ", 1) for line in lines if not line.startswith("#")]
    for name, encode in (("With", load_encoder(DEFAULT_ENCODER, download=True).encode), ("Without", None)):
        for lang in LANGS:
            own = [(themes.split(), text) for themes, text in labelled if text.isascii() == (lang == "en")]
            texts = [analyse(text.replace(" / ", "\n"), lang) for _, text in own]
            named = fit_classifier(encode).scores(texts, lang, encode_verse(texts, encode)).argmax(axis=1)
            right = sum(THEMES[theme].id in themes for theme, (themes, _) in zip(named, own, strict=True))
            print(f"{name} the encoder, {right} of {len(own)} {lang} stanzas are named fairly")


def position_regression(corpus):
    """Ridge regression of a stanza's place on its words, its opening and its lines' openings."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    def terms(tokens):
        words = [token.surface.lower() for token in tokens]
        line_openings = [
            f"^{w}" for w, before in zip(words[1:], tokens, strict=False) if before.pos is Pos.BREAK
        ]
        return [*words, *line_openings, *(f"{place}:{word}" for place, word in enumerate(words[:2]))]

    stanzas = Stanzas.of_songs(corpus, cut_unbroken=False)
    vectoriser = TfidfVectorizer(analyzer=terms, sublinear_tf=True, min_df=2)
    features = vectoriser.fit_transform(map(stanzas.corpus.tokens, range(len(stanzas.corpus))))
    last, rng, taus = stanzas.lengths[stanzas.song_of] - 1, np.random.default_rng(0), []
    for seen, tested in experiment.splits(corpus, rng):
        rows = np.isin(stanzas.song_of, seen) & (last > 0)
        places = Ridge(10).fit(features[rows], stanzas.places[rows] / last[rows]).predict(features)
        places += rng.normal(0, 1e-9, len(places))  # so that ties don't keep the true order
        taus += [
            experiment.kendall_tau(places[stanzas.songs[s] : stanzas.songs[s + 1]].argsort()) for s in tested
        ]
    return np.array(taus)


def order_of(corpus, lang):
    return experiment.cross_validate(corpus, lang)[0] | {"position regression": position_regression(corpus)}


def order(data):
    jobs = [joblib.delayed(order_of)(analyse_corpus(lyrics(data, lang), lang), lang) for lang in LANGS]
    for lang, taus in zip(LANGS, joblib.Parallel(-1)(jobs), strict=True):
        scores = ", ".join(
            f"{m} {t.mean():.3f} ± {experiment.standard_error(t):.3f}" for m, t in taus.items()
        )
        print(f"τ on {len(taus['default']):,} {lang} songs: {scores}")


def following(data):
    encode = load_encoder(DEFAULT_ENCODER, download=True).encode
    for lang in LANGS:
        texts = lyrics(data, lang)
        hits = experiment.next_stanza_hits(texts, analyse_corpus(texts, lang), lang, encode)
        shares = ", ".join(
            f"{m} {h.mean():.3f} ± {experiment.standard_error(h):.3f}" for m, h in hits.items()
        )
        print(f"The true next stanza near a suggestion, {len(hits['default'])} {lang} drafts: {shares}")


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def sweep(data):
    from hmmlearn.hmm import MultinomialHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    stanzas = Stanzas.of_songs(analyse_corpus(lyrics(data, "ja")[::10][:PEER_SONGS], "ja"))
    words, mapping = stanzas.corpus.vocabulary(word_of, 2)
    counts = stanzas.corpus.counts(mapping, len(words))
    sampler = Sampler(counts, stanzas.songs, Recipe(), np.random.default_rng(0))
    sampler.sweep()
    ours = cpu_seconds(lambda: [sampler.sweep() for _ in range(100)]) / 100
    dense, peer = (
        counts.toarray().astype(int),
        MultinomialHMM(Recipe.n_topics, n_iter=3, tol=-np.inf, random_state=0),
    )
    theirs = cpu_seconds(lambda: peer.fit(dense, stanzas.lengths)) / peer.monitor_.iter
    print(
        f"One pass over {dense.shape[0]:,} stanzas and {dense.shape[1]:,} words: "
        f"Gibbs {ours * 1000:.2f} ms, hmmlearn's EM {theirs * 1000:.0f} ms, {theirs / ours:,.0f}×"
    )


def train(data, count=PAPERS_SONGS):
    texts = [song["lyrics"] for song in generated.songs(data, count)]
    started = time.perf_counter()
    corpus = analyse_corpus(texts, "ja")
    analysed, cpu = time.perf_counter(), time.process_time()
    model = fit(corpus, np.arange(count), "ja", load_encoder(DEFAULT_ENCODER, download=True).encode)
    print(
        f"{count:,} songs: {time.perf_counter() - analysed:.1f} s to train "
        f"({time.process_time() - cpu:.1f} s of CPU), after {analysed - started:.1f} s of analysis"
    )
    paths, allowed = model.paths, np.ones(count, bool)
    seconds = cpu_seconds(
        lambda: [paths.nearest(paths.path(n), model.words.kinship, allowed) for n in range(200)]
    )
    print(f"Songs with a path like one of them: {seconds * 5:.1f} ms")


PARTS = {
    "drafts": drafts,
    "order": order,
    "following": following,
    "sweep": sweep,
    "train": train,
    "largest": lambda data: train(data, generated.SONGS),
}

if __name__ == "__main__":
    for part in sys.argv[2:] or ("drafts", "order", "following", "sweep", "train"):
        PARTS[part](Path(sys.argv[1]))
