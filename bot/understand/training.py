"""Rebuilds the parser's model from the locale files: `python -m bot.understand.training`."""

import hashlib
import json
from collections.abc import Iterator

from bot.core.locale import LANGUAGES, wording
from bot.library import codec
from bot.library.spellings import reading_of
from bot.understand.examples import Writer, corpus, phrasings
from bot.understand.parser import MODEL_FILES, MODEL_NAME, UNKNOWN
from engines.intents.features import Cues, features_of
from engines.intents.fit import Example, fit
from engines.intents.units import split_units
from engines.text.folding import name_key
from storage.models import Arrays

_MESSAGES_A_PHRASING = 110
_MESSAGES_A_SENTENCE = 22
_STRAY_SENTENCES = 6000
_EPOCHS = 2
_REPLIES = ("yes", "more", "pick", "alike")


def source_digest() -> str:
    """Changes with anything in the locale files or the corpus that the model learns from."""
    learnt = [
        sorted(
            (key, value) for key, value in wording(lang).items() if key.startswith(("cues.", "understand."))
        )
        for lang in LANGUAGES
    ]
    return hashlib.sha256(json.dumps([learnt, sorted(phrasings()), list(corpus())]).encode()).hexdigest()


def _cues() -> Cues:
    labels: dict[str, set[str]] = {}
    for lang in LANGUAGES:
        for key, words in wording(lang).items():
            for word in words.split() if key.startswith("cues.") else ():
                reading = reading_of(word)
                for spelling in (word, reading) if len(reading.strip()) > 2 else (word,):
                    labels.setdefault(name_key(spelling), set()).add(key.removeprefix("cues."))
    return Cues({cue: sorted(found) for cue, found in sorted(labels.items())})


def _templates() -> Iterator[tuple[str, str, str]]:
    stray = [(lang, UNKNOWN, ["{chatter}", "{decoy}", "{decoy}"]) for lang in LANGUAGES]
    # "Yes" and "more" have a phrasing or two each, against thousands of other short remarks.
    replies = [group for group in phrasings() if group[1] in _REPLIES]
    sources = (
        (sorted(replies), 3 * _MESSAGES_A_PHRASING),
        (sorted(phrasings()), _MESSAGES_A_PHRASING),
        (corpus(), _MESSAGES_A_SENTENCE),
        (stray, _STRAY_SENTENCES // 3),
    )
    for groups, times in sources:
        for lang, intent, templates in groups:
            yield from ((lang, intent, template) for template in templates * times)


def _examples(cues: Cues) -> Iterator[Example]:
    writer = Writer(seed=0)
    for lang, intent, template in _templates():
        pieces = writer.message(lang, template)
        units = split_units("".join(piece.text for piece in pieces))
        spans, offset = [], 0
        for piece in pieces:
            start, offset = offset, offset + len(piece.text)
            within = [place for place, unit in enumerate(units) if start <= unit.start and unit.end <= offset]
            if within and (piece.slot or piece.known_as):
                spans.append((piece, within[0], within[-1] + 1))
        slots = {piece.slot: (start, end) for piece, start, end in spans if piece.slot}
        # A filler can fuse with its neighbour into one word, and then teaches nothing.
        if units and len(slots) == sum(bool(piece.slot) for piece in pieces):
            yield Example(features_of(units, cues.marks(units), writer.marks(units, spans)), intent, slots)


def rebuild() -> None:
    cues, arrays = _cues(), Arrays()
    structure = codec.encode((cues, fit(_examples(cues), UNKNOWN, _EPOCHS)), arrays)
    MODEL_FILES.write(MODEL_NAME, {"source": source_digest()}, structure, arrays, compressed=True)


if __name__ == "__main__":
    rebuild()
