"""The bot's commands as Discord's application commands."""

from collections.abc import Mapping
from typing import Any

from discord import AppCommandOptionType, AppCommandType

from adapters.discord.text import label
from bot.core.command import Arg, ArgKind, Command
from bot.core.locale import wording

SENTENCE, FILE = "meguri", "file"

_LONGEST_DESCRIPTION = 100
_OPTION_TYPES = {
    ArgKind.INTEGER: AppCommandOptionType.integer,
    ArgKind.NUMBER: AppCommandOptionType.number,
    ArgKind.FLAG: AppCommandOptionType.boolean,
}
_IN_SERVERS_AND_OWN_DMS = {"contexts": [0, 1], "integration_types": [0]}


def declarations(commands: Mapping[str, Command]) -> list[dict[str, Any]]:
    text = {"type": AppCommandOptionType.string.value, **_option_name("text"), "required": True}
    sentence = {
        "type": AppCommandType.chat_input.value,
        "name": SENTENCE,
        **_worded("description", SENTENCE, "platforms.description"),
        "options": [text | _worded("description", "text", "platforms.sentence"), _file_option()],
    }
    menu = {"type": AppCommandType.message.value, **_worded("name", SENTENCE, "platforms.shortcut")}
    slash_commands = [_slash_command(command) for command in commands.values() if not command.hidden]
    return [declaration | _IN_SERVERS_AND_OWN_DMS for declaration in (sentence, *slash_commands, menu)]


def _slash_command(command: Command) -> dict[str, Any]:
    options = [_option(command, arg) for arg in command.member_args]
    if text := command.arg_of_kind(ArgKind.TEXT):
        options.insert(command.member_args.index(text) + 1, _file_option())
    return {
        "type": AppCommandType.chat_input.value,
        **_worded("name", command.name, f"commands.{command.name}.name"),
        "name": command.name,
        **_worded("description", command.name, f"commands.{command.name}.help"),
        "options": sorted(options, key=lambda option: not option["required"]),
    }


def _option(command: Command, arg: Arg) -> dict[str, Any]:
    option = {
        "type": _OPTION_TYPES.get(arg.kind, AppCommandOptionType.string).value,
        **_option_name(arg.name),
        **_worded("description", arg.name, f"commands.{command.name}.args.{arg.name}", f"args.{arg.name}"),
        "required": arg.required and arg.kind is not ArgKind.TEXT,  # a file will do for a text
    }
    if arg.is_name:
        option["autocomplete"] = True
    elif arg.kind is ArgKind.CHOICE:
        option["choices"] = [_worded("name", c, f"choices.{c}") | {"value": c} for c in arg.choices]
    elif arg.kind in (ArgKind.INTEGER, ArgKind.NUMBER):
        number = int if arg.kind is ArgKind.INTEGER else float
        option |= {"min_value": number(arg.minimum), "max_value": number(arg.maximum)}
    return option


def _file_option() -> dict[str, Any]:
    option = {"type": AppCommandOptionType.attachment.value, **_option_name(FILE), "required": False}
    return option | _worded("description", FILE, "args.file")


def _option_name(name: str) -> dict[str, Any]:
    """An interaction carries the English name, whichever was shown."""
    return _worded("name", name, f"platforms.options.{name}")


def _worded(field: str, otherwise: str, *keys: str) -> dict[str, Any]:
    """A field in English and Japanese, from the first key that the locale files have."""

    def words(lang: str) -> str:
        found = next((wording(lang)[key] for key in keys if key in wording(lang)), otherwise)
        return label(found, _LONGEST_DESCRIPTION)

    return {field: words("en"), f"{field}_localizations": {"ja": words("ja")}}
