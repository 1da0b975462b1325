"""One work's card."""

from bot.core.command import Command

COMMANDS: tuple[Command, ...] = ()
