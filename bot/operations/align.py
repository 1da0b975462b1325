"""Growing the parallel corpus from two versions of one document."""

import functools
from dataclasses import dataclass
from pathlib import Path

from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.translation import ENGINE, by_languages
from engines.text.script import detect_language
from engines.translation import (
    Translator,
    word_translations,
)
from engines.translation.dictionary import build_dictionary
from engines.translation.sentence_pairing import Version, pair_sentences
from engines.translation.writing import document_sentences, join_sentences
from storage.readers.attachments import read_attachment

MOST_SENTENCES = 6000  # time and memory grow with the product of the two counts
LARGEST_FILE = 4_000_000
TRANSLATIONS_TRIED = 5


@dataclass(frozen=True)
class Aligned:
    langs: tuple[str, str]
    pairs: list[tuple[str, str]]
    doubtful: int  # pairs left out for sharing too few words
    sentences: tuple[int, int]

    def as_tsv(self) -> str:
        """Cells hold no tab or line break, so none is quoted."""
        return "".join("\t".join(map(_cell, row)) + "\n" for row in (self.langs, *self.pairs))


def _cell(text: str) -> str:
    # The space keeps a spreadsheet from running a formula; importing strips it again.
    return f" {text}" if text.startswith(("=", "+", "-", "@", '"')) else text


def align_files(
    library: Library, paths: tuple[Path, Path], langs: tuple[str, str] | None = None, keep_all: bool = False
) -> Aligned:
    texts = [_read(path) for path in paths]
    left, right = langs or (detect_language(texts[0]), detect_language(texts[1]))
    if left == right:
        raise OperatorError(
            f"Both files seem to be in one language ({left}). Name theirs, as in --lang de-en."
        )
    sentences = [_sentences(*version) for version in zip(paths, texts, (left, right), strict=True)]
    beads = pair_sentences(*_versions(library, sentences, left, right))
    pairs = [
        (
            join_sentences([sentences[0][place] for place in bead.left], left),
            join_sentences([sentences[1][place] for place in bead.right], right),
        )
        for bead in beads
        if keep_all or bead.trusted
    ]
    if not pairs:
        raise OperatorError(
            "No two sentences share enough words. If the files are versions of one document, import a "
            "larger dictionary, or keep doubtful pairs with --all."
        )
    return Aligned((left, right), pairs, len(beads) - len(pairs), (len(sentences[0]), len(sentences[1])))


def _read(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise OperatorError(f"{path} is over {LARGEST_FILE:,} bytes. Align it a chapter at a time.")
    return read_attachment(path.name, path.read_bytes())


def _sentences(path: Path, text: str, lang: str) -> list[str]:
    sentences = document_sentences(text, lang)
    if not 0 < len(sentences) <= MOST_SENTENCES:
        raise OperatorError(f"{path} has {len(sentences):,} sentences; I can align 1 to {MOST_SENTENCES:,}.")
    return sentences


def _versions(library: Library, sentences: list[list[str]], left: str, right: str) -> list[Version]:
    """Words are looked up in the catalogue's dictionary, which needs no training, and in the model if any."""
    translator = library.model_or_none(ENGINE) or Translator([])
    stored = by_languages(library.catalogue, "dictionary")
    entries = stored[left, right] + [(second, first) for first, second in stored[right, left]]
    if not entries and not translator.can_translate(left, right):
        raise OperatorError(
            f"There is no {left}-{right} dictionary. Run `meguri import dictionary FILE`, or "
            "`meguri train translation` if you have imported sentence pairs."
        )
    dictionaries = {
        left: build_dictionary(entries),
        right: build_dictionary(entry[::-1] for entry in entries),
    }

    def translations(source: str, target: str, word: str) -> list[str]:
        learned = word_translations(translator, word, source, target, TRANSLATIONS_TRIED)
        return dictionaries[source].glosses(word) + learned

    return [
        Version(sentences[0], left, functools.partial(translations, left, right)),
        Version(sentences[1], right, functools.partial(translations, right, left)),
    ]
