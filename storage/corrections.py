"""An operator's corrections to lyric topics, and members' reports of wrong ones."""

import json
from typing import Any, Literal, NamedTuple

from storage.catalogue import Catalogue
from storage.log import Log
from storage.rows import Work

# A topic's name in each language; the songs that say which topic was meant; a song's topic; a book's notes.
CorrectionKind = Literal["topic_name", "topic_songs", "song_topic", "book_notes"]

REVISION = "corrections"


class Flag(NamedTuple):
    work: int
    topic: str
    members: int
    suggestions: list[str]  # names of topics that they would rather it had


def read(catalogue: Catalogue, kind: CorrectionKind) -> dict[str, Any]:
    rows = catalogue.query("SELECT subject, value FROM corrections WHERE kind = ?", [kind])
    return {subject: json.loads(value) for subject, value in rows}


def write(catalogue: Catalogue, kind: CorrectionKind, subject: str, value: object) -> None:
    with catalogue.transaction() as connection:
        connection.execute("REPLACE INTO corrections VALUES (?, ?, ?)", [kind, subject, json.dumps(value)])
        catalogue.mark_changed(REVISION)


def flags(log: Log) -> list[Flag]:
    """Most reported first. They are rows of the log, so erasing a member erases that member's flags."""
    sql = """SELECT json_extract(args, '$.work'), json_extract(args, '$.topic'), count(DISTINCT user),
            json_group_array(DISTINCT json_extract(args, '$.better'))
        FROM interactions WHERE command = 'flag_topic' AND status = 'ok' GROUP BY 1, 2 ORDER BY 3 DESC, 1"""
    return [
        Flag(work, topic, members, sorted(filter(None, json.loads(better))))
        for work, topic, members, better in log.query(sql)
    ]


def open_flags(log: Log, catalogue: Catalogue) -> list[tuple[Flag, Work]]:
    """Those whose song remains, and has not been moved out of the topic complained of."""
    reported, moved = flags(log), read(catalogue, "song_topic")
    songs = catalogue.works_by_id(flag.work for flag in reported)
    return [
        (flag, songs[flag.work])
        for flag in reported
        if flag.work in songs and moved.get(str(flag.work), flag.topic) == flag.topic
    ]
