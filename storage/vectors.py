"""The vector cache: the encoder's vectors of catalogue texts, by hash. It can be deleted at any time."""

from collections.abc import Iterable

from storage.database import Store

_VERSION_1 = ("CREATE TABLE vectors (hash BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)",)


class VectorCache(Store):
    MIGRATIONS = (_VERSION_1,)
    REMEDY = "Delete it: training makes it again."

    def get(self, text_hash: bytes) -> bytes | None:
        row = self.query("SELECT vector FROM vectors WHERE hash = ?", [text_hash]).fetchone()
        return row[0] if row else None

    def put(self, vectors: Iterable[tuple[bytes, bytes]]) -> None:
        with self.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors)
