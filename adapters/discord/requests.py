"""Discord's messages and interactions as the bot's requests, and the answers back."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import aiohttp
import discord
from cachetools import TTLCache
from discord import AppCommandType, InteractionType
from discord.app_commands import Choice

from adapters.discord import embeds
from adapters.discord.commands import FILE, SENTENCE
from adapters.discord.delivery import MessageReply, Response
from adapters.discord.text import as_shown, as_typed, label
from adapters.dispatch import Answer
from adapters.network import proxy_for
from adapters.platform import Platform
from adapters.responder import recent_answers
from adapters.uploads import Upload, likeliest_text
from bot.core.command import LIST_ARGS
from bot.core.locale import language_of
from bot.core.reply import FORM_MARK
from bot.core.request import Request

Payload = Mapping[str, Any]

PLATFORM = "discord"
_LONGEST_CHOICE = 100
_EARLIER_TAGS = re.compile(r"(.*[,、，;]\s*)?(.*)", re.DOTALL)
_FRESH_EDIT = timedelta(minutes=5)
_HINT_SECONDS = 24 * 3600
_MOST_HINTED = 10_000


class Requests:
    def __init__(self, platform: Platform, session: aiohttp.ClientSession) -> None:
        self._platform = platform
        self._dispatcher = platform.dispatcher
        self._bot = platform.bot
        self._session = session
        self._answers = recent_answers()
        self._hinted: TTLCache[int, bool] = TTLCache(_MOST_HINTED, _HINT_SECONDS)

    async def message(self, message: discord.Message) -> None:
        earlier = message.reference.resolved if message.reference else None
        earlier = earlier if isinstance(earlier, discord.Message) else None
        quoted: list[discord.Message | discord.MessageSnapshot] = [*message.message_snapshots]
        if earlier:
            quoted += [earlier, *earlier.message_snapshots]
        request = _request(
            message, quoted="\n\n".join(filter(None, map(_words, quoted))), replying_to=_a_key(earlier)
        )
        # The bot's own charts, and the pictures of whoever is quoted, are nothing to read.
        files = message.attachments or [
            file for source in quoted for file in source.attachments if not file.width
        ]
        upload = self._upload([{"filename": f.filename, "size": f.size, "url": f.url} for f in files])
        responder = MessageReply(message, self._answers.setdefault(str(message.id), []))
        await self._platform.converse(request, responder, parent_of(message.channel), upload)

    async def edit(self, message: discord.Message) -> None:
        """Pinning an old message also counts as a change to it."""
        is_fresh = message.edited_at and discord.utils.utcnow() - message.edited_at < _FRESH_EDIT
        if is_fresh or (str(message.id) in self._answers and not message.pinned):
            await self.message(message)

    async def withheld(self, message: discord.Message) -> None:
        """Discord withholds the text of a reply that does not mention the bot. Says so, once a day."""
        request = _request(message)
        is_allowed = self._dispatcher.allows_channel(request, parent_of(message.channel))
        if is_allowed and message.author.id not in self._hinted:
            self._hinted[message.author.id] = True
            if await self._platform.admits(request.member, request.workspace):
                await MessageReply(message, []).send(
                    Answer(self._platform.notice(request, "platforms.withheld"))
                )

    async def interaction(self, interaction: discord.Interaction) -> None:
        data: Payload = interaction.data or {}
        if interaction.type is InteractionType.autocomplete:
            await interaction.response.autocomplete(await self._choices(interaction, data))
        elif interaction.type is InteractionType.component and (key := _pressed(data)).endswith(FORM_MARK):
            lang = language_of(interaction.locale.value) or self._bot.settings.language
            await interaction.response.send_modal(embeds.form(lang, key))
        else:
            await self._answer(interaction, *_asked(interaction, data))

    async def _answer(
        self, interaction: discord.Interaction, asked: dict[str, Any], files: Sequence[Payload]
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
        command = self._bot.commands.get(request.command or "")
        surely_private = request.via == "shortcut" or bool(command and command.private)
        response = Response(interaction, request, surely_private, self._dispatcher.burst_gate, self._session)
        await self._platform.converse(request, response, parent_of(interaction.channel), self._upload(files))

    def _upload(self, files: Sequence[Payload]) -> Upload | None:
        if not files:
            return None
        file = files[likeliest_text([file["filename"] for file in files])]
        proxy = proxy_for(file["url"])
        return Upload(
            self._session, file["filename"], file["size"], file["url"], proxy=proxy, among=len(files)
        )

    async def _choices(self, interaction: discord.Interaction, data: Payload) -> list[Choice[str]]:
        focused = next(option for option in data["options"] if option.get("focused"))
        command, asker = self._bot.commands.get(data["name"]), str(interaction.user.id)
        if command is None or (arg := command.arg(focused["name"])) is None:
            return []
        if not await self._platform.admits(asker, str(interaction.guild_id or "")):
            return []
        earlier, typed = "", str(focused["value"])
        if arg.kind in LIST_ARGS and (parts := _EARLIER_TAGS.fullmatch(typed)):
            earlier, typed = parts.groups("")
        member = self._dispatcher.member(PLATFORM, asker)
        return [
            Choice(name=label(earlier + shown, _LONGEST_CHOICE), value=earlier + value)
            for shown, value in await self._dispatcher.complete(member, arg.kind, typed)
            if len(earlier + value) <= _LONGEST_CHOICE
        ]


def _request(message: discord.Message, quoted: str = "", replying_to: str = "") -> Request:
    return Request(
        PLATFORM,
        str(message.author.id),
        text=as_typed(message.content),
        quoted=quoted,
        replying_to=replying_to,
        workspace=str(message.guild.id) if message.guild else "",
        channel=str(message.channel.id),
        private=message.guild is None,
        admin=_manages_channel(message),
        delivery=f"{message.id} {message.edited_at}" if message.edited_at else str(message.id),
    )


def _asked(interaction: discord.Interaction, data: Payload) -> tuple[dict[str, Any], Sequence[Payload]]:
    """The request's own fields, and its files."""
    if interaction.type is InteractionType.component:
        return {"button": _pressed(data), "via": "button"}, ()
    if interaction.type is InteractionType.modal_submit:
        row = data["components"][0]
        box = row["component"] if "component" in row else row["components"][0]
        return {"button": data["custom_id"], "text": box["value"], "via": "button"}, ()
    if data["type"] == AppCommandType.message.value:
        target = data["resolved"]["messages"][data["target_id"]]
        sources = [target, *(snapshot["message"] for snapshot in target.get("message_snapshots", ()))]
        texts = (_text(s.get("content", ""), s.get("embeds", ())) for s in sources)
        files = [file for source in sources for file in source.get("attachments", ())]
        quoted = "\n\n".join(filter(None, texts))
        return {"quoted": quoted, "via": "shortcut"}, [f for f in files if not (quoted and f.get("width"))]
    args = {option["name"]: option["value"] for option in data.get("options", ())}
    files = [data["resolved"]["attachments"][str(args.pop(FILE))]] if FILE in args else []
    if data["name"] == SENTENCE:
        return {"text": as_typed(args.get("text", "")), "via": "slash"}, files
    args = {name: as_typed(value) if isinstance(value, str) else value for name, value in args.items()}
    return {"command": data["name"], "args": args, "via": "slash"}, files


def _pressed(data: Payload) -> str:
    """The key of the button, or of the option that was picked from a menu."""
    return str(data["values"][0] if data.get("values") else data["custom_id"])


def _words(message: discord.Message | discord.MessageSnapshot) -> str:
    return _text(message.content, [embed.to_dict() for embed in message.embeds])


def _text(content: str, its_embeds: Sequence[Payload]) -> str:
    """A bot's words are in its embeds. Those of other types are previews of links."""
    rich = (embed for embed in its_embeds if embed.get("type", "rich") == "rich")
    shown = [as_shown(embed.get("description") or embed.get("title") or "") for embed in rich]
    return "\n\n".join(filter(None, [as_typed(content), *shown]))


def _a_key(message: discord.Message | None) -> str:
    """That of any of its buttons or options, by which the bot knows a reply of its own."""
    for row in message.components if message else ():
        for control in row.children if isinstance(row, discord.ActionRow) else ():
            if isinstance(control, discord.SelectMenu) and control.options:
                return control.options[0].value
            if isinstance(control, discord.Button) and control.custom_id:
                return control.custom_id
    return ""


def parent_of(channel: object) -> str:
    return str(channel.parent_id) if isinstance(channel, discord.Thread) else ""


def _manages_channel(message: discord.Message) -> bool:
    channel = message.channel.parent if isinstance(message.channel, discord.Thread) else message.channel
    if channel is None or not isinstance(message.author, discord.Member):
        return False
    return channel.permissions_for(message.author).manage_channels
