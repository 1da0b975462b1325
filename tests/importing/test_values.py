import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage.readers import people, values
from storage.readers.ages import ages_of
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
        (values.year_of, "２００１年３月", 2001),
        (values.year_of, "03/04/1999", 1999),
        (values.year_of, "平成元年", 1989),
        (values.year_of, 20010203.0, 2001),
        (values.rating_of, "★★★★☆", 4),
        (values.rating_of, "4,5", 4.5),
        (values.rating_of, "2.0 out of 5 stars", 2),
        (values.id_of, "12.0", "12"),
        (values.id_of, '="0012"', "0012"),
        (values.isbn_of, "ＩＳＢＮ４－００－３１０１０１－４", "9784003101018"),
        (values.isbn_of, "978-4-00-310101-8 (pbk.) ; 9781900000017", "9784003101018"),
        (values.isbn_of, 306406152.0, "9780306406157"),
        (values.isbn_of, "9,784,003,101,018", "9784003101018"),
        (values.line_of, "Salt&nbsp;&amp;\xa0Sand &notes;", "Salt & Sand &notes;"),
        (values.pages_of, "[32] p. ; 27 cm", 32),
        (values.pages_of, "３１ページ", 31),
        (values.notes_of, "Scary, death", ("death", "fright")),
        (values.notes_of, "死別、暴力描写あり", ("death", "violence")),
        (values.notes_of, "なし", ()),
        (values.line_of, "\x1b[32mRain\x1b[0m", "Rain"),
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
        (values.isbn_of, "9784003101019"),
        (values.notes_of, "no death"),
        (values.pages_of, "27 cm"),
        (ages_of, "3月5日"),
        (ages_of, "#DIV/0!"),
        (ages_of, "1.0E+01"),
        (ages_of, "Level 2"),
        (ages_of, "PG-13"),
        (ages_of, "2019"),
        (ages_of, "高専1年"),
        (values.rating_of, 10),
        (values.rating_of, "4/10"),
        (values.text_of, "\ud83d"),
    ],
    ids=lambda value: getattr(value, "__name__", None) or ascii(value),
)
def test_a_doubtful_cell_is_not_guessed(parse, cell):
    with pytest.raises(values.BadValue):
        parse(cell)


AGES = """
    Years_3-4=7-9 Grade_level:_2-4=7-10
    4歳から=4- 3=3- 3+=3- ３〜５歳=3-5 三歳から=3- 0・1・2歳=0-2 〜3歳=0-3 3歳まで=0-3 2歳半〜=2-
    1歳6ヶ月から=1- 6-18ヶ月=0-1 18_months-3_years=1-3 Birth_to_3=0-3 Baby_-_2_years=0-2 ages_8_and_up=8-
    4-8_years_old=4-8 under_5=0-5 小学2年生=7-8 小1〜小3=6-9 小学3・4年=8-10 3〜4年生=8-10
    小学校中学年=8-10 小学校低学年から=6- 年長〜小2=5-8 5歳〜小学校低学年=5-8 小学5年〜中学2年=10-14
    中1=12-13 中学1〜3年生=12-15 中学生以上=12- 高校1年生=15-16 高2=16-17 中高生=12-18
    小学校高学年〜一般=10- 読んであげるなら4才から、自分で読むなら小学低学年から=4- K-2=5-8
    PreK-Grade_2=3-8 PreS-Gr_1=3-7 2nd_grade=7-8 5th-6th_grade=10-12 Gr_4-6=9-12 Grades_9_and_up=14-
    Year_3=7-8 second_grade=7-8 Ages_4-8,_Grades_K-3=4-9 Young_adult=12-18 middle_grade=8-12 all_ages=0-
    3-99=3- Young_adult_(14+)=14- Y5/6=9-11 K−2=5-8 中等部1年=12-13 大学1年=18-19
"""


@pytest.mark.parametrize("case", AGES.split())
def test_ages_keep_both_ends(case):
    cell, ends = case.replace("_", " ").split("=")
    assert ages_of(cell) == tuple(int(end) if end else None for end in ends.split("-"))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Lee, Ann", "Ann Lee"),
        ("Ann Lee, Bo Kim", "Ann Lee|Bo Kim"),
        ("Ann Lee, Bo Kim and Cy Roe", "Ann Lee|Bo Kim|Cy Roe"),
        ("Lee, Ann & De Witt, Bo Ray", "Ann Lee|Bo Ray De Witt"),
        ("Lee, Ann, Kim, Bo", "Ann Lee|Bo Kim"),
        ("Ann Lee with Bo Kim et al.", "Ann Lee|Bo Kim"),
        ("Lee, Ann.", "Ann Lee"),
        ("林あお作 ; 谷しろ絵", "林あお|i:谷しろ"),
        ("林あお 作・谷しろ 絵", "林あお|i:谷しろ"),
        ("文・林あお　絵・谷しろ", "林あお|i:谷しろ"),
        ("文・絵 林あお", "林あお|i:林あお"),
        ("林あお ほか著", "林あお"),
        ("山野耕作、谷野理絵", "山野耕作|谷野理絵"),
        ("Ruiz Soto, Ana Luz, 1950-2011.", "Ana Luz Ruiz Soto"),
        ("Lee, A. B. (Ann Beth), 1961- author.", "A. B. Lee"),
        ("Lee, Tom, Jr.", "Tom Lee Jr."),
        ("Tom Lee, Jr.", "Tom Lee Jr."),
        ("Ann Lee (1901-1980)", "Ann Lee"),
        ("Lee, Ann, author; Kim, Bo, illustrator.", "Ann Lee|i:Bo Kim"),
        ("Ann Lee, Bo Kim (Illustrator)", "Ann Lee|i:Bo Kim"),
        ("by Ann Lee ; illustrated by Bo Kim ; translated by Cy Roe", "Ann Lee|i:Bo Kim|t:Cy Roe"),
        ("林あお／作 谷しろ／絵", "林あお|i:谷しろ"),
        ("林 あお∥作・絵", "林 あお|i:林 あお"),
        ("林あお 文 ; 谷しろ 絵 ; 川くろ 訳", "林あお|i:谷しろ|t:川くろ"),
        ("林あお(著), 谷しろ(イラスト)", "林あお|i:谷しろ"),
        ("作：林あお　絵：谷しろ", "林あお|i:谷しろ"),
        ("林, 青子, 1950-", "林青子"),
        ("ロウ, アン", "アン・ロウ"),
        ("森あお, 林みどり", "森あお|林みどり"),
        ("山野耕作", "山野耕作"),
        ("山野 文", "山野 文"),
    ],
)
def test_people_as_catalogues_credit_them(cell, expected):
    credits = people.credits_of(cell, "authors")
    assert "|".join(name if role == "authors" else f"{role[0]}:{name}" for role, name in credits) == expected
    for _, name in credits:
        assert people.credits_of([name], "authors") == [("authors", name)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Ann Lee feat. Bo Kim & Cy Roe", ("Ann Lee", ("Bo Kim", "Cy Roe"))),
        ("Ann Lee (Featuring Bo & the Owls)", ("Ann Lee", ("Bo & the Owls",))),
        ("林あおft.谷しろ", ("林あお", ("谷しろ",))),
        (["Ann Lee", "Bo Kim"], ("Ann Lee", ("Bo Kim",))),
        ("Salt, Sand & Tide", ("Salt, Sand & Tide", ())),
        ("Soft. Loft Feat", ("Soft. Loft Feat", ())),
        ("Little Feat feat. Bo", ("Little Feat", ("Bo",))),
        ("Owls, The", ("The Owls", ())),
    ],
)
def test_a_song_s_lead_and_guests(cell, expected):
    assert people.lead_and_guests(cell) == expected
