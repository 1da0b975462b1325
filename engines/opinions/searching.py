"""One query, looked up as a title or a subject in every language (Sadamitsu et al., section 4.1)."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.index import Pattern, Rows
from engines.opinions.model import SUPERSEDED, OpinionModel, Shelf
from engines.opinions.names import short_title, title_key, title_keys
from engines.opinions.one_liners import Encode
from engines.opinions.remarks import Focus, read_focus
from engines.text.analyser import analyse
from engines.text.script import has_japanese
from engines.text.tokens import Pos, Token

# A term, its language and another: its translations, best first, and none where it has none.
Dictionary = Callable[[str, str, str], list[str]]

# "the rice cooker" asks about rice cookers, but "The Doors" is a name.
_ARTICLE = re.compile(r"^(?:[Tt]he|[Aa]n?|my|this) (?=[a-z])|^the (?=[A-Z])|^The (?=\S+ \S)")
# Ways to part a name from what stands beside it: a medium, a part of the work, or its maker.
_PARTINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<name>.+?),? \(?(?P<rest>(?:the |on )?\S+?)\)?",
        r"(?P<name>.+?),? (?P<rest>(?:the )?\S+ \S+)",
        r"(?P<rest>\S+(?: \S+){0,2}) (?:of|in|on) (?P<name>.+)",
        r"(?P<rest>(?:the )?\S+) (?P<name>.+)",
        r"(?P<name>.+)の(?P<rest>.+)",
        r"(?P<rest>映画|小説|絵本)版?の?(?P<name>.+)",
        r"(?P<name>.+?)(?P<rest>映画|dvd|小説|シリーズ)版?",
    )
]
_WITH_MAKER = re.compile(r"(?:.+?['’]s |.+?の)(.+)|(.+) (?:by|von) .+")
_KATAKANA = re.compile("[ァ-ヺ]{3}")
_SERIES_NAME = re.compile("[ ・]|^[A-Z]{3}")
_KANJI = re.compile("[㐀-鿿]")  # in a new word, the analyser may take one for an affix or a mark
_TRIMMED = re.compile(r"['’]s?$|って?$|^[「『\"“]|[」』\"”]$")
_OPENING = 20  # tokens: the headline and first words, where a review names its subject
# After these a name is a yardstick, and not the review's subject.
_COMPARING = ("like", "than", "next", "no", "not", "unlike", "since", "after", "meets", "wie", "als", "kein")
# A review is taken to be about a name that it uses this often. A use in the opening counts twice, and in the
# headline three times.
_USES = 3
_USES_IN_MUSIC = 2  # such a review seldom dwells on another artist
_ARTIST_SHARE = 0.55  # of the reviews that use a name, that are of music
_ALBUM_SHARE = 0.3  # whose item is that name, which is then no artist's
_MOST_PARTINGS = 3
_LONGEST_NAME = 20  # tokens; a longer query is searched only as it stands
_LONGEST_TITLE = 6  # words, to be looked up one by one


@dataclass(frozen=True)
class Hits:
    """What a query found in one language, as rows of its shelf."""

    tried: list[str]  # the query as typed, its other names and its translations
    names: list[str]  # those that matched a review
    patterns: list[Pattern]  # and how
    rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))  # every review that has it
    about: Rows = field(default_factory=lambda: np.empty(0, np.intp))  # the reviews of it
    inferred: bool = False  # some of `about` go by the reviews' own words, since their items lack the name

    @property
    def mentioning(self) -> Rows:
        return np.setdiff1d(self.rows, self.about)


class Found(NamedTuple):
    """What a query found in every language of the model."""

    languages: dict[str, Hits]
    is_title: bool = False  # the query names an item, and is no mere subject
    adjacent: bool = True  # the words were found as a phrase
    focus: Focus = Focus()  # what else was asked; the rows are narrowed to its medium

    @property
    def has_rows(self) -> bool:
        return any(len(hits.rows) for hits in self.languages.values())


def search(
    model: OpinionModel,
    query: str,
    source: str,
    dictionary: Dictionary = lambda term, source, target: [],
    aliases: Callable[[str], Sequence[str]] = lambda name: (),
    alive: Mapping[str, NDArray[np.bool_]] | None = None,
    encode: Encode | None = None,
    focus: Focus | None = None,
) -> Found:
    """The reviews of a title or subject given in the language `source`, and those that only mention it.

    `aliases` gives a name's other names, `alive` masks each language's rows, and `encode` compares titles.
    `focus` is what else is asked, beyond what the query itself says.
    """
    searcher = _Searcher(model, source, dictionary, aliases, alive or {}, encode)
    asked = focus or Focus()
    if len(analyse(query, source)) > _LONGEST_NAME:
        return Found({lang: searcher.hits(lang, [query]) for lang in model.languages})
    found = searcher.by_name(query)
    # "Harry Potter films" names a title and a medium, but "The Jungle Book" is a title as it stands.
    for name, rest in () if found.is_title else islice(_partings(query, source), _MOST_PARTINGS):
        parted = searcher.by_name(name)
        if parted.is_title or (parted.has_rows and not found.has_rows and rest):
            return searcher.narrowed(parted, asked | (rest or Focus()))
    if not any(len(hits.about) for hits in found.languages.values()):
        found = searcher.after_maker(query) or (found if found.has_rows else searcher.apart(found))
    return searcher.narrowed(found, asked)


def _partings(query: str, lang: str) -> Iterator[tuple[str, Focus | None]]:
    """Shorter names within a query, each with what the rest asks about; None where the rest is a maker."""
    for parts in filter(None, (pattern.fullmatch(query) for pattern in _PARTINGS)):
        rest = analyse(parts["rest"], lang)
        focus, is_all = read_focus(rest, lang)
        if is_all and any(token.is_content for token in rest) and focus.praise is None:
            yield _TRIMMED.sub("", parts["name"]), focus
            yield from ((name, focus | (more or Focus())) for name, more in _partings(parts["name"], lang))
    if (trimmed := _TRIMMED.sub("", query)) not in ("", query):
        yield trimmed, Focus()
    if made := _WITH_MAKER.fullmatch(query):
        work = made[1] or made[2]
        # 鬼滅の刃 is no 刃 by 鬼滅: a common word is too little to be taken for a title.
        if sum(map(_carries_meaning, analyse(work, lang))) > 1 or (lang != "ja" and work[0].isupper()):
            yield _TRIMMED.sub("", work), None


@dataclass(frozen=True)
class _Searcher:
    model: OpinionModel
    source: str
    dictionary: Dictionary
    aliases: Callable[[str], Sequence[str]]
    alive: Mapping[str, NDArray[np.bool_]]
    encode: Encode | None

    @cached_property
    def shelves(self) -> dict[str, Shelf]:
        return {lang: reviews.shelf for lang, reviews in self.model.languages.items()}

    def by_name(self, query: str) -> Found:
        """As typed, or by an alias, sound or near spelling; then translated, a title only into a title."""
        bare = _ARTICLE.sub("", query)
        if self.source == "en" and any(map(_carries_meaning, analyse(bare, self.source))):
            query = bare
        aliases = self.aliases(query)
        is_unknown = not any(self.hits(lang, [query, *aliases]).patterns for lang in self.shelves)
        alike = [
            name
            for shelf in self.shelves.values()
            for name in shelf.names.sounding_like(query)
            if is_unknown or has_japanese(name) != has_japanese(query) or title_key(name) == title_key(query)
        ]
        names = [query, *aliases, *alike]
        # A title in katakana is translated best from the English that it spells.
        original = next(((name, "en") for name in alike if not has_japanese(name)), (query, self.source))
        # Unspaced Japanese that no review has is more likely a slip than a title.
        for lang, shelf in () if is_unknown and has_japanese(original[0]) else self.shelves.items():
            words = self._word_by_word(*original, lang)
            names += filter(None, [shelf.names.meaning(original[0], words, lang, self.encode)])
        found = {lang: self.hits(lang, names) for lang in self.shelves}
        if others := [name for lang, hits in found.items() for name in self._retitled(lang, hits)]:
            names += others
            found = {lang: self.hits(lang, names) for lang in self.shelves}
        is_title = bool(aliases) or any(self._is_title(lang, hits) for lang, hits in found.items())
        # Items that bear ワンピース need not be dresses.
        is_loanword = _KATAKANA.search(query) and any(len(h.about) and not h.inferred for h in found.values())
        for lang in self.shelves:
            translations = self._translations(query, self.source, lang)
            if is_title:
                translations = [term for term in translations if self._is_named(term, lang)]
            elif is_loanword:
                translations = [term for term in translations if self._is_used_as_name(term, lang)]
            if translations:
                kept = names[1:] if not is_title and self._misleads(query, lang) else names
                found[lang] = self.hits(lang, kept + translations)
        return Found(found, is_title)

    def after_maker(self, query: str) -> Found | None:
        """A title at the query's end, if its reviews name what stands before: "Metallica Death Magnetic"."""
        words = query.split()
        for cut in range(1, min(len(words), _LONGEST_TITLE)):
            maker, title = " ".join(words[:cut]), " ".join(words[cut:])
            for lang in self.shelves:
                work = self.hits(lang, [title])
                if self._is_title(lang, work) and len(
                    np.intersect1d(work.about, self.hits(lang, [maker]).rows)
                ):
                    is_name = any(title_key(maker) in shelf.names.keys for shelf in self.shelves.values())
                    return self.by_name(title) if is_name else None
        return None

    def narrowed(self, found: Found, focus: Focus) -> Found:
        """To the reviews of films, books or albums, if it has any."""
        kept = {}
        for lang, hits in found.languages.items():
            fits = self.shelves[lang].media == focus.medium
            kept[lang] = replace(hits, rows=hits.rows[fits[hits.rows]], about=hits.about[fits[hits.about]])
        if focus.medium and any(len(hits.about) for hits in kept.values()):
            return found._replace(languages=kept, focus=focus)
        return found._replace(focus=focus._replace(medium=""))

    def apart(self, found: Found) -> Found:
        """The reviews that have all the words. They are of the query only if they are of each word."""
        apart = {lang: self.hits(lang, hits.tried, adjacent=False) for lang, hits in found.languages.items()}
        for lang, hits in apart.items():
            about = hits.about
            for token in analyse(next(iter(hits.names), ""), lang):
                if _carries_meaning(token):
                    about = np.intersect1d(about, self.hits(lang, [token.surface]).about)
            apart[lang] = replace(hits, about=about)
        return Found(apart, adjacent=False) if Found(apart).has_rows else found

    def hits(self, lang: str, names: list[str], adjacent: bool = True) -> Hits:
        shelf = self.shelves[lang]
        alive = (shelf.ids != SUPERSEDED) & self.alive.get(lang, True)
        readable = [name for name in names if lang == "ja" or not has_japanese(name)]
        tried = [
            name
            for place, name in enumerate(readable)
            if name.lower() not in map(str.lower, readable[:place])
        ]
        names, patterns, places = [], [], [np.empty(0, np.int64)]
        for name in tried:
            tokens = [token for token in analyse(name, lang) if adjacent or _carries_meaning(token)]
            # One word left over from a phrase is another query: C is not C++.
            ways = [shelf.index.pattern(tokens, adjacent)] if adjacent or len(tokens) > 1 else []
            ways += shelf.index.cuts(tokens) if adjacent and _KATAKANA.search(name) else []
            for pattern in ways:
                found = shelf.index.occurrences(pattern)
                if len(found := found[alive[shelf.index.texts_at(found)]]) and pattern not in patterns:
                    names.append(name)
                    patterns.append(pattern)
                    places.append(found)
        matches = Hits(tried, list(dict.fromkeys(names)), patterns)
        return _sorted_out(shelf, matches, np.unique(np.concatenate(places)))

    def _translations(self, query: str, source: str, target: str) -> list[str]:
        # A translation that is all particles or articles would match nearly every review.
        terms = self.dictionary(query, source, target) if target != source else []
        return [term for term in terms if any(map(_carries_meaning, analyse(term, target)))]

    def _word_by_word(self, title: str, source: str, target: str) -> list[list[str]]:
        """What may stand for each word of a title of a few words."""
        words = [token.surface for token in analyse(title, source) if _carries_meaning(token)]
        is_phrase = any(mark in title for mark in " のと")
        if source == target or not is_phrase or not 1 < len(words) <= _LONGEST_TITLE:
            return []
        cases = [sorted({word, word.lower()}) for word in words]
        return [
            [*forms, *(term for form in forms for term in self._translations(form, source, target))]
            for forms in cases
        ]

    def _misleads(self, query: str, target: str) -> bool:
        """Names are spelt alike everywhere, but the English "war" is not the German one."""
        meanings = [term.lower() for term in self.dictionary(query, target, self.source)]
        return bool(meanings) and query.lower() not in meanings

    def _is_title(self, lang: str, hits: Hits) -> bool:
        """Whether an item bears one of the names or, as in a series, begins with an uncommon one."""
        series = {title_key(name) for name in hits.names if _SERIES_NAME.search(name)}
        keys = {title_key(name) for name in hits.names}
        return any(_bears(self.shelves[lang].items[row], keys, series) for row in hits.about)

    def _retitled(self, lang: str, hits: Hits) -> list[str]:
        """The catalogue's own aliases: "Troja (Troy)" says that Troy is also Troja."""
        bracketed = {f"({name.lower()})" for name in hits.names}
        items = {self.shelves[lang].items[row] for row in hits.about}
        titles = {short_title(item) for item in items if any(name in item.lower() for name in bracketed)}
        # Several would share an imprint, and one that has the name already belongs to a series.
        is_other = len(titles) == 1 and not any(
            name.lower() in title.lower() for name in hits.names for title in titles
        )
        return sorted(titles) if is_other else []

    def _is_used_as_name(self, term: str, lang: str) -> bool:
        hits = self.hits(lang, [term])
        return title_key(term) in self.shelves[lang].names.keys or (len(hits.about) > 0 and not hits.inferred)

    def _is_named(self, term: str, lang: str) -> bool:
        """Whether it is a title or, where items are unnamed, reviews write it as a name."""
        if any(self.shelves[lang].items):
            return self._is_title(lang, self.hits(lang, [term]))
        return title_key(term) in self.shelves[lang].names.keys


def _bears(item: str, keys: set[str], beginnings: set[str]) -> bool:
    return any(part in keys or part.startswith(tuple(beginnings)) for part in title_keys(item))


def _sorted_out(shelf: Shelf, hits: Hits, places: NDArray[np.int64]) -> Hits:
    """Tells the reviews of a name from those that mention it."""
    index, rows = shelf.index, shelf.index.texts_at(places)
    line_ends = index.places_of("\n")
    lines = np.searchsorted(line_ends, places.astype(np.uint32))
    item_ends = np.searchsorted(line_ends, index.offsets[rows].astype(np.uint32))
    named, keys = np.unique(rows[lines == item_ends]), {title_key(name) for name in hits.names}
    # Where "Titanic" is there, "Raise the Titanic" is another work; "Titanic 2" is of the series.
    # But where most items only hold the name, it is a series' or a subject's.
    bearing = np.array([_bears(shelf.items[row], keys, keys) for row in named], bool)
    if 2 * bearing.sum() >= len(named) and any(_bears(shelf.items[row], keys, set()) for row in named):
        named = named[bearing]
    in_opening = places - line_ends[item_ends] <= _OPENING
    weights = 1 + in_opening + (in_opening & (lines == item_ends + 1))
    for distance in (1, 2):
        weights[index.stands_at(places - distance, _COMPARING)] = 0
    matched, which = np.unique(rows, return_inverse=True)
    uses = np.bincount(which, weights * (lines > item_ends))
    uses = uses + (uses > 0) * _short_uses(shelf, hits.patterns, matched, np.bincount(which))
    is_music = shelf.media[matched] == "music"
    is_name = not keys.isdisjoint(shelf.names.keys) or any(
        token.pos is Pos.PROPER for name in filter(has_japanese, hits.names) for token in analyse(name, "ja")
    )
    is_recurring = _is_recurring([shelf.items[row] for row in matched], (uses > 0) & is_name)
    is_album = sum(_bears(shelf.items[row], keys, set()) for row in named) > _ALBUM_SHARE * len(matched)
    if np.sum(is_music) > _ARTIST_SHARE * len(matched) and not is_album:
        # An album's item seldom names the artist, and a book that does is about something else.
        named, dwelling = (
            named[shelf.media[named] != "book"],
            is_music & ((uses >= _USES_IN_MUSIC) | is_recurring),
        )
    elif len(named):
        dwelling = np.zeros(len(matched), bool)  # any item that lacks the name is another work
    else:
        dwelling = (uses >= _USES) | is_recurring
    inferred = np.setdiff1d(matched[dwelling], named)
    return replace(hits, rows=matched, about=np.union1d(named, inferred), inferred=len(inferred) > 0)


def _is_recurring(items: list[str], counted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where several reviewers of one item use a name, it is likely to be the author's."""
    titles = [
        title_keys(item)[0] if item and counts else "" for item, counts in zip(items, counted, strict=True)
    ]
    reviewers = Counter(titles)
    return np.array([bool(title) and reviewers[title] > 1 for title in titles], bool)


def _short_uses(shelf: Shelf, patterns: Iterable[Pattern], rows: Rows, in_full: Rows) -> Rows:
    """How often these reviews go on to use a name's rarest word alone, as "Potter" after "Harry Potter"."""
    index, uses = shelf.index, np.zeros(len(rows), np.intp)
    for pattern in patterns:
        rarest = min((index.occurrences(Pattern([slot], True)) for slot in pattern.slots), key=len)
        uses = np.maximum(uses, np.bincount(index.texts_at(rarest), minlength=len(shelf.ids))[rows] - in_full)
    return uses


def _carries_meaning(token: Token) -> bool:
    return bool(_KANJI.search(token.surface)) or token.pos not in (
        Pos.FUNCTION,
        Pos.PRONOUN,
        Pos.SYMBOL,
        Pos.BREAK,
    )
