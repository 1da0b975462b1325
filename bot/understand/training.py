"""Rebuilds the parser's model from the locale folders: `python -m bot.understand.training`."""

import hashlib
import json
import math
from collections.abc import Iterator

from bot.core.locale import LANGUAGES, wording
from bot.core.query import UNKNOWN
from bot.core.settings import DEFAULT_ENCODER
from bot.library import codec
from bot.library.encoder import load_encoder
from bot.library.spellings import reading_of
from bot.understand import phrasings
from bot.understand.examples import Writer
from bot.understand.parser import MODEL_FILES, MODEL_NAME, Parser, gist
from bot.understand.phrasings import Choice
from engines.encoder import Encoder
from engines.intents import Cues, Example, Meanings, fit, fit_meanings
from engines.text.folding import name_key
from storage.models import Arrays

_FEWEST_USES, _MOST_USES = 8, 70  # of one phrasing, by its variety
_MESSAGES_A_GIST = 12  # the encoder is slow, and needs fewer
_FEWEST_MESSAGES = 450  # of one intent in one language


def source_digest() -> str:
    """Changes with the phrasings and the cues."""
    texts = [file.read_text("utf-8") for lang in LANGUAGES for file in phrasings.files(lang)]
    return hashlib.sha256(json.dumps([texts, list(_cue_words())]).encode()).hexdigest()


def _cue_words() -> Iterator[tuple[str, str]]:
    for lang in LANGUAGES:
        for key, words in wording(lang).items():
            if key.startswith("cues."):
                yield from ((word, key.removeprefix("cues.")) for word in words.split())


def cues() -> Cues:
    labels: dict[str, set[str]] = {}
    for word, label in _cue_words():
        reading = reading_of(word)
        for spelling in (word, reading) if len(reading.strip()) > 2 else (word,):
            labels.setdefault(name_key(spelling), set()).add(label)
    return Cues({cue: sorted(found) for cue, found in sorted(labels.items())})


def _lessons(known: Cues) -> Iterator[tuple[Writer, str, Choice, int]]:
    """Each phrasing with its writer and intent, and how many messages are made of it."""
    for lang in LANGUAGES:
        writer = Writer(lang, known, seed=0)
        for intent, lines in writer.grammar.intents.items():
            fewest = _FEWEST_USES // 2 if intent == UNKNOWN else _FEWEST_USES
            uses = [min(fewest + 2 * writer.grammar.variety(line), _MOST_USES) for line in lines]
            scale = max(1, _FEWEST_MESSAGES / sum(uses))
            for line, times in zip(lines, uses, strict=True):
                yield writer, intent, line, round(times * scale)


def _examples(known: Cues) -> Iterator[Example]:
    for writer, intent, line, times in _lessons(known):
        yield from filter(None, (writer.example(intent, line) for _ in range(times)))


def _meanings(known: Cues, encoder: Encoder) -> Meanings:
    gists, intents = [], []
    for writer, intent, line, times in _lessons(known):
        for _ in range(math.ceil(times / _MESSAGES_A_GIST)):
            gists.append(gist((piece.text, piece.slot) for piece in writer.pieces(intent, line)))
            intents.append(intent)
    return fit_meanings(encoder.encode(gists), intents)


def rebuild() -> None:
    known, arrays = cues(), Arrays()
    encoder = load_encoder(DEFAULT_ENCODER, download=True)
    assert encoder is not None
    parser = Parser(known, fit(_examples(known)), _meanings(known, encoder), encoder.fingerprint)
    structure = codec.encode(parser, arrays)
    MODEL_FILES.write(MODEL_NAME, {"source": source_digest()}, structure, arrays, compressed=True)


if __name__ == "__main__":
    rebuild()
