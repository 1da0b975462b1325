"""How songs unfold: what each stanza is about, where a draft could go next, and the order of stanzas.

    model = fit(analyse_corpus(texts, "en"), ids, "en", encoder.encode)
    draft = read_draft(model, read_lyrics("I left the porch light on again", "en"), encoder.encode)
    directions(model, draft)

`engines.storylines.paper` holds the hidden Markov content model of Watanabe et al.
"""

from engines.storylines.fitting import fit, fold
from engines.storylines.model import Storylines
from engines.storylines.query import (
    Direction,
    Draft,
    arrange_by_chain,
    arrange_by_cues,
    best_quotation,
    directions,
    directions_by_chain,
    images,
    read_draft,
)
from engines.storylines.stanzas import Lyrics, TooFewSongs, read_lyrics

__all__ = [
    "Direction",
    "Draft",
    "Lyrics",
    "Storylines",
    "TooFewSongs",
    "arrange_by_chain",
    "arrange_by_cues",
    "best_quotation",
    "directions",
    "directions_by_chain",
    "fit",
    "fold",
    "images",
    "read_draft",
    "read_lyrics",
]
