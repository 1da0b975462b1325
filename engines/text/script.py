"""What can be told from characters alone: language, folded spellings, stanzas."""

import re
import unicodedata

from engines.text.wordlists import FUNCTION_WORDS, PRONOUNS

_HIRAGANA = {code: code - 0x60 for code in (*range(ord("ァ"), ord("ヶ") + 1), ord("ヽ"), ord("ヾ"))}
_INVISIBLE = re.compile("[\x00\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff\ud800-\udfff]")
_CONTROL = re.compile("[\x01-\x09\x0b-\x1f\x7f\x85\u2028\u2029]")
_JAPANESE = re.compile("[ぁ-ヿ㐀-鿿ｦ-ﾟ]")
_LATIN_WORD = re.compile("[a-zäöüß]+")
_ENGLISH = FUNCTION_WORDS["en"] | PRONOUNS["en"]
_GERMAN = FUNCTION_WORDS["de"] | PRONOUNS["de"] | {"danke", "bitte", "guten", "gute", "gutes", "schlecht"}
_LANGUAGE_SAMPLE = 600


def normalise(text: str) -> str:
    """One width for every character and no control characters; lines stay where they were."""
    return "\n".join(normalised_lines(text))


def normalised_lines(text: str) -> list[str]:
    # Line by line, since most lines pass Unicode's quick check and a whole text seldom does.
    lines = _CONTROL.sub(" ", _INVISIBLE.sub("", text)).split("\n")
    return [unicodedata.normalize("NFKC", line) for line in lines]


def fold_kana(text: str) -> str:
    return text.translate(_HIRAGANA)


def has_japanese(text: str) -> bool:
    return _JAPANESE.search(text) is not None


def detect_language(text: str) -> str:
    """`ja`, `de` or `en`; English where nothing tells them apart."""
    sample = normalise(sample_across(text, _LANGUAGE_SAMPLE, pieces=3)).lower()
    words = _LATIN_WORD.findall(sample)
    if len(_JAPANESE.findall(sample)) > len(words) * 0.8:
        return "ja"
    german = sum(word in _GERMAN or not word.isascii() for word in words)
    return "de" if german > sum(word in _ENGLISH for word in words) else "en"


def split_stanzas(text: str) -> list[list[str]]:
    """The lines of each run that blank lines set apart."""
    stanzas: list[list[str]] = [[]]
    for line in text.split("\n"):
        if line.strip():
            stanzas[-1].append(line.strip())
        elif stanzas[-1]:
            stanzas.append([])
    return [stanza for stanza in stanzas if stanza]


def sample_across(text: str, size: int, pieces: int = 20) -> str:
    """About `size` characters, in even pieces from the start of the text to its end."""
    if len(text) <= size:
        return text
    width = size // pieces
    stride = (len(text) - width) // (pieces - 1)
    return "\n".join(text[piece * stride : piece * stride + width] for piece in range(pieces))
