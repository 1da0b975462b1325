"""Looks up a word or short phrase without the decoder."""

import numpy as np

from engines.text.tokens import Pos, Token
from engines.translation.model import Direction
from engines.translation.ngrams import ROOT
from engines.translation.phrase_table import unpack
from engines.translation.source import glosses, is_literal, passed_through
from engines.translation.writing import NEGATIONS, read_words, write_words

ROWS_READ = 8
DICTIONARY_WEIGHT = 0.5
WELL_KNOWN = 15  # uses in the pairs
PARTNER_WEIGHT = 0.01


def term_scores(direction: Direction, words: list[Token]) -> dict[str, float]:
    """Translations with their strength; those that the pairs and the dictionary agree on gain from both."""
    if len(words) == 1 and (is_literal(words[0]) or words[0].pos is Pos.SYMBOL):
        return {words[0].surface: 1.0}
    scores = _from_table(direction, words)
    seen = (
        min(direction.source.vocabulary.counts[direction.source.vocabulary.find_all(words)]) if scores else 0
    )
    # The better the pairs know a word, the less a dictionary's rarer senses count.
    weight = DICTIONARY_WEIGHT * WELL_KNOWN / max(int(seen), WELL_KNOWN)
    for rank, gloss in enumerate(glosses(direction, words)):
        scores[gloss] = scores.get(gloss, 0) + weight / (rank + 1)
    if scores or len(words) > 1:
        return scores
    if partner := direction.way.partners[direction.source.vocabulary.find(words[0].surface)]:
        return {direction.target.vocabulary.words[partner]: PARTNER_WEIGHT}
    copy = passed_through(direction, words[0], 0)
    return {copy.words[0]: 1.0} if copy.understood else {}


def _from_table(direction: Direction, words: list[Token]) -> dict[str, float]:
    vocabulary, table = direction.source.vocabulary, direction.way.table
    node = ROOT
    for word in words:
        node = direction.source.word_lm.child(
            node, vocabulary.find(word.surface) or vocabulary.relative(word)
        )
        if node == ROOT:
            return {}
    rows = table.rows(np.array([node], np.int32))[0][:ROWS_READ]
    direct, inverse, lexical, _ = unpack(table.costs[rows]).T
    strengths = np.exp(0.7 * direct + 0.3 * inverse + 0.1 * lexical).tolist()
    has_content = any(word.is_content for word in words)
    scores: dict[str, float] = {}
    for ids, strength in zip(
        direction.target.word_lm.spell(table.targets[rows]).tolist(), strengths, strict=True
    ):
        text = write_words(
            [direction.target.vocabulary.words[i] for i in ids if i != ROOT], direction.target.lang
        )
        if term := headword(text, direction.target.lang) if has_content else text:
            scores[term] = scores.get(term, 0) + strength
    return scores


def headword(text: str, lang: str) -> str:
    """A phrase without the articles and particles around it, and without a Japanese or German ending."""
    words = read_words(text, lang)
    meaningful = [
        place
        for place, word in enumerate(words)
        if word.pos not in (Pos.FUNCTION, Pos.SYMBOL, Pos.PRONOUN) or word.detail.startswith(("接頭", "接尾"))
    ]
    if not meaningful:
        return ""
    negations = [place for place, word in enumerate(words) if word.lemma in NEGATIONS]
    *head, last = words[min(meaningful + negations) : max(meaningful + negations) + 1]
    inflected = (lang == "ja" and last.lemma not in NEGATIONS) or (
        lang == "de" and not head and last.surface.startswith(last.base)
    )
    return write_words([*(word.surface for word in head), last.base if inflected else last.surface], lang)
