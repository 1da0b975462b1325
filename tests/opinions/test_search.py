import math

import numpy as np
import pytest

from bot.library import codec
from engines.opinions import (
    Focus,
    Polarity,
    Review,
    differences,
    fit,
    fold,
    narrow,
    points,
    quotes,
    search,
    summarise,
)
from engines.opinions.index import PhraseIndex
from engines.opinions.names import collect_names
from engines.opinions.polarity import sigmoid
from engines.text.analyser import analyse, analyse_corpus


def found(texts, query, lang="en", adjacent=True):
    index = PhraseIndex.build(analyse_corpus(texts, lang))
    return index.find(index.pattern(analyse(query, lang), adjacent)).tolist()


def numbered(rows):
    return [Review(number, *row) for number, row in enumerate(rows)]


def searched(model, query, source="en", entries=(), **options):
    return search(model, query, source, lambda *asked: dict(entries).get(asked, []), **options)


def ids(model, found, part="rows"):
    chosen = (model.languages[lang].shelf.ids[getattr(hits, part)] for lang, hits in found.languages.items())
    return sorted(np.concatenate(list(chosen)).tolist())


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


def test_joined_indexes_equal_one_of_all_the_texts():
    texts = ["red cats", "a dog", "Dogs and zebras", "red"]
    first, second, whole = (PhraseIndex.build(analyse_corpus(t, "en")) for t in (texts[:2], texts[2:], texts))
    assert stored(first.joined(second)) == stored(whole)


def stored(model):
    arrays = {}
    return codec.encode(model, arrays), {name: array.tobytes() for name, array in arrays.items()}


REVIEWS = numbered(
    [
        ("en", "A film about war"),
        ("en", "Queen live"),
        ("en", "The C language"),
        ("de", "Es war gut"),
        ("de", "Ein Krieg"),
        ("de", "Queen rockt"),
        ("de", "Ein spannender Film.", "", "Titanic (2 DVDs)", 5),
        ("de", "Ein langweiliges Buch.", "", "Titanic: Das Buch zum Untergang", 1),
        ("de", "Schwach.", "", "Hebt die Titanic", 1),
        ("de", "Besser als Titanic.", "", "Poseidon", 4),
        ("ja", "感動しました。", "", "タイタニック [DVD]", 5),
        ("en", "I saw it at last, and Titanic is gripping.", "Titanic holds up", "", 5),
        ("en", "A dull ship.", "No Titanic", "", 1),
        ("de", "Toll.", "", "Der König der Löwen", 5),
        ("ja", "最高。", "", "千と千尋の神隠し", 5),
        ("ja", "面白い。", "", "機動戦士ガンダムSEED 5", 5),
        ("de", "Lahm, wie alles von Brad Pitt.", "", "Troja (Troy)", 1),
        ("de", "Ich mag Brad Pitt.", "", "Troja (2 DVDs)", 5),
        ("ja", "美しい。", "", "ハウルの動く城", 5),
    ]
)


@pytest.fixture(scope="module")
def model():
    return fit(REVIEWS)


def test_a_false_friend_is_not_searched_but_a_name_is(model):
    entries = {
        ("war", "en", "de"): ["Krieg"],
        ("war", "de", "en"): ["was"],
        ("Queen", "en", "de"): ["Königin"],
    }
    assert ids(model, searched(model, "war", entries=entries)) == [0, 4]
    assert ids(model, searched(model, "Queen", entries=entries)) == [1, 5]


def test_a_translation_that_is_only_an_article_is_dropped(model):
    assert ids(model, searched(model, "language", entries={("language", "en", "de"): ["ein"]})) == [2]


def test_words_are_searched_apart_only_when_the_phrase_is_nowhere(model):
    found = searched(model, "war about")
    assert not found.has_rows
    found = searched(model, "live Queen")
    assert (ids(model, found), found.adjacent) == ([1], False)
    assert not searched(model, "C++").has_rows


def test_an_article_before_the_query_is_left_out(model):
    assert ids(model, searched(model, "the language")) == [2]
    assert searched(model, "The War").languages["en"].tried == ["The War"]
    assert searched(model, "the who").languages["en"].tried == ["the who"]


@pytest.mark.parametrize(("query", "source"), [("Titanic", "en"), ("タイタニック", "ja"), ("titannic", "en")])
def test_reviews_of_a_title_are_told_from_those_that_mention_it(model, query, source):
    found = searched(model, query, source)
    assert ids(model, found, "about") == [6, 7, 10, 11]
    assert ids(model, found, "mentioning") == [8, 9, 12]


def test_a_review_that_dwells_on_someone_else_is_not_of_the_artist_that_it_names():
    texts = [
        "Zorblax at their best\nZorblax have never sounded better.",
        "Quimby are dull and slow. " * 5 + "Zorblax did it first, Zorblax did it well. Buy Zorblax.",
        "Better than Zorblax\nA fine album.",
    ]
    model = fit(numbered(("en", text) for text in texts))
    found = searched(model, "Zorblax")
    assert (ids(model, found, "about"), ids(model, found, "mentioning")) == ([0], [1, 2])


def test_a_title_is_not_translated_as_a_word(model):
    assert 4 not in ids(model, searched(model, "Titanic", entries={("Titanic", "en", "de"): ["Krieg"]}))


@pytest.mark.parametrize("query", ["Titanic movie", "Titanic the film", "the movie Titanic", "Titanic (DVD)"])
def test_a_medium_narrows_a_title(model, query):
    assert ids(model, narrow(model, searched(model, query), Focus()), "about") == [6, 10, 11]


def test_a_maker_beside_a_title_is_left_out_but_no_part_of_a_title_is(model):
    assert ids(model, searched(model, "Cameron's Titanic"), "about") == [6, 7, 10, 11]
    assert not searched(model, "千尋の刃", "ja").has_rows


def test_a_name_is_found_however_the_analyser_cut_it(model):
    assert ids(model, searched(model, "ガンダムSEED", "ja"), "about") == [15]


@pytest.mark.parametrize(
    ("query", "found"), [("Troy", [16, 17]), ("Brad Pitt Troja", [16, 17]), ("New Troy", [])]
)
def test_an_item_gives_its_other_title_and_its_reviews_vouch_for_a_maker(model, query, found):
    assert ids(model, searched(model, query), "about") == found


def test_a_title_is_found_by_an_alias_or_by_its_words(model):
    assert ids(
        model, searched(model, "Spirited Away", aliases=lambda name: ["千と千尋の神隠し"]), "about"
    ) == [14]
    entries = {("lion", "en", "de"): ["Löwe"], ("king", "en", "de"): ["König"]}
    assert ids(model, searched(model, "The Lion King", entries=entries), "about") == [13]
    entries |= {("moving", "en", "ja"): ["動く"], ("castle", "en", "ja"): ["城"]}
    assert ids(model, searched(model, "Howl's Moving Castle", entries=entries), "about") == [18]
    assert not searched(model, "The Lion Queen", entries=entries).has_rows


@pytest.mark.parametrize(
    ("latin", "katakana"),
    [
        ("Harry Potter", "ハリー・ポッター"),
        ("Star Wars", "スター・ウォーズ"),
        ("Beatles", "ビートルズ"),
        ("Kindle", None),
        ("MUST", None),
    ],
)
def test_names_are_matched_by_sound(latin, katakana):
    names = collect_names(
        ["ハリー・ポッターと石", "スター・ウォーズ", "ビートルズ", "スキャンダル", "ボトル", "ミスト"],
        [],
        "ja",
    )
    assert names.sounding_like(latin) == ([katakana] if katakana else [])


@pytest.mark.parametrize("query", ["スター・ウォーズ", "スターウォーズ"])
def test_a_shorter_word_that_sounds_alike_is_another_name(query):
    assert collect_names(["Stars", "Stars", "Star Wars"], [], "en").sounding_like(query) == ["Star Wars"]


def test_a_point_counts_reviews_in_every_language(model):
    about = {lang: hits.about for lang, hits in searched(model, "Titanic").languages.items()}
    best = points(quotes(model, about))[0]
    assert (best.subject, best.side) == ("suspense", Polarity.POSITIVE)
    assert sorted(best.reviews()) == [6, 11]


def test_languages_differ_only_beyond_chance():
    assert differences({"ja": [9, 0, 1], "en": [0, 0, 1]}, []) is None
    assert differences({"ja": [6, 0, 4], "en": [4, 0, 6]}, []) == []
    assert differences({"ja": [2, 0, 8], "en": [9, 0, 1]}, []) == [("en", "ja", None)]


def test_the_order_of_the_reviews_does_not_matter(model):
    assert stored(fit(REVIEWS[::-1])) == stored(model)


def test_folding_answers_as_a_full_fit_does():
    changed = [REVIEWS[6]._replace(item="Avatar", text="Langweilig.", rating=1), *REVIEWS[10:]]
    folded, whole = fold(fit(REVIEWS[:10]), changed), fit([*REVIEWS[:6], *REVIEWS[7:10], *changed])

    def answer(model, query):
        found = searched(model, query)
        made = points(quotes(model, {lang: hits.about for lang, hits in found.languages.items()}))
        return (
            ids(model, found),
            ids(model, found, "about"),
            {(p.subject, p.side, len(p.quotes)) for p in made},
        )

    for query in ("Titanic", "Avatar", "spannender"):
        assert answer(folded, query) == answer(whole, query)
    assert answer(folded, "Avatar")[1] == [6]


def test_an_opinion_word_is_scored_by_equation_14():
    texts = ["sweet cat"] * 6 + ["sweet dog"] * 2 + ["great dog"] * 12 + ["awful dog"] * 20
    model = fit(numbered(("en", text, "", "", 1 if "awful" in text else 5) for text in texts))
    reviews = model.languages["en"]
    summary = summarise(reviews, searched(model, "cat").languages["en"], 5)
    topics, word = reviews.topics, reviews.topics.numbers["sweet"]
    mu = sigmoid(topics.logits[:, word])
    ratios = (mu / mu.sum()) / ((1 - mu) / (1 - mu).sum())
    expected = math.log(40 * 6 / (8 * 6)) * np.sum(topics.beta[:, word] / topics.unigram[word] * ratios)
    assert summary.words == {
        Polarity.POSITIVE: [("sweet", "sweet", pytest.approx(expected, rel=1e-4), 6)],
        Polarity.NEGATIVE: [],
    }
