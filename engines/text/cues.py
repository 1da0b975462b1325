"""Finding listed words and short phrases in one text."""

from collections.abc import Iterable, Sequence

from engines.text.tokens import Pos, Token


class CueFinder:
    """English cues match whole words, as written or as lemmas. Japanese ones match as they are spelt."""

    def __init__(self, tokens: Sequence[Token], lang: str) -> None:
        self._space = "" if lang == "ja" else " "
        words = tokens if lang == "ja" else [token for token in tokens if token.pos is not Pos.SYMBOL]
        readings = [[token.surface.lower() for token in words]]
        if lang != "ja":
            readings.append([token.lemma for token in words])
        self._readings = [self._space.join(["", *reading, ""]) for reading in readings]

    def count(self, cues: Iterable[str]) -> dict[str, int]:
        """The uses of each of these that the text has."""
        found = {}
        for cue in cues:
            spaced = f"{self._space}{cue.lower().replace('-', self._space)}{self._space}"
            if uses := max([reading.count(spaced) for reading in self._readings]):
                found[cue] = uses
        return found
