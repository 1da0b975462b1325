import re

import pytest

from bot.core.errors import OperatorError
from bot.core.request import Attachment
from bot.library.novels import as_novel
from bot.operations import training
from bot.operations.evaluate.novels import evaluate
from engines.tags.experiment import split_by_author
from storage.importer import import_entries, remove_works
from storage.readers.records import Entry
from storage.rows import Work
from tests.conftest import Member, button_for

HAUNTED_SCHOOL = (
    "夜の学校で、誰もいないはずの教室から足音が聞こえた。同級生と暗い廊下を進むと、青白い幽霊が立っていた。"
)
VOYAGE = "The captain called the crew on deck. Waves broke over the ship, and a sailor held the sail."


@pytest.fixture
def member(make_bot):
    return Member(make_bot("novels"))


def labels(reply):
    return [item.label for item in reply.items]


def train(bot):
    for engine in training.in_order(["novels"]):
        training.train(bot.library, engine)


def add_novels(bot, *rows):
    entries = [
        Entry(str(n), Work("novels", "en", title, "", summary=text, tags=tags, external_id=title))
        for n, (title, text, tags) in enumerate(rows)
    ]
    import_entries(bot.home.catalogue, "novels", [(rows[0][0], entries)])


def test_pasted_text_gets_likely_tags_with_counts_words_and_a_line_to_copy(member):
    reply = member.run("novel_tags", text=HAUNTED_SCHOOL)
    assert {"怪談", "学園"} <= set(labels(reply)) <= {"怪談", "学園", "ミステリー"}
    ghosts = reply.items[labels(reply).index("怪談")]
    assert ghosts.detail == f"確からしさ {ghosts.score:.0%} · 同じタグの作品 6点"
    assert "幽霊" in ghosts.why
    assert [line.text for line in reply.notes if line.style == "code"] == [" ".join(labels(reply))]


def test_a_limit_gives_that_many_with_the_doubtful_ones_marked(member):
    offered = member.run("novel_tags", text=VOYAGE)
    reply = member.run("novel_tags", text=VOYAGE, limit=5)
    assert len(set(labels(reply))) == 5
    assert [item.label for item in reply.items if "doubtful" not in item.detail] == labels(offered)
    assert labels(member.run("novel_tags", text=VOYAGE, limit=3, page=2))[:2] == labels(reply)[3:]
    assert labels(member.click(offered.buttons[0]))[:5] == labels(reply)


def test_a_text_that_fits_no_tag_gets_the_nearest_tagged_novels(member):
    reply = member.run(
        "novel_tags",
        text="Quarterly figures lay on the table. We read the price, paid the tax and signed the long form.",
    )
    assert reply.items == ()
    assert "None of" in reply.plain_text() and "Tags: " in reply.lines[-1].text
    assert "quarterly" not in reply.plain_text() and re.search("Keywords in it: .*tax", reply.plain_text())


def test_a_genre_that_the_catalogue_has_no_tag_for_is_still_named(member):
    text = "The sheriff rode out to the ranch at dawn. Rustlers had driven the cattle into the canyon."
    assert member.run("novel_tags", text=text).lines[0].text.startswith("Likely genre: western (from sheriff")
    assert "genre" not in member.run("novel_tags", text=VOYAGE).plain_text()


def test_a_manuscript_is_read_across_its_length(member):
    manuscript = "Contents. " * 4000 + (VOYAGE + "\n") * 1200
    reply = member.run("novel_tags", attachment=Attachment("novel.txt", manuscript.encode()))
    assert labels(reply)[0] == "Sea stories"


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ({"text": "猫が走る。"}, "ask"),
        ({"text": "zork blorp quux frob grue plugh xyzzy wibble snark"}, "not_found"),
        ({"text": VOYAGE, "alpha": 0.5}, "error"),
        ({"text": VOYAGE, "method": "b", "alpha": 2}, "error"),
    ],
)
def test_bad_input_gets_no_tags(member, args, status):
    reply = member.run("novel_tags", **args)
    assert (reply.status, reply.items) == (status, ())


def test_a_title_shows_its_own_tags_apart_from_the_predicted(member):
    reply = member.run("novel_tags", novel="軌道清掃員")
    assert "SF、宇宙、お仕事、ロボット" in reply.lines[0].text
    assert "宇宙" in labels(reply)
    assert {"SF", "宇宙", "お仕事", "ロボット"} <= {button.label for button in reply.every_button}


@pytest.mark.parametrize("options", [{"method": "a"}, {"method": "b", "alpha": 0.9, "pattern": 1}])
@pytest.mark.parametrize("subject", [{"text": HAUNTED_SCHOOL}, {"novel": "旧校舎の四番目"}])
def test_the_sample_has_the_papers_methods(member, subject, options):
    reply = member.run("novel_tags", **subject, **options)
    assert len(set(labels(reply))) == 5
    assert {"学園", "怪談"} & set(labels(reply))
    assert member.run("novel_tags", **subject, **options).items[0].score == reply.items[0].score


def test_the_map_is_behind_a_button(member):
    reply = member.run("novel_tags", text=VOYAGE)
    chart = member.click(button_for(reply, "novel_map")).chart
    assert reply.chart is None
    assert all(tag in chart.alt for tag in labels(reply))
    assert chart.draw().startswith(b"\x89PNG")


def test_a_chosen_tag_lists_the_likest_novel_first_even_after_a_restart(member, make_bot):
    reply = member.run("novel_tags", text=HAUNTED_SCHOOL)
    results = Member(make_bot("novels")).click(reply.items[labels(reply).index("学園")].button)
    assert labels(results)[0] == "旧校舎の四番目"
    assert "幽霊" not in repr([button.args for button in results.every_button])


def test_every_offered_change_leaves_the_count_that_it_promises(member):
    reply = member.run("novel_tags", novel="The Drowned Bell")
    results = member.click(reply.items[0].button)
    assert "The Drowned Bell" not in labels(results)
    for _ in range(2):
        offers = [button for button in results.buttons if re.search(r"\(\d+\)$", button.label)]
        assert offers
        for button in offers:
            results = member.click(button)
            assert button.label.endswith(f"({len(results.items)})")
            assert results.items


def test_search_excludes_and_pages(member):
    first = member.run("novel_search", tags=["SF"], exclude=["家族"], limit=4)
    second = member.click(next(button for button in first.buttons if button.more))
    assert "6作品" in first.title
    assert len({*labels(first), *labels(second)}) == 6
    assert not any("家族" in item.why for item in (*first.items, *second.items))


def test_no_match_offers_a_way_back(member):
    reply = member.run("novel_search", tags=["猫", "宇宙"])
    assert reply.status == "not_found"
    assert len(member.click(reply.buttons[0]).items) == 5


def test_a_removed_novel_vanishes_before_retraining(member):
    gone = member.run("novel_search", tags=["Sea stories"]).items[0]
    remove_works(member.bot.home.catalogue, [gone.work])
    assert gone.label not in labels(member.run("novel_search", tags=["Sea stories"]))
    assert member.run("novel_tags", text=VOYAGE).items[0].detail.endswith("3 novels")


def test_a_tiny_catalogue_of_summaries(make_bot):
    bot = make_bot(sample=False, encoder="none")
    member, ghost = (
        Member(bot),
        "A pale ghost walks the cold stairs of the dark house at midnight and whispers.",
    )
    add_novels(
        bot, ("Salt", VOYAGE, ("sea", "R15")), ("Stairs", ghost, ("ghosts", "R15")), ("Bare", VOYAGE, ())
    )
    train(bot)
    assert labels(member.run("novel_tags", novel="Bare", limit=5)) == ["sea", "ghosts"]
    assert labels(member.run("novel_search", tags=["R15"])) == ["Salt", "Stairs"]
    assert "--paper" in member.run("novel_tags", text=VOYAGE, method="a").plain_text()
    assert member.run("novel_tags", text=HAUNTED_SCHOOL).status == "unavailable"
    with pytest.raises(OperatorError, match="Too few"):
        evaluate(bot.library, print)
    add_novels(bot, ("Later", ghost, ("new",)))
    assert member.run("novel_search", tags=["new"]).status == "unavailable"


def test_untagged_novels_get_no_tags_and_the_reason(make_bot):
    bot = make_bot(sample=False, encoder="none")
    add_novels(bot, ("Bare", VOYAGE, ()))
    train(bot)
    assert "too few tagged novels" in Member(bot).run("novel_tags", novel="Bare").plain_text()


def test_evaluation_gives_the_papers_tables_on_unseen_authors(member):
    train, test = split_by_author([*map(as_novel, member.bot.home.catalogue.works("novels", "ja"))])
    assert not {novel.author for novel in train} & {novel.author for novel in test}
    tables = evaluate(member.bot.library, print).tables
    assert all(any(t.title.startswith(f"Table {n} (ja)") and t.rows for t in tables) for n in range(1, 8))
    assert all(len(row) == len(table.columns) for table in tables for row in table.rows)
    right = {method: figure for method, figure, *_ in tables[0].rows}
    assert right["default"] > right["commonest tags"]


def test_a_novel_retagged_since_training_is_not_shown_against_the_search(make_bot):
    bot = make_bot(sample=False, encoder="none")
    others = ("Reef", VOYAGE + " Land!", ("sea", "R15")), ("Gale", VOYAGE + " Wind!", ("sea",))
    add_novels(bot, ("Salt", VOYAGE, ("sea",)), *others)
    train(bot)
    add_novels(bot, ("Salt", VOYAGE, ("sea", "R15")), *others)
    reply = Member(bot).run("novel_search", tags=["sea"], exclude=["R15"])
    assert labels(reply) == ["Gale"]
