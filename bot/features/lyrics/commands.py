"""Lyric Jumper's ways to explore."""

from bot.core.command import Arg, ArgKind, Command
from bot.features.lyrics.artists import artist_timeline, artist_topics, similar_artists
from bot.features.lyrics.phrases import phrase
from bot.features.lyrics.reading import lyrics
from bot.features.lyrics.songs import artist_songs
from bot.features.lyrics.topics import flag_topic, topic_artists, topics

_ARTIST = Arg("artist", ArgKind.ARTIST, required=True)
_ANY_ARTIST = Arg("artist", ArgKind.ARTIST)
_ABOUT = Arg("about", ArgKind.WORDS)
_SONG = Arg("song", ArgKind.SONG, required=True)
_METHOD = Arg("method", ArgKind.CHOICE, choices=("default", "paper"))

COMMANDS = (
    Command(
        "similar_artists",
        similar_artists,
        (_ARTIST, _METHOD),
        listing=True,
        featured=True,
        more_like=("artist",),
    ),
    Command("artist_topics", artist_topics, (_ARTIST,), listing=True, featured=True),
    Command("topics", topics, listing=True),
    Command(
        "topic_artists",
        topic_artists,
        (Arg("about", ArgKind.WORDS, required=True),),
        listing=True,
        more_like=("topic",),
    ),
    Command("artist_songs", artist_songs, (_ARTIST, _ABOUT), listing=True),
    Command("phrase", phrase, (_ABOUT, _ANY_ARTIST, Arg("seed", ArgKind.STATE)), listing=True, featured=True),
    Command("lyrics", lyrics, (_SONG, _ANY_ARTIST, Arg("about", ArgKind.STATE)), listing=True, private=True),
    Command("artist_timeline", artist_timeline, (_ARTIST,), hidden=True),
    Command(
        "flag_topic",
        flag_topic,
        (_SONG, Arg("topic", ArgKind.STATE, required=True), Arg("better", ArgKind.STATE)),
        hidden=True,
    ),
)
