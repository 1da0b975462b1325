import json

import pytest
from rapidfuzz import fuzz

from bot.operations.sample import FOLDER
from engines.search import Document, experiment, find_line, fit_lines, fold_lines
from engines.search import lines as line_index
from engines.text.script import detect_language

TEXTS = {
    1: "けふは雨がふつてゐる\n遠い山の向うで誰かを思ふ\n\n窓の燈が消える",
    2: "今日は晴れている\n近い川のほとりで魚を釣る",
}


def first(index, line, texts):
    return next((match for match in find_line([index], line, lambda ids: texts) if match.is_plausible), None)


def indexed(texts, lang):
    return fit_lines([Document(number, "", text) for number, text in texts.items()], lang)


@pytest.mark.parametrize(
    "line", ["遠い山の向こうで誰かを思う", "とおいやまのむこうでだれかをおもう", "遠い山で誰かを思う"]
)
def test_a_line_is_found_in_any_spelling(line):
    match = first(indexed(TEXTS, "ja"), line, TEXTS)
    assert (match.id, match.line, match.text) == (1, 1, "遠い山の向うで誰かを思ふ")


def test_another_line_is_not_found_and_nothing_breaks():
    index = indexed(TEXTS, "ja")
    assert [
        first(index, line, TEXTS) for line in ("赤い自転車で海まで走った", "", "雨", "…", "a" * 10_000)
    ] == [None] * 5
    assert find_line([indexed({1: ""}, "ja")], "遠い山の向こう", lambda ids: TEXTS) == []
    assert find_line([indexed({1: "…"}, "ja")], "遠い山の向こう", lambda ids: TEXTS) == []


def test_of_a_paragraph_only_the_sentence_is_given():
    texts = {
        1: "It rained for many days. " * 40 + "The miller's goat ate the mayor's hat. " + "So it goes. " * 40
    }
    assert first(indexed(texts, "en"), "the millers goat ate the hat", texts).text.startswith(
        "The miller's goat"
    )


def test_a_line_with_its_second_half_forgotten_is_plausible_but_not_sure():
    texts = {1: "The lamplighter whistled down the crooked lane while all the chimneys coughed their soot."}
    match = first(
        indexed(texts, "en"), "the lamplighter whistled down the street and it began to snow", texts
    )
    assert (match.id, match.is_sure) == (1, False)


def test_folding_replaces_a_text():
    texts = TEXTS | {1: "赤い自転車で海まで走った"}
    index = fold_lines(indexed(TEXTS, "ja"), [Document(1, "", texts[1])])
    assert first(index, "あかいじてんしゃでうみまで", texts).id == 1
    assert first(index, "遠い山の向こうで誰かを思う", texts) is None


@pytest.mark.parametrize("lang", ["ja", "en"])
def test_the_index_finds_what_reading_every_text_finds(lang, monkeypatch):
    monkeypatch.setattr(line_index, "_SEGMENT_CHARACTERS", 5000)
    lyrics = (json.loads(row)["lyrics"] for row in (FOLDER / "songs.jsonl").read_text("utf-8").splitlines())
    texts = dict(enumerate(text for text in lyrics if detect_language(text) == lang))
    index, works = indexed(texts, lang), [Document(number, "", text) for number, text in texts.items()]
    asked = [(one.line, one.damaged) for one in experiment.remembered_lines(works, lang, 50)]
    exact = [
        line in max(texts.values(), key=lambda text: fuzz.partial_ratio(damaged, text))
        for line, damaged in asked
    ]
    assert len(index.segments) > 1
    assert experiment.found_first(index, texts, asked) >= sum(exact) / len(exact) - 0.06 > 0.85
