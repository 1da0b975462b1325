import math
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from bot.library.novels import ENGINE
from engines.tags.index import TagIndex
from engines.tags.paper import METHOD_A, PATTERNS, fit_paper_tagger, paper_labels
from engines.tags.paper.doc2vec import fit_doc2vec
from engines.tags.paper.methods import choose_tags
from engines.text.analyser import analyse, analyse_corpus
from engines.text.tokens import offsets_of
from engines.vectors import unit


def method_a_as_written(novel, tags, count):
    chosen = [min(range(len(tags)), key=lambda tag: math.dist(novel, tags[tag]))]
    while len(chosen) < count:
        bisector = sum((tags[tag] - novel) / math.dist(novel, tags[tag]) for tag in chosen[-2:])

        def cost(tag, away=-bisector):
            length = math.dist(novel, tags[tag])
            theta = math.acos((tags[tag] - novel) @ away / length / math.hypot(*away))
            return length / math.cos(theta / 2)

        chosen.append(min(set(range(len(tags))) - set(chosen), key=cost))
    return chosen


@pytest.mark.parametrize("seed", range(10))
def test_method_a_follows_the_papers_equations_and_b_leans_to_common_tags(seed):
    chance = np.random.default_rng(seed)
    novel, *tags = unit(chance.normal(size=(40, 6)))
    tags, information = np.array(tags), chance.uniform(2, 12, 39)
    assert choose_tags(novel, tags, information, METHOD_A, 5) == method_a_as_written(novel, tags, 5)
    assert choose_tags(novel, tags, information, 0.5, 1) == [np.argmax(tags @ novel + 1 / information)]
    assert choose_tags(novel, tags, information, 0, 1) == [information.argmin()]


def test_tags_are_cut_by_information_and_leave_out_the_sites():
    counts = {"rare": 4, "least": 5, "most": 25, "common": 26, "R15": 10}
    index = TagIndex.of(range(100), [[tag for tag in counts if novel < counts[tag]] for novel in range(100)])
    labels = paper_labels(index, np.arange(100), {"R15"})
    assert labels.tags == ["least", "most"]
    assert labels.shares == pytest.approx([5 / 70, 25 / 70])


def test_pattern_2_adds_four_parts_of_speech():
    tokens = analyse("ああ、しかし大きな猫はゆっくり静かな白い庭を歩いた。", "ja")
    first, second = ({token.base for token in tokens if key(token)} for key in PATTERNS.values())
    assert first == {"猫", "静か", "白い", "庭", "歩く"}
    assert second - first == {"ああ", "しかし", "大きな", "ゆっくり"}


def test_inference_from_arrays_agrees_with_gensims_and_repeats():
    chance = np.random.default_rng(0)
    texts = [chance.integers(40, size=60) + 40 * (number % 4) for number in range(24)]
    model, learnt = fit_doc2vec(np.concatenate(texts), offsets_of([60] * 24))
    words = texts[1].tolist()
    vector = model.infer(words)
    assert np.linalg.norm(learnt, axis=1) == pytest.approx(1)
    assert vector.shape == (300,)
    assert (learnt @ vector).argmax() % 4 == 1
    assert vector @ unit(model._gensim.infer_vector([*map(str, words)], epochs=model.epochs)) > 0.95
    assert np.array_equal(vector, replace(model).infer(words))


def test_tag_vectors_sum_their_novels_and_short_novels_are_left_out():
    texts = ["ship sea captain wave", "ghost night candle grave", "ship ghost fog bell", "sea grave"]
    index = TagIndex.of(range(4), [["sea"], ["ghost"], ["sea", "ghost"], ["sea", "short"]])
    candidates = paper_labels(index, np.arange(4))
    paper = fit_paper_tagger(analyse_corpus(texts, "en"), [1000, 1000, 1000, 999], candidates, "1")
    novels = paper.novel_vectors.astype(np.float32)
    assert paper.tags == ["ghost", "sea"]
    assert paper.tag_sums == pytest.approx(np.array([novels[1] + novels[2], novels[0] + novels[2]]))
    own_share_removed = paper.suggest([0], paper.vector_of([0], 2), METHOD_A, 2, novel=2)
    assert {s.tag: s.vector for s in own_share_removed.tags}["sea"] == pytest.approx(novels[0], abs=1e-3)


_INFER = """
import sys, pathlib
from bot.library.library import Library
from bot.library.novels import ENGINE
from storage.home import Home
model = Library(Home(pathlib.Path(sys.argv[1]))).load(ENGINE).model
print(model.tags.taggers["ja"].papers["2"].doc2vec.infer(list(range(40))).tobytes().hex())
"""


def test_another_process_infers_the_same_vector(make_bot):
    bot = make_bot("novels")
    ours = bot.library.load(ENGINE).model.tags.taggers["ja"].papers["2"].doc2vec.infer(list(range(40)))
    command = [sys.executable, "-c", _INFER, bot.home.folder]
    theirs = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "123"}, text=True)
    assert theirs.strip() == ours.tobytes().hex()
