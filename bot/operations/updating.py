"""A serving bot keeps its models up with the catalogue, in a process that yields to members' requests."""

import contextlib
import logging
import multiprocessing
import os
from multiprocessing.process import BaseProcess
from pathlib import Path

from bot.core.errors import OperatorError
from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations.processes import follow_parent
from bot.operations.training import condition, train
from storage.home import Home

logger = logging.getLogger(__name__)

_NICENESS = 10


class Updater:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._process: BaseProcess | None = None
        self._tried: dict[str, str] | None = None  # so that a failure is not retried until the data changes

    def poll(self) -> None:
        """Starts an update if the catalogue has changed since the last one. It costs little otherwise."""
        if self._process is not None:
            if self._process.is_alive():
                return
            if self._process.exitcode:
                logger.error("The models could not be updated. Run `meguri train` to see why.")
            self.close()
        library, revisions = self._library, self._library.catalogue.revisions()
        if revisions == self._tried:
            return
        self._tried = revisions
        behind = [
            name
            for name, engine in ENGINES.items()
            if condition(library, engine) not in ("current", "no data")
        ]
        if behind and not library.holds_sample():
            logger.info("Updating models: %s", ", ".join(behind))
            arguments = library.home.folder, library.encoder_name, behind
            self._process = multiprocessing.get_context("spawn").Process(target=_update, args=arguments)
            self._process.start()

    def close(self) -> None:
        """A model is replaced whole or not at all, so an update can be stopped at any point."""
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process.close()
            self._process = None


def _update(folder: Path, encoder: str, names: list[str]) -> None:
    follow_parent()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with contextlib.closing(Home(folder)) as home:
        library = Library(home, encoder)
        for name in names:
            try:
                train(library, ENGINES[name])
            except OperatorError as error:
                logger.warning("The %s model was not trained. %s", name, error)
