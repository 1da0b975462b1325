"""Content notes: whether a story has a death, violence or a fright, and the sentence that shows it.

A book is examined alone: by the weighted patterns in `cues/`, and by its likeness to example sentences.
"""

import bisect
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engines.books.lexicon import NOTES, compiled, folded, table
from engines.books.sparse import Floats, Ints

Encode = Callable[[Sequence[str]], Floats]  # texts to unit vectors

NOTED = 0.35  # the strength from which a book bears a note

_DOUBTED = 0.35  # what remains of a cue that is denied, foretold, compared or played at
# What may stand between a word of doubt and its cue: two words, or a clause's worth of Japanese.
_DOUBT_GAP = {"en": r"(?: \w+){0,2} \Z", "ja": r"[^\n。]{0,12}\Z"}
_DOUBT_REACH = 40  # characters
_NEAR = 2  # sentences
# Each further sentence counts for less, so that a long story does not gather a note from hints alone.
_SHARES = np.array([[1.0], [0.7], [0.5], [0.3]], np.float32)
_LATER = 0.15  # what the last sentence gains as evidence: a parent most needs to know of the ending

# The regression on the examples, and its weight beside the cues'. Chosen on model-labelled picture books.
_KERNEL_SHARPNESS = 3
_RIDGE = 0.5
_LIKEST = 4  # sentences whose likeness is averaged
_CUE_WEIGHT = 0.6
_LIKENESS_WEIGHT = 2.0
_BIAS = -0.39
_LIKENESS_IN_KIND = 0.6  # its weight in choosing which note
_PLAIN = 0.6  # cues this strong name their note, whatever else the book has
_HINT = 0.25  # no sentence is cited without such a cue: one that is merely like the examples often misleads

# An endless sentence is cut, so that looking near each cue stays quick.
_SENTENCE = re.compile(r"[^\n。.!?！？]{1,400}[。.!?！？]*[\"”’」』]?")
_WRAPPED = re.compile(r"(?<=[a-z,]) ?\n(?= ?[A-Za-z])|(?<=[a-z,])\n\n(?=[a-z])")  # a break in mid-sentence


class Findings(NamedTuple):
    """One story's, in the order of `NOTES`."""

    strengths: Floats  # from 0 to 1
    evidence: Ints  # the sentence that shows each best, or -1


def sentences_of(text: str) -> list[str]:
    """As written, with lines that break in mid-sentence joined."""
    return [*filter(None, map(str.strip, _SENTENCE.findall(_WRAPPED.sub(" ", text))))]


def cue_weights(sentences: Sequence[str], lang: str) -> Floats:
    """Sentence by note: the weight of the strongest cue of one of `LANGUAGES`."""
    cues = table(lang)
    doubt_before = compiled(lang, cues["doubt_before"], after=_DOUBT_GAP[lang])
    doubt_after = compiled(lang, cues["doubt_after"], before=" ?")
    lines = [folded(sentence) + "\n" for sentence in sentences]
    starts = [0, *itertools.accumulate(map(len, lines))]
    story = "".join(lines)
    weights = np.zeros((len(lines), len(NOTES)), np.float32)
    for column, note in enumerate(NOTES):
        for cue in cues[note]:
            if "unless" in cue and compiled(lang, cue["unless"]).search(story):
                continue
            for found in compiled(lang, cue["pattern"]).finditer(story):
                place = bisect.bisect(starts, found.start()) - 1
                around = starts[max(place - _NEAR, 0)], starts[min(place + _NEAR + 1, len(lines))]
                if "near" in cue and not compiled(lang, cue["near"]).search(story, *around):
                    continue
                is_doubted = not cue.get("foretold") and (
                    doubt_before.search(story, max(found.start() - _DOUBT_REACH, 0), found.start())
                    or doubt_after.match(story, found.end())
                )
                weight = cue["weight"] * _DOUBTED if is_doubted else cue["weight"]
                weights[place, column] = max(weights[place, column], weight)
    return weights


def fit_likeness(encode: Encode) -> Callable[[Floats], Floats]:
    """Kernel ridge regression from sentences' vectors to how like each note's examples they are."""
    examples = [(name, line) for name, lines in table("examples").items() for line in lines.splitlines()]
    vectors = encode([line for _, line in examples])
    labels = np.array([[name == note for note in NOTES] for name, _ in examples], np.float32)

    def kernel(sentences: Floats) -> Floats:
        return np.exp(_KERNEL_SHARPNESS * (sentences @ vectors.T - 1))

    weights = np.linalg.solve(kernel(vectors) + _RIDGE * np.eye(len(vectors), dtype=np.float32), labels)
    return lambda sentences: kernel(sentences) @ weights


def findings(cues: Floats, likeness: Floats | None = None) -> Findings:
    """From the cue weights of one or more sentences, and their likeness to the examples if that is known."""
    strongest = -np.sort(-cues, axis=0)[: len(_SHARES)]
    strengths = 1 - np.prod(1 - _SHARES[: len(strongest)] * strongest, axis=0)
    telling = cues + _LATER * (cues > 0) * np.linspace(0, 1, len(cues))[:, None]
    if likeness is not None:
        # The encoder tells upsetting from gentle better than it tells one note from another.
        overall = _CUE_WEIGHT * strengths.max() + _LIKENESS_WEIGHT * _likest(likeness.sum(axis=1)) + _BIAS
        each = strengths + _LIKENESS_IN_KIND * _likest(likeness)
        shares = np.where(strengths >= _PLAIN, 1, (each.clip(0) / each.max()) ** 2)
        strengths = np.clip(overall * shares, 0, 1)
        telling += likeness
    telling = np.where(cues >= _HINT, telling, -np.inf)
    evidence = np.where((cues >= _HINT).any(axis=0), telling.argmax(axis=0), -1)
    return Findings(strengths.astype(np.float32), evidence.astype(np.int32))


def _likest(likeness: Floats) -> Floats:
    return np.asarray(np.sort(likeness, axis=0)[-_LIKEST:].mean(axis=0))
