"""Lyric topics, and artists, songs and phrases by subject, after Tsukuda, Ishida and Goto."""

from engines.lyrics.artists import (
    Neighbour,
    Profiles,
    contrast,
    favourite_words,
    shared_words,
    similar_artists,
    similar_artists_across,
    similar_artists_by_paper,
    subject_artists,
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
from engines.lyrics.phrases import best_phrases, phrase_pool, theme_phrases, topic_phrases
from engines.lyrics.query import Subject, emphasis, facet_of, topic_subject, without_reprints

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
    "facet_of",
    "favourite_words",
    "fit",
    "fit_index",
    "fold",
    "index_songs",
    "phrase_pool",
    "push_pool",
    "shared_words",
    "similar_artists",
    "similar_artists_across",
    "similar_artists_by_paper",
    "subject_artists",
    "theme_phrases",
    "theme_profiles",
    "timeline",
    "topic_phrases",
    "topic_profiles",
    "topic_subject",
    "without_reprints",
]
