"""The Markdown of Global Storybooks: a title, pages after bare `##` lines, and a last block of credits."""

import re

from storage.readers.values import tidy

_PAGE_BREAK = re.compile(r"^##[ \t]*$", re.MULTILINE)
_TITLE = re.compile(r"\s*#[ \t]+(.+)")
_CREDIT = re.compile(r"^[*-][ \t]++([A-Za-z ]+):[ \t]*(.*)$", re.MULTILINE)
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_FIELDS = {
    "license": "license",
    "text": "authors",
    "illustration": "illustrators",
    "translation": "translators",
    "language": "lang",
    "level": "level",
}


def parse_storybook(markdown: str) -> dict[str, str]:
    """Blank lines set the pages apart. Any other Markdown gives its first heading and its text."""
    fields, markdown = {}, markdown.replace("\xa0", " ")
    if title := _TITLE.match(markdown):
        fields["title"], markdown = title[1].strip(), markdown[title.end() :]
    pages = _PAGE_BREAK.split(_IMAGE.sub("", markdown))
    credits = {name.lower(): value.strip() for name, value in _CREDIT.findall(pages[-1])}
    if credits.keys() & _FIELDS.keys():
        pages[-1] = _CREDIT.sub("", pages[-1])
        fields |= {_FIELDS[name]: value for name, value in credits.items() if name in _FIELDS}
        fields["license"] = re.sub(r"^\[(.*?)\].*", r"\1", fields.get("license", ""))
        fields["credit"] = "; ".join(f"{n.title()}: {v}" for n, v in credits.items() if n not in _FIELDS)
    return {**fields, "text": tidy("\n\n".join(pages).split("\n"))}
