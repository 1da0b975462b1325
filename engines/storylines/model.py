"""One language's storylines: everything that a query needs."""

from dataclasses import dataclass

import numpy as np

from engines.storylines.arranger import Arranger
from engines.storylines.chain import Floats
from engines.storylines.content import ContentModel
from engines.storylines.examples import Examples
from engines.storylines.paths import Paths
from engines.storylines.stanzas import Indices, Stanzas


@dataclass(frozen=True)
class Atlas:
    """A content model, and the catalogue as it sees it."""

    content: ContentModel
    paths: Paths
    examples: list[Examples]


@dataclass(frozen=True)
class Storylines:
    works: Indices  # each song's catalogue number
    default: Atlas
    paper: Atlas
    arranger: Arranger


def canonical(song: Stanzas) -> tuple[Stanzas, Indices]:
    """The stanzas sorted by their text, so that the order given cannot leak, and where each came from."""
    given = np.array(sorted(range(len(song.corpus)), key=song.corpus.tokens), np.int64)
    return song.of_rows(given, song.songs), given


def arrange_by_cues(arranger: Arranger, song: Stanzas) -> tuple[Indices, Floats]:
    """The places given, from first to last, and the scores of the stanzas in that order."""
    song, given = canonical(song)
    order, scores = arranger.order(song)
    return given[order], scores[order]


def arrange_by_chain(content: ContentModel, song: Stanzas) -> Indices:
    song, given = canonical(song)
    return given[content.chain.likeliest_order(content.emissions(content.count(song.corpus)))]


def predict(content: ContentModel, emissions: Floats, gaps: list[int]) -> tuple[Floats, float]:
    """Each topic's chance at the first gap, or else after the draft; and there, the chance that it ends."""
    if gaps:
        return content.chain.draft_posteriors(emissions)[gaps[0]], 0.0
    onward = content.chain.draft_posteriors(emissions)[-1] @ content.chain.transitions[:-1]
    return onward[:-1] / onward[:-1].sum(), float(onward[-1])
