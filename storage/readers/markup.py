"""Prose without its markup: HTML, the notations of web novels, and Project Gutenberg's wrapper."""

import html
import re
from collections.abc import Mapping

from storage.readers import aozora
from storage.readers.values import tidy

_TAG = re.compile(
    r"</?(?:p|br|div|span|b|i|u|em|strong|ul|ol|li|h[1-6]|font|ruby|blockquote|a(?= href|>))"
    r"(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:[a-z]{2,8}|#\d{1,6}|#x[\da-f]{1,5});", re.IGNORECASE)
_LINE_TAG = re.compile(r"<(?:p|br|div)\b", re.IGNORECASE)
_EMPTY_RAW_TAG = re.compile(r"<(?:title|script|style)\b[^<>]*/>")  # XHTML's, which HTML takes for open
_BLOCKS = frozenset("p div li tr dt dd h1 h2 h3 h4 h5 h6 blockquote section hr pre figcaption".split())
_UNREAD = frozenset(("head", "script", "style", "rt", "rp", "nav"))

_PIXIV = re.compile(
    r"\[\[(?:rb|jumpuri|emphasismark):([^\[\]>]*+)>[^\[\]]*+\]\]"
    r"|\[(?:newpage|(?:pixivimage|uploadedimage|jump):[\w-]++)\]"
)
_PIXIV_WRAPPER = re.compile(r"\[(?:chapter|b|i):([^\[\]]*+)\]")
_NAROU_IMAGE = re.compile(r"<i\d++\|\d++>")

_GUTENBERG_START, _GUTENBERG_END = (
    re.compile(rf"^\*\*\* ?{word} OF TH(?:E|IS) PROJECT GUTENBERG[^*]{{0,400}}\*\*\*", re.MULTILINE | re.I)
    for word in ("START", "END")
)
_GUTENBERG_FIELD = re.compile(
    r"^(Title|Author|Translator|Illustrator)s?: (.+(?:\n {2,}+\S.*)*+)", re.MULTILINE
)
_GUTENBERG_PRODUCER = re.compile(r"\A\s*+(?:Produced by|E-?text prepared by|Transcribed from) .*(?:\n.+)*+")
_GUTENBERG_LAST_LINE = re.compile(r"^End of (?:the )?Project Gutenberg", re.MULTILINE | re.IGNORECASE)


class _Lines:
    """Takes the HTML parser's events, so that no tree is built however deep the tags go."""

    def __init__(self, keeps_breaks: bool) -> None:
        self._pieces = ["\n"]
        self._unread = 0
        self._keeps_breaks = keeps_breaks

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unread += tag in _UNREAD
        self._keeps_breaks |= tag == "pre"
        if tag == "br" or (tag in _BLOCKS and self._pieces[-1] != "\n"):
            self._pieces.append("\n")

    def end(self, tag: str) -> None:
        self._unread -= tag in _UNREAD
        if tag in _BLOCKS and self._pieces[-1] != "\n":
            self._pieces.append("\n")

    def data(self, text: str) -> None:
        text = text if self._keeps_breaks else re.sub("[ \t\r\n]+", " ", text)
        if not self._unread and (text != " " or self._pieces[-1] != "\n"):
            self._pieces.append(text)

    def close(self) -> str:
        return tidy([line.strip(" ") for line in "".join(self._pieces).replace("\xa0", " ").split("\n")])


def html_text(marked: str) -> str:
    """A line for each paragraph, without ruby. Where no tag breaks a line, the text's own breaks stay."""
    from lxml import etree

    parser = etree.HTMLParser(target=_Lines(not _LINE_TAG.search(marked)), huge_tree=True)
    parser.feed(_EMPTY_RAW_TAG.sub("", marked) + " ")
    return str(parser.close())


def without_markup(text: str) -> str:
    """Each notation is looked for only where its first character occurs, which keeps imports quick."""
    if "<" in text:
        text = _NAROU_IMAGE.sub("", text)
        text = html_text(text) if _TAG.search(text) else text
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "[" in text:
        bare = _PIXIV_WRAPPER.sub(r"\1", _PIXIV.sub(lambda tag: (tag[1] or "").strip(), text))
        text = text if bare == text else tidy(bare.split("\n"))
    return aozora.plain(text) if "［＃" in text else aozora.without_ruby(text)


def parse_gutenberg(text: str) -> dict[str, str] | None:
    """What stands between the START and END lines, named by the header. None for any other text."""
    if "***" not in text or not (start := _GUTENBERG_START.search(text)):
        return None
    body = _GUTENBERG_END.split(text[start.end() :], maxsplit=1)[0]
    body = _GUTENBERG_LAST_LINE.split(_GUTENBERG_PRODUCER.sub("", body), maxsplit=1)[0]
    fields = {"text": body.strip("\n"), "credit": "Project Gutenberg"}
    for name, value in _GUTENBERG_FIELD.findall(text[: start.start()]):
        fields.setdefault("title" if name == "Title" else f"{name.lower()}s", value)
    return fields
