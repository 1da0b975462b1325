"""Content notes: whether a story has a death, violence or a fright, and the sentence that shows it.

A book is examined alone: by the weighted patterns in `cues/`, then by its likeness to example sentences.
"""

import bisect
import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.books.lexicon import NOTES, folded, lexicon_of, table
from engines.books.sparse import Floats, Ints

Encode = Callable[[Sequence[str]], Floats]  # texts to unit vectors

NOTED = 0.42  # the strength from which a book bears a note

_DOUBTED = 0.45  # what remains of a cue that is denied, foretold, compared or played at
_NEAR = 2  # sentences
# Each further sentence counts for less, so that a long story does not gather a note from hints alone.
_SHARES = (1.0, 0.7, 0.5, 0.3)
_LATER = 0.15  # what the last sentence gains as evidence: a parent most needs to know of the ending
_RIDGE = 1.5
_LIKEST = 3  # sentences whose likeness to the examples is averaged
_HARMLESS = 0.34  # the likeness that leaves a strength as it is: that of a gentle story's worst sentences
_MEANING_GAIN = 1.5
_TELLING = 0.3  # from this strength, the cues choose the sentence that is shown
# An endless sentence is cut, so that looking near each cue stays quick.
_SENTENCE = re.compile(r"[^\n。.!?！？]{1,400}[。.!?！？]*[\"”’」』]?")
_WRAPPED = re.compile(r"(?<=[a-z,]) ?\n(?= ?[A-Za-z])|(?<=[a-z,])\n\n(?=[a-z])")  # a break in mid-sentence


class Findings(NamedTuple):
    """One story's, in the order of `NOTES`."""

    strengths: Floats  # from 0 to 1
    evidence: Ints  # the sentence that shows each best; -1 for none


def sentences_of(text: str) -> list[str]:
    """As written, with lines that break in mid-sentence joined."""
    return [*filter(None, map(str.strip, _SENTENCE.findall(_WRAPPED.sub(" ", text))))]


def by_cues(sentences: Sequence[str], lang: str, summarised: int = 0) -> Findings:
    """What the cues of one of `LANGUAGES` find. The first `summarised` sentences are a summary or tags."""
    lexicon = lexicon_of(lang)
    lines = [folded(sentence) + "\n" for sentence in sentences]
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
                    is_doubted = not cue.foretold and (
                        lexicon.doubts(story, found) or (cue.weight < NOTED and "?" in lines[place])
                    )
                    weight = cue.weight * _DOUBTED if is_doubted else cue.weight
                    if place < summarised:  # a summary has no room for what does not matter
                        weight = 1 - (1 - weight) ** 2
                    weights[place] = max(weight, weights.get(place, 0))
        places = sorted(weights, key=lambda place: (-weights[place], place))
        absent = math.prod(1 - share * weights[place] for share, place in zip(_SHARES, places, strict=False))
        strengths.append(1 - absent)
        evidence.append(max(places, key=lambda p: weights[p] + _LATER * p / len(lines), default=-1))
    return Findings(np.array(strengths, np.float32), np.array(evidence, np.int32))


@dataclass(frozen=True)
class Examples:
    """A ridge regression for each note, from a sentence's vector to how much it is like the examples."""

    weights: Floats  # dimension by note
    biases: Floats

    @classmethod
    def learn(cls, encode: Encode) -> "Examples":
        vectors = {name: encode(lines.splitlines()) for name, lines in table("examples").items()}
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
