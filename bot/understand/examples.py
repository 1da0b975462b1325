"""Turns the locale files' phrasings into messages with known answers, as untidy as members type them."""

import json
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bot.core.locale import LANGUAGES, wording
from bot.library.names import Tier
from bot.operations.sample import FOLDER
from bot.understand.marks import label, theme_marks
from engines.intents.features import Mark
from engines.intents.units import WORDLIKE, Unit
from engines.text.analyser import analyse
from engines.text.script import has_japanese
from engines.themes.lexicon import THEMES

_MACRO = re.compile(r"<(\w+)>")
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)(?::(\w+))?\}")
_QUOTES = {"ja": ("「」", "「」", "『』", "“”", '""', "【】"), "en": ('""', '""', "“”", "''", "「」", "『』")}
_HONORIFICS = {"ja": ("さん", "さん", "先生", "氏", "様", "くん"), "en": ("-san", "-sensei", " san")}
_JOINERS = {"ja": ("と", "、", " ", "かつ", "×", "＋", "で"), "en": (" and ", ", ", " + ", " & ")}
_TITLES = ("song", "novel", "book")
_UNSLOTTED = ("maker", "chatter")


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


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()]


def _sentences(texts: list[str]) -> list[str]:
    found = (
        sentence.strip()
        for text in texts
        for sentence in re.findall(r"[^。.!?！？\n「」\"“”]+[。.!?]?", text)
    )
    return [sentence for sentence in found if 5 < len(sentence) < 90]


def _in_kana(text: str) -> str:
    return "".join(t.reading if has_japanese(t.surface) else t.surface for t in analyse(text, "ja")[:-1])


class Fillers:
    """Names and texts to stand in the slots, drawn from the sample."""

    def __init__(self, lang: str, chance: random.Random) -> None:
        self._chance, self._lang = chance, lang
        rows = {kind: _rows(kind) for kind in ("songs", "novels", "books", "reviews")}
        songs, novels, books, reviews = ([r for r in found if r["lang"] == lang] for found in rows.values())
        self._people = wording(lang)["understand.kinds_of_people"].split()
        self.pools = {
            "artist": [song["artist"] for song in songs] + [novel["author"] for novel in novels],
            "title": [work["title"] for work in songs + novels + books],
            "tags": [tag for novel in novels for tag in novel["tags"]],
            "about": [
                w
                for t in THEMES
                for w in (*[t.names[lang]] * 6, *t.other_names[lang], *t.spellings[lang][:8])
            ],
            "query": [thing.replace("_", " ") for thing in wording(lang)["understand.things"].split()],
            "lyrics": [song["lyrics"] for song in songs],
            "prose": [novel["text"] for novel in novels],
            "story": [book["text"] for book in books],
            "review": _sentences([review["text"] for review in reviews]),
            "chatter": _sentences([work["text"] for work in novels + books]),
            "german": _sentences([review["text"] for review in rows["reviews"] if review["lang"] == "de"]),
            "cue": [
                w.replace("_", " ")
                for k, words in wording(lang).items()
                if k[:5] == "cues."
                for w in words.split()
            ],
        }

    def draw(self, kind: str) -> str:
        pick, luck = self._chance.choice, self._chance.random()
        if kind in ("artist", "maker"):
            invented = (" " * (self._lang == "en")).join(
                self._chance.sample(self._people, pick((1, 2, 2, 2)))
            )
            return pick(self.pools["artist"]) if luck < 0.5 else invented
        if kind in _TITLES:
            if luck > 0.97:
                return pick(("1984", "3月9日", "No.5", "?", "22", "∞"))
            return (
                pick(self.pools["title"])
                if luck < 0.5
                else self._fragment()
                if luck < 0.85
                else self.draw("about")
            )
        if kind in ("tags", "exclude"):
            tags = [
                pick(self.pools["tags" if luck < 0.7 else "about"]) for _ in range(pick((1, 1, 1, 2, 2, 3)))
            ]
            return pick(_JOINERS[self._lang]).join(tags)
        if kind in ("about", "subject"):
            return self._fragment(3) if luck < 0.08 else pick(self.pools["about"])
        if kind == "query":
            return pick(self.pools["query" if luck < 0.6 else "title" if luck < 0.8 else "about"])
        if kind == "sentence":
            return (
                self.draw("about")
                if luck < 0.1
                else pick(self.pools[pick(("review", "chatter", "review", "german"))])
            )
        text = pick(self.pools[kind])
        return text[: self._chance.randint(30, 300)].strip() if kind in ("lyrics", "prose", "story") else text

    def _fragment(self, longest: int = 6) -> str:
        """A few words of a story; now and then with one of the parser's own cues among them."""
        tokens = analyse(self._chance.choice(self.pools["chatter"]), self._lang)[:-1]
        starts = [place for place, token in enumerate(tokens) if token.is_content] or [0]
        start = self._chance.choice(starts)
        end = self._chance.choice([place for place in starts if start <= place < start + longest]) + 1
        words = [token.surface for token in tokens[start:end]]
        if self._chance.random() < 0.15:
            words.insert(self._chance.randint(0, len(words)), self._chance.choice(self.pools["cue"]))
        return " ".join(words).title() if self._lang == "en" else "".join(words)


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
            if piece.known_as:
                marks.append(Mark(lettered[0], lettered[-1] + 1, piece.known_as))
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
        foreign = {"sentence": 0.5, "chatter": 0}.get(kind, 0.35 if lang == "en" and slot != "about" else 0.1)
        source = next(other for other in LANGUAGES if other != lang) if chance.random() < foreign else lang
        text = self._fillers[source].draw(kind)
        text = _in_kana(text) if in_kana and source == "ja" and slot != "text" else text
        text = text.lower() if chance.random() < 0.2 else text
        known_as = ""
        if slot in ("artist", "tags", "exclude", *_TITLES) and chance.random() < 0.8:
            tier = Tier.READING if in_kana or (source == "en" and chance.random() < 0.3) else Tier.SPELLING
            is_part = slot == "artist" and len(text) < 9 and chance.random() < 0.2
            known_as = label("tags" if slot == "exclude" else slot, Tier.PART if is_part else tier)
        if slot == "maker":
            known_as = chance.choice(("maker", label("artist", Tier.SPELLING)))
        pieces = [Piece(text, "" if slot in _UNSLOTTED else slot, known_as)]
        quoted = {"artist": 0.08, "maker": 0, "chatter": 0, "sentence": 0.5, "review": 0.5, "lyrics": 0.03}
        if chance.random() < quoted.get(kind, 0.3 if slot in _TITLES else 0.12):
            opening, closing = chance.choice(_QUOTES[lang])
            return [Piece(opening), *pieces, Piece(closing)]
        if slot in ("artist", "maker") and chance.random() < (0.2 if lang == "ja" else 0.06):
            pieces.append(Piece(chance.choice(_HONORIFICS[lang])))
        return pieces

    def _untidy(self, text: str, in_kana: bool) -> str:
        chance = self._chance
        if in_kana and text.strip() == text:
            return _in_kana(text) if "\n" not in text else text
        if len(text) > 4 and chance.random() < 0.06:
            place = chance.randrange(1, len(text) - 2)
            if text[place : place + 2].isalpha():
                slip = chance.choice(
                    (text[place + 1] + text[place], text[place], text[place] * 2 + text[place + 1])
                )
                return text[:place] + slip + text[place + 2 :]
        return text
