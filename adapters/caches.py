"""Where numba, matplotlib and the encoder keep their caches."""

import os
from collections.abc import Callable
from pathlib import Path


def find_room_for_caches(home: Callable[[], Path]) -> None:
    """They use the user's cache folder. A service user often has none, and then they use the home's."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    # os.path's own checks answer False where Path's would raise, as inside another user's folder.
    nearest = next(filter(os.path.exists, (usual, *usual.parents)))
    if os.access(nearest, os.W_OK | os.X_OK) and usual.is_absolute():
        return
    folder = home().absolute() / "cache" / "libraries"
    os.environ["XDG_CACHE_HOME"] = str(folder)
    os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))
