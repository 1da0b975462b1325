"""The reviews behind an opinion word, and one review in full."""

import re
import textwrap
from typing import Any

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.opinions.interpreter import Interpreter, Rendered
from bot.features.opinions.names import language_name, polarity_name
from bot.library.opinions import ENGINE
from bot.turn import Turn
from engines.opinions.index import Pattern
from engines.opinions.search import matching
from engines.opinions.summary import rows_using
from engines.text.analyser import analyse
from storage.rows import Work

_PAGE = 3
_EXCERPT = 200
_NAME = 80
_PART = 1500  # characters of a review on one page
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+|\n")


def opinion_reviews(turn: Turn, lang: str, patterns: list[Any], word: str | None = None) -> Reply:
    reviews, rows = turn.model(ENGINE).languages.get(lang), []
    searched = [*map(Pattern._make, patterns)]
    if reviews:
        hits = matching(reviews, searched, turn.library.alive("reviews", reviews.ids))
        rows = (rows_using(reviews, hits, word) if word else hits).tolist()
    if not reviews or not rows:
        raise Unanswerable("not_found", "opinions.reviews.gone")
    page, interpreter = turn.page(rows, _PAGE), Interpreter.of(turn)
    works = turn.library.catalogue.works_by_id(reviews.ids[page.entries])
    terms = {word} if word else {term for pattern in searched for term in pattern.slots[0]}
    items = tuple(
        _item(interpreter, works[reviews.ids[row]], terms, reviews.polarities[row])
        for row in page.entries
        if reviews.ids[row] in works
    )
    spelling = word and reviews.lexicon.spellings[reviews.lexicon.numbers[word]]
    wording = "opinions.reviews.title" if word else "opinions.reviews.all"
    title = turn.say(wording, count=len(rows), language=language_name(turn, lang), word=spelling)
    return Reply(title, items=items, start=page.start, buttons=page.buttons)


def read_review(turn: Turn, review: int, translated: bool = False) -> Reply:
    work = turn.library.catalogue.work(review)
    if work is None:
        raise Unanswerable("not_found", "name.removed")
    page = turn.page(textwrap.wrap(work.text, _PART, replace_whitespace=False), 1)
    interpreter, original, buttons = Interpreter.of(turn), " ".join(page.entries), page.buttons
    passage = interpreter.passage(original, work.lang) if translated else Rendered(original)
    if interpreter.joins(work.lang, turn.lang):
        label = turn.say("opinions.reviews.original" if translated else "opinions.reviews.translate")
        buttons += (turn.again(label, replace=True, translated=not translated, page=turn.args.get("page")),)
    about = [Line(text) for text in (clipped(work.creator, _NAME), _stars(work)) if text]
    quoted = [Line(line, "quote") for line in passage.text.splitlines() if line.strip()]
    notes = [Line(text) for text in (passage.note, work.credit, work.license) if text]
    notes += [Line(turn.say("opinions.reviews.source"), url=work.url)] if work.url else []
    return Reply(clipped(work.title, _NAME), (*about, *quoted), notes=tuple(notes), buttons=buttons)


def _item(interpreter: Interpreter, review: Work, terms: set[str], polarity: int) -> Item:
    turn = interpreter.turn
    excerpt = interpreter.passage(_excerpt(review, terms), review.lang)
    verdict = _stars(review) or turn.say("opinions.reviews.estimated", polarity=polarity_name(turn, polarity))
    about = (clipped(review.creator or review.title, _NAME), verdict, review.credit)
    label = turn.say("opinions.reviews.whole" if review.lang == turn.lang else "opinions.reviews.original")
    return Item(
        "review",
        review.public_id,
        excerpt.text,
        why=excerpt.note,
        detail=" · ".join(filter(None, about)),
        url=review.url,
        work=review.id,
        button=Button(label, "read_review", {"review": review.id}),
    )


def _excerpt(review: Work, terms: set[str]) -> str:
    """The first sentence that uses one of the terms, or the part of a long one that does."""
    for sentence in _SENTENCE_END.split(f"{review.text}\n{review.title}"):
        pieces = textwrap.wrap(sentence, _EXCERPT)
        for place, piece in enumerate(pieces):
            if any(token.lemma in terms for token in analyse(piece, review.lang)):
                return "…" * (place > 0) + piece + "…" * (place < len(pieces) - 1)
    return clipped(" ".join(review.text.split()), _EXCERPT)


def _stars(review: Work) -> str:
    return "" if review.rating is None else f"★{review.rating:g}"
