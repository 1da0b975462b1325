import numpy as np

from engines.themes.naming import TopicName, name_topics, telling_words


def names_of(*topics, lang="en"):
    words = sorted({word for topic in topics for word in topic.split()})
    weights = np.zeros((len(topics), len(words)))
    for row, topic in zip(weights, topics, strict=True):
        for rank, word in enumerate(topic.split()):
            row[words.index(word)] = 1 / (1 + rank)
    return name_topics(weights, words, words, lang)


def test_topics_take_their_themes_name_in_both_languages():
    assert names_of("傘 雨 濡れる 角", "波 海 砂 声", lang="ja") == [
        TopicName("雨", "rain", "rain"),
        TopicName("海", "the sea", "sea"),
    ]


def test_one_word_does_not_make_a_theme():
    name, _ = names_of("rain ledger audit invoice", "sea wave shore")
    assert name == TopicName("雨・ledger・audit", "rain / ledger / audit", None)


def test_the_stronger_claim_gets_the_plain_name():
    weaker, stronger = names_of("tram drizzle puddle shower rainy", "rain umbrella wet raindrop")
    assert (weaker.en, stronger.en) == ("rain (tram)", "rain")
    assert weaker.theme == stronger.theme == "rain"


def test_identical_and_empty_topics_still_get_distinct_names():
    names = names_of(*["alpha beta"] * 3, *["rain umbrella wet"] * 5, "", "")
    assert len({name.ja for name in names}) == len({name.en for name in names}) == 10


def test_a_word_common_to_every_topic_is_not_telling():
    assert telling_words([[9, 3, 0], [9, 0, 3]], 1) == [[1], [2]]


def test_a_topic_that_leads_with_a_themes_own_word_takes_that_theme():
    name, _ = names_of("youth classroom teacher kid bike lesson", "sea wave shore")
    assert name.theme == "youth"


def test_a_topic_without_a_theme_is_glossed_in_the_other_language():
    name, _ = names_of("袖 ゆゑ 夢 石", "波 海 砂", lang="ja")
    assert name == TopicName("袖・ゆゑ・夢", "sleeve / ゆゑ / dream", None)
    name, _ = names_of("sleeve gusset return", "sea wave shore")
    assert name == TopicName("袖・gusset・帰る", "sleeve / gusset / return", None)


def test_songs_of_the_road_are_named_so():
    name, _ = names_of("highway wheel engine road mile map town horizon suitcase truck", "sea wave shore")
    assert name.en == "the open road"


def test_two_strong_themes_share_a_name():
    name, _ = names_of("spring flower april rose thaw lily", "sea wave shore")
    assert (name.ja, name.en, len(name.themes)) == ("春と花", "spring and flowers", 2)


def test_two_leading_words_that_are_themes_names_make_a_name():
    assert names_of("夢 秋 袖 跡", "波 海 砂", lang="ja")[0].en == "dreams and autumn"


def test_dialect_is_named_as_a_manner():
    assert names_of("nae sae auld lang weel", "sea wave shore")[0].en == "Scots verse"


def test_a_name_that_an_operator_gave_is_not_used_again():
    assert name_topics([[3, 2, 1]], *[["rain", "umbrella", "wet"]] * 2, "en", {"rain"})[0].en != "rain"
