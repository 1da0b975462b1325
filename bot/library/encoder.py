"""The sentence encoder: fetched and converted once, and kept beside the hub's cache, outside any home."""

import functools
import hashlib
import os
import tempfile
from pathlib import Path

from bot.core.errors import OperatorError
from engines.encoder import SOURCE_FILES, Encoder, UnsupportedModel, convert

NO_ENCODER = "none"

_LAYOUT = 1  # raise it when `convert` writes something else


class EncoderUnavailable(OperatorError):
    """The encoder could not be fetched or converted. Work can go on with words alone."""


def load_encoder(name: str, download: bool = False) -> Encoder | None:
    """The encoder named by a hub id or a folder; None for "none", or where it has not been prepared.

    With `download` it is prepared if need be, or `EncoderUnavailable` says why it cannot be.
    Without, the network is never touched and nothing is written.
    """
    if name.lower() == NO_ENCODER:
        return None
    folder = _converted_folder(name)
    if not folder.is_dir():
        if not download:
            return None
        _prepare(name, folder)
    return _open(folder, name)


@functools.cache
def _open(folder: Path, name: str) -> Encoder:
    return Encoder(folder, name)


def _converted_folder(name: str) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    source = Path(name).expanduser()
    weights = source / "model.safetensors"
    identity = f"{source.resolve()} {weights.stat().st_mtime_ns}" if _exists(weights) else name
    digest = hashlib.sha256(f"{_LAYOUT} {identity}".encode()).hexdigest()[:12]
    return Path(HF_ASSETS_CACHE) / "meguri" / f"{source.name}-{digest}"


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - Path.exists raises in a working folder that cannot be read


def _prepare(name: str, folder: Path) -> None:
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / ".lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if folder.is_dir():  # another process was first
                return
            draft = Path(scratch, "draft")
            draft.mkdir()
            convert(_source(name), draft)
            draft.rename(folder)
    except (OSError, UnsupportedModel) as error:
        raise EncoderUnavailable(f"The encoder {name} cannot be used: {error}.") from error


def _source(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if _exists(folder := Path(name).expanduser()):
        return folder
    try:
        return Path(snapshot_download(name, allow_patterns=list(SOURCE_FILES)))
    except Exception as error:  # the hub's client lets its transports' own errors through
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EncoderUnavailable(
            f"The encoder {name} is not a folder and could not be fetched: {reason}"
        ) from error
