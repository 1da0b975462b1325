"""Messages that ask for no search."""

from bot.core.command import Command

COMMANDS: tuple[Command, ...] = ()
