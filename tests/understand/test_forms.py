import random
import time

import pytest

from benchmarks.understanding import commands_that_only_parse
from bot.understand.forms import forms_in, place_in
from bot.understand.parser import Parse
from tests.conftest import Member


def forms_of(words):
    return forms_in(Parse("", rest=words, unnamed=words))


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "age": {
            "十二歳": 12,
            "３才半": 3,
            "さんさい": 3,
            "5〜7歳": 5,
            "小2の子": 7,
            "一年生": 6,
            "年長さん": 5,
            "for a six-year-old": 6,
            "my 18 month old": 1,
            "2nd graders": 7,
            "a toddler": 2,
            "ください": None,
            "married 25 years": None,
        },
        "max_minutes": {
            "十五分": 15,
            "1.5 minutes": 1.5,
            "forty-five mins": 45,
            "half an hour": 30,
            "1時間半": 90,
            "8時30分": None,
            "それで十分です": None,
        },
        "time": {
            "daily at 8 p.m.": "20:00",
            "12am": "00:00",
            "at noon": "12:00",
            "八時": "08:00",
            "毎晩9時半": "21:30",
            "post 1 phrase at 8:30": "08:30",
            "half past seven": "07:30",
            "post 1 phrase daily": None,
        },
    }.items(),
)
def test_numbers_and_times_are_read(name, values):
    assert {words: forms_of(words).get(name) for words in values} == values


@pytest.mark.parametrize(
    ("message", "age", "limit"),
    [
        ("picture books about owls, top 1", None, 1),
        ("ふくろうの絵本を二、三冊", None, 3),
        ("a couple of picture books about owls", None, 2),
        ("a picture book about owls, she's nearly four", 4, None),
        ("picture books about owls, 7-8 yrs, 4 of them", 7, 4),
        ("a picture book about three little pigs", None, None),
        ("ふくろうの絵本、次の一冊は？", None, None),
    ],
)
def test_a_bare_number_is_an_age_a_count_or_neither(make_bot, message, age, limit):
    reply = Member(make_bot(commands=commands_that_only_parse())).say(message)
    assert (reply.args.get("age"), reply.resolved.get("limit")) == (age, limit)


def test_a_place_in_a_list_is_read():
    places = {"the second one": 2, "三つ目": 3, "#4": 4, "最後の": -1, "一番いいの": None, "last night": None}
    assert {words: place_in(words) for words in places} == places


def test_any_run_of_numerals_is_survived():
    chance = random.Random(0)
    for _ in range(500):
        words = "".join(chance.choices([*"〇一二十百0９.:時分歳冊 ", "twenty", "pm"], k=8))
        assert all(value is not None for value in forms_of(words).values())


@pytest.mark.parametrize("opening", ["x", "novels tagged ", "translate: ", "phrase about="])
def test_the_work_grows_no_faster_than_the_message(make_bot, opening):
    member = Member(make_bot(commands=commands_that_only_parse()))

    def seconds(piece, repeats):
        started = time.process_time()
        assert member.say(f"{opening}{piece * repeats}x").fault is None
        return time.process_time() - started

    for piece in ["\n", " ", "1", "十", "「", '"', "a=", "not ", "あ", "猫と", "text= ", "x\n\n"]:
        allowed = seconds(piece, 3000) * 30 + 0.1
        # A second try, since collecting garbage may fall in the first.
        assert any(seconds(piece, 30_000) < allowed for _ in range(2)), piece
