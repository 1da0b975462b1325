"""Discord's Markdown, read and disarmed."""

import re

from adapters.layout import Paragraph, Span, clip

_MENTION = re.compile(r"<(?:@[!&]?|#)\d+>")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_UNPREVIEWED_LINK = re.compile(r"<(https?://[^\s<>]+)>")
_INLINE_MARKUP = re.compile(r"[\\*_~`|\[\]<]|:(?=//)|@(?=everyone|here)")
_LINE_MARKUP = re.compile(r"^( *)(?=[>#-])|^( *\d+)(?=\. )", re.MULTILINE)
_OWN_MARKUP = re.compile(r"\\(.)|\*\*|```|\u200b|^> |\]\(https?://[^\s()]*\)|\[↗?", re.MULTILINE)


def as_typed(text: str) -> str:
    """What the member wrote, without mentions or the fence around pasted text."""
    text = _UNPREVIEWED_LINK.sub(r"\1", _CUSTOM_EMOJI.sub(r"\1", _MENTION.sub("", text)))
    return text.replace("```", "\n").strip()


def as_shown(markdown: str) -> str:
    """The words of one of the bot's own embeds."""
    return _OWN_MARKUP.sub(lambda markup: markup[1] or "", markdown)


def size(text: str) -> int:
    """In UTF-16 units, the larger of the ways to count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def label(text: str, longest: int) -> str:
    return clip(text, longest, size)


def escape(text: str) -> str:
    """discord.py's own leaves links, mentions and numbered lists as they are."""
    return _LINE_MARKUP.sub(r"\g<0>\\", _INLINE_MARKUP.sub(r"\\\g<0>", text))


def markdown(paragraph: Paragraph) -> str:
    if paragraph.style == "code":
        return "```\n" + paragraph.text.replace("`", "`\u200b") + "\n```"
    text = "".join(map(_span, paragraph.spans))
    return "> " + text.replace("\n", "\n> ") if paragraph.style == "quote" else text


def _span(span: Span) -> str:
    text = escape(span.text)
    if span.url and text == span.text and "\n" not in text:
        text = f"[{text}]({span.url})"
    elif span.url:  # escapes would show inside a link's label
        text += f" [↗]({span.url})"
    return f"**{text}**" if span.bold and text.strip() else text
