import itertools
import json
import tomllib

import pytest

from bot.core.errors import OperatorError
from bot.core.locale import wording
from bot.core.reply import MOST_BUTTONS
from bot.library import translation
from bot.library.opinions import ENGINE
from bot.operations.evaluate.opinions import evaluate
from bot.operations.importing import import_paths
from bot.operations.sample import FOLDER
from bot.operations.training import train
from engines.opinions import LANGUAGES
from engines.opinions.remarks import LANGUAGE_FILES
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
    bot, path = make_bot(sample=False, encoder="none"), tmp_path / "reviews.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    import_paths(bot.home.catalogue, "reviews", [path])
    train(bot.library, ENGINE)
    return bot


def item_for(reply, word):
    return next(item for item in reply.items if item.id == word)


@pytest.mark.parametrize("query", ["猫", "cat", "Katze"])
def test_the_papers_word_list_is_searched_in_all_languages(member, query):
    reply = member.run("opinions", query=query, method="paper", limit=60)
    assert {item.id[:2] for item in reply.items} == {"ja", "en", "de"}
    assert item_for(reply, "en:gentle").detail.startswith(("positive", "肯定的"))
    assert "gentle" in member.click(item_for(reply, "en:gentle").button).items[0].why.lower()
    assert len(reply.every_button) <= MOST_BUTTONS
    assert reply.chart.draw().startswith(PNG)


def test_a_title_gets_verdicts_differences_and_shared_points(member):
    reply = member.run("opinions", query="Letters from the Night Train")
    lines = [line.text for line in reply.lines]
    assert lines[0].startswith("In all: divided. 45 reviews")
    assert lines[1] == "English: divided. 12 reviews (5 positive, 7 negative)."
    assert lines[2].startswith("Japanese (“夜行列車の手紙”): mostly positive. 18 reviews")
    assert lines[3].startswith("German (“Briefe aus dem Nachtzug”): mostly negative. 15 reviews")
    assert "A complaint heard more in German than elsewhere: the translation." in lines
    assert {item.facts["polarity"] for item in reply.items} == {"positive", "negative"}
    assert all(item.score == sum(item.facts["reviews"].values()) > 1 for item in reply.items)
    assert len({item.why for item in reply.items}) == len(reply.items) > 3
    assert reply.chart.draw().startswith(PNG)


def test_a_point_opens_its_reviews_and_then_the_original(member):
    point = item_for(member.run("opinions", query="headphones"), "positive:comfort")
    reviews = member.click(point.button)
    assert reviews.title == f"{point.score} reviews that say: comfortable"
    while "bequem" not in reviews.items[-1].why.lower():
        reviews = member.click(next(button for button in reviews.buttons if button.more))
    original = member.click(reviews.items[-1].button)
    assert original.private
    assert "bequem" in original.plain_text().lower()
    assert "comfortable" in member.click(button_for(original, "read_review")).plain_text().lower()


def test_a_quotation_is_translated_only_where_that_is_sure(make_bot, tmp_path):
    texts = {
        "Alpha": "Die Musik ist wunderbar.",
        "Omega": "Dieses Machwerk strapaziert als langweiliger Schinken.",
    }
    rows = [
        {"lang": "de", "item": item, "text": text, "rating": 5 if item == "Alpha" else 1}
        for item, text in texts.items()
    ]
    bot = bot_with(make_bot, tmp_path, rows)
    import_paths(bot.home.catalogue, "parallel", [FOLDER / "parallel_en_de.tsv"])
    train(bot.library, translation.ENGINE)
    sure, unsure = (Member(bot).run("opinions", query=item).items[0].why for item in texts)
    assert sure == "“The music is wonderful.” (machine translation)\n“Die Musik ist wunderbar.”"
    assert unsure == "Points made: boring\nIn their words: “boring” (langweilig)"


@pytest.mark.parametrize(
    ("args", "points"),
    [
        ({"query": "the acting in Letters from the Night Train"}, {"positive:acting", "negative:acting"}),
        ({"query": "夜行列車の手紙の演技"}, {"positive:acting", "negative:acting"}),
        ({"query": "Mizunara headphones", "about": "battery life"}, {"positive:battery"}),
    ],
)
def test_a_question_about_one_part_gets_that_part(member, args, points):
    assert {item.id for item in member.run("opinions", **args).items if item.kind == "word"} == points


def test_a_question_about_complaints_gets_no_praise_and_an_unknown_part_is_owned_up_to(member):
    complaints = member.run("opinions", query="Blue Morning", about="complaints").items
    assert {item.facts["polarity"] for item in complaints if item.facts} == {"negative"}
    assert (
        "I can't tell which remarks"
        in member.run("opinions", query="Blue Morning", about="the tour").plain_text()
    )


def test_few_reviews_get_no_verdict_and_no_quotation_about_someone_else(make_bot, tmp_path):
    texts = [
        "The writing of Quimby is terrible.",
        "The whole plot is very boring.",
        "What a wonderful ending.",
    ]
    rows = [
        {"lang": "en", "item": "Kestrel", "text": text, "rating": rating}
        for text, rating in zip(texts, (1, 1, 5), strict=True)
    ]
    member = Member(bot_with(make_bot, tmp_path, rows))
    reply = member.run("opinions", query="Kestrel")
    assert "too few for a verdict" in reply.lines[1].text
    assert [item.why for item in reply.items] == [f"“{text}”" for text in texts[1:]]
    complaints = member.run("opinions", query="Kestrel", about="complaints")
    assert [item.why for item in complaints.items] == [f"“{texts[1]}”"]


def test_a_novel_and_its_film_get_a_verdict_each(make_bot, tmp_path):
    rows = [
        {"lang": "en", "item": "Kestrel", "text": f"Number {n}.", "rating": stars, "category": category}
        for category, stars, count in (("books", 5, 6), ("dvd", 1, 5))
        for n in range(10 * stars, 10 * stars + count)
    ]
    member = Member(bot_with(make_bot, tmp_path, rows))
    books = member.run("opinions", query="Kestrel")
    films = member.click(next(button for button in books.buttons if "films" in button.label))
    assert [line.text for line in (*books.lines, *films.lines)] == [
        "Reviews of books (5 more are of other media):",
        "English: mostly positive. 6 reviews (all positive).",
        "Reviews of films and DVDs (6 more are of other media):",
        "English: mostly negative. 5 reviews (all negative).",
    ]
    assert member.run("opinions", query="Kestrel album").lines[0].text.startswith("I have no review of music")


def test_two_titles_are_set_side_by_side(member):
    reply = member.run("opinions", query="Blue Morning or Letters from the Night Train")
    assert [item.label.split(".")[0] for item in reply.items] == [
        "Blue Morning: mostly positive",
        "Letters from the Night Train: divided",
    ]
    assert reply.items[0].score > reply.items[1].score
    assert member.click(reply.items[0].button).title == "What people think of “Blue Morning”"


def test_what_is_only_mentioned_gets_no_verdict(member):
    reply = member.run("opinions", query="glasses")
    assert "I have no verdict" in reply.lines[0].text
    assert all(item.kind == "review" for item in reply.items)
    assert "glasses" in reply.items[0].why


@pytest.mark.parametrize("method", ["default", "paper"])
def test_every_button_leads_to_an_answer_after_a_restart(member, make_bot, method):
    reply = member.run("opinions", query="灯台守の猫", method=method)
    restarted = Member(make_bot())
    buttons = [b for b in reply.every_button if b.command == "opinion_reviews" or "query" in b.args]
    buttons = [b for b in buttons if b.args.get("query") != "灯台守の猫"]
    assert {restarted.click(button).status for button in buttons} == {"ok"}


def test_without_translation_the_query_is_searched_as_typed(untranslated):
    reply = untranslated.run("opinions", query="headphones")
    assert "Searched untranslated in Japanese, German" in reply.plain_text()
    assert reply.lines[0].text.startswith("English: ")


def test_every_subject_has_a_name_in_both_languages():
    for lang in LANGUAGES:
        subjects = tomllib.loads((LANGUAGE_FILES / f"{lang}.toml").read_text("utf-8"))["subjects"]
        for subject, reply_lang in itertools.product(subjects.keys() - {"mild"}, ("ja", "en")):
            key, table = f"opinions.subjects.{subject}", wording(reply_lang)
            assert key in table or {f"{key}_positive", f"{key}_negative"} <= table.keys()


def test_an_edited_review_is_never_answered_from_its_old_text(make_bot, tmp_path):
    rows = [
        {"id": f"r{n}", "lang": "en", "item": "Kettle", "text": f"Sturdy, number {n}.", "rating": 5}
        for n in range(60)
    ]
    rows[0] |= {"item": "Teapot", "text": "The lid is beautiful."}
    bot = bot_with(make_bot, tmp_path, rows)
    member = Member(bot)
    before = member.run("opinions", query="Teapot")
    rows[0] |= {"text": "It broke within a week.", "rating": 1}
    (tmp_path / "reviews.jsonl").write_text("\n".join(map(json.dumps, rows)))
    import_paths(bot.home.catalogue, "reviews", [tmp_path / "reviews.jsonl"])
    assert member.run("opinions", query="Teapot").status == "not_found"
    assert train(bot.library, ENGINE) == "updated"
    assert [item.why for item in member.run("opinions", query="Teapot").items] == [
        "“It broke within a week.”"
    ]
    assert "beautiful" in before.items[0].why
    assert "beautiful" not in member.click(before.buttons[0]).plain_text()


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
    assert item.id == label
    assert (item.score > 0.65) == (label == "positive")
    assert item.why


def test_the_verdict_is_worded_in_the_replys_language_and_names_its_turn(untranslated):
    (item,) = untranslated.run("sentiment", text="I wanted to love it but the plot went nowhere").items
    assert item.why == "It turns on “but the plot went nowhere”\nCriticism: “went nowhere”, “wanted to love”"
    (item,) = Member(untranslated.bot, "U2", locale="ja").run("sentiment", text="nicht schlecht").items
    assert (item.id, item.label) == ("positive", "肯定的")


def test_one_unrated_review_is_searchable_and_teaches_nothing(make_bot, tmp_path):
    bot = bot_with(make_bot, tmp_path, [{"lang": "en", "text": "My kettle. " + "It boils. " * 300}])
    member = Member(bot)
    reply = member.run("opinions", query="kettle")
    assert "only 1 review" in reply.lines[0].text
    assert reply.items[0].why.startswith("“My kettle.")
    first = member.click(reply.items[0].button)
    assert member.click(button_for(first, "read_review")).lines != first.lines
    assert member.run("sentiment", text="ひどい").items[0].id == "negative"
    assert member.run("sentiment", text="good", method="paper").status == "unavailable"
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
