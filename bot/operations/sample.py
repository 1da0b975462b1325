"""The built-in sample, which a new home uses until a real catalogue is imported."""

from pathlib import Path

from storage.catalogue import Catalogue
from storage.rows import KINDS, SAMPLE_SOURCE, WORK_KINDS

FOLDER = Path(__file__).parent.parent / "sample"


def add_sample_if_new(catalogue: Catalogue) -> None:
    """A home is new until it has held a work."""
    if catalogue.revisions().keys() & set(WORK_KINDS):
        return
    from bot.operations.importing import import_paths

    with catalogue.transaction():
        for kind in KINDS:
            if paths := sorted(FOLDER.glob(f"{kind}*")):
                import_paths(catalogue, kind, paths, source=SAMPLE_SOURCE)
