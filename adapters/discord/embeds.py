"""A reply as Discord messages: an embed each, with the files and buttons on the last."""

import io
from dataclasses import dataclass, field
from typing import Any

import discord

from adapters import layout
from adapters.discord.text import escape, label, markdown, size
from adapters.dispatch import Answer
from bot.core.locale import say
from bot.core.reply import File, Line, Reply

COMMENT = "comment"
USUAL_FILE_LIMIT = 10 * 1024 * 1024

_COLOUR = 0x3B6EA5
_ROOM = 4000
_LONGEST_TITLE = 256
_LONGEST_FOOTER = 1400  # an author, a title, a description and a footer may total 6,000
_MOST_PAGES = 4  # an app that a member installed for themselves gets five follow-ups
_LONGEST_ALT = 1024
_PICTURE = "chart.png"


@dataclass
class Page:
    embed: discord.Embed
    view: discord.ui.View | None = None
    files: list[File] = field(default_factory=list)
    alt: str | None = None  # describes the picture among the files

    def to_send(self) -> dict[str, Any]:
        """New for each attempt, since sending closes the files."""
        extras = {"view": self.view, "files": self._opened_files()}
        return {"embed": self.embed} | {name: value for name, value in extras.items() if value}

    def to_edit(self) -> dict[str, Any]:
        """Also clears whatever the message had before."""
        content = {"embed": self.embed, "view": self.view, "attachments": self._opened_files()}
        # The SDK leaves the client's own setting out of an edit that has no text.
        return content | {"allowed_mentions": discord.AllowedMentions.none()}

    def _opened_files(self) -> list[discord.File]:
        return [
            discord.File(
                io.BytesIO(file.data), file.name, description=self.alt if file.name == _PICTURE else None
            )
            for file in self.files
        ]


def pages(answer: Answer, file_limit: int = USUAL_FILE_LIMIT, asked: str = "") -> list[Page]:
    reply = answer.reply
    files = [file for file in (answer.picture and File(_PICTURE, answer.picture), reply.file) if file]
    if any(len(file.data) > file_limit for file in files):
        files = [file for file in files if len(file.data) <= file_limit]
        reply = layout.with_note(reply, "platforms.too_large")
    embeds = _embeds(reply)
    if len(embeds) > _MOST_PAGES:
        files.append(File("answer.txt", reply.plain_text().encode(errors="replace")))
        embeds = [embeds[0].set_footer(text=say(reply.lang, "platforms.rest_in_file"))]
    if files and files[0].name == _PICTURE:
        embeds[-1].set_image(url=f"attachment://{_PICTURE}")
    if asked:
        embeds[0].set_author(name=label(asked, _LONGEST_TITLE))
    alt = label(reply.chart.alt, _LONGEST_ALT) if reply.chart else None
    return [*map(Page, embeds[:-1]), Page(embeds[-1], _controls(reply), files, alt)]


def form(lang: str, key: str) -> discord.ui.Modal:
    modal = discord.ui.Modal(title=say(lang, "platforms.form.title"), custom_id=key, timeout=None)
    box: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id=COMMENT, style=discord.TextStyle.paragraph, max_length=layout.LONGEST_FORM_TEXT
    )
    text, hint = say(lang, "platforms.form.label"), say(lang, "platforms.form.hint")
    modal.add_item(discord.ui.Label(component=box, text=text, description=hint))
    modal.stop()
    return modal


def _embeds(reply: Reply) -> list[discord.Embed]:
    title = escape(" ".join(reply.title.split()))
    has_title = size(title) <= _LONGEST_TITLE
    # A footer is plain text, so it can hold no link and nothing that is meant to be copied.
    small = [note for note in reply.notes if note.style == "plain" and not note.url]
    footer = "\n".join(note.text for note in small).strip()
    has_footer = size(footer) <= _LONGEST_FOOTER
    other_notes = [note for note in reply.notes if note not in small or not has_footer]
    paragraphs = [
        *layout.of_lines([] if has_title else [Line(reply.title, "strong")]),
        *layout.body(reply),
        *layout.of_lines([Line(""), *other_notes] if other_notes else []),
    ]
    parts = layout.paged(map(markdown, paragraphs), lambda text: size(text) + 1, _ROOM)
    descriptions = [text for part in parts if (text := "\n".join(part).strip())] or ["" if title else "…"]
    embeds = [discord.Embed(description=text or None, colour=_COLOUR) for text in descriptions]
    if title and has_title:
        embeds[0].title = title
    if footer and has_footer:
        embeds[-1].set_footer(text=footer)
    return embeds


def _controls(reply: Reply) -> discord.ui.View | None:
    if not (rows := layout.controls(reply)):
        return None
    view = discord.ui.View(timeout=None)
    for number, (buttons, placeholder) in enumerate(rows):
        if placeholder:
            options = [discord.SelectOption(label=label(b.label, 100), value=b.key) for b in buttons]
            view.add_item(
                discord.ui.Select(
                    custom_id=f"menu:{number}", placeholder=placeholder, options=options, row=number
                )
            )
            continue
        for button in buttons:
            style = discord.ButtonStyle.primary if button.more else discord.ButtonStyle.secondary
            shown = label(button.label, 80)
            view.add_item(discord.ui.Button(label=shown, style=style, custom_id=button.key, row=number))
    # The SDK keeps no stopped view, so none can expire or pile up. Clicks arrive as plain interactions.
    view.stop()
    return view
