import pytest
from click.testing import CliRunner

from adapters.cli.main import cli
from bot.core.errors import OperatorError
from bot.operations import align
from bot.operations.evaluate.translation import evaluate
from tests.conftest import Member

JAPANESE = """母は新しいカメラを買いました。娘は図書館で絵本を読みました。
この段落には対応する文がない。
猫は庭で寝ています。犬は川を走ります。
=冬の夜の星は美しい。"""
ENGLISH = """My mother bought a new camera. My daughter read a picture
book in the library.

The cat sleeps in the garden and the dog runs along the river.
"Stars are beautiful on winter nights."
Printed on recycled paper."""
PAIRS = [
    ("My mother bought a new camera.", "母は新しいカメラを買いました。"),
    ("My daughter read a picture book in the library.", "娘は図書館で絵本を読みました。"),
    (
        "The cat sleeps in the garden and the dog runs along the river.",
        "猫は庭で寝ています。犬は川を走ります。",
    ),
    ('"Stars are beautiful on winter nights."', "=冬の夜の星は美しい。"),
]


@pytest.fixture
def member(make_bot):
    return Member(make_bot("translation"))


@pytest.fixture
def documents(tmp_path):
    paths = tmp_path / "ja.txt", tmp_path / "en.txt"
    for path, text in zip(paths, (JAPANESE, ENGLISH), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def meguri(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


def test_a_translation_is_labelled_and_leads_on(member):
    reply = member.run("translate", text="The music is wonderful.", target="de")
    assert reply.title == "Machine translation: English → German"
    assert [item.label for item in reply.items] == ["Die Musik ist wunderbar."]
    japanese, back = reply.buttons[:2]
    assert "素晴らしい" in member.click(japanese).items[0].label
    assert member.click(back).items[0].label == "The music is wonderful."


def test_little_coverage_shows_the_original_a_glossary_and_still_an_item(member):
    reply = member.run("translate", text="量子の猫は固有の状態を観測する。", target="en")
    assert "量子の猫は固有の状態を観測する。" in [line.text for line in reply.lines]
    assert "猫 = cat" in reply.plain_text().replace("＝", " = ")
    assert reply.status == "ok"
    assert "cat" in reply.items[0].label


def test_a_members_text_stays_off_the_disk(member):
    assert "Zorblax" in member.run("translate", text="I like Zorblax.", target="de").items[0].label
    assert not any(b"Zorblax" in path.read_bytes() for path in member.bot.home.folder.glob("*.db*"))


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ({"text": "猫"}, "ask"),
        ({"text": "猫", "target": "fr"}, "error"),
        ({"text": "\u200b", "target": "ja"}, "error"),
        ({"text": "猫" * 2001, "target": "en"}, "refused"),
        ({"text": "猫", "target": "ja"}, "ok"),
    ],
)
def test_odd_requests(member, args, status):
    assert member.run("translate", **args).status == status


def test_without_pairs_it_says_what_to_import(make_bot):
    bot = make_bot(sample=False)
    reply = Member(bot).run("translate", text="cat", target="ja")
    assert reply.status == "unavailable"
    assert "meguri import parallel" in reply.plain_text()
    with pytest.raises(OperatorError, match="meguri import parallel"):
        evaluate(bot.library, print)


def test_the_system_beats_word_by_word_on_held_out_sample_pairs(make_bot):
    rows = evaluate(make_bot().library, print).tables[0].rows
    assert {row[0] for row in rows} == {"ja→en", "en→ja", "en→de", "de→en"}
    assert sum(row[2] for row in rows) > sum(row[4] for row in rows)


def test_aligned_sentences_import_as_they_were_written(make_bot, documents, tmp_path):
    bot, table = make_bot("translation"), tmp_path / "pairs.tsv"
    assert meguri("align", *documents, "-o", table).exit_code == 0
    assert "\n=" not in table.read_text(encoding="utf-8")
    assert meguri("import", "parallel", table).exit_code == 0
    assert [pair[2:] for pair in bot.library.catalogue.pairs("parallel")][-4:] == PAIRS
    assert "exists already" in meguri("align", *documents, "-o", table).output


def test_aligning_needs_no_model(make_bot, documents):
    assert align.align_files(make_bot().library, documents[::-1]).pairs == PAIRS


def test_what_cannot_be_aligned_is_explained(make_bot, documents, monkeypatch):
    library = make_bot().library
    with pytest.raises(OperatorError, match="one language"):
        align.align_files(library, (documents[0], documents[0]))
    with pytest.raises(OperatorError, match="no ja-de dictionary"):
        align.align_files(library, documents, ("ja", "de"))
    documents[1].write_text("Taxes rose again. Nobody voted.")
    with pytest.raises(OperatorError, match="share enough words"):
        align.align_files(library, documents)
    monkeypatch.setattr(align, "MOST_SENTENCES", 3)
    with pytest.raises(OperatorError, match="6 sentences"):
        align.align_files(library, documents)


def test_a_number_stays_as_it_is_and_another_script_is_not_called_translated(member):
    number = member.run("translate", text="1234", target="ja")
    assert (number.items[0].label, number.lines) == ("1234", ())
    korean = member.run("translate", text="안녕하세요 고양이", target="ja")
    assert (korean.items[0].label, korean.items[0].score) == ("안녕하세요 고양이", 0)
    assert "too few" in korean.plain_text()
    assert (
        "no Japanese, English or German" in member.run("translate", text="Привет", target="en").plain_text()
    )


def test_an_unsure_sentence_is_marked_with_what_it_lost(member):
    (item,) = member.run(
        "translate", text="The music is wonderful. I zorbled ninety songs.", target="de"
    ).items
    sure, unsure = item.label.split(" ⚠")
    assert sure == "Die Musik ist wunderbar."
    assert item.facts["unsure"] == [unsure]
    assert "zorbled" in item.why
    assert "Missing from the translation: 90" in item.why
