"""Reading a book page by page, where its licence allows."""

import re

from bot.core.errors import Unanswerable
from bot.core.reply import Line, Reply
from bot.turn import Turn
from engines.books.notes import sentences_of
from engines.text.folding import fold
from storage.rows import Work

# The licence must begin so, since "not in the public domain" names one too.
_OPEN_LICENCE = re.compile(
    fold(
        r"cc[- ]?(?:by|0|zero)|creative commons|public[- ]domain|pd$|(?:https?://)?creativecommons\.org/"
        r"|パブリック[・ ]?ドメイン|クリエイティブ[・ ]?コモンズ|著作権(?:切れ|消滅|保護期間満了)"
    )
)
_PAGE = 600  # characters: a phone's screen or two


def is_open(work: Work) -> bool:
    return bool(_OPEN_LICENCE.match(fold(work.license).strip()))


def can_be_read(work: Work) -> bool:
    return work.kind == "books" and bool(work.text) and is_open(work)


def credit(turn: Turn, work: Work) -> tuple[Line, ...]:
    """All who made it, its licence and where it comes from."""
    roles = {"illustrators": work.illustrators, "translators": work.translators}
    parts = [turn.say(f"work.{role}", names=turn.listed(names)) for role, names in roles.items() if names]
    licence = turn.say_or(f"work.licence.{work.license.casefold()}", work.license)
    parts += [work.publisher, str(work.year or ""), work.credit, licence]
    said = turn.say("books.between").join(filter(None, parts))
    return (Line(said or turn.say("work.source"), url=work.url),) if said or work.url else ()


def read_book(turn: Turn, book: Work) -> Reply:
    if not can_be_read(book):
        raise Unanswerable("refused", "work.excerpt_only")
    pages = pages_of(book.text)
    page = turn.page(pages, 1)
    return Reply(
        title=" — ".join(filter(None, (book.title, book.creator))),
        lines=tuple(Line(paragraph) for paragraphs in page.entries for paragraph in paragraphs),
        notes=(Line(turn.say("work.page", page=page.start, pages=len(pages))), *credit(turn, book)),
        buttons=page.buttons,
    )


def pages_of(text: str) -> list[list[str]]:
    """Whole paragraphs, except that one longer than a page is broken between its sentences."""
    pages: list[list[str]] = []
    room = 0
    for paragraph in filter(None, map(str.strip, text.split("\n"))):
        for part in [paragraph] if len(paragraph) <= _PAGE else sentences_of(paragraph):
            for start in range(0, len(part), _PAGE):
                piece = part[start : start + _PAGE]
                if len(piece) > room:
                    pages.append([])
                    room = _PAGE
                pages[-1].append(piece)
                room -= len(piece)
    if len(pages) > 1 and room > _PAGE * 2 / 3:  # a line or two would not show how it ends
        pages[-2:] = [pages[-2] + pages[-1]]
    return pages
