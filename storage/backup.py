"""A whole home in one zip file, taken while the bot runs."""

import contextlib
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from storage.errors import StorageError
from storage.home import Home, unusable

_DATABASES = ("catalogue.db", "log.db", "state.db")


def back_up(home: Home, target: Path) -> None:
    """The cache is left out. The file holds the pseudonym key, so it is readable by its owner alone."""
    if not target.parent.is_dir():
        raise StorageError(f"There is no folder {target.parent}.")
    if problem := _problem(home):
        raise StorageError(f"No backup was made, as it could not be restored. {problem}")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".meguri-") as scratch:
        draft = Path(scratch) / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # Models go first: one that is older than the catalogue is merely stale.
            for model in sorted(home.models.folder.glob("*.npz")):
                archive.write(model, f"models/{model.name}", zipfile.ZIP_STORED)
            for store in home.stores:
                store.copy_to(copy := Path(scratch) / store.path.name)
                archive.write(copy, copy.name)
                copy.unlink()
            if home.key_path.exists():
                archive.write(home.key_path, home.key_path.name)
        draft.replace(target)


def restore(source: Path, folder: Path) -> None:
    """Into a folder that is new or empty, so that nothing is ever overwritten."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unusable(folder, error) from error
    if any(folder.iterdir()):
        raise StorageError(f"{folder} is not empty. Move it aside, or set MEGURI_HOME to a new folder.")
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restoring-") as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                if not set(_DATABASES) <= set(archive.namelist()):
                    raise zipfile.BadZipFile("its databases are missing")
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise StorageError(f"{source} is not a sound meguri backup: {error}.") from error
        with contextlib.closing(Home(Path(scratch))) as home:
            if _problem(home):
                raise StorageError(f"{source} holds a damaged database or key. Try an earlier backup.")
        for path in Path(scratch).iterdir():
            path.chmod(0o700 if path.is_dir() else 0o600)
            shutil.move(path, folder)


def _problem(home: Home) -> str | None:
    return home.key_problem() or next(filter(None, (store.problem() for store in home.stores)), None)
