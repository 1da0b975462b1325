"""Import speed and memory, on a generated catalogue of the lyrics paper's size and on a tenth of it.

python -m benchmarks.importing DATA_DIR [SONGS]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import generated

# The floor for any importer: parse each line and insert it, with no checks, keys or language detection.
PEER = """
import json, sys, sqlite_utils
sqlite_utils.Database(sys.argv[1])["songs"].insert_all(map(json.loads, open(sys.argv[2], encoding="utf-8")))
"""


def measure(label: str, arguments: list[object], home: Path) -> tuple[float, float]:
    started = time.perf_counter()
    environment = {**os.environ, "MEGURI_HOME": str(home)}
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        last_line = ["", *process.stdout.read().splitlines()][-1]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed.")
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:34}{seconds:6.1f} s {cpu:6.1f} s CPU {usage.ru_maxrss / 1024:5.0f} MB  {last_line}")
    return seconds, cpu


def generate(data: Path, folder: Path, count: int) -> None:
    generated.write(folder / "tenth.jsonl", generated.songs(data, count // 10))
    generated.write(folder / "songs.jsonl", generated.songs(data, count))
    with (
        (folder / "songs.jsonl").open(encoding="utf-8") as lines,
        (folder / "songs.csv").open("w", encoding="utf-8-sig", newline="") as table,
    ):
        writer = csv.DictWriter(table, ["artist", "title", "lyrics", "year"])
        writer.writeheader()
        writer.writerows(map(json.loads, lines))


def edit_every_tenth(path: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        rows = enumerate(map(json.loads, lines))
        edited = (row if number % 10 else row | {"lyrics": row["lyrics"] + "ラララ"} for number, row in rows)
        draft = generated.write(path.with_suffix(".edited"), edited)
    draft.replace(path)


def main(data: Path, count: int = generated.SONGS) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child starts with its parent's peak memory, so the large work is done in another process.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, data, folder, count).result()
        songs, command = folder / "songs.jsonl", ["-m", "adapters.cli", "import", "songs"]
        measure("a tenth, JSON Lines", [*command, folder / "tenth.jsonl"], folder / "tenth")
        ours = measure("all, JSON Lines", [*command, songs], folder / "all")
        measure("all again, unchanged", [*command, songs], folder / "all")
        edit_every_tenth(songs)
        measure("all again, every tenth edited", [*command, songs], folder / "all")
        measure("all, CSV", [*command, folder / "songs.csv"], folder / "csv")
        peer = measure("peer: sqlite-utils insert_all", ["-c", PEER, folder / "peer.db", songs], folder)
        print(
            f"{count:,} songs: {ours[0] / peer[0]:.1f} times the peer's time, {ours[1] / peer[1]:.1f} by CPU."
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
