"""What a draft is about, where it could go next, and the order of its stanzas."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engines.storylines import subjects
from engines.storylines.arranger import Arranger
from engines.storylines.lexicon import THEME_NUMBERS, Turning, sounds, turnings
from engines.storylines.model import Storylines
from engines.storylines.paper import ContentModel
from engines.storylines.paths import UNCLEAR, Paths
from engines.storylines.stanzas import Floats, Indices, Lyrics, Stanzas
from engines.storylines.words import BYTE, Encode
from engines.text.analyser import analyse
from engines.text.legible import legible, spelling
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.themes import THEMES, says_something
from engines.vectors import top_k, unit

Mask = NDArray[np.bool_]

_MOST_ENCODED = 10  # stanzas; a longer text is read by its words and phrases
_SECOND_THEME = 0.72  # of the first theme's score, from which another is named beside it
_SAME_THEME = 0.6  # the cosine from which a second theme would add nothing
_WHOLE_DRAFT = 0.7  # its weight beside the stanza before the gap
_NEIGHBOURS = 1200  # sequels of the stanzas most like the draft's
_FEWEST_NEIGHBOURS = 150
_FROM_THE_CATALOGUE = 3  # directions
_GIVEN_WORDS = 4  # of a direction's own
_WORDS = 6
_IMAGES = 3
_IMAGE_RARITY = 0.5  # of the greatest idf; "name" and "world" are no images
_DETERMINERS = frozenset("the a an my your his her our their".split())
_LEAST_FIT = 0.06  # the product of a word's cosines with the direction and with the draft
_FOUND_WORDS_SEARCHED = 60
_SYNONYM = 0.7  # the cosine from which a word only repeats another
_QUOTATIONS = 8  # candidates a direction, since some will be gone or already shown
_LEAST_SHOWN = 0.36  # the cosine from which a line shows a theme
_LEAST_READ = 0.42  # the same for the encoder's reading of it
_SURE_LEAD = 3.5  # of the best theme's score over the next unlike one's
_RIVALS = 3
_GRIM = ("death", "despair", "madness", "crime", "war")
_SOMBRE = """anxiety fear storm pain regret loneliness self_doubt sorrow melancholy grief anger transience
    farewell leaving_home missing heartbreak poverty illness""".split()
_FACING_DEATH = ("death", "grief", "war")
_FLAW = 0.08  # in cosine
_LEAST_CHANCE = 0.005  # anything less would be shown as 0%


@dataclass(frozen=True)
class Draft:
    lyrics: Lyrics
    path: list[int]  # each stanza's theme in THEMES, or UNCLEAR
    about: list[int]  # the themes of the whole: none, one or two
    is_sure: bool  # of the first
    rivals: list[int]  # other themes that it might be about, and that there is advice for
    gist: Floats  # of the whole
    lead: Floats  # of what the next stanza follows
    before: int  # the place of that stanza

    @property
    def ahead(self) -> int:
        """The theme of the stanza after the first gap, or UNCLEAR."""
        gaps = self.lyrics.gaps
        return [*self.path, UNCLEAR][gaps[0] + 1] if gaps else UNCLEAR


class Direction(NamedTuple):
    topic: int  # a theme in THEMES, or a topic of the paper's model
    share: float  # of the stanzas that followed ones like the draft's; by the paper's model, its probability
    advice: dict[str, str]  # by language; empty where the catalogue alone suggests it
    words: list[str]
    sequels: list[int]  # rows of `Storylines.sequels` to quote, best first


def read_draft(
    model: Storylines, lyrics: Lyrics, encode: Encode | None = None, theme: int | None = None
) -> Draft:
    """What some lyrics are about, unless their writer has given the `theme`. `encode` is as for `fit`."""
    words, themes, corpus = model.words, model.themes, lyrics.stanzas.corpus
    written = [place for place in range(len(corpus)) if place not in lyrics.gaps]
    gists, encoded = words.gists(words.bags(corpus)), None
    if encode and words.is_encoded and len(written) <= _MOST_ENCODED:
        comma = "、" if model.lang == "ja" else ", "
        encoded = encode([legible(comma.join(lines)) for lines in lyrics.lines])
        gists = unit(gists + words.project(encoded - themes.usual_line))
    scores = subjects.score_closely(themes, corpus, model.lang, encoded)[written]
    path = np.full(len(corpus), UNCLEAR)
    path[written] = subjects.choose_themes(scores, np.array([0, len(written)]))
    overall = (scores.mean(axis=0) + scores.max(axis=0)) / 2
    about, is_sure = _about(model, overall)
    if theme is not None:
        about, is_sure, path[written] = [theme], True, theme
    rivals = [one for one in top_k(overall, len(THEMES)).tolist() if one in sounds() and one not in about[:1]]
    rivals = [one for one in rivals if overall[one] >= subjects.CLEAR / 2]
    if any(THEMES[one].id in subjects.KIN for one in about[:1]):  # who may have died
        rivals = list(dict.fromkeys([THEME_NUMBERS["grief"], *rivals]))
    gist = unit(unit(gists[written].sum(axis=0)) + themes.places[about[:1]].sum(axis=0))
    beside = [place for gap in lyrics.gaps[:1] for place in (gap - 1, gap + 1) if place in written]
    before = beside[0] if beside else written[-1]
    return Draft(
        lyrics,
        path.tolist(),
        about,
        is_sure,
        rivals[:_RIVALS],
        gist,
        unit(gists[before] + _WHOLE_DRAFT * gist),
        before,
    )


def _about(model: Storylines, scores: Floats) -> tuple[list[int], bool]:
    best = _distinct(model, scores, 2)
    about = [theme for theme in best if scores[theme] >= max(subjects.CLEAR, _SECOND_THEME * scores.max())]
    return about, bool(about) and scores.max() - scores[best[1:]].max(initial=0) >= _SURE_LEAD


def _distinct(model: Storylines, scores: Floats, count: int) -> list[int]:
    """The themes with the best positive scores, passing over any that is nearly one chosen before."""
    places, chosen = model.themes.places, list[int]()
    for theme in top_k(scores, 4 * count).tolist():
        if scores[theme] > 0 and (places[chosen] @ places[theme] < _SAME_THEME).all():
            chosen.append(theme)
    return chosen[:count]


def images(model: Storylines, draft: Draft) -> list[str]:
    """The rarest things that the draft names, which a later stanza might bring back."""
    words, corpus = model.words, draft.lyrics.stanzas.corpus
    text, space = "\n".join(map("\n".join, draft.lyrics.lines)).lower(), "" if model.lang == "ja" else " "
    rarity, before = {}, LINE_BREAK
    for is_noun, group in itertools.groupby((corpus.types[token] for token in corpus.ids), _is_noun):
        run = list(group)
        thing = space.join(token.surface.lower() for token in run)
        if is_noun and thing in text and _is_thing(before, run, model.lang):
            known = words.vocabulary.encode(map(spelling, run))
            rarity[thing] = words.idf[known].max() if len(known) else words.idf.max()
        before = run[-1]
    telling = [thing for thing in rarity if rarity[thing] >= _IMAGE_RARITY * words.idf.max()]
    return sorted(telling, key=lambda thing: -rarity[thing])[:_IMAGES]


def _is_noun(token: Token) -> bool:
    return token.pos is Pos.NOUN or token.detail.startswith(("接頭辞", "接尾辞-名詞"))


def _is_thing(before: Token, nouns: list[Token], lang: str) -> bool:
    is_whole = all(spelling(noun) and says_something(noun.lemma) for noun in nouns if noun.pos is Pos.NOUN)
    if not is_whole or not any(map(spelling, nouns)):
        return False
    if lang == "ja":
        # A lone character is often the stem of a verb that the analyser does not know.
        is_stem = len(nouns) == 1 and len(nouns[0].surface) == 1
        return before.pos is not Pos.NUMBER and "副詞可能" not in nouns[-1].detail and not is_stem
    # English parts of speech are guessed: "the porch light" is a thing, and "your face freezes" is not.
    is_compound = len(nouns) == 2 and nouns[1].surface == nouns[1].lemma
    return before.lemma in _DETERMINERS and "'" not in nouns[0].surface and (len(nouns) == 1 or is_compound)


def directions(
    model: Storylines, draft: Draft, allowed: Mask | None = None, bright: bool = False
) -> Iterator[Direction]:
    """Different ways on from the draft's first gap, or else its end, best first.

    `allowed` says which of `model.works` may be quoted. `bright` leaves out the sad and anxious ways.
    """
    near = _Neighbours(model, draft, model.paths, allowed)
    shares = near.shares(len(THEMES))
    usual = np.bincount(model.paths.topics[model.paths.topics != UNCLEAR], minlength=len(THEMES)) + 1
    # Both common after such stanzas, and commoner there than elsewhere.
    merit = shares**1.5 / np.sqrt(usual)
    seen = [Turning(theme, {}, {}) for theme in _distinct(model, merit, _FROM_THE_CATALOGUE)]
    ways = _in_order(draft, seen, sorted(turnings()[None], key=lambda turning: -merit[turning.theme]))
    # Advice to go where the draft has already been comes last.
    ways.sort(key=lambda turning: bool(turning.advice) and turning.theme in draft.path)
    taken = {THEME_NUMBERS[theme] for theme in (*_SOMBRE, *_GRIM)} if bright else set()
    for theme, advice, words in ways:
        if theme not in taken:
            taken.add(theme)
            own = words.get(model.lang) or THEMES[theme].spellings.get(model.lang, ())
            aim = unit(
                model.themes.places[theme]
                + model.words.mean(map(spelling, analyse(" ".join(own), model.lang)))
            )
            yield Direction(
                theme, float(shares[theme]), advice, near.words(own, aim), near.quotations(theme, aim)
            )


def _in_order(draft: Draft, seen: list[Turning], general: list[Turning]) -> list[Turning]:
    """Advice for the draft's theme leads. The less that theme tells, the sooner come the other kinds."""
    advised = [theme for theme in (draft.path[draft.before], *draft.about) if theme in turnings()]
    fitting = turnings()[advised[0]] if advised else general
    if draft.ahead != UNCLEAR:
        return [Turning(draft.ahead, {}, {}), *general[:2], *fitting, *seen, *general]
    if not advised or THEMES[advised[0]].kind == "scenery":
        return [*fitting[:1], *seen[:1], *fitting[1:], *seen[1:], *general]
    return (
        [*fitting, *seen, *general]
        if draft.is_sure
        else [*fitting[:2], *general[:1], *fitting, *seen, *general]
    )


def best_quotation(model: Storylines, theme: int, quotations: Sequence[str], encode: Encode) -> int | None:
    """The place of the one that shows the theme best when read whole; None if none shows it."""
    themes = model.themes
    aim = unit(themes.descriptions[theme] + themes.sounds[theme])
    cosines = encode([legible(quotation) for quotation in quotations]) @ aim
    return int(cosines.argmax()) if cosines.max(initial=0) >= _LEAST_READ else None


def directions_by_chain(model: Storylines, draft: Draft, allowed: Mask | None = None) -> Iterator[Direction]:
    """As `directions`, among the topics of the paper's model and by its transitions."""
    near = _Neighbours(model, draft, model.paper_paths, allowed)
    chances, _ = model.paper.predict(draft.lyrics.stanzas, draft.lyrics.gaps)
    for topic in top_k(chances, len(chances)).tolist():
        if chances[topic] >= _LEAST_CHANCE:
            words = model.paper.top_words[topic]
            aim = model.words.mean(map(spelling, analyse(" ".join(words), model.lang)))
            yield Direction(topic, float(chances[topic]), {}, words[:_WORDS], near.quotations(topic, aim))


class _Neighbours:
    """What followed the stanzas most like a draft's. It gives each word only once."""

    def __init__(self, model: Storylines, draft: Draft, paths: Paths, allowed: Mask | None) -> None:
        self._space, self._draft = model.words, draft
        sequels = model.sequels
        likeness = sequels.likeness(draft.lead)
        rows = np.flatnonzero((model.works >= 0 if allowed is None else allowed)[sequels.songs])
        self._rows = rows = rows[
            top_k(likeness[rows], min(_NEIGHBOURS, max(len(rows) // 3, _FEWEST_NEIGHBOURS)))
        ]
        self._likeness, self._flaws = likeness[rows], sequels.flaws[rows]
        self._songs, self._gists = sequels.songs[rows], sequels.gists[rows] / np.float32(BYTE)
        self._topics = paths.topics[paths.offsets[self._songs] + sequels.places[rows]]
        self._grim = _grim(model, draft, self._songs, self._gists)
        uses = np.bincount(sequels.words[rows].indices, minlength=len(model.words.idf))
        self._candidates = np.flatnonzero((uses > 0) & model.words.suggestible)
        self._vectors = model.words.vectors[self._candidates].astype(np.float32) / BYTE
        self._followed = np.log1p(uses[self._candidates]) * model.words.idf[self._candidates]
        tokens = draft.lyrics.stanzas.corpus.types
        self._said = {word for token in tokens for word in (token.base, token.lemma, token.surface.lower())}
        self._said_vectors = [
            *model.words.vectors[model.words.vocabulary.encode(map(spelling, tokens))] / BYTE
        ]

    def shares(self, topics: int) -> Floats:
        """Each topic's share of the songs, by likeness; a song counts once."""
        first = np.unique(self._songs, return_index=True)[1]
        first = first[self._topics[first] != UNCLEAR]
        weights = np.bincount(self._topics[first], np.maximum(self._likeness[first], 0) ** 3, topics)
        return np.asarray(weights / max(weights.sum(), 1e-9))

    def words(self, own: Iterable[str], aim: Floats) -> list[str]:
        """Some of a direction's own words, then words that followed and suit both it and the draft."""
        words = [word for word in own if word not in self._said][:_GIVEN_WORDS]
        self._said.update(words)
        fit = np.maximum(self._vectors @ aim, 0) * np.maximum(self._vectors @ self._draft.gist, 0)
        for place in top_k(fit * self._followed, _FOUND_WORDS_SEARCHED):
            if fit[place] < _LEAST_FIT or len(words) >= _WORDS:
                continue
            word, vector = self._space.vocabulary.words[self._candidates[place]], self._vectors[place]
            repeats = any(vector @ said > _SYNONYM for said in self._said_vectors)
            if len(word) > 1 and word not in self._said and not repeats:
                words.append(word)
                self._said.add(word)
                self._said_vectors.append(vector)
        return words

    def quotations(self, topic: int, aim: Floats) -> list[int]:
        """None is better than one that does not show the direction."""
        shows = self._gists @ aim
        fit = shows + (self._gists @ self._draft.gist + self._likeness) / 3
        fit += _FLAW * ((self._topics == topic).astype(int) - self._flaws)
        quotable = np.flatnonzero((shows >= _LEAST_SHOWN) & ~self._grim)
        rows: list[int] = self._rows[quotable[top_k(fit[quotable], _QUOTATIONS)]].tolist()
        return rows


def _grim(model: Storylines, draft: Draft, songs: Indices, gists: Floats) -> Mask:
    """Lines of death or despair, or from songs of them. Only a draft that mourns or protests gets those."""
    if any(THEMES[theme].id in _FACING_DEATH for theme in draft.about[:1]):
        return np.zeros(len(songs), bool)
    themes = [THEME_NUMBERS[theme] for theme in _GRIM]
    of_song = np.isin(model.paths.phases[:, songs], themes).any(axis=0)
    return np.asarray(of_song | ((gists @ model.themes.places[themes].T).max(axis=1) >= _LEAST_SHOWN))


def arrange_by_cues(arranger: Arranger, song: Stanzas) -> tuple[Indices, Floats]:
    """The places given, from first to last, and the scores of the stanzas in that order, (stanzas, 3)."""
    song, given = _canonical(song)
    order, scores = arranger.order(song)
    return given[order], scores[order]


def arrange_by_chain(content: ContentModel, song: Stanzas) -> Indices:
    """The places given, in the order that the paper's model finds likeliest."""
    song, given = _canonical(song)
    return given[content.chain.likeliest_order(content.emissions(content.count(song.corpus)))]


def _canonical(song: Stanzas) -> tuple[Stanzas, Indices]:
    """The stanzas sorted by their text, so that the order given cannot leak, and where each came from."""
    given = np.array(sorted(range(len(song.corpus)), key=song.corpus.tokens), np.int64)
    return song.of_rows(given, song.songs), given
