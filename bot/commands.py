"""The table of every chat command."""

import importlib

from bot.core.command import Command

_FEATURES = (
    "lyrics",
    "storylines",
    "novels",
    "books",
    "opinions",
    "translation",
    "guide",
    "privacy",
    "daily",
)


def all_commands() -> dict[str, Command]:
    commands = {}
    for name in _FEATURES:
        try:
            module = importlib.import_module(f"bot.features.{name}.commands")
        except Exception as error:  # TEMPORARY while the features land
            if "bot.features" not in str(error):
                print(f"feature {name} failed to import: {error!r}", file=__import__("sys").stderr)
            continue
        commands.update({command.name: command for command in module.COMMANDS})
    return commands
