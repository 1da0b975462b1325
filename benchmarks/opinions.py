"""Sentiment accuracy on the test reviews, and the speed of training and of `opinions`.

python -m benchmarks.opinions DATA_DIR [accuracy] [speed]
"""

import gzip
import itertools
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
from bot.core.settings import Settings
from bot.library import opinions, translation
from bot.operations.importing import import_paths
from bot.operations.training import train
from engines.opinions import LANGUAGES
from engines.opinions.classifier import fit_classifier
from engines.opinions.experiment import baseline_scores
from engines.opinions.paper.topic_classifier import fit_topic_classifier, topic_count
from engines.opinions.polarity import Polarity, log_count_ratios, polarities_of, signs_of
from engines.text.analyser import analyse_corpus

TARGETS = {"ja": 87, "en": 89, "de": 90}
TARGET_MS = 100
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
    print(f"{lang} paper   {reached} in {paper_seconds:.1f} s  (target: above {beside})")
    default, seconds = timed(lambda: fit_classifier(corpus, signs, lang, 0).probabilities(test))
    peer, peer_seconds = timed(lambda: nbsvm(corpus, signs, test))
    print(
        f"{lang} default {right(default > 0.5)} in {seconds:.1f} s  "
        f"(target {TARGETS[lang]}; NBSVM {right(peer > 0)} in {peer_seconds:.1f} s, uncalibrated)"
    )
    decided = polarities_of(default) != Polarity.NEUTRAL
    error, rest = calibration_error(default, positive), np.mean(((default > 0.5) == positive)[decided])
    print(
        f"{lang}   calibration error {error:.3f}; {np.mean(~decided):.1%} neutral, the rest {rest:.1%} right"
    )


def accuracy(data):
    for lang in LANGUAGES:
        accuracy_in(data, lang)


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
    times = {"opinions": [], "its chart": [], "a word's reviews": [], "sentiment": []}

    def ask(label, **request):
        reply, taken = milliseconds(lambda: bot.handle(Request("terminal", "benchmark", **request)))
        times[label].append(taken)
        return reply

    for query, locale in itertools.product(QUERIES, ("ja", "en")):
        reply = ask("opinions", command="opinions", args={"query": query}, locale=locale)
        times["its chart"].append(milliseconds(reply.chart.draw)[1])
        if reply.items:
            ask("a word's reviews", button=reply.items[-1].button.key, via="button")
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
        train(bot.library, translation.ENGINE)
        bot.warm()
        bot.handle(Request("terminal", "benchmark", command="opinions", args={"query": "song"})).chart.draw()
        for label, times in time_replies(bot).items():
            target = f"  (target {TARGET_MS} ms)" if label == "opinions" else ""
            print(f"{label:17} mean {np.mean(times):6.1f} ms, slowest {max(times):6.1f} ms{target}")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "speed": speed}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
