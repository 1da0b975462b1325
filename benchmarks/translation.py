"""Translation: BLEU and faithfulness on the test files, training, and decoding beside NLTK's StackDecoder.

    python -m benchmarks.translation DATA_DIR [ja_en] [en_de] [quick]

Each pair of languages is trained in a process of its own, and the two run side by side. `quick` learns from
every twentieth pair and tests on every fifth.
"""

import gzip
import itertools
import multiprocessing
import re
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from nltk.translate import PhraseTable, StackDecoder
from sacrebleu.metrics.chrf import CHRF

from benchmarks import generated
from engines.translation import (
    Translator,
    translate,
    word_translations,
)
from engines.translation.doubt import numbers
from engines.translation.experiment import score_pair
from engines.translation.fitting import fit_pair
from engines.translation.kernels import advance
from engines.translation.options import gather
from engines.translation.rendering import Renderer
from engines.translation.sentences import START
from engines.translation.settings import BEAM, SEARCH_FEATURES, WEIGHTS, WORD_LM
from engines.translation.source import look_up
from engines.translation.writing import read_words, split_sentences

NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|nothing|nobody|nicht|nichts|nie|niemals|niemand\w*|kein\w*)\b|n't|な[いかく]|ません|ず",
    re.I,
)
LONG_TEXT = 2000  # characters
PEER_WORDS, PEER_SENTENCES = 7, 2  # NLTK takes minutes over a sentence of 20 words
LONG_WORDS, LONG_SENTENCES = range(20, 25), 30


class PeerLanguageModel:
    """The same compiled 5-gram model, behind the two methods that NLTK calls."""

    def __init__(self, direction):
        self.trie = direction.target.word_lm.trie
        self.weight = WEIGHTS[WORD_LM]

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
    scores = options.features @ WEIGHTS[len(SEARCH_FEATURES) :]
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
    own = sum(seconds(Renderer(direction).render, text) for text in short) / len(short)
    peer = sum(peer_seconds(direction, text) for text in short) / len(short)
    # The test files have few long sentences, so training sentences make up the number.
    long = sentences_of(itertools.chain(tested, trained), lang, LONG_WORDS, LONG_SENTENCES)
    times = [1000 * seconds(Renderer(direction).render, text) for text in long]
    return (
        f"{lang}→{direction.target.lang} decoding at beam {BEAM}: {PEER_WORDS} words {own * 1000:.1f} ms, "
        f"NLTK {peer * 1000:,.0f} ms, {peer / own:,.0f}×; 20 to 24 words "
        f"{statistics.mean(times):.0f} ms, at most {max(times):.0f}"
    )


def faithfulness(translator, source, target, pairs):
    """A negation or number is dropped if the source and the reference have it, and the output lacks it."""
    negations, figures, quality = [], [], {True: [], False: []}
    for text, reference in pairs:
        result = translate(translator, text, source, target)
        sure = all(sentence.sure for sentence in result.sentences)
        quality[sure].append(CHRF(lowercase=True).sentence_score(result.text, [reference]).score)
        if NEGATION.search(text) and NEGATION.search(reference):
            negations.append((not NEGATION.search(result.text), sure))
        if shared := numbers(text, source) & numbers(reference, target):
            figures.append((not shared <= numbers(result.text, target, ones=True), sure))
    tallies = [
        f"{name} {len(rows)}, dropped {sum(lost for lost, _ in rows)}, unmarked {rows.count((True, True))}"
        for name, rows in (("negations", negations), ("numbers", figures))
    ]
    return (
        f"{source}→{target} {'; '.join(tallies)}; {len(quality[False]) / len(pairs):.0%} marked unsure, "
        f"chrF {np.mean(quality[False]):.0f} against {np.mean(quality[True]):.0f}"
    )


def long_text(translator, source, target, folder):
    reviews = itertools.islice(generated.rows(folder, f"reviews_{source}_test"), 50)
    text = " ".join(review["text"] for review in reviews)[:LONG_TEXT]
    taken = seconds(translate, translator, text, source, target)
    return f"{source}→{target} {LONG_TEXT:,} characters of reviews: {taken:.2f} s"


def measure(folder, quick, name):
    trained, tested = (read_pairs(folder / f"parallel_{name}_{part}.tsv.gz") for part in ("train", "test"))
    if quick:
        trained, tested = trained[::20], tested[::5]
    started, processor = time.perf_counter(), time.process_time()
    model = fit_pair(tuple(name.split("_")), trained, [])
    lines = [
        f"{name} training on {len(trained):,} pairs: {time.perf_counter() - started:.0f} s, "
        f"{time.process_time() - processor:.0f} s of CPU, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB"
    ]
    for way, _, bleu, chrf, plain_bleu, plain_chrf in score_pair(model, tested):
        lines.append(f"{way} BLEU {bleu}, chrF {chrf}; word by word {plain_bleu}, {plain_chrf}")
    for side, direction in enumerate(model.directions):
        lines.append(decoding(direction, *([pair[side] for pair in pairs] for pairs in (tested, trained))))
        route = Translator([model]), direction.source.lang, direction.target.lang
        lines.append(faithfulness(*route, [pair[::-1] if side else pair for pair in tested]))
        lines.append(long_text(*route, folder))
    lookup, words = partial(word_translations, Translator([model])), model.left.vocabulary.words[100:1100]
    total = sum(seconds(lookup, word, model.left.lang, model.right.lang, 3) for word in words)
    return "\n".join([*lines, f"{name} looking up a word: {1000 * total / len(words):.2f} ms"])


def main(folder, *options):
    names = [name for name in options if name != "quick"] or ("ja_en", "en_de")
    with ProcessPoolExecutor(len(names), multiprocessing.get_context("spawn")) as pool:
        for report in pool.map(partial(measure, Path(folder), "quick" in options), names):
            print(report, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
