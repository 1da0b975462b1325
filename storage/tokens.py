"""The token cache: each analysed text as numbers, by the text's hash. It can be deleted at any time."""

from collections.abc import Iterable, Sequence

from storage.database import Store

_VERSION_1 = (
    "CREATE TABLE types (id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE)",
    "CREATE TABLE texts (hash BLOB NOT NULL UNIQUE, type_ids BLOB NOT NULL)",
)


class TokenCache(Store):
    MIGRATIONS = (_VERSION_1,)
    REMEDY = "Delete it: training makes it again."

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

    def get(self, text_hash: bytes) -> bytes | None:
        row = self.query("SELECT type_ids FROM texts WHERE hash = ?", [text_hash]).fetchone()
        return row[0] if row else None

    def put(self, texts: Iterable[tuple[bytes, bytes]]) -> None:
        with self.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts)
