"""The one folder that holds all state."""

import contextlib
import functools
import hmac
import secrets
import sqlite3
import tempfile
from pathlib import Path
from typing import cast

from storage.catalogue import Catalogue
from storage.database import Store, has_content
from storage.errors import DamagedStore, StorageError
from storage.log import Log
from storage.models import ModelFiles
from storage.state import State

KEY = "pseudonym.key"
DATABASES: dict[str, type[Store]] = {"catalogue.db": Catalogue, "log.db": Log, "state.db": State}
FILES = (*DATABASES, KEY)
_KEY_BYTES = 32


def unusable(folder: Path, error: OSError) -> StorageError:
    cause = "It is not a folder" if isinstance(error, FileExistsError) else error.strerror
    return StorageError(f"Cannot use {folder}: {cause}. Set MEGURI_HOME to a folder that you can write to.")


class Home:
    """A database that is damaged or lost raises when it is asked for, so that the others stay usable."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key_path = folder / KEY
        self.cache = folder / "cache"
        self.models = ModelFiles(folder / "models", checks=self.cache)
        self._stores: dict[str, Store] = {}
        self._losses: dict[str, str] = {}
        try:
            # A home's files are made in this order, so each shows that those before it were there.
            made = [*(has_content(folder / name) for name in DATABASES), self.key_path.exists()]
            made.append(any(self.models.folder.glob("*.npz")))
            for number, (name, kind) in enumerate(DATABASES.items(), 1):
                try:
                    self._stores[name] = kind(folder / name, existed=kind is not State and any(made[number:]))
                except DamagedStore as error:
                    self._losses[name] = str(error)
        except OSError as error:
            raise unusable(folder, error) from error

    def store(self, name: str) -> Store:
        if name in self._losses:
            raise DamagedStore(self._losses[name])
        return self._stores[name]

    @property
    def catalogue(self) -> Catalogue:
        return cast(Catalogue, self.store("catalogue.db"))

    @property
    def log(self) -> Log:
        return cast(Log, self.store("log.db"))

    @property
    def state(self) -> State:
        return cast(State, self.store("state.db"))

    @property
    def stores(self) -> tuple[Store, ...]:
        """Those that could be opened."""
        return tuple(self._stores.values())

    def problem(self, name: str) -> str | None:
        """What is wrong with one of `FILES`, which is read whole, and how to mend it."""
        return self._key_problem() if name == KEY else self._losses.get(name) or self._stores[name].problem()

    def require_all(self) -> None:
        """A bot needs every file, and must not start without one."""
        for name in DATABASES:
            self.store(name)
        self.pseudonym()

    def pseudonym(self, *identity: str) -> str:
        """Stable for this home, and of no use to anyone who lacks its key."""
        return hmac.digest(self._key, "\0".join(identity).encode(errors="replace"), "sha256")[:10].hex()

    def member(self, platform: str, member: str) -> str:
        # The letter keeps a spreadsheet from reading it as a number.
        return "u" + self.pseudonym("member", platform, member)

    def mark(self, user: str) -> str:
        """Stands for a member among those who have seen the notice or opted out."""
        return self.pseudonym("mark", user)

    def channel(self, platform: str, channel: str) -> str:
        return self.pseudonym("channel", platform, channel)

    def workspace(self, platform: str, workspace: str) -> str:
        return "w" + self.pseudonym("workspace", platform, workspace) if workspace else ""

    @functools.cached_property
    def _key(self) -> bytes:
        if not self.key_path.exists() and not self._key_problem():
            with tempfile.NamedTemporaryFile(dir=self.folder, buffering=0) as draft:
                draft.write(secrets.token_bytes(_KEY_BYTES))
                try:
                    self.key_path.hardlink_to(draft.name)
                except FileExistsError:  # another process got there first
                    return self.key_path.read_bytes()
        if problem := self._key_problem():
            raise StorageError(problem)
        return self.key_path.read_bytes()

    def _key_problem(self) -> str | None:
        remedy = f"Put it back from a backup, or run `meguri repair {KEY}` to start a new key and log."
        if self.key_path.exists():
            is_whole = self.key_path.stat().st_size == _KEY_BYTES
            return None if is_whole else f"{self.key_path} is damaged. {remedy}"
        with contextlib.suppress(DamagedStore, sqlite3.DatabaseError):  # the log's own fault is told apart
            if self.log.query("SELECT 1 FROM interactions UNION ALL SELECT 1 FROM members").fetchone():
                return f"{self.key_path} is missing, and the log needs it. {remedy}"
        return None

    def close(self) -> None:
        for store in self.stores:
            store.close()
