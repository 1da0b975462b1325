"""The reviews behind a point or a word, and one review in full."""

import re
import textwrap
from collections.abc import Container, Iterator, Mapping
from typing import Any

import numpy as np

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.features.opinions.findings import Findings
from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.quoting import Quotation, Quoter
from bot.features.opinions.wording import point_name, polarity_name
from bot.library.opinions import ENGINE, as_review
from bot.turn import Turn
from engines.opinions import Point, points
from engines.opinions.index import Pattern, PhraseIndex, Rows
from engines.opinions.names import short_title
from engines.text.analyser import analyse_corpus
from storage.rows import Work

Terms = list[list[list[str]]]  # the slots of each of some patterns

_PAGE = 3
_EXCERPT = 200  # characters, as are the next two
_NAME = 80
_PART = 1500  # of a review on one page
_UNSURE_MARK = "⚠"
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+|\n")


def opinion_reviews(
    turn: Turn, reviews: list[int], total: int, point: list[Any] | None = None, terms: Terms | None = None
) -> Reply:
    """Each review is shown by its sentence on the point, or that has the terms, or else by its best."""
    rows = {}
    for lang, own in turn.model(ENGINE).languages.items():
        rows[lang] = np.flatnonzero(
            np.isin(own.shelf.ids, reviews) & turn.alive(ENGINE, "reviews", own.shelf.ids)
        )
    made = [p for p in points(turn.model(ENGINE), rows) if not point or [p.subject, p.side] == point]
    polarities = _polarities(turn, rows)
    still = {quote.review for found in made for quote in found.quotes} if point else polarities.keys()
    if not (listed := [review for review in reviews if review in still]):
        raise Unanswerable("not_found", "opinions.reviews.gone")
    page, count = turn.page(listed, _PAGE), total - len(reviews) + len(listed)
    wording = "point" if point else "terms" if terms else "all"
    return Reply(
        turn.say(
            f"opinions.reviews.{wording}", count=count, point=point_name(turn, made[0]) if point else ""
        ),
        items=tuple(_items(turn, page.entries, polarities, made, terms)),
        start=page.start,
        notes=(Line(turn.say("opinions.reviews.first", count=len(listed))),) if count > len(listed) else (),
        buttons=page.buttons,
    )


def mentions(findings: Findings) -> Reply:
    """Where no review is of the query. Their stars are for other things, so there is no verdict."""
    turn = findings.turn
    polarities = _polarities(turn, {lang: hits.rows for lang, hits in findings.matched.items()})
    page = turn.page(list(polarities), _PAGE)
    terms = [slots for patterns in findings.terms.values() for slots in patterns]
    return Reply(
        title=turn.say("opinions.title", query=findings.query),
        lines=(Line(turn.say("opinions.only_mentions", count=len(polarities))),),
        items=tuple(_items(turn, page.entries, polarities, [], terms)),
        start=page.start,
        notes=tuple(map(Line, findings.notes())),
        buttons=(*page.buttons, turn.again(turn.say("opinions.by_paper"), method="paper")),
        resolved={"terms": findings.terms},
    )


def excerpts(
    turn: Turn, rows: Mapping[str, Rows], made: list[Point], only_these: bool, shown: Container[int]
) -> Iterator[Item]:
    """The first few reviews that are not among `shown`; with `only_these`, those that make a point."""
    polarities = _polarities(turn, rows)
    making = [quote.review for point in made for quote in point.quotes if quote.merit]
    ids = [review for review in dict.fromkeys(making if only_these else polarities) if review not in shown]
    return _items(turn, ids[:_PAGE], polarities, made, None)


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


def _polarities(turn: Turn, rows: Mapping[str, Rows]) -> dict[int, int]:
    """By review."""
    shelves = [(turn.model(ENGINE).languages[lang].shelf, own) for lang, own in rows.items()]
    return {int(shelf.ids[row]): int(shelf.polarities[row]) for shelf, own in shelves for row in own}


def _items(
    turn: Turn, ids: list[int], polarities: dict[int, int], made: list[Point], terms: Terms | None
) -> Iterator[Item]:
    interpreter, works = Interpreter.of(turn), turn.library.catalogue.works_by_id(ids)
    for review in (works[number] for number in ids if number in works):
        verdict = polarity_name(turn, polarities[review.id])
        label = turn.say("opinions.reviews.whole")
        yield Item(
            "review",
            review.public_id,
            clipped(short_title(review.creator or review.title), _NAME) or label,
            why=_excerpt(Quoter(interpreter, review), made, polarities[review.id], terms).text,
            detail=_stars(review) or turn.say("opinions.reviews.estimated", polarity=verdict),
            url=review.url,
            work=review.id,
            button=Button(label, "read_review", {"review": review.id}),
        )


def _excerpt(quoter: Quoter, made: list[Point], polarity: int, terms: Terms | None) -> Quotation:
    review = quoter.review
    if terms:
        return quoter.sentence(_sentence_with(review, terms))
    own = [(point.side, q) for point in made for q in point.quotes if q.review == review.id and q.merit]
    if not own:
        return quoter.sentence(
            clipped(" — ".join(as_review(review).whole.split("\n", 1)).replace("\n", " "), _EXCERPT)
        )
    side, quote = max(own, key=lambda entry: (entry[0] == polarity, entry[1].merit))
    return quoter.statement(quote, side)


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
    patterns = [Pattern(slots[:size], True) for size in (None, 1) for slots in terms]
    return next((pieces[row] for pattern in patterns for row in index.find(pattern)), pieces[0])


def _stars(review: Work) -> str:
    return "" if review.rating is None else f"★{review.rating:g}"
