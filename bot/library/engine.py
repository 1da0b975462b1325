"""How an engine's model is made from the catalogue. Each `bot.library.<name>` declares one as `ENGINE`."""

import hashlib
import importlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from engines.text import analyser
from engines.text.tokens import Corpus
from storage.catalogue import Catalogue
from storage.rows import Kind

M = TypeVar("M")

ENGINE_NAMES = ("lyrics", "storylines", "novels", "books", "opinions", "translation")


@dataclass(frozen=True)
class Training(Generic[M]):
    catalogue: Catalogue
    corpus: Callable[[Sequence[str], str], Corpus]  # texts and their language, analysed through the cache
    step: Callable[[str], None]  # tells the operator what is being done
    previous: Callable[[], M | None]  # the model being replaced, for what must survive retraining
    paper: bool = False  # also build the slow models that only a paper's method needs
    seed: int = 0


@dataclass(frozen=True)
class Engine(Generic[M]):
    name: str
    train: Callable[[Training[M]], M]  # raises OperatorError where there is too little to learn from
    needs: tuple[Kind, ...]  # it trains when one of these has rows
    uses: tuple[str, ...] = ()  # other kinds whose changes make it stale
    version: int = 1  # raise it when older model files no longer fit the code
    slow_paper: bool = False  # `paper` changes what is built
    warm: Callable[[M], object] | None = None  # readies lookups and kernels before a served request

    @property
    def format(self) -> str:
        return f"{self.version}.{analyser.VERSION}"


@dataclass(frozen=True)
class Manifest:
    """What a model was trained from."""

    format: str
    revisions: dict[str, str]
    paper: bool
    sample: bool
    seed: int

    @property
    def version(self) -> str:
        return hashlib.sha256(json.dumps(vars(self), sort_keys=True).encode()).hexdigest()[:8]


def engine_named(name: str) -> Engine[Any]:
    engine: Engine[Any] = importlib.import_module(f"bot.library.{name}").ENGINE
    return engine
