"""The log's identifiers in the report's language. One that this version lacks stays as it was logged."""

from bot.core.locale import wording
from engines.themes import THEMES


def command_name(lang: str, command: str) -> str:
    words = wording(lang)
    # In English it is the name that the docs and the export use.
    own = command if lang == "en" else words.get(f"commands.{command}.name", command)
    name: str = words.get(f"report.commands.{command}", own)
    return name


def theme_name(lang: str, key: str) -> str:
    return next((theme.names[lang] for theme in THEMES if theme.id == key), key)
