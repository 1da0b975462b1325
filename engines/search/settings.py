"""The constants of indexing and ranking. docs/methods/search.md says what they were tuned on."""

from typing import NamedTuple

# Reading a work
LONGEST_READ = 200_000  # characters
LABEL_WEIGHT = 3.0  # a word of the title or a tag counts as this many mentions
SUMMARY_WEIGHT = 1.5
SHORTEST_LENGTH = 15  # words added to every work's length, or a haiku would win with any word that it has
NAME_WEIGHT = 0.3  # of a proper noun in what a work is about: its hero's name says little

# What is learnt
COMMON_WORDS = 22_000  # get vectors; rarer words match only as they are spelt
WORD_DIMENSIONS = 192
WHITENING = 0.4  # of 0.5; a few directions would otherwise hold most of every mean of word vectors
TOPIC_DIMENSIONS = 128
LEAST_TOPIC_WORKS = 3  # a word in fewer works shows no topic
MOST_TOPIC_WORKS = 20_000  # an even sample of a larger index gives the topics

# What the encoder reads. These are counts, so that a model does not depend on the machine's speed.
PASSAGE_TOKENS = 48
TOKEN_BUDGET = 210_000  # of passages, in one index
ALLOWANCES = (192, 144, 96, 48, 24)  # tokens a work; few steps, so that a growing catalogue reuses its cache
LABEL_TOKENS = 24
MOST_LABELS = 200_000


class Parts(NamedTuple):
    """The weights of what makes up a work's meaning."""

    words: float = 0.8
    passages: float = 1.0
    label: float = 0.5


PARTS = Parts()

# Matching a description's words
MOST_WORDS = 24
SATURATION = 4.0  # BM25's k1: a story about a fox names it more than once
NEIGHBOURS = 15
UNRELATED_COSINE = 0.2
SHARPNESS = 3  # the power of a neighbour's cosine that it counts for
SENTENCE_NEIGHBOURS = 120  # words nearest to the whole description
MOST_THEMES = 3
THEME_TEMPERATURE = 0.25
THEME_PULL = 0.4  # of a clear theme's vector on the description's


class Mix(NamedTuple):
    """The weights of the standardised scores."""

    words: float
    field: float  # the words nearest to the whole description, and those of its themes
    topics: float
    meaning: float


# A mood is met by what a work is like; a plot, by the very things that it names.
BROAD = Mix(words=0.1, field=0.2, topics=0.3, meaning=0.4)
SPECIFIC = Mix(words=0.5, field=0.0, topics=0.0, meaning=0.5)
ALIKE = Mix(words=0.2, field=0.0, topics=0.5, meaning=0.5)
BROAD_WORDS, SPECIFIC_WORDS = 3, 7
KEYWORDS = 40  # of an example, matched exactly

# Closeness
GOOD = 0.5
WEAK = 0.25
STEERING = 1.2
CLARITY_DISCOUNT = 0.6
UNTHEMED = 0.5
