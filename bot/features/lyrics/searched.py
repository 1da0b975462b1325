"""What the search found, in the lyric model's songs and words."""

from dataclasses import replace

import numpy as np

from bot import searching
from bot.library.lyrics import Songbook
from engines import lyrics
from engines.lyrics import LyricModel
from engines.lyrics.bags import Floats, Ints, Mask
from engines.themes import BY_ID, Theme, centralities
from engines.vectors import top_k

_AVOIDED = -1.0  # the tone of such a word
_DWELLING = 1.0  # added to the search's score of such a song
_MOST_SONGS = 20_000  # on one subject
_THEME_WORDS = 0.85  # the weight of a theme's most central word, beside the very word asked for


def with_theme(book: Songbook, found: searching.Found, theme: Theme, least: float) -> searching.Found:
    """The songs that have a theme, or are in a topic named after it alone, are at least this close."""
    model = book.model
    topics = [number for number, topic in enumerate(model.topics) if topic.name.themes == [theme]]
    songs = [lyrics.theme_subject(model, theme, np.flatnonzero(book.alive)).songs]
    songs += [model.ranked_songs[topic] for topic in topics]
    dwells = np.isin(found.ids, model.songs.ids[np.concatenate(songs)]) & (found.scores > 0)
    closeness = np.maximum(found.closeness, dwells * np.float32(least))
    return replace(found, closeness=closeness).plus(dwells * _DWELLING)


def ranked_songs(book: Songbook, found: searching.Found, wanted: Mask) -> Ints:
    """The model's songs among those of the search that are allowed and `wanted`, the best first."""
    places = np.flatnonzero(found.allowed & wanted)
    songs = book.model.songs.find(found.ids[places[top_k(found.scores[places], _MOST_SONGS)]])
    return songs[(songs >= 0) & book.alive[songs]]


def facets_and_theme(
    model: LyricModel, found: searching.Found, named: Theme | None
) -> tuple[list[dict[int, float]], Theme | None]:
    """For each thing that was asked for, how surely each word shows it; and the theme that it has most of.

    The search favours rare words, which finds songs; but a line about rain should say "rain".
    """
    index, ranking = found.rankings[0]
    theme = named or ranking.theme
    facets = []
    for words, weights in ranking.cues:
        shares = weights / np.sqrt(index.idf[words])
        lemmas = [index.vocabulary.words[word] for word in words.tolist()]
        facets.append(list(zip(lemmas, (shares / shares.max(initial=1e-6)).tolist(), strict=True)))
    if theme and facets:
        facets[0] += [(word, _THEME_WORDS * share) for word, share in centralities(theme, index.lang).items()]
    return [lyrics.word_weights(model, facet) for facet in facets[:-1]], theme


def unwanted(found: searching.Found, theme: Theme | None) -> list[Theme]:
    """The themes that would not do: "our hopes are dashed" has the words of hope, and is despair."""
    return [BY_ID[other] for other in theme.opposites] if theme else []


def tone(book: Songbook, found: searching.Found, theme: Theme | None) -> Floats:
    """Each word's cosine with the description, less for the words of themes that would not do."""
    (index, ranking), model = found.rankings[0], book.model
    tones = np.zeros(len(model.index.vocabulary))
    if index.meaning is not None and ranking.direction is not None:
        cosines = np.append(index.meaning.words @ ranking.direction, 0)
        tones += cosines.take(book.numbers_in(index.vocabulary), mode="clip")
    avoided = [word for other in unwanted(found, theme) for word in other.words.get(model.lang, ())]
    tones[model.index.vocabulary.encode(avoided)] = _AVOIDED
    return tones
