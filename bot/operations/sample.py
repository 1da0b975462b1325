"""The built-in sample, which a new home uses until a real catalogue is imported."""

from pathlib import Path

from storage.catalogue import Catalogue
from storage.rows import KINDS, SAMPLE_SOURCE, WORK_KINDS

FOLDER = Path(__file__).parent.parent / "sample"


def add_sample_if_new(catalogue: Catalogue) -> None:
    if not _is_new(catalogue):
        return
    from bot.operations.importing import import_paths

    with catalogue.transaction():
        if not _is_new(catalogue):  # an import held the lock meanwhile
            return
        for kind in KINDS:
            if paths := sorted(FOLDER.glob(f"{kind}*")):
                import_paths(catalogue, kind, paths, source=SAMPLE_SOURCE)


def _is_new(catalogue: Catalogue) -> bool:
    """A home is new until it has held a work."""
    return not catalogue.revisions().keys() & set(WORK_KINDS)
