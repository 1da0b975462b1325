"""Model files: one checksummed archive of arrays and JSON for each engine."""

import contextlib
import json
import os
import time
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from storage.errors import DamagedModel

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]

_ABANDONED_SECONDS = 600


class ModelFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.npz"

    def stamp(self, name: str) -> tuple[int, int, int] | None:
        """Changes whenever the file does; None where there is none."""
        try:
            status = self.path(name).stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def write(
        self, name: str, manifest: Mapping[str, Any], structure: Any, arrays: Arrays, compressed: bool = False
    ) -> None:
        """Readers see the old model or the new one, whenever this is interrupted."""

        def entry(member: str) -> zipfile.ZipInfo:
            undated = zipfile.ZipInfo(member)  # so that equal models are equal files
            undated.compress_type = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
            return undated

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.folder / f"{name}.{os.getpid()}.draft"
        try:
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    archive.writestr(entry("manifest.json"), json.dumps(manifest))
                    archive.writestr(entry("model.json"), json.dumps(structure))
                    for key, array in arrays.items():
                        with archive.open(entry(f"{key}.npy"), "w", force_zip64=True) as member:
                            np.save(member, array, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path(name))
        finally:
            draft.unlink(missing_ok=True)
        for other in self.folder.glob(f"{name}.*.draft"):
            with contextlib.suppress(
                FileNotFoundError
            ):  # a recent one may be another process's, half written
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()

    def read(self, name: str) -> tuple[dict[str, Any], Any, Arrays]:
        def read_all(archive: zipfile.ZipFile) -> tuple[dict[str, Any], Any, Arrays]:
            members = [member for member in archive.namelist() if member.endswith(".npy")]
            arrays = {member[:-4]: np.lib.format.read_array(archive.open(member)) for member in members}
            return json.loads(archive.read("manifest.json")), json.loads(archive.read("model.json")), arrays

        return self._open(name, read_all)

    def manifest(self, name: str) -> dict[str, Any]:
        """The manifest of a file whose every checksum holds."""

        def verified(archive: zipfile.ZipFile) -> dict[str, Any]:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            return dict(json.loads(archive.read("manifest.json")))

        return self._open(name, verified)

    def remove(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)

    def _open(self, name: str, read: Callable[[zipfile.ZipFile], T]) -> T:
        try:
            with zipfile.ZipFile(self.path(name)) as archive:
                return read(archive)
        except Exception as error:  # a flipped bit can surface as almost any error
            raise DamagedModel(f"The {name} model is damaged. Run `meguri train {name}`.") from error
