"""Failures whose message an operator can act on."""


class StorageError(Exception):
    """Its text names the cause, and is printed without a traceback."""


class UnreadableFile(StorageError):
    pass


class TooLarge(UnreadableFile):
    """It is past a stated limit."""


class DamagedModel(StorageError):
    pass
