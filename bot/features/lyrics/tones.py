"""How cheerful, sad or funny an artist's songs are beside the catalogue's, as the search measures it."""

import numpy as np

from bot.features.lyrics.lookup import Artist
from bot.library.search import ENGINE
from bot.turn import Turn
from engines.search.fitting import author_code
from engines.search.needs import tones
from engines.vectors import top_k

_MARKED = 0.4  # standard deviations, from which a tone is named
_NAMED = 2
_UNRELIABLE = ("scary", "violent", "sensual", "martial")  # a few ghosts, swords or flags give an artist these
_PRIOR_SONGS = 10  # so that a few songs show no tone by chance


def marked_tones(turn: Turn, *artists: Artist) -> str:
    """Those that all these artists have well above the average, as a list in words; it may be empty."""
    shelves = search.shelves.get("songs", {}) if (search := turn.model_or_none(ENGINE)) else {}
    least = np.where(np.isin(list(tones()), _UNRELIABLE), -np.inf, np.inf)
    for artist in artists:
        if (index := shelves.get(artist.book.model.lang)) is None:
            return ""
        rows = np.flatnonzero(index.authors == author_code(artist.name))
        least = np.minimum(
            least, index.tones[:, rows].sum(axis=1, dtype=np.float32) / (len(rows) + _PRIOR_SONGS)
        )
    best = [tone for tone in top_k(least, _NAMED) if least[tone] >= _MARKED]
    return turn.listed(turn.say(f"lyrics.tones.{list(tones())[tone]}") for tone in best)
