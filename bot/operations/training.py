"""Training whatever has new data."""

import contextlib
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from bot.core.errors import OperatorError
from bot.library.encoder import NO_ENCODER, EncoderUnavailable, load_encoder
from bot.library.engine import Engine, Manifest, Training
from bot.library.engines import ENGINES
from bot.library.library import Library, Loaded
from bot.operations.processes import follow_parent
from storage.errors import DamagedModel
from storage.home import Home
from storage.rows import WORK_KINDS, Work, WorkKind

Condition = Literal["no data", "untrained", "damaged", "stale", "current"]
Outcome = Literal["no data", "up to date", "updated", "trained"]

# Changes are folded into a model until they reach this share of its works; then it is fitted again.
_MOST_DRIFT = 0.02


def encoder_loss(library: Library, download: bool = False) -> str | None:
    """What goes without the encoder and how to get it; None where it is at hand, or can be downloaded."""
    try:
        if load_encoder(library.encoder_name, download):
            return None
        is_off = library.encoder_name.lower() == NO_ENCODER
        cause = "MEGURI_ENCODER is none." if is_off else "The sentence encoder has not been downloaded."
        remedy = "Unset it and run `meguri train`." if is_off else "`meguri train` downloads it."
    except EncoderUnavailable as error:
        cause, remedy = str(error), "Run `meguri train` with a network, or set MEGURI_ENCODER to a folder."
    loss = "Searches match words alone, so they miss moods, paraphrases and the other language."
    return f"{cause} {loss} {remedy}"


def in_order(names: Iterable[str]) -> list[Engine[Any]]:
    """These engines and the ones that they build on, in the order of training."""
    wanted = set(names)
    for engine in reversed(ENGINES.values()):  # each builds on earlier ones alone
        if engine.name in wanted:
            wanted.update(engine.builds_on)
    return [engine for engine in ENGINES.values() if engine.name in wanted]


def condition(library: Library, engine: Engine[Any]) -> Condition:
    if not library.has_data(engine):
        return "no data"
    stored = library.stored(engine)
    if not isinstance(stored, Loaded):
        return stored or "untrained"
    trained = stored.manifest
    if trained.sample != library.holds_sample():
        return "untrained"
    return (
        "current" if _is_current(trained, _wanted(library, engine, trained.paper, trained.seed)) else "stale"
    )


def train(
    library: Library,
    engine: Engine[Any],
    *,
    paper: bool | None = None,
    seed: int | None = None,
    force: bool = False,
    step: Callable[[str], None] = lambda label: None,
) -> Outcome:
    """`paper` and `seed` are as at the last training unless they are given."""
    if not library.has_data(engine):
        library.home.models.remove(engine.name)
        return "no data"
    from filelock import FileLock

    # A serving bot and the operator may both be at it; the second then finds the work done.
    library.home.cache.mkdir(mode=0o700, exist_ok=True)
    with FileLock(library.home.cache / f"{engine.name}.lock"):
        return _bring_up_to_date(library, engine, paper, seed, force, step)


def _bring_up_to_date(
    library: Library,
    engine: Engine[Any],
    paper: bool | None,
    seed: int | None,
    force: bool,
    step: Callable[[str], None],
) -> Outcome:
    last_paper, last_seed = _last_choices(library, engine)
    # Taken first: rows imported meanwhile then leave the model stale, rather than seeming learnt.
    wanted = _wanted(
        library, engine, last_paper if paper is None else paper, last_seed if seed is None else seed
    )
    training = Training(library, step, wanted.paper, wanted.seed)
    stored = library.stored(engine)
    if isinstance(stored, Loaded) and not force:
        if _is_current(stored.manifest, wanted):
            return "up to date"
        if engine.fold and (few := _few_changes(library, engine, stored.manifest, wanted)):
            works, manifest = few
            library.save(
                engine, engine.fold(training, stored.model, works) if works else stored.model, manifest
            )
            return "updated"
    library.save(engine, engine.train(training), wanted)
    return "trained"


def _last_choices(library: Library, engine: Engine[Any]) -> tuple[bool, int]:
    """`paper` and `seed`, also from a stale model. The sample's `paper` was not the operator's choice."""
    try:
        described = library.home.models.manifest(engine.name)
    except DamagedModel:
        return False, 0
    return bool(described.get("paper") and not described.get("sample")), described.get("seed", 0)


def _wanted(library: Library, engine: Engine[Any], paper: bool, seed: int) -> Manifest:
    catalogue, sample = library.catalogue, library.holds_sample()
    clock, revisions = catalogue.clock(), catalogue.revisions()
    size = sum(library.count(kind) for kind in _work_kinds(engine))
    return Manifest(
        format=engine.format,
        revisions={kind: revisions.get(kind, "") for kind in (*engine.needs, *engine.uses)},
        paper=engine.slow_paper and (paper or sample),
        sample=sample,
        seed=seed,
        encoder=library.encoder.fingerprint if engine.uses_encoder and library.encoder else "",
        clock=clock,
        size=size,
        drift=0,
    )


def _work_kinds(engine: Engine[Any]) -> list[WorkKind]:
    return [kind for kind in WORK_KINDS if kind in engine.needs]


def _is_current(trained: Manifest, wanted: Manifest) -> bool:
    return replace(trained, clock=wanted.clock, size=wanted.size, drift=0) == wanted


def _few_changes(
    library: Library, engine: Engine[Any], trained: Manifest, wanted: Manifest
) -> tuple[list[Work], Manifest] | None:
    """The added and edited works and the manifest after folding them in, if no refit is called for."""
    kinds = _work_kinds(engine)
    caught_up = trained.revisions | {str(kind): wanted.revisions[kind] for kind in kinds}
    if not _is_current(replace(trained, revisions=caught_up), wanted):
        return None
    ids = [work for kind in kinds for work in library.catalogue.changed_since(kind, trained.clock)]
    drift = trained.drift + len(ids)
    # What the count has lost since the last full training was removed.
    if drift + max(0, trained.size - wanted.size) > _MOST_DRIFT * trained.size:
        return None
    works = list(library.catalogue.works_by_id(ids).values())
    return works, replace(wanted, size=trained.size, drift=drift)


def train_sample(library: Library, workers: int, say: Callable[[str], None]) -> None:
    """Trains what the sample lacks. Compiling kernels is most of the wait, so engines go side by side."""
    if not library.holds_sample():
        return
    names = [
        name
        for name, engine in ENGINES.items()
        if library.has_data(engine) and library.model_or_none(engine) is None
    ]
    if not names:
        return
    say("Training the built-in sample, once…")
    if loss := encoder_loss(library, download=True):
        say(loss)
    with ProcessPoolExecutor(
        min(workers, len(names)), multiprocessing.get_context("spawn"), follow_parent
    ) as pool:
        try:
            jobs: dict[str, Future[None]] = {}
            for name in sorted(names, key=lambda name: bool(ENGINES[name].builds_on)):
                wait([jobs[other] for other in ENGINES[name].builds_on if other in jobs])
                jobs[name] = pool.submit(_train_and_warm, library.home.folder, library.encoder_name, name)
            for job in jobs.values():
                job.result()
        except BrokenExecutor:
            raise OperatorError(
                "Training was killed, perhaps for lack of memory. Run `meguri train`."
            ) from None


def _train_and_warm(folder: Path, encoder: str, name: str) -> None:
    with contextlib.closing(Home(folder)) as home:
        library, engine = Library(home, encoder), ENGINES[name]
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
