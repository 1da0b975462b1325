"""The one folder that holds all state."""

import functools
import hmac
import secrets
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from storage.catalogue import Catalogue
from storage.database import Store
from storage.errors import StorageError
from storage.log import Log
from storage.models import ModelFiles
from storage.state import State

_KEY_BYTES = 32


def unusable(folder: Path, error: OSError) -> StorageError:
    cause = "It is not a folder" if isinstance(error, FileExistsError) else error.strerror
    return StorageError(f"Cannot use {folder}: {cause}. Set MEGURI_HOME to a folder that you can write to.")


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key_path = folder / "pseudonym.key"
        self.cache = folder / "cache"
        self.models = ModelFiles(folder / "models")
        try:
            self.catalogue = Catalogue(folder / "catalogue.db")
            self.log = Log(folder / "log.db")
            self.state = State(folder / "state.db")
        except OSError as error:
            raise unusable(folder, error) from error

    @property
    def stores(self) -> tuple[Store, ...]:
        return self.catalogue, self.log, self.state

    def pseudonym(self, *identity: str) -> str:
        """Stable for this home, and of no use to anyone who lacks its key."""
        return hmac.digest(self._key, "\0".join(identity).encode(errors="replace"), "sha256")[:10].hex()

    def member(self, platform: str, member: str) -> str:
        # The letter keeps a spreadsheet from reading it as a number.
        return "u" + self.pseudonym("member", platform, member)

    def mark(self, user: str) -> str:
        """Stands for a member among those who have seen the notice or opted out."""
        return self.pseudonym("mark", user)

    def workspace(self, platform: str, workspace: str) -> str:
        return "w" + self.pseudonym("workspace", platform, workspace) if workspace else ""

    @functools.cached_property
    def _key(self) -> bytes:
        if not self.key_path.exists() and not self.key_problem():
            with tempfile.NamedTemporaryFile(dir=self.folder, buffering=0) as draft:
                draft.write(secrets.token_bytes(_KEY_BYTES))
                try:
                    self.key_path.hardlink_to(draft.name)
                except FileExistsError:  # another process got there first
                    return self.key_path.read_bytes()
        if problem := self.key_problem():
            raise StorageError(problem)
        return self.key_path.read_bytes()

    def key_problem(self) -> str | None:
        if self.key_path.exists() and self.key_path.stat().st_size != _KEY_BYTES:
            return f"{self.key_path} is damaged. Restore it from a backup."
        if self.log.holds_older_than(datetime.max.replace(tzinfo=UTC)) and not self.key_path.exists():
            return f"{self.key_path} is missing, and the log needs it. Restore it from a backup."
        return None

    def close(self) -> None:
        for store in self.stores:
            store.close()
