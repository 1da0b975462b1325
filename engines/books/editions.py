"""Which books tell the same tale."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz
from scipy.sparse import csr_array

from engines.books.model import Book
from engines.books.sparse import row_of, stack, strongest, unit_rows
from engines.text.script import fold_kana

# Cosines of two books' words. The more the catalogue suggests one tale, the less the words must.
SAME_TEXT, _RETOLD, _SUSPECTED = 0.65, 0.42, 0.28
_LIKE_TITLE = 60
_KEY_WORDS, _KEY_OVERLAP = 24, 0.2
_BLOCK = 500


def is_same_tale(first: Book, second: Book, cosine: float) -> bool:
    if cosine >= SAME_TEXT:
        return True
    same_author = not set(first.authors).isdisjoint(second.authors)
    if same_author and cosine >= _RETOLD:
        return True
    like_title = (
        fuzz.ratio(fold_kana(first.title.casefold()), fold_kana(second.title.casefold())) >= _LIKE_TITLE
    )
    return cosine >= _SUSPECTED and (like_title or (same_author and first.translators != second.translators))


def find_editions(books: Sequence[Book], signatures: csr_array) -> csr_array:
    """Only pairs that share their most telling words are compared in full."""
    count, width = signatures.shape
    keys = unit_rows(stack([strongest(row_of(signatures, row), _KEY_WORDS) for row in range(count)], width))
    by_word = keys.T.tocsr()
    pairs = []
    for start in range(0, count, _BLOCK):
        overlap = (keys[start : start + _BLOCK] @ by_word).tocoo()
        close = (overlap.data >= _KEY_OVERLAP) & (overlap.row + start < overlap.col)
        firsts, seconds = overlap.row[close] + start, overlap.col[close]
        cosines = (signatures[firsts] * signatures[seconds]).sum(axis=1)
        for first, second, cosine in zip(firsts, seconds, cosines, strict=True):
            if cosine >= _SUSPECTED and is_same_tale(books[first], books[second], cosine):
                pairs += [(first, second), (second, first)]
    rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), np.float32), (rows, columns)), shape=(count, count))
