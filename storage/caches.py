"""What was worked out from catalogue texts, by each text's hash. These files can be deleted at any time."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from storage.database import Store


class _ByHash(Store):
    TABLE: ClassVar[str]  # of two columns: the hash, and the bytes kept under it
    REMEDY = "Delete it: training makes it again."

    def get(self, text_hash: bytes) -> bytes | None:
        row = self.query(f"SELECT * FROM {self.TABLE} WHERE hash = ?", [text_hash]).fetchone()
        return row[1] if row else None

    def put(self, rows: Iterable[tuple[bytes, bytes]]) -> None:
        with self.transaction() as connection:
            connection.executemany(f"INSERT OR IGNORE INTO {self.TABLE} VALUES (?, ?)", rows)


class VectorCache(_ByHash):
    """The encoder's vector of each text."""

    TABLE = "vectors"
    MIGRATIONS = (("CREATE TABLE vectors (hash BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)",),)


class TokenCache(_ByHash):
    """Each analysed text, as the numbers of its tokens' types."""

    TABLE = "texts"
    MIGRATIONS = (
        (
            "CREATE TABLE types (id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE)",
            "CREATE TABLE texts (hash BLOB NOT NULL UNIQUE, type_ids BLOB NOT NULL)",
        ),
    )

    def types(self) -> list[str]:
        """Type n is at place n."""
        return [token for (token,) in self.query("SELECT token FROM types ORDER BY id")]

    def number(self, tokens: Sequence[str]) -> list[int]:
        with self.transaction() as connection:
            numbers = {token: number for number, token in enumerate(self.types())}
            known = len(numbers)
            wanted = [numbers.setdefault(token, len(numbers)) for token in tokens]
            connection.executemany("INSERT INTO types (token, id) VALUES (?, ?)", [*numbers.items()][known:])
        return wanted
