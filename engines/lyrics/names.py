"""Topics' names and telling words. A name lasts from one training to the next."""

import itertools
from collections.abc import Collection, Sequence

from engines.lyrics.bags import Floats
from engines.lyrics.indexing import Counted
from engines.lyrics.model import LyricModel
from engines.themes.lexicon import THEMES
from engines.themes.naming import TopicName, name_topics, telling_words

TELLING_WORDS = 25
THEME_WORDS_SHOWN = 3
LEAST_THEME_WORDS = 2


def describe_topics(
    uses: Floats, counted: Counted, lang: str, previous: LyricModel | None, given: Collection[str]
) -> tuple[list[TopicName], list[list[int]]]:
    """From topics × nouns. The telling words that earned a topic its name come first."""
    lemmas = [counted.index.words[word] for word in counted.nouns]
    spellings = [counted.index.spellings[word] for word in counted.nouns]
    telling = telling_words(uses, TELLING_WORDS)
    fresh = name_topics(uses, lemmas, spellings, lang)
    names = _lasting_names(fresh, [[lemmas[noun] for noun in nouns] for nouns in telling], previous, given)
    shown = []
    for name, nouns in zip(names, telling, strict=True):
        theme_words = _theme_words(name, lang)
        leading = [noun for noun in nouns if lemmas[noun] in theme_words][:THEME_WORDS_SHOWN]
        shown.append(counted.nouns[list(dict.fromkeys(leading + nouns))].tolist())
    return names, shown


def _theme_words(name: TopicName, lang: str) -> set[str]:
    return {word for theme in THEMES if theme.id == name.theme for word in theme.words[lang]}


def _lasting_names(
    fresh: Sequence[TopicName],
    telling: Sequence[Sequence[str]],
    previous: LyricModel | None,
    given: Collection[str],
) -> list[TopicName]:
    """A topic keeps its name while its telling lemmas bear it out. No name is one of those `given`."""
    kept = {
        topic: previous.topics.names[topic]
        for topic, words in enumerate(telling)
        if previous and topic < previous.n_topics and _still_holds(previous, topic, words)
    }
    taken = {*given, *(label for name in kept.values() for label in (name.ja, name.en))}
    names = []
    for topic, name in enumerate(fresh):
        if topic not in kept:
            numbered = (TopicName(f"{name.ja} {n}", f"{name.en} {n}", name.theme) for n in itertools.count(2))
            options = itertools.chain([name], numbered)
            kept[topic] = next(option for option in options if not {option.ja, option.en} & taken)
            taken |= {kept[topic].ja, kept[topic].en}
        names.append(kept[topic])
    return names


def _still_holds(previous: LyricModel, topic: int, words: Sequence[str]) -> bool:
    """A theme needs a few of its words among the telling ones, and a name made of words needs them all."""
    name, index = previous.topics.names[topic], previous.index
    if name.theme:
        return len(_theme_words(name, previous.lang).intersection(words)) >= LEAST_THEME_WORDS
    spelt = name.ja if previous.lang == "ja" else name.en
    used = {index.words[w] for w in previous.topics.telling_words[topic] if index.spellings[w] in spelt}
    return bool(used) and used.issubset(words)
