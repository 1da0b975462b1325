"""What a member asks about: a topic, a theme in either language, or any word in the songs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from engines.lyrics.bags import NO_TOPIC, Floats, Ints, Mask
from engines.lyrics.model import LyricModel
from engines.text.analyser import analyse
from engines.text.script import fold_kana, has_japanese, normalise
from engines.themes.lexicon import Theme, find_theme

ASKED = 2.0  # the weight of the very word asked for
ENOUGH = 0.7  # the weight that makes a line about its subject: a central word, or a few lesser ones
MOST_WORDS = 6


@dataclass(frozen=True)
class Subject:
    key: str  # finds this subject again, and is never the member's own wording
    topic: int | None = None  # the topic asked for, or the one that bears the theme
    theme: Theme | None = None
    weights: dict[int, float] = field(default_factory=dict)  # by word; empty when a topic was asked for
    approximate: bool = False  # the theme stands in for a word that the songs lack

    @property
    def full_weight(self) -> float:
        """A line that has this much is wholly about the subject."""
        return max(1.0, sum(weight for weight in self.weights.values() if weight == ASKED))


def find_subjects(models: Sequence[LyricModel], text: str) -> Iterator[tuple[LyricModel, Subject]]:
    """Readings of `text` in each model, the best first."""
    theme = find_theme(text)
    name = _name_used(theme, text) if theme else None
    topics = [(model, topic) for model in models if (topic := find_topic(model, text)) is not None]
    given = {_fold(label) for model, k in topics for label in model.given_names.get(k, {}).values()}
    # A topic that took a theme's name is read as the theme, whose own words pick better lines.
    if topics and (name is None or _fold(text) in given):
        yield from ((model, Subject(model.topic_id(topic), topic)) for model, topic in topics)
        return
    if name is None:
        for model in models:
            if words := _words_asked(model, text):
                key = " ".join(model.spell(words))
                if len(words) == 1 and _fold(key) != _fold(text) and find_theme(key):
                    # Buttons will carry the key, so "raining" must be read as "rain" from the start.
                    yield from find_subjects(models, key)
                    return
                yield model, Subject(key, weights=dict.fromkeys(words, ASKED))
    if theme:
        for model in models:
            key = name or theme.names[model.lang if model.lang in theme.names else "en"]
            if weights := _theme_weights(model, theme, key):
                yield model, Subject(key, _topic_bearing(model, theme), theme, weights, name is None)


def find_topic(model: LyricModel, text: str) -> int | None:
    """By id, or by name in either language."""
    wanted = _fold(text)
    for topic in range(model.n_topics):
        labels = (model.topic_id(topic), model.topic_name(topic, "ja"), model.topic_name(topic, "en"))
        if wanted in map(_fold, labels):
            return topic
    return None


def song_weights(model: LyricModel, subject: Subject) -> Floats:
    """The summed weight of the subject's words that each song has."""
    weights = np.zeros(len(model.songs.ids), np.float32)
    for word, weight in subject.weights.items():
        weights[model.index.songs_with(word)] += weight
    return weights


def songs_about(model: LyricModel, subject: Subject, alive: Mask) -> Ints:
    """The songs with a central word, or with twice the lesser words that a line would need."""
    about = song_weights(model, subject) >= 2 * ENOUGH
    for word, weight in subject.weights.items():
        if weight >= ENOUGH:
            about[model.index.songs_with(word)] = True
    return np.flatnonzero(about & alive)


def nearest_topics(model: LyricModel, subject: Subject, alive: Mask, count: int = 3) -> list[int]:
    """The topics in which songs about the subject gather."""
    topics = model.topics.of_song[songs_about(model, subject, alive)]
    found = np.bincount(topics[topics != NO_TOPIC], minlength=model.n_topics)
    sizes = np.array([len(songs) for songs in model.ranked_songs])
    excess = (found - sizes * found.sum() / max(1, sizes.sum())) / np.sqrt(sizes + 1)
    return [int(topic) for topic in np.argsort(-excess, kind="stable")[:count] if excess[topic] > 0]


def _fold(text: str) -> str:
    return fold_kana(normalise(text).casefold().strip())


def _name_used(theme: Theme, text: str) -> str | None:
    """Which of its names the text is, if it is not merely one of the theme's words."""
    folded = _fold(text).removeprefix("the ")
    names = [*theme.names.values(), *(name for names in theme.other_names.values() for name in names)]
    return next((name for name in names if _fold(name) in (folded, folded.removesuffix("s"))), None)


def _words_asked(model: LyricModel, text: str) -> list[int]:
    """The text's content words, if the songs have all of them."""
    index = model.index
    if (word := index.numbers_by_spelling.get(normalise(text).casefold().strip())) is not None:
        return [word]
    if has_japanese(text) != (model.lang == "ja"):
        return []
    lemmas = dict.fromkeys(token.lemma for token in analyse(text, model.lang) if token.is_content)
    known = len(lemmas) <= MOST_WORDS and all(lemma in index.numbers for lemma in lemmas)
    return [index.numbers[lemma] for lemma in lemmas] if known else []


def _theme_weights(model: LyricModel, theme: Theme, name: str) -> dict[int, float]:
    """The name asked for leads where the songs have it, and otherwise the theme's first word.

    The first two words are central, and so are compounds of the first, such as "raindrop" and 星座.
    """
    numbers, words = model.index.numbers, theme.words.get(model.lang, ())
    weights = {
        numbers[word]: ENOUGH if rank < 2 or words[0] in word else 4 / (8 + rank)
        for rank, word in enumerate(words)
        if word in numbers
    }
    lead = numbers.get(words[0]) if words else None
    if has_japanese(name) == (model.lang == "ja"):  # a stray LOVE does not outrank 恋
        lead = model.index.numbers_by_spelling.get(name.casefold(), lead)
    return weights if lead is None else weights | {lead: ASKED}


def _topic_bearing(model: LyricModel, theme: Theme) -> int | None:
    """Of several, the one with the theme's plain name."""
    names = model.topics.names
    topics = [k for k, name in enumerate(names) if name.theme == theme.id and len(model.ranked_songs[k])]
    return min(topics, key=lambda topic: len(names[topic].en), default=None)
