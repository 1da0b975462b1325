"""Model files: for each engine, one checksummed archive of JSON and arrays, which are mapped and not read."""

import contextlib
import functools
import json
import math
import mmap
import os
import struct
import time
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from storage.errors import DamagedModel

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]

_ABANDONED_SECONDS = 600
_ALIGNMENT = 64  # of each array's data, as numpy's own files have it
_LOCAL_HEADER = struct.Struct("<26xHH")  # before a zip member: the lengths of its name and its extra fields
_ZIP64_FIELD = 20  # bytes
_PADDING_FIELD = struct.Struct("<HH")  # an extra field's id and length
_PADDING_ID = 0xD935  # the one that other aligners of zip files use


class ModelFiles:
    def __init__(self, folder: Path, checks: Path | None = None) -> None:
        """The folder `checks` notes which files were found whole, so that each is read through only once."""
        self.folder = folder
        self._checks = checks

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
                        aligned = _aligned(entry(f"{key}.npy"), file.tell())
                        with archive.open(aligned, "w", force_zip64=True) as member:
                            np.save(member, array, allow_pickle=False)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path(name))
        finally:
            draft.unlink(missing_ok=True)
        for other in self.folder.glob(f"{name}.*.draft"):
            # A recent one may be another process's, half written.
            with contextlib.suppress(FileNotFoundError):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()

    def read(self, name: str) -> tuple[dict[str, Any], Any, Arrays]:
        """The manifest, structure and arrays of a file whose every checksum holds."""

        def read_all(archive: zipfile.ZipFile, file: IO[bytes]) -> tuple[dict[str, Any], Any, Arrays]:
            self._verify_once(name, archive, file)
            # Copy-on-write, since numba would compile each kernel again for read-only arrays.
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            members = (member for member in archive.infolist() if member.filename.endswith(".npy"))
            arrays = {member.filename[:-4]: _array(archive, member, mapped) for member in members}
            return json.loads(archive.read("manifest.json")), json.loads(archive.read("model.json")), arrays

        return self._open(name, read_all)

    def manifest(self, name: str) -> dict[str, Any]:
        """Quickly, with the rest of the file unchecked."""
        return self._open(name, lambda archive, file: dict(json.loads(archive.read("manifest.json"))))

    def verify(self, name: str) -> None:
        """Reads the file through, whatever was noted of it."""
        if self._checks:
            (self._checks / f"{name}.checked").unlink(missing_ok=True)
        self._open(name, functools.partial(self._verify_once, name))

    def remove(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)

    def _verify_once(self, name: str, archive: zipfile.ZipFile, file: IO[bytes]) -> None:
        status = os.fstat(file.fileno())
        identity = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}".encode()
        note = self._checks and self._checks / f"{name}.checked"
        if note and note.is_file() and note.read_bytes() == identity:
            return
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(damaged)
        if note:
            with contextlib.suppress(OSError):  # it is only read through again
                note.write_bytes(identity)

    def _open(self, name: str, read: Callable[[zipfile.ZipFile, IO[bytes]], T]) -> T:
        try:
            with self.path(name).open("rb") as file, zipfile.ZipFile(file) as archive:
                return read(archive, file)
        except Exception as error:  # a flipped bit can surface as almost any error
            raise DamagedModel(f"The {name} model is damaged. Run `meguri train {name}`.") from error


def _aligned(member: zipfile.ZipInfo, position: int) -> zipfile.ZipInfo:
    """The member, padded so that its data starts on a boundary when its header starts at `position`."""
    header = _LOCAL_HEADER.size + len(member.filename) + _PADDING_FIELD.size + _ZIP64_FIELD
    padding = -(position + header) % _ALIGNMENT
    member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    return member


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, mapped: mmap.mmap) -> NDArray[Any]:
    with archive.open(member) as stream:
        if member.compress_type != zipfile.ZIP_STORED:
            return np.lib.format.read_array(stream)
        np.lib.format.read_magic(stream)
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        lengths = _LOCAL_HEADER.unpack_from(mapped, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths) + stream.tell()
    flat = np.frombuffer(mapped, dtype, math.prod(shape), start)
    return flat.reshape(shape, order="F" if by_column else "C")
