"""Sentiment on the test reviews and on one-line reviews, and the speed of training, folding and replies.

python -m benchmarks.opinions DATA_DIR [accuracy] [short] [speed]
"""

import gzip
import itertools
import json
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from benchmarks import generated
from bot.bot import Bot
from bot.core.request import Request
from bot.core.settings import DEFAULT_ENCODER, Settings
from bot.library import opinions, translation
from bot.library.encoder import load_encoder
from bot.operations.importing import import_paths
from bot.operations.training import train
from engines.opinions import LANGUAGES
from engines.opinions.classifier import fit_classifier
from engines.opinions.experiment import baseline_scores
from engines.opinions.one_liners import Utterances, fit_one_liners
from engines.opinions.paper.topic_classifier import fit_topic_classifier, topic_count
from engines.opinions.polarity import Polarity, log_count_ratios, polarities_of, signs_of
from engines.opinions.remarks import read_remarks
from engines.text.analyser import analyse, analyse_corpus
from tests.opinions.held_out import OTHER_STYLES, held_out

FEW = 50  # reviews of a language, in a small catalogue
PAIRS = 5000  # of each pair of languages: enough to translate these queries
QUERIES = (
    "猫",
    "映画",
    "音楽",
    "ハリー・ポッター",
    "の",
    "C++",
    '"',
    "the",
    "book",
    "war",
    "jazz",
    "love story",
    "Katze",
)


def read(data, lang, split):
    rows = generated.rows(data, f"reviews_{lang}_{split}")
    corpus = analyse_corpus([f"{row['title']}\n{row['text']}" for row in rows], lang)
    return corpus, signs_of([row["rating"] for row in rows])


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def nbsvm(train_corpus, signs, test_corpus):
    """Wang and Manning's NBSVM on 1- to 3-grams, as scikit-learn builds it."""
    vectoriser = CountVectorizer(
        analyzer="word",
        tokenizer=list,
        token_pattern=None,
        lowercase=False,
        ngram_range=(1, 3),
        binary=True,
        min_df=2,
    )
    train_words, test_words = (
        [[token.lemma for token in corpus.tokens(row)] for row in range(len(corpus))]
        for corpus in (train_corpus, test_corpus)
    )
    presence = vectoriser.fit_transform(train_words)
    ratios = log_count_ratios(presence, signs)
    svm = LinearSVC(C=0.01).fit(presence.multiply(ratios).tocsr(), signs)
    return svm.decision_function(vectoriser.transform(test_words).multiply(ratios).tocsr())


def calibration_error(probabilities, positive):
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return np.abs(np.bincount(bins, probabilities - positive)).sum() / len(positive)


def accuracy_in(data, lang):
    (corpus, signs), (test, test_signs) = read(data, lang, "train"), read(data, lang, "test")
    positive = test_signs > 0

    def right(predicted):
        return f"{100 * np.mean(predicted == positive):.1f}"

    paper, paper_seconds = timed(lambda: fit_topic_classifier(corpus, signs, topic_count(len(corpus)), 0))
    baselines = baseline_scores(paper.presence(corpus), signs, paper.presence(test))
    beside = ", ".join(f"{name} {right(scores > 0)}" for name, scores in baselines.items())
    reached = right(paper.probabilities(test) > 0.5)
    print(f"{lang} paper   {reached} in {paper_seconds:.1f} s  ({beside})")
    classifier, seconds = timed(lambda: fit_classifier(corpus, signs, lang, 0))
    one_liners = fit_one_liners({lang: classifier}, None)
    default = one_liners.probabilities(Utterances(test, lang), classifier, None)
    peer, peer_seconds = timed(lambda: nbsvm(corpus, signs, test))
    print(
        f"{lang} default {right(default > 0.5)} in {seconds:.1f} s  "
        f"(NBSVM {right(peer > 0)} in {peer_seconds:.1f} s, uncalibrated)"
    )
    decided = polarities_of(default) != Polarity.NEUTRAL
    error, rest = calibration_error(default, positive), np.mean(((default > 0.5) == positive)[decided])
    print(
        f"{lang}   calibration error {error:.3f}; {np.mean(~decided):.1%} neutral, the rest {rest:.1%} right"
    )


def accuracy(data):
    for lang in LANGUAGES:
        accuracy_in(data, lang)


def short(data):
    """On the model-written held-out sentences, and on test reviews' headlines that turn the same way."""
    encode = load_encoder(DEFAULT_ENCODER, download=True).encode
    sets = {"written": held_out(), "other styles": held_out(OTHER_STYLES), "headlines": {}}
    learnt = {lang: read(data, lang, "train") for lang in LANGUAGES}
    for lang in LANGUAGES:
        rows = list(generated.rows(data, f"reviews_{lang}_test"))
        sides = polarities_of(signs_of([row["rating"] for row in rows]) > 0)
        sets["headlines"][lang] = [
            (row["title"], side) for row, side in zip(rows, sides, strict=True) if turns(row["title"], lang)
        ]
    classifiers = {lang: fit_classifier(*learnt[lang], lang, 0) for lang in LANGUAGES}
    few = {
        lang: fit_classifier(corpus.select(rows.tolist()), signs[rows], lang, 0)
        for lang, (corpus, signs) in learnt.items()
        for rows in [np.random.default_rng(0).permutation(len(signs))[:FEW]]
    }
    report(
        "the classifier of whole reviews",
        sets,
        lambda texts: classifiers[texts.lang].probabilities(texts.corpus),
    )
    for name, known, encoder in (
        ("default", classifiers, encode),
        (f"{FEW} reviews", few, encode),
        ("no encoder", classifiers, None),
    ):
        model = fit_one_liners(known, encoder)
        report(
            name, sets, lambda texts, m=model, k=known, e=encoder: m.probabilities(texts, k[texts.lang], e)
        )


def turns(text, lang):
    found = read_remarks(analyse(text, lang), lang)
    return found.conceded or found.bare_negations or any(remark.negated for remark in found.remarks)


def report(name, sets, probabilities):
    for kind, by_language in sets.items():
        cells = []
        for lang in LANGUAGES:
            texts, sides = zip(*by_language[lang], strict=True)
            given = polarities_of(probabilities(Utterances(analyse_corpus(texts, lang), lang)))
            opposite = (given != sides) & (given != Polarity.NEUTRAL)
            cells.append(f"{lang} {np.mean(given == sides):.0%} / {np.mean(opposite):.0%} of {len(texts)}")
        print(f"{name}, {kind}, right / opposite:", ", ".join(cells))


def import_some_pairs(data, bot, folder):
    for pair in ("ja_en", "en_de"):
        with gzip.open(data / f"parallel_{pair}_train.tsv.gz", "rb") as lines:
            header, *rows = lines
        path = folder / f"{pair}.tsv"
        path.write_bytes(b"".join([header, *rows[:: len(rows) // PAIRS]]))
        import_paths(bot.home.catalogue, "parallel", [path])


def milliseconds(work):
    started = time.perf_counter()
    return work(), 1000 * (time.perf_counter() - started)


def time_replies(bot):
    times = {"opinions": [], "its chart": [], "a point's reviews": [], "sentiment": []}

    def ask(label, **request):
        reply, taken = milliseconds(lambda: bot.handle(Request("terminal", "benchmark", **request)))
        times[label].append(taken)
        return reply

    for query, locale in itertools.product(QUERIES, ("ja", "en")):
        reply = ask("opinions", command="opinions", args={"query": query}, locale=locale)
        if reply.chart:
            times["its chart"].append(milliseconds(reply.chart.draw)[1])
        if reply.items:
            ask("a point's reviews", button=reply.items[-1].button.key, via="button")
    for lang in LANGUAGES:
        for review in itertools.islice(bot.home.catalogue.works("reviews", lang), 50):
            ask("sentiment", command="sentiment", args={"text": opinions.as_review(review).whole})
    return times


def speed(data):
    with tempfile.TemporaryDirectory() as folder, closing(Bot(Settings(home=Path(folder) / "home"))) as bot:
        import_paths(bot.home.catalogue, "reviews", sorted(data.glob("reviews_*_train.jsonl.gz")))
        import_some_pairs(data, bot, Path(folder))
        _, taken = milliseconds(lambda: train(bot.library, opinions.ENGINE))
        count = len(bot.home.catalogue.ids("reviews"))
        print(f"training on {count:,} reviews, analysis included: {taken / 1000:.1f} s")
        added = itertools.islice(generated.rows(data, "reviews_en_test"), 10)
        (path := Path(folder) / "added.jsonl").write_text("\n".join(map(json.dumps, added)))
        import_paths(bot.home.catalogue, "reviews", [path])
        outcome, taken = milliseconds(lambda: train(bot.library, opinions.ENGINE))
        print(f"ten more reviews: {outcome} in {taken / 1000:.1f} s")
        train(bot.library, translation.ENGINE)
        bot.warm()
        bot.handle(Request("terminal", "benchmark", command="opinions", args={"query": "song"})).chart.draw()
        for label, times in time_replies(bot).items():
            print(f"{label:17} mean {np.mean(times):6.1f} ms, slowest {max(times):6.1f} ms")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "short": short, "speed": speed}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
