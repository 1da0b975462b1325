import pytest

from bot.core.reply import MOST_BUTTONS
from bot.core.request import Attachment
from bot.library import books, search
from bot.operations import removing, training
from bot.operations.evaluate.books import evaluate
from tests.books.conftest import ROWS, labels, press
from tests.conftest import button_for

BEDTIME = "ねむれない こぐま"
LULLABY = "よるに なったよ。\nふとんに はいって、あくびを して、ほしの ゆめを みようね。\nおやすみなさい。"
WOLF = "The Wolf at Lights-Out"
METHODS = ["default", "paper", "sum"]
ENGLISH = [row for row in ROWS if row["lang"] == "en" and "text" in row]


def footnotes(reply):
    return " ".join(line.text for line in reply.notes)


def facts(reply, name):
    return [item.facts[name] for item in reply.items]


@pytest.mark.parametrize(
    ("about", "lang", "first"),
    [
        ("a new baby brother", "en", "Our Baby Is Too Loud"),
        ("the first day at school", "en", "First Day, Wobbly Knees"),
        ("歯みがき", "ja", "はみがき しゅっしゅっ"),
        ("a fire engine", "ja", "しょうぼうしゃ しゅつどう！"),
    ],
)
def test_a_description_finds_what_it_describes(member, about, lang, first):
    reply = member.run("book_search", about=about, lang=lang)
    assert labels(reply)[0] == first
    assert about in reply.title
    assert labels(member.run("similar_books", text=about, lang=lang))[0] == first


@pytest.mark.parametrize("asked", [{"about": "bedtime"}, {"about": "wolf", "age": 4}, {"gentle": True}])
def test_noted_books_are_left_out_counted_and_shown_on_request(member, asked):
    reply = member.run("book_search", **asked)
    assert not any(facts(reply, "notes"))
    assert "I left out" in reply.plain_text()
    shown = member.click(next(button for button in reply.buttons if button.args.get("noted")))
    assert WOLF in labels(shown)
    assert all("⚠" in item.why and item.facts["notes"] for item in shown.items)


def test_an_older_child_gets_the_book_with_its_note(member):
    first = member.run("book_search", about="wolf", age=7).items[0]
    assert (first.label, first.facts) == (WOLF, {"age": 3, "minutes": 0.4, "notes": ["fright"]})
    assert "⚠ Scary moments (estimate)" in first.why


@pytest.mark.parametrize(
    ("about", "lang", "first"),
    [
        ("to help with Grandpa's death", "en", "Grandpa's Boots"),
        ("金魚が死んだ", "ja", "きんぎょの ポポに さようなら"),
    ],
)
def test_a_subject_that_was_asked_for_is_not_withheld(member, about, lang, first):
    assert labels(member.run("book_search", about=about, age=4, lang=lang))[0] == first


@pytest.mark.parametrize("term", ["fright", "scary", "こわい", "wolves"])
def test_exclusions_remove(member, term):
    assert WOLF in labels(member.run("book_search", about="a rabbit in the wood at night"))
    assert WOLF not in labels(member.run("book_search", about="a rabbit in the wood at night", exclude=term))


def test_filters_alone_give_books_for_about_that_age_and_the_unknown_last(member):
    reply = member.run("book_search", age=4, limit=100)
    ages = facts(reply, "age")
    assert set(ages[:5]) <= {3, 4} and max(ages[:-1]) == 4
    assert ages[-1] is None and "Age unknown" in reply.items[-1].why


def test_an_author_may_fill_the_page(member):
    reply = member.run("book_search", author="小森すず")
    assert len(reply.items) == 4 and all("小森すず" in item.detail for item in reply.items)


def test_the_card_hands_the_childs_age_on(member):
    card = member.click(member.run("book_search", about="bedtime", age=3).items[0].button)
    similar = member.click(button_for(card, "similar_books"))
    assert similar.args["age"] == 3 and similar.items and not any(facts(similar, "notes"))


def test_similar_books_come_with_a_sentence_an_age_and_a_shelf_mark(member):
    reply = member.run("similar_books", book=BEDTIME)
    assert len(reply.items) == 5 and BEDTIME not in labels(reply)
    guard = next(item for item in reply.items if item.label == "おつきさまの けいびいん")
    for part in "Age 2+ ·", "Shelf E-ツ-01", "“":
        assert part in guard.why


def test_about_steers_and_lang_crosses(member):
    assert "ふね" in labels(member.run("similar_books", book=BEDTIME, about="船"))[0]
    assert "Not Sleepy, Said Otto" in labels(member.run("similar_books", book=BEDTIME, lang="en"))


def test_pasted_and_attached_text_agree(member):
    pasted = member.run("similar_books", text=LULLABY)
    attached = member.run("similar_books", attachment=Attachment("a.txt", LULLABY.encode()))
    assert labels(pasted) == labels(attached)
    assert all(item.id <= "book-ja-07" for item in pasted.items[:4])


def test_a_whole_text_finds_other_books_and_an_excerpt_its_own(member, sample):
    text = sample["ja"][2].text
    reply = member.run("similar_books", text=text)
    assert labels(reply) == labels(member.run("similar_books", book=BEDTIME))
    assert BEDTIME in reply.title
    assert labels(member.run("similar_books", text=text[40:130]))[0] == BEDTIME


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("text", ["xyzzy", "量子", "🙂", "qwfp zxcv\nqwfp"])
def test_no_match_is_no_match(member, text, method):
    assert member.run("similar_books", text=text, method=method).status == "not_found"


def test_the_reply_names_the_papers_features(member):
    by_book = member.run("similar_books", book=BEDTIME, method="paper")
    assert "Graph fusion of lemmas, semantic classes, parts of speech, bibliography." in footnotes(by_book)
    by_text = member.run("similar_books", text=LULLABY, method="sum")
    assert "Weighted sum of lemmas, semantic classes, parts of speech." in footnotes(by_text)
    assert len(by_book.items) == len(by_text.items) == 5


@pytest.mark.parametrize("method", METHODS)
def test_filters_hold_for_every_method(member, method):
    reply = member.run("similar_books", book=BEDTIME, method=method, age=2, max_minutes=0.4, limit=2)
    assert max(facts(reply, "age")) <= 2 and max(facts(reply, "minutes")) <= 0.4


def test_shorter_sets_a_limit_below_what_was_shown(member):
    reply = member.run("similar_books", book="The Dream Mender")
    shorter = press(member, reply, "Shorter")
    assert max(facts(reply, "minutes")) > shorter.args["max_minutes"]
    assert shorter.items[0].facts["minutes"] <= shorter.args["max_minutes"]


def test_books_that_were_read_stay_away_until_starting_over(member):
    first = member.run("similar_books", book=BEDTIME)
    second = press(member, first, "We've read these")
    assert second.items and not set(labels(first)) & set(labels(second))
    assert labels(press(member, second, "Start over")) == labels(first)


def test_same_makers_shows_only_books_that_share_one(member):
    reply = press(member, member.run("similar_books", book=BEDTIME), "Same makers")
    assert reply.items[0].label == "きつねの おとしもの"
    assert all("Same makers" in item.why for item in reply.items)


@pytest.mark.parametrize("limit", [5, 10, 100])
def test_buttons_fit_and_each_has_its_own_label(member, limit):
    reply = member.run("similar_books", book=BEDTIME, limit=limit, age=5, focus="style", picture_books=True)
    assert reply.items
    assert len({button.label for button in reply.every_button}) == len(reply.every_button) <= MOST_BUTTONS


def test_a_removed_book_vanishes_before_retraining(member):
    gone = member.run("similar_books", book=BEDTIME).items[0].label
    removing.remove_work(member.bot.library.catalogue, gone)
    for method in METHODS:
        found = labels(member.run("similar_books", book=BEDTIME, method=method))
        assert len(found) == 5 and gone not in found


def test_summaries_alone_are_enough_but_give_no_age_or_length(stock):
    member = stock(
        [{"id": r["id"], "title": r["title"], "summary": r["text"]} for r in ENGLISH], encoder="none"
    )
    reply = member.run("similar_books", book="The Moon Locks Up", age=3)
    assert {"book-en-02", "book-en-03"} & {item.id for item in reply.items[:2]}
    assert WOLF not in labels(reply)
    assert all("Age unknown · length unknown" in item.why for item in reply.items)
    assert "cannot tell" in member.run("similar_books", book="The Moon Locks Up", shorter=True).plain_text()


def test_a_new_book_is_not_offered_until_it_has_been_examined(stock):
    member = stock(ROWS, encoder="none")
    library = member.bot.library
    stock([{"id": "new", "title": "The Zebra", "text": "The zebra grew old and died."}], False, member.bot)
    assert member.run("similar_books", book="The Zebra").status != "error"
    assert member.run("work", work="The Zebra").items[0].facts["notes"] == ["death"]
    training.train(library, search.ENGINE)
    assert "The Zebra" not in labels(member.run("book_search", about="zebra", age=3))
    assert training.train(library, books.ENGINE) == "updated"
    assert "The Zebra" not in labels(member.run("book_search", about="zebra", age=3))
    found = {item.label: item.facts["notes"] for item in member.run("book_search", about="zebra").items}
    assert found["The Zebra"] == ["death"]


def test_a_large_catalogue_says_how_to_get_the_papers_graphs(stock, monkeypatch):
    monkeypatch.setattr(books, "MOST_WITHOUT_ASKING", 5)
    member = stock(ENGLISH, encoder="none")
    reply = member.run("similar_books", book="Soup Street", method="paper")
    assert reply.status == "unavailable" and "--paper" in reply.plain_text()
    training.train(member.bot.library, books.ENGINE, paper=True)
    assert len(member.run("similar_books", book="Soup Street", method="paper").items) == 5


def test_the_evaluation_gives_every_table(member):
    tables = [table for table in evaluate(member.bot.library, lambda _: None).tables if "(ja" in table.title]
    first, _, recall, themes, halves, _, ages = tables
    assert len({sum(row[1:]) for row in first.rows[:5]}) == 1
    assert min(row[1] for row in recall.rows) >= 0.95
    assert themes.rows[0][1] > themes.rows[-1][1]
    assert ages.rows[0][2] < ages.rows[-1][2]
    assert halves.columns[1:] == ["as written", "in hiragana"]


def test_a_bereavement_gets_no_book_that_merely_has_a_death(stock):
    fable = {"id": "fable", "title": "The Bat", "text": "The old bat died. The rats said he was not theirs."}
    member = stock([fable, *ENGLISH], encoder="none")
    assert labels(member.run("book_search", about="Grandpa died", age=6)) == ["Grandpa's Boots"]


def test_short_with_nothing_to_compare_is_five_minutes(member):
    assert member.run("book_search", about="cats", shorter=True).args["max_minutes"] == 5


def test_where_nothing_suits_the_age_the_easiest_follow_unless_the_catalogue_gives_theirs(stock):
    text = "The tram rang its bell and rolled slowly down the long street to the sea.\n" * 25
    trams = [
        {"id": "a", "title": "Tram", "text": text},
        {"id": "b", "title": "Trams", "text": "Trams!", "age": 3},
    ]
    reply = stock([*trams, *ENGLISH], encoder="none").run("book_search", about="tram", age=1)
    assert labels(reply)[0] == "Tram" and "Trams" not in labels(reply)
    assert "for older children" in reply.plain_text()
