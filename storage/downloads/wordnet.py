"""Japanese WordNet's nouns under Princeton WordNet 3.0's classes, from the Open Multilingual Wordnet."""

import lzma
import tarfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from storage.downloads import Records, Selection
from storage.downloads.client import Downloader
from storage.errors import UnreadableFile
from storage.readers.files import MAX_FILE_BYTES
from storage.readers.records import Record

RELEASE = "https://github.com/omwn/omw-data/releases/download/v1.4"
_BROADER = ("hypernym", "instance_hypernym")


def fetch(downloader: Downloader, selection: Selection) -> Records:
    japanese, english = (
        downloader.get(f"{RELEASE}/omw-{lang}-1.4.tar.xz", label=f"omw-{lang}") for lang in ("ja", "en")
    )
    return {"thesaurus": _thesaurus(japanese, english)}


def _thesaurus(japanese: Path, english: Path) -> Iterator[Record]:
    """Only the classes at or above a Japanese word."""
    classes = _classes(english)
    written = {""}
    for element in _elements(japanese):
        for word, _, name in _noun_senses(element):
            if name in classes:
                yield Record(word, {"word": word, "class": name})
            while name in classes and name not in written:
                written.add(name)
                parent, label = classes[name]
                yield Record(name, {"class": name, "parent": parent, "label": label})
                name = parent


def _classes(path: Path) -> dict[str, tuple[str, str]]:
    """Each class's first parent and its first word. The format puts every word before the first class."""
    words: dict[str, str] = {}  # by sense, and by class
    classes = {}
    for element in _elements(path):
        for word, sense, name in _noun_senses(element):
            words[sense] = word
            words.setdefault(name, word)
        if element.tag == "Synset" and (name := _class_name(element.get("id", ""))).endswith("-n"):
            above = [
                r.get("target", "") for r in element.iter("SynsetRelation") if r.get("relType") in _BROADER
            ]
            label = words.get(element.get("members", "").partition(" ")[0]) or words.get(name, name)
            classes[name] = (_class_name(above[0]) if above else "", label)
    return classes


def _class_name(synset: str) -> str:
    """`omw-ja-00001740-n` and `omw-en-00001740-n` are one class."""
    return "-".join(synset.split("-")[-2:])


def _noun_senses(element: ElementTree.Element) -> Iterator[tuple[str, str, str]]:
    lemma = element.find("Lemma")
    if lemma is not None and lemma.get("partOfSpeech") == "n":
        for sense in element.iter("Sense"):
            yield lemma.get("writtenForm", ""), sense.get("id", ""), _class_name(sense.get("synset", ""))


def _elements(path: Path) -> Iterator[ElementTree.Element]:
    """The entries and synsets of the WN-LMF file in a package."""
    try:
        with tarfile.open(path, "r|xz") as package:
            for member in package:
                if member.size > MAX_FILE_BYTES:
                    raise UnreadableFile(f"{path}: {member.name} is over the limit.")
                if member.name.endswith(".xml") and (file := package.extractfile(member)):
                    for _, element in ElementTree.iterparse(file):
                        if element.tag in ("LexicalEntry", "Synset"):
                            yield element
                            element.clear()
    except (tarfile.TarError, lzma.LZMAError, EOFError, ElementTree.ParseError) as error:
        raise UnreadableFile(f"{path}: not a WordNet package ({error}).") from error
