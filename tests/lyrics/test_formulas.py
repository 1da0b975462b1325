"""Section 4.2.2 of the paper, each formula against a plain restatement of it."""

import dataclasses

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from engines import lyrics
from engines.lyrics import Song, emphasis, experiment, likeness, settings
from engines.lyrics.query import relevance
from engines.text.analyser import analyse, analyse_corpus
from engines.themes import THEMES, centralities
from tests.lyrics.catalogues import songs

ROWS = songs([60, *[12] * 15, *[6] * 14, 1, 1])[::-1]


def indexed():
    corpus = analyse_corpus([row["lyrics"] for row in ROWS], "en")
    return lyrics.index_songs(
        [Song(n, row["artist"], row["year"]) for n, row in enumerate(ROWS)], corpus, "en"
    )


@pytest.fixture(scope="module")
def model():
    return lyrics.fit_index(indexed())


def first_artists_songs(model):
    """Their leading topic, and their songs in it."""
    topic = int(model.artist_topics[0].argmax())
    return topic, lyrics.topic_subject(model, topic).within(model.songs.artists == 0).songs


def lines_of(model, song):
    return ROWS[model.songs.ids[song]]["lyrics"].split("\n")


def l_rel(model, topic, line):
    words = model.index.vocabulary.words
    ranks = {words[word]: rank for rank, word in enumerate(model.topics[topic].ranked_words, 1)}
    return sum(101 - ranks[token.lemma] for token in analyse(line, "en") if token.lemma in ranks)


def test_songs_rank_by_the_mean_relevance_of_their_written_lines(model):
    topic, ranked = first_artists_songs(model)
    means = [
        np.mean([l_rel(model, topic, line) for line in lines_of(model, song) if line]) for song in ranked
    ]
    assert len(ranked) == model.clustering.artist_songs(model.songs)[0, topic]
    assert means == sorted(means, reverse=True)
    assert model.readings.relevance[ranked] == pytest.approx(means)


def test_emphasis_is_min_max_scaled_relevance(model):
    scores = np.array([l_rel(model, model.clustering.of_song[5], line) for line in lines_of(model, 5)])
    assert emphasis(model, 5, None) == pytest.approx((scores - scores.min()) / np.ptp(scores))


def test_the_pool_takes_each_songs_best_lines_in_turn(model):
    topic, ranked = first_artists_songs(model)
    seen, queues = set(), []
    for song in ranked:
        queues.append([])
        for line in sorted(lines_of(model, song), key=lambda line: -l_rel(model, topic, line)):
            if l_rel(model, topic, line) and (words := tuple(sorted(line.split()))) not in seen:
                seen.add(words)
                queues[-1].append(line)
    expected = [queue[turn] for turn in range(6) for queue in queues if turn < len(queue)][:100]
    pools = [lyrics.push_pool(model, ranked, topic, seed) for seed in (1, 2)]
    assert pools[0] != pools[1]
    for pool in pools:
        assert sorted(lines_of(model, song)[line] for song, line, _, _ in pool) == sorted(expected)


def test_artists_rank_by_the_topics_place_then_by_songs(model):
    for topic in range(len(model.topics)):
        ranked = lyrics.subject_artists(model, lyrics.topic_subject(model, topic))
        keys = []
        for artist, _, _ in ranked:
            counts = model.clustering.artist_songs(model.songs)[artist].tolist()
            keys.append((sum(counts) == 1, sorted(counts, reverse=True).index(counts[topic]), -counts[topic]))
        assert keys == sorted(keys)
        assert len(ranked) == np.count_nonzero(model.clustering.artist_songs(model.songs)[:, topic])


def test_the_papers_neighbours_are_the_nearest_eight_popular_and_two_others(model):
    distances = np.array(
        [jensenshannon(model.paper_artist_topics[3], other) for other in model.paper_artist_topics]
    )
    found = [artist for artist, _ in lyrics.similar_artists_by_paper(model, 3, np.ones(32, bool))[:10]]
    popular, lesser = np.delete(distances[:16], 3), distances[16:30]
    assert distances[found] == pytest.approx(sorted([*sorted(popular)[:8], *sorted(lesser)[:2]]))


def test_default_neighbours_share_the_theme_and_include_two_lesser_known(model):
    for artist in range(30):
        found = lyrics.similar_artists(model, artist, np.ones(32, bool))[:10]
        others, scores = zip(*found, strict=True)
        assert len(set(others) - {artist}) == 10
        assert others[0] % 4 == artist % 4
        assert list(scores) == sorted(scores, reverse=True)
        assert sum(not model.songs.popular[other] for other in others) >= 2


def test_sparse_likeness_equals_dense_centred_cosines(model, monkeypatch):
    monkeypatch.setattr(likeness, "TOPIC_WEIGHT", 0)
    monkeypatch.setattr(likeness, "ARTISTS_AT_ONCE", 5)
    table, counts = model.songs, model.index.counts()
    present = counts.toarray() > 0
    uses = np.array([present[table.artists == artist].sum(axis=0) for artist in range(32)])
    vectors = uses * np.sqrt(np.log(33 / (1 + (uses > 0).sum(axis=0))) + 1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors[:30].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    crowding = np.sort(cosines - np.eye(32), axis=1)[:, -10:].clip(min=0).mean(axis=1)
    found = likeness.find_likeness(table, counts.sign(), np.ones(counts.shape[1]), model.artist_topics)
    assert found.similarities - found.crowding[found.neighbours] == pytest.approx(
        np.take_along_axis(cosines - crowding, found.neighbours, 1), abs=1e-4
    )


def test_the_lines_that_fitting_keeps_are_those_that_a_query_would_find(model):
    def scores(phrases):
        return [phrase.score for phrase in phrases]

    for song in np.arange(0, len(ROWS), 9)[:, None]:
        topic = lyrics.topic_subject(model, model.clustering.of_song[song[0]])
        afresh = lyrics.best_phrases(model, lyrics.Subject(song, topic.facets))
        assert scores(lyrics.topic_phrases(model, song)) == pytest.approx(scores(afresh), abs=0.01)
        theme = model.readings.themes[song[0], 0]
        facet = lyrics.facet_of(model.index, centralities(THEMES[theme], "en"))
        afresh = lyrics.best_phrases(model, lyrics.Subject(song, [facet]))
        assert scores(lyrics.theme_phrases(model, theme, song)) == pytest.approx(scores(afresh), abs=0.01)


def test_the_relevance_of_overlapping_runs_is_that_of_each_alone():
    rng = np.random.default_rng(0)
    weights, starts = rng.random((2, 40)), np.sort(rng.integers(41, size=60))
    ends = np.minimum(starts + rng.integers(6, size=60), 40)
    greatest, scores = relevance(weights, starts, ends)
    for run, (start, end) in enumerate(zip(starts, ends, strict=True)):
        lesser, best = np.sort(weights[:, start:end].max(axis=1, initial=0))
        further = min(weights[:, start:end].sum() - best - lesser, 2 * best)
        assert (greatest[run], scores[run]) == pytest.approx(
            (best, best + 0.9 * lesser + 0.3 * further), abs=1e-5
        )


def test_indexing_in_pieces_changes_nothing(model, monkeypatch):
    monkeypatch.setattr(settings, "SONGS_AT_ONCE", 37)
    lines = indexed().lines
    for field in dataclasses.fields(lines):
        assert np.array_equal(getattr(lines, field.name), getattr(model.index.lines, field.name))


def test_all_models_predict_held_out_nouns_better_than_their_frequencies():
    split = experiment.hold_out(indexed(), 10_000, seed=0)
    held, kept = split.held_out.sum(), split.training.counts.sum()
    assert held / (held + kept) == pytest.approx(0.2, abs=0.02)
    unigram = np.exp(-split.held_out.sum(axis=0) @ np.log(split.training.base_rates) / held)
    assert 10 < experiment.artist_model_perplexity(split, 4, 0) < 0.6 * unigram
    assert 10 < experiment.gibbs_lda_perplexity(split, 4, 0) < 0.7 * unigram
    assert 10 < experiment.gensim_lda_perplexity(split, 4, 0) < unigram
