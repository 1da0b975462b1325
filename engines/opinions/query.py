"""Whether a text is positive or negative, and why. See also searching.py and statements.py."""

import math
from typing import NamedTuple

from engines.opinions.model import OpinionModel
from engines.opinions.one_liners import Encode, Utterances
from engines.opinions.polarity import Clue, Polarity, polarities_of
from engines.opinions.remarks import GENERAL, Remarks, letter_offsets, passage, read_remarks
from engines.text.analyser import analyse, analyse_corpus
from engines.text.script import detect_language
from engines.text.tokens import Pos

_LANGUAGE_SAMPLE = 300  # characters
_MOST_CLUES = 4  # of each side
_ONE_LINE = 60  # tokens, up to which a text has one turning point


class Verdict(NamedTuple):
    probability: float  # of being positive
    polarity: Polarity
    clues: list[Clue]  # strongest first; the default method gives the text's own phrases
    turn: str = ""  # what a short text says after its "but"


def judge(model: OpinionModel, text: str, lang: str, encode: Encode | None = None) -> Verdict:
    """For a text of any length in ja, en or de. `encode` is the encoder that the model was fitted with."""
    texts = Utterances(analyse_corpus([text], lang), lang)
    tokens, (found,), reviews = texts.corpus.tokens(0), texts.remarks, model.languages.get(lang)
    is_short = len(tokens) <= _ONE_LINE
    classifier = reviews.classifier if reviews else None
    probability = float(model.one_liners.probabilities(texts, classifier, encode if is_short else None)[0])
    # With no word to go on, stray letters and the corpus's bias would decide.
    if not found.remarks and not any(map(str.isalpha, text)):
        probability = 0.5
    offsets = letter_offsets(tokens)
    last = found.turn if found.turn and is_short else len(tokens)
    turn = passage(text, offsets[last], offsets[-1]).lstrip(" ,、")
    polarity = Polarity(int(polarities_of(probability)))
    return Verdict(
        probability, polarity, _clues(text, offsets, found), turn if any(map(str.isalpha, turn)) else ""
    )


def _clues(text: str, offsets: list[int], found: Remarks) -> list[Clue]:
    """A hope that is spoken of as past was let down, and so counts for the other side."""
    strongest = sorted(found.remarks, key=lambda remark: (remark.conceded, -abs(remark.weight)))
    weighed = [(remark.span, -remark.weight if remark.hoped else remark.weight) for remark in strongest]
    clues = [
        Clue(passage(text, offsets[first], offsets[end]), weight)
        for sign in (1, -1)
        for (first, end), weight in [entry for entry in weighed if sign * entry[1] > 0][:_MOST_CLUES]
    ]
    return list(dict.fromkeys(clues))


def opinion_phrases(text: str, lang: str, subject: str) -> list[str]:
    """A text's words of praise and blame on a subject, as it spells them; for "general", its strong ones."""
    tokens = analyse(text, lang)
    offsets, remarks = letter_offsets(tokens), read_remarks(tokens, lang).remarks
    own = (r for r in remarks if (abs(r.weight) == 1 if subject == GENERAL else r.subject == subject))
    return [passage(text, offsets[remark.span[0]], offsets[remark.span[1]]) for remark in own]


def points_made(text: str, lang: str) -> set[tuple[str, Polarity]]:
    """The subjects that the word lists find praised and blamed in a text. A translation must keep them."""
    found = read_remarks(analyse(text, lang), lang).remarks
    return {
        (remark.subject, Polarity.POSITIVE if remark.weight > 0 else Polarity.NEGATIVE) for remark in found
    }


def judge_by_paper(model: OpinionModel, text: str, lang: str) -> Verdict | None:
    """By the paper's topic model; None where too few of the language's reviews are rated."""
    reviews = model.languages.get(lang)
    if reviews is None or reviews.classifier is None:
        return None
    corpus, topics = analyse_corpus([text], lang), reviews.topics
    clues = sorted(dict.fromkeys(topics.clues(corpus)), key=lambda clue: -abs(clue.weight))
    knows_a_word = any(token.lemma.isalpha() and token.lemma in topics.numbers for token in corpus.types)
    probability = float(topics.probabilities(corpus)[0]) if knows_a_word else 0.5
    return Verdict(probability, Polarity(int(polarities_of(probability))), clues)


def language_of(model: OpinionModel, text: str) -> str:
    """ja, en or de. A few German words may have no article or umlaut to tell by, so its words have a say."""
    lang = detect_language(text)
    if lang != "en":
        return lang
    sample = text[:_LANGUAGE_SAMPLE]
    if not {"en", "de"} <= model.languages.keys():
        said = [Utterances(analyse_corpus([sample], code), code).remarks[0].remarks for code in ("en", "de")]
        return "de" if len(said[1]) > len(said[0]) else "en"
    words = [token.surface.lower() for token in analyse(sample, lang) if token.pos is not Pos.BREAK]
    english, german = (model.languages[code].shelf.index for code in ("en", "de"))
    known = [word for word in words if word.isalpha() and (word in english.numbers or word in german.numbers)]
    return "de" if sum(math.log(german.share(word) / english.share(word)) for word in known) > 1 else "en"
