import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.readers import values
from tests.importing.making import seeded, words


@seeded
@given(st.lists(words, unique=True), st.sampled_from([",", ", ", "、", ";", "；", " ", "　", "\n"]))
def test_tags_however_they_are_set_apart(tags, mark):
    for cell in (tags, json.dumps(tags), repr(tags), mark.join(tags)):
        assert values.tags_of(cell) == tuple(tags)


@pytest.mark.parametrize(
    ("parse", "cell", "expected"),
    [
        (values.tags_of, "Science fiction, History", ("Science fiction", "History")),
        (values.tags_of, "Science fiction", ("Science fiction",)),
        (values.tags_of, "Poetry, English; Sea stories", ("Poetry, English", "Sea stories")),
        (values.people_of, "Lee, Ann", ("Lee, Ann",)),
        (values.people_of, "Ann Lee, Bo Kim", ("Ann Lee", "Bo Kim")),
        (values.year_of, "２００１年３月", 2001),
        (values.year_of, "03/04/1999", 1999),
        (values.year_of, "平成元年", 1989),
        (values.year_of, 20010203.0, 2001),
        (values.age_of, "4歳から", 4),
        (values.age_of, "6-18ヶ月", 0),
        (values.age_of, "〜3歳", 0),
        (values.age_of, "小学2年生", 7),
        (values.age_of, "小学校中学年", 8),
        (values.rating_of, "★★★★☆", 4),
        (values.rating_of, "4,5", 4.5),
        (values.rating_of, "2.0 out of 5 stars", 2),
        (values.id_of, "12.0", "12"),
        (values.language_code, "ja-JP", "ja"),
        (values.text_of, "\r\n　か\u3099く\r\nせい\0 \n", "　がく\nせい"),
    ],
)
def test_cells_as_people_write_them(parse, cell, expected):
    assert parse(cell) == expected


@pytest.mark.parametrize(
    ("parse", "cell"),
    [
        (values.year_of, "3/4/99"),
        (values.age_of, "3月5日"),
        (values.age_of, "#DIV/0!"),
        (values.age_of, "1.0E+01"),
        (values.rating_of, 10),
        (values.rating_of, "4/10"),
        (values.text_of, "\ud83d"),
    ],
    ids=lambda value: getattr(value, "__name__", None) or ascii(value),
)
def test_a_doubtful_cell_is_not_guessed(parse, cell):
    with pytest.raises(values.BadValue):
        parse(cell)
