"""What the search found, in the lyric model's songs and words."""

from dataclasses import replace

import numpy as np

from bot import searching
from bot.library.lyrics import Songbook
from engines import lyrics
from engines.arrays import Ints, Mask
from engines.lyrics import Subject
from engines.themes import BY_ID, THEMES, centralities
from engines.vectors import top_k, unit

_MOST_SONGS = 5000  # on one subject
_SONGS_FOR_PHRASES = 100
_THEME_WORDS = 0.85  # the weight of a theme's most central word, beside the very word asked for
_IN_THE_MOOD = 1.0  # standard deviations above the average song
_STANDING_OUT = 2.2  # from which a song needs only half the closeness
_FEW = 0.05  # of the songs
_AVOIDING = 0.7  # the weight of a theme's opposites, beside the theme


def ranked_songs(book: Songbook, found: searching.Found, wanted: Mask, most: int = _MOST_SONGS) -> Ints:
    """The model's songs among those of the search that are `wanted`, the best first."""
    places = np.flatnonzero(wanted)
    songs = book.model.songs.find(found.ids[places[top_k(found.scores[places], most)]])
    return songs[(songs >= 0) & book.alive[songs]]


def matching(found: searching.Found) -> Mask:
    """The works that have what was asked for. A mood is a matter of degree."""
    clauses = found.description.clauses if found.description else ()
    if found.needs and all(need.is_mood for need in found.needs) and not any(one.words for one in clauses):
        return found.scores >= _IN_THE_MOOD
    # Where few songs really match, loose matches count too.
    least = np.clip(np.quantile(found.closeness, 1 - _FEW), searching.WEAK, searching.GOOD)
    return (found.closeness >= least) | ((found.scores >= _STANDING_OUT) & (found.closeness >= least / 2))


def looser_songs(book: Songbook, found: searching.Found) -> Ints:
    """Those to list after the matches; where there is none, only songs that stand out."""
    matches = matching(found)
    least = 0 if (matches & found.allowed).any() else _STANDING_OUT
    return ranked_songs(book, found, found.allowed & ~matches & (found.scores > least))


def subject_of(book: Songbook, found: searching.Found) -> Subject:
    """The songs that match, with the words that show each thing that was asked for."""
    index, ranking = found.rankings[0]
    # The search favours rare words, which finds songs; but a line about rain should say "rain".
    cues = [cue.times(1 / np.sqrt(index.idf[cue.words])) for cue in ranking.cues if len(cue.words)]
    facets, greatest = [], max((cue.weights.max() for cue in cues), default=1)
    for words, weights in cues:
        order = np.argsort(weights)  # a word that is there twice keeps its greater weight
        lemmas = [index.vocabulary.words[word] for word in words[order].tolist()]
        shares = weights[order] / np.sqrt(weights.max() * greatest)
        facets.append(lyrics.facet_of(book.model.index, dict(zip(lemmas, shares, strict=True))))
    if ranking.theme and facets:  # it is one of the things asked for, in other words
        of_theme = _THEME_WORDS * lyrics.facet_of(book.model.index, centralities(ranking.theme, index.lang))
        nearest = max(facets, key=lambda facet: facet @ of_theme)
        np.maximum(nearest, of_theme, out=nearest)
    return Subject(ranked_songs(book, found, found.allowed & matching(found)), facets)


def for_phrases(book: Songbook, found: searching.Found, subject: Subject) -> Subject:
    """The best songs whether or not they fit, then others that have a thought near in meaning."""
    (index, ranking), model = found.rankings[0], book.model
    songs = ranked_songs(book, found, found.allowed, _SONGS_FOR_PHRASES)
    if (
        index.meaning is None
        or ranking.direction is None
        or found.vector is None
        or not len(model.anthology.songs)
    ):
        return replace(subject, songs=songs)
    direction = unit(index.meaning.projection @ ranking.direction) + found.vector
    if theme := ranking.theme:  # its description says more than a word does, and so do its opposites'
        opposites = index.meaning.themes[[THEMES.index(BY_ID[other]) for other in theme.opposites]]
        direction += index.meaning.themes[THEMES.index(theme)] - _AVOIDING * unit(opposites.sum(axis=0))
    nearness = model.anthology.nearness(direction)
    others = np.setdiff1d(model.anthology.songs[top_k(nearness, _SONGS_FOR_PHRASES)], songs)
    # A hopeful thought seldom comes from a song that is far from hopeful.
    wanted = found.allowed & (found.scores > 0) & np.isin(found.ids, model.songs.ids[others])
    return replace(subject, songs=np.append(songs, ranked_songs(book, found, wanted)), nearness=nearness)
