"""What a text praises and blames, read with the word lists in `language/`.

Terms are matched longest first. A negation turns the next word of opinion round, a wish silences it, and a
noun beside it says what it is about. What stands before a "but", or after an "although", is conceded.
Japanese is read from the right, since its negations follow their words.
"""

import functools
import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import NamedTuple

from engines.text.script import normalise
from engines.text.tokens import Pos, Token

LANGUAGE_FILES = files("engines.opinions") / "language"
GENERAL = "general"  # the subject of praise or blame that names no reason
NEGATED_VERB = re.compile(r"\w+n't|cannot|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|\w+ould)nt")
_MILD = "mild"  # general too, but weak and easily meant otherwise
_MILD_WEIGHT = 0.5
_SOFTENING = 0.4  # what "a bit" leaves of a word's weight
_REACH_IN_TOKENS = 7  # of a negation or a wish
_REACH_IN_CONTENT_WORDS = 2
_NOUN_REACH = 5  # tokens between a word of opinion and what it is about
_CONTRAST_REACH = 5  # tokens by which a German "aber" may trail the comma that opens its clause
_UNCLOSED_CONCESSION = 4  # tokens
_NEGATIONS = ("negation", "never")
_CLAUSE_ENDS = ("comma", "stop", "but", "although")
_ALTERNATIVES = ("or", "oder", "noch")  # a negation carries over these
_PASSED_OVER = ("-", "ます")
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "vs", "vol", "ca", "bzw", "nr"})
_GERMAN_LINKS = ("dass", "daß", "den")
_COMPARATIVE = re.compile("(?:er|ere[mnrs]?|worse)$")
_GERMAN_ENDING = re.compile(r"(?:e?ste)?[mnrs]$|(?:e?st)?e[mnrs]?$")

Span = tuple[int, int]  # of tokens


class Remark(NamedTuple):
    """One word or phrase of opinion."""

    subject: str
    weight: float  # above zero for praise; 1 for a plain, strong word
    span: Span  # with its negation or hope
    clause: Span
    conceded: bool
    negated: bool
    hoped: bool  # and so conceded: "wanted to love"
    gap: int | None  # tokens to the noun that it judges: a part of the work, or the film or book itself


class Remarks(NamedTuple):
    remarks: list[Remark]
    sentences: list[Span]
    conceded: list[Span]
    turn: int | None  # the token after the last contrast's concession
    bare_negations: int  # outside the concessions, and of nothing that the lists know
    media: list[str]  # each mention of a film, a book or an album


@dataclass
class _Entry:
    """All that the lists say of one term."""

    role: str = ""  # a key of [grammar], or a kind of punctuation
    plain: tuple[str, float] | None = None  # subject and weight
    denied: tuple[str, float] | None = None  # where a negation does more than turn `plain` round
    noun: str = ""  # the subject that it names
    medium: str = ""


class _Term(NamedTuple):
    first: int
    end: int
    role: str
    entry: _Entry


@dataclass(frozen=True)
class _Lists:
    joiner: str
    entries: defaultdict[str, _Entry] = field(default_factory=lambda: defaultdict(_Entry))
    openings: set[str] = field(default_factory=set)  # every start of a longer term


@functools.cache
def _lists(lang: str) -> _Lists:
    listed = tomllib.loads((LANGUAGE_FILES / f"{lang}.toml").read_text("utf-8"))
    lists = _Lists("" if lang == "ja" else " ")
    entries = lists.entries

    def terms(text: str) -> list[str]:
        return [term.strip() for term in text.split(",") if term.strip()]

    for role, marks in (("comma", ",;:()、—"), ("stop", ".!?。…\n")):
        entries.update({mark: _Entry(role) for mark in marks})
    for role, text in listed["grammar"].items():
        entries.update({term: _Entry(role) for term in terms(text)})
    for medium, text in listed["media"].items():
        for term in terms(text):
            entries[term].medium = medium
    for subject, words in listed["subjects"].items():
        for term in terms(words.get("nouns", "")):
            entries[term].noun = subject
        for side, sign in (("good", 1.0), ("bad", -1.0)):
            opinion = (GENERAL, sign * _MILD_WEIGHT) if subject == _MILD else (subject, sign)
            for term in terms(words.get(side, "")):
                setattr(entries[term.lstrip("!")], "denied" if term[0] == "!" else "plain", opinion)
    lists.openings.update(term[:size] for term in entries for size in range(1, len(term)))
    return lists


@functools.lru_cache(maxsize=30_000)
def _forms(token: Token, lang: str) -> tuple[str, ...]:
    """The ways in which the lists may spell a token, the likeliest first."""
    written = token.surface.lower()
    if lang == "ja":
        if token.lemma in ("ず", "無い", "ない"):
            return written, "ない"
        conjunction = [f"〜{written}"] if token.detail == "助詞-接続助詞" else []
        return tuple(dict.fromkeys([*conjunction, written, token.base, token.lemma]))
    forms = [written, token.lemma, _GERMAN_ENDING.sub("", written) if lang == "de" else written]
    if written == "never" or NEGATED_VERB.fullmatch(written):
        forms.append("not")
    if token.pos is Pos.PRONOUN or written in ("this", "that", "these"):
        forms.append("_")
    return tuple(dict.fromkeys(filter(None, forms)))


def _terms(tokens: Sequence[Token], lang: str) -> Iterator[_Term]:
    lists, forms = _lists(lang), [_forms(token, lang) for token in tokens]
    first, last_mark = 0, -1
    while first < len(tokens):
        end, entry, stems = first + 1, None, [""]
        for place in range(first, len(tokens)):
            spellings = [stem + form for stem in stems for form in forms[place]]
            if found := [spelling for spelling in spellings if spelling in lists.entries]:
                end, entry = place + 1, lists.entries[found[0]]
            kept = stems if place > first and tokens[place].lemma in _PASSED_OVER else []
            stems = kept + [
                part + lists.joiner for part in spellings if part + lists.joiner in lists.openings
            ]
            if not stems or place - first > _REACH_IN_TOKENS:
                break
        if entry and not _is_inner_mark(tokens, first):
            role = entry.role
            if role == "but_after_comma":
                role = "but" if first == last_mark + 1 else ""
            last_mark = first if role in ("comma", "stop") else last_mark
            yield _Term(first, end, role, entry)
        first = end


def _is_inner_mark(tokens: Sequence[Token], place: int) -> bool:
    """One that parts nothing, as in Mr. Brown, J. K. Rowling or "kein Film, den ich mag"."""
    mark, before = tokens[place].surface, tokens[place - 1].surface.lower()
    if mark == ",":
        return place + 1 < len(tokens) and tokens[place + 1].surface in _GERMAN_LINKS
    return mark == "." and (
        before in _ABBREVIATIONS or (len(before) == 1 and before.isascii() and before.isalnum())
    )


def read_remarks(tokens: Sequence[Token], lang: str) -> Remarks:
    """In time that grows with the text's length, and no faster."""
    terms = list(_terms(tokens, lang))
    conceded = list(_concessions(terms, len(tokens), lang))
    is_conceded = bytearray(len(tokens))
    for first, end in conceded:
        is_conceded[first:end] = b"\1" * (end - first)
    remarks: list[Remark] = []
    hoped: list[Span] = []
    bare_negations = 0
    for clause, own in _clauses(terms, len(tokens)):
        reading = _Clause(tokens, own[::-1] if lang == "ja" else own, lang)
        for remark in reading.remarks(clause):
            if remark.hoped and clause not in hoped[-1:]:
                hoped.append(clause)
            remarks.append(remark._replace(conceded=remark.conceded or bool(is_conceded[remark.span[0]])))
        bare_negations += sum(not is_conceded[term.first] for term in reading.unspent.values())
    remarks.sort(key=lambda remark: remark.span)
    media = [term.entry.medium for term in terms if term.entry.medium]
    sentences = list(itertools.pairwise([0, *(term.end for term in terms if term.role == "stop")]))
    turn = conceded[-1][1] if conceded else None
    return Remarks(remarks, sentences, conceded + hoped, turn, bare_negations, media)


class Focus(NamedTuple):
    """What a few words ask about, such as "the ending", "the film" or "complaints"."""

    subjects: frozenset[str] = frozenset()
    medium: str = ""
    praise: bool | None = None  # only praise, or only blame

    def __or__(self, other: "Focus") -> "Focus":
        praise = other.praise if self.praise is None else self.praise
        return Focus(self.subjects | other.subjects, self.medium or other.medium, praise)


def read_focus(tokens: Sequence[Token], lang: str) -> tuple[Focus, bool]:
    """What some tokens ask about, and whether the lists account for every content word."""
    focus, unread = Focus(), {place for place, token in enumerate(tokens) if token.is_content}
    for term in _terms(tokens, lang):
        subject, weight = term.entry.plain or (term.entry.noun, 0)
        if subject or term.entry.medium or term.role == "ignored":
            unread -= set(range(term.first, term.end))
            subjects = frozenset({subject} - {"", GENERAL})
            focus |= Focus(subjects, term.entry.medium, weight > 0 if subject == GENERAL else None)
    return focus, not unread


def _clauses(terms: list[_Term], length: int) -> Iterator[tuple[Span, list[_Term]]]:
    """Each stretch between two marks or contrasts, with its terms."""
    first = 0
    own: list[_Term] = []
    for term in [*terms, _Term(length, length, "stop", _Entry())]:
        if term.role in _CLAUSE_ENDS:
            if own:
                yield (first, term.first), own
            first, own = term.first if term.entry.plain else term.end, []
        if term.role not in _CLAUSE_ENDS or term.entry.plain:
            own.append(term)


def _concessions(terms: list[_Term], length: int, lang: str) -> Iterator[Span]:
    earlier = start = comma = 0  # where the last sentence, this one and this clause began
    although = None
    for term in [*terms, _Term(length, length, "stop", _Entry())]:
        if although is not None and term.role in _CLAUSE_ENDS:
            # "Despite the cast it fails" has no comma to end the concession.
            is_unclosed = although == start and term.role == "stop"
            yield although, min(term.first, although + _UNCLOSED_CONCESSION) if is_unclosed else term.first
            although = None
        if term.role == "but":
            end = comma if lang == "de" and 0 < comma >= term.first - _CONTRAST_REACH else term.first
            end = term.end if lang == "ja" and term.first > comma else end  # there it closes its clause
            if end > earlier:
                yield earlier if end == start else start, end
            earlier = start = end
        elif term.role == "although":
            although = term.first
        elif term.role == "stop":
            earlier, start = start if term.first > start else earlier, term.end
        if term.role in ("comma", "stop"):
            comma = term.end


class _Clause:
    """A clause's terms in the order in which they govern each other."""

    def __init__(self, tokens: Sequence[Token], terms: list[_Term], lang: str) -> None:
        self._tokens, self._terms, self._lang = tokens, terms, lang
        self.unspent = {term.first: term for term in terms if term.role in _NEGATIONS}

    def remarks(self, clause: Span) -> Iterator[Remark]:
        """What was only hoped for counts as conceded: "I wanted to love it" needs no "but"."""
        for place, term in enumerate(self._terms):
            plain, denied = term.entry.plain, term.entry.denied
            if not (plain or denied):
                continue
            governors = {other.role: other for other in self._governors(place)}
            negation = self._negation(place, governors)
            opinion = denied or (plain and (plain[0], -plain[1])) if negation else plain
            if not opinion or ("wish" in governors and not negation):
                continue
            subject, weight = opinion
            first, end = term.first, term.end
            if governor := negation or governors.get("hope"):
                first, end = min(first, governor.first), max(end, governor.end)
            if negation:
                self.unspent.pop(negation.first, None)
            while end < clause[1] and self._tokens[end].detail == "助動詞":  # 悪くなかっ needs its た
                end += 1
            gap, is_hoped = None, "hope" in governors and not negation
            if subject in (GENERAL, "fun") and not is_hoped and (noun := self._noun(place)):
                subject, gap = noun.entry.noun or subject, _gap(term, noun)
            weight *= _SOFTENING if "slightly" in governors else 1
            yield Remark(subject, weight, (first, end), clause, is_hoped, bool(negation), is_hoped, gap)

    def _negation(self, place: int, governors: dict[str, _Term]) -> _Term | None:
        negation = governors.get("negation") or governors.get("never")
        if negation is None and self._lang == "de":
            negation = self._trailing_negation(place)
        if negation and self._heightens(negation, place, governors):
            self.unspent.pop(negation.first, None)
            return None
        return negation

    def _heightens(self, negation: _Term, place: int, governors: dict[str, _Term]) -> bool:
        """ "Never so bored" is very bored, and so is "couldn't be duller"."""
        term = self._terms[place]
        # In Japanese the "so" stands before the word, and the negation after it.
        beyond = self._terms[place + 1 : place + 3] if self._lang == "ja" else governors.values()
        if negation.role == "never" and any(other.role == "so" for other in beyond):
            return bool(term.entry.plain)
        word, denial = self._tokens[term.end - 1], self._tokens[negation.first].surface.lower()
        is_comparative = word.surface.lower() != word.lemma and _COMPARATIVE.search(word.surface)
        is_impossible = (
            denial.startswith(("can", "could")) or negation.role == "never" or negation.first > term.first
        )
        return bool(is_comparative and is_impossible and term.entry.plain)

    def _trailing_negation(self, place: int) -> _Term | None:
        """German also negates from behind, where no other word of opinion follows: "gefällt mir nicht"."""
        later = self._terms[place + 1 : place + 1 + _REACH_IN_TOKENS]
        found = None
        for other in itertools.takewhile(lambda other: other.role != "pause", later):
            if other.role in _NEGATIONS and self._reaches(self._terms[place], other):
                found = other if self._tokens[other.first].lemma != "ohne" else found
            elif (other.entry.plain or other.entry.denied) and not other.entry.role:
                return None
        return found

    def _governors(self, place: int) -> Iterator[_Term]:
        """The grammatical terms in reach, back to a pause or to another word of opinion."""
        term = self._terms[place]
        for other in reversed(self._terms[max(0, place - _REACH_IN_TOKENS) : place]):
            is_alternative = self._tokens[term.first - 1].lemma in _ALTERNATIVES and _gap(term, other) == 1
            if other.role == "pause" or not self._reaches(term, other):
                return
            if other.role:
                yield other
            elif (other.entry.plain or other.entry.denied) and not is_alternative:
                return

    def _reaches(self, term: _Term, other: _Term) -> bool:
        if _gap(term, other) > _REACH_IN_TOKENS:
            return False
        between = self._tokens[min(term.end, other.end) : max(term.first, other.first)]
        return sum(token.is_content for token in between) <= _REACH_IN_CONTENT_WORDS

    def _noun(self, place: int) -> _Term | None:
        """The nearest that no pause parts from it; of two as near, the later, as in "great story"."""
        term = self._terms[place]
        sides = (
            self._terms[place + 1 : place + 1 + _NOUN_REACH],
            self._terms[max(0, place - _NOUN_REACH) : place][::-1],
        )
        near = [
            other
            for side in sides
            for other in itertools.takewhile(lambda other: other.role != "pause", side)
            if (other.entry.noun or other.entry.medium) and _gap(term, other) <= _NOUN_REACH
        ]
        return min(near, key=lambda other: _gap(term, other), default=None)


def _gap(one: _Term, other: _Term) -> int:
    return max(one.first, other.first) - min(one.end, other.end)


def letter_offsets(tokens: Sequence[Token]) -> list[int]:
    """How many characters, white space aside, stand before each token and after the last."""
    return [0, *itertools.accumulate(len(token.surface.strip()) for token in tokens)]


def passage(text: str, first: int, end: int) -> str:
    """The part of a text between two of its `letter_offsets`, on one line."""
    text = normalise(text)
    letters = [found.start() for found in itertools.islice(re.finditer(r"\S", text), first, end)]
    return " ".join(text[letters[0] : letters[-1] + 1].split()) if letters else ""
