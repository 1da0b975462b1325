"""The one search, as every feature uses it: what was found, why, and how well."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Line, Status
from bot.library.search import ENGINE, OEUVRE, document_of
from bot.quoting import longest_excerpt, quotation
from bot.turn import Turn
from engines import search as engine
from engines.search import GOOD, WEAK, Description, Document, Index, Passage, Ranking
from engines.search.fitting import author_code, edition_of
from engines.search.model import Encode, Floats
from engines.search.needs import Need
from engines.text.folding import name_key
from engines.text.script import detect_language, has_japanese
from storage.rows import Work, WorkKind

__all__ = [
    "GOOD",
    "WEAK",
    "Found",
    "Hit",
    "Passage",
    "caveat",
    "mentioning",
    "quotation",
    "resolved",
    "search",
    "status",
]

Mask = NDArray[np.bool_]
Verdict = Literal["good", "weak", "none"]

_LONGEST_WORD = 30
_REAL_MATCH = 0.5  # of score: a loose match seldom stands above a real one
_PAGE, _NEAREST = 5, 3  # works shown however loose they are, and where none is close


class Hit(NamedTuple):
    id: int
    score: float
    closeness: float


@dataclass(frozen=True)
class Found:
    """Every work of a kind and language. The arrays are aligned with `ids`, which are not sorted."""

    ids: NDArray[np.int64]
    scores: Floats  # 0 for an average work, 3 or more for a strong match
    closeness: Floats  # from 0 to 1: see GOOD and WEAK
    allowed: Mask
    excluded: Mask  # by the member's `exclude`
    authors: NDArray[np.int64]
    rankings: tuple[tuple[Index, Ranking], ...] = field(repr=False)  # one for each language
    description: Description | None = field(repr=False)
    has_limit: bool = False  # the member asked for so many

    @property
    def lang(self) -> str:
        return self.rankings[0][0].lang

    @property
    def vector(self) -> Floats | None:
        """The encoder's, of the description."""
        return self.description.vector if self.description else None

    @cached_property
    def verdict(self) -> Verdict:
        best = (self.closeness * self.allowed).max(initial=0)
        return "good" if best >= GOOD else "weak" if best >= WEAK else "none"

    @property
    def has_excluded_the_best(self) -> bool:
        """Whether the only real matches are among the works that the member left out."""
        return self.verdict != "good" and bool((self.closeness[self.excluded] >= GOOD).any())

    @property
    def needs(self) -> tuple[Need, ...]:
        return self.rankings[0][1].needs

    def where(self, mask: Mask) -> Found:
        return replace(self, allowed=self.allowed & mask)

    def among(self, ids: ArrayLike) -> Found:
        return self.where(np.isin(self.ids, ids))

    def plus(self, prior: NDArray[Any] | float) -> Found:
        return replace(self, scores=(self.scores + prior).astype(np.float32))

    def shorter(self) -> Found:
        """With short works preferred, as a description that asks for them has already done."""
        return self.plus(np.concatenate([engine.brevity(index) for index, _ in self.rankings]))

    def top(self, count: int, per_author: int = 2) -> list[Hit]:
        """The best that are allowed. Unless a number was asked for, only matches follow the first few."""
        editions = np.concatenate([index.editions for index, _ in self.rankings])
        scores = np.where(self.allowed, self.scores + _REAL_MATCH * (self.closeness >= GOOD), -np.inf)
        rows = engine.diversify(scores, self.authors, count, per_author, editions).tolist()
        hits = [Hit(int(self.ids[row]), float(self.scores[row]), float(self.closeness[row])) for row in rows]
        if self.has_limit:
            return hits
        is_plot = self.description is not None and self.description.is_plot
        few = _NEAREST if self.verdict == "none" and not is_plot else _PAGE
        return [
            hit for place, hit in enumerate(hits) if (place < few and hit.score > 0) or hit.closeness >= WEAK
        ]

    def passages(self, work: Work, count: int) -> list[Passage]:
        """The sentences, or whole thoughts of verse, that bear most on what was asked."""
        index, ranking = self._ranking_of(work)
        return engine.best_passages(
            index, ranking, work.body, work.kind == "songs", count, longest_excerpt(work)
        )

    def thoughts(self, songs: Sequence[Work], count: int) -> dict[int, list[Passage]]:
        """`passages` for each of several songs, by id."""
        found: dict[int, list[Passage]] = {}
        for index, ranking in self.rankings:
            if some := [song for song in songs if song.lang == index.lang]:
                texts, longest = [song.body for song in some], list(map(longest_excerpt, some))
                best = engine.best_thoughts(index, ranking, texts, count, longest)
                found.update(zip((song.id for song in some), best, strict=True))
        return found

    def passage(self, work: Work) -> Passage:
        return next(iter(self.passages(work, 1)), Passage("", 0, 0.0))

    def _ranking_of(self, work: Work) -> tuple[Index, Ranking]:
        return next((pair for pair in self.rankings if pair[0].lang == work.lang), self.rankings[0])


def search(
    turn: Turn,
    kind: WorkKind,
    about: str | None = None,
    like: Work | str | None = None,
    exclude: Iterable[str] = (),
    lang: str | None = None,
    author: str | None = None,
) -> Found:
    """Scores the works for a description, an example, or an example steered by a description.

    With neither, every work is as good as any other. `lang` is by default the example's or the member's,
    or any where there is no such work in it.
    """
    shelves, encode = _shelves(turn, kind), _encode(turn)
    description = engine.read_query(about, encode) if about else None
    example, example_lang = _example(like)
    theirs = {code: _by(turn, kind, index, author) for code, index in shelves.items()}
    usual = example_lang if isinstance(like, Work) else turn.lang
    indexes = _in_language(
        turn, kind, {code: shelves[code] for code in shelves if theirs[code].any()}, lang, usual
    )
    rankings = tuple(
        (index, _rank(index, description, example, example_lang, encode, OEUVRE.get(kind, 0.0)))
        for index in indexes
    )
    ids = np.concatenate([index.ids for index in indexes])
    terms = list(exclude or ())
    excluded = np.concatenate([_excluded(turn, kind, index, terms) for index in indexes])
    allowed = (
        turn.alive(ENGINE, kind, ids) & ~excluded & np.concatenate([theirs[one.lang] for one in indexes])
    )
    if isinstance(like, Work):
        editions = np.concatenate([index.editions for index in indexes])
        allowed &= (ids != like.id) & (editions != edition_of(document_of(like))).all(axis=1)
    found = Found(
        ids,
        np.concatenate([ranking.scores for _, ranking in rankings]),
        np.concatenate([ranking.closeness for _, ranking in rankings]),
        allowed,
        excluded,
        np.concatenate([index.authors for index in indexes]),
        rankings,
        description,
        "limit" in turn.args,
    )
    return found.shorter() if description and description.wants_short else found


def mentioning(turn: Turn, kind: WorkKind, terms: Sequence[str], lang: str) -> NDArray[np.int64]:
    """The works that `exclude` would remove."""
    index = _shelves(turn, kind).get(lang)
    return index.ids[_excluded(turn, kind, index, terms)] if index else np.zeros(0, np.int64)


def caveat(turn: Turn, found: Found) -> tuple[Line, ...]:
    """Says so where the best match is weak, or is no match, and names the words that no work has."""
    lines = [turn.say("search.despair")] if any(need.id == "despair" for need in found.needs) else []
    if found.verdict != "good":
        lines.append(turn.say(f"search.{found.verdict}" if found.top(1) else "search.nothing"))
    absent = [
        word for word in found.rankings[0][1].absent if all(word in r.absent for _, r in found.rankings)
    ]
    if absent and found.verdict != "none":
        words = (turn.say("search.quoted", words=clipped(word, _LONGEST_WORD)) for word in absent)
        lines.append(turn.say("search.absent", words=turn.listed(words)))
    return tuple(map(Line, lines))


def status(found: Found) -> Status:
    return "not_found" if found.verdict == "none" else "ok"


def resolved(found: Found) -> dict[str, str]:
    """What the log may keep of a search: how well it matched, and its theme in the lexicon."""
    theme = found.rankings[0][1].theme
    return {"match": found.verdict} | ({"theme": theme.id} if theme else {})


def _shelves(turn: Turn, kind: WorkKind) -> dict[str, Index]:
    if not turn.library.count(kind):
        raise Unanswerable("unavailable", f"unavailable.no_{kind}")
    if not (shelves := turn.model(ENGINE).shelves.get(kind)):
        raise Unanswerable("unavailable", "unavailable.untrained", engine=ENGINE.name)
    return shelves


def _encode(turn: Turn) -> Encode | None:
    encoder = turn.library.encoder
    return encoder.encode if encoder and turn.models.load(ENGINE).manifest.encoder else None


def _example(like: Work | str | None) -> tuple[Document | None, str]:
    if isinstance(like, Work):
        return document_of(like), like.lang
    return (Document(0, "", like), detect_language(like)) if like else (None, "")


def _by(turn: Turn, kind: WorkKind, index: Index, author: str | None) -> Mask:
    """The rows that the author wrote, alone or with others."""
    if not author:
        return np.ones(len(index), bool)

    def credits() -> dict[int, list[int]]:
        works = defaultdict(list)
        for work, name in turn.library.catalogue.detail(kind, "featured" if kind == "songs" else "authors"):
            works[author_code(name)].append(work)
        return dict(works)

    code = author_code(author)
    shared = turn.library.derived(("credits", kind), [kind], credits).get(code, [])
    return np.asarray((index.authors == code) | np.isin(index.ids, shared))


def _excluded(turn: Turn, kind: WorkKind, index: Index, terms: Sequence[str]) -> Mask:
    """A term may also be a title, or the name of an author, whole or in part."""
    excluded = np.zeros(len(index), bool)
    for term in terms:
        names = turn.library.derived(("creators", kind), [kind], lambda: _creators(turn, kind))
        words = _name_words(term)
        creators = set.intersection(*(names.get(word, set()) for word in words)) if words else set()
        for creator in creators:
            excluded |= _by(turn, kind, index, creator)
        titled = _titled(turn, kind, term)
        excluded |= np.isin(index.ids, titled)
        # A whole name or title means nothing else: Robert Frost is not the frost.
        if not titled and not (creators and (len(words) > 1 or term in creators)):
            excluded |= engine.mentions(index, [term], _encode(turn))
    return excluded


def _titled(turn: Turn, kind: WorkKind, term: str) -> list[int]:
    """The stories of that title. A song's title, or one of a single word, is as likely meant as a subject."""

    def key(title: str) -> str:
        return name_key(title.lower().removeprefix("the "))

    def by_title() -> dict[str, list[int]]:
        works = defaultdict(list)
        for title, work, _ in turn.library.catalogue.titles(kind):
            works[key(title)].append(work)
        return dict(works)

    if kind == "songs" or len(engine.read_query(term, literally=True).words) < 2:
        return []
    return turn.library.derived(("titled", kind), [kind], by_title).get(key(term), [])


def _name_words(name: str) -> list[str]:
    return [name_key(word) for word in re.findall(r"\w{2,}", name)]


def _creators(turn: Turn, kind: WorkKind) -> dict[str, set[str]]:
    """By each word of their names, in any order, and by the two ends of a Japanese name."""
    found = defaultdict(set)
    for creator in turn.library.catalogue.creators(kind):
        ends = [creator[:2], creator[:3], creator[-2:], creator[-3:]] if has_japanese(creator) else []
        for word in _name_words(" ".join([creator, *ends])):
            found[word].add(creator)
    return dict(found)


def _in_language(
    turn: Turn, kind: WorkKind, shelves: dict[str, Index], asked: str | None, usual: str
) -> list[Index]:
    if (wanted := asked or usual) in shelves:
        return [shelves[wanted]]
    every = _shelves(turn, kind)
    if asked and asked not in every:
        raise Unanswerable("not_found", f"search.no_{kind}_in", language=turn.say(f"choices.{asked}"))
    return [every[asked]] if asked else list((shelves or every).values())


def _rank(
    index: Index,
    description: Description | None,
    example: Document | None,
    lang: str,
    encode: Encode | None,
    oeuvre: float,
) -> Ranking:
    described = engine.by_description(index, description) if description else None
    alike = engine.by_example(index, example, lang, encode, oeuvre) if example else None
    if alike and described:
        return engine.steered(alike, described)
    return alike or described or Ranking(np.zeros(len(index), np.float32), np.ones(len(index), np.float32))
