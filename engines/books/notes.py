"""Content notes: whether a story has a death, violence or a fright, and the sentence that shows it.

A book is examined alone: by the weighted patterns in `cues/`, then by its likeness to example sentences.
"""

import bisect
import functools
import itertools
import math
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import numpy as np

from engines.books.sparse import Floats, Ints
from engines.text.folding import fold

Encode = Callable[[Sequence[str]], Floats]  # texts to unit vectors

NOTES = ("death", "violence", "fright")
LANGUAGES = ("ja", "en")
NOTED = 0.42  # the strength from which a book bears a note

_DOUBTED = 0.45  # what remains of a cue that is denied, foretold, compared or played at
_DOUBT_REACH = 2  # words before a cue, or in Japanese six characters for each
_NEAR = 2  # sentences
# Each further sentence counts for less, so that a long story does not gather a note from hints alone.
_SHARES = (1.0, 0.7, 0.5, 0.3)
_RIDGE = 1.5
_LIKEST = 3  # sentences whose likeness to the examples is averaged
_HARMLESS = 0.34  # the likeness that leaves a strength as it is: that of a gentle story's worst sentences
_MEANING_GAIN = 1.5
_TELLING = 0.3  # from this strength, the cues choose the sentence that is shown
# An endless sentence is cut, so that looking near each cue stays quick.
_SENTENCE = re.compile(r"[^\n。.!?！？]{1,400}[。.!?！？]*[\"”’」』]?")
_WRAPPED = re.compile(r"(?<=[a-z,]) ?\n(?= ?[A-Za-z])|(?<=[a-z,])\n\n(?=[a-z])")  # a break in mid-sentence
_APOSTROPHES = str.maketrans("’‘´`", "''''")
# Letters that seldom end the word before a noun or verb: all but the particles and a few endings.
_MID_WORD = "あうおかきけ-ぞちつぬねばぱひ-ぷべ-めゆよりれろわんぎぐー一-鿿"


class Findings(NamedTuple):
    """One story's, in the order of `NOTES`."""

    strengths: Floats  # from 0 to 1
    evidence: Ints  # the sentence that shows each best; -1 for none


class Cue(NamedTuple):
    weight: float
    pattern: re.Pattern[str]
    near: re.Pattern[str] | None
    foretold: bool


@dataclass(frozen=True)
class Lexicon:
    cues: dict[str, list[Cue]]
    wishes: dict[str, dict[str, re.Pattern[str]]]
    doubt_before: re.Pattern[str]
    doubt_after: re.Pattern[str]

    def doubts(self, text: str, cue: re.Match[str]) -> bool:
        before = self.doubt_before.search(text, max(cue.start() - 40, 0), cue.start())
        return bool(before or self.doubt_after.match(text, cue.end()))


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(files("engines.books").joinpath("cues", f"{name}.toml").read_text("utf-8"))


@functools.cache
def _lexicon(lang: str) -> Lexicon:
    table = _table(lang)
    words = {name: _alternatives(lines) for name, lines in table["words"].items()}

    def compiled(lines: str, frame: str = "{}") -> re.Pattern[str]:
        source = fold(Template(_alternatives(lines)).substitute(words))
        if lang != "ja":
            return re.compile(frame.format(rf"\b(?:{source})\b"))
        # With the look behind after the first letter, the matcher can skip to the letters that begin a cue.
        source = re.sub(r"\\b(.)", rf"\1(?<![{_MID_WORD}]\1)", source.replace(" ?", " ").replace(" ", " ?"))
        return re.compile(frame.format(f"(?:{source})"))

    def cue(weight: float, pattern: str, near: str = "", foretold: bool = False) -> Cue:
        return Cue(weight, compiled(pattern), compiled(near) if near else None, foretold)

    named = r"\A{}\Z"  # the whole term: "scary wolves" asks to leave out wolves
    gap = rf"[^\n。]{{0,{6 * _DOUBT_REACH}}}" if lang == "ja" else rf"(?: \w+){{0,{_DOUBT_REACH}}} "
    return Lexicon(
        cues={note: [cue(**entry) for entry in table[note]] for note in NOTES},
        wishes={
            section: {
                name: compiled(lines, named if section == "named" else "{}")
                for name, lines in entries.items()
            }
            for section, entries in table["wishes"].items()
        },
        doubt_before=compiled(
            table["doubt_before"], "{}" + gap.replace("{", "{{").replace("}", "}}") + r"\Z"
        ),
        doubt_after=compiled(table["doubt_after"], " ?{}"),
    )


def _alternatives(lines: str) -> str:
    return "|".join(lines.splitlines())


def _folded(text: str) -> str:
    return " ".join(fold(text.translate(_APOSTROPHES)).split())


def sentences_of(text: str) -> list[str]:
    """As written, with lines that break in mid-sentence joined."""
    return [*filter(None, map(str.strip, _SENTENCE.findall(_WRAPPED.sub(" ", text))))]


def by_cues(sentences: Sequence[str], lang: str, summarised: int = 0) -> Findings:
    """What the cues of one of `LANGUAGES` find. The first `summarised` sentences are a summary or tags."""
    lexicon = _lexicon(lang)
    lines = [_folded(sentence) + "\n" for sentence in sentences]
    starts = [0, *itertools.accumulate(map(len, lines))]
    story = "".join(lines)
    strengths, evidence = [], []
    for note in NOTES:
        weights: dict[int, float] = {}
        for cue in lexicon.cues[note]:
            for found in cue.pattern.finditer(story):
                place = bisect.bisect(starts, found.start()) - 1
                around = starts[max(place - _NEAR, 0)], starts[min(place + _NEAR + 1, len(lines))]
                if cue.near is None or cue.near.search(story, *around):
                    is_doubted = not cue.foretold and lexicon.doubts(story, found)
                    weight = cue.weight * _DOUBTED if is_doubted else cue.weight
                    if place < summarised:  # a summary has no room for what does not matter
                        weight = 1 - (1 - weight) ** 2
                    weights[place] = max(weight, weights.get(place, 0))
        places = sorted(weights, key=lambda place: (-weights[place], place))
        absent = math.prod(1 - share * weights[place] for share, place in zip(_SHARES, places, strict=False))
        strengths.append(1 - absent)
        evidence.append(places[0] if places else -1)
    return Findings(np.array(strengths, np.float32), np.array(evidence, np.int32))


@dataclass(frozen=True)
class Examples:
    """A ridge regression for each note, from a sentence's vector to how much it is like the examples."""

    weights: Floats  # dimension by note
    biases: Floats

    @classmethod
    def learn(cls, encode: Encode) -> "Examples":
        vectors = {name: encode(lines.splitlines()) for name, lines in _table("examples").items()}
        weights, biases = [], []
        for note in NOTES:
            both = np.vstack([vectors[note], vectors["none"]])
            labels = np.arange(len(both)) < len(vectors[note])
            centred = both - both.mean(axis=0)
            kernel = centred @ centred.T + _RIDGE * np.eye(len(both))
            weights.append(centred.T @ np.linalg.solve(kernel, labels - labels.mean()))
            biases.append(labels.mean() - both.mean(axis=0) @ weights[-1])
        return cls(np.array(weights, np.float32).T, np.array(biases, np.float32))

    def revise(self, cued: Findings, vectors: Floats) -> Findings:
        """The cues' findings, raised or lowered by what the sentences mean."""
        likeness = vectors @ self.weights + self.biases
        shift = _MEANING_GAIN * (np.sort(likeness, axis=0)[-_LIKEST:].mean(axis=0) - _HARMLESS)
        evidence = np.where(cued.strengths >= _TELLING, cued.evidence, likeness.argmax(axis=0))
        return Findings(np.clip(cued.strengths + shift, 0, 1), evidence.astype(np.int32))


def _said(section: str, words: str) -> set[str]:
    folded = _folded(words)
    patterns = (entry for lang in LANGUAGES for entry in _lexicon(lang).wishes[section].items())
    return {name for name, pattern in patterns if pattern.search(folded)}


def notes_asked(description: str) -> set[str]:
    """The notes that are the very subject of a request, as death is of "a book about Grandpa's death"."""
    return _said("asked", description) - notes_refused(description)


def notes_refused(description: str) -> set[str]:
    """The notes that a description itself rules out, as "not scary" does."""
    return _said("refused", description)


def notes_named(term: str) -> set[str]:
    """The notes that a term of exclusion stands for, as "scary" and こわい do for `fright`."""
    return _said("named", term)


def asks_gentle(description: str) -> bool:
    """Whether it asks for bedtime, for something gentle or for a small child."""
    return bool(_said("gentle", description))
