"""Prose without its markup: HTML, web novels' notations, Gutenberg's wrapper and storybooks' Markdown."""

import re
from collections.abc import Mapping

from storage.readers import aozora
from storage.readers.values import tidy

_TAG = re.compile(
    r"</?(?:p|br|div|span|b|i|u|em|strong|ul|ol|li|h[1-6]|font|ruby|blockquote|a(?= href|>)|"
    r"img|hr|table|su[bp]|cite|center|small|section)"
    r"(?:\s[^<>]*+)?/?>",
    re.IGNORECASE,
)
_LINE_TAG = re.compile(r"<(?:p|br|div)\b", re.IGNORECASE)
_EMPTY_RAW_TAG = re.compile(r"<(?:title|script|style)\b[^<>]*/>")  # XHTML's, which HTML takes for open
_BLOCKS = frozenset("p div li td th dt dd h1 h2 h3 h4 h5 h6 blockquote section hr pre figcaption".split())
_UNREAD = frozenset(("head", "script", "style", "rt", "rp", "nav"))

_PIXIV = re.compile(
    r"\[\[(?:rb|jumpuri|emphasismark):([^\[\]>＞]*+)[>＞][^\[\]]*+\]\]"
    r"|\[(?:newpage|(?:pixivimage|uploadedimage|jump):[\w-]++)\]"
)
_PIXIV_WRAPPER = re.compile(r"\[(?:chapter|b|i):([^\[\]]*+)\]")
_NAROU_IMAGE = re.compile(r"<i\d++\|\d++>")

_GUTENBERG_START = re.compile(
    r"^\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,400}\*\*\*|^\*END[* ]THE SMALL PRINT.*",
    re.MULTILINE | re.IGNORECASE,
)
_GUTENBERG_END = re.compile(r"^(?:\*\*\* ?)?End of (?:the |this )?Project Gutenberg", re.MULTILINE | re.I)
_GUTENBERG_FIELD = re.compile(
    r"^(Title|Author|Translator|Illustrator)s?: (.+(?:\n {2,}+\S.*)*+)", re.MULTILINE
)
_GUTENBERG_PRODUCER = re.compile(r"\A\s*+(?:Produced by|E-?text prepared by|Transcribed from) .*(?:\n.+)*+")
_GUTENBERG_NOTATION = re.compile(r"\[Illustration[^\[\]]*+\]|(?<!\w)_([^_]{1,300}+)_(?!\w)")

_FRONT_MATTER = re.compile(r"\A---\n((?:[\w -].*\n){1,60}?)---\n")
_FRONT_FIELD = re.compile(r"""^(title|author): *+["']?+(.*[^\s"'])""", re.MULTILINE)
_MARKDOWN = re.compile(r"^#{1,6} +(?=\S)|\*\*([^*\n]++)\*\*|\[([^\[\]\n]++)\]\(http[^()\s]*+\)", re.MULTILINE)
_PAGE_BREAK = re.compile(r"^##[ \t]*$", re.MULTILINE)
_STORYBOOK_TITLE = re.compile(r"\s*#[ \t]+(.+)")
_STORYBOOK_CREDIT = re.compile(r"^[*-][ \t]++([A-Za-z ]+):[ \t]*(.*)$", re.MULTILINE)
_STORYBOOK_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_STORYBOOK_FIELDS = {
    "license": "license",
    "text": "authors",
    "illustration": "illustrators",
    "translation": "translators",
    "language": "lang",
    "level": "level",
}


class _Lines:
    """Takes the HTML parser's events, so that no tree is built however deep the tags go."""

    def __init__(self, keeps_breaks: bool) -> None:
        self._pieces = ["\n"]
        self._unread = 0
        self._keeps_breaks = keeps_breaks

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unread += tag in _UNREAD
        self._keeps_breaks |= tag == "pre"
        if tag == "img" and "gaiji" in attributes.get("class", ""):  # a rare character, as a picture
            self.data(alt if len(alt := attributes.get("alt", "")) == 1 else "〓")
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
    if book := parse_gutenberg(text):
        text = book["text"]
    if "<" in text:
        text = _NAROU_IMAGE.sub("", text)
        text = html_text(text) if _TAG.search(text) else text
    if "[" in text:
        bare = _PIXIV_WRAPPER.sub(r"\1", _PIXIV.sub(lambda tag: (tag[1] or "").strip(), text))
        text = text if bare == text else tidy(bare.split("\n"))
    return aozora.plain(text) if "［＃" in text else aozora.without_ruby(text)


def parse_gutenberg(text: str) -> dict[str, str] | None:
    """What stands between the START and END lines, named by the header. None for any other text."""
    if "*" not in text or not (start := _GUTENBERG_START.search(text)):
        return None
    body = _GUTENBERG_PRODUCER.sub("", _GUTENBERG_END.split(text[start.end() :], maxsplit=1)[0])
    body = tidy(_GUTENBERG_NOTATION.sub(r"\1", body).split("\n"))
    fields = {"text": body, "credit": "Project Gutenberg"}
    for name, value in _GUTENBERG_FIELD.findall(text[: start.start()]):
        fields.setdefault("title" if name == "Title" else f"{name.lower()}s", value)
    return fields


def parse_storybook(markdown: str) -> dict[str, str]:
    """A title, pages after bare `##` lines, and a block of credits. Other Markdown gives a title and text."""
    fields = {}
    if (front := _FRONT_MATTER.match(markdown)) and re.match(r"\w+:", front[1]):
        fields = {name.replace("author", "authors"): value for name, value in _FRONT_FIELD.findall(front[1])}
        markdown = markdown[front.end() :]
    if "title" not in fields and (title := _STORYBOOK_TITLE.match(markdown)):
        fields["title"], markdown = title[1].strip(), markdown[title.end() :]
    pages = _PAGE_BREAK.split(_STORYBOOK_IMAGE.sub("", markdown))
    credits = {name.lower(): value.strip() for name, value in _STORYBOOK_CREDIT.findall(pages[-1])}
    if credits.keys() & _STORYBOOK_FIELDS.keys():
        pages[-1] = _STORYBOOK_CREDIT.sub("", pages[-1])
        fields |= {
            _STORYBOOK_FIELDS[name]: value for name, value in credits.items() if name in _STORYBOOK_FIELDS
        }
        fields["license"] = re.sub(r"^\[(.*?)\].*", r"\1", fields.get("license", ""))
        fields["credit"] = "; ".join(
            f"{n.title()}: {v}" for n, v in credits.items() if n not in _STORYBOOK_FIELDS
        )
    return {**fields, "text": tidy(_MARKDOWN.sub(r"\1\2", "\n\n".join(pages)).split("\n"))}
