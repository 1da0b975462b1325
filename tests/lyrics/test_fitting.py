"""What makes a topic, and folding songs into a model."""

import random

import numpy as np
import pytest

from bot.library import codec
from engines import lyrics
from engines.lyrics import Song, likeness
from engines.text.analyser import analyse_corpus
from tests.lyrics.catalogues import songs

ROWS = songs([8] * 12)
EVERYONE = np.ones(20, bool)


def given(rows, first_id=0):
    credits = [Song(first_id + n, row["artist"], row.get("year")) for n, row in enumerate(rows)]
    return credits, analyse_corpus([row["lyrics"] for row in rows], "en")


@pytest.fixture(scope="module")
def model():
    return lyrics.fit(*given(ROWS), "en")


def name_of_song(model, song_id):
    return model.topic_name(model.clustering.of_song[model.songs.find(np.array([song_id]))[0]], "en")


def test_neither_the_order_of_songs_nor_their_ids_change_the_model(model):
    shuffled = random.Random(0).sample(ROWS, len(ROWS))
    arrays, others = {}, {}
    again = lyrics.fit(*given(shuffled, 1000), "en")
    assert codec.encode(model, arrays) == codec.encode(again, others)
    assert [name for name in arrays if not np.array_equal(arrays[name], others[name])] == ["a0"]
    assert arrays["a0"] is model.songs.ids


def test_no_songs_and_no_nouns_are_refused():
    for rows in ([], [{"artist": "a", "lyrics": "oh oh"}]):
        with pytest.raises(lyrics.NoNouns):
            lyrics.fit(*given(rows), "en")


def test_dates_vague_words_and_one_artists_habits_make_no_topic():
    habit = "\nthe zibble of the day and the man\nLondon, November 1923"
    rows = [row | {"lyrics": row["lyrics"] + habit * (row["artist"] == "artist00")} for row in ROWS]
    model = lyrics.fit(*given(rows), "en")
    words = {word.lower() for topic in range(len(model.topics)) for word in model.topic_words(topic, 25)}
    assert {"rain", "sea"} <= words
    assert not {"zibble", "day", "man", "london", "november"} & words


def test_a_club_of_three_artists_gets_a_few_named_topics():
    model = lyrics.fit(*given(songs([14, 13, 13])), "en")
    topics = [
        topic for topic, its_songs in zip(model.topics, model.ranked_songs, strict=True) if len(its_songs)
    ]
    assert len(topics) <= 6
    assert {topic.name.theme for topic in topics} == {"rain", "sea", "war", "flowers"}


def test_a_new_artist_is_folded_in_with_topics_neighbours_and_phrases(model):
    new = [row | {"lyrics": row["lyrics"] + "\nthe kraken"} for row in songs([0, 6], seed=5, prefix="new")]
    folded = lyrics.fold(model, *given(new, 500))
    artist = folded.songs.artist_numbers["new01"]
    assert name_of_song(folded, 500).startswith("the sea")
    assert [name_of_song(folded, n) for n in range(len(ROWS))] == [
        name_of_song(model, n) for n in range(len(ROWS))
    ]
    assert lyrics.similar_artists(folded, artist, EVERYONE)[0].artist % 4 == 1
    assert artist in [other.artist for other in lyrics.similar_artists(folded, 1, EVERYONE)[:4]]
    kraken = lyrics.Subject(np.arange(len(ROWS) + 6), [lyrics.facet_of(folded.index, {"kraken": 1})])
    assert folded.songs.ids[lyrics.phrase_pool(folded, kraken)[0].song] >= 500
    assert len(lyrics.topic_phrases(folded, folded.songs.of_artist(artist))) == 6


def test_an_edited_song_takes_the_place_of_its_old_self(model):
    folded = lyrics.fold(model, *given([ROWS[16] | {"artist": "artist00"}]))
    assert sorted(folded.songs.ids) == sorted(model.songs.ids)
    assert (name_of_song(model, 0)[:4], name_of_song(folded, 0)[:3]) == ("rain", "war")


def test_folded_similarities_equal_those_worked_out_afresh(model):
    folded = lyrics.fold(model, *given(songs([3], prefix="new"), 500))
    afresh = likeness.find_likeness(
        folded.songs,
        folded.index.counts().sign(),
        np.ones(len(folded.index.vocabulary)),
        folded.paper_artist_topics,
    )
    quick, exact = (
        np.take_along_axis(one.similarities, np.argsort(one.neighbours), 1)
        for one in (folded.likeness, afresh)
    )
    assert (np.sort(folded.likeness.neighbours) == np.arange(13)).all()
    assert quick[12] == pytest.approx(exact[12], abs=1e-5)
    assert quick[:, 12] == pytest.approx(exact[:, 12], abs=1e-5)
    assert quick == pytest.approx(exact, abs=0.15)
