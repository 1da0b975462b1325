"""A story in a few of its own sentences."""

import math
import re
from collections import Counter

import numpy as np

from engines.books.lexicon import LANGUAGES, pattern
from engines.books.notes import cue_weights, sentences_of
from engines.text.analyser import analyse
from engines.text.script import sample_across
from engines.text.tokens import Pos

_READ = 2000  # characters, from all through the text, in which its key words are counted
_KEY_WORDS = 12
_IN_THE_TITLE = 12  # uses
_SHORTEST = {"ja": 12, "en": 25}  # characters of a sentence that says something by itself
_REPEATED = 0.7  # what a key word keeps of its weight for each chosen sentence that has it
_FIRST = 3.0  # times the worth of the opening sentence
_TURN = 1.8  # and of one that moves the plot on
_GRAVE = 2.0  # what one gains by a sure cue of a death, violence or a fright
_ENDING = 2  # sentences
_SPEECH = re.compile('「[^「」]{0,600}」|“[^“”]{0,600}”|"[^"\n]{0,600}"')
_NARRATION = re.compile(r"(?!と(?![こうきて])|[a-z っ、,]).*[。.!！]")  # not the tail of a speech


def synopsis(title: str, text: str, lang: str, count: int) -> list[str]:
    """From each of `count` parts of the narration, the sentence richest in key words not yet used.

    The closing words follow, as one more.
    """
    shortest = _SHORTEST.get(lang, _SHORTEST["en"])
    whole = sentences_of(text)
    if len(whole) <= count + _ENDING:
        return whole
    unspoken = sentences_of(_SPEECH.sub("\n\n\n", text))
    narration = [
        sentence
        for sentence in unspoken
        if len(sentence) >= shortest and _NARRATION.fullmatch(sentence) and sentence not in whole[-_ENDING:]
    ]
    sentences = narration if len(narration) >= count else whole[:-_ENDING]
    tokens = analyse(f"{title}\n" * _IN_THE_TITLE + sample_across(text, _READ), lang)
    nouns = (token for token in tokens if token.is_content and token.pos in (Pos.NOUN, Pos.PROPER))
    words, uses = zip(
        ("\n", 0), *Counter(noun.surface.lower() for noun in nouns).most_common(_KEY_WORDS), strict=True
    )
    weights, lines = np.sqrt(uses), [*map(str.lower, sentences)]
    has_word = np.array([[word in line for word in words] for line in lines])
    gains = np.array([1 / math.sqrt(max(len(line), 3 * shortest)) for line in lines])
    if lang in LANGUAGES:
        gains[[bool(pattern(lang, "turn").search(line)) for line in lines]] *= _TURN
        gains *= 1 + _GRAVE * cue_weights(sentences, lang).max(axis=1)
    gains[0] *= _FIRST
    chosen = []
    for part in np.array_split(np.arange(len(lines)), count):
        best = part[((1 + has_word[part] @ weights) * gains[part]).argmax()]
        weights[has_word[best]] *= _REPEATED
        chosen.append(sentences[best])
    return [*chosen, ("" if lang == "ja" else " ").join(whole[-_ENDING:])]
