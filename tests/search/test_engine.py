import time

import numpy as np
import pytest

from engines import search
from engines.search import GOOD, WEAK, Document, by_description, by_example, read_query
from engines.search.model import Directions, Weighted
from engines.search.needs import lemmas, needs, tones
from engines.search.reading import Reading
from engines.search.wish import wish_of
from engines.text.analyser import analyse_corpus
from engines.text.kana import respell
from engines.text.legible import legible
from engines.vectors import unit
from tests.search.conftest import KANA_STORIES, STORIES, documents

TITLES = list(STORIES)


def best(index, text, encode=None, titles=TITLES):
    return titles[by_description(index, read_query(text, encode)).scores.argmax()]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("a railway journey in the dark", "Night Train"),
        ("cooking dinner with grandma", "Grandmother's Soup"),
        ("わにの はを とりが ぬく おはなし", "Crocodile Tooth"),
        ("海と灯台", "The Lighthouse"),
        ("I just got dumped", "After You Left"),
        ("彼女にふられた", "After You Left"),
    ],
)
def test_a_description_finds_its_work_without_sharing_its_words(english, encode, text, title):
    assert best(english, text, encode) == title


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("a bear eats honey", "もりの ともだち"),
        ("熊", "もりの ともだち"),
        ("幽霊", "おばけの よる"),
        ("rain", "あめのひ"),
    ],
)
def test_works_in_kana_are_found_by_kanji_and_english(japanese, encode, text, title):
    assert best(japanese, text, encode, list(KANA_STORIES)) == title


def test_words_alone_still_find_inflections_translations_and_themes():
    index = search.fit(documents(STORIES), "en")
    assert [best(index, text) for text in ("wolf", "雪", "heartbreak")] == [
        "The Wolf at the Door",
        "First Snow",
        "After You Left",
    ]
    assert by_description(index, read_query("blockchain")).closeness.max() < WEAK


def test_closeness_tells_a_match_from_the_nearest(english, encode):
    present, absent = (by_description(english, read_query(text, encode)) for text in ("snow", "blockchain"))
    assert (present.closeness >= GOOD).tolist() == [title == "First Snow" for title in TITLES]
    assert absent.closeness.max() < WEAK and absent.absent == ("blockchain",)


def test_a_summary_and_tags_stand_for_a_text(encode):
    works = [
        Document(1, "Pip", "", summary="A penguin learns to swim."),
        Document(2, "Tam", "", tags=("volcanoes",)),
        Document(3, "The Big Balloon", ""),
    ]
    index = search.fit(works, "en", encode)
    assert [best(index, text, encode, [1, 2, 3]) for text in ("ペンギン", "a volcano", "balloons")] == [
        1,
        2,
        3,
    ]


def test_an_example_finds_its_like_and_a_description_steers(english, encode):
    example = Document(0, "", "A hungry wolf crept up to the cottage, and the goats were frightened.")
    alike = by_example(english, example, "en", encode)
    assert TITLES[alike.scores.argmax()] == "The Wolf at the Door"
    steered = search.steered(alike, by_description(english, read_query("the moon", encode)))
    assert TITLES[steered.scores.argmax()] == "Full Moon"
    abroad = by_example(english, Document(0, "雪の日", "雪が屋根に積もり、子供が橇で遊ぶ。"), "ja", encode)
    assert TITLES[abroad.scores.argmax()] == "First Snow"


@pytest.mark.parametrize("term", ["wolf", "wolves", "狼", "おおかみ", "オオカミ"])
def test_an_exclusion_removes_every_form(english, encode, term):
    for encoding in (encode, None):
        removed = search.mentions(english, [term], encoding)
        assert [TITLES[row] for row in np.flatnonzero(removed)] == ["The Wolf at the Door", "Full Moon"]


def test_an_exclusion_finds_old_spelling_and_compounds(japanese, encode):
    assert search.mentions(japanese, ["さくら"], encode).tolist() == [False, False, True, False, False]
    assert not search.mentions(japanese, ["", "!!", "の"], encode).any()


def test_the_passage_is_the_one_that_bears_on_the_query(english, encode):
    ranking = by_description(english, read_query("ships", encode))
    text = "It was a long time ago. " * 200 + "\nAt last a ship came in. Mr. Hale went to bed."
    assert search.best_passages(english, ranking, text, False)[0].text == "At last a ship came in."
    verse = "The field is green and wide today.\n\nThe ships go out across the bay,\nAnd take my love away."
    passage = search.best_passages(english, ranking, verse, True)[0]
    assert passage.line == 2 and passage.text.endswith("away.")
    assert (
        search.best_passages(english, ranking, "", True)
        == search.best_passages(english, ranking, "", False)
        == []
    )


def test_folding_adds_and_replaces(english, encode):
    added = [Document(99, "Okapi", "An okapi ate leaves."), Document(2, "Night Bus", "A bus drove by.")]
    index = search.fold(english, added, encode)
    assert index.ids[by_description(index, read_query("okapi", encode)).scores.argmax()] == 99
    assert index.ids[by_description(index, read_query("a bus", encode)).scores.argmax()] == 2
    assert index.ids.tolist().count(2) == 1 and len(english) == len(STORIES)


def test_postings_and_directions_agree_with_exact_arithmetic(english):
    more = [Document(99, "Wolves", "The wolf and the okapi met a wolf.")]
    index, chance = search.fold(english, more), np.random.default_rng(0)
    reading = Reading.of(documents(STORIES) + more, "en", analyse_corpus)
    exact = reading.counts(index.vocabulary).at_length(index.mean_length).toarray()
    weights = chance.random(len(index.vocabulary), np.float32)
    total = index.postings.total(Weighted(np.arange(len(weights)), weights), len(index))
    np.testing.assert_allclose(total, exact @ weights, rtol=0.08)
    vectors = chance.normal(size=(2500, 64)).astype(np.float32)
    np.testing.assert_allclose(
        Directions.of(vectors).cosines(vectors[:2]), unit(vectors[:2]) @ unit(vectors).T, atol=0.01
    )


def test_no_author_fills_a_page_and_pages_do_not_overlap():
    scores, authors = np.linspace(4, 3, 12, dtype=np.float32), np.array([1] * 6 + [2, 2, 2, 3, 0, 0])
    picked = search.diversify(scores, authors, 12).tolist()
    assert picked[:5] == [0, 1, 6, 7, 9] == search.diversify(scores, authors, 5).tolist()
    assert sorted(picked) == list(range(12))
    far_worse = np.array([5, 5, 5, 0, -np.inf], np.float32)
    assert search.diversify(far_worse, np.array([1, 1, 1, 2, 3]), 9).tolist() == [0, 1, 2, 3]
    editions = np.array([[1, 1], [1, 2], [3, 1], [4, 4], [5, 5]])
    assert search.diversify(far_worse, np.zeros(5, int), 9, editions=editions).tolist() == [0, 3]


@pytest.mark.parametrize(
    "works", [[Document(1, "", "")], [Document(1, "Rain", "rain")], documents(STORIES)[:2]]
)
def test_a_tiny_index_answers_anything(works, encode):
    index = search.fit(works, "en", encode)
    for text in ("rain", "", "!!!", "the", "失恋", "🦊", "rain " * 400):
        for ranking in (
            by_description(index, read_query(text, encode)),
            by_example(index, Document(0, "", text), "en", encode),
            by_example(index, works[0]._replace(text=text), "ja", encode),
        ):
            assert np.isfinite(ranking.scores).all() and np.isfinite(ranking.closeness).all()
            assert len(search.best_passages(index, ranking, text, True)) <= 1
    with pytest.raises(ValueError, match="no documents"):
        search.fit([], "en")


def needs_in(index, text, encode=None):
    return [need.id for need in by_description(index, read_query(text, encode)).needs]


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("姉の結婚式、明るい", ["wedding", "cheerful"]),
        ("彼女にふられました", ["heartbreak"]),
        ("my manager sacked me this morning", ["setback"]),
        ("our labrador had to be put to sleep", ["lost_pet"]),
        ("飼っていたインコが昨日死んだ", ["lost_pet"]),
        ("a dog in the garden", []),
        ("猫", []),
        ("a dark night", []),
        ("マグロ", []),
        ("A tortoise tricks a leopard at a wedding feast and steals the drum", []),
    ],
)
def test_a_need_is_known_by_a_phrase_or_by_its_meaning(english, encode, text, needs):
    assert needs_in(english, text, encode) == needs


def test_a_need_leaves_only_the_things_of_its_clause(english, encode):
    wish = wish_of(english, read_query("my sister's wedding in the snow, trains", encode))
    assert [concept.source for concept in wish.concepts] == ["snow", "train", *wish.needs * 2]
    assert not read_query("a story").has_subject and read_query("くまの絵本").words == ("熊",)


def test_every_need_has_words_or_a_tone_and_no_phrase_is_in_two():
    phrases = [phrase for need in needs() for phrase in need.phrases]
    assert len(phrases) == len(set(phrases))
    assert all(need.words or need.wants for need in needs())
    assert all(lemmas(tone.words, lang) for tone in tones().values() for lang in ("ja", "en"))


MOTHERS = {
    "Her Garden": "My mother smiles among her beans. Her kind hands are warm, and our home is happy.",
    "Her Grave": "My mother lies dead in the cold grave. Mother, mother, I weep and mourn by your tomb.",
    "Her Hymn": "My mother sings to the Lord. Holy Saviour, hear her prayer and forgive our sin.",
}


@pytest.mark.parametrize("with_encoder", [True, False])
def test_tone_decides_among_works_on_one_subject(encode, with_encoder):
    encoding, titles = encode if with_encoder else None, [*STORIES, *MOTHERS]
    index = search.fit(documents(STORIES | MOTHERS), "en", encoding)
    asked = ("for my mum", "mother, sad", "mother, religious")
    assert [best(index, text, encoding, titles) for text in asked] == list(MOTHERS)
    assert search.mentions(index, ["god"], encoding)[-3:].tolist() == [False, False, True]


def test_respelling_keeps_lines_and_leaves_other_words():
    assert respell("あめが ふる\n\n戀の聲") == "雨が ふる\n\n恋の声"
    assert respell("ありがとう きのうは はなしを した") == "ありがとう きのうは はなしを した"
    assert legible("戀を思ふ") == "恋を思う" and legible("The cat") == "The cat"


@pytest.mark.parametrize("unit_of_text", [".", "\n", " ", "!」", "あ", "くまの ", "i miss ", "a"])
def test_reading_grows_with_the_text_and_no_faster(english, japanese, unit_of_text):
    def seconds(size):
        text, started = unit_of_text * (size // len(unit_of_text)), time.process_time()
        for index in (english, japanese):
            search.best_passages(index, by_description(index, read_query(text[: size // 10])), text, False)
        respell(text)
        return time.process_time() - started

    seconds(100)
    assert seconds(20_000) < 30 * seconds(2_000) + 0.05
