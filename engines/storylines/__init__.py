"""How songs unfold: what each stanza is about, where a draft could go next, and the order of stanzas.

    model = fit(analyse_corpus(texts, "en"), ids, "en", encoder.encode)
    draft = read_draft(model, read_lyrics("I left the porch light on again", "en"), encoder.encode)
    directions(model, draft)
    model.arranger.order(draft.lyrics.stanzas)

`engines.storylines.paper` holds the hidden Markov content model of Watanabe et al.
"""

from engines.storylines.draft import Draft, read_draft
from engines.storylines.fitting import fit, fold
from engines.storylines.model import Storylines
from engines.storylines.query import Direction, directions, directions_by_chain
from engines.storylines.stanzas import Lyrics, TooFewSongs, read_lyrics

__all__ = [
    "Direction",
    "Draft",
    "Lyrics",
    "Storylines",
    "TooFewSongs",
    "directions",
    "directions_by_chain",
    "fit",
    "fold",
    "read_draft",
    "read_lyrics",
]
