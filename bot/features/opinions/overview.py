"""The `opinions` reply: counts, opinion words and related terms for each language."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.charts.opinions import Panel, opinions_chart
from bot.core.reply import MOST_BUTTONS, Button, Chart, Item, Known, Line, Reply
from bot.features.opinions.interpreter import Interpreter
from bot.features.opinions.names import language_name, polarity_name
from bot.library.opinions import ENGINE
from bot.turn import Turn
from engines.opinions.polarity import Polarity
from engines.opinions.search import Hits, search
from engines.opinions.summary import OpinionWord, Summary, summarise

_FEW_REVIEWS = 10
_PAGE = 12
_MOST_WORDS = 10  # of one side, in one language
_CHARTED_WORDS = 5
_ROOM = MOST_BUTTONS - 3  # two turn the page, and one gives feedback
_NARROW, _BROAD = 6, 3  # terms, shared among the languages
_DOTS = 5


class _Ranked(NamedTuple):
    rank: int
    lang: str
    side: Polarity
    word: OpinionWord


def opinions(turn: Turn, query: str, lang: str | None = None) -> Reply:
    model, interpreter = turn.model(ENGINE), Interpreter.of(turn)
    query = " ".join(query.split())
    source = lang or interpreter.language_of(query)
    alive = {code: turn.library.alive("reviews", reviews.ids) for code, reviews in model.languages.items()}
    found = search(model, query, source, interpreter.terms, alive)
    found = {code: found[code] for code in sorted(found, key=lambda code: code != turn.lang)}
    matched = [code for code, hits in found.items() if hits.patterns]
    summaries = {code: summarise(model.languages[code], found[code], _MOST_WORDS) for code in matched}
    return _Overview(turn, interpreter, query, source, found, summaries).reply()


@dataclass(frozen=True)
class _Overview:
    turn: Turn
    interpreter: Interpreter
    query: str
    source: str
    found: dict[str, Hits]  # the member's language first
    summaries: dict[str, Summary]  # of the languages that have a hit

    def reply(self) -> Reply:
        lines, notes = tuple(map(self._count, self.found)), tuple(map(Line, self._notes()))
        if not self.summaries:
            nothing = Line(self.turn.say("opinions.nothing", query=self.query))
            return Reply(lines=(nothing, *lines), notes=notes, status="not_found")
        page, languages = self.turn.page(self._ranked(), _PAGE), list(self.summaries)
        shown = sorted(page.entries, key=lambda entry: (languages.index(entry.lang), entry.side))
        items = [*map(self._item, shown)]
        items[_ROOM:] = [replace(item, button=None) for item in items[_ROOM:]]
        onward = [*self._without_words(), *self._related()][: max(0, _ROOM - len(items))]
        terms = {
            lang: [pattern.slots for pattern in self.found[lang].patterns.values()] for lang in languages
        }
        return Reply(
            title=self.turn.say("opinions.title", query=self.query),
            lines=lines,
            items=tuple(items),
            start=page.start,
            chart=self._chart(),
            notes=notes,
            buttons=(*onward, *page.buttons),
            resolved={"terms": terms},
        )

    def _count(self, lang: str) -> Line:
        turn, hits = self.turn, self.found[lang]
        terms = turn.listed(turn.say("opinions.quoted", term=term) for term in hits.patterns or hits.tried)
        searched = {"language": language_name(turn, lang), "terms": terms}
        if lang not in self.summaries:
            return Line(turn.say("opinions.no_hits", **searched))
        shares = turn.listed(
            turn.say("opinions.share", polarity=polarity_name(turn, polarity), count=count)
            for polarity, count in enumerate(self.summaries[lang].counts)
            if count or polarity != Polarity.UNKNOWN
        )
        counted = turn.say("opinions.hits", count=len(hits.rows), shares=shares, **searched)
        return Line(counted + (turn.say("opinions.few") if len(hits.rows) < _FEW_REVIEWS else ""))

    def _notes(self) -> Iterator[str]:
        turn, joins = self.turn, self.interpreter.joins
        if not all(hits.adjacent for hits in self.found.values()):
            yield turn.say("opinions.apart")
        if as_typed := [lang for lang in self.found if lang != self.source and not joins(self.source, lang)]:
            names = turn.listed(language_name(turn, lang) for lang in as_typed)
            yield turn.say("opinions.as_typed", languages=names)
        if any(joins(lang, turn.lang) for lang in self.summaries):
            yield turn.say("opinions.words_translated")

    def _ranked(self) -> list[_Ranked]:
        """The best of every language and side, then the second best, so that any page holds them all."""
        ranked = [
            _Ranked(rank, lang, side, word)
            for lang, summary in self.summaries.items()
            for side, words in summary.words.items()
            for rank, word in enumerate(words)
        ]
        return sorted(ranked, key=lambda entry: entry.rank)

    def _item(self, entry: _Ranked) -> Item:
        _, lang, side, word = entry
        meaning, language = self.interpreter.word(word.spelling, lang), language_name(self.turn, lang)
        dots = "●" * max(1, round(self.summaries[lang].size_of(word) * _DOTS))
        return Item(
            "word",
            f"{lang}:{word.word}",
            meaning,
            why=self.turn.say("opinions.used_in", count=word.reviews, language=language, word=word.spelling),
            detail=f"{polarity_name(self.turn, side)} {dots}",
            score=round(word.score, 3),
            button=self._to_reviews(_with_original(meaning, word.spelling), lang, word.word),
        )

    def _without_words(self) -> Iterator[Button]:
        """A way to the reviews of a language in which no opinion word stands out."""
        for lang, summary in self.summaries.items():
            if not any(summary.words.values()):
                label = self.turn.say("opinions.read", language=language_name(self.turn, lang))
                yield self._to_reviews(label, lang)

    def _to_reviews(self, label: str, lang: str, word: str | None = None) -> Button:
        patterns = list(self.found[lang].patterns.values())
        return Button(label, "opinion_reviews", {"lang": lang, "patterns": patterns, "word": word})

    def _related(self) -> list[Button]:
        shared = len(self.summaries)
        narrow = {lang: summary.narrow[: _NARROW // shared] for lang, summary in self.summaries.items()}
        broad = {lang: summary.broad[: _BROAD // shared] for lang, summary in self.summaries.items()}
        by_meaning: dict[str, Button] = {}
        for wording, terms in (("opinions.narrow", narrow), ("opinions.broad", broad)):
            for lang, term in ((code, term) for code in terms for term in terms[code]):
                meaning = self.interpreter.word(term, lang)
                label = self.turn.say(wording, term=_with_original(meaning, term))
                button = Button(label, "opinions", {"query": Known(term), "lang": lang})
                by_meaning.setdefault(meaning.lower(), button)
        return list(by_meaning.values())

    def _chart(self) -> Chart:
        names = [polarity_name(self.turn, polarity) for polarity in Polarity]
        return opinions_chart(self.turn.say("opinions.chart.alt"), [*map(self._panel, self.summaries)], names)

    def _panel(self, lang: str) -> Panel:
        summary, count = self.summaries[lang], len(self.found[lang].rows)
        sizes: dict[Polarity, dict[str, float]] = {side: {} for side in summary.words}
        for side, words in summary.words.items():
            for word in words[:_CHARTED_WORDS]:
                sizes[side].setdefault(self.interpreter.word(word.spelling, lang), summary.size_of(word))
        caption = "opinions.chart.few" if count < _FEW_REVIEWS else "opinions.chart.count"
        return Panel(
            language_name(self.turn, lang), self.turn.say(caption, count=count), summary.counts, sizes
        )


def _with_original(meaning: str, original: str) -> str:
    return original if meaning.lower() == original.lower() else f"{meaning} ({original})"
