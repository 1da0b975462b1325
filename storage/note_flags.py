"""Members' reports of wrong content notes."""

from typing import NamedTuple

from storage.log import Log


class NoteFlag(NamedTuple):
    work: int
    note: str
    fault: str  # "wrong" or "missing"
    members: int


def note_flags(log: Log) -> list[NoteFlag]:
    """Most reported first. They are rows of the log, so erasing a member erases that member's flags."""
    sql = """SELECT json_extract(args, '$.work') AS work, json_extract(args, '$.note'),
            json_extract(args, '$.fault'), count(DISTINCT user)
        FROM interactions WHERE command = 'flag_note' AND status = 'ok' AND work IS NOT NULL
        GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2"""
    return list(map(NoteFlag._make, log.query(sql)))
