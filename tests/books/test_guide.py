import time

import numpy as np
import pytest

from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import load_encoder
from engines.books import NOTES, Book, Wishes, fit_guide, story_of
from engines.books.wishes import beyond_the_occasion, notes_asked, notes_named, notes_refused, occasions
from engines.text.analyser import analyse
from engines.text.script import detect_language
from storage.rows import CONTENT_NOTES


def notes(text="", encode=None, **fields):
    lang = detect_language(text or fields["summary"])
    return fit_guide([Book(1, lang, text, **fields)], encode).notes_at(0)


UPSETTING = [
    ("That winter their mother fell ill and\ndied. They were alone.", "death"),
    ("Then he swallowed the little hen.", "death"),
    ("Then he swallowed the hen. At last he coughed her up.", "fright"),
    ("The farmer was angry. He beat the donkey until it cried.", "violence"),
    ("“I will eat you for my supper,” said the crocodile.", "fright"),
    ("その冬、おばあさんは亡くなりました。", "death"),
    ("小鳥は籠の中で死んでいました。", "death"),
    ("男は犬を棒で殴りました。", "violence"),
    ("娘は川へ身を投げました。", "violence"),
    ("The miller took his own life.", "violence"),
    ("狼が子やぎに飛びかかりました。", "fright"),
]


@pytest.mark.parametrize(("text", "note"), UPSETTING)
def test_a_note_is_found_in_any_script(text, note):
    assert notes(text) == [note]
    if not text.isascii() and detect_language(text) == "ja":
        hiragana = "".join(token.reading for token in analyse(text, "ja"))
        katakana = hiragana.translate({code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)})
        assert notes(hiragana) == notes(katakana) == [note]


@pytest.mark.parametrize(
    "text",
    [
        "The hare beat the drum and the wind died down.",
        "We saw a lion at the zoo. He was asleep.",
        "Nobody died. She tied her shoes and ate her lunch.",
        "みんなで たのしんで います。あんしんだね。",
        "鬼ごっこをして、必死に逃げました。",
        "おじいさんの めがねは どこ。いつ りんごを たべられるの。",
    ],
)
def test_harmless_uses_of_the_same_words_earn_no_note(text):
    assert notes(text) == []


def test_the_evidence_is_the_sentence_itself():
    book = Book(1, "en", "It was spring. Then the old dog died. We planted a tree.", summary="A dog's year.")
    assert story_of(book)[fit_guide([book]).evidence[0, 0]] == "Then the old dog died."
    assert NOTES == CONTENT_NOTES


def test_a_summary_or_a_tag_needs_less_to_earn_a_note():
    assert notes("We talked about the orphans next door.") == []
    assert notes(summary="Two orphans find a home.") == notes(summary="A year.", tags=("Death",)) == ["death"]


def test_the_encoder_tells_a_real_danger_from_a_faint_cue():
    encode = load_encoder(DEFAULT_ENCODER).encode
    text = (
        "The current dragged the boy under. He gasped and kicked in terror. The river pulled him down again."
    )
    assert notes(text) == [] and "fright" in notes(text, encode)
    assert fit_guide([Book(1, "en", text)], encode).evidence.tolist() == [[-1, -1, 1]]  # only a cue is cited
    assert notes("The boy paddled in the river. He kicked and splashed. Then he went home.", encode) == []


def test_an_operators_column_overrides_the_estimate():
    assert notes("The old dog died.", notes=()) == []
    assert notes("A nice day.", notes=("fright",)) == ["fright"]


@pytest.mark.parametrize(
    "unit", ["a ", "\n", "ate the ", "ran for ", "caught ", "母が", "く", " ", "the end of the "]
)
def test_examining_grows_linearly(unit):
    def seconds(times):
        started = time.process_time()
        for lang in "ja", "en":
            fit_guide([Book(1, lang, unit * times)])
        notes_asked(unit * times), notes_named(unit * times), occasions(unit * times)
        return time.process_time() - started

    seconds(1)
    assert seconds(5000) < 30 * seconds(500) + 0.05


def test_what_a_request_asks_for_and_rules_out():
    assert notes_asked("to help with Grandpa's death") == notes_asked("金魚が死んじゃった") == {"death"}
    assert notes_asked("a spooky story") == notes_asked("こわい話") == {"fright"}
    assert notes_asked("monsters, but not scary") == notes_asked("こわくないおばけ") == set()
    assert notes_refused("not too scary") == notes_refused("こわくない") == {"fright"}
    assert [notes_named(term) for term in ("Scary", "コワイ", "fright")] == [{"fright"}] * 3
    assert notes_named("wolves") == notes_named("おばけ") == notes_named("scary wolves") == set()
    assert occasions("bedtime") == occasions("寝る前に") == {"bedtime", "gentle"}
    assert occasions("ひらがなだけ") == {"easy"} and not occasions("a gentle giant")


def test_age_and_minutes_grow_with_the_text_and_the_catalogue_outranks_them(sample):
    book = sample["en"][9]
    long_tale = book._replace(text=(book.text + "\n") * 30)
    guide = fit_guide(
        [sample["en"][2], book, long_tale, book._replace(age=0), book._replace(is_picture_book=False)]
    )
    assert guide.minutes[1] == pytest.approx(len(book.text.split()) / 130, rel=0.05)
    assert guide.minutes[2] == pytest.approx(guide.minutes[1] * 30)
    assert guide.ages[3] == 0 < guide.ages[1] < guide.ages[4] < guide.ages[2]
    assert guide.ages[0] < guide.ages[1]


def test_a_page_count_stands_in_for_the_text():
    guide = fit_guide([Book(1, "en", pages=32), Book(2, "en", pages=200), Book(3, "en")])
    assert 4 < guide.minutes[0] < 7 and 3 <= guide.ages[0] <= 4 and guide.ages[1] >= 8
    assert np.isnan([guide.minutes[2], guide.ages[2], *guide.strengths[2]]).all()


def test_an_age_prefers_books_for_about_that_age_and_lists_the_unknown_last():
    ages = [(0, None), (5, None), (None, None), (1, 6), (7, None)]
    guide = fit_guide([Book(n, "en", age=age, age_to=to, notes=()) for n, (age, to) in enumerate(ages)])
    wishes = Wishes(age=5)
    prior = wishes.prior(guide)
    assert prior[1] == prior[3] > prior[0] > prior[2]
    assert wishes.too_old(guide).tolist() == [False, False, False, False, True]


def test_a_small_child_is_spared_every_note_but_the_one_asked_for():
    given = [(), ("death",), ("death", "violence"), ("fright",)]
    guide = fit_guide([Book(n, "en", notes=notes) for n, notes in enumerate(given)])
    assert Wishes(age=5).withheld(guide).tolist() == [False, True, True, True]
    assert Wishes(age=5, asked=frozenset({"death"})).withheld(guide).tolist() == [False, False, True, True]
    assert not Wishes(age=6).withheld(guide).any()


def test_bedtime_prefers_a_story_that_ends_in_sleep_and_a_beginner_one_in_hiragana():
    texts = [
        "猫は寝坊しました。慌てて起きて、学校へ行きました。",
        "ねこが あくびを しました。おやすみなさい。",
    ]
    guide = fit_guide([Book(n, "ja", text) for n, text in enumerate(texts)])
    for occasion in "bedtime", "easy":
        assert Wishes(occasions=frozenset({occasion})).prior(guide).argmax() == 1


def test_rhyme_refrains_and_facts_are_told_from_a_plain_story(sample):
    texts = [
        "The cat\nsat on a mat.\nThe dog\nhid in a log.\nThe bee\nflew up a tree.",
        " ".join(f"Who took my yellow hat? It was not {name}!" for name in ("Cow", "Pig", "Hen", "Duck")),
        "Bees are insects. A bee has six legs. Bees can sting. Honey is their food.",
    ]
    guide = fit_guide([*(Book(n, "en", text) for n, text in enumerate(texts)), sample["en"][9]])
    assert np.array_equal(guide.forms, np.eye(4, 3))


def test_the_subject_is_what_remains_beside_the_occasion():
    assert beyond_the_occasion("Factual, Animals") == "Animals"
    assert beyond_the_occasion("寝る前、ネコ") == "ネコ"
