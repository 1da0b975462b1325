"""Artists for a subject, artists like an artist, and how one artist's songs differ from others'."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.arrays import Floats, Ints, Mask
from engines.lyrics import paper
from engines.lyrics.bags import NO_TOPIC, cross_count
from engines.lyrics.model import LyricModel
from engines.lyrics.paper import Standing
from engines.lyrics.query import Subject
from engines.lyrics.settings import LESSER_KNOWN, MOST_ARTISTS, SHOWN
from engines.themes import THEMES
from engines.vectors import top_k, unit

_PRIOR_SONGS = 10  # so that one song of one does not outrank thirty of fifty
_LOOSEST_MATCH = 0.1  # its weight beside the closest
_MOST_PERIODS = 10
_RARE_SHARE = 0.03  # keeps a theme that hardly anyone has from standing out by a song or two
_NOTABLE = 1.25  # times the usual share
_ALIKE = 0.5  # of the greater share, from which two artists both have a subject
_LEAST_CONTRASTED = 0.035  # the share below which a subject says nothing of an artist
_FEW_SONGS = 5  # an artist with more needs two songs to show a subject
_STEERING = 1.0  # the weight of a description beside likeness, both in standard deviations
_STEERED = 20  # the nearest artists, among whom a description chooses first


class Neighbour(NamedTuple):
    artist: int
    score: float


@dataclass(frozen=True)
class Timeline:
    periods: list[tuple[int, int]]  # first and last year
    songs: Floats  # periods × topics


@dataclass(frozen=True)
class Profiles:
    """How many of each artist's songs have each topic, or each theme."""

    songs: Floats  # artists × subjects
    totals: Ints  # each artist's songs
    peers: Mask  # the artists who set what is usual

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.songs / np.maximum(self.totals, 1)[:, None])

    @cached_property
    def _peers_total(self) -> Floats:
        return np.asarray(self.shares[self.peers].sum(axis=0))

    def usual(self, *besides: int) -> Floats:
        """The mean share among the other artists, each counting once; 0 where there is no other."""
        apart = [artist for artist in set(besides) if self.peers[artist]]
        total = (self._peers_total - self.shares[apart].sum(axis=0)).clip(min=0)
        return np.asarray(total / max(1, self.peers.sum() - len(apart)))

    def distinction(self, artist: int, *besides: int) -> Floats:
        """For each subject, how far the artist stands above the rest; 0 unless notably."""
        usual = self.usual(artist, *besides)
        # Half a song is taken off, so that a few songs of a few count for less than many of many.
        share = (self.songs[artist] - 0.5) / max(1, self.totals[artist])
        shown = (self.songs[artist] > 1) | (self.totals[artist] <= _FEW_SONGS)
        notable = shown & (share > np.maximum(_NOTABLE * usual, _RARE_SHARE))
        return np.where(notable, (share - usual) / np.sqrt(usual + _RARE_SHARE), 0)

    @cached_property
    def leanings(self) -> Floats:
        """Unit rows: how each artist departs from the mean one, so that two catalogues can be compared."""
        roots = np.sqrt(self.songs / np.maximum(self.songs.sum(axis=1, keepdims=True), 1))
        return unit(roots - roots[self.peers].mean(axis=0)) if self.peers.any() else roots


def topic_profiles(model: LyricModel, alive: Mask) -> Profiles:
    """Over the songs that are `alive`, as every query here."""
    return _profiles(model, model.clustering.of_song[:, None], len(model.topics), alive)


def theme_profiles(model: LyricModel, alive: Mask) -> Profiles:
    """The subjects are THEMES, and a song may have several."""
    return _profiles(model, model.readings.themes, len(THEMES), alive)


def _profiles(model: LyricModel, of_song: Ints, n_subjects: int, alive: Mask) -> Profiles:
    songs, places = np.nonzero((of_song != NO_TOPIC) & alive[:, None])
    totals = model.songs.by_artist(alive)
    counts = cross_count(model.songs.artists[songs], of_song[songs, places], (len(totals), n_subjects))
    return Profiles(counts, totals, model.songs.established & (totals > 0))


def contrast(
    one: Floats, other: Floats, sizes: tuple[int, int], count: int
) -> tuple[list[int], list[int], list[int]]:
    """From two artists' shares and numbers of songs: what both have, then what each has far more of."""
    lesser, greater = np.minimum(one, other), np.maximum(one, other)
    alike, large = lesser >= _ALIKE * greater, greater >= _LEAST_CONTRASTED
    # One song of many shows nothing.
    in_one, in_other = (
        (np.rint(x * size) > 1) | (size <= _FEW_SONGS) for x, size in zip((one, other), sizes, strict=True)
    )
    lead = np.where(~alike & large & np.where(one > other, in_one, in_other), one - other, 0)

    def best(scores: Floats) -> list[int]:
        return list(top_k(scores, min(count, int(np.count_nonzero(scores > 0)))).tolist())

    return best(np.where(alike & large & in_one & in_other, lesser, 0)), best(lead), best(-lead)


def subject_artists(model: LyricModel, subject: Subject) -> list[Standing]:
    """For a topic as in the paper; otherwise by how many of their songs are about it, and what share."""
    if subject.topic is not None:
        return paper.topic_artists(model, subject.topic, subject.songs)
    counts, closeness = (
        model.songs.by_artist(subject.songs),
        np.geomspace(1, _LOOSEST_MATCH, len(subject.songs)),
    )
    weights = np.bincount(model.songs.artists[subject.songs], closeness, len(counts)) * (counts > 0)
    keys = weights / np.sqrt(model.songs.counts + _PRIOR_SONGS)
    best = top_k(keys, min(MOST_ARTISTS, int(np.count_nonzero(counts))))
    return [Standing(int(artist), int(counts[artist]), None) for artist in best]


def timeline(model: LyricModel, songs: Ints) -> Timeline | None:
    """None unless the songs span two years or more."""
    topics = model.clustering.of_song
    songs = songs[(model.songs.years[songs] != 0) & (topics[songs] != NO_TOPIC)]
    years = model.songs.years[songs].astype(np.int64)
    if not len(years) or years.min() == years.max():
        return None
    first, last = int(years.min()), int(years.max())
    width = (last - first) // _MOST_PERIODS + 1
    periods = [(year, min(last, year + width - 1)) for year in range(first, last + 1, width)]
    shape = (len(periods), len(model.topics))
    return Timeline(periods, cross_count((years - first) // width, topics[songs], shape))


def similar_artists(
    model: LyricModel, artist: int, present: Mask, leaning: Floats | None = None
) -> list[Neighbour]:
    """Among the `present` artists. The first ten hold two lesser-known ones, where there are any.

    A score is a cosine, less that artist's crowding: one who is close to many would be in every list.
    `leaning` says for every artist how well they fit a description; those who fit it better come first.
    """
    artists = model.likeness.neighbours[artist]
    scores = model.likeness.similarities[artist] - model.likeness.crowding[artists]
    gains = None if leaning is None else leaning - leaning[artist]
    return _recommended(model, artists, scores, present & (np.arange(len(present)) != artist), gains)


def similar_artists_across(
    themes: Floats, model: LyricModel, profiles: Profiles, present: Mask, leaning: Floats | None = None
) -> list[Neighbour]:
    """`similar_artists` for an artist of another language, given their `Profiles.leanings` by theme."""
    scores = profiles.leanings @ themes * profiles.totals / (profiles.totals + _PRIOR_SONGS)
    return _recommended(model, np.arange(len(scores)), scores, present, leaning)


def _recommended(
    model: LyricModel, artists: Ints, scores: Floats, allowed: Mask, gains: Floats | None
) -> list[Neighbour]:
    order = _usable(model, artists, scores, allowed)
    if gains is None or not len(order):
        lesser = order[~model.songs.popular[artists[order]]][:LESSER_KNOWN]
        return _listed(artists, scores, order, lesser)
    gains = gains[artists[order]]
    steered = _standard(scores[order]) + _STEERING * _standard(gains)
    far = np.arange(len(order)) >= _STEERED
    order = order[np.lexsort((-steered, far, gains <= 0, ~model.songs.established[artists[order]]))]
    return _listed(artists, scores, order, order[:0])


def similar_artists_by_paper(model: LyricModel, artist: int, present: Mask) -> list[Neighbour]:
    """Eight popular and two lesser-known artists by Jensen-Shannon divergence, scored as 1 − divergence."""
    scores = 1 - paper.jensen_shannon(model.paper_artist_topics[artist], model.paper_artist_topics)
    artists = np.arange(len(scores))
    order = _usable(model, artists, scores, present & (artists != artist))
    popular = model.songs.popular[order]
    quota = np.concatenate([order[popular][: SHOWN - LESSER_KNOWN], order[~popular][:LESSER_KNOWN]])
    return _listed(artists, scores, order, quota)


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / max(values.std(), 1e-9))


def _usable(model: LyricModel, artists: Ints, scores: Floats, allowed: Mask) -> Ints:
    """The places of those who can be recommended, by score, established artists first."""
    places = np.flatnonzero(allowed[artists])
    return places[np.lexsort((-scores[places], ~model.songs.established[artists[places]]))]


def _listed(artists: Ints, scores: Floats, order: Ints, quota: Ints) -> list[Neighbour]:
    """In that order, but with the quota brought into the first ten."""
    ranks = np.flatnonzero(np.isin(order, quota)).tolist()
    ranks = list(dict.fromkeys([*ranks, *range(min(len(order), MOST_ARTISTS))]))[:MOST_ARTISTS]
    places = order[sorted(ranks[:SHOWN]) + ranks[SHOWN:]]
    return list(map(Neighbour, artists[places].tolist(), scores[places].tolist()))


def favourite_words(model: LyricModel, artist: int) -> dict[int, float]:
    """The nouns that the artist uses most above the catalogue's rate, in order, and by how much."""
    words, fondness = model.likeness.favourites[artist], model.likeness.fondness[artist]
    return dict(zip(words[fondness > 0].tolist(), fondness[fondness > 0].tolist(), strict=True))


def shared_words(model: LyricModel, one: int, other: int) -> list[int]:
    """The nouns that both favour, in order."""
    ones, others = favourite_words(model, one), favourite_words(model, other)
    return sorted(sorted(ones.keys() & others.keys()), key=lambda word: -min(ones[word], others[word]))
