"""Names for a model's topics, in Japanese and English, from the words that tell each topic apart."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engines.text.legible import translations
from engines.text.script import has_japanese
from engines.themes.lexicon import BY_ID, MANNERS, THEMES, Theme, centralities, memberships
from engines.themes.showing import says_something

_WORDS_HEARD = 25
_LEAD = 8  # a theme must show among the words that a reader sees first
_HALF_HEARD_RANK = 10  # a topic's eleventh word counts half as much as its first
_LEAST_MEMBERS = 3
_LEAST_EVIDENCE = 1.15
_EVIDENCE_OF_A_PAIR = 1.35  # two words suffice only when both are central and lead the topic
_NAMESAKE = 1.3  # favours a theme whose most central word is also the topic's first
_SECOND_THEME = 0.55  # of the first theme's evidence, which a second needs from other words to join the name
_HINTING_WORDS = 6
_HINTING_CENTRALITY = 0.85  # a theme's first two words
_WORDS_IN_A_NAME = 3


@dataclass(frozen=True)
class TopicName:
    ja: str
    en: str
    theme: str | None  # the theme's id, where the words bear one out
    second_theme: str | None = None

    @property
    def themes(self) -> list[Theme]:
        return [BY_ID[theme] for theme in (self.theme, self.second_theme) if theme in BY_ID]


class _Claim(NamedTuple):
    evidence: float
    theme: Theme


def telling_words(weights: ArrayLike, count: int) -> list[list[int]]:
    """Each topic's words, best first, by their part in its divergence from the average topic."""
    shares = np.asarray(weights, np.float64)
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    lift = np.log((shares + 1e-12) / (shares.mean(axis=0) + 1e-12))
    # The small constant ranks by frequency where topics don't differ, as with a single topic.
    scores = shares * (np.maximum(lift, 0) + 1e-6)
    return [[int(w) for w in np.argsort(-row, kind="stable")[:count] if row[w] > 0] for row in scores]


def name_topics(
    weights: ArrayLike, words: Sequence[str], spellings: Sequence[str], lang: str, taken: Collection[str] = ()
) -> list[TopicName]:
    """Distinct names for the rows of `weights`: topics by words, as counts or probabilities.

    `words` are the analyser's lemmas and `spellings` how to show them. No name is among those `taken`.
    """
    telling = telling_words(weights, _WORDS_HEARD)
    claims = [_themes_borne_out([words[word] for word in row], lang) for row in telling]
    names: dict[int, TopicName] = {}
    used = set(taken)
    # Where two topics would have one name, the stronger claim gets it.
    for topic in sorted(range(len(telling)), key=lambda k: -claims[k][0].evidence if claims[k] else 0):
        spelt = [(words[word], spellings[word]) for word in telling[topic] if says_something(words[word])]
        theme = claims[topic][0].theme if claims[topic] else None
        options = itertools.chain(
            _names_from_themes(claims[topic], {name.theme for name in names.values()}),
            _names_from_words(topic, spelt, lang, theme),
        )
        names[topic] = next(name for name in options if used.isdisjoint((name.ja, name.en)))
        used |= {names[topic].ja, names[topic].en}
    return [names[topic] for topic in range(len(telling))]


def _themes_of(word: str, lang: str) -> list[tuple[Theme, float]]:
    manners = [(manner, centralities(manner, lang).get(word, 0)) for manner in MANNERS]
    themes = [(THEMES[theme], centrality) for theme, centrality in memberships(lang).get(word, ())]
    return themes + [pair for pair in manners if pair[1]]


def _themes_borne_out(telling: Sequence[str], lang: str) -> list[_Claim]:
    """The strongest theme, then the others by the evidence of the words that it leaves unexplained."""
    found: dict[Theme, dict[int, float]] = defaultdict(dict)
    for rank, word in enumerate(telling):
        for theme, centrality in _themes_of(word, lang):
            found[theme][rank] = centrality / (1 + rank / _HALF_HEARD_RANK)

    def claims(explained: Collection[int]) -> list[_Claim]:
        made = []
        for theme, every_member in found.items():
            members = {rank: weight for rank, weight in every_member.items() if rank not in explained}
            evidence = sum(members.values())
            needed = _LEAST_EVIDENCE if len(members) >= _LEAST_MEMBERS else _EVIDENCE_OF_A_PAIR
            enough_words = len(members) >= _LEAST_MEMBERS or not theme.subtle
            if evidence >= needed and enough_words and min(members) < _LEAD:
                made.append(_Claim(evidence * (_NAMESAKE if members.get(0) == 1 else 1), theme))
        return sorted(made, key=lambda claim: -claim.evidence)

    # A leading word that is all but a theme's name is too little for a name, and enough for half of one.
    hints = [
        _Claim(0, theme)
        for word in telling[:_HINTING_WORDS]
        for theme, centrality in sorted(_themes_of(word, lang), key=lambda pair: -pair[1])[:1]
        if centrality >= _HINTING_CENTRALITY and not theme.subtle and theme.kind != "manner"
    ]
    if not (first := claims(())[:1] or hints[:1]):
        return []
    own_words = centralities(first[0].theme, lang)
    others = claims(found[first[0].theme]) + [
        hint
        for hint in hints
        if hint.theme.words[lang][0] not in own_words
        and (len(found[hint.theme]) > 1 or not first[0].evidence)
    ]
    return first + others if first[0].evidence or others else []


def _names_from_themes(
    claims: Sequence[_Claim], leading_others: Collection[str | None]
) -> Iterator[TopicName]:
    """Two themes where the second is strong, or where the first already leads another topic's name."""
    if not claims:
        return
    (evidence, theme), *others = claims
    for other_evidence, other in others:
        is_needed = other_evidence >= _SECOND_THEME * evidence or theme.id in leading_others
        if is_needed and "manner" not in (theme.kind, other.kind):
            ja, en = ([theme.names[lang], other.names[lang]] for lang in ("ja", "en"))
            yield TopicName(_joined(ja, "と", "、"), _joined(en, " and ", ", "), theme.id, other.id)
    if evidence:
        yield TopicName(theme.names["ja"], theme.names["en"], theme.id)


def _joined(names: Sequence[str], conjunction: str, comma: str) -> str:
    return (comma if any(conjunction in name for name in names) else conjunction).join(names)


def _names_from_words(
    topic: int, telling: Sequence[tuple[str, str]], lang: str, theme: Theme | None
) -> Iterator[TopicName]:
    """Ever more particular names, the last of which no other can have. `telling` is lemmas and spellings."""
    words = [_in_both_languages(word, spelling, lang) for word, spelling in telling]
    for ja, en in words:
        if theme and ja not in theme.names["ja"] and en not in theme.names["en"]:
            yield TopicName(f"{theme.names['ja']}（{ja}）", f"{theme.names['en']} ({en})", theme.id)
    for count in (_WORDS_IN_A_NAME, _WORDS_IN_A_NAME + 1) if words else ():
        in_japanese, in_english = zip(*words[:count], strict=True)
        yield TopicName("・".join(in_japanese), " / ".join(in_english), None)
    yield TopicName(f"#{topic + 1}", f"#{topic + 1}", None)


def _in_both_languages(word: str, spelling: str, lang: str) -> tuple[str, str]:
    """Japanese, then English. A word that the glossary lacks stays as it is."""
    other = next((one for one in translations(word) if has_japanese(one) != (lang == "ja")), spelling)
    return (spelling, other) if lang == "ja" else (other, spelling)
