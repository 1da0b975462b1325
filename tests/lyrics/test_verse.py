import pytest

from engines.text.analyser import analyse_corpus
from engines.text.verse import LIKELY, read_verse


def thoughts(text, lang):
    lines, verse = text.split("\n"), read_verse(analyse_corpus([text], lang), lang)
    return [
        " / ".join(lines[line : line + span])
        for line, span in enumerate(verse.spans)
        if verse.wholeness[line] >= LIKELY
    ]


def test_a_thought_runs_from_one_full_stop_to_the_next():
    text = "Shake the snow off and with hearty\nLaughter come in.\nThe fire is lit, the kettle sings."
    assert thoughts(text, "en") == [
        "Shake the snow off and with hearty / Laughter come in.",
        "The fire is lit, the kettle sings.",
    ]


def test_a_sentence_of_four_lines_gives_no_thought():
    text = "When birds have gone,\nAnd leaves are down,\nI walk the lanes alone,\nAnd never see the town."
    assert thoughts(text, "en") == []


def test_lyrics_without_punctuation_go_in_couplets():
    text = "I left the light on\nYour coat is off the hook\nI read the same page\nI never close the book"
    assert thoughts(text, "en") == [
        "I left the light on / Your coat is off the hook",
        "I read the same page / I never close the book",
    ]


def test_a_japanese_thought_does_not_end_on_a_particle():
    text = "青春の蕩児のやうに\n私は街を歩いてゐた\n\n雨の降る朝に\n傘をひらいて"
    assert thoughts(text, "ja") == ["青春の蕩児のやうに / 私は街を歩いてゐた"]


@pytest.mark.parametrize(
    ("line", "lang"),
    [
        *((line, "ja") for line in ("昭和十三年", "（一九三四・一〇）", "＊　地方の言葉である", "二")),
        *((line, "en") for line in ("London, May 1893", "[Chorus]", "TO MY MOTHER", "XII.")),
    ],
)
def test_dates_headings_and_notes_are_not_verse(line, lang):
    verse = {"ja": "雨が降る\n風が吹く", "en": "We danced in 1999\nThe rain came down"}[lang]
    widths = read_verse(analyse_corpus([f"{verse}\n{line}"], lang), lang).widths
    assert (widths > 0).tolist() == [True, True, False]


def test_a_text_reads_the_same_alone_and_among_others():
    texts = ["And so the long day ended,", "", "The rain is on the roof tonight\nI cannot sleep at all", "!!"]
    together = read_verse(analyse_corpus(texts, "en"), "en")
    alone = [read_verse(analyse_corpus([text], "en"), "en") for text in texts]
    for field in ("widths", "spans", "wholeness"):
        assert getattr(together, field).tolist() == [n for one in alone for n in getattr(one, field)]
