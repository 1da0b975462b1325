"""Running and timing the operator's commands."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil


def timed(home: Path, *arguments: object) -> tuple[float, float]:
    """The seconds of one `meguri` command, and the peak megabytes of it and its workers together."""
    command = [sys.executable, "-m", "adapters.cli", *map(str, arguments)]
    environment = os.environ | {"MEGURI_HOME": str(home)}
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL) as child:
        while child.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in (child, *child.children(recursive=True))))
                child.wait(0.05)
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
    assert not child.returncode, arguments
    return time.perf_counter() - started, peak / 2**20


def show(home: Path, *arguments: object) -> None:
    seconds, megabytes = timed(home, *arguments)
    name = " ".join(part.name if isinstance(part, Path) else str(part) for part in arguments)
    print(f"{seconds:7.2f} s {megabytes:6.0f} MB  meguri {name[:70]}", flush=True)
