import itertools
import random

import pytest

from bot.core.errors import OperatorError
from bot.library.storylines import ENGINE
from bot.operations import training
from bot.operations.evaluate.storylines import evaluate
from storage.importer import Entry, import_entries, remove_works
from storage.rows import Work
from tests.conftest import Member, button_for

SEA = "The gull and the tide, xylophonist\nA wave on the shore of the sea"
RAIN = "Rain on my umbrella\nA puddle, a cloud and a storm"
ROAD = "A highway and a map\nMile after mile of road"
DRAFT = f"{SEA}\n\n{RAIN}\n\n{ROAD}"
SEA_WORDS = "sea wave tide shore gull ocean beach"
RAIN_WORDS = "rain umbrella puddle cloud drizzle shower raindrop"
ROAD_WORDS = "road map mile highway journey suitcase path"
PNG = b"\x89PNG"


@pytest.fixture
def member(make_bot):
    """Talks to a bot whose songs wander among three subjects."""
    chance, bot = random.Random(0), make_bot(sample=False, encoder="none")
    subjects = [SEA_WORDS, RAIN_WORDS, ROAD_WORDS]

    def stanza(words):
        return "\n".join(" ".join(chance.sample(words.split(), 5)) for _ in range(2))

    plots = [sorted(chance.choices(subjects, k=4), key=subjects.index) for _ in range(60)]
    add_songs(bot, ["\n\n".join(map(stanza, plot)) for plot in plots])
    training.train(bot.library, ENGINE)
    return Member(bot)


def add_songs(bot, texts):
    works = [
        Work("songs", "en", f"Song {number}", text, "Ann", external_id=f"song-no-{number}")
        for number, text in enumerate(texts)
    ]
    import_entries(bot.library.catalogue, "songs", [("mine", [Entry(work.title, work) for work in works])])


def test_a_storyline_names_each_stanzas_topic_and_says_why(member):
    reply = member.run("storyline", text=DRAFT)
    assert [(item.id, item.detail) for item in reply.items] == [
        ("0", "the sea"),
        ("1", "rain"),
        ("2", "the open road"),
    ]
    assert "umbrella" in reply.items[1].why
    assert reply.lines[-1].text == reply.chart.alt == "the sea → rain → the open road"
    assert reply.chart.draw().startswith(PNG)


def test_the_sample_has_storylines_in_both_languages(make_bot):
    member = Member(make_bot("storylines"))
    for lang in ("ja", "en"):
        song = next(iter(member.bot.library.catalogue.works("songs", lang)))
        reply = member.run("storyline", song=song.title, artist=song.creator)
        assert len(reply.items) == song.text.count("\n\n") + 1
        assert len(member.click(button_for(reply, "similar_storylines")).items) == 5


def test_topics_are_named_in_the_members_language(member):
    reply = Member(member.bot, locale="ja").run("storyline", text=DRAFT)
    assert [item.detail for item in reply.items] == ["海", "雨", "ドライブ"]


@pytest.mark.parametrize("stanzas", [[SEA, RAIN, ROAD], [f"Rain on the sea, mile {n}" for n in range(40)]])
def test_a_channel_sees_little_of_a_catalogue_song(make_bot, stanzas):
    bot = make_bot(sample=False, encoder="none")
    add_songs(bot, ["\n\n".join(stanzas), DRAFT, DRAFT + "!"])
    training.train(bot.library, ENGINE)
    reply = Member(bot).run("storyline", song="Song 0", limit=100)
    assert len(reply.items) == len(stanzas)
    assert sum(len(item.label.rstrip("…")) for item in reply.items) <= min(200, len("".join(stanzas)) / 3)
    assert reply.chart.draw().startswith(PNG)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_similar_songs_leave_out_the_song_itself_and_lead_on(member, method):
    reply = member.run("similar_storylines", song="Song 7", artist="Ann", method=method)
    scores = [item.score for item in reply.items]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)
    assert all(item.why and item.label != "Song 7" for item in reply.items)
    onward = member.click(reply.items[0].button)
    assert (onward.command, onward.args) == ("storyline", {"song": reply.items[0].label, "method": method})


def test_a_removed_song_vanishes_before_retraining(member):
    catalogue = member.bot.library.catalogue
    similar = member.run("similar_storylines", text=SEA).items[0].work
    quoted = catalogue.work(button_for(member.run("next_stanza", text=SEA), "lyrics").args["song"])
    remove_works(catalogue, [similar, quoted.id])
    assert similar not in [item.work for item in member.run("similar_storylines", text=SEA).items]
    assert f"“{quoted.title}”" not in member.run("next_stanza", text=SEA).plain_text()


def test_next_stanza_gives_words_and_credited_lines(member):
    best = next(item for item in member.run("next_stanza", text=f"{SEA}\n\n{RAIN}").items if item.button)
    song = member.bot.library.catalogue.work(best.button.args["song"])
    *_, words, example = best.why.split("\n")
    assert "umbrella" not in words and len(words.split(": ")) == 2
    assert song.title in example and example.split("“")[1].partition("”")[0].rstrip("…") in song.text.replace(
        "\n", " / "
    )


@pytest.mark.parametrize(
    ("draft", "about", "said"),
    [
        (
            "Your mug is still beside the sink / I keep your side of the bed made",
            "missing someone",
            "Go back",
        ),
        ("Another deadline, another late train home / my boss forgot my name", "work", "Remember"),
        ("別れようと君は言った\n合鍵だけが残る部屋", "失恋", "巻き戻し"),
    ],
)
def test_a_modern_draft_is_named_and_gets_different_directions(make_bot, draft, about, said):
    reply = Member(make_bot("storylines"), locale="en" if draft.isascii() else "ja").run(
        "next_stanza", text=draft
    )
    assert about in reply.lines[0].text and said in reply.items[0].label
    assert len({item.label for item in reply.items}) == 3
    quoted = [item.button.args["song"] for item in reply.items if item.button]
    assert len(quoted) == len(set(quoted))


def test_a_writer_can_say_what_the_draft_is_about(member):
    reply = member.run(
        "next_stanza", text="Your mug is still beside the sink, and the rain is on my umbrella"
    )
    button = next(button for button in reply.buttons if "about" in button.args)
    corrected = member.click(button)
    assert corrected.lines[0].text == f"So far: {button.label.removeprefix('Read it as: ')}"
    assert corrected.items[0].label != reply.items[0].label


@pytest.mark.parametrize(
    ("stanzas", "verdict"),
    [
        (
            ["We met in a queue, and I fell for your smile", "You left me, it is over", "Now I am over you"],
            "tells a story",
        ),
        (["I love you, darling, kiss me", "Hold me, I love you so"], "stays on one thing, love"),
        (["My cat purrs on the sofa", "We march for justice", "Waves on the shore of the sea"], "big steps"),
    ],
)
def test_a_writer_is_told_whether_a_draft_goes_anywhere(make_bot, stanzas, verdict):
    assert verdict in Member(make_bot("storylines")).run("storyline", text="\n\n".join(stanzas)).lines[0].text


def test_the_writers_word_settles_the_subject_and_an_image_is_brought_back(make_bot):
    member, draft = Member(make_bot("storylines")), "Your blanket is on the floor\nand it is so quiet"
    reply = member.run("next_stanza", text=draft, about="for my dog who died")
    assert reply.lines[0].text == "So far: mourning" != member.run("next_stanza", text=draft).lines[0].text
    assert "“blanket”" in reply.items[2].why


def test_a_bright_song_is_not_led_into_worry(member):
    lullaby = "Tiny fingers, my little girl, newborn in the crib"
    assert member.run("next_stanza", text=lullaby).items[0].id == "anxiety"
    bright = member.run("next_stanza", text=lullaby, bright=True).items
    assert len(bright) == 3 and "anxiety" not in [item.id for item in bright]


def test_a_heading_is_never_quoted(make_bot):
    bot = make_bot(sample=False, encoder="none")
    add_songs(bot, [f"{SEA} {n}\n\nRAIN CLOUD STORM PART TWO\n{RAIN}\n\n{ROAD}" for n in range(8)])
    training.train(bot.library, ENGINE)
    text = Member(bot, private=True).run("next_stanza", text=SEA, method="paper").plain_text()
    assert "After a stanza like yours" in text and "PART TWO" not in text


def test_an_edited_song_is_never_read_from_its_old_text_and_is_folded_in(member):
    def route():
        return member.run("storyline", song="Song 7").lines[0].text

    library = member.bot.library
    songs = sorted(library.catalogue.works("songs", "en"), key=lambda song: song.id)
    add_songs(member.bot, [f"{ROAD}\n\n{SEA}" if song.title == "Song 7" else song.text for song in songs])
    assert route().endswith(" → the sea")
    training.train(library, ENGINE)
    assert library.load(ENGINE).manifest.drift == 1
    assert route().endswith(" → the sea")
    assert member.run("similar_storylines", text=f"{ROAD}\n\n{SEA}").items[0].label == "Song 7"


def test_a_gap_is_filled_from_the_stanzas_round_it(member):
    reply = member.run("next_stanza", text=f"{SEA}\n???\n{SEA}\n\n???")
    assert reply.title == "What could fill stanza 2"
    assert any(item.label.startswith("Lead up to the sea") for item in reply.items)
    assert "several gaps" in reply.plain_text()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_arrange_gives_one_answer_whatever_the_order_given(member, method):
    answers = set()
    for given in itertools.permutations([SEA, RAIN, ROAD]):
        reply = member.run("arrange", text="\n\n".join(given), method=method)
        assert all(given[int(item.id)].startswith(item.label) for item in reply.items)
        answers.add(tuple(item.label for item in reply.items))
    (answer,) = answers
    assert tuple(item.label for item in member.click(button_for(reply, "storyline")).items) == answer


def test_the_papers_order_says_how_much_it_gains(member):
    first = member.run("arrange", text=DRAFT, method="paper")
    arranged = "\n\n".join([SEA, RAIN, ROAD][int(item.id)] for item in first.items)
    assert "is 1.0 times as likely" in member.run("arrange", text=arranged, method="paper").plain_text()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_forty_stanzas_are_all_arranged(member, method):
    reply = member.run("arrange", text="\n\n".join(f"{RAIN} {n}" for n in range(40)), method=method)
    assert sorted(int(item.id) for item in reply.items) == list(range(40))


@pytest.mark.parametrize(
    ("command", "text", "status", "said"),
    [
        ("storyline", SEA, "ok", "only one stanza"),
        ("storyline", f"{SEA}\n{SEA}\n{RAIN}\n{RAIN}", "ok", "4 lines at a time"),
        ("storyline", f"{SEA}\n\nzzz", "ok", "no telling words"),
        ("storyline", "zzz qqq", "not_found", "none of the words"),
        ("similar_storylines", "\u200b", "not_found", "none of the words"),
        ("next_stanza", "???", "not_found", "none of the words"),
        ("next_stanza", "rain " * 5000, "refused", "too long"),
        ("arrange", f"{SEA}\n{SEA}\n{RAIN}\n{RAIN}", "ask", "blank line"),
        ("arrange", "!\n\n…", "not_found", "none of the words"),
        ("arrange", "\n\n".join([SEA] * 61), "refused", "60 at most"),
    ],
    ids=lambda value: value[:12],
)
def test_awkward_lyrics_get_an_answer_or_a_reason(member, command, text, status, said):
    reply = member.run(command, text=text)
    assert reply.status == status
    assert said in reply.plain_text()


def test_pasted_text_never_reaches_the_disk(member):
    for command in ("storyline", "similar_storylines", "next_stanza", "arrange"):
        reply = member.run(command, text=f"{DRAFT}, with my xylophonist")
        assert all(member.click(b).status == "ok" for b in reply.buttons if b.command != "feedback")
    files = [file for file in member.bot.home.folder.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"xylophonist" in file.read_bytes()] == []


def test_too_few_songs_are_explained_to_operator_and_member(make_bot):
    bot = make_bot(sample=False, encoder="none")
    add_songs(bot, [DRAFT])
    with pytest.raises(OperatorError, match="three songs"):
        training.train(bot.library, ENGINE)
    assert "three songs" in Member(bot).run("storyline", text=DRAFT).plain_text()
    add_songs(bot, [DRAFT, DRAFT + "!", DRAFT + "?"])
    training.train(bot.library, ENGINE)
    assert Member(bot).run("storyline", text="雨が降る").status == "unavailable"
    with pytest.raises(OperatorError, match="5 songs"):
        evaluate(bot.library, lambda label: None)


def test_the_evaluation_reports_tau_transitions_and_words(member):
    findings = evaluate(member.bot.library, lambda label: None)
    taus, transitions, words = findings.tables[:3]
    assert [row[0].partition(":")[0] for row in taus.rows] == ["Default", "Paper"]
    assert all(sum(map(float, row[1:])) == pytest.approx(100, abs=0.6) for row in transitions.rows)
    assert len(words.rows) == len(transitions.rows) - 1
    assert all(findings.charts[name].draw().startswith(PNG) for name in ("tau-en", "transitions-en"))


def test_a_song_without_a_known_word_is_not_offered_as_similar(make_bot):
    bot = make_bot(sample=False, encoder="none")
    add_songs(bot, ["zzz\n\nqqq", DRAFT, DRAFT + "!", DRAFT + "?"])
    training.train(bot.library, ENGINE)
    reply = Member(bot).run("similar_storylines", text=DRAFT, limit=10)
    assert sorted(item.label for item in reply.items) == ["Song 1", "Song 2", "Song 3"]
