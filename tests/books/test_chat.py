import json

import pytest

from bot.core.reply import MOST_BUTTONS
from bot.core.request import Attachment
from bot.library import books
from bot.operations import removing, training
from bot.operations.evaluate.books import evaluate
from bot.operations.importing import import_paths
from tests.conftest import Member

BEDTIME = "ねむれない こぐま"
LULLABY = "よるに なったよ。\nふとんに はいって、あくびを して、ほしの ゆめを みようね。\nおやすみなさい。"


@pytest.fixture
def member(make_bot):
    return Member(make_bot("books"), locale="en")


@pytest.fixture
def stocked(make_bot, tmp_path):
    def stock(rows, train=True, bot=None):
        bot = bot or make_bot(sample=False)
        path = tmp_path / f"{rows[0]['id']}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        import_paths(bot.library.catalogue, "books", [path])
        if train:
            training.train(bot.library, books.ENGINE)
        return Member(bot, locale="en")

    return stock


def rows_of(works, field="text"):
    return [{"id": f"b{work.id}", "title": work.title, field: work.text} for work in works]


def press(member, reply, label):
    return member.click(next(button for button in reply.every_button if button.label == label))


def labels(reply):
    return [item.label for item in reply.items]


def notes(reply):
    return " ".join(line.text for line in reply.notes)


def minutes(member, reply):
    shelf = member.bot.library.load(books.ENGINE).model.shelves["ja"]
    return [shelf.minutes[shelf.row_of(item.work)] for item in reply.items]


def test_five_books_come_with_reasons_credit_and_shelf_marks(member):
    reply = member.run("similar_books", book=BEDTIME)
    assert len(reply.items) == 5
    assert BEDTIME not in labels(reply)
    assert all("Shared words" in item.why and "Themes" in item.why for item in reply.items)
    guard = next(item for item in reply.items if item.label == "おつきさまの けいびいん")
    for part in "Age 2+ ·", "Shelf E-ツ-01", "Pictures by 白砂あおい", "こもれび書房":
        assert part in guard.why
    assert "(estimate)" in member.run("similar_books", text="けやき").items[0].why


def test_pasted_and_attached_text_agree(member):
    pasted = member.run("similar_books", text=LULLABY)
    attached = member.run("similar_books", attachment=Attachment("a.txt", LULLABY.encode()))
    assert labels(pasted) == labels(attached)
    assert all(item.id <= "book-ja-07" for item in pasted.items)


def test_the_whole_text_of_a_known_book_finds_other_books(member, sample):
    reply = member.run("similar_books", text=sample["ja"][2].text)
    assert labels(reply) == labels(member.run("similar_books", book=BEDTIME))
    assert BEDTIME in reply.title


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("きつねが出てくるお話", {"きつねの おとしもの", "キツネとタヌキのばけくらべ", "だあれの あしあと"}),
        ("a story with a fox", {"Fox Counts His Neighbours", "Whose Tail Is That?"}),
        (
            "a bedtime book",
            {"The Moon Locks Up", "Not Sleepy, Said Otto", "Hush, Little Harbour", "The Dream Mender"},
        ),
    ],
)
def test_a_description_finds_what_it_describes(member, description, expected):
    assert set(labels(member.run("similar_books", text=description))[: len(expected)]) == expected


@pytest.mark.parametrize("method", ["default", "paper", "sum"])
@pytest.mark.parametrize("text", ["xyzzy", "量子", "🙂", "qwfp zxcv\nqwfp"])
def test_no_match_is_no_match(member, text, method):
    assert member.run("similar_books", text=text, method=method).status == "not_found"


def test_the_reply_names_the_features_used(member):
    by_book = member.run("similar_books", book=BEDTIME, method="paper")
    assert "Graph fusion of lemmas, semantic classes, parts of speech, bibliography." in notes(by_book)
    by_text = member.run("similar_books", text=LULLABY, method="sum")
    assert "Weighted sum of lemmas, semantic classes, parts of speech." in notes(by_text)
    assert len(by_book.items) == len(by_text.items) == 5


@pytest.mark.parametrize("method", ["default", "paper", "sum"])
def test_filters_hold_for_every_method(member, method):
    reply = member.run("similar_books", book=BEDTIME, method=method, age=2, max_minutes=0.4)
    assert reply.items
    assert all(any(f"Age {age}+" in item.why for age in range(3)) for item in reply.items)
    assert max(minutes(member, reply)) <= 0.4


def test_shorter_goes_on_getting_shorter_until_nothing_is_left(member):
    reply = member.run("similar_books", book="最終列車の運転士")
    for _ in range(10):
        longest, reply = max(minutes(member, reply)), press(member, reply, "Shorter")
        if not reply.items:
            break
        assert max(minutes(member, reply)) < longest
    assert reply.status == "not_found"
    assert len(press(member, reply, "Start over").items) == 5


def test_a_book_that_was_read_stays_away_as_buttons_lead_on(member):
    first = member.run("similar_books", book=BEDTIME)
    second = press(member, first, "We've read no. 1")
    assert labels(second)[:4] == labels(first)[1:]
    third = member.click(second.items[0].button)
    assert second.items[0].label in third.title
    assert first.items[0].label not in labels(third)


def test_same_makers_shows_only_books_that_share_one(member):
    reply = press(member, member.run("similar_books", book=BEDTIME), "Same makers")
    assert reply.items[0].label == "きつねの おとしもの"
    assert all("Same makers" in item.why for item in reply.items)


@pytest.mark.parametrize("limit", [5, 10, 100])
def test_a_reply_has_no_more_buttons_than_fit(member, limit):
    reply = member.run(
        "similar_books", book=BEDTIME, limit=limit, page=1 + (limit < 100), age=6, focus="theme"
    )
    assert reply.items
    assert len(reply.every_button) <= MOST_BUTTONS


def test_a_removed_book_vanishes_before_retraining(member):
    gone = member.run("similar_books", book=BEDTIME).items[0].label
    removing.remove_work(member.bot.library.catalogue, gone)
    for method in "default", "paper", "sum":
        found = labels(member.run("similar_books", book=BEDTIME, method=method))
        assert len(found) == 5
        assert gone not in found


def test_summaries_alone_are_enough_but_give_no_age_or_length(stocked, sample):
    member = stocked(rows_of(sample["en"], "summary"))
    reply = member.run("similar_books", book="The Moon Locks Up")
    assert {item.id for item in reply.items[:3]} == {"b2", "b3", "b4"}
    assert not any("Age" in item.why or "aloud" in item.why for item in reply.items)
    assert "cannot tell" in member.run("similar_books", book="The Moon Locks Up", shorter=True).plain_text()


def test_themes_cross_to_a_catalogue_in_another_language(stocked, sample):
    reply = stocked(rows_of(sample["ja"])).run("similar_books", text="a bedtime story")
    assert {item.id for item in reply.items} <= {f"b{number}" for number in range(1, 8)}
    assert len(reply.items) == 5


def test_a_book_imported_since_training_can_be_asked_about(stocked, sample):
    member = stocked(rows_of(sample["en"][1:]))
    stocked(rows_of(sample["en"][:1]), train=False, bot=member.bot)
    assert member.run("similar_books", book="The Moon Locks Up").items[0].id in {"b2", "b3", "b4"}


def test_a_large_catalogue_says_how_to_get_the_papers_graphs(stocked, sample, monkeypatch):
    monkeypatch.setattr(books, "MOST_WITHOUT_ASKING", 5)
    member = stocked(rows_of(sample["en"]))
    reply = member.run("similar_books", book="Soup Street", method="paper")
    assert reply.status == "unavailable"
    assert "--paper" in reply.plain_text()
    training.train(member.bot.library, books.ENGINE, paper=True)
    assert len(member.run("similar_books", book="Soup Street", method="paper").items) == 5


def test_the_evaluation_gives_every_table(member):
    tables = [table for table in evaluate(member.bot.library, lambda _: None).tables if "(ja" in table.title]
    first, _, recall, themes, halves, _ = tables
    assert [sum(row[1:]) for row in first.rows[:5]] == [42] * 5
    assert min(row[1] for row in recall.rows) >= 0.95
    assert themes.rows[0][1] > themes.rows[-1][1]
    assert halves.columns[1:] == ["as written", "in hiragana"]
