import pytest

from bot.library import books
from bot.operations import training
from tests.books.conftest import ROWS, labels, press
from tests.conftest import Member, button_for, meguri

WOLF = "The Wolf at Lights-Out"
LONG_TALE = "\n".join(f"On day {day} the snail went a little further along the wall." for day in range(40))


def commands(reply):
    return [button.command for button in reply.buttons]


def test_a_card_gives_the_sentence_behind_each_note(member):
    card = member.run("work", work=WOLF)
    assert card.items[0].facts["notes"] == ["fright"]
    for part in "Bram Tolliver", "It was bedtime", "Age 3+", "Shelf PB TOL", "eat you", "an estimate", "CC0":
        assert part in card.plain_text()


def test_no_note_is_never_called_safe(member):
    text = member.run("work", work="Soup Street").plain_text()
    assert "only an estimate" in text and "safe" not in text


def test_a_book_is_found_by_id_or_isbn_and_with_no_text(member):
    row = next(row for row in ROWS if row["id"] == "book-en-27")
    for name in row["id"], row["isbn"]:
        card = member.run("work", work=name)
        assert row["summary"] in card.items[0].why and "32 pages" in card.items[0].why
    assert "Content not checked" in member.run("work", work="The Smallest Lighthouse").items[0].why
    assert labels(member.run("book_search", about="lighthouse"))[0] == "The Smallest Lighthouse"


def test_an_edition_in_the_other_language_is_a_button_away(member):
    card = press(member, member.run("work", work="One Red Balloon"), "Japanese edition")
    assert labels(card) == ["あかい ふうせん ひとつ"]


@pytest.mark.parametrize(("kind", "similar"), [("songs", "similar_songs"), ("novels", "similar_novels")])
def test_songs_and_novels_have_cards_too(member, kind, similar):
    work = next(member.bot.library.catalogue.works(kind, "en"))
    card = member.run("work", work=f"#{work.id}")
    assert labels(card) == [work.title] and work.text.splitlines()[-1] not in card.plain_text()
    assert similar in commands(card) and "read_book" not in commands(card)


def test_an_open_book_is_read_privately_page_by_page_with_its_credit(stock):
    member = stock([{"id": "a", "title": "Snail", "text": LONG_TALE, "license": "CC BY 4.0"}], train=False)
    pages = [member.click(button_for(member.run("work", work="Snail"), "read_book"))]
    while more := [button for button in pages[-1].buttons if button.more]:
        pages.append(member.click(more[0]))
    assert len(pages) > 2 and all(page.private and "CC BY 4.0" in page.plain_text() for page in pages)
    assert "\n".join(line.text for page in pages for line in page.lines) == LONG_TALE


@pytest.mark.parametrize("licence", ["", "All rights reserved", "Not in the public domain"])
def test_any_other_book_shows_only_an_excerpt(stock, licence):
    row = {"id": "a", "title": "Snail", "text": LONG_TALE, "license": "CC0"}
    member = stock([row], train=False)
    read = button_for(member.run("work", work="Snail"), "read_book")
    stock([row | {"license": licence}], train=False, bot=member.bot)
    card = member.run("work", work="Snail")
    assert "read_book" not in commands(card) and "day 9" not in card.plain_text()
    assert member.click(read).status == "refused"


def test_a_flag_reaches_the_operator_whose_correction_shows_at_once_and_lasts(member):
    for reporter in member, Member(member.bot, "U2", locale="en"):
        which = reporter.click(button_for(reporter.run("work", work=WOLF), "flag_note"))
        assert press(reporter, which, "It is not scary").private
    assert member.run("work", work=WOLF).items[0].facts["notes"] == ["fright"]
    assert "fright is wrong" in meguri("notes", "flags").output

    meguri("notes", "set", WOLF, "none")
    assert WOLF in labels(member.run("book_search", about="wolf", age=3))
    assert "No content note is flagged" in meguri("notes", "flags").output
    training.train(member.bot.library, books.ENGINE, force=True)
    assert member.run("work", work=WOLF).items[0].facts["notes"] == []
    assert "fright" in meguri("notes", "reset", WOLF).output


def test_the_operator_is_told_of_a_wrong_book_or_note(member):
    assert "no book" in meguri("notes", "set", "Zzyzx", "death", succeeds=False).output
    assert "alone" in meguri("notes", "set", WOLF, "none", "death", succeeds=False).output


@pytest.mark.parametrize(
    ("title", "age", "answer"),
    [(WOLF, 4, "may well upset"), (WOLF, 7, "look at it first"), ("Soup Street", 5, "Probably fine")],
)
def test_a_card_says_whether_a_book_suits_an_age(member, title, age, answer):
    card = member.run("work", work=title, age=age)
    assert answer in card.lines[0].text and button_for(card, "similar_books").args["age"] == age


def test_an_open_story_is_told_from_start_to_end_without_its_speeches(stock):
    opening = 'A snail set out to see the far end of the wall.\n"The snail is on the wall!" said Bee.'
    row = {"id": "a", "title": "Snail", "text": f"{opening}\n{LONG_TALE}\nIt came home.", "license": "CC0"}
    told = stock([row], train=False).run("work", work="Snail").items[0].why
    assert "set out" in told and "came home" in told and "Bee" not in told and told.count("•") == 6
