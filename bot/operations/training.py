"""Training whatever has new data."""

import contextlib
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from bot.core.errors import OperatorError
from bot.library.engine import ENGINE_NAMES, Engine, Manifest, Training, engine_named
from bot.library.library import Library
from storage.errors import DamagedModel
from storage.home import Home

Condition = Literal["no data", "untrained", "damaged", "stale", "current"]


def _wanted(library: Library, engine: Engine[Any], paper: bool, seed: int) -> Manifest:
    revisions = library.catalogue.revisions()
    sample = library.holds_sample()
    return Manifest(
        format=engine.format,
        revisions={kind: revisions.get(kind, "") for kind in (*engine.needs, *engine.uses)},
        paper=engine.slow_paper and (paper or sample),
        sample=sample,
        seed=seed,
    )


def condition(
    library: Library, engine: Engine[Any], paper: bool = False, seed: int | None = None
) -> Condition:
    if not library.has_data(engine):
        return "no data"
    if library.home.models.stamp(engine.name) is None:
        return "untrained"
    try:
        described = library.home.models.manifest(engine.name)
    except DamagedModel:
        return "damaged"
    if described.get("format") != engine.format or described["sample"] != library.holds_sample():
        return "untrained"
    trained = Manifest(**described)
    wanted = _wanted(library, engine, paper, trained.seed if seed is None else seed)
    return "current" if trained == replace(wanted, paper=wanted.paper or trained.paper) else "stale"


def train(
    library: Library,
    engine: Engine[Any],
    *,
    paper: bool = False,
    seed: int | None = None,
    force: bool = False,
    step: Callable[[str], None] = lambda label: None,
) -> Literal["no data", "up to date", "trained"]:
    found = condition(library, engine, paper, seed)
    if found == "no data":
        library.home.models.remove(engine.name)
        return "no data"
    if found == "current" and not force:
        return "up to date"
    if seed is None and found in ("stale", "current"):
        seed = library.home.models.manifest(engine.name)["seed"]  # a change of seed would renumber the topics
    # Taken first: rows imported meanwhile then leave the model stale, rather than seeming learnt.
    manifest = _wanted(library, engine, paper, seed or 0)
    training = Training(
        library.catalogue,
        library.corpus,
        step,
        lambda: library.model_or_none(engine),
        manifest.paper,
        manifest.seed,
    )
    library.save(engine, engine.train(training), manifest)
    return "trained"


def train_sample(library: Library, workers: int, announce: Callable[[], None]) -> None:
    """Trains what the sample lacks. Compiling kernels is most of the wait, so engines go side by side."""
    if not library.holds_sample():
        return
    needed = ("untrained", "damaged")
    names = [name for name in ENGINE_NAMES if condition(library, engine_named(name)) in needed]
    if not names:
        return
    announce()
    with ProcessPoolExecutor(
        min(workers, len(names)),
        multiprocessing.get_context("spawn"),
        initializer=signal.signal,  # Ctrl-C ends a worker at once, and without a traceback
        initargs=(signal.SIGINT, signal.SIG_DFL),
    ) as pool:
        try:
            # The slowest is last in the list, and should start first.
            for job in [pool.submit(_train_and_warm, library.home.folder, name) for name in reversed(names)]:
                job.result()
        except BrokenExecutor:
            raise OperatorError(
                "Training was killed, perhaps for lack of memory. Run `meguri train`."
            ) from None


def _train_and_warm(folder: Path, name: str) -> None:
    with contextlib.closing(Home(folder)) as home:
        library, engine = Library(home), engine_named(name)
        train(library, engine)
        library.warm(engine)


@contextlib.contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Sends joblib's work, which is the analysis of text, to a Dask scheduler."""
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise OperatorError('--cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout="10s")  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise OperatorError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield
