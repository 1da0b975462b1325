import numpy as np
import pytest
from scipy.sparse import csr_array

from engines.text.vocabulary import Vocabulary
from engines.vectors import top_k, unit, unit_rows


@pytest.mark.parametrize("seed", range(20))
def test_top_k_agrees_with_a_full_stable_sort(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(0, 6, random.integers(0, 30)).astype(np.uint8 if seed % 2 else np.float32)
    for k in (0, 1, 5, 40):
        assert top_k(scores, k).tolist() == sorted(range(len(scores)), key=lambda i: -int(scores[i]))[:k]


def test_sparse_rows_are_scaled_as_dense_ones_are():
    dense = np.array([[3, 0, 4], [0, 0, 0], [0, 2, 0]])
    assert np.allclose(unit_rows(csr_array(dense)).toarray(), unit(dense))


def test_a_vocabulary_leaves_out_unknown_words():
    assert Vocabulary(["雨", "sea"]).encode(["sea", "sky", None, "雨"]).tolist() == [1, 0]
