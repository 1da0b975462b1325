"""The default tagger's constants. Those that were tuned were chosen by cross-validation over authors."""

from typing import NamedTuple

# What is read
JAPANESE_READ = 6_000  # characters of one text: about four thousand tokens
OTHER_READ = 24_000  # the same number of tokens
NOVELS_READ_WHOLE = 5_000  # a larger language shares this many novels' worth of reading among its novels
MOST_WORDS = 60_000  # word numbers are stored in 16 bits
SMALL_CATALOGUE = 200  # below it, even a word seen in one novel is worth keeping

# Which tags may be suggested
NOVELS_A_BEARER = 5_000  # a tag needs one novel for every so many in its language
WIDEST_SHARE = 0.25  # a tag on more of the novels than this narrows nothing
FEW_NOVELS = 5  # but a tag on no more than these is never too wide

# Regression
DIRECTIONS = 64  # of the texts, solved exactly
PENALTY = 1.0
TAIL = 0.36  # under ridge's own factor: the faint directions carry over less well to new authors
SHARP_WEIGHTS = 6_000_000  # bounds the model's size
LIFT_GAIN = 1.3  # ridge shrinks towards the prior, which would favour common tags

# Tags' names
MOST_ENCODED_WORDS = 20_000  # the commonest; rarer ones add nothing but time
NEAR_WORDS = 50  # that stand for a name, besides its own
WORDS_A_NEAR_WORD = 100  # a small vocabulary has fewer words that are near a name
FEWEST_NEAR_WORDS = 8

# Calibration
FOLDS = 5
MOST_HELD_OUT = 1_500  # novels; more would not move the curve
SHORT_TEXT = 120  # words that each held-out novel is also thinned to, as a pasted page has
LONGEST_BLURB = 80  # different words; the encoder reads about as many
BLURB_SHARE = 0.7  # of the usual novel's words, since a catalogue of blurbs calibrates them itself
CALIBRATION_PENALTY = 10.0  # holds a small catalogue to the usual curve
SUREST = 0.9  # scales every probability: the tags picked as best are right less often than the curve says

# What is offered
LIKELY = 0.5  # a tag at least this probable is always offered
UNANSWERED_SHARE = 0.18  # of held-out novels, whose best tag is too doubtful to offer
LOWEST_CUT, HIGHEST_CUT = 0.105, 0.3  # these bound the probability that this leads to
BLURB_CUT = 0.25
HANDFUL = 50  # novels that two tags should leave together; the paper asks for a few dozen
NARROWING_BONUS = 0.5  # for a tag that narrows well with every one chosen before
UNRELATED_TAGS = 0.45  # the cosine, by novels or by name, that chance company reaches
SAME_TAG = 0.85  # the cosine from which two tags are one

# Reasons
TELLING_WORDS = 4
KEYWORDS = 5
FEWEST_WRITERS = 3  # a Japanese word of fewer authors is likely a name or a quirk
NAME_SHARE = 0.5  # of a word's uses being as a name or capitalised, from which it is never shown
RELATED_COSINE = 0.15  # with a tag's name, below which a word is no reason that a reader would accept

# Tags in a search
TELLING_TAGS = 6.0  # the idf that shared tags need to count in full: one rare tag, or two common ones
MEANT_TAGS = 12  # nearest to a description
LOOSE_MEANING = 0.35  # the cosine with a description from which a tag's name counts
SAME_MEANING = 0.75
NEAR_PLACE, SAME_TEXT = 0.8, 0.5  # the cosines of places, and then of words, that two editions reach

# The genres of a pasted text, set on model-written blurbs
GENRE_COSINE, GENRE_CUE = 19.0, 1.4  # in a softmax over the genres
CUES_ALONE = 2.5  # without the encoder
NO_GENRE_ODDS = 80.0  # against these, so that it takes two cues to name a genre
GENRE_WORDS = 40  # tokens, beyond which a text needs more cues
GENRE_DILUTION = 0.35  # the power of its length by which it does
SECOND_GENRE = 0.55  # the most that a genre is likely beside a stronger one
LIKELY_GENRE = 0.47
MOST_GENRES = 2
GENRE_TAG = 0.6  # about how often a catalogue's tag for a genre is on a novel of that genre


class Profile(NamedTuple):
    """The log odds of a catalogued novel's genre, from English novels with their tags hidden."""

    usual: float = -3.7
    cues: float = 0.25  # in standard deviations
    smoothed: float = 1.05  # the same, as the rest of its words predict them
    title: float = 2.7
    author: float = 5.0  # times the share of the author's other novels that are of the genre
    tag: float = 6.0


PROFILE = Profile()
PROFILE_PENALTY = 3.0
# A genre that the catalogue lacks must not stand out by one word, nor one that fills it fail to.
CUE_SPREADS = (0.012, 0.1)
LIKE_ESSAYS = 0.6  # the share of texts like it being tagged as essays, from which a work is taken for one
ESSAY_TAG, STORY_TAG = 0.65, 0.55  # what its own tags add to that share, and take from it
NO_STORY_TAG = 0.8  # and, times the share of essays in the catalogue, having no tag for stories
ESSAYS_UNREAD = 0.1  # the share for a work that was folded in
