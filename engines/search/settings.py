"""The constants of indexing and ranking. docs/methods/search.md says what they were tuned on."""

from typing import NamedTuple

# Reading a work
LONGEST_READ = 200_000  # characters
LABEL_WEIGHT = 5.0  # a word of the title or a tag counts as this many mentions
SUMMARY_WEIGHT = 1.5
SHORTEST_LENGTH = 15  # words added to every work's length, or a haiku would win with any word that it has
NAME_WEIGHT = 0.6  # of a proper noun in what a work is about: its hero's name says little

# What is learnt
COMMON_WORDS = 22_000  # get vectors; rarer words match only as they are spelt
WORD_DIMENSIONS = 192
WHITENING = 0.4  # of 0.5; a few directions would otherwise hold most of every mean of word vectors
TOPIC_DIMENSIONS = 128
LARGE_INDEX = 50_000  # works; a larger one has half the dimensions, since each search reads them all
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
    passages: float = 0.9
    label: float = 0.65


PARTS = Parts()

# Matching a description's words
MOST_WORDS = 24
SATURATION = 4.0  # BM25's k1: a story about a fox names it more than once
RARITY_POWER = 0.7  # of idf: a half-remembered plot is surest of its common words
NEIGHBOURS = 25
UNRELATED_COSINE = 0.2
SHARPNESS = 3  # the power of a neighbour's cosine that it counts for
FIELD_WORDS, FIELD_SHARPNESS = 120, 1.5  # the same for the words nearest to a whole description
# The likeness below which no word of the index stands for one that was asked for, in its language or another.
ABSENT, ABSENT_ABROAD = 0.55, 0.25
OWN_WORDS = 0.8  # of the member's other words, beside what a need says
GLOSSES = 0.8  # of the English for one Japanese word, beside the encoder's own reading of it
MOST_THEMES = 3
THEME_TEMPERATURE = 0.25  # of the softmax that shares a description among them
THEME_PULL = 0.9  # of a clear theme's vector on the description's
SCENERY_PULL = 0.5  # of that pull: "animals" says less than "elephants" did


class Mix(NamedTuple):
    """The weights of the standardised scores."""

    words: float
    field: float  # the words nearest to the whole description, and those of its themes
    topics: float
    meaning: float


# A mood is met by what a work is like; a plot, by the very things that it names.
BROAD = Mix(words=0.08, field=0.27, topics=0.27, meaning=0.48)
SPECIFIC = Mix(words=0.6, field=0.0, topics=0.0, meaning=0.4)
EVERY_WORD = 1.0  # added for having them all, which among few works no standardised score can show
BROAD_WORDS, SPECIFIC_WORDS = 3, 7  # the lengths of a description between which the mix shifts
# A long description with a clear theme may be a mood with its backstory, and in the first person mostly is.
CLARITY_DISCOUNT, PERSONAL_DISCOUNT = 0.15, 0.7
LEAST_SPECIFIC = 0.45  # the share of SPECIFIC for a subject that is no theme of the lexicon
THING_CLARITY = 0.4  # of the clarity of a theme that one word is only near

# Having every aspect of a short description, not much of one
MOST_ASPECTS = 6
STRICTNESS = 0.7  # of the soft minimum
ENOUGH = 0.02  # the shortfall below which more of every aspect adds little
PLAIN_WORD = 0.5  # the weight of a word that names no theme
AVOIDANCE = 0.8  # against each standard deviation of a theme that would make a work unfit
UNFIT_FROM = -0.5  # standard deviations: the average poem is too sad for a wedding
UNFIT_COSINE = 0.08  # taken from its cosine for each, in its closeness
BESIDE_THE_NEED = 2.0  # against a work that has the member's own words, and none of the need's
GENRE = 0.5  # of the author's other works
BREVITY = 1.0  # against each standard deviation of length, where something short is wanted
WIDENING = 0.5  # of a theme's words, beside the word that names it

# Matching an example
ALIKE = Mix(words=0.12, field=0.12, topics=0.5, meaning=0.5)  # its field is the words of its title and tags
KEYWORDS = 40  # matched exactly
UNKNOWN_AUTHOR_WORKS = 3  # added to an author's count, so that one or two works say little about the rest
STEERING = 1.05  # the weight of a description beside an example


class Evidence(NamedTuple):
    """The weights of what makes a work close to a description."""

    cosine: float = 6.0
    coverage: float = 3.5  # of the squared share of its words: half of a phrase is often another thing
    detail: float = 4.8  # of that share itself, for a long description, of which no work has every word
    clarity: float = 1.2
    unknown: float = 2.5  # against the share of its words that no work has
    few: float = 0.8  # added in an index of a hundred works or fewer
    good: float = 3.6  # the sum at which closeness is GOOD


EVIDENCE = Evidence()
GOOD = 0.5  # the closeness of a real match
WEAK = 0.25  # of a loose one
