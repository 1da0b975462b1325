"""Rebuilds the parser's model from the locale folders: `python -m bot.understand.training`."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator

import simplemma
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from bot.core.locale import LANGUAGES, wording
from bot.core.settings import DEFAULT_ENCODER
from bot.library import codec
from bot.library.encoder import load_encoder
from bot.library.spellings import reading_of
from bot.understand import phrasings
from bot.understand.examples import Writer
from bot.understand.parser import MODEL_FILES, MODEL_NAME, Parser
from engines.encoder import Encoder
from engines.intents import Cues, Example, Lexicon, fit
from engines.text.analyser import analyse
from engines.text.folding import name_key
from storage.models import Arrays

_FEWEST_USES, _MOST_USES = 7, 60  # of one phrasing, by its variety
_FEWEST_MESSAGES = 350  # of one intent in one language
_VECTOR_WIDTH = 48
_JAPANESE_WORD = re.compile("[ぁ-ー㐀-鿿々]+")
_SHORT_WORD = re.compile("[a-z]{3,8}")


def source_digest() -> str:
    """Changes with the phrasings and the cues."""
    return hashlib.sha256(json.dumps([_phrasings(), list(_cue_words())]).encode()).hexdigest()


def _phrasings() -> str:
    return "\n".join(file.read_text("utf-8") for lang in LANGUAGES for file in phrasings.files(lang))


def _cue_words() -> Iterator[tuple[str, str]]:
    for lang in LANGUAGES:
        for key, words in wording(lang).items():
            if key.startswith("cues."):
                yield from ((word, key.removeprefix("cues.")) for word in words.split())


def _cues() -> Cues:
    labels: dict[str, set[str]] = {}
    for word, label in _cue_words():
        reading = reading_of(word)
        for spelling in (word, reading) if len(reading.strip()) > 2 else (word,):
            labels.setdefault(name_key(spelling), set()).add(label)
    return Cues({cue: sorted(found) for cue, found in sorted(labels.items())})


def _vocabulary(encoder: Encoder) -> list[str]:
    """The phrasings' words, those that the encoder reads whole, and short English words that inflect."""
    pieces, written = encoder.pieces(), _phrasings()
    english = re.findall("[a-z]{2,}", written.lower())
    whole = (piece[1:] for piece in pieces if re.fullmatch("▁[a-z]{2,}", piece))
    english += (word for word in whole if simplemma.is_known(word, "en"))
    forms = Counter(DefaultDictionaryFactory().get_dictionary("en").values())
    english += (word for word, count in forms.items() if count > 1 and _SHORT_WORD.fullmatch(word))
    # Shift JIS lacks the characters that only Chinese has.
    in_jis = (piece for piece in pieces if piece.encode("shift_jis", "ignore").decode("shift_jis") == piece)
    tokens = analyse("\n".join([written, *filter(_JAPANESE_WORD.fullmatch, in_jis)]), "ja")
    return sorted({*english, *(token.lemma for token in tokens if _JAPANESE_WORD.fullmatch(token.lemma))})


def _examples(cues: Cues, lexicon: Lexicon) -> Iterator[Example]:
    for lang in LANGUAGES:
        writer = Writer(lang, cues, lexicon)
        for intent, lines in writer.grammar.intents.items():
            uses = [min(_FEWEST_USES + 2 * writer.grammar.variety(line), _MOST_USES) for line in lines]
            scale = max(1, _FEWEST_MESSAGES / sum(uses))
            for line, times in zip(lines, uses, strict=True):
                yield from filter(None, (writer.example(intent, line) for _ in range(round(times * scale))))


def rebuild() -> None:
    encoder = load_encoder(DEFAULT_ENCODER, download=True)
    assert encoder is not None
    words, cues, arrays = _vocabulary(encoder), _cues(), Arrays()
    lexicon = Lexicon.of(words, encoder.encode(words), _VECTOR_WIDTH)
    structure = codec.encode(Parser(cues, lexicon, fit(_examples(cues, lexicon))), arrays)
    MODEL_FILES.write(MODEL_NAME, {"source": source_digest()}, structure, arrays, compressed=True)


if __name__ == "__main__":
    rebuild()
