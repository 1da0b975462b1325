"""The `opinions` reply: a verdict for each language, then what reviewers liked and disliked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.opinions.comparing import comparison
from bot.features.opinions.findings import MOST_LISTED, Findings
from bot.features.opinions.quoting import Quotation, Quoter
from bot.features.opinions.reviews import listed_reviews, mentions, review_item
from bot.features.opinions.wording import (
    FEWEST_FOR_A_VERDICT,
    language_name,
    point_name,
    verdict,
)
from bot.features.opinions.words import opinion_words
from bot.turn import Turn
from engines.opinions import GENERAL, Focus, Point, Polarity, Quote, differences, points, quotes
from engines.opinions.names import short_title, title_key

_PAGE = 5
_FEWEST_SHOWN = 4  # quotations; where reviewers share fewer points, single reviews make up the number
_MEDIUM_WORDS = {"film": "film", "book": "book", "music": "album"}  # as `about` reads them
_ITEMS_NAMED = 3
_TITLE = 45  # characters


def opinions(
    turn: Turn, query: str, about: str = "", lang: str | None = None, method: str = "default"
) -> Reply:
    findings = Findings.of(turn, query, lang)
    if method == "default" and not findings.is_reviewed and (compared := comparison(findings)):
        return compared
    if not findings.matched:
        return findings.nothing()
    if method == "paper":
        return opinion_words(findings)
    narrowed = findings.narrowed(about)
    if narrowed.about:
        return _Overview(narrowed).reply()
    return mentions(narrowed if narrowed.matched else findings)


@dataclass(frozen=True)
class _Overview:
    findings: Findings

    @property
    def turn(self) -> Turn:
        return self.findings.turn

    @cached_property
    def said(self) -> list[Quote]:
        return quotes(self.findings.model, self.findings.about)

    @cached_property
    def asked(self) -> list[Quote]:
        """What is said on the subjects or side that the member asked about, if any."""
        subjects, _, praise = self.findings.found.focus
        return [
            quote
            for quote in (self.said if subjects or praise is not None else ())
            if (quote.subject in subjects or not subjects)
            and praise in (None, quote.side is Polarity.POSITIVE)
        ]

    @cached_property
    def sides(self) -> list[Polarity]:
        """The side that most reviews take, then the other."""
        return sorted((Polarity.POSITIVE, Polarity.NEGATIVE), key=lambda side: -self.findings.totals[side])

    @cached_property
    def titles(self) -> Counter[str]:
        """The items that have the name, with the number of their reviews."""
        shelves = self.findings.model.languages
        languages = self.findings.languages.items()
        items = (shelves[lang].shelf.items[row] for lang, hits in languages for row in hits.named)
        return Counter(clipped(short_title(item), _TITLE) for item in items)

    def reply(self) -> Reply:
        findings, turn = self.findings, self.turn
        quoter = Quoter(findings.interpreter, findings.names)
        page = turn.page(self._ranked_points(), _PAGE)
        made = sorted(page.entries, key=lambda point: self.sides.index(point.side))
        items = [self._item(point, quoter, quoter.best(point.quotes)) for point in made]
        items = [item for item in items if item.why] or items
        if page.start == 1 and not page.buttons and not (self.asked and findings.found.focus.subjects):
            room = min(_FEWEST_SHOWN, turn.args.get("limit", _PAGE)) - len(items)
            items += islice(self._other_remarks(quoter, made), max(room, 0))
            if not items:
                items += islice(listed_reviews(turn, findings.ids(findings.about), self.said), room)
        is_enough = sum(findings.totals) >= FEWEST_FOR_A_VERDICT
        return Reply(
            title=turn.say("opinions.title", query=findings.found.name),
            lines=tuple(map(Line, [*self._scope(), *self._verdicts(), *self._answer()])),
            items=tuple(items),
            start=page.start,
            chart=findings.chart(findings.about, {}) if is_enough else None,
            notes=tuple(map(Line, [*self._notes(), *findings.notes()])),
            buttons=(*page.buttons, *self._buttons()),
            resolved={"terms": findings.terms},
        )

    def _scope(self) -> Iterator[str]:
        turn, found = self.turn, self.findings.found
        if found.focus.medium not in ("", found.medium):
            yield turn.say("opinions.media.none", medium=turn.say(f"opinions.media.{found.focus.medium}"))
        if found.medium and (len(found.media) > 1 or found.focus.medium):
            others = sum(count for medium, count in found.media if medium != found.medium)
            wording = "opinions.media.apart" if others else "opinions.media.only"
            yield turn.say(wording, medium=turn.say(f"opinions.media.{found.medium}"), count=others)

    def _verdicts(self) -> Iterator[str]:
        findings, turn = self.findings, self.turn
        if len(findings.about) > 1:
            yield verdict(turn, turn.say("opinions.in_all"), findings.totals)
        for lang, rows in findings.about.items():
            yield verdict(turn, findings.heading(lang), findings.counts(lang, rows))
        if sum(findings.totals) < FEWEST_FOR_A_VERDICT:
            yield turn.say("opinions.verdict.too_few")

    def _answer(self) -> Iterator[str]:
        """What became of the member's question; with none, where the languages differ."""
        findings, turn, (subjects, _, praise) = self.findings, self.turn, self.findings.found.focus
        if self.asked:
            asked = "part" if subjects else "positive" if praise else "negative"
            yield turn.say(f"opinions.asked.{asked}", count=len({quote.review for quote in self.asked}))
            return
        if subjects or praise is not None:
            yield turn.say("opinions.asked.nothing")
        counts = {lang: findings.counts(lang, rows) for lang, rows in findings.about.items()}
        found = differences(counts, points(self.said))
        if found == []:
            yield turn.say("opinions.differ.not")
        for lang, other, point in found or []:
            language = language_name(turn, lang)
            if point is None:
                yield turn.say("opinions.differ.verdict", language=language, other=language_name(turn, other))
            else:
                side = point.side.name.lower()
                yield turn.say(
                    f"opinions.differ.{side}",
                    language=language,
                    point=point_name(turn, point.subject, point.side),
                )

    def _ranked_points(self) -> list[Point]:
        """Those that several reviews make, or that were asked about: the best of each side in turn."""
        fewest = 1 if self.asked and self.findings.found.focus.subjects else 2
        shared = [point for point in points(self.asked or self.said) if len(point.reviews()) >= fewest]
        by_side = [[point for point in shared if point.side is side] for side in self.sides]
        return [side[rank] for rank in range(len(shared)) for side in by_side if rank < len(side)]

    def _item(self, point: Point, quoter: Quoter, quotation: Quotation | None = None) -> Item:
        turn, side = self.turn, point.side.name.lower()
        counts = {lang: len(point.reviews(lang)) for lang in self.findings.about if point.reviews(lang)}
        wording = "overall" if point.subject == GENERAL else "point"
        label = turn.say(f"opinions.{wording}.{side}", point=point_name(turn, point.subject, point.side))
        reviews = [review for lang in counts for review in point.reviews(lang)]
        args = {
            "reviews": reviews[:MOST_LISTED],
            "total": len(reviews),
            "point": [point.subject, int(point.side)],
        }
        return Item(
            "word",
            f"{side}:{point.subject}",
            label,
            why=quotation.text if quotation else quoter.in_words(point.quotes, point.subject),
            detail=turn.say("opinions.count", count=len(reviews)),
            score=len(reviews),
            work=quotation.review.id if quotation else reviews[0],
            button=Button(label, "opinion_reviews", args),
            facts={"polarity": side, "reviews": counts},
        )

    def _other_remarks(self, quoter: Quoter, made: list[Point]) -> Iterator[Item]:
        """A sentence each from other reviews, the sides in turn. A side that runs out gets its words."""
        polarities, counted = self.findings.polarities, {quote for point in made for quote in point.quotes}
        own_side = [
            quote for quote in self.said if polarities[quote.review] in (quote.side, Polarity.NEUTRAL)
        ]
        waiting = sorted(self.sides, key=lambda side: any(point.side is side for point in made))
        while waiting:
            side, shown = waiting.pop(0), quoter.reviews_shown
            pool = [
                quote for quote in self.asked or own_side if quote.side is side and quote.review not in shown
            ]
            pool = [quote for quote in pool if quote not in counted]
            if quotation := quoter.best(pool):
                waiting.append(side)
                yield review_item(
                    self.turn, quotation.review, polarities[quotation.review.id], quotation.text
                )
            elif pool and (item := self._item(Point(GENERAL, side, pool), quoter)).why:
                yield item

    def _notes(self) -> Iterator[str]:
        turn, languages = self.turn, self.findings.languages.values()
        if "about" in turn.args and self.findings.found.focus == Focus():
            yield turn.say("opinions.asked.unread", about=turn.args["about"])
        if self.titles:
            named = [title for title, _ in self.titles.most_common(_ITEMS_NAMED)]
            rest = len(self.titles) - len(named)
            wording = "opinions.items_and_more" if rest else "opinions.items"
            yield turn.say(wording, titles=" / ".join(named), count=rest)
        if inferred := sum(len(hits.about) - len(hits.named) for hits in languages):
            yield turn.say("opinions.inferred", count=inferred)
        if passing := sum(len(hits.mentioning) for hits in languages):
            yield turn.say("opinions.passing", count=passing)

    def _buttons(self) -> Iterator[Button]:
        findings, turn = self.findings, self.turn
        yield findings.to_reviews(turn.say("opinions.read"), findings.about)
        for medium, count in findings.found.media if findings.found.medium else ():
            if medium != findings.found.medium:
                label = turn.say(
                    "opinions.media.other", medium=turn.say(f"opinions.media.{medium}"), count=count
                )
                yield turn.again(label, about=Known(_MEDIUM_WORDS[medium]))
        if any(len(hits.mentioning) for hits in findings.matched.values()):
            rows = {lang: hits.mentioning for lang, hits in findings.matched.items()}
            yield findings.to_reviews(turn.say("opinions.read_mentions"), rows, terms=findings.every_term)
        for title, count in self.titles.most_common(_ITEMS_NAMED):
            is_another = title_key(title) not in map(title_key, findings.names) and not title.endswith("…")
            if is_another and 1 < count < sum(findings.totals):
                yield Button(turn.say("opinions.only", title=title), "opinions", {"query": Known(title)})
        yield turn.again(turn.say("opinions.by_paper"), method="paper")
