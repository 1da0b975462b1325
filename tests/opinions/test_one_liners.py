import time
import timeit

import numpy as np
import pytest

from bot.library.opinions import ENGINE
from engines.opinions import LANGUAGES, Polarity, fit, judge, language_of, passage
from engines.opinions.one_liners import examples
from engines.opinions.remarks import letter_offsets, read_remarks
from engines.text.analyser import analyse
from tests.opinions.held_out import held_out


def said(text, lang):
    tokens = analyse(text, lang)
    offsets = letter_offsets(tokens)
    return [
        (
            passage(text, *(offsets[edge] for edge in remark.span)),
            remark.subject,
            np.sign(remark.weight),
            remark.conceded,
        )
        for remark in read_remarks(tokens, lang).remarks
    ]


@pytest.mark.parametrize(
    ("lang", "text", "remarks"),
    [
        ("en", "It isn’t  boring.", [("isn’t boring", "suspense", 1, False)]),
        (
            "en",
            "Great acting, but a weak ending",
            [("Great", "acting", 1, True), ("weak", "ending", -1, False)],
        ),
        ("en", "I wanted to love it", [("wanted to love", "general", 1, True)]),
        ("en", "Buy it if you love jazz", []),
        ("en", "I couldn't put it down", [("couldn't put it down", "suspense", 1, False)]),
        ("en", "I put it down", []),
        ("en", "Don't waste your time", [("Don't waste your time", "general", -1, False)]),
        ("en", "It couldn't be duller", [("duller", "suspense", -1, False)]),
        ("ja", "こんなに退屈な本はない", [("退屈な", "suspense", -1, False)]),
        ("en", "Never so bored", [("bored", "suspense", -1, False)]),
        (
            "en",
            "Superb, although overpriced",
            [("Superb", "general", 1, False), ("overpriced", "value", -1, True)],
        ),
        ("de", "Die Musik gefällt mir nicht.", [("gefällt mir nicht", "music", -1, False)]),
        (
            "de",
            "Spannend, aber das Ende ist schwach",
            [("Spannend", "suspense", 1, True), ("schwach", "ending", -1, False)],
        ),
        (
            "ja",
            "絵は綺麗だが、面白くありません",
            [("綺麗だ", "pictures", 1, True), ("面白くありません", "fun", -1, False)],
        ),
        ("ja", "退屈しなかった", [("退屈しなかった", "suspense", 1, False)]),
        ("ja", "名作かもしれない", [("名作", "general", 1, False)]),
    ],
)
def test_remarks(lang, text, remarks):
    assert said(text, lang) == remarks


@pytest.mark.parametrize("unit", ["not good but ", "good - ", "although ", "nicht gut ", "ないが良い", ". "])
def test_reading_grows_linearly(unit):
    def seconds(repeats):
        lang = "ja" if not unit.isascii() else "de" if "gut" in unit else "en"
        tokens = analyse(unit * repeats, lang)
        return timeit.timeit(lambda: read_remarks(tokens, lang), timer=time.process_time, number=1)

    assert seconds(3000) < 30 * max(seconds(300), 0.002)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_unseen_one_liners_are_judged_well_from_a_small_catalogue(make_bot, lang):
    library = make_bot("opinions").library
    model, rows = library.load(ENGINE).model, held_out()[lang]
    assert not {text for text, _ in rows} & set(examples(lang)[0])
    judged = [(judge(model, text, lang, library.encoder.encode).polarity, right) for text, right in rows]
    assert np.mean([given == right for given, right in judged]) > 0.78
    assert np.mean([given not in (right, Polarity.NEUTRAL) for given, right in judged]) < 0.1


def test_with_no_reviews_and_no_encoder_it_still_judges():
    model = fit([])
    texts = {
        "nicht schlecht": Polarity.POSITIVE,
        "Nice idea, but it broke": Polarity.NEGATIVE,
        "火曜に届いた": Polarity.NEUTRAL,
    }
    assert {text: judge(model, text, language_of(model, text)).polarity for text in texts} == texts
