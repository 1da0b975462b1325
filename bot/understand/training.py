"""Rebuilds the parser's model from the locale files: `python -m bot.understand.training`."""

import hashlib
import json
from collections.abc import Iterator

from bot.core.locale import LANGUAGES, wording
from bot.library import codec
from bot.understand.examples import Writer, phrasings
from bot.understand.parser import MODEL_FILES, MODEL_NAME, UNKNOWN
from engines.intents.features import Cues, features_of
from engines.intents.fit import Example, fit
from engines.intents.units import split_units
from engines.text.analyser import analyse
from engines.text.folding import name_key
from engines.text.script import has_japanese
from storage.models import Arrays

_MESSAGES_A_PHRASING = 70
_EPOCHS = 3


def source_digest() -> str:
    """Changes with anything in the locale files that the model learns from."""
    learnt = [
        sorted(
            (key, value) for key, value in wording(lang).items() if key.startswith(("cues.", "understand."))
        )
        for lang in LANGUAGES
    ]
    return hashlib.sha256(json.dumps([learnt, sorted(phrasings())]).encode()).hexdigest()


def _cues() -> Cues:
    labels: dict[str, set[str]] = {}
    for lang in LANGUAGES:
        for key, words in wording(lang).items():
            for word in words.split() if key.startswith("cues.") else ():
                reading = (
                    "".join(token.reading for token in analyse(word, "ja")) if has_japanese(word) else ""
                )
                for spelling in (word, reading) if len(reading.strip()) > 2 else (word,):
                    labels.setdefault(name_key(spelling), set()).add(key.removeprefix("cues."))
    return Cues({cue: sorted(found) for cue, found in sorted(labels.items())})


def _examples(cues: Cues) -> Iterator[Example]:
    writer = Writer(seed=0)
    for lang, intent, templates in sorted(phrasings()):
        for template in templates * _MESSAGES_A_PHRASING:
            pieces = writer.message(lang, template)
            units = split_units("".join(piece.text for piece in pieces))
            spans, offset = [], 0
            for piece in pieces:
                start, offset = offset, offset + len(piece.text)
                within = [
                    place for place, unit in enumerate(units) if start <= unit.start and unit.end <= offset
                ]
                if within and (piece.slot or piece.known_as):
                    spans.append((piece, within[0], within[-1] + 1))
            slots = {piece.slot: (start, end) for piece, start, end in spans if piece.slot}
            # A filler can fuse with its neighbour into one word, and then teaches nothing.
            if units and len(slots) == sum(bool(piece.slot) for piece in pieces):
                yield Example(
                    features_of(units, cues.marks(units), writer.marks(units, spans)), intent, slots
                )


def rebuild() -> None:
    cues, arrays = _cues(), Arrays()
    structure = codec.encode((cues, fit(_examples(cues), UNKNOWN, _EPOCHS)), arrays)
    MODEL_FILES.write(MODEL_NAME, {"source": source_digest()}, structure, arrays, compressed=True)


if __name__ == "__main__":
    rebuild()
