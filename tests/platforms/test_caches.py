import os
import subprocess
import sys

import pytest

from adapters.caches import find_room_for_caches


@pytest.fixture
def environment(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / "user"), "PATH": os.environ["PATH"]})
    return os.environ


def test_a_user_who_can_write_a_cache_keeps_it(environment, tmp_path):
    find_room_for_caches(lambda: tmp_path / "home")
    assert "XDG_CACHE_HOME" not in environment and "MPLCONFIGDIR" not in environment


def test_without_one_every_library_writes_inside_the_home(environment, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # the tests may run as root, who can write anywhere
    find_room_for_caches(lambda: tmp_path / "home")
    script = """
import matplotlib
from huggingface_hub import constants
from numba.misc.appdirs import AppDirs
print(matplotlib.get_cachedir(), constants.HF_HUB_CACHE, constants.HF_ASSETS_CACHE, sep="\\n")
print(AppDirs("numba").user_cache_dir)
"""
    folders = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()
    if sys.platform != "linux":  # elsewhere numba does not follow XDG_CACHE_HOME
        folders.pop()
    assert all(folder.startswith(str(tmp_path / "home" / "cache")) for folder in folders) and folders
