import json

import pytest

from engines.text.script import has_japanese
from tests.conftest import Member, meguri


@pytest.fixture
def member(make_bot):
    return Member(make_bot("search", "lines", "novels"))


def test_a_work_of_another_kind_can_be_the_example_but_not_the_subject(member):
    book = next(member.bot.library.catalogue.works("books", "en"))
    like = member.run("similar_songs", song=book.title)
    assert (like.status, like.args["song"]) == ("ok", book.title)
    assert {item.kind for item in like.items} == {"song"}
    assert member.run("novel_tags", novel=book.title).status == "not_found"


@pytest.mark.parametrize("stranger", ["Quentin Zwicky", "蛭子能収"])
def test_an_unknown_author_gets_this_shelfs_authors_in_the_same_script(member, stranger):
    reply = member.run("novel_search", author=stranger)
    novelists = {creator for _, _, creator in member.bot.library.catalogue.titles("novels")}
    named = [name for name in novelists if name in reply.plain_text()]
    assert reply.status == "not_found"
    assert reply.plain_text().count(stranger) == 1
    assert {has_japanese(name) for name in named} == {has_japanese(stranger)}


def test_a_refinement_that_changes_nothing_says_so(member):
    first = member.say("poems about the sea")
    second = member.say("without computers")
    assert [item.id for item in second.items] == [item.id for item in first.items]
    assert "no difference" in second.plain_text()
    assert "no difference" not in member.say("poems about the sea").plain_text()


def test_any_volume_of_a_series_serves_as_an_example_but_not_as_the_subject(member, tmp_path):
    rows = [
        {"title": f"月見捕物帳　0{n} 事件", "author": "月見 三郎", "text": f"{n}番目の事件である。"}
        for n in (1, 2)
    ]
    (file := tmp_path / "series.jsonl").write_text("\n".join(map(json.dumps, rows)))
    meguri("import", "novels", file)
    assert member.run("similar_novels", novel="月見捕物帳").args["novel"] == rows[0]["title"]
    assert member.run("novel_tags", novel="月見捕物帳").status == "choose"
