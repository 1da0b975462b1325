"""Rebuilds the parser's model from the locale folders: `python -m bot.understand.training`."""

import hashlib
import json
from collections.abc import Iterator

from bot.core.locale import LANGUAGES, wording
from bot.library import codec
from bot.library.spellings import reading_of
from bot.understand import phrasings
from bot.understand.examples import Writer
from bot.understand.parser import MODEL_FILES, MODEL_NAME, Parser
from engines.intents import Cues, Example, fit
from engines.text.folding import name_key
from storage.models import Arrays

_FEWEST_USES, _MOST_USES = 4, 90  # of one phrasing, by its variety
_FEWEST_MESSAGES = 600  # of one intent in one language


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


def examples(known: Cues, seed: int = 0) -> Iterator[Example]:
    for lang in LANGUAGES:
        writer = Writer(lang, known, seed)
        for intent, lines in writer.grammar.intents.items():
            uses = [min(_FEWEST_USES + 3 * writer.grammar.variety(line), _MOST_USES) for line in lines]
            scale = max(1, _FEWEST_MESSAGES / sum(uses))
            for line, times in zip(lines, uses, strict=True):
                yield from filter(None, (writer.example(intent, line) for _ in range(round(times * scale))))


def rebuild() -> None:
    known, arrays = cues(), Arrays()
    structure = codec.encode(Parser(known, fit(examples(known))), arrays)
    MODEL_FILES.write(MODEL_NAME, {"source": source_digest()}, structure, arrays, compressed=True)


if __name__ == "__main__":
    rebuild()
