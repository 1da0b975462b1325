"""The bridge from stored rows to trained models. It notices imports, removals and retraining by itself."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from bot.core.errors import Unanswerable
from bot.core.settings import DEFAULT_ENCODER
from bot.library import codec
from bot.library.corpus import cached_corpus
from bot.library.encoder import load_encoder
from bot.library.engine import Engine, Manifest
from engines.encoder import Encoder
from engines.text.tokens import Corpus
from storage.errors import DamagedModel
from storage.home import Home
from storage.models import Arrays
from storage.rows import WORK_KINDS, WorkKind

M = TypeVar("M")
T = TypeVar("T")
Unusable = Literal["damaged", "stale"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded(Generic[M]):
    model: M
    manifest: Manifest
    version: str


class Library:
    def __init__(self, home: Home, encoder_name: str = DEFAULT_ENCODER) -> None:
        self.home = home
        self.encoder_name = encoder_name
        self._encoder: Encoder | None = None
        self.catalogue = home.catalogue
        self._cached: dict[Hashable, tuple[object, Any]] = {}
        self._building: defaultdict[Hashable, threading.RLock] = defaultdict(threading.RLock)

    @property
    def encoder(self) -> Encoder | None:
        """None where it is switched off or not downloaded. It never uses the network."""
        self._encoder = self._encoder or load_encoder(self.encoder_name)
        return self._encoder

    def derived(self, key: Hashable, kinds: Sequence[str], build: Callable[[], T]) -> T:
        """What `build` gives, kept under `key` until the rows of one of `kinds` change."""
        revisions = self.catalogue.revisions()
        return self._fresh(key, [revisions.get(kind) for kind in kinds], build)

    def alive(
        self, kind: WorkKind, ids: NDArray[np.integer[Any]], clock: int | None = None
    ) -> NDArray[np.bool_]:
        """Which of these works are in the catalogue and, given a time on its clock, unedited since."""
        known: dict[int | None, NDArray[np.bool_]] = self.derived(("present", kind), [kind], dict)
        if clock not in known:
            known[clock] = self._present(kind, clock)
        return known[clock].take(ids, mode="clip")

    def count(self, kind: WorkKind) -> int:
        return self.derived(("count", kind), [kind], lambda: len(self.catalogue.ids(kind)))

    def holds_sample(self) -> bool:
        return self.derived("sample", WORK_KINDS, self.catalogue.holds_sample)

    def corpus(self, texts: Sequence[str], lang: str) -> Corpus:
        """For catalogue texts only: the tokens are kept on disk."""
        return cached_corpus(self.home.cache, texts, lang)

    def stored(self, engine: Engine[M]) -> Loaded[M] | Unusable | None:
        """The model in the engine's file, or why it cannot be used; None where there is no file."""
        stamp = self.home.models.stamp(engine.name)
        return self._fresh(("model", engine.name), stamp, lambda: self._read(engine)) if stamp else None

    def load(self, engine: Engine[M]) -> Loaded[M]:
        loaded = self.stored(engine)
        if isinstance(loaded, str):
            raise Unanswerable("unavailable", f"unavailable.{loaded}", engine=engine.name)
        if loaded is None or (loaded.manifest.sample and not self.holds_sample()):
            kind = engine.needs[0]
            key = "unavailable.untrained" if self.has_data(engine) else f"unavailable.no_{kind}"
            raise Unanswerable("unavailable", key, engine=engine.name)
        return loaded

    def model_or_none(self, engine: Engine[M]) -> M | None:
        try:
            return self.load(engine).model
        except Unanswerable:
            return None

    def warm(self, engine: Engine[M]) -> None:
        model, warm = self.model_or_none(engine), engine.warm
        if model is not None and warm is not None:
            self._fresh(("warm", engine.name), self.home.models.stamp(engine.name), lambda: warm(model))
        if model is not None and engine.uses_encoder and self.encoder:
            self.encoder.encode([""])  # it loads at its first use

    def has_data(self, engine: Engine[Any]) -> bool:
        return any(map(self.catalogue.holds, engine.needs))

    def save(self, engine: Engine[M], model: M, manifest: Manifest) -> None:
        arrays: Arrays = {}
        self.home.models.write(engine.name, asdict(manifest), codec.encode(model, arrays), arrays)
        self.home.models.verify(engine.name)  # now, rather than while a member waits

    def _read(self, engine: Engine[M]) -> Loaded[M] | Unusable:
        try:
            described, structure, arrays = self.home.models.read(engine.name)
        except DamagedModel as error:
            logger.error("%s", error)
            return "damaged"
        if described.get("format") != engine.format:
            return "stale"
        try:
            manifest, model = Manifest(**described), codec.decode(engine.model, structure, arrays)
        except (TypeError, ValueError, LookupError):
            return "stale"
        # Another encoder's vectors would give wrong answers; with no encoder they are only unused.
        if manifest.encoder and self.encoder and manifest.encoder != self.encoder.fingerprint:
            return "stale"
        return Loaded(model, manifest, f"{engine.name}:{manifest.version}")

    def _present(self, kind: WorkKind, clock: int | None) -> NDArray[np.bool_]:
        ids = self.catalogue.ids(kind)
        # The last place stays False, for every id beyond those present.
        present = np.zeros(max(ids, default=0) + 2, bool)
        present[ids] = True
        if clock is not None:
            present.put(self.catalogue.changed_since(kind, clock), False, mode="clip")
        return present

    def _fresh(self, key: Hashable, stamp: object, build: Callable[[], T]) -> T:
        cached = self._cached.get(key)
        if cached is None or cached[0] != stamp:
            with self._building[key]:
                cached = self._cached.get(key)
                if cached is None or cached[0] != stamp:
                    cached = self._cached[key] = (stamp, build())
        value: T = cached[1]
        return value


class Snapshot:
    """The library as one turn sees it: a model stays as first read, whatever is retrained meanwhile."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.loaded: dict[str, Loaded[Any]] = {}

    def load(self, engine: Engine[M]) -> Loaded[M]:
        if engine.name not in self.loaded:
            self.loaded[engine.name] = self.library.load(engine)
        return self.loaded[engine.name]
