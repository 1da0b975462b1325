"""The catalogue's schema, and every way of reading it."""

import json
import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from storage.database import Store
from storage.identifiers import isbn13
from storage.rows import SAMPLE_SOURCE, Alias, Heading, Kind, Pair, SemanticClass, Sense, Work, WorkKind

_VERSION_1 = (
    # `details` is a JSON object of the row's other fields. Texts stand apart so that scans stay quick.
    # `origin` is the path that was imported, which tells apart files of one name.
    """CREATE TABLE works (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        lang TEXT NOT NULL,
        external_id TEXT,
        source TEXT NOT NULL,
        title TEXT NOT NULL,
        creator TEXT NOT NULL,
        details TEXT NOT NULL,
        text_hash BLOB NOT NULL,
        origin TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE UNIQUE INDEX works_by_key ON works (external_id, kind, lang) WHERE external_id IS NOT NULL",
    "CREATE INDEX works_by_kind ON works (kind, lang)",
    "CREATE INDEX works_by_source ON works (source, kind, text_hash, title, creator)",
    "CREATE TABLE texts (id INTEGER PRIMARY KEY REFERENCES works (id), text TEXT NOT NULL)",
    # `kind` is parallel or dictionary.
    """CREATE TABLE pairs (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        left_lang TEXT NOT NULL,
        right_lang TEXT NOT NULL,
        left_text TEXT NOT NULL,
        right_text TEXT NOT NULL,
        source TEXT NOT NULL,
        UNIQUE (kind, left_lang, right_lang, left_text, right_text)
    )""",
    """CREATE TABLE senses (
        word TEXT NOT NULL, class TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (word, class)
    ) WITHOUT ROWID""",
    """CREATE TABLE classes (
        id TEXT PRIMARY KEY, parent TEXT NOT NULL, label TEXT NOT NULL, source TEXT NOT NULL
    ) WITHOUT ROWID""",
    """CREATE TABLE aliases (
        name TEXT NOT NULL, alias TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (name, alias)
    ) WITHOUT ROWID""",
    # What an operator set by hand, such as a topic's name. `value` is JSON.
    """CREATE TABLE corrections (
        kind TEXT NOT NULL, subject TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, subject)
    ) WITHOUT ROWID""",
    # A kind's revision changes with its rows, which tells models and running bots that they are behind.
    "CREATE TABLE revisions (kind TEXT PRIMARY KEY, revision TEXT NOT NULL) WITHOUT ROWID",
)


def _fill_in_isbns(connection: sqlite3.Connection) -> None:
    """Format 1 kept an ISBN only as the id, and as it was typed."""
    connection.create_function("isbn13", 1, isbn13)
    connection.execute(
        "UPDATE works SET isbn = isbn13(external_id) WHERE external_id != '' AND kind IN ('books', 'novels')"
    )


_VERSION_2 = (
    # The clock rises with each change, and `changed` is its time when the work was last written.
    "CREATE TABLE clock (now INTEGER NOT NULL)",
    "INSERT INTO clock VALUES (0)",
    "ALTER TABLE works ADD COLUMN changed INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE works ADD COLUMN isbn TEXT NOT NULL DEFAULT ''",
    _fill_in_isbns,
    "CREATE INDEX works_by_isbn ON works (isbn) WHERE isbn != ''",
    "DROP INDEX works_by_source",
    "CREATE INDEX works_by_name ON works (creator, title, text_hash)",
    "CREATE INDEX works_by_origin ON works (origin)",
    # Other files that list a work. It stays in the catalogue until it has left them all.
    """CREATE TABLE copies (
        work INTEGER NOT NULL, origin TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (work, origin)
    ) WITHOUT ROWID""",
    # What no import may bring back. `kind` is empty for every kind, and `marks` is a JSON list.
    """CREATE TABLE takedowns (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        scope TEXT NOT NULL,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        marks TEXT NOT NULL,
        day TEXT NOT NULL DEFAULT (date())
    )""",
)

_COLUMNS = "id, kind, lang, external_id, source, title, creator, isbn, details"
_WORKS = f"SELECT {_COLUMNS}, text FROM works JOIN texts USING (id)"
_BY_CONTENT = "creator, title, text_hash, external_id, details"


class Holding(NamedTuple):
    """How many rows of a kind and language came from one source."""

    kind: Kind
    lang: str
    source: str
    rows: int


def _work(row: tuple[Any, ...]) -> Work:
    number, kind, lang, external_id, source, title, creator, isbn, details, text = row
    rest: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in json.loads(details).items()
    }
    return Work(kind, lang, title, text, creator, number, external_id, source, isbn=isbn, **rest)


class Catalogue(Store):
    MIGRATIONS = (_VERSION_1, _VERSION_2)
    PAGE_BYTES = 16384  # texts fill large pages better, and are written a tenth sooner

    def work(self, work_id: int) -> Work | None:
        row = self.query(f"{_WORKS} WHERE id = ?", [int(work_id)]).fetchone()
        return _work(row) if row else None

    def works_by_id(self, ids: Iterable[int]) -> dict[int, Work]:
        """Those of the works that are still there."""
        listed = json.dumps([int(number) for number in ids])
        rows = self.query(f"{_WORKS} WHERE id IN (SELECT value FROM json_each(?))", [listed])
        return {row[0]: _work(row) for row in rows}

    def works(self, kind: WorkKind, lang: str) -> Iterator[Work]:
        """By creator, title and text, so that the order of imports does not change a model."""
        sql = f"SELECT {_COLUMNS} FROM works WHERE kind = ? AND lang = ? ORDER BY {_BY_CONTENT}"
        for row in self.query(sql, [kind, lang]):  # the texts stay out of the sort
            yield _work(row + self.query("SELECT text FROM texts WHERE id = ?", row[:1]).fetchone())

    def works_from(self, source: str, kind: Kind | None = None) -> Iterator[Work]:
        return map(_work, self.query(f"{_WORKS} WHERE source = ? AND coalesce(kind = ?, 1)", [source, kind]))

    def identified(self, typed: str, kind: WorkKind | None = None) -> list[int]:
        """The works that a `#number`, an imported id or an ISBN names, in any width, case or hyphenation."""
        typed = typed.strip()
        narrow = unicodedata.normalize("NFKC", typed)
        number = int(narrow[1:]) if re.fullmatch(r"#[0-9]{1,18}", narrow) else None
        sql = """SELECT id FROM works WHERE coalesce(kind = ?, 1)
            AND (id = ? OR (isbn = ? AND isbn != '') OR external_id IN (?, ?, ?, ?)) ORDER BY id"""
        values = [kind, number, isbn13(typed), typed, narrow, narrow.lower(), narrow.upper()]
        return [found for (found,) in self.query(sql, values)]

    def outlines(self, kind: WorkKind) -> Iterator[Work]:
        """Every work without its text."""
        return map(_work, self.query(f"SELECT {_COLUMNS}, '' FROM works WHERE kind = ? ORDER BY id", [kind]))

    def headings(self, kind: WorkKind) -> list[Heading]:
        sql = "SELECT id, lang, title, creator, external_id FROM works WHERE kind = ? ORDER BY id"
        return list(map(Heading._make, self.query(sql, [kind])))

    def titles(self, kind: WorkKind) -> Iterator[tuple[str, int, str]]:
        """Each work's title, number and creator."""
        return self.query("SELECT title, id, creator FROM works WHERE kind = ? ORDER BY id", [kind])

    def ids(self, kind: WorkKind) -> list[int]:
        return [number for (number,) in self.query("SELECT id FROM works WHERE kind = ?", [kind])]

    def detail(self, kind: WorkKind, field: str) -> list[tuple[int, str]]:
        """Every value that the works have in one field, a list's entries one by one."""
        sql = """SELECT works.id, entry.value FROM works, json_each(works.details, ?) AS entry
            WHERE kind = ? ORDER BY works.id"""
        return self.query(sql, [f"$.{field}", kind]).fetchall()

    def creator_counts(self, kind: WorkKind) -> Counter[str]:
        """How many works each has, those with the most first."""
        sql = """SELECT creator, count(*) FROM works WHERE kind = ? AND creator != ''
            GROUP BY 1 ORDER BY 2 DESC, 1"""
        return Counter(dict(self.query(sql, [kind])))

    def creators(self, kind: WorkKind) -> list[str]:
        """Those with the most works first."""
        return list(self.creator_counts(kind))

    def readings(self, kind: WorkKind, of_creators: bool) -> list[Alias]:
        name, field = ("creator", "creator_reading") if of_creators else ("title", "reading")
        sql = f"""SELECT DISTINCT {name}, json_extract(details, '$.{field}') AS reading FROM works
            WHERE kind = ? AND instr(details, 'reading') AND reading != ''"""
        return list(map(Alias._make, self.query(sql, [kind])))

    def tags(self) -> list[str]:
        """The novels' tags, commonest first."""
        sql = """SELECT tag.value FROM works, json_each(works.details, '$.tags') AS tag
            WHERE kind = 'novels' GROUP BY 1 ORDER BY count(*) DESC, 1"""
        return [tag for (tag,) in self.query(sql)]

    def languages(self, kind: WorkKind) -> list[str]:
        """Commonest first."""
        sql = "SELECT lang FROM works WHERE kind = ? GROUP BY lang ORDER BY count(*) DESC, lang"
        return [lang for (lang,) in self.query(sql, [kind])]

    def pairs(self, kind: Kind) -> Iterator[Pair]:
        """The sentence pairs (`parallel`) or the entries of the `dictionary`."""
        sql = "SELECT left_lang, right_lang, left_text, right_text FROM pairs WHERE kind = ? ORDER BY id"
        return map(Pair._make, self.query(sql, [kind]))

    def senses(self) -> Iterator[Sense]:
        return map(Sense._make, self.query("SELECT word, class FROM senses ORDER BY 1, 2"))

    def classes(self) -> Iterator[SemanticClass]:
        return map(SemanticClass._make, self.query("SELECT id, parent, label FROM classes ORDER BY 1"))

    def aliases(self) -> Iterator[Alias]:
        return map(Alias._make, self.query("SELECT name, alias FROM aliases ORDER BY 1, 2"))

    def holdings(self) -> list[Holding]:
        sql = """SELECT kind, lang, source, count(*) FROM works GROUP BY 1, 2, 3
            UNION ALL SELECT kind, left_lang || '-' || right_lang, source, count(*)
                FROM pairs GROUP BY 1, 2, 3
            UNION ALL SELECT 'thesaurus', '', source, count(*) FROM senses GROUP BY 3
            UNION ALL SELECT 'thesaurus', '', source, count(*) FROM classes GROUP BY 3
            UNION ALL SELECT 'aliases', '', source, count(*) FROM aliases GROUP BY 3"""
        return list(map(Holding._make, self.query(sql)))

    def holds(self, kind: Kind) -> bool:
        sql = "SELECT 1 FROM works WHERE kind = ?1 UNION ALL SELECT 1 FROM pairs WHERE kind = ?1 LIMIT 1"
        return self.query(sql, [kind]).fetchone() is not None

    def holds_sample(self) -> bool:
        """The sample never stands beside other works."""
        return bool(self.query("SELECT source FROM works LIMIT 1").fetchone() == (SAMPLE_SOURCE,))

    def revisions(self) -> dict[str, str]:
        """By kind; a kind that was never written is absent."""
        return dict(self.query("SELECT kind, revision FROM revisions"))

    def clock(self) -> int:
        """Rises with each change to the catalogue."""
        return int(self.query("SELECT now FROM clock").fetchone()[0])

    def changed_since(self, kind: WorkKind, clock: int) -> list[int]:
        """The works added or edited since the clock read so, in ascending order."""
        sql = "SELECT id FROM works WHERE kind = ? AND changed > ? ORDER BY id"
        return [number for (number,) in self.query(sql, [kind, clock])]

    def mark_changed(self, kind: str) -> None:
        """Call it inside the transaction that changes the kind's rows."""
        with self.transaction() as connection:
            connection.execute("REPLACE INTO revisions VALUES (?, lower(hex(randomblob(8))))", [kind])
            connection.execute("UPDATE clock SET now = now + 1")
