"""The default tagger's constants. Those that were tuned were chosen by cross-validation over authors."""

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
MOST_STRANGERS = 30  # words that the catalogue lacks, encoded for one text: about 20 ms
STRANGERS_SHARE = 0.1  # of a text's words, from which they are worth encoding

# Calibration
FOLDS = 5
MOST_HELD_OUT = 1_500  # novels; more would not move the curve
SHORT_TEXT = 120  # words that each held-out novel is also thinned to, as a pasted page has
LONGEST_BLURB = 80  # different words; the encoder reads about as many
BLURB_SHARE = 0.7  # of the usual novel's words, since a catalogue of blurbs calibrates them itself
CALIBRATION_PENALTY = 10.0  # holds a small catalogue to the usual curve

# What is offered
LIKELY = 0.5  # a tag at least this probable is always offered
UNANSWERED_SHARE = 0.25  # of held-out novels, whose best tag is too doubtful to offer
LOWEST_CUT = 1 / 8  # these bound the probability that this leads to
HIGHEST_CUT = 1 / 3
BLURB_CUT = 0.25
HANDFUL = 50  # novels that two tags should leave together; the paper asks for a few dozen
NARROWING_BONUS = 0.5  # for a tag that narrows well with every one chosen before
UNRELATED_TAGS = 0.45  # the cosine, by novels or by name, that chance company reaches
SAME_TAG = 0.85  # the cosine from which two tags are one

# Reasons
TELLING_WORDS = 4
FEWEST_WRITERS = 3  # a Japanese word of fewer authors is likely a name or a quirk
NAME_SHARE = 0.5  # of a word's uses being as a name or capitalised, from which it is never shown
RELATED_COSINE = 0.15  # with a tag's name, below which a word is no reason that a reader would accept

# Tags in a search
TELLING_TAGS = 6.0  # the idf that shared tags need to count in full: one rare tag, or two common ones
MEANT_TAGS = 12  # nearest to a description
LOOSE_MEANING = 0.35  # the cosine with a description from which a tag's name counts
SAME_MEANING = 0.75

# Genres
GENRE_CUES = 2.0  # that show one in a text of GENRE_WORDS tokens or fewer
GENRE_WORDS = 40
GENRE_DILUTION = 0.35  # the power of a longer text's length by which it needs more
GENRE_TAG = 0.55  # about how often the catalogue's tag for a genre that a text shows is right
BESIDE_A_GENRE = 0.2  # of a blurb's probability, for a tag that neither its genre nor its words name
SECOND_GENRE = 0.5  # of the first's strength

# Subjects
SUBJECTS = 3
SUBJECT_SPREADS = 2.6  # above the usual novel, in standard deviations
SUBJECT_WORDS = 1.3  # the summed centrality that the text's words must have, which no one word has
