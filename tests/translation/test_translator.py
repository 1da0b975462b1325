import functools
import itertools
import random

import numpy as np
import pytest

from bot.library import codec
from bot.library.translation import by_languages
from engines.translation import (
    Translator,
    fitting,
    glossary,
    likely_language,
    rescorer_fitting,
    term_translations,
    translate,
)
from engines.translation.dictionary import best_first, build_dictionary
from engines.translation.sentences import START
from engines.translation.writing import read_words


@pytest.mark.parametrize(
    ("source", "target", "text", "expected"),
    [
        ("ja", "en", "この小説はとても美しい。", "This novel is very beautiful."),
        ("en", "ja", "She bought a book.", "彼女は本を買いました。"),
        ("en", "de", "The music is wonderful.", "Die Musik ist wunderbar."),
        ("de", "en", "Die Katzengeschichte ist schön.", "The cat story is beautiful."),
        ("ja", "de", "結末が悪い。\n\n音が弱い。", "Das Ende ist schlecht.\n\nDer Klang ist schwach."),
        ("de", "en", "Die Gitarre ist alt.", "The guitar is old."),  # from the dictionary
        ("en", "ja", "cat", "猫"),
    ],
)
def test_sentences_that_the_sample_lacks(translator, source, target, text, expected):
    result = translate(translator, text, source, target)
    assert (result.text, result.coverage, result.reliable) == (expected, 1.0, True)
    assert all(sentence.sure for sentence in result.sentences)


@pytest.mark.parametrize(
    ("source", "target", "text", "kept"),
    [
        ("en", "ja", "Zorblax bought 4,096 books.", ["Zorblax", "4,096"]),
        ("en", "de", "I like the Window album and C++.", ["Window", "C++"]),
        ("ja", "de", "私はBlue Hourを３７冊買いました。", ["Blue Hour", "37"]),
        ("ja", "en", "田中は本を読みます。", ["Tanaka"]),
        ("de", "ja", "Ich mag https://a.example/Buch?x=1.", ["https://a.example/Buch?x=1"]),
    ],
)
def test_names_and_numbers_pass_through(translator, source, target, text, kept):
    translated = translate(translator, text, source, target).text
    assert [word for word in kept if word in translated] == kept


@pytest.mark.parametrize(
    ("target", "text", "expected"),
    [
        ("de", 'I like "The night is long".', "Ich mag „Die Nacht ist lang“."),
        ("de", "The book (very old) is good! 😀", "Das Buch ist gut (sehr alt)! 😀"),
        ("ja", '"The cat is cute" is a good book.', "「猫はかわいい」は良い本です。"),
        ("de", "I don't like the song.", "Ich mag das Lied nicht."),
    ],
)
def test_quotations_asides_and_negation_survive_reordering(translator, target, text, expected):
    assert translate(translator, text, "en", target).text == expected


def test_dictionary_glosses_come_first_sense_first_then_by_frequency():
    entries = [
        ("三味線", "shamisen"),
        ("三味線", "cat"),
        ("ねこま", "cat"),
        ("x", "y"),
        ("猫", "cat"),
        ("猫", "cat "),
    ]
    entries.insert(2, ("犬", "dog"))
    backwards = [(english, japanese) for japanese, english in entries]
    dictionary = build_dictionary(best_first(backwards, lambda gloss: gloss in ("猫", "三味線")))
    assert dictionary.glosses("Cat") == ["猫", "ねこま", "三味線"]
    assert dictionary.glosses("cow") == []


def test_little_coverage_brings_a_glossary(translator):
    result = translate(translator, "量子の猫は固有の状態を観測する。", "ja", "en")
    assert not result.reliable
    assert glossary(translator, "量子の猫は固有の状態を観測する。", "ja", "en") == [("猫", "cat")]


def test_terms(translator):
    assert term_translations(translator, "猫", "ja", "de", 3) == ["Katze"]
    assert term_translations(translator, "映画", "ja", "en", 3) == ["film", "movie"]
    assert term_translations(translator, "Katzen", "de", "ja", 1) == ["猫"]
    assert term_translations(translator, "black cat", "en", "ja", 1) == ["黒い猫"]
    assert term_translations(translator, "C++", "en", "ja", 1) == ["C++"]
    assert (
        term_translations(translator, "量子", "ja", "en", 1)
        == term_translations(translator, "", "ja", "en", 1)
        == []
    )


def test_a_lone_german_word_is_known_for_german(translator):
    assert [likely_language(translator, text) for text in ("wunderbar!", "album", "猫")] == ["de", "en", "ja"]


def test_any_text_is_translated_line_for_line(translator):
    bits = [
        *"猫がの。、「」\"'.,!?()-…😀\0\t\n²٣İßｶﾞ ",
        " n't",
        "'s ",
        "Buch ",
        "the ",
        "<s>",
        "@",
        "9" * 30,
        "can't",
    ]
    chance = random.Random(0)
    for source, target in itertools.permutations(("ja", "en", "de"), 2):
        for size in [*range(12), 90]:
            text = "".join(chance.choices(bits, k=size))
            result = translate(translator, text, source, target)
            assert result.text.count("\n") == text.count("\n")
            assert 0 <= result.coverage <= 1


def test_a_dictionary_alone_gives_a_glossary_and_claims_no_translation():
    alone = Translator([fitting.fit_pair(("en", "ja"), [], [("cat", "猫"), ("sleep", "寝る")])])
    result = translate(alone, "猫が寝た。", "ja", "en")
    assert not result.reliable
    assert glossary(alone, "猫が寝た。", "ja", "en") == [("猫", "cat"), ("寝る", "sleep")]
    assert not alone.can_translate("ja", "de")


def test_training_learns_every_usable_pair_and_repeats_itself(make_bot, monkeypatch):
    monkeypatch.setattr(fitting, "LEAST_RESCORED_PAIRS", 5)
    monkeypatch.setattr(rescorer_fitting, "MOST_EPOCHS", 1)
    pairs = [pair[::-1] for pair in by_languages(make_bot().library.catalogue, "parallel")["en", "ja"]]
    unusable = [("", "nothing"), ("猫 " * 99, "cats")]
    models = [fitting.fit_pair(("ja", "en"), pairs + unusable, []) for _ in range(2)]
    first, second = arrays = {}, {}
    assert codec.encode(models[0], arrays[0]) == codec.encode(models[1], arrays[1])
    assert all(np.array_equal(first[name], second[name]) for name in first)
    # Networks that have learnt next to nothing vouch for nothing.
    (sentence,) = translate(Translator(models[:1]), "猫が良い。", "ja", "en").sentences
    assert "cat" in sentence.text
    assert not sentence.sure
    english = models[0].right
    for _, sentence in pairs:
        opening = english.vocabulary.find_all(read_words(sentence, "en"))[:4]
        assert functools.reduce(english.word_lm.child, opening, START) > len(english.vocabulary)
