"""One query, looked up as a title or a subject in every language (Sadamitsu et al., section 4.1)."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.opinions.attribution import attribute
from engines.opinions.index import Pattern, Rows
from engines.opinions.model import SUPERSEDED, OpinionModel, Shelf
from engines.opinions.names import bears, short_title, title_key
from engines.opinions.one_liners import Encode
from engines.opinions.remarks import Focus, letter_offsets, passage, read_focus
from engines.text.analyser import analyse
from engines.text.script import has_japanese
from engines.text.tokens import Pos, Token

# A term, its language and another: its translations, best first, and none where it has none.
Dictionary = Callable[[str, str, str], list[str]]

# "the rice cooker" asks about rice cookers, but "The Doors" is a name.
_ARTICLE = re.compile(r"^(?:[Tt]he|[Aa]n?|my|this) (?=[a-z])|^the (?=[A-Z])|^The (?=\S+ \S)")
_WITH_MAKER = re.compile(r"(?:.+?['’]s |.+?の)(.+)|(.+) (?:by|von) .+")
_KATAKANA = re.compile("[ァ-ヺ]{3}")
_SERIES_NAME = re.compile("[ ・]|^[A-Z]{3}")
_KANJI = re.compile("[㐀-鿿]")  # in a new word, the analyser may take one for an affix or a mark
_EMPTY = (Pos.FUNCTION, Pos.PRONOUN, Pos.SYMBOL, Pos.BREAK)
_MOST_SHORTENINGS = 4
_FEWEST_ALONE = 3  # reviews of one medium, for the others to be left out unasked
_LONGEST_NAME = 20  # tokens; a longer query is searched only as it stands
_LONGEST_TITLE = 6  # words, to be looked up one by one


@dataclass(frozen=True)
class Hits:
    """What a query found in one language, as rows of its shelf."""

    tried: list[str]  # the query as typed, its other names and its translations
    names: list[str]  # those that matched a review
    patterns: list[Pattern]  # and how
    rows: Rows  # every review that has it
    named: Rows  # those whose item has it
    about: Rows  # those, and the ones that are of it by their own words

    @property
    def mentioning(self) -> Rows:
        return np.setdiff1d(self.rows, self.about)

    def among(self, rows: Rows) -> "Hits":
        kept = (np.intersect1d(own, rows) for own in (self.rows, self.named, self.about))
        return Hits(self.tried, self.names, self.patterns, *kept)


class Found(NamedTuple):
    """What a query found in every language of the model."""

    name: str  # the query, less any medium, part or maker
    languages: dict[str, Hits]
    is_name: bool = False  # of an item or a person, and no mere subject
    adjacent: bool = True  # the words were found as a phrase
    focus: Focus = Focus()  # what else was asked
    media: tuple[tuple[str, int], ...] = ()  # how many of its reviews are of films, books and music
    medium: str = ""  # the one that the rows were narrowed to

    @property
    def has_rows(self) -> bool:
        return any(len(hits.rows) for hits in self.languages.values())

    @property
    def is_reviewed(self) -> bool:
        return any(len(hits.about) for hits in self.languages.values())


def search(
    model: OpinionModel,
    query: str,
    source: str,
    dictionary: Dictionary = lambda term, source, target: [],
    aliases: Callable[[str], Sequence[str]] = lambda name: (),
    alive: Mapping[str, NDArray[np.bool_]] | None = None,
    encode: Encode | None = None,
) -> Found:
    """The reviews of a title or subject given in the language `source`, and those that only mention it.

    `aliases` gives a name's other names, `alive` masks each language's rows, and `encode` compares titles.
    """
    searcher = _Searcher(model, source, dictionary, aliases, alive or {}, encode)
    if len(analyse(query, source)) > _LONGEST_NAME:
        return Found(query, {lang: searcher.hits(lang, [query]) for lang in model.languages})
    found = searcher.by_name(query)
    if searcher.is_title(found):  # "Harry Potter films" is a title and a medium, but "The Jungle Book" is one
        return found
    for name, focus in islice(_shortenings(query, "ja" if source == "ja" else "en"), _MOST_SHORTENINGS):
        shorter = searcher.by_name(name)._replace(focus=focus)
        is_better = shorter.has_rows and (shorter.is_name or not found.has_rows)
        if searcher.is_title(shorter) or (focus != Focus() and is_better):
            return shorter
    if found.is_reviewed:
        return found
    return searcher.after_maker(query) or (found if found.has_rows else searcher.apart(found))


def narrow(model: OpinionModel, found: Found, focus: Focus) -> Found:
    """To the medium that the query or `focus` asks for, if it has reviews; else to a name's commonest.

    A novel, its film and the soundtrack share a name, and one verdict on them all would be true of none.
    """
    focus |= found.focus
    media = {lang: model.languages[lang].shelf.media for lang in found.languages}
    counts = Counter(
        m for lang, hits in found.languages.items() for m in media[lang][hits.about].tolist() if m
    )
    commonest = [
        medium for medium, count in counts.most_common(1) if found.is_name and count >= _FEWEST_ALONE
    ]
    is_titled = any(len(hits.named) for hits in found.languages.values())
    medium = focus.medium if focus.medium in counts or not is_titled else ""
    medium = medium or "".join(commonest)
    languages = {
        lang: hits.among(hits.rows[np.isin(media[lang][hits.rows], (medium, ""))]) if medium else hits
        for lang, hits in found.languages.items()
    }
    return found._replace(languages=languages, focus=focus, media=tuple(counts.most_common()), medium=medium)


def _shortenings(query: str, lang: str) -> Iterator[tuple[str, Focus]]:
    """The query less a medium or a part at either end ("the ending of X"), with that; then less its maker."""
    tokens = analyse(query, lang)[:-1]  # less the closing break
    offsets, size = letter_offsets(tokens), len(tokens)
    meaningful = [place for place, token in enumerate(tokens) if _carries_meaning(token)]
    heads = [(place, read_focus(tokens[:place], lang)) for place in meaningful]
    tails = [(place + 1, read_focus(tokens[place + 1 :], lang)) for place in meaningful]
    cuts = product(
        *([(place, focus) for place, (focus, is_all) in ends if is_all] for ends in (heads, tails))
    )
    for (first, head), (end, tail) in sorted(cuts, key=lambda cut: cut[0][0] - cut[1][0]):
        if 0 < end - first < size and (head | tail).praise is None:
            yield passage(query, offsets[first], offsets[end]).removesuffix("'s"), head | tail
    if made := _WITH_MAKER.fullmatch(query):
        work = made[1] or made[2]
        # 鬼滅の刃 is no 刃 by 鬼滅: a common word is too little to be taken for a title.
        if sum(map(_carries_meaning, analyse(work, lang))) > 1 or (lang != "ja" and work[0].isupper()):
            yield work, Focus()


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
        """Under each of its names; then translated, though a name only into a name."""
        bare = _ARTICLE.sub("", query)
        if self.source == "en" and any(map(_carries_meaning, analyse(bare, self.source))):
            query = bare
        names = self._other_names(query)
        found = {lang: self.hits(lang, [query, *names]) for lang in self.shelves}
        if retitled := [name for lang, hits in found.items() for name in self._retitled(lang, hits)]:
            names += retitled
            found = {lang: self.hits(lang, [query, *names]) for lang in self.shelves}
        tokens = analyse(query, self.source)[:-1]  # less the closing break
        is_name = self.is_title(Found(query, found)) or any(token.pos is Pos.PROPER for token in tokens)
        is_name |= len(tokens) > 1 and any(
            title_key(query) in shelf.names.keys for shelf in self.shelves.values()
        )
        # Items that bear ワンピース need not be dresses.
        is_loanword = _KATAKANA.search(query) and any(len(hits.named) for hits in found.values())
        # A name of several words has been tried word by word already.
        for lang, shelf in () if is_name and len(tokens) > 1 else self.shelves.items():
            terms = self._translations(query, self.source, lang)
            if is_name or is_loanword:
                terms = [term for term in terms if title_key(term) in shelf.names.keys]
            if terms:
                as_typed = [query] if is_name or not self._misleads(query, lang) else []
                found[lang] = self.hits(lang, [*as_typed, *names, *terms])
        return Found(query, found, is_name)

    def _other_names(self, query: str) -> list[str]:
        """Its aliases, the names that sound like it, and the titles that mean the same."""
        names = [*self.aliases(query)]
        is_unknown = not any(self._matches(lang, [query, *names]) for lang in self.shelves)
        alike = [
            name
            for shelf in self.shelves.values()
            for name in shelf.names.sounding_like(query)
            if is_unknown or has_japanese(name) != has_japanese(query) or title_key(name) == title_key(query)
        ]
        # A title in katakana is translated best from the English that it spells.
        title, source = next(((name, "en") for name in alike if not has_japanese(name)), (query, self.source))
        if is_unknown and has_japanese(title):  # more likely a slip than a foreign title
            return names + alike
        meanings = (
            shelf.names.meaning(title, self._word_by_word(title, source, lang), lang, self.encode)
            for lang, shelf in self.shelves.items()
            if not any(title_key(name) in shelf.names.keys for name in (query, *names, *alike))
        )
        return [*names, *alike, *filter(None, meanings)]

    def is_title(self, found: Found) -> bool:
        """Whether an item bears one of the names or, as in a series, begins with an uncommon one."""
        for lang, hits in found.languages.items():
            keys = {title_key(name) for name in hits.names}
            series = {title_key(name) for name in hits.names if _SERIES_NAME.search(name)}
            if any(bears(self.shelves[lang].items[row], keys, series) for row in hits.named):
                return True
        return False

    def after_maker(self, query: str) -> Found | None:
        """A title at the query's end, if its reviews name what stands before: "Metallica Death Magnetic"."""
        words = query.split()
        for cut in range(1, min(len(words), _LONGEST_TITLE)):
            maker, title = " ".join(words[:cut]), " ".join(words[cut:])
            if any(title_key(maker) in shelf.names.keys for shelf in self.shelves.values()):
                work = self.by_name(title)
                mentions = (
                    hits.among(self.hits(lang, [maker]).rows) for lang, hits in work.languages.items()
                )
                if self.is_title(work) and any(len(hits.named) for hits in mentions):
                    return work
        return None

    def apart(self, found: Found) -> Found:
        """The reviews that have all the words. They are of the query only if their item has each."""
        apart = {}
        for lang, whole in found.languages.items():
            hits = self.hits(lang, whole.tried, adjacent=False)
            named = hits.named
            for token in filter(_carries_meaning, analyse(next(iter(hits.names), ""), lang)):
                named = np.intersect1d(named, self.hits(lang, [token.surface]).named)
            apart[lang] = replace(hits, named=named, about=named)
        scattered = Found(found.name, apart, adjacent=False)
        return scattered if scattered.has_rows else found

    def hits(self, lang: str, names: list[str], adjacent: bool = True) -> Hits:
        matches = self._matches(lang, names, adjacent)
        matched = list(dict.fromkeys(name for name, _, _ in matches))
        patterns = [pattern for _, pattern, _ in matches]
        places = np.unique(np.concatenate([np.empty(0, np.int64), *(found for _, _, found in matches)]))
        rows, named, inferred = attribute(self.shelves[lang], matched, patterns, places)
        return Hits(names, matched, patterns, rows, named, np.union1d(named, inferred))

    def _matches(
        self, lang: str, names: list[str], adjacent: bool = True
    ) -> list[tuple[str, Pattern, NDArray[np.int64]]]:
        """Each different way in which the index has one of the names, with its places."""
        index, ids = self.shelves[lang].index, self.shelves[lang].ids
        alive = (ids != SUPERSEDED) & self.alive.get(lang, True)
        matches: list[tuple[str, Pattern, NDArray[np.int64]]] = []
        for name in dict.fromkeys(name for name in names if lang == "ja" or not has_japanese(name)):
            tokens = [token for token in analyse(name, lang) if adjacent or _carries_meaning(token)]
            # One word left over from a phrase is another query: C is not C++.
            ways = [index.pattern(tokens, adjacent)] if adjacent or len(tokens) > 1 else []
            ways += index.cuts(tokens) if adjacent and _KATAKANA.search(name) else []
            for pattern in ways:
                places = index.occurrences(pattern)
                places = places[alive[index.texts_at(places)]]
                if len(places) and all(pattern != earlier for _, earlier, _ in matches):
                    matches.append((name, pattern, places))
        return matches

    def _translations(self, query: str, source: str, target: str) -> list[str]:
        # A translation that is all particles, articles or digits would match nearly every review.
        terms = self.dictionary(query, source, target) if target != source else []
        worded = (term for term in terms if not term.isdecimal())
        return [term for term in worded if any(map(_carries_meaning, analyse(term, target)))]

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

    def _retitled(self, lang: str, hits: Hits) -> list[str]:
        """The catalogue's own aliases: "Troja (Troy)" says that Troy is also Troja."""
        names = [name.lower() for name in hits.names]
        items = {self.shelves[lang].items[row] for row in hits.about}
        titles = [
            *{short_title(item) for item in items if any(f"({name})" in item.lower() for name in names)}
        ]
        # Several would share an imprint, and one that has the name already belongs to a series.
        return titles if len(titles) == 1 and not any(name in titles[0].lower() for name in names) else []


def _carries_meaning(token: Token) -> bool:
    return token.pos not in _EMPTY or bool(_KANJI.search(token.surface))
