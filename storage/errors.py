"""Failures whose message an operator can act on."""


class StorageError(Exception):
    """Its text names the cause, and is printed without a traceback."""


class UnreadableFile(StorageError):
    pass


class TooLarge(UnreadableFile):
    """It is past a stated limit."""


class DamagedStore(StorageError):
    """A database is damaged, or is missing from a home that has had it."""


class DamagedModel(StorageError):
    pass
