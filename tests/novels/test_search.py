"""Novels by description and by example."""

import re

import pytest

from storage.importer import import_entries
from storage.readers.records import Entry
from storage.rows import Work
from tests.conftest import Member, button_for
from tests.novels.test_chat import VOYAGE, labels, train

GHOST = "A pale ghost walks the cold stairs of the haunted house at midnight. "
GARDEN = "She planted roses by the hedge and watered the seedlings in the garden. "


@pytest.fixture
def member(make_bot):
    return Member(make_bot("novels"))


def put(bot, texts):
    works = [
        Work("novels", "en", title, text, f"By {title}", external_id=title) for title, text in texts.items()
    ]
    import_entries(bot.home.catalogue, "novels", [("mine", [Entry(work.title, work) for work in works])])
    train(bot)


@pytest.fixture
def untagged(make_bot):
    """Most of its novels are cut to their first 20,000 characters, and none has a tag."""
    bot = make_bot(sample=False, encoder="none")
    cut = {f"Garden {n}": (f"Plot {n}. " + GARDEN * 300)[:20_000] for n in range(50)}
    put(
        bot,
        cut
        | {"Long Voyage": (VOYAGE * 300)[:20_000], "Stairs": GHOST * 40, "Attic": ("Hush! " + GHOST) * 140},
    )
    return Member(bot)


def test_a_description_finds_novels_that_say_why_and_lead_on(member):
    reply = member.run("novel_search", about="a haunted house", exclude=["Romance"])
    first = reply.items[0]
    assert "Ghost stories" in first.why and "“" in first.why
    assert not any("Romance" in item.why for item in reply.items)
    assert first.label in member.click(first.button).plain_text()
    similar = member.click(button_for(reply, "similar_novels"))
    assert first.label in similar.title and first.label not in labels(similar)


def test_tags_a_description_and_an_author_combine(member):
    reply = member.run("novel_search", tags=["Sea stories"], about="a cat", author="Tobias Merriweather")
    assert labels(reply)[0] == "The Ship's Cat of the Marigold"
    assert all("Tobias" in item.detail and "Sea stories" in item.why for item in reply.items)


def test_a_tag_in_another_language_than_the_members_is_still_found(member):
    reply = Member(member.bot, locale="ja").run("novel_search", tags=["Sea stories"], max_minutes=5)
    assert reply.items and all("Sea stories" in item.why for item in reply.items)


def test_a_tag_that_the_catalogue_lacks_is_searched_by_meaning(member):
    reply = member.run("novel_search", tags=["spaceships"])
    assert "No novel here is tagged “spaceships”" in reply.plain_text()
    assert "Science fiction" in reply.items[0].why
    mistyped = member.run("novel_search", tags=["Ghost storeis"])
    assert member.click(mistyped.buttons[0]).title.startswith("Ghost stories: ")


def test_a_novels_tags_draw_its_like(member):
    reply = member.run("similar_novels", novel="軌道清掃員", limit=3)
    assert all("SF" in item.why.split("\n")[0] for item in reply.items)


def test_a_catalogue_without_tags_is_searched(untagged):
    assert set(labels(untagged.run("novel_search", about="ghost"))[:2]) == {"Stairs", "Attic"}
    assert labels(untagged.run("similar_novels", text=VOYAGE))[0] == "Long Voyage"


def test_a_cut_text_is_never_given_a_reading_time(untagged):
    whole = untagged.run("novel_search", about="ghost", max_minutes=5)
    assert (labels(whole)[0], whole.items[0].facts) == ("Stairs", {"minutes": 2})
    assert "Attic" not in labels(whole)
    cut = untagged.run("novel_search", about="captain and crew of a ship", max_minutes=30)
    assert (labels(cut)[0], cut.items[0].facts) == ("Long Voyage", {"minutes": None})
    assert "over 15 min" in cut.items[0].detail and "may be much longer" in cut.plain_text()
    assert "Long Voyage" not in labels(untagged.run("novel_search", about="ship", max_minutes=10))


def test_shorter_sets_a_limit_below_the_novel_liked(untagged):
    reply = untagged.run("similar_novels", novel="Attic", shorter=True)
    assert labels(reply)[0] == "Stairs"
    assert reply.args["max_minutes"] == 6


def test_an_edited_novel_is_found_by_its_new_text_and_length(untagged):
    put(untagged.bot, {"Garden 3": VOYAGE * 20})
    best = untagged.run("novel_search", about="captain and crew of a ship", max_minutes=5).items[0]
    assert (best.label, best.facts) == ("Garden 3", {"minutes": 1})


def test_short_does_not_empty_a_list_of_very_short_novels(member):
    reply = member.run("novel_search", about="ghosts", shorter=True)
    assert "Ghost stories" in reply.items[0].why and "Nothing shorter" in reply.plain_text()


def test_a_preface_is_no_novel(untagged):
    put(untagged.bot, {"Preface to the Ghost Stories": "Ghost! " + GHOST * 30})
    assert not any("Preface" in label for label in labels(untagged.run("novel_search", about="ghost")))


def test_essays_are_shown_only_to_those_who_ask(make_bot):
    bot = make_bot(sample=False, encoder="none")
    forms = {"Liked": "Ghosts", "Study": "Essays", "Tale": "Fiction", "Beds": "Gardens", "Hedges": "Gardens"}
    texts = {"Liked": GHOST + VOYAGE, "Tale": GHOST + GARDEN, "Study": GHOST}
    works = [
        Work("novels", "en", title, texts.get(title, GARDEN), tags=(tag,)) for title, tag in forms.items()
    ]
    import_entries(bot.home.catalogue, "novels", [("mine", [Entry(work.title, work) for work in works])])
    train(bot)
    member = Member(bot)
    assert labels(member.run("similar_novels", novel="Liked")) == ["Tale"]
    assert set(labels(member.run("novel_search", about="a pale ghost"))) == {"Liked", "Tale"}
    assert labels(member.run("novel_search", about="essays on a pale ghost")) == ["Study"]


def test_a_genre_is_found_and_excluded_by_any_of_its_names(member):
    assert "mystery" in member.run("novel_search", about="a whodunit").items[0].detail
    assert "horror" in member.run("novel_search", about="an old house at night").plain_text()
    reply = member.run("novel_search", about="an old house at night", exclude=["horror"])
    assert not any("Ghost stories" in item.why for item in reply.items)


def test_a_remembered_plot_is_found_among_the_childrens_books(make_bot):
    bot = make_bot("novels", "books")
    book = next(bot.home.catalogue.works("books", "en"))
    plot = " ".join(word for word in re.findall("[a-z]{4,}", book.text)[:14])
    first = Member(bot).run("novel_search", about=plot).items[0]
    assert (first.kind, first.label) == ("book", book.title) and "notes" in first.facts


def test_an_author_leads_to_others_like_them(member):
    own = member.run("novel_search", author="Tobias Merriweather")
    assert "Sea stories" in own.lines[-1].text
    alike = member.run("similar_novels", author="Tobias Merriweather")
    assert alike.items and set(labels(alike)).isdisjoint(labels(own))
