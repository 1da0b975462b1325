"""The ids that works come with, however they are typed."""

import re
import unicodedata

_ISBN_LABEL = re.compile(r"isbn(?:[- ]?1[03](?=[: ]))?:?", re.IGNORECASE)
_ISBN_SHAPE = re.compile(r"(?:97[89])?\d{9}[\dX]")
_SEPARATORS = re.compile(r"[\s,.\-‐‑–—−ー]")
_TELLING_LENGTH = 7
_LONGEST_ISBN = 40  # with its label and hyphens


def is_telling(external_id: str | None) -> bool:
    """Many files count from 1 or from p001, but n1234ab names one novel anywhere."""
    return len(external_id or "") >= _TELLING_LENGTH


def isbn_digits(typed: str) -> str:
    """The bare digits of what has an ISBN's shape, whether or not its check digit is right. Else empty."""
    if not 10 <= len(typed) <= _LONGEST_ISBN:
        return ""
    digits = _SEPARATORS.sub("", _ISBN_LABEL.sub("", unicodedata.normalize("NFKC", typed))).upper()
    return digits if _ISBN_SHAPE.fullmatch(digits) else ""


def isbn13(typed: str) -> str:
    """Thirteen digits for any way of writing one ISBN, and empty for anything else."""
    if not (digits := isbn_digits(typed)):
        return ""
    from stdnum import isbn

    return str(isbn.to_isbn13(digits)) if isbn.is_valid(digits) else ""
