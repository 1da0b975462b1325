"""The constants of indexing and ranking. docs/methods/search.md says what they were tuned on."""

from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# Reading a work
LONGEST_READ = 200_000  # characters
LABEL_WEIGHT = 5.0  # a word of the title or a tag counts as this many mentions
LABEL_DILUTION = 0.25  # a power of its length, by which each word of a long title says less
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
    label: float = 0.8


PARTS = Parts()

# Reading a description
LONGEST_DESCRIPTION = 2_000  # characters
MOST_CLAUSES = 6
MOST_WORDS = 24
PLOT_WORDS, PLOT_WORDS_A_CLAUSE = 6, 2.5  # the least that a plot has; it is searched for as it is told
LIKELY_NEED, SURE_NEED = 0.25, 0.35  # the lead over a plain subject from which a clause has a need

# The weights of what is asked for, beside a noun of usual rarity
NOT_A_NOUN = 0.7
BESIDE_A_NEED = 0.6  # a thing in the clause that states a need
LATER_GROUP = 0.6  # of a need's words
INFERRED = 0.5  # a clause from which a need was only inferred
BACKSTORY = 0.3  # a clause about the member, beside one that is not
USUAL_IDF = 3.0
RARITY_POWER = 0.7  # of idf: a half-remembered plot is surest of its common words

# The words that stand for one that was asked for
NEIGHBOURS = 25
BESIDE_ITSELF = 0.4  # of a neighbour, where the index has the word: a sparrow is no owl
SHARPNESS = 3  # the power of a neighbour's cosine that it counts for
WIDENING, NEED_WIDENING = 0.7, 0.3  # of a theme's words, beside the word that names it or a need's own
ABSENT, ABSENT_ABROAD = 0.55, 0.25  # the likeness below which none does, in its language or another
MUCH_ABSENT = 1 / 3  # of what was asked; with that much, no match is more than loose

# The themes of a description
MOST_THEMES = 3
THEME_TEMPERATURE = 0.25  # of the softmax that shares a description among them
THEME_NAMED = 0.8  # added to the score of one whose name is the whole description
THEME_UNAIDED = 0.7  # added to every score where there is no encoder
THEME_DILUTION = 0.7  # a power of its nouns' count: one theme is not all of a request for several things
FAINT_SHARE, CLEAR_SHARE = 0.05, 0.35
ROUNDABOUT_WORDS = 3  # from so many, they may be a way of putting a theme that none of them names
IMPLIED = 0.8  # the weight of that theme, beside all the words

# What draws a description's vector, beside its plain clauses and what its needs say
THEME_PULL = 1.2
WORDS_PULL = 0.6
MOOD_PULL = 0.2

# How much of a thing a work has
DWELLING = 3.2  # the mentions with which a work of 100 words is half about it
DWELLING_GROWTH = 0.35  # the power of their length with which longer works need more
PASSING = 0.15  # the share of those mentions with which it is half mentioned
NEED_SATURATION = 0.3  # and beyond which one of a need's words adds little
NEED_WORD = 3.0  # the mentions that its first word then counts as
TONE_RANGE = (-1.0, 2.5)  # standard deviations; more of a tone is no better
FULL_MOOD = 3.5  # at which a work is wholly in a mood


class Signs(NamedTuple, Generic[T]):
    """What bears on whether a work fits a description; or the weight of each in the log odds that it does."""

    meaning: T  # the cosine of their vectors
    topics: T  # and of their latent topics
    dwelling: T  # the share of what was asked that the work dwells on
    mention: T  # that it mentions
    label: T  # that its title or tags name
    lack: T  # how far it lacks a vital part of a need
    tone: T  # how much it has of the tones that are wanted
    unfitness: T  # and of the worst of those that are not
    reach: T  # the share of what was asked that any work has a word for
    bias: T


# A mood is met by what a work is like; a plot, by the very things that it names.
BROAD = Signs(4.0, 1.3, 2.5, 1.0, 0.6, -1.8, 0.28, -0.42, 1.0, -5.25)
SPECIFIC = Signs(7.0, 2.0, 9.0, 6.0, 0.0, -0.7, 0.5, -0.3, -6.7, -3.9)
IN_TONE = Signs(2.5, 0, 0, 0, 0, 0, 0.7, -1.0, 0, -2.6)  # for a need that nothing meets
MOST_BY_TONE = -1.0  # log odds, short of a real match
BROAD_WORDS, SPECIFIC_WORDS = 3, 7  # the lengths of a description between which the weights shift
FEW_AND_MANY, AMONG_FEW = (2, 3.6), 0.8  # works, as powers of ten, and what is added among few
RUNNERS_UP, STANDING_OUT, PLOT_DOUBT = 9, 0.65, 1.4  # a plot's log odds, less that share of theirs and this
A_FURTHER_CLAUSE = 0.35  # added for each, up to two: a work that meets most of a request is still a match
GOOD = 0.5  # the closeness of a real match
WEAK = 0.25  # of a loose one
MENTIONED = 0.6  # a work that mentions all that was asked has this much, and is a loose match at least
BREVITY = 1.0  # against each standard deviation of length, where something short is wanted
UNKNOWN_AUTHOR_WORKS = 3  # added to an author's count, so that one or two works say little about the rest
