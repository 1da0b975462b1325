"""A whole home in one zip file, taken while the bot runs."""

import contextlib
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from storage.database import has_content
from storage.errors import StorageError
from storage.home import DATABASES, FILES, KEY, Home, unusable
from storage.repair import salvage


def back_up(home: Home, target: Path) -> dict[str, str]:
    """Gives the problem of each file that could not be saved whole. The cache is left out.

    The backup holds the pseudonym key, so it is readable by its owner alone.
    """
    if not target.parent.is_dir():
        raise StorageError(f"There is no folder {target.parent}.")
    problems = {name: problem for name in FILES if (problem := home.problem(name))}
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".meguri-") as scratch:
        draft = Path(scratch) / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            # Models go first: one that is older than the catalogue is merely stale.
            for model in sorted(home.models.folder.glob("*.npz")) if "catalogue.db" not in problems else ():
                archive.write(model, f"models/{model.name}", zipfile.ZIP_STORED)
            for name in DATABASES:
                copy = Path(scratch, name)
                if name not in problems:
                    home.store(name).copy_to(copy)
                elif not (has_content(home.folder / name) and salvage(home.folder / name, copy).rows):
                    continue  # left out, so that the restored home knows of the loss
                archive.write(copy, name)
                copy.unlink()
            if home.key_path.exists() and KEY not in problems:
                archive.write(home.key_path, KEY)
        draft.replace(target)
    return problems


def restore(source: Path, folder: Path) -> list[str]:
    """Into a folder that is new or empty, so that nothing is overwritten. Gives the files that it lacks."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unusable(folder, error) from error
    if any(folder.iterdir()):
        raise StorageError(f"{folder} is not empty. Move it aside, or set MEGURI_HOME to a new folder.")
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restoring-") as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                if DATABASES.keys().isdisjoint(names := archive.namelist()):
                    raise zipfile.BadZipFile("its databases are missing")
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise StorageError(f"{source} is not a sound meguri backup: {error}.") from error
        with contextlib.closing(Home(Path(scratch))) as home:
            faulty = [name for name in FILES if home.problem(name)]
            if set(faulty) & set(names):
                raise StorageError(f"{source} holds a damaged database or key. Try an earlier backup.")
        for path in Path(scratch).iterdir():
            path.chmod(0o700 if path.is_dir() else 0o600)
            shutil.move(path, folder)
    return faulty
