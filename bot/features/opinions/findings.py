"""A query's reviews in every language, and what both kinds of `opinions` reply say of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from bot.charts.opinions import Panel, opinions_chart
from bot.core.reply import Button, Chart, Line, Reply
from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.wording import language_name, polarity_name, quoted
from bot.library.opinions import ENGINE, other_names
from bot.turn import Turn
from engines.opinions import Found, Hits, OpinionModel, Polarity, narrow, read_focus, search, verdicts
from engines.opinions.index import Rows
from engines.opinions.names import title_key
from engines.text.analyser import analyse
from engines.text.script import has_japanese

FEW_REVIEWS = 10
MOST_LISTED = 60  # reviews that a button can carry


@dataclass(frozen=True)
class Findings:
    turn: Turn
    model: OpinionModel
    interpreter: Interpreter
    query: str
    source: str
    found: Found

    @classmethod
    def of(cls, turn: Turn, query: str, lang: str | None = None) -> "Findings":
        model, interpreter = turn.model(ENGINE), Interpreter.of(turn)
        query = " ".join(query.split())
        source = lang if lang and (lang == "ja") == has_japanese(query) else interpreter.language_of(query)
        alive = {code: turn.alive(ENGINE, "reviews", own.shelf.ids) for code, own in model.languages.items()}
        encode = turn.library.encoder.encode if turn.library.encoder else None
        found = search(model, query, source, interpreter.terms, other_names(turn.library), alive, encode)
        return cls(turn, model, interpreter, query, source, found)

    def narrowed(self, about: str = "") -> "Findings":
        """To one medium, and with what `about` asks for."""
        lang = "ja" if has_japanese(about) else "en"
        return replace(self, found=narrow(self.model, self.found, read_focus(analyse(about, lang), lang)[0]))

    @property
    def languages(self) -> dict[str, Hits]:
        """The member's first."""
        return dict(sorted(self.found.languages.items(), key=lambda entry: entry[0] != self.turn.lang))

    @property
    def matched(self) -> dict[str, Hits]:
        return {lang: hits for lang, hits in self.languages.items() if len(hits.rows)}

    @property
    def about(self) -> dict[str, Rows]:
        """The reviews of it, in the languages that have any."""
        return {lang: hits.about for lang, hits in self.languages.items() if len(hits.about)}

    @property
    def is_reviewed(self) -> bool:
        """Under that very name, and not only by scattered words."""
        return bool(self.about) and self.found.adjacent

    @property
    def names(self) -> list[str]:
        return [self.query, *(name for hits in self.languages.values() for name in hits.names)]

    @cached_property
    def polarities(self) -> dict[int, int]:
        """Of each review that has the query, by its id."""
        shelves = ((self.model.languages[lang].shelf, hits.rows) for lang, hits in self.languages.items())
        return {int(shelf.ids[row]): int(shelf.polarities[row]) for shelf, rows in shelves for row in rows}

    @cached_property
    def totals(self) -> list[int]:
        """The reviews of it, by Polarity."""
        counts = [self.counts(lang, rows) for lang, rows in self.about.items()]
        return [sum(own[polarity] for own in counts) for polarity in Polarity]

    @property
    def every_term(self) -> list[list[list[str]]]:
        return [slots for patterns in self.terms.values() for slots in patterns]

    @property
    def terms(self) -> dict[str, list[list[list[str]]]]:
        """The index's own terms for the query, which the log may hold."""
        return {lang: [pattern.slots for pattern in hits.patterns] for lang, hits in self.matched.items()}

    def heading(self, lang: str) -> str:
        """The language, with the names that were searched in it where they are not the query."""
        hits, language = self.languages[lang], language_name(self.turn, lang)
        names = list({title_key(name): name for name in reversed(hits.names)}.values())[::-1]
        if all(title_key(name) in title_key(self.query) for name in names):
            return language
        terms = self.turn.listed(quoted(self.turn, name) for name in names)
        return self.turn.say("opinions.searched", language=language, terms=terms)

    def counts(self, lang: str, rows: Rows) -> list[int]:
        return verdicts(self.model.languages[lang].shelf, rows)

    def ids(self, rows: Mapping[str, Rows]) -> list[int]:
        return [int(review) for lang in rows for review in self.model.languages[lang].shelf.ids[rows[lang]]]

    def nothing(self) -> Reply:
        line = Line(self.turn.say("opinions.nothing", query=self.query))
        return Reply(lines=(line,), notes=tuple(map(Line, self.notes())), status="not_found")

    def notes(self) -> Iterator[str]:
        turn = self.turn
        if not self.found.adjacent:
            yield turn.say("opinions.apart")
        others = [lang for lang in self.languages if lang != self.source]
        if as_typed := [lang for lang in others if not self.interpreter.joins(self.source, lang)]:
            yield turn.say(
                "opinions.as_typed", languages=turn.listed(language_name(turn, lang) for lang in as_typed)
            )

    def to_reviews(self, label: str, rows: Mapping[str, Rows], **focus: object) -> Button:
        ids = self.ids(rows)
        return Button(label, "opinion_reviews", {"reviews": ids[:MOST_LISTED], "total": len(ids), **focus})

    def chart(
        self, rows: Mapping[str, Rows], words: Mapping[str, Mapping[Polarity, Mapping[str, float]]]
    ) -> Chart:
        turn = self.turn
        panels = [
            Panel(
                language_name(turn, lang),
                turn.say(
                    "opinions.chart.few" if len(own) < FEW_REVIEWS else "opinions.chart.count", count=len(own)
                ),
                self.counts(lang, own),
                words.get(lang, {}),
            )
            for lang, own in rows.items()
        ]
        return opinions_chart(
            turn.say("opinions.chart.alt"), panels, [polarity_name(turn, side) for side in Polarity]
        )
