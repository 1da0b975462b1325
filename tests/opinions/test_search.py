import math

import numpy as np
import pytest

from engines.opinions.index import PhraseIndex
from engines.opinions.mce import sigmoid
from engines.opinions.model import OpinionModel
from engines.opinions.polarity import Polarity
from engines.opinions.search import search
from engines.opinions.summary import summarise
from engines.opinions.training import train_reviews
from engines.text.analyser import analyse, analyse_corpus


def found(texts, query, lang="en", adjacent=True):
    index = PhraseIndex.build(analyse_corpus(texts, lang))
    return index.find(index.pattern(analyse(query, lang), adjacent)).tolist()


def reviews_of(texts, lang, ratings=None):
    corpus = analyse_corpus([*texts, ""], lang)
    stars = np.array(ratings or [math.nan] * len(texts), np.float32)
    items, bodies = corpus.select([len(texts)] * len(texts)), corpus.select(range(len(texts)))
    return train_reviews(np.arange(len(texts)), items, bodies, stars, lang)


def searched(model, query, source="en", entries=()):
    alive = {lang: np.ones(len(reviews.ids), bool) for lang, reviews in model.languages.items()}
    return search(model, query, source, lambda *asked: dict(entries).get(asked, []), alive)


def test_the_index_agrees_with_a_scan():
    random = np.random.default_rng(0)

    def words(most):
        return " ".join(random.choice(["red", "cat", "+", '"', "dog"], random.integers(1, most)))

    texts = [words(12) for _ in range(60)]
    for query in (words(5) for _ in range(60)):
        assert found(texts, query) == [row for row, text in enumerate(texts) if query in text]
        anywhere = [row for row, text in enumerate(texts) if set(query.split()) <= set(text.split())]
        assert found(texts, query, adjacent=False) == anywhere


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("C++", [0]),
        ("c", [0, 1]),
        ('"', [1]),
        ("what?", [2]),
        ("cat", [2]),
        ("sci fi", [3]),
        ("*", []),
        ("", []),
    ],
)
def test_symbols_are_searched_and_never_obeyed(query, rows):
    assert found(["I like C++.", 'Plain "C"', "Cats, or what?", "Sci-Fi"], query) == rows


@pytest.mark.parametrize(
    ("query", "rows"), [("猫", [0]), ("吾輩", [0]), ("ｃ＋＋", [1]), ("ハリーポッター", [2])]
)
def test_short_japanese_words_are_found(query, rows):
    assert found(["吾輩は猫である", "C++の本", "ハリー・ポッターを読んだ"], query, "ja") == rows


@pytest.fixture(scope="module")
def unrated():
    english = reviews_of(["A film about war", "Queen live", "The C language"], "en")
    return OpinionModel({"en": english, "de": reviews_of(["Es war gut", "Ein Krieg", "Queen rockt"], "de")})


def test_a_false_friend_is_not_searched_but_a_name_is(unrated):
    entries = {
        ("war", "en", "de"): ["Krieg"],
        ("war", "de", "en"): ["was"],
        ("Queen", "en", "de"): ["Königin"],
    }
    assert searched(unrated, "war", entries=entries)["de"].rows.tolist() == [1]
    assert searched(unrated, "Queen", entries=entries)["de"].rows.tolist() == [2]


def test_a_translation_that_is_only_an_article_is_dropped(unrated):
    assert not searched(unrated, "film", entries={("film", "en", "de"): ["ein"]})["de"].patterns


def test_words_are_searched_apart_only_when_the_phrase_is_nowhere(unrated):
    hits = searched(unrated, "war film")["en"]
    assert (hits.rows.tolist(), hits.adjacent) == ([0], False)
    assert not searched(unrated, "C++")["en"].patterns


def test_an_article_before_the_query_is_left_out(unrated):
    assert searched(unrated, "the war")["en"].rows.tolist() == [0]
    assert searched(unrated, "The War")["en"].tried == ["The War"]
    assert searched(unrated, "the who")["en"].tried == ["the who"]


def test_a_language_without_ratings_is_searched_but_not_judged(unrated):
    summary = summarise(unrated.languages["en"], searched(unrated, "war")["en"], 5)
    assert summary.counts == [0, 0, 0, 1]
    assert unrated.positive_probability("good", "en") is None


def test_an_opinion_word_is_scored_by_equation_14():
    texts = ["sweet cat"] * 6 + ["sweet dog"] * 2 + ["great dog"] * 12 + ["awful dog"] * 20
    reviews = reviews_of(texts, "en", [5] * 20 + [1] * 20)
    summary = summarise(reviews, searched(OpinionModel({"en": reviews}), "cat")["en"], 5)
    topics, word = reviews.topics, reviews.topics.numbers["sweet"]
    mu = sigmoid(topics.logits[:, word])
    ratios = (mu / mu.sum()) / ((1 - mu) / (1 - mu).sum())
    expected = math.log(40 * 6 / (8 * 6)) * np.sum(topics.beta[:, word] / topics.unigram[word] * ratios)
    assert summary.words == {
        Polarity.POSITIVE: [("sweet", "sweet", pytest.approx(expected, rel=1e-4), 6)],
        Polarity.NEGATIVE: [],
    }
