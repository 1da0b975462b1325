"""Lyric Jumper's ways to explore."""

from dataclasses import replace

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT, EXCLUDE, LANG
from bot.features.lyrics.artists import artist_timeline, artist_topics, artists
from bot.features.lyrics.comparing import compare_artists
from bot.features.lyrics.phrases import phrase
from bot.features.lyrics.reading import lyrics
from bot.features.lyrics.similar import similar_artists
from bot.features.lyrics.songs import artist_songs
from bot.features.lyrics.topics import flag_topic, topic_artists, topics

_ARTIST = Arg("artist", ArgKind.ARTIST, required=True)
_ANY_ARTIST = Arg("artist", ArgKind.ARTIST)
_SONG = Arg("song", ArgKind.SONG, required=True)
_METHOD = Arg("method", ArgKind.CHOICE, choices=("default", "paper"))
_TOPIC = Arg("topic", ArgKind.STATE)  # says that `about` is a topic's name

COMMANDS = (
    Command(
        "similar_artists",
        similar_artists,
        (_ARTIST, ABOUT, EXCLUDE, LANG, _METHOD),
        listing=True,
        featured=True,
        more_like=("artist",),
    ),
    Command("artist_topics", artist_topics, (_ARTIST,), listing=True, featured=True),
    Command("compare_artists", compare_artists, (_ARTIST, replace(_ARTIST, name="other"), ABOUT)),
    Command("artists", artists, (LANG,), listing=True),
    Command("topics", topics, (LANG,), listing=True),
    Command(
        "topic_artists",
        topic_artists,
        (replace(ABOUT, required=True), EXCLUDE, LANG, _TOPIC),
        listing=True,
        more_like=("topic",),
    ),
    Command(
        "artist_songs",
        artist_songs,
        (_ARTIST, ABOUT, EXCLUDE, Arg("shorter", ArgKind.FLAG, filter=True), _TOPIC),
        listing=True,
    ),
    Command(
        "phrase",
        phrase,
        (ABOUT, _ANY_ARTIST, EXCLUDE, LANG, _METHOD, _TOPIC, Arg("seed", ArgKind.STATE)),
        listing=True,
        featured=True,
    ),
    Command("lyrics", lyrics, (_SONG, _ANY_ARTIST, ABOUT, _TOPIC), listing=True, private=True),
    Command("artist_timeline", artist_timeline, (_ARTIST,), hidden=True),
    Command(
        "flag_topic",
        flag_topic,
        (_SONG, replace(_TOPIC, required=True), Arg("better", ArgKind.STATE)),
        hidden=True,
    ),
)
