import pytest

from engines.translation import choosing, difficulty, fit, nearest_pair, translate
from engines.translation.doubt import checked, negations, numbers
from engines.translation.settings import BEAM, NARROWEST_BEAM


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("en", "Twenty-five of the 1,200 books, and one more", {25, 1200}),
        ("en", "100 million yen at 7:30", {10**8, 7, 30}),
        ("de", "Ein Buch hat dreihundertfünfundzwanzig Seiten und kostet 1.200 Euro", {325, 1200}),
        ("ja", "三人で二万五千円と1億円。一緒で十分だ。", {3, 25_000, 10**8}),
    ],
)
def test_numbers_are_read_in_digits_and_in_words(lang, text, found):
    assert numbers(text, lang) == found


@pytest.mark.parametrize(
    ("lang", "text", "count"),
    [
        ("en", "I don't know, and nobody does.", 2),
        ("en", "It is not only good, isn't it?", 0),
        ("de", "Ich habe keine Zeit.", 1),
        ("ja", "面白くありません。", 1),
        ("ja", "帰らなければならないかもしれない。", 0),
        ("ja", "悪口を言うな。", 1),
    ],
)
def test_negations_are_counted_by_meaning(lang, text, count):
    assert negations(text, lang) == count


def test_a_lost_negation_or_number_makes_a_fluent_sentence_unsure():
    def check(text):
        return checked("3月に12冊は読まない。", text, "ja", "en", 0, [])

    assert check("I won't read twelve books in March.").sure
    assert check("I read twelve books in March.")[4:6] == (True, [])
    assert check("I won't read books in March.")[4:6] == (False, [12])
    assert not check("I won't read books in March.").sure


def test_a_rare_word_makes_a_text_more_difficult(translator):
    easy, hard = (difficulty(translator, f"Das {noun} ist gut.", "de", "en") for noun in ("Buch", "Gezänk"))
    assert easy + 2 < hard


def test_only_a_long_text_gets_a_narrow_beam(translator, monkeypatch):
    beams, decode = [], choosing.decode
    monkeypatch.setattr(choosing, "decode", lambda *given: beams.append(given[-1]) or decode(*given))
    translate(translator, "猫が良い。", "ja", "de")
    translate(translator, "猫が良い。" * 400, "ja", "de")
    assert (beams[0], beams[-1]) == (BEAM, NARROWEST_BEAM)


def test_a_term_of_the_phrasebook_is_translated_whole(translator):
    assert translate(translator, "special effects", "en", "ja").text == "特殊効果"
    assert "Lesekreis" in translate(translator, "I like the book club.", "en", "de").text


def test_the_nearest_pair_is_found_only_where_one_is_near():
    pairs = [("The cat sleeps.", "Die Katze schläft."), ("Tom can't read yet.", "Tom kann noch nicht lesen.")]
    model = fit({("en", "de"): pairs})
    assert nearest_pair(model, "Mary can't read yet.", "en", "de") == pairs[1]
    assert nearest_pair(model, "Die Katze schläft gut.", "de", "en") == pairs[0][::-1]
    assert nearest_pair(model, "Taxes rose again.", "en", "de") is None
    assert nearest_pair(model, "The cat sleeps.", "en", "ja") is None
