"""Text to the numbers of its word pieces.

A multilingual unigram tokenizer takes 280 MB and half a second to load. Only the pieces that occur in a text
can take part in splitting it, so they are looked up in a mapped table and make a small tokenizer on the spot.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

_RULES = "tokenizer.json"
_PIECES = "pieces.npy"
_ENTRIES = "entries.npy"
_UNKNOWN = "<unk>"


def write_pieces(rules: dict[str, Any], folder: Path) -> None:
    """Store the parsed `tokenizer.json`, with a unigram vocabulary moved into a sorted table."""
    rules = rules | {"padding": None, "truncation": None, "post_processor": None, "added_tokens": []}
    model = rules["model"]
    if model["type"] == "Unigram":
        vocabulary = model["vocab"]
        rows = sorted((piece, score, number) for number, (piece, score) in enumerate(vocabulary))
        np.save(folder / _PIECES, np.array([row[0] for row in rows]))
        np.save(folder / _ENTRIES, np.array([row[1:] for row in rows], "f8, i4"))
        # What an unknown character costs follows from the lowest score.
        unknown = [_UNKNOWN, min(score for _, score in vocabulary)]
        rules["model"] = model | {"vocab": [unknown], "unk_id": 0}
    (folder / _RULES).write_text(json.dumps(rules), "utf-8")


class Splitter:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        rules = (folder / _RULES).read_text("utf-8")
        self._tokenizer = Tokenizer.from_str(rules)
        self._model = json.loads(rules)["model"]
        if self._model["type"] == "Unigram":
            self._pieces = np.load(folder / _PIECES, mmap_mode="r")
            self._entries = np.load(folder / _ENTRIES, mmap_mode="r")

    def split(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's piece numbers, without the marks of its start and end."""
        tokenizer = self._tokenizer
        if self._model["type"] != "Unigram":
            return [tokenizer.encode(text).ids for text in texts]
        normalised = map(tokenizer.normalizer.normalize_str, texts)
        worded = [[word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)] for text in normalised]
        pieces = self._split_words({word for words in worded for word in words})
        return [[number for word in words for number in pieces[word]] for words in worded]

    def pieces(self) -> list[str]:
        return list(self._pieces.tolist())

    def _split_words(self, words: set[str]) -> dict[str, list[int]]:
        from tokenizers.models import Unigram

        longest = self._pieces.itemsize // 4
        parts = {
            word[start:end]
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + longest, len(word)) + 1)
        }
        found = self._rows([_UNKNOWN]) + self._rows(parts - {_UNKNOWN})
        scored = [tuple(self._model["vocab"][0]), *((piece, score) for piece, score, _ in found[1:])]
        model = Unigram(scored, 0, False)
        return {word: [found[token.id][2] for token in model.tokenize(word)] for word in words}

    def _rows(self, pieces: Iterable[str]) -> list[tuple[str, float, int]]:
        known = self._pieces
        wanted = np.array(sorted(pieces), known.dtype)
        places = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
        places = places[known[places] == wanted]
        entries = zip(known[places].tolist(), self._entries[places].tolist(), strict=True)
        return [(piece, score, number) for piece, (score, number) in entries]
