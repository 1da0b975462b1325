"""Discord's messages and interactions as the bot's requests, and the answers back."""

import re
from collections.abc import Mapping
from typing import Any

import aiohttp
import discord
from discord import AppCommandType, InteractionType
from discord.app_commands import Choice

from adapters.discord import embeds
from adapters.discord.commands import FILE, SENTENCE
from adapters.discord.delivery import Response, reply_to
from adapters.discord.text import as_typed, label
from adapters.dispatch import Dispatcher
from adapters.uploads import Upload
from bot.core.command import ArgKind
from bot.core.locale import language_of
from bot.core.reply import FORM_MARK
from bot.core.request import Request

Payload = Mapping[str, Any]

PLATFORM = "discord"
_LONGEST_CHOICE = 100
_EARLIER_TAGS = re.compile(r"(.*[,、，;]\s*)?(.*)", re.DOTALL)


class Requests:
    def __init__(self, dispatcher: Dispatcher, downloads: aiohttp.ClientSession) -> None:
        self._dispatcher = dispatcher
        self._bot = dispatcher.bot
        self._downloads = downloads
        self._being_answered: set[int] = set()

    async def message(self, message: discord.Message) -> None:
        author, guild = message.author, message.guild
        request = Request(
            PLATFORM,
            str(author.id),
            text=as_typed(message.content),
            workspace=str(guild.id) if guild else "",
            channel=str(message.channel.id),
            private=guild is None,
            admin=_manages_channel(message),
            delivery=str(message.id),
        )
        file = message.attachments[0] if message.attachments else None
        upload = Upload(self._downloads, file.filename, file.size, file.url) if file else None
        if answer := await self._dispatcher.answer(request, parent_of(message.channel), upload):
            await reply_to(message, answer)

    async def interaction(self, interaction: discord.Interaction) -> None:
        data: Payload = interaction.data or {}
        if interaction.type is InteractionType.autocomplete:
            await interaction.response.autocomplete(await self._choices(data))
        elif interaction.type is InteractionType.component and data["custom_id"].endswith(FORM_MARK):
            lang = language_of(interaction.locale.value) or self._bot.settings.language
            await interaction.response.send_modal(embeds.form(lang, data["custom_id"]))
        elif interaction.id not in self._being_answered:  # a repeat must not defer what the first will answer
            self._being_answered.add(interaction.id)
            try:
                await self._answer(interaction, *self._asked(interaction.type, data))
            finally:
                self._being_answered.discard(interaction.id)

    def _asked(self, kind: InteractionType, data: Payload) -> tuple[dict[str, Any], Payload | None]:
        """The request's own fields, and its file."""
        if kind is InteractionType.component:
            return {"button": data["custom_id"], "via": "button"}, None
        if kind is InteractionType.modal_submit:
            row = data["components"][0]
            box = row["component"] if "component" in row else row["components"][0]
            return {"button": data["custom_id"], "text": box["value"], "via": "button"}, None
        if data["type"] == AppCommandType.message.value:
            target = data["resolved"]["messages"][data["target_id"]]
            file = next(iter(target["attachments"]), None)
            return {"quoted": as_typed(target["content"]), "via": "shortcut"}, file
        args = {option["name"]: option["value"] for option in data.get("options", ())}
        file = data["resolved"]["attachments"][str(args.pop(FILE))] if FILE in args else None
        if data["name"] == SENTENCE:
            return {"text": as_typed(args.get("text", "")), "via": "slash"}, file
        args = {name: as_typed(value) if isinstance(value, str) else value for name, value in args.items()}
        return {"command": data["name"], "args": args, "via": "slash"}, file

    async def _answer(
        self, interaction: discord.Interaction, asked: dict[str, Any], file: Payload | None
    ) -> None:
        request = Request(
            PLATFORM,
            str(interaction.user.id),
            workspace=str(interaction.guild_id or ""),
            channel=str(interaction.channel_id),
            private=interaction.guild_id is None and not interaction.context.private_channel,
            admin=interaction.permissions.manage_channels,
            locale=interaction.locale.value,
            delivery=str(interaction.id),
            **asked,
        )
        upload = Upload(self._downloads, file["filename"], file["size"], file["url"]) if file else None
        command = self._bot.commands.get(request.command or "")
        surely_private = request.via == "shortcut" or bool(command and command.private)
        response = Response(interaction, request.private, self._dispatcher.right_of_way)
        answering = self._dispatcher.answer(request, parent_of(interaction.channel), upload)
        if answer := await response.await_in_time(answering, surely_private):
            await response.send(answer)

    async def _choices(self, data: Payload) -> list[Choice[str]]:
        focused = next(option for option in data["options"] if option.get("focused"))
        command = self._bot.commands.get(data["name"])
        if command is None or (arg := command.arg(focused["name"])) is None:
            return []
        earlier, typed = "", str(focused["value"])
        if arg.kind is ArgKind.TAGS and (parts := _EARLIER_TAGS.fullmatch(typed)):
            earlier, typed = parts.groups("")
        return [
            Choice(name=label(earlier + shown, _LONGEST_CHOICE), value=earlier + value)
            for shown, value in await self._dispatcher.complete(arg.kind, typed)
            if len(earlier + value) <= _LONGEST_CHOICE
        ]


def parent_of(channel: object) -> str:
    return str(channel.parent_id) if isinstance(channel, discord.Thread) else ""


def _manages_channel(message: discord.Message) -> bool:
    channel = message.channel.parent if isinstance(message.channel, discord.Thread) else message.channel
    if channel is None or not isinstance(message.author, discord.Member):
        return False
    return channel.permissions_for(message.author).manage_channels
