import numpy as np
import pytest
from scipy.sparse import csr_array

from engines.books import Facet, query
from engines.books.experiment import graph_recall, support_by_place
from engines.books.paper import build_thesaurus, fit_paper, fusion
from engines.books.paper.features import fit_feature
from engines.books.paper.graph import K, build_graph
from engines.books.sparse import Sparse, Vector
from engines.vectors import unit_rows

PARENTS = {"pet": "animal", "sea": "animal", "animal": "thing", "food": "thing"}
SENSES = [
    ("猫", "pet"),
    ("魚", "sea"),
    ("魚", "food"),
    *(
        (word, "thing")
        for word in "夜 月 星 雪 花 木 森 春 朝 尻尾 母 父 赤ちゃん 布団 友達 バス 夢 卵 匂い 皆".split()
    ),
]


def random_counts(books, seed=0):
    chance = np.random.default_rng(seed)
    topics = chance.dirichlet(np.full(300, 0.05), 10)
    return csr_array(
        chance.poisson(chance.dirichlet(np.full(10, 0.3), books) @ topics * 800).astype(np.float32)
    )


@pytest.fixture(scope="module")
def graph():
    return build_graph(unit_rows(random_counts(150)))


@pytest.fixture(scope="module")
def cosines(graph):
    return (graph.vectors.matrix() @ graph.vectors.matrix().T).toarray() - 2 * np.eye(150)


@pytest.fixture(scope="module")
def paper(sample):
    return fit_paper(sample["ja"], build_thesaurus(SENSES, PARENTS))


def test_a_noun_shares_itself_among_its_classes_and_passes_the_shares_up():
    thesaurus = build_thesaurus(SENSES, PARENTS)
    shares = thesaurus.shares.matrix().toarray()[thesaurus.nouns.numbers["魚"]]
    assert shares.tolist() == [0.5, 0.5, 0, 0.5, 1]  # animal, food, pet, sea, thing


def test_a_hierarchy_that_loops_counts_each_class_once():
    assert build_thesaurus([("猫", "a")], {"a": "b", "b": "a"}).shares.matrix().toarray().tolist() == [[1, 1]]


def test_the_graph_is_the_one_that_the_definition_gives(graph, cosines):
    nearest = np.argsort(-cosines, axis=1)[:, :K]
    linked = np.zeros(cosines.shape, bool)
    for rank in range(K):
        for x, y in enumerate(nearest[:, rank]):
            if not (cosines[x, linked[y]] > cosines[x, y]).any():
                linked[x, y] = linked[y, x] = True
    assert np.array_equal(graph.nearest, nearest)
    assert np.array_equal(graph.links.matrix().toarray(), linked)
    assert linked.sum() < nearest.size


def test_graph_search_recalls_what_exact_search_finds():
    counts = random_counts(1050, seed=1)
    feature = fit_feature(counts[:1000])
    unseen = [(feature.weigh(Sparse.of(counts).row(row)), None) for row in range(1000, 1050)]
    assert graph_recall(feature, unseen) >= 0.95
    rows, found = feature.graph.search(unseen[0][0], 20)
    assert len(set(rows)) == 20
    assert (np.diff(found) <= 0).all()


def test_the_reciprocal_graph_equals_one_grown_with_sets(graph, cosines):
    order = np.argsort(-cosines[0])[:40].astype(np.int32)
    lists = [{book, *others} for book, others in enumerate(graph.nearest.tolist())]

    def reciprocal(a):
        return [b for b in lists[a] - {a} if a in lists[b] and b in {0, *order}]

    hops, waiting = {0: 0}, [0]
    for a in waiting:
        for b in set(reciprocal(a)) - set(hops):
            hops[b] = hops[a] + 1
            waiting.append(b)
    nodes, edges = fusion.reciprocal_graph(graph, Vector(order, cosines[0, order]), 0)
    assert {0, *nodes} == set(hops)
    assert max(hops.values()) > 1
    for i, a in enumerate([0, *nodes]):
        for j, b in enumerate([0, *nodes]):
            jaccard = len(lists[a] & lists[b]) / len(lists[a] | lists[b])
            assert edges[i, j] == pytest.approx((b in reciprocal(a)) * jaccard * 0.8 ** max(hops[a], hops[b]))


def test_page_rank_equals_the_power_method():
    edges = np.random.default_rng(0).random((6, 6))
    ranks = restart = np.array([0.99, *[0.002] * 5])
    for _ in range(200):
        ranks = 0.15 * restart + 0.85 * ranks @ (edges / edges.sum(axis=1, keepdims=True))
    assert fusion.page_rank(edges) == pytest.approx(ranks)


def test_the_sum_is_equation_two(paper):
    matrices = [feature.graph.vectors.matrix() for feature in paper.features.values()]
    total = sum((matrix @ matrix.T).toarray()[3] for matrix in matrices)
    assert len(paper.features) == 4
    assert paper.by_sum(paper.of_book(3), 3)[:10] == np.argsort(-total)[1:11].tolist()


def test_a_text_has_its_books_vectors_but_no_bibliography(paper, sample):
    pasted, stored = paper.of_text(query.read(sample["ja"][9].text, "ja")), paper.of_book(9)
    assert set(stored) - set(pasted) == {Facet.MAKERS}
    for facet, (terms, weights) in pasted.items():
        assert dict(zip(terms, weights, strict=True)) == pytest.approx(
            dict(zip(*stored[facet], strict=True)), abs=1e-5
        )


def test_fusion_lists_every_other_book_once_and_follows_the_weights(paper, sample):
    fused = paper.by_fusion(paper.of_book(0), 0)
    assert sorted(fused) == list(range(1, len(sample["ja"])))
    by_makers = paper.by_fusion(paper.of_book(0), 0, Facet.MAKERS)
    assert by_makers != fused
    assert sample["ja"][by_makers[0]].other_makers == sample["ja"][0].other_makers
    assert support_by_place(paper, range(42)).sum(axis=1).tolist() == [42] * 5


def test_a_thesaurus_of_another_language_is_left_out(sample):
    paper = fit_paper(sample["en"], build_thesaurus(SENSES, PARENTS))
    assert list(paper.features) == [Facet.WORDS, Facet.STYLE, Facet.MAKERS]
