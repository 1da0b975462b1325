"""Fitting one language's model, and folding a few more songs into it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engines.arrays import Floats, Ints, Sparse
from engines.lyrics import features, settings
from engines.lyrics.anthology import Anthology, Encode
from engines.lyrics.bags import NO_TOPIC, Bags, membership
from engines.lyrics.corrections import Corrections
from engines.lyrics.features import Features
from engines.lyrics.index import Index, Song, Songs, index_songs, with_songs
from engines.lyrics.likeness import find_likeness
from engines.lyrics.model import Clustering, LyricModel, Readings, Topic
from engines.lyrics.reading import find_polish, read_songs
from engines.text.tokens import Corpus
from engines.themes import THEMES, name_topics, telling_words
from engines.vectors import document_frequencies, top_k

_NO_NOUNS = "The songs have no nouns to learn topics from."
_TELLING_WORDS = 25
_PLAIN_NOUN = 0.35  # the weight of a favourite noun that no theme has
_MENTION = 0.8  # one of a theme's two most central words, or a few lesser ones
_NAMING_WORDS_SHOWN = 4  # at most so many words that earned a name lead the telling ones


class NoNouns(ValueError):
    """The songs have no noun to learn topics from."""


def fit(
    songs: Sequence[Song], corpus: Corpus, lang: str, seed: int = 0, corrections: Corrections | None = None
) -> LyricModel:
    """Text i of the corpus is song i's lyrics. Neither their order nor their ids affect the model."""
    return fit_index(index_songs(songs, corpus, lang), seed, corrections)


def fit_index(
    index: Index, seed: int = 0, corrections: Corrections | None = None, encode: Encode | None = None
) -> LyricModel:
    """`fit` from `index_songs`, so that a large corpus can be let go first. Raises NoNouns.

    With `encode`, phrases can be found by their meaning as well as by their words.
    """
    if not index.is_noun.any():
        raise NoNouns(_NO_NOUNS)
    corrections = (corrections or Corrections()).valid_for(index.songs)
    counts, lexicon = index.counts(), features.lexicon_of(index)
    present, frequencies = counts.sign(), document_frequencies(counts)
    by_subject = features.subject_features(index, present, lexicon)
    by_paper = features.paper_features(index, frequencies)
    clustering, topic_words = _cluster(index.songs, by_subject, present, lexicon, seed, corrections)
    paper_clustering, _ = _cluster(index.songs, by_paper, counts, lexicon, seed, Corrections(), clustering)
    given_names = [name for names in corrections.names.values() for name in names.values()]
    topics = _describe(index, clustering, topic_words, present, lexicon, given_names)
    themes = features.leading_themes(counts, lexicon, frequencies)
    held = corrections.held_topics(index.songs)
    of_song = np.where(held == NO_TOPIC, _true_to_names(clustering, topics, present, lexicon, themes), held)
    polish = find_polish(index, frequencies / len(of_song))
    telling = _telling(index, by_subject, lexicon)
    return LyricModel(
        index,
        polish,
        replace(clustering, of_song=of_song.astype(np.int16)),
        paper_clustering,
        topics,
        read_songs(index, polish, topics, of_song, themes),
        Anthology.of(index, polish, encode),
        find_likeness(index.songs, present, telling, paper_clustering.artist_shares(index.songs)),
        given_names={},
    )


def fold(model: LyricModel, songs: Sequence[Song], corpus: Corpus) -> LyricModel:
    """With a few songs added, each in place of any with its id. The topics themselves stay as they are."""
    index = with_songs(model.index, songs, corpus)
    added = np.arange(len(model.songs.ids), len(index.songs.ids))
    stays = ~np.isin(model.songs.ids, index.songs.ids[added])
    changed = np.union1d(model.songs.artists[~stays], index.songs.artists[added])
    new = index.select(added)
    if not stays.all():
        index = index.select(np.append(np.flatnonzero(stays), added))
    counts, present, lexicon = new.counts(), index.counts().sign(), features.lexicon_of(index)
    frequencies = document_frequencies(present)
    themes = features.leading_themes(counts, lexicon, frequencies)
    placed = replace(model.clustering, of_song=_place(model.clustering, counts.sign(), lexicon))
    of_song = _true_to_names(placed, model.topics, counts.sign(), lexicon, themes)
    polish = find_polish(new, frequencies / len(index.songs.ids))
    read = read_songs(new, polish, model.topics, of_song, themes)

    def extended(old: NDArray[Any], more: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([old[stays], more])

    by_paper = extended(model.paper_clustering.of_song, _place(model.paper_clustering, counts, lexicon))
    paper_clustering = replace(model.paper_clustering, of_song=by_paper)
    telling = _telling(index, features.subject_features(index, present, lexicon), lexicon)
    artist_topics = paper_clustering.artist_shares(index.songs)
    return replace(
        model,
        index=index,
        polish=np.append(model.polish[np.repeat(stays, np.diff(model.index.lines.song_starts))], polish),
        clustering=replace(model.clustering, of_song=extended(model.clustering.of_song, of_song)),
        paper_clustering=paper_clustering,
        readings=Readings(*map(extended, vars(model.readings).values(), vars(read).values())),
        anthology=model.anthology.keeping(stays),
        likeness=find_likeness(index.songs, present, telling, artist_topics, (model.likeness, changed)),
    )


def _cluster(
    songs: Songs,
    seen: Features,
    words: Sparse,
    lexicon: Sparse,
    seed: int,
    corrections: Corrections,
    start: Clustering | None = None,
) -> tuple[Clustering, Floats]:
    """Also gives φ, topics × features. A large catalogue is sampled from the topics of `start`."""
    from engines.lyrics.gibbs import sample_topics

    bags = Bags(seen.bags(words, lexicon), songs.artists)
    given, has_words = corrections.held_topics(songs), bags.lengths > 0
    shaping = has_words & (songs.established[songs.artists] | (given != NO_TOPIC))
    rows = np.flatnonzero(shaping if shaping.any() else has_words)
    if not len(rows):
        raise NoNouns(_NO_NOUNS)
    n_topics = max(settings.topic_count(len(rows)), max(corrections.anchors, default=0) + 1)
    first_topics = start.of_song[rows] % n_topics if start else None
    fitted = sample_topics(bags.select(rows), n_topics, seed, given[rows], first_topics)
    log_rates = fitted.estimate.log_rates()
    of_song = _likeliest(bags.counts, log_rates)
    of_song[rows] = fitted.topics
    return Clustering(of_song, seen, log_rates, fitted.trace, fitted.converged), fitted.estimate.topic_words


def _place(clustering: Clustering, words: Sparse, lexicon: Sparse) -> Ints:
    return _likeliest(clustering.features.bags(words, lexicon), clustering.log_rates)


def _likeliest(bags: Sparse, log_rates: Floats) -> Ints:
    """By their words alone, for songs that did not shape the topics."""
    return np.where(np.diff(bags.indptr) > 0, (bags @ log_rates).argmax(axis=1), NO_TOPIC).astype(np.int16)


def _telling(index: Index, subjects: Features, lexicon: Sparse) -> Floats:
    """How much each word says as an artist's favourite. 問題 or "figure" says less than "tobacco"."""
    telling = np.zeros(len(index.vocabulary))
    # A lone kanji that no theme has is often the stump of a word in old spelling.
    plain = [_PLAIN_NOUN * (len(index.spellings[noun]) > 1) for noun in subjects.nouns]
    telling[subjects.nouns] = np.where(np.diff(lexicon.indptr)[subjects.nouns] > 0, 1, plain)
    return telling


def _true_to_names(
    clustering: Clustering, topics: Sequence[Topic], present: Sparse, lexicon: Sparse, themes: Ints
) -> Ints:
    """Each song's topic, unless it bears out another's name better; then the likeliest of those.

    The model puts a poet's every landscape in one topic, and half of them would have no snow in "snow".
    """
    named = np.array([[theme in topic.name.themes for topic in topics] for theme in THEMES])
    mentions = present @ (lexicon @ named.astype(np.float32)) >= _MENTION
    dwells = (named[themes] & (themes != NO_TOPIC)[:, :, None]).any(axis=1)
    own = clustering.of_song[:, None] == np.arange(len(topics))
    stays = own & ~named.any(axis=0)  # a manner of writing, or a list of words, is true of all its songs
    support = 8 * stays + 4 * dwells + 2 * mentions + own
    likelihoods = clustering.features.bags(present, lexicon) @ clustering.log_rates
    best = np.where(support == support.max(axis=1, keepdims=True), likelihoods, -np.inf).argmax(axis=1)
    return np.where(clustering.of_song == NO_TOPIC, NO_TOPIC, best).astype(np.int16)


def _describe(
    index: Index,
    clustering: Clustering,
    topic_words: Floats,
    present: Sparse,
    lexicon: Sparse,
    taken_names: Collection[str],
) -> list[Topic]:
    """By the words that a topic's songs have, which are steadier ground than a sample of the switches."""
    slots = clustering.n_topics + 1  # the last is for NO_TOPIC
    uses = (membership(clustering.of_song % slots, slots) @ present).toarray()[:-1]
    lemmas, nouns = index.vocabulary.words, clustering.features.nouns
    words = np.union1d(nouns, np.flatnonzero(np.diff(lexicon.indptr)))
    names = name_topics(
        uses[:, words],
        [lemmas[word] for word in words],
        [index.spellings[word] for word in words],
        index.lang,
        taken_names,
    )
    topics, telling = [], telling_words(uses[:, words], _TELLING_WORDS)
    for topic, name in enumerate(names):
        shown, leading = words[telling[topic]].tolist(), list[int]()
        for theme in name.themes:
            own = [word for word in shown if lemmas[word] in theme.words.get(index.lang, ())]
            leading += own[: _NAMING_WORDS_SHOWN // len(name.themes)]
        # In a small catalogue a topic has fewer than 100 nouns, and the prior must not supply the rest.
        seen = np.flatnonzero(uses[topic, nouns])
        ranked = nouns[seen[top_k(topic_words[topic, seen], settings.RANKED_WORDS)]]
        topics.append(Topic(name, ranked.tolist(), list(dict.fromkeys(leading + shown))))
    return topics
