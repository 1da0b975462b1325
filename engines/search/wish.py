"""What a description asks of one index: concepts in its words, a direction among its vectors, and tones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.concepts import Concept, need_concepts, theme_named_by, theme_words, word_concepts
from engines.search.description import Clause, Description
from engines.search.model import Floats, Index, Meaning, Weighted
from engines.search.needs import Need, Tone, needs
from engines.search.paraphrases import nearest_need
from engines.themes import CLEAR, THEMES, Theme, find_theme, score_themes, theme_named
from engines.vectors import top_k, unit


class Wish(NamedTuple):
    concepts: list[Concept]
    needs: tuple[Need, ...]
    theme: Theme | None  # the one of the lexicon that it clearly has
    direction: Floats | None  # among the word vectors
    detail: float  # from 0 for a few words to 1 for as many as a plot takes

    @property
    def wanted(self) -> list[Tone]:
        """Those of its moods and its last need: "dumped, angry" wants nothing sad."""
        asking = [need for need in self.needs if not need.is_mood][-1:]
        asking += [need for need in self.needs if need.is_mood]
        return list(dict.fromkeys(tone for need in asking for tone in need.wants))

    @property
    def avoided(self) -> list[Tone]:
        tones = dict.fromkeys(tone for need in self.needs for tone in need.avoids)
        return [tone for tone in tones if tone not in self.wanted]


def wish_of(index: Index, description: Description) -> Wish:
    """Each clause states a need, or else is plain and means just what it says."""
    clauses = description.clauses
    stated = [[*one.needs, *_inferred_needs(index, description, place)] for place, one in enumerate(clauses)]
    found = _standing([need for some in stated for need in some])
    words: dict[str, float] = {}
    plain = np.zeros(len(clauses), np.float32)  # the weight of each plain clause
    for place, clause in enumerate(clauses):
        if not all(need.is_mood for need in clause.needs):
            words |= dict.fromkeys(_beside_a_need(clause), settings.BESIDE_A_NEED)
        elif len(stated[place]) > len(clause.needs):  # it may mean what it says as well
            plain[place] = settings.INFERRED
            words |= dict.fromkeys(filter(find_theme, clause.words), settings.INFERRED)
        elif clause.words:
            plain[place] = weight = settings.BACKSTORY if _is_backstory(clause, clauses, found) else 1
            words |= {w: weight * (1 if w in clause.nouns else settings.NOT_A_NOUN) for w in clause.words}
    main = np.flatnonzero(plain == 1).tolist()
    # Beside a need, further clauses are further wishes and no details of one story.
    length = (max if found else sum)([0, *(len(clauses[place].words) for place in main)])
    detail = float(np.interp(length, [settings.BROAD_WORDS, settings.SPECIFIC_WORDS], [0, 1]))
    themes = _themes(index, description, main)
    clear = [theme for theme, share in themes.items() if share >= settings.CLEAR_SHARE]
    theme = next(filter(None, [*(need.theme for need in found), *clear]), None)
    themes = {one: share * (1 - detail) for one, share in themes.items() if detail < 1}

    concepts = _concepts(index, description, words, found)
    implied = {one: themes[one] for one in themes if one not in map(theme_named_by, words)}
    if implied and len(words) >= settings.ROUNDABOUT_WORDS:
        weight = settings.IMPLIED * sum(implied.values()) * len(words)
        concepts.append(Concept(theme_words(index, implied).relative(), weight))
    direction = None
    if index.meaning and description.encode:
        said = _plain_direction(index.meaning, description, plain, themes)
        direction = _direction(index.meaning, said, found, concepts)
    return Wish(concepts, found, theme, direction, detail)


def _concepts(
    index: Index, description: Description, words: dict[str, float], found: Sequence[Need]
) -> list[Concept]:
    own = word_concepts(index, words, description.encode)
    # A noun that no work has tells against them all; "dramatic" is only left to the encoder.
    own = [one for one in own if one.source in description.nouns or one.likeness >= settings.ABSENT] or own
    concepts = [*own, *(one for need in found for one in need_concepts(index, need))]
    for clause in description.clauses:
        choices = (*clause.words, *clause.needs) if clause.is_choice else ()
        if chosen := [one for one in concepts if one.source in choices]:
            either = chosen[0]._replace(words=Weighted.joined([one.words for one in chosen]))
            concepts = [either, *(one for one in concepts if one.source not in choices)]
    return concepts


def _inferred_needs(index: Index, description: Description, place: int) -> list[Need]:
    """Beside a need that the clause names, another can only be a kind of it: a mother's funeral."""
    clause = description.clauses[place]
    if description.is_literal or not clause.words or index.meaning is None or description.vectors is None:
        return []
    need, lead = nearest_need(index.meaning.paraphrases, description.vectors[place])
    agrees = all(named.is_mood or named.theme is need.theme for named in clause.needs)
    least = settings.LIKELY_NEED if clause.tells and len(clause.words) > 1 else settings.SURE_NEED
    return [need] if agrees and lead >= least else []


def _standing(stated: list[Need]) -> tuple[Need, ...]:
    """In "so sad, cheer me up" the mood is the member's; who misses someone dead wants no love song."""
    standing = []
    for place, need in enumerate(stated):
        rivals = stated[place:] if need.is_mood else [one for one in stated[:place] if one.occasion]
        if need not in standing and not any(set(need.wants[:1]) & set(rival.avoids) for rival in rivals):
            standing.append(need)
    return tuple(standing)


def _is_backstory(clause: Clause, clauses: Sequence[Clause], found: Sequence[Need]) -> bool:
    """It is about the member, as another is not; or it stands beside a need, and has no theme's word."""
    if clause.is_personal and not all(other.is_personal for other in clauses):
        return True
    return any(need.theme for need in found) and not any(map(find_theme, clause.words))


def _beside_a_need(clause: Clause) -> list[str]:
    """For my sister's wedding by the sea, only the sea; for a tale of quarrelling frogs, every noun."""
    nouns = [word for word in clause.words if word in clause.nouns]
    things = [noun for noun in nouns if (theme := find_theme(noun)) and theme.kind == "scenery"]
    return nouns if things and not clause.is_personal else things


def _themes(index: Index, description: Description, places: list[int]) -> dict[Theme, float]:
    """What these clauses are about, the clearest first. The shares add up to 1 at most."""
    if not places:
        return {}
    clauses = [description.clauses[place] for place in places]
    words = [word for clause in clauses for word in clause.words]
    if index.meaning and description.vectors is not None:
        vector = unit(description.vectors[places].sum(axis=0))
        scores = score_themes(words, description.lang, vector, index.meaning.themes)
    else:
        scores = score_themes(words, description.lang) + settings.THEME_UNAIDED
    for named, _ in filter(None, map(theme_named, {*words, *(clause.sentence for clause in clauses)})):
        scores[THEMES.index(named)] += settings.THEME_NAMED / len(words) ** 0.5
    best = top_k(scores, settings.MOST_THEMES)
    shares = np.exp((scores[best] - scores[best[0]]) / settings.THEME_TEMPERATURE)
    shares *= np.interp(scores[best[0]], [CLEAR, 2 * CLEAR], [0, 1]) / shares.sum()
    shares /= max(len(description.nouns.intersection(words)), 1) ** settings.THEME_DILUTION
    return {
        THEMES[one]: float(share)
        for one, share in zip(best, shares, strict=True)
        if share > settings.FAINT_SHARE
    }


def _plain_direction(
    meaning: Meaning, description: Description, weights: Floats, themes: dict[Theme, float]
) -> Floats:
    """Of the plain clauses, drawn towards their themes, which say in full what they only name."""
    if not weights.any():  # and nothing need be encoded
        return np.zeros(meaning.words.shape[1], np.float32)
    pull = np.array(list(themes.values())) @ meaning.themes[[THEMES.index(theme) for theme in themes]]
    vector = weights @ np.asarray(description.vectors) + settings.THEME_PULL * pull
    return np.asarray(meaning.place(unit(vector)) * weights.sum() ** 0.5)


def _direction(meaning: Meaning, said: Floats, found: Sequence[Need], concepts: list[Concept]) -> Floats:
    """Like a work's own vector, it joins sentences with the mean of some words."""
    words, weights = Weighted.joined(
        [one.words.relative().times(one.weight / max(one.words.weights.sum(), 1)) for one in concepts]
    )
    common = words < len(meaning.words)
    direction = said + settings.WORDS_PULL * unit(weights[common] @ meaning.words[words[common]])
    for need in found:
        direction += (settings.MOOD_PULL if need.is_mood else 1) * meaning.needs[needs().index(need)]
    return unit(direction).astype(np.float32)
