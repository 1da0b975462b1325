"""The reviews behind a point or a word, and one review in full."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.opinions.findings import Findings
from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.quoting import Quoter
from bot.features.opinions.wording import point_name, polarity_name
from bot.library.opinions import ENGINE, as_review
from bot.turn import Turn
from engines.opinions import GENERAL, Polarity, Quote, quotes
from engines.opinions.index import Pattern, PhraseIndex
from engines.opinions.names import short_title
from engines.text.analyser import analyse_corpus
from storage.rows import Work

Terms = list[list[list[str]]]  # the slots of each of some patterns

_PAGE = 3
_EXCERPT = 200  # characters, as are the next three
_NAME = 80
_LABEL = 24
_PART = 1500  # of a review on one page
_UNSURE_MARK = "⚠"
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+|\n")


def opinion_reviews(
    turn: Turn, reviews: list[int], total: int, point: list[Any] | None = None, terms: Terms | None = None
) -> Reply:
    """Each review is shown by its sentence on the point, or that has the terms, or else by its best."""
    model, rows = turn.model(ENGINE), {}
    for lang, own in model.languages.items():
        ids = own.shelf.ids
        rows[lang] = np.flatnonzero(np.isin(ids, reviews) & turn.alive(ENGINE, "reviews", ids))
    said = [quote for quote in quotes(model, rows) if not point or _makes(quote, *point)]
    alive = {review for lang in rows for review in model.languages[lang].shelf.ids[rows[lang]].tolist()}
    still = {quote.review for quote in said} if point else alive
    if not (listed := [review for review in reviews if review in still]):
        raise Unanswerable("not_found", "opinions.reviews.gone")
    page, count = turn.page(listed, _PAGE), total - len(reviews) + len(listed)
    wording = "point" if point else "terms" if terms else "all"
    name = point_name(turn, point[0], Polarity(point[1])) if point else ""
    return Reply(
        turn.say(f"opinions.reviews.{wording}", count=count, point=name),
        items=tuple(listed_reviews(turn, page.entries, said, terms)),
        start=page.start,
        notes=(Line(turn.say("opinions.reviews.first", count=len(listed))),) if count > len(listed) else (),
        buttons=page.buttons,
    )


def _makes(quote: Quote, subject: str, side: int) -> bool:
    return quote.side == side and subject in (quote.subject, GENERAL)


def mentions(findings: Findings) -> Reply:
    """Where no review is of the query. Their stars are for other things, so there is no verdict."""
    turn = findings.turn
    page = turn.page(list(findings.polarities), _PAGE)
    return Reply(
        title=turn.say("opinions.title", query=findings.query),
        lines=(Line(turn.say("opinions.only_mentions", count=len(findings.polarities))),),
        items=tuple(listed_reviews(turn, page.entries, [], findings.every_term)),
        start=page.start,
        notes=tuple(map(Line, findings.notes())),
        buttons=(*page.buttons, turn.again(turn.say("opinions.by_paper"), method="paper")),
        resolved={"terms": findings.terms},
    )


def read_review(turn: Turn, review: int, translated: bool = False) -> Reply:
    work = turn.library.catalogue.work(review)
    if work is None:
        raise Unanswerable("not_found", "name.removed")
    page = turn.page(textwrap.wrap(work.text, _PART, replace_whitespace=False), 1)
    interpreter, text, buttons = Interpreter.of(turn), " ".join(page.entries), page.buttons
    notes = [Line(text) for text in (work.credit, work.license) if text]
    if translated and (translation := interpreter.passage(text, work.lang)):
        text = translation.marked(_UNSURE_MARK)
        notes.insert(0, Line(turn.say("opinions.reviews.machine", mark=_UNSURE_MARK)))
    if interpreter.joins(work.lang, turn.lang):
        label = turn.say("opinions.reviews.original" if translated else "opinions.reviews.translate")
        buttons += (turn.again(label, replace=True, translated=not translated, page=turn.args.get("page")),)
    if work.url:
        notes.append(Line(turn.say("opinions.reviews.source"), url=work.url))
    about = [Line(text) for text in (clipped(work.creator, _NAME), _stars(work)) if text]
    body = [Line(line, "quote") for line in text.splitlines() if line.strip()]
    return Reply(clipped(work.title, _NAME), (*about, *body), notes=tuple(notes), buttons=buttons)


def listed_reviews(
    turn: Turn, ids: list[int], said: Sequence[Quote], terms: Terms | None = None
) -> Iterator[Item]:
    """Each by its sentence that has the terms, or else by the best of what it `said`."""
    quoter, works = Quoter(Interpreter.of(turn)), turn.library.catalogue.works_by_id(ids)
    for review in (works[number] for number in ids if number in works):
        shelf = turn.model(ENGINE).languages[review.lang].shelf
        polarity = int(shelf.polarities[np.argmax(shelf.ids == review.id)])
        own = [quote for quote in said if quote.review == review.id and not terms]
        own = [quote for quote in own if quote.side == polarity] or own
        quotation = quoter.best(own)
        why = quotation.text if quotation else quoter.in_words(own)
        if not why:
            opening = clipped(" ".join(as_review(review).whole.replace("\n", " — ", 1).split()), _EXCERPT)
            original = _sentence_with(review, terms) if terms else opening
            why = quoter.worded(original, quoter.translation(original, review), review)
        yield review_item(turn, review, polarity, why)


def review_item(turn: Turn, review: Work, polarity: int, why: str) -> Item:
    label = turn.say("opinions.reviews.whole")
    headline = clipped(review.title or review.text, _LABEL)
    return Item(
        "review",
        review.public_id,
        clipped(short_title(review.creator or review.title), _NAME) or label,
        why=why,
        detail=_stars(review)
        or turn.say("opinions.reviews.estimated", polarity=polarity_name(turn, polarity)),
        url=review.url,
        work=review.id,
        button=Button(
            turn.say("opinions.reviews.read", headline=headline), "read_review", {"review": review.id}
        ),
    )


def _sentence_with(review: Work, terms: Terms) -> str:
    """The first sentence that has one of the patterns, or the part of a long one that does."""
    pieces = []
    for sentence in _SENTENCE_END.split(f"{review.text}\n{review.title}"):
        parts = textwrap.wrap(sentence, _EXCERPT)
        pieces += [
            ("…" if place else "") + part + ("…" if part != parts[-1] else "")
            for place, part in enumerate(parts)
        ]
    index = PhraseIndex.build(analyse_corpus(pieces, review.lang))
    patterns = [Pattern(slots[:size]) for size in (None, 1) for slots in terms]
    return next((pieces[row] for pattern in patterns for row in index.find(pattern)), pieces[0])


def _stars(review: Work) -> str:
    return "" if review.rating is None else f"★{review.rating:g}"
