"""The bridge from stored rows to trained models. It notices imports, removals and retraining by itself."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from bot.core.errors import Unanswerable
from bot.library import codec
from bot.library.corpus import cached_corpus
from bot.library.engine import Engine, Manifest
from engines.text.tokens import Corpus
from storage.errors import DamagedModel
from storage.home import Home
from storage.models import Arrays
from storage.rows import WORK_KINDS, WorkKind

M = TypeVar("M")
T = TypeVar("T")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded(Generic[M]):
    model: M
    manifest: Manifest
    version: str


class Library:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.catalogue = home.catalogue
        self._cached: dict[Hashable, tuple[object, Any]] = {}
        self._building: defaultdict[Hashable, threading.RLock] = defaultdict(threading.RLock)

    def derived(self, key: Hashable, kinds: Sequence[str], build: Callable[[], T]) -> T:
        """What `build` gives, kept under `key` until the rows of one of `kinds` change."""
        revisions = self.catalogue.revisions()
        return self._fresh(key, [revisions.get(kind) for kind in kinds], build)

    def alive(self, kind: WorkKind, ids: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
        """Which of a model's works are still in the catalogue."""
        present = self.derived(("present", kind), [kind], lambda: self._present(kind))
        return present.take(ids, mode="clip")

    def holds_sample(self) -> bool:
        return self.derived("sample", WORK_KINDS, self.catalogue.holds_sample)

    def corpus(self, texts: Sequence[str], lang: str) -> Corpus:
        """For catalogue texts only: the tokens are kept on disk."""
        return cached_corpus(self.home.cache, texts, lang)

    def load(self, engine: Engine[M]) -> Loaded[M]:
        stamp = self.home.models.stamp(engine.name)
        loaded = self._fresh(("model", engine.name), stamp, lambda: self._read(engine)) if stamp else None
        if isinstance(loaded, str):
            raise Unanswerable("unavailable", loaded, engine=engine.name)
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

    def has_data(self, engine: Engine[Any]) -> bool:
        return any(map(self.catalogue.holds, engine.needs))

    def save(self, engine: Engine[M], model: M, manifest: Manifest) -> None:
        arrays: Arrays = {}
        self.home.models.write(engine.name, asdict(manifest), codec.encode(model, arrays), arrays)

    def _read(self, engine: Engine[M]) -> Loaded[M] | str:
        """The model, or the wording of why it cannot be used."""
        try:
            described, structure, arrays = self.home.models.read(engine.name)
        except DamagedModel as error:
            logger.error("%s", error)
            return "unavailable.damaged"
        if described.get("format") != engine.format:
            return "unavailable.untrained"
        manifest = Manifest(**described)
        return Loaded(codec.decode(structure, arrays), manifest, f"{engine.name}:{manifest.version}")

    def _present(self, kind: WorkKind) -> NDArray[np.bool_]:
        ids = self.catalogue.ids(kind)
        # The last place stays False, for every id beyond those present.
        present = np.zeros(max(ids, default=0) + 2, bool)
        present[ids] = True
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
