"""Failures that are worded for a member or an operator, and never shown as a traceback."""

from bot.core.reply import Status


class Unanswerable(Exception):
    """Ends a turn with one sentence from the locale files."""

    def __init__(self, status: Status, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.status = status
        self.key = key
        self.values = values


class OperatorError(Exception):
    """Its text says what is wrong and how to mend it."""
