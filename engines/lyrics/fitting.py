"""Fitting one language's model, and folding a few more songs into it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from engines.lyrics import features, settings
from engines.lyrics.bags import NO_TOPIC, Bags, Floats, Ints, membership, presence
from engines.lyrics.corrections import Corrections
from engines.lyrics.index import Index, Song, Songs, index_songs, with_songs
from engines.lyrics.likeness import find_likeness
from engines.lyrics.model import Clustering, LyricModel, SongThemes, Topic
from engines.lyrics.paper import song_relevance
from engines.text.tokens import Corpus
from engines.themes import THEMES, name_topics, says_something, telling_words
from engines.vectors import document_frequencies, top_k

_TELLING_WORDS = 25
_MENTION = 0.8  # one of a theme's two most central words, or a few lesser ones
_NAMING_WORDS_SHOWN = 4  # at most so many words that earned a name lead the telling ones


class NoNouns(ValueError):
    """The songs have no noun to learn topics from."""


def fit(
    songs: Sequence[Song], corpus: Corpus, lang: str, seed: int = 0, corrections: Corrections | None = None
) -> LyricModel:
    """Text i of the corpus is song i's lyrics. Neither their order nor their ids affect the model."""
    return fit_index(index_songs(songs, corpus, lang), seed, corrections)


def fit_index(index: Index, seed: int = 0, corrections: Corrections | None = None) -> LyricModel:
    """`fit` from `index_songs`, so that a large corpus can be let go first. Raises NoNouns."""
    if not index.is_noun.any():
        raise NoNouns("The songs have no nouns to learn topics from.")
    corrections = (corrections or Corrections()).valid_for(index.songs)
    counts, themes = index.counts(), features.theme_matrix(index)
    present, frequencies = presence(counts), document_frequencies(counts)
    by_paper = features.noun_features(features.paper_nouns(index, frequencies), counts.shape[1])
    paper_clustering, _ = _cluster(index.songs, counts, by_paper, seed, Corrections())
    nouns = features.subject_nouns(index, present, themes)
    by_subject = features.subject_features(nouns, themes)
    clustering, topic_words = _cluster(index.songs, present, by_subject, seed, corrections)
    given_names = [name for names in corrections.names.values() for name in names.values()]
    topics = _describe(index, clustering, topic_words, present, nouns, themes, given_names)
    base_rates = features.theme_rates(present, themes)
    leading = features.leading_themes(counts, themes, base_rates)
    of_song = _true_to_names(clustering, topics, present, themes, leading)
    held = corrections.held_topics(index.songs)
    clustering = replace(clustering, of_song=np.where(held == NO_TOPIC, of_song, held).astype(np.int16))
    return LyricModel(
        index,
        frequencies,
        features.vividness(themes),
        clustering,
        paper_clustering,
        topics,
        song_relevance(index, topics, clustering.of_song),
        SongThemes([theme.id for theme in THEMES], leading, base_rates),
        find_likeness(index.songs, present, nouns, paper_clustering.artist_shares(index.songs)),
        given_names={},
    )


def fold(model: LyricModel, songs: Sequence[Song], corpus: Corpus) -> LyricModel:
    """With a few songs added, each in place of any with its id. The topics themselves stay as they are."""
    index = with_songs(model.index, songs, corpus)
    added = np.arange(len(model.songs.ids), len(index.songs.ids))
    stays = ~np.isin(model.songs.ids, index.songs.ids[added])
    changed = np.union1d(model.songs.artists[~stays], index.songs.artists[added])
    newcomers = index.select(added)
    if not stays.all():
        index = index.select(np.append(np.flatnonzero(stays), added))
    counts, present, themes = newcomers.counts(), presence(index.counts()), features.theme_matrix(index)
    leading = features.leading_themes(counts, themes, model.themes.base_rates)
    placed = replace(model.clustering, of_song=_place(presence(counts), model.clustering))
    its_topics = _true_to_names(placed, model.topics, presence(counts), themes, leading)
    relevance = song_relevance(newcomers, model.topics, its_topics)
    nouns = features.subject_nouns(index, present, themes)

    def extended(clustering: Clustering, topics: Ints) -> Clustering:
        return replace(clustering, of_song=np.append(clustering.of_song[stays], topics))

    paper_clustering = extended(model.paper_clustering, _place(counts, model.paper_clustering))
    artist_topics = paper_clustering.artist_shares(index.songs)
    return replace(
        model,
        index=index,
        frequencies=document_frequencies(present),
        vividness=features.vividness(themes),
        clustering=extended(model.clustering, its_topics),
        paper_clustering=paper_clustering,
        song_relevance=np.append(model.song_relevance[stays], relevance),
        themes=replace(model.themes, of_song=np.concatenate([model.themes.of_song[stays], leading])),
        likeness=find_likeness(index.songs, present, nouns, artist_topics, (model.likeness, changed)),
    )


def _cluster(
    songs: Songs, words: csr_array, word_features: csr_array, seed: int, corrections: Corrections
) -> tuple[Clustering, Floats]:
    """Also gives φ, topics × features."""
    from engines.lyrics.gibbs import sample_topics

    bags = Bags(features.bag_counts(words, word_features), songs.artists)
    given, has_words = corrections.held_topics(songs), bags.lengths > 0
    shaping = has_words & (songs.established[songs.artists] | (given != NO_TOPIC))
    rows = np.flatnonzero(shaping if shaping.any() else has_words)
    if not len(rows):
        raise NoNouns("The songs have no nouns to learn topics from.")
    n_topics = max(settings.topic_count(len(rows)), max(corrections.anchors, default=0) + 1)
    fitted = sample_topics(bags.select(rows), n_topics, seed, given[rows])
    log_rates = fitted.estimate.log_rates()
    of_song = _likeliest(bags.counts, log_rates)
    of_song[rows] = fitted.topics
    return Clustering(
        of_song, word_features, log_rates, fitted.trace, fitted.converged
    ), fitted.estimate.topic_words


def _place(words: csr_array, clustering: Clustering) -> Ints:
    return _likeliest(features.bag_counts(words, clustering.features), clustering.log_rates)


def _likeliest(bags: csr_array, log_rates: Floats) -> Ints:
    """By their words alone, for songs that did not shape the topics."""
    return np.where(np.diff(bags.indptr) > 0, (bags @ log_rates).argmax(axis=1), NO_TOPIC).astype(np.int16)


def _true_to_names(
    clustering: Clustering, topics: Sequence[Topic], present: csr_array, themes: csr_array, leading: Ints
) -> Ints:
    """Each song's topic, unless it bears out another's name better; then the likeliest of those.

    The model puts a poet's every landscape in one topic, and half of them would have no snow in "snow".
    """
    named = np.array([[theme in topic.name.themes for topic in topics] for theme in THEMES])
    mentions = (present @ (themes @ csr_array(named.astype(np.float32)))).toarray() >= _MENTION
    dwells = (named[leading] & (leading != NO_TOPIC)[:, :, None]).any(axis=1)
    own = clustering.of_song[:, None] == np.arange(len(topics))
    stays = own & ~named.any(axis=0)  # a manner of writing, or a list of words, is true of all its songs
    support = 8 * stays + 4 * dwells + 2 * mentions + own
    likelihoods = features.bag_counts(present, clustering.features) @ clustering.log_rates
    best = np.where(support == support.max(axis=1, keepdims=True), likelihoods, -np.inf).argmax(axis=1)
    return np.where(clustering.of_song == NO_TOPIC, NO_TOPIC, best).astype(np.int16)


def _describe(
    index: Index,
    clustering: Clustering,
    topic_words: Floats,
    present: csr_array,
    nouns: Ints,
    themes: csr_array,
    taken_names: Collection[str],
) -> list[Topic]:
    """By the words that a topic's songs have, which are steadier ground than a sample of the switches."""
    slots = clustering.n_topics + 1  # the last is for NO_TOPIC
    uses = (membership(clustering.of_song % slots, slots) @ present).toarray()[:-1]
    lemmas = index.vocabulary.words
    in_lexicon = [word for word in np.flatnonzero(np.diff(themes.indptr)) if says_something(lemmas[word])]
    words = np.union1d(nouns, np.array(in_lexicon, int))
    names = name_topics(
        uses[:, words],
        [lemmas[word] for word in words],
        [index.spellings[word] for word in words],
        index.lang,
        taken_names,
    )
    topics = []
    for topic, (name, telling) in enumerate(
        zip(names, telling_words(uses[:, words], _TELLING_WORDS), strict=True)
    ):
        named = [features.theme_words(index, theme) for theme in name.themes]
        shown = [int(words[place]) for place in telling]
        by_theme = [
            [word for word in shown if word in own][: _NAMING_WORDS_SHOWN // len(named)] for own in named
        ]
        leading = [word for own in by_theme for word in own]
        # In a small catalogue a topic has fewer than 100 nouns, and the prior must not supply the rest.
        seen = np.flatnonzero(uses[topic, nouns])
        ranked = nouns[seen[top_k(topic_words[topic, seen], settings.RANKED_WORDS)]]
        topics.append(Topic(name, ranked.tolist(), list(dict.fromkeys(leading + shown))))
    return topics
