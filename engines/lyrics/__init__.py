"""Lyric topics, and artists, songs and phrases by subject, after Tsukuda, Ishida and Goto."""

from engines.lyrics.artists import (
    Neighbour,
    Profiles,
    contrast,
    favourite_words,
    similar_artists,
    similar_artists_across,
    similar_artists_by_paper,
    strongest_words,
    subject_artists,
    subject_words,
    theme_profiles,
    timeline,
    topic_profiles,
)
from engines.lyrics.bags import NO_TOPIC
from engines.lyrics.corrections import Corrections, corrected
from engines.lyrics.fitting import NoNouns, fit, fit_index, fold
from engines.lyrics.index import Index, Song, index_songs
from engines.lyrics.model import LyricModel
from engines.lyrics.paper import POOL, Phrase, Standing, push_pool
from engines.lyrics.phrases import best_phrases, phrase_pool
from engines.lyrics.query import (
    Subject,
    emphasis,
    find_topic,
    theme_subject,
    topic_subject,
    without_reprints,
    word_subject,
    word_weights,
)

__all__ = [
    "NO_TOPIC",
    "POOL",
    "Corrections",
    "Index",
    "LyricModel",
    "Neighbour",
    "NoNouns",
    "Phrase",
    "Profiles",
    "Song",
    "Standing",
    "Subject",
    "best_phrases",
    "contrast",
    "corrected",
    "emphasis",
    "favourite_words",
    "find_topic",
    "fit",
    "fit_index",
    "fold",
    "index_songs",
    "phrase_pool",
    "push_pool",
    "similar_artists",
    "similar_artists_across",
    "similar_artists_by_paper",
    "strongest_words",
    "subject_artists",
    "subject_words",
    "theme_profiles",
    "theme_subject",
    "timeline",
    "topic_profiles",
    "topic_subject",
    "without_reprints",
    "word_subject",
    "word_weights",
]
