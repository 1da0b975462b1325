import json

import pytest

from bot.core.errors import OperatorError
from bot.core.reply import MOST_BUTTONS
from bot.library.opinions import ENGINE
from bot.operations.evaluate.opinions import evaluate
from bot.operations.importing import import_paths
from bot.operations.training import train
from storage.importer import remove_works
from tests.conftest import Member, button_for

PNG = b"\x89PNG"


@pytest.fixture
def member(make_bot):
    return Member(make_bot("opinions", "translation"))


@pytest.fixture
def untranslated(make_bot):
    return Member(make_bot("opinions"))


def bot_with(make_bot, tmp_path, rows):
    bot, path = make_bot(sample=False), tmp_path / "reviews.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    import_paths(bot.home.catalogue, "reviews", [path])
    train(bot.library, ENGINE)
    return bot


def item_for(reply, word):
    return next(item for item in reply.items if item.id == word)


@pytest.mark.parametrize("query", ["猫", "cat", "Katze"])
def test_a_query_in_any_language_is_searched_in_all(member, query):
    reply = member.run("opinions", query=query, limit=60)
    assert {item.id[:2] for item in reply.items} == {"ja", "en", "de"}
    assert item_for(reply, "en:gentle").detail.startswith(("positive", "肯定的"))
    assert len(reply.every_button) <= MOST_BUTTONS
    assert reply.chart.draw().startswith(PNG)


def test_unrated_reviews_are_classified_and_counted(member):
    lines = [line.text for line in member.run("opinions", query="headphones").lines]
    assert lines[0] == "English, “headphones”: 10 reviews (6 positive, 0 neutral, 4 negative)."
    assert lines[1].startswith("Japanese, “ヘッドホン”: 10 reviews (6 positive")


def test_a_word_opens_its_reviews_and_then_the_original(member):
    word = item_for(member.run("opinions", query="headphones", limit=20), "de:bequem")
    assert word.label == "comfortable"
    reviews = member.click(word.button)
    assert all("comfortable" in (item.label + item.why).lower() for item in reviews.items)
    assert any(item.why == "Machine translation" for item in reviews.items)
    original = member.click(reviews.items[0].button)
    assert original.private
    assert "nach Stunden bequem" in original.plain_text()
    assert "comfortable" in member.click(button_for(original, "read_review")).plain_text()


def test_every_button_leads_to_an_answer_after_a_restart(member, make_bot):
    reply = member.run("opinions", query="炊飯器")
    restarted = Member(make_bot())
    buttons = [b for b in reply.every_button if b.command.startswith("opinion") and not b.replace]
    assert {button.command for button in buttons} == {"opinions", "opinion_reviews"}
    assert {restarted.click(button).status for button in buttons} == {"ok"}


def test_without_translation_the_query_is_searched_as_typed(untranslated):
    reply = untranslated.run("opinions", query="jazz")
    assert "Searched as typed in Japanese, German" in reply.plain_text()
    assert reply.lines[0].text.endswith(
        "1 review (1 positive, 0 neutral, 0 negative). That is too few to go by."
    )
    assert untranslated.click(reply.items[-1].button).items[0].id == "review-de-43"


@pytest.mark.parametrize("query", ['"', "C++", "what?", "\u200b", "NEAR(a b) OR *", "{query}"])
def test_what_no_review_says_is_not_found(member, query):
    assert member.run("opinions", query=query).status == "not_found"


def test_a_members_words_never_reach_the_disk(member, tmp_path):
    assert member.run("opinions", query="HeadPhones").status == "ok"
    member.run("opinions", query="headphones xyzzyplugh")
    member.run("sentiment", text="xyzzyplugh is wonderful")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file())
    assert b"xyzzyplugh" not in stored
    assert b"HeadPhones" not in stored


def test_removed_reviews_vanish_before_retraining(untranslated):
    word = untranslated.run("opinions", query="Reiskocher").items[0]
    listed = untranslated.click(word.button)
    catalogue = untranslated.bot.home.catalogue
    remove_works(catalogue, [work.id for work in catalogue.works("reviews", "de") if "Reis" in work.creator])
    assert untranslated.run("opinions", query="Reiskocher").status == "not_found"
    assert untranslated.click(word.button).status == "not_found"
    assert untranslated.click(listed.items[0].button).status == "not_found"


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("A wonderful, beautiful book. I love it.", "positive"),
        ("Boring and predictable, a waste of money.", "negative"),
        ("退屈でつまらない。がっかりしました。", "negative"),
        ("素晴らしい歌声に感動しました。", "positive"),
        ("Leider langweilig", "negative"),
        ("zzqq", "neutral"),
        ("!!!", "neutral"),
    ],
)
def test_sentiment(untranslated, method, text, label):
    (item,) = untranslated.run("sentiment", text=text, method=method).items
    assert item.label == label
    assert (item.score > 0.5) == (label == "positive")
    assert item.why


def test_one_unrated_review_is_searchable_and_teaches_nothing(make_bot, tmp_path):
    bot = bot_with(make_bot, tmp_path, [{"lang": "en", "text": "My kettle. " + "It boils. " * 300}])
    member = Member(bot)
    reply = member.run("opinions", query="kettle")
    assert "1 unclassified" in reply.lines[0].text
    assert reply.chart.draw().startswith(PNG)
    listed = member.click(button_for(reply, "opinion_reviews"))
    assert listed.items[0].label == "My kettle."
    first = member.click(listed.items[0].button)
    assert member.click(button_for(first, "read_review")).lines != first.lines
    assert member.run("sentiment", text="good").status == "unavailable"
    with pytest.raises(OperatorError, match="rated reviews"):
        evaluate(bot.library, lambda step: None)


def test_the_evaluation_gives_figure_2_and_table_2(untranslated):
    findings = evaluate(untranslated.bot.library, lambda step: None)
    accuracy, *dictionaries = findings.tables
    assert accuracy.columns == ("Classifier", "ja", "en", "de")
    assert {"PLSA with MCE, T = 50", "Naive Bayes", "SVM"} <= {row[0] for row in accuracy.rows}
    assert min(accuracy.rows[-1][1:]) > 65
    assert len(dictionaries) == 3
    assert all(cell for table in dictionaries for row in table.rows for cell in row)
    assert findings.charts["opinions-accuracy"].draw().startswith(PNG)


def test_the_same_reviews_give_the_same_model(untranslated):
    library = untranslated.bot.library
    before = library.home.models.read("opinions")
    train(library, ENGINE, force=True)
    after = library.home.models.read("opinions")
    assert before[1] == after[1]
    assert all((before[2][name] == after[2][name]).all() for name in before[2])
