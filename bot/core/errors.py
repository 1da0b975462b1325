"""Failures that are worded for a member or an operator, and never shown as a traceback."""

from bot.core.reply import Reply, Status


class Unanswerable(Exception):
    """Ends a turn with one sentence from the locale files."""

    def __init__(self, status: Status, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.status = status
        self.key = key
        self.values = values


class NeedsAnswer(Exception):
    """The member must choose, or say more, before the command can run."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class OperatorError(Exception):
    """Its text says what is wrong and how to mend it."""
