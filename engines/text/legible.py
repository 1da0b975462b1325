"""Japanese respelt as it is written today for adults, which is all that a sentence encoder reads."""

import re

from engines.text.analyser import analyse
from engines.text.script import has_japanese
from engines.text.tokens import Token


def legible(text: str) -> str:
    """`ねこが ねています` becomes `猫が寝ています`, and `戀を思ふ` `恋を思う`. Other languages stay."""
    if not has_japanese(text):
        return text
    spelt = " ".join(map(respelt, analyse(text, "ja")))
    return re.sub(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ", "", spelt).strip()


def respelt(token: Token) -> str:
    """The token's inflected form on the stem of its lemma."""
    if not token.is_content or token.base == token.lemma:
        return token.surface
    if token.surface == token.base:
        return token.lemma
    ending = max(
        size
        for size in range(len(token.base) + 1)
        if token.lemma.endswith(token.base[len(token.base) - size :])
    )
    stem = token.base[: len(token.base) - ending]
    if ending and token.surface.startswith(stem):
        return token.lemma[:-ending] + token.surface[len(stem) :]
    return token.lemma
