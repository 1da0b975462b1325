"""`opinions method=paper`: counts, opinion words and related terms for each language."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.core.reply import MOST_BUTTONS, Button, Item, Known, Line, Reply
from bot.features.opinions.findings import FEW_REVIEWS, Findings
from bot.features.opinions.wording import language_name, polarity_name, shares
from engines.opinions import Polarity, summarise
from engines.opinions.paper.summary import OpinionWord, Summary, rows_using

_PAGE = 12
_MOST_WORDS = 10  # of one side, in one language
_CHARTED_WORDS = 5
_ROOM = MOST_BUTTONS - 4  # two turn the page, one changes the method and one gives feedback
_NARROW_TERMS = 6  # shared among the languages
_BROAD_TERMS = 3
_DOTS = 5


class _Ranked(NamedTuple):
    rank: int
    lang: str
    side: Polarity
    word: OpinionWord


def opinion_words(findings: Findings) -> Reply:
    languages = findings.model.languages
    summaries = {
        lang: summarise(languages[lang], hits, _MOST_WORDS) for lang, hits in findings.matched.items()
    }
    return _WordList(findings, summaries).reply()


@dataclass(frozen=True)
class _WordList:
    findings: Findings
    summaries: dict[str, Summary]  # of the languages that have a hit

    def reply(self) -> Reply:
        findings, turn, languages = self.findings, self.findings.turn, list(self.summaries)
        # The best of every language and side, then the second best, so that any page holds them all.
        ranked = [
            _Ranked(rank, lang, side, word)
            for lang, summary in self.summaries.items()
            for side, words in summary.words.items()
            for rank, word in enumerate(words)
        ]
        page = turn.page(sorted(ranked, key=lambda entry: entry.rank), _PAGE)
        items = [
            *map(
                self._item, sorted(page.entries, key=lambda entry: (languages.index(entry.lang), entry.side))
            )
        ]
        items[_ROOM:] = [replace(item, button=None) for item in items[_ROOM:]]
        notes = list(findings.notes())
        if any(findings.interpreter.joins(lang, turn.lang) for lang in languages):
            notes.append(turn.say("opinions.words.translated"))
        rows = {lang: hits.rows for lang, hits in findings.matched.items()}
        return Reply(
            title=turn.say("opinions.words.title", query=findings.query),
            lines=tuple(map(self._count, findings.languages)),
            items=tuple(items),
            start=page.start,
            chart=findings.chart(rows, {lang: self._sizes(lang) for lang in languages}),
            notes=tuple(map(Line, notes)),
            buttons=(
                *self._related()[: max(0, _ROOM - len(items))],
                turn.again(turn.say("opinions.words.points"), method=None),
                *page.buttons,
            ),
            resolved={"terms": findings.terms},
        )

    def _count(self, lang: str) -> Line:
        findings, turn = self.findings, self.findings.turn
        rows, heading = findings.languages[lang].rows, findings.heading(lang)
        if not len(rows):
            return Line(turn.say("opinions.no_hits", heading=heading))
        counted = turn.say(
            "opinions.words.hits",
            heading=heading,
            count=len(rows),
            shares=shares(turn, findings.counts(lang, rows)),
        )
        return Line(counted + (turn.say("opinions.words.few") if len(rows) < FEW_REVIEWS else ""))

    def _item(self, entry: _Ranked) -> Item:
        findings, turn, (_, lang, side, word) = self.findings, self.findings.turn, entry
        meaning = findings.interpreter.word(word.spelling, lang)
        dots = "●" * max(1, round(self.summaries[lang].size_of(word) * _DOTS))
        rows = rows_using(findings.model.languages[lang], findings.languages[lang].rows, word.word)
        return Item(
            "word",
            f"{lang}:{word.word}",
            meaning,
            why=turn.say(
                "opinions.words.used_in",
                count=word.reviews,
                language=language_name(turn, lang),
                word=word.spelling,
            ),
            detail=f"{polarity_name(turn, side)} {dots}",
            score=round(word.score, 3),
            button=findings.to_reviews(
                _with_original(meaning, word.spelling), {lang: rows}, terms=[[[word.word]]]
            ),
        )

    def _related(self) -> list[Button]:
        shared = len(self.summaries)
        narrow = {lang: summary.narrow[: _NARROW_TERMS // shared] for lang, summary in self.summaries.items()}
        broad = {lang: summary.broad[: _BROAD_TERMS // shared] for lang, summary in self.summaries.items()}
        by_meaning: dict[str, Button] = {}
        for wording, terms in (("opinions.words.narrow", narrow), ("opinions.words.broad", broad)):
            for lang, term in ((code, term) for code in terms for term in terms[code]):
                meaning = self.findings.interpreter.word(term, lang)
                label = self.findings.turn.say(wording, term=_with_original(meaning, term))
                button = Button(label, "opinions", {"query": Known(term), "lang": lang, "method": "paper"})
                by_meaning.setdefault(meaning.lower(), button)
        return list(by_meaning.values())

    def _sizes(self, lang: str) -> dict[Polarity, dict[str, float]]:
        summary = self.summaries[lang]
        sizes: dict[Polarity, dict[str, float]] = {side: {} for side in summary.words}
        for side, words in summary.words.items():
            for word in words[:_CHARTED_WORDS]:
                sizes[side].setdefault(
                    self.findings.interpreter.word(word.spelling, lang), summary.size_of(word)
                )
        return sizes


def _with_original(meaning: str, original: str) -> str:
    return original if meaning.lower() == original.lower() else f"{meaning} ({original})"
