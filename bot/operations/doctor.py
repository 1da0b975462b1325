"""Checking a home, and saying how to mend what is wrong."""

import contextlib
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bot.library.encoder import NO_ENCODER
from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations.sample import add_sample_if_new
from bot.operations.training import condition, encoder_loss
from storage.caches import TokenCache, VectorCache
from storage.database import Store
from storage.errors import DamagedModel, StorageError
from storage.home import DATABASES, KEY, Home

_ENOUGH_SPACE = 200 * 1024 * 1024


class Finding(NamedTuple):
    ok: bool
    subject: str
    detail: str


def examine(home: Home, encoder: str) -> Iterator[Finding]:
    findings = list(_files(home))
    yield from findings
    if all(finding.ok for finding in findings if finding.subject == "catalogue.db"):
        yield from _models(Library(home, encoder))


def _models(library: Library) -> Iterator[Finding]:
    add_sample_if_new(library.catalogue)
    loss = encoder_loss(library)
    # Going without it is sound if the operator chose that, or before anything has been trained.
    is_expected = library.encoder_name.lower() == NO_ENCODER or not any(map(library.stored, ENGINES.values()))
    yield Finding(not loss or is_expected, "encoder", loss or f"{library.encoder_name} is at hand.")
    for engine in ENGINES.values():
        if problem := _model_problem(library.home, engine.name):
            yield Finding(False, engine.name, problem)
            continue
        found = condition(library, engine)
        if found == "no data":
            yield Finding(True, engine.name, f"No data. To add some: `meguri import {engine.needs[0]} FILE`.")
        elif found == "current" or (found == "untrained" and library.holds_sample()):
            yield Finding(True, engine.name, "Trained." if found == "current" else "Trains at first use.")
        else:
            yield Finding(False, engine.name, f"The model is {found}. Run `meguri train {engine.name}`.")


def _files(home: Home) -> Iterator[Finding]:
    free = shutil.disk_usage(home.folder).free
    advice = "" if free >= _ENOUGH_SPACE else " Free some space, or move MEGURI_HOME."
    yield Finding(not advice, "home", f"{home.folder}, with {free / 2**30:.1f} GB free.{advice}")
    for name in DATABASES:
        problem = home.problem(name)
        yield Finding(not problem, name, problem or f"Sound, format {home.store(name).format_version}.")
    if problem := home.problem(KEY):
        yield Finding(False, KEY, problem)
    for pattern, kind in (("tokens-*.db", TokenCache), ("vectors-*.db", VectorCache)):
        for path in sorted(home.cache.glob(pattern)):
            if problem := _cache_problem(kind, path):
                yield Finding(False, path.name, problem)
    for path in (home.key_path, *(store.path for store in home.stores)):
        if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            yield Finding(False, "permissions", f"Other users can read {path.name}. Run `chmod 600 {path}`.")


def _model_problem(home: Home, name: str) -> str | None:
    try:
        if home.models.stamp(name):
            home.models.verify(name)
    except DamagedModel as error:
        return str(error)
    return None


def _cache_problem(kind: type[Store], path: Path) -> str | None:
    try:
        with contextlib.closing(kind(path)) as cache:
            return cache.problem()
    except StorageError as error:
        return str(error)
