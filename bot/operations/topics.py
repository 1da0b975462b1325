"""An operator's view of the lyric topics, and corrections to them. A running bot shows them at once."""

from bot.core.command import ArgKind
from bot.core.errors import OperatorError, Unanswerable
from bot.core.locale import LANGUAGES, say
from bot.library.library import Library
from bot.library.lyrics import ENGINE, Songbook, read_corrections, songbooks
from bot.library.names import names_of
from bot.operations import training
from bot.operations.evaluate.findings import Table
from storage import corrections
from storage.rows import Work

ANCHORS = 200
LONGEST_NAME = 40
_WORDS_LISTED = 8


def overview(library: Library) -> list[Table]:
    """The topics, then the flagged songs that have not been moved."""
    books = _books(library)
    topics: list[list[str | int | float]] = [
        [
            book.model.topic_id(topic),
            *(book.model.topic_name(topic, lang) for lang in LANGUAGES),
            size,
            " ".join(book.model.topic_words(topic, _WORDS_LISTED)),
        ]
        for book in books
        for topic, size in book.topic_sizes.items()
    ]
    flagged = [
        _flag_row(books, flag, work)
        for flag, work in corrections.open_flags(library.home.log, library.catalogue)
    ]
    tables = [Table("Topics", ["id", *LANGUAGES, "songs", "words"], topics)]
    if flagged:
        columns = ["song", "title", "artist", "topic", "members", "suggested"]
        tables.append(
            Table("Flagged songs", columns, flagged, "Move one with `meguri topics assign SONG TOPIC`.")
        )
    return tables


def rename(library: Library, topic_text: str, name: str, lang: str | None = None) -> str:
    """In one of the bot's languages, or in both. Gives the topic's id."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise OperatorError(f"A topic's name has 1 to {LONGEST_NAME} characters.")
    book, topic = _find_topic(_books(library), topic_text)
    model = book.model
    if (other := model.find_topic(name)) not in (None, topic):
        raise OperatorError(f"“{name}” already means topic {model.topic_id(other or 0)}.")
    names = model.given_names.get(topic, {}) | dict.fromkeys([lang] if lang else LANGUAGES, name)
    with library.catalogue.transaction():
        _anchor(library, book, topic)
        corrections.write(library.catalogue, "topic_name", model.topic_id(topic), names)
    return model.topic_id(topic)


def assign(library: Library, song_text: str, topic_text: str, artist: str | None = None) -> tuple[Work, str]:
    """Gives the song and the topic's id."""
    work = _find_song(library, song_text, artist)
    books = [book for book in _books(library) if book.song_number(work) is not None]
    if not books:
        raise OperatorError(f"“{work.title}” has not been learnt yet. Run `meguri train lyrics` first.")
    book, topic = _find_topic(books, topic_text)
    with library.catalogue.transaction():
        _anchor(library, book, topic)
        corrections.write(library.catalogue, "song_topic", str(work.id), book.model.topic_id(topic))
    return work, book.model.topic_id(topic)


def _books(library: Library) -> list[Songbook]:
    if library.holds_sample():
        training.train(library, ENGINE)
    try:
        return songbooks(library, library.load(ENGINE))
    except Unanswerable as reason:
        raise OperatorError(say("en", reason.key, **reason.values)) from None


def _flag_row(books: list[Songbook], flag: corrections.Flag, work: Work) -> list[str | int | float]:
    """By today's ids: retraining may have renumbered the topics since the flag."""
    topic_id, suggested = flag.topic, flag.suggestions
    for book in books:
        if (song := book.song_number(work)) is not None and (topic := book.topic_of(song)) is not None:
            found = (book.model.find_topic(name) for name in flag.suggestions)
            topic_id = book.model.topic_id(topic)
            suggested = [book.model.topic_id(other) for other in found if other is not None]
    return [f"#{work.id}", work.title, work.creator, topic_id, flag.members, " ".join(suggested)]


def _find_topic(books: list[Songbook], text: str) -> tuple[Songbook, int]:
    numbered = [(book, book.model.find_topic(text)) for book in books]
    found = [(book, topic) for book, topic in numbered if topic is not None and topic in book.topic_sizes]
    if len(found) > 1:
        ids = " or ".join(book.model.topic_id(topic) for book, topic in found)
        raise OperatorError(f"Several topics are called “{text}”. Give an id: {ids}.")
    if not found:
        langs = " or ".join(book.model.lang for book in books)
        raise OperatorError(f"There is no topic “{text}” for songs in {langs}. See `meguri topics list`.")
    return found[0]


def _find_song(library: Library, text: str, artist: str | None) -> Work:
    found = [song for song in names_of(library, ArgKind.SONG).find(text) if artist in (None, song.creator)]
    if len(found) > 1:
        choices = ", ".join(f"#{song.work} ({song.creator})" for song in found[:20])
        raise OperatorError(f"Several songs match “{text}”. Give one of: {choices}.")
    if not found or (work := library.catalogue.work(found[0].work or 0)) is None:
        raise OperatorError(f"There is no song “{text}”" + (f" by {artist}." if artist else "."))
    return work


def _anchor(library: Library, book: Songbook, topic: int) -> None:
    """Notes the topic's leading songs, so that the id keeps its meaning in every later model."""
    model = book.model
    if topic not in read_corrections(library.catalogue, model.lang).valid_for(model.songs).anchors:
        # A name left by an earlier catalogue's topic of this id must not come back to life.
        corrections.write(library.catalogue, "topic_name", model.topic_id(topic), {})
    songs = model.ranked_songs[topic]
    ids = model.songs.ids[songs[book.alive[songs]][:ANCHORS]].tolist()
    corrections.write(library.catalogue, "topic_songs", model.topic_id(topic), ids)
