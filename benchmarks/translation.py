"""Translation: BLEU on the test files, training time and memory, and decoding beside NLTK's StackDecoder.

    python -m benchmarks.translation DATA_DIR [ja_en] [en_de]

Each pair of languages is trained in a process of its own, and the two run side by side.
"""

import gzip
import itertools
import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from nltk.translate import PhraseTable, StackDecoder

from engines.translation import (
    Translator,
    word_translations,
)
from engines.translation.decoder import BEAM
from engines.translation.experiment import score_pair
from engines.translation.fitting import fit_pair
from engines.translation.kernels import advance
from engines.translation.options import gather
from engines.translation.rendering import render
from engines.translation.sentences import START
from engines.translation.settings import SEARCH_FEATURES, WORD_LM
from engines.translation.source import look_up
from engines.translation.writing import read_words, split_sentences

BLEU_TARGETS = {"ja→en": 22, "en→ja": 32, "en→de": 30, "de→en": 36}
PEER_WORDS, PEER_SENTENCES = 7, 2  # NLTK takes minutes over a sentence of 20 words
LONG_WORDS, LONG_SENTENCES = range(20, 25), 30


class PeerLanguageModel:
    """The same compiled 5-gram model, behind the two methods that NLTK calls."""

    def __init__(self, direction):
        self.trie = direction.target.word_lm.trie
        self.weight = direction.way.weights[WORD_LM]

    def _advance(self, state, phrase):
        return advance(self.trie, state, np.array(phrase, np.int32), 0, len(phrase))

    def _state(self, hypothesis):
        if hypothesis.previous is None:
            return START
        if not hasattr(hypothesis, "state"):
            hypothesis.state = self._advance(self._state(hypothesis.previous), hypothesis.trg_phrase)[1]
        return hypothesis.state

    def probability(self, phrase):
        return 0.0  # NLTK asks this of source phrases, which a target language model cannot score

    def probability_change(self, hypothesis, phrase):
        return self.weight * self._advance(self._state(hypothesis), phrase)[0]


def peer_seconds(direction, sentence):
    """NLTK gets the very options that the decoder gets, and its time to load them is not counted."""
    words = read_words(sentence, direction.source.lang)
    options = gather(direction, look_up(direction, words))
    scores = options.features @ direction.way.weights[len(SEARCH_FEATURES) :]
    places = tuple(map(str, range(len(words))))
    table = PhraseTable()
    for phrase, (begin, size) in enumerate(zip(options.phrases.begins, options.phrases.sizes, strict=True)):
        target = options.phrases.words[options.offsets[phrase] : options.offsets[phrase + 1]]
        table.add(places[begin : begin + size], tuple(target.tolist()), float(scores[phrase]))
    peer = StackDecoder(table, PeerLanguageModel(direction))
    peer.stack_size = BEAM
    return seconds(peer.translate, places)


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def sentences_of(texts, lang, sizes, count):
    fitting = (
        text for text in texts if len(read_words(text, lang)) in sizes and len(split_sentences(text)) == 1
    )
    return list(itertools.islice(fitting, count))


def read_pairs(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [tuple(line.rstrip("\n").split("\t")) for line in lines][1:]


def decoding(direction, tested, trained):
    lang = direction.source.lang
    short = sentences_of(tested, lang, [PEER_WORDS], PEER_SENTENCES)
    own = sum(seconds(render, direction, text) for text in short) / len(short)
    peer = sum(peer_seconds(direction, text) for text in short) / len(short)
    # The test files have few long sentences, so training sentences make up the number.
    long = sentences_of(itertools.chain(tested, trained), lang, LONG_WORDS, LONG_SENTENCES)
    times = [1000 * seconds(render, direction, text) for text in long]
    return (
        f"{lang}→{direction.target.lang} decoding at beam {BEAM}: {PEER_WORDS} words {own * 1000:.1f} ms, "
        f"NLTK {peer * 1000:,.0f} ms, {peer / own:,.0f}× (target 20×); 20 to 24 words "
        f"{statistics.mean(times):.0f} ms, at most {max(times):.0f} (target 50)"
    )


def measure(folder, name):
    trained, tested = (read_pairs(folder / f"parallel_{name}_{part}.tsv.gz") for part in ("train", "test"))
    started, processor = time.perf_counter(), time.process_time()
    model = fit_pair(tuple(name.split("_")), trained, [])
    lines = [
        f"{name} training on {len(trained):,} pairs: {time.perf_counter() - started:.0f} s, "
        f"{time.process_time() - processor:.0f} s of CPU (target 600), "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB (target 4)"
    ]
    for way, _, bleu, chrf, plain_bleu, plain_chrf in score_pair(model, tested):
        lines.append(
            f"{way} BLEU {bleu} (target {BLEU_TARGETS[way]}), chrF {chrf}; "
            f"word by word {plain_bleu}, {plain_chrf}"
        )
    for side, direction in enumerate(model.directions):
        lines.append(decoding(direction, *([pair[side] for pair in pairs] for pairs in (tested, trained))))
    lookup, words = partial(word_translations, Translator([model])), model.left.vocabulary.words[100:1100]
    total = sum(seconds(lookup, word, model.left.lang, model.right.lang, 3) for word in words)
    return "\n".join([*lines, f"{name} looking up a word: {1000 * total / len(words):.2f} ms"])


def main(folder, *names):
    names = names or ("ja_en", "en_de")
    with ProcessPoolExecutor(len(names), multiprocessing.get_context("spawn")) as pool:
        for report in pool.map(measure, [Path(folder)] * len(names), names):
            print(report, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
