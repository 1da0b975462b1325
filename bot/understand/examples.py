"""Turns the locale files' phrasings into messages with known answers, as untidy as members type them."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jaconv

from bot.core.locale import LANGUAGES, wording
from bot.library.names import Tier
from bot.library.spellings import reading_of
from bot.understand.fillers import TITLES, Fillers
from bot.understand.marks import label, theme_marks
from engines.intents.features import Mark
from engines.intents.units import WORDLIKE, Unit

_MACRO = re.compile(r"<(\w+)>")
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)(?::(\w+))?\}")
_QUOTES = {"ja": ("「」", "「」", "『』", "“”", '""', "【】"), "en": ('""', '""', "“”", "''", "「」", "『』")}
_HONORIFICS = {"ja": ("さん", "さん", "先生", "氏", "様", "くん"), "en": ("-san", "-sensei", " san")}
_UNSLOTTED = ("maker", "title", "chatter", "decoy")
_CORPUS = Path(__file__).parent / "corpus"


class Piece(NamedTuple):
    text: str
    slot: str = ""
    known_as: str = ""  # the mark that the catalogue would give it


def phrasings() -> Iterator[tuple[str, str, list[str]]]:
    """Each language's phrasings of each intent."""
    for lang in LANGUAGES:
        for key, templates in wording(lang).items():
            if key.endswith(".phrasings"):
                yield lang, key.split(".")[1], templates


def corpus() -> Iterator[tuple[str, str, list[str]]]:
    """Looser sentences, in files named after their language, under `[intent]` headings."""
    for file in sorted(_CORPUS.glob("*.txt")):
        sections = re.split(r"^\[(\w+)\]$", file.read_text("utf-8"), flags=re.MULTILINE)
        for intent, lines in zip(sections[1::2], sections[2::2], strict=True):
            yield file.name[:2], intent, [line.replace("\\n", "\n") for line in lines.splitlines() if line]


class Writer:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._fillers = {lang: Fillers(lang, self._chance) for lang in LANGUAGES}

    def message(self, lang: str, template: str) -> list[Piece]:
        chance = self._chance
        parts = _SLOT.split(self._expand(lang, template))
        in_kana = lang == "ja" and chance.random() < 0.1
        pieces = [Piece(self._untidy(parts[0], in_kana))]
        for slot, kind, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            pieces += [*self._filled(lang, slot, kind or slot, in_kana), Piece(self._untidy(after, in_kana))]
        if chance.random() < 0.15:
            pieces.insert(0, Piece(chance.choice(wording(lang)["understand.openers"])))
        ends_in_text = len(parts) > 1 and parts[-3] == "text" and not parts[-1]
        if chance.random() < 0.45 and not ends_in_text:
            pieces.append(Piece(chance.choice(wording(lang)["understand.closers"])))
        first = pieces[0].text
        return (
            [pieces[0]._replace(text=first[:1].upper() + first[1:]), *pieces[1:]]
            if chance.random() < 0.3
            else pieces
        )

    def marks(self, units: list[Unit], spans: list[tuple[Piece, int, int]]) -> list[Mark]:
        """The true names, among the accidental matches of a small catalogue or a huge one."""
        chance = self._chance
        marks = theme_marks(units)
        for piece, start, end in spans:
            lettered = [place for place in range(start, end) if units[place].kind in WORDLIKE] or [start]
            labels = [piece.known_as] if piece.known_as else []
            joiners = [place for place in lettered[1:] if units[place].pos in ("function", "grammar")]
            if piece.slot == "tags" and joiners and chance.random() < 0.7:
                marks.append(Mark(start, joiners[0], label("tags", Tier.SPELLING)))
            # A short word is very often a title as well.
            if piece.slot and len(piece.text) < 7:
                tier = chance.choice((Tier.SPELLING, Tier.READING))
                labels += [label(kind, tier) for kind in (*TITLES, "tags") if chance.random() < 0.3]
            marks += [Mark(lettered[0], lettered[-1] + 1, known_as) for known_as in labels]
        density = chance.choice((0.0, 0.03, 0.1, 0.3))
        starts = [place for place, unit in enumerate(units) if unit.begins_word] + [len(units)]
        for number, start in enumerate(starts[:-1]):
            for words, end in enumerate(starts[number + 1 : number + 4], 1):
                if units[start].kind not in WORDLIKE or units[end - 1].kind not in WORDLIKE:
                    continue
                for kind, rate in {"song": 1, "novel": 0.5, "book": 0.3, "tags": 0.1, "artist": 0.1}.items():
                    if chance.random() < density * rate / words**3:
                        tier = chance.choice((Tier.SPELLING, Tier.PART if kind == "artist" else Tier.READING))
                        marks.append(Mark(start, end, label(kind, tier)))
        return list(dict.fromkeys(marks))

    def _expand(self, lang: str, template: str) -> str:
        while _MACRO.search(template):
            template = _MACRO.sub(lambda found: wording(lang)[f"understand.macros.{found[1]}"], template)
        while _CHOICE.search(template):
            template = _CHOICE.sub(lambda found: self._chance.choice(found[1].split("|")), template)
        return template

    def _filled(self, lang: str, slot: str, kind: str, in_kana: bool) -> list[Piece]:
        chance = self._chance
        foreign = {"sentence": 0.5, "chatter": 0, "decoy": 0}.get(
            kind, 0.35 if lang == "en" and slot != "about" else 0.1
        )
        source = next(other for other in LANGUAGES if other != lang) if chance.random() < foreign else lang
        text = self._fillers[source].draw(kind)
        text = reading_of(text) if in_kana and source == "ja" and slot != "text" else text
        text = text.lower() if chance.random() < 0.2 else text
        known_as = ""
        if slot in ("artist", "tags", "exclude", *TITLES) and chance.random() < (
            0.65 if slot == "tags" else 0.8
        ):
            tier = Tier.READING if in_kana or (source == "en" and chance.random() < 0.3) else Tier.SPELLING
            is_part = slot == "artist" and len(text) < 9 and chance.random() < 0.2
            known_as = label("tags" if slot == "exclude" else slot, Tier.PART if is_part else tier)
        if slot == "title":
            known_as = label(chance.choice(TITLES), Tier.SPELLING)
        if slot == "maker":
            known_as = chance.choice(("maker", label("artist", Tier.SPELLING)))
        pieces = [Piece(text, "" if slot in _UNSLOTTED else slot, known_as)]
        quoted = {
            "artist": 0.08,
            "maker": 0,
            "chatter": 0,
            "decoy": 0,
            "sentence": 0.5,
            "review": 0.5,
            "lyrics": 0.03,
        }
        if chance.random() < quoted.get(kind, 0.3 if slot in TITLES else 0.12):
            marks = chance.choice(_QUOTES[lang])
            return [Piece(marks[0]), *pieces, Piece(marks[1])]
        if slot in ("artist", "maker") and chance.random() < (0.2 if lang == "ja" else 0.06):
            pieces.append(Piece(chance.choice(_HONORIFICS[lang])))
        return pieces

    def _untidy(self, text: str, in_kana: bool) -> str:
        chance = self._chance
        if in_kana and text.strip() == text:
            return reading_of(text) if "\n" not in text else text
        if chance.random() < 0.04:
            return str(jaconv.z2h(text.replace("ッ", chance.choice("ッツ"))))
        if len(text) > 4 and chance.random() < 0.1:
            place = chance.randrange(1, len(text) - 2)
            if text[place : place + 2].isalpha():
                slip = chance.choice(
                    (text[place + 1] + text[place], text[place], text[place] * 2 + text[place + 1])
                )
                return text[:place] + slip + text[place + 2 :]
        return text
