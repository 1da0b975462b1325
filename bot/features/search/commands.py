"""Songs by meaning, and any work by a remembered line."""

from bot.core.command import Command

COMMANDS: tuple[Command, ...] = ()
