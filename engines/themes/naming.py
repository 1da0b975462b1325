"""Names for a model's topics, in Japanese and English, from the words that tell each topic apart."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engines.themes.lexicon import THEMES, Theme, glosses
from engines.themes.showing import says_something

T = TypeVar("T")

_WORDS_HEARD = 25
_LEAD = 8  # a theme must show among the words that a reader sees first
_LEAST_MEMBERS = 3
_LEAST_EVIDENCE = 1.15
_EVIDENCE_OF_A_PAIR = 1.35  # two words suffice only when both are central and lead the topic
_NAMESAKE = 1.5  # favours a theme whose most central word is also the topic's first
_RUNNER_UP = 0.7  # the share of its best theme's evidence that a topic's second choice needs
_WORDS_IN_A_NAME = 3


@dataclass(frozen=True)
class TopicName:
    ja: str
    en: str
    theme: str | None  # the theme's id, where the words bear one out


def telling_words(weights: ArrayLike, count: int) -> list[list[int]]:
    """Each topic's words, best first, by their part in its divergence from the average topic."""
    shares = np.asarray(weights, np.float64)
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    lift = np.log((shares + 1e-12) / (shares.mean(axis=0) + 1e-12))
    # The small constant ranks by frequency where topics don't differ, as with a single topic.
    scores = shares * (np.maximum(lift, 0) + 1e-6)
    return [[int(w) for w in np.argsort(-row, kind="stable")[:count] if row[w] > 0] for row in scores]


def name_topics(
    weights: ArrayLike, words: Sequence[str], spellings: Sequence[str], lang: str
) -> list[TopicName]:
    """Distinct names for the rows of `weights`: topics by words, as counts or probabilities.

    `words` are the analyser's lemmas and `spellings` how to show them.
    """
    telling = telling_words(weights, _WORDS_HEARD)
    claims = [_themes_borne_out([words[word] for word in row], lang) for row in telling]
    names = _share_out(claims)
    for topic, row in enumerate(telling):
        if topic not in names:
            theme = claims[topic][0][1] if claims[topic] else None
            taken = {label for name in names.values() for label in (name.ja, name.en)}
            spelt = [(words[w], spellings[w]) for w in row if says_something(words[w])]
            options = _names_from_words(topic, spelt, lang, theme)
            names[topic] = next(name for name in options if not {name.ja, name.en} & taken)
    return [names[topic] for topic in range(len(telling))]


@functools.cache
def _memberships(lang: str) -> dict[str, list[tuple[Theme, float]]]:
    """Each word's themes, with how central it is to them."""
    memberships = defaultdict(list)
    for theme in THEMES:
        for rank, word in enumerate(theme.words.get(lang, ())):
            memberships[word].append((theme, 1 / (1 + rank / 6)))
    return dict(memberships)


def _themes_borne_out(telling: Sequence[str], lang: str) -> list[tuple[float, Theme]]:
    """The themes that a topic may claim, with their evidence, strongest first."""
    found: dict[Theme, dict[int, float]] = defaultdict(dict)
    for rank, word in enumerate(telling):
        for theme, centrality in _memberships(lang).get(word, ()):
            found[theme][rank] = centrality / (1 + rank / 10)
    claims = []
    for theme, members in found.items():
        evidence = sum(members.values())
        needed = _LEAST_EVIDENCE if len(members) >= _LEAST_MEMBERS else _EVIDENCE_OF_A_PAIR
        if evidence >= needed and min(members) < _LEAD:
            is_namesake = theme.words[lang][0] == telling[0]
            claims.append((evidence * _NAMESAKE if is_namesake else evidence, theme))
    claims.sort(key=lambda claim: -claim[0])
    return [claim for claim in claims if claim[0] >= _RUNNER_UP * claims[0][0]]


def _share_out(claims: Sequence[Sequence[tuple[float, Theme]]]) -> dict[int, TopicName]:
    """Each theme's plain name goes to the strongest claimant that has no name yet."""
    bids = [(evidence, topic, theme) for topic, row in enumerate(claims) for evidence, theme in row]
    names: dict[int, TopicName] = {}
    for _, topic, theme in sorted(bids, key=lambda bid: -bid[0]):
        name = TopicName(theme.names["ja"], theme.names["en"], theme.id)
        if topic not in names and name not in names.values():
            names[topic] = name
    return names


def _names_from_words(
    topic: int, telling: Sequence[tuple[str, str]], lang: str, theme: Theme | None
) -> Iterator[TopicName]:
    """Ever longer names, the last of which no other topic can have. `telling` is lemmas and spellings."""
    gloss = glosses(lang)
    if theme:
        # A leading word that has a gloss can be read in both languages.
        readable = [pair for pair in telling[:_LEAD] if pair[0] in gloss]
        for word, spelling in (*readable, *telling):
            ja, en = _ja_and_en(lang, spelling, gloss.get(word, spelling))
            if spelling not in theme.names[lang]:
                yield TopicName(f"{theme.names['ja']}（{ja}）", f"{theme.names['en']} ({en})", theme.id)
    own = list(dict.fromkeys(spelling for _, spelling in telling))
    glossed = _glossed(telling[:_LEAD], gloss)
    if len(glossed) < 2:
        glossed = _glossed(telling, gloss)
    if own:
        for other in [glossed, own] if len(glossed) > 1 else [own]:
            ja_words, en_words = _ja_and_en(lang, own, other)
            for count in (_WORDS_IN_A_NAME, _WORDS_IN_A_NAME + 1):
                yield TopicName("・".join(ja_words[:count]), " / ".join(en_words[:count]), None)
    yield TopicName(f"#{topic + 1}", f"#{topic + 1}", None)


def _glossed(telling: Sequence[tuple[str, str]], gloss: dict[str, str]) -> list[str]:
    return list(dict.fromkeys(gloss[word] for word, _ in telling if word in gloss))


def _ja_and_en(lang: str, own: T, other: T) -> tuple[T, T]:
    return (own, other) if lang == "ja" else (other, own)
