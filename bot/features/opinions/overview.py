"""The `opinions` reply: a verdict for each language, then what reviewers liked and disliked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.opinions.comparing import comparison
from bot.features.opinions.findings import MOST_LISTED, Findings
from bot.features.opinions.quoting import Quoter
from bot.features.opinions.reviews import excerpts, mentions
from bot.features.opinions.wording import language_name, point_name
from bot.features.opinions.words import opinion_words
from bot.turn import Turn
from engines.opinions import GENERAL, Point, Polarity, Quote, differences, points
from engines.opinions.index import Rows
from engines.opinions.names import short_title, title_key

_PAGE = 6
_FEWEST_SHOWN = 4  # points; where several reviewers agree on fewer, single voices make up the number
_MOST_OF_ONE_VOICE = 2  # points that one review alone makes
_CLEAR_MAJORITY = 0.65  # of the reviews that take a side
_FEWEST_FOR_A_VERDICT = 3  # reviews; fewer are only counted
_OWN_LANGUAGE_GAIN = 0.6  # in a quotation's merit: it needs no translation
_ENGLISH_GAIN = 0.5  # more members can check an English original than a German one
_LETTERS_A_MERIT = {"ja": 25, "en": 60, "de": 60}  # the shorter a sentence, the likelier it is to translate
_SAME_REVIEW_COST = 0.5
_TRANSLATIONS_TRIED = 3  # for each point
_MEDIUM_WORDS = {"film": "film", "book": "book", "music": "album"}  # as `about` reads them
_ITEMS_NAMED = 3
_TITLE = 45  # characters


def opinions(
    turn: Turn, query: str, about: str = "", lang: str | None = None, method: str = "default"
) -> Reply:
    findings = Findings.of(turn, query, lang, about)
    if method == "default" and not findings.is_reviewed and (compared := comparison(findings)):
        return compared
    if not findings.matched:
        return findings.nothing()
    if method == "paper":
        return opinion_words(findings)
    return _Overview(findings, findings.about).reply() if findings.about else mentions(findings)


@dataclass(frozen=True)
class _Overview:
    findings: Findings
    about: dict[str, Rows]  # the reviews of it, in the languages that have any

    @property
    def turn(self) -> Turn:
        return self.findings.turn

    @cached_property
    def points(self) -> list[Point]:
        return points(self.findings.model, self.about)

    @cached_property
    def titles(self) -> Counter[str]:
        """The items that were reviewed, with the number of their reviews."""
        shelves = {lang: self.findings.model.languages[lang].shelf for lang in self.about}
        items = (shelves[lang].items[row] for lang, rows in self.about.items() for row in rows)
        return Counter(clipped(short_title(item), _TITLE) for item in items if item)

    def reply(self) -> Reply:
        findings, turn = self.findings, self.turn
        page, quoted = turn.page(self._ranked(), _PAGE), list[Quote]()
        # The rarest point has the fewest sentences to choose from, so it chooses first.
        items = [self._item(point, quoted) for point in reversed(page.entries)][::-1]
        # The side that most reviews take goes first.
        positive, _, negative = np.sum(
            [findings.counts(lang, rows) for lang, rows in self.about.items()], axis=0
        )
        sides = [(point.side is Polarity.POSITIVE) == (positive < negative) for point in page.entries]
        items = [items[place] for place in sorted(range(len(items)), key=sides.__getitem__)]
        if page.start == 1 and not page.buttons:
            unquoted = excerpts(
                turn,
                self.about,
                self.asked or self.points,
                bool(self.asked),
                {quote.review for quote in quoted},
            )
            items += islice(unquoted, max(0, min(_FEWEST_SHOWN, turn.args.get("limit", _PAGE)) - len(items)))
        return Reply(
            title=turn.say("opinions.title", query=findings.query),
            lines=tuple(map(Line, [*self._verdicts(), *self._remarks()])),
            items=tuple(items),
            start=page.start,
            chart=findings.chart(self.about, {})
            if sum(map(len, self.about.values())) >= _FEWEST_FOR_A_VERDICT
            else None,
            notes=tuple(map(Line, [*self._notes(), *findings.notes()])),
            buttons=(*page.buttons, *self._buttons()),
            resolved={"terms": findings.terms},
        )

    def _verdicts(self) -> Iterator[str]:
        findings, turn = self.findings, self.turn
        yield from map(self._verdict, self.about)
        if without := [lang for lang in findings.languages if lang not in self.about]:
            passing = sum(len(findings.languages[lang].rows) for lang in without)
            languages = turn.listed(language_name(turn, lang) for lang in without)
            yield turn.say(
                "opinions.none_but_mentions" if passing else "opinions.none",
                languages=languages,
                count=passing,
            )

    def _verdict(self, lang: str) -> str:
        findings, turn = self.findings, self.turn
        hits, heading = findings.languages[lang], findings.heading(lang)
        passing = turn.say("opinions.passing", count=len(hits.mentioning)) if len(hits.mentioning) else ""
        positive, _, negative = findings.counts(lang, hits.about)
        if len(hits.about) < _FEWEST_FOR_A_VERDICT:
            verdict = "few"
        elif max(positive, negative) <= _CLEAR_MAJORITY * (positive + negative):
            verdict = "divided"
        else:
            verdict = "positive" if positive > negative else "negative"
        shares = findings.shares(lang, hits.about)
        return (
            turn.say(f"opinions.verdict.{verdict}", heading=heading, count=len(hits.about), shares=shares)
            + passing
        )

    @cached_property
    def asked(self) -> list[Point]:
        """The quotable points on the subjects or side that the member asked about."""
        subjects, _, praise = self.findings.found.focus
        return [
            point
            for point in self.points
            if point.quotes[0].merit
            and (subjects or praise is not None)
            and (point.subject in subjects or not subjects)
            and praise in (None, point.side is Polarity.POSITIVE)
        ]

    def _remarks(self) -> Iterator[str]:
        turn, (subjects, medium, praise) = self.turn, self.findings.found.focus
        if self.findings.found.is_title and len(self.media) > 1:
            counted = (
                turn.say(f"opinions.media.{medium}", count=count)
                for medium, count in self.media.most_common()
            )
            yield turn.say("opinions.media.mixed", media=turn.listed(counted))
        if self.asked:
            return
        if subjects or praise is not None or ("about" in turn.args and not medium):
            yield turn.say("opinions.not_on_that")
        yield from self._differences()

    @cached_property
    def media(self) -> Counter[str]:
        shelves = self.findings.model.languages
        return Counter(
            filter(
                None, (str(m) for lang, rows in self.about.items() for m in shelves[lang].shelf.media[rows])
            )
        )

    def _differences(self) -> Iterator[str]:
        turn = self.turn
        found = differences(
            {lang: self.findings.counts(lang, rows) for lang, rows in self.about.items()}, self.points
        )
        if found == []:
            yield turn.say("opinions.differ.not")
        for lang, other, point in found or []:
            language = language_name(turn, lang)
            if point is None:
                yield turn.say("opinions.differ.verdict", language=language, other=language_name(turn, other))
            else:
                yield turn.say(
                    f"opinions.differ.{point.side.name.lower()}",
                    language=language,
                    point=point_name(turn, point),
                )

    def _ranked(self) -> list[Point]:
        """The best point of each side, then the second best, so that a page holds both."""
        if self.findings.found.focus.subjects and self.asked:
            return self.asked
        quotable = self.asked or [point for point in self.points if point.quotes[0].merit > 0]
        shared = [point for point in quotable if len(point.quotes) > 1 and point.subject != GENERAL]
        lesser = sorted(
            (point for point in quotable if point not in shared), key=lambda point: -len(point.quotes)
        )
        ranked, spent = _alternating(shared), {point.quotes[0][:3] for point in shared}
        voices: Counter[int] = Counter()
        for point in _alternating(lesser):
            unused = {quote[:3] for quote in point.quotes if quote.merit > 0} - spent
            voices[point.quotes[0].review] += len(point.quotes) == 1
            if (
                len(ranked) < _FEWEST_SHOWN
                and unused
                and voices[point.quotes[0].review] <= _MOST_OF_ONE_VOICE
            ):
                ranked.append(point)
                spent |= unused if len(unused) == 1 else set()
        return ranked

    def _item(self, point: Point, quoted: list[Quote]) -> Item:
        """`quoted` gathers the sentences shown so far, so that none is shown twice."""
        turn, name = self.turn, point_name(self.turn, point)
        quote, why = self._quotation(point, quoted)
        quoted.append(quote)
        counts = {lang: point.made_in(lang) for lang in self.about if point.made_in(lang)}
        split = [
            turn.say("opinions.made_in", language=language_name(turn, lang), count=n)
            for lang, n in counts.items()
        ]
        side, count = point.side.name.lower(), len(point.quotes)
        label = turn.say(f"opinions.{'overall' if point.subject == GENERAL else 'point'}.{side}", point=name)
        in_order = sorted(point.quotes, key=lambda other: other.lang != turn.lang)
        args = {"reviews": [other.review for other in in_order[:MOST_LISTED]], "total": count}
        return Item(
            "word",
            f"{side}:{point.subject}",
            label,
            why=why,
            detail=turn.say(
                "opinions.split" if len(self.about) > 1 else "opinions.count",
                count=count,
                split=turn.listed(split),
            ),
            score=count,
            work=quote.review,
            button=Button(label, "opinion_reviews", {**args, "point": [point.subject, int(point.side)]}),
            facts={"polarity": side, "reviews": counts},
        )

    def _quotation(self, point: Point, quoted: list[Quote]) -> tuple[Quote, str]:
        """The best sentence that the member can read, or else the best."""
        turn = self.turn

        def appeal(quote: Quote) -> tuple[bool, bool, float]:
            gain = (
                _OWN_LANGUAGE_GAIN if quote.lang == turn.lang else _ENGLISH_GAIN if quote.lang == "en" else 0
            )
            if quote.lang != turn.lang:
                gain -= (quote.sentence[1] - quote.sentence[0]) / _LETTERS_A_MERIT[quote.lang]
            repeats = sum(other.review == quote.review for other in quoted)
            is_new = all(other[:3] != quote[:3] for other in quoted)
            return quote.merit > 0, is_new, quote.merit + gain - _SAME_REVIEW_COST * repeats

        best = sorted(point.quotes, key=appeal, reverse=True)[:_TRANSLATIONS_TRIED]
        best = [quote for quote in best if appeal(quote)[:2] == appeal(best[0])[:2]]
        works, shown = turn.library.catalogue.works_by_id([quote.review for quote in best]), []
        for quote in best:
            shown.append(
                (quote, Quoter(self.findings.interpreter, works[quote.review]).statement(quote, point.side))
            )
            if shown[-1][1].readable:
                break
        quote, quotation = max(shown, key=lambda entry: entry[1].readable)
        return quote, quotation.text

    def _notes(self) -> Iterator[str]:
        turn, languages = self.turn, self.findings.languages
        if self.titles:
            named = [title for title, _ in self.titles.most_common(_ITEMS_NAMED)]
            rest = len(self.titles) - len(named)
            yield turn.say(
                "opinions.items_and_more" if rest else "opinions.items", titles=" / ".join(named), count=rest
            )
        if inferred := [language_name(turn, lang) for lang in self.about if languages[lang].inferred]:
            yield turn.say("opinions.inferred", languages=turn.listed(inferred))

    def _buttons(self) -> Iterator[Button]:
        findings, turn = self.findings, self.turn
        yield findings.to_reviews(turn.say("opinions.read"), self.about)
        for medium in self.media if findings.found.is_title and len(self.media) > 1 else ():
            yield turn.again(turn.say(f"opinions.media.only_{medium}"), about=Known(_MEDIUM_WORDS[medium]))
        if any(len(hits.mentioning) for hits in findings.matched.values()):
            rows = {lang: hits.mentioning for lang, hits in findings.matched.items()}
            terms = [slots for patterns in findings.terms.values() for slots in patterns]
            yield findings.to_reviews(turn.say("opinions.read_mentions"), rows, terms=terms)
        for title, count in (
            self.titles.most_common(_ITEMS_NAMED) if len(self.titles) > len(self.about) else ()
        ):
            if (
                count > 1
                and len(title) > 2
                and title_key(title) != title_key(findings.query)
                and not title.endswith("…")
            ):
                yield Button(turn.say("opinions.only", title=title), "opinions", {"query": Known(title)})
        yield turn.again(turn.say("opinions.by_paper"), method="paper")


def _alternating(made: list[Point]) -> list[Point]:
    ranks = {
        id(point): rank for side in Polarity for rank, point in enumerate(p for p in made if p.side == side)
    }
    return sorted(made, key=lambda point: ranks[id(point)])
