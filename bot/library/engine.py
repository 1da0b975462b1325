"""How an engine's model is made from the catalogue. Each `bot.library.<name>` declares one as `ENGINE`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from bot.library import codec
from engines.text import analyser
from engines.text.tokens import Corpus
from storage.catalogue import Catalogue
from storage.rows import Kind, Work

if TYPE_CHECKING:
    from bot.library.library import Library
    from engines.encoder import Encoder

M = TypeVar("M")


@dataclass(frozen=True)
class Training:
    library: Library
    step: Callable[[str], None]  # tells the operator what is being done
    paper: bool = False  # also build the slow models that only a paper's method needs
    seed: int = 0

    @property
    def catalogue(self) -> Catalogue:
        return self.library.catalogue

    @property
    def encoder(self) -> Encoder | None:
        return self.library.encoder

    def corpus(self, texts: Sequence[str], lang: str) -> Corpus:
        """Catalogue texts, analysed through the cache."""
        return self.library.corpus(texts, lang)


@dataclass(frozen=True)
class Engine(Generic[M]):
    name: str
    model: type[M]  # its type hints say how a model file is read
    train: Callable[[Training], M]  # raises OperatorError where there is too little to learn from
    needs: tuple[Kind, ...]  # it trains when one of these has rows
    uses: tuple[str, ...] = ()  # other kinds whose changes make it stale
    builds_on: tuple[str, ...] = ()  # engines that its training or its commands need, and that train first
    version: int = 1  # raise it when a field changes its meaning; a change of fields is noticed without
    slow_paper: bool = False  # `paper` changes what is built
    uses_encoder: bool = False  # its model holds the encoder's vectors, and fits no other encoder
    warm: Callable[[M], object] | None = None  # readies lookups and kernels before a served request
    # Takes a few added or edited works into a model, an edited one in place of its old self.
    fold: Callable[[Training, M, Sequence[Work]], M] | None = None

    @cached_property
    def format(self) -> str:
        return f"{self.version}.{analyser.VERSION}.{codec.layout(self.model)}"


@dataclass(frozen=True)
class Manifest:
    """What a model was trained from."""

    format: str
    revisions: dict[str, str]
    paper: bool
    sample: bool
    seed: int
    encoder: str  # empty where none was used
    clock: int  # the catalogue's, when the model read it
    size: int  # the works at the last full training
    drift: int  # the works folded in since

    @cached_property
    def version(self) -> str:
        described = [self.format, self.revisions, self.paper, self.seed, self.encoder, self.drift]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:8]
