"""Names and texts to stand in a phrasing's slots."""

import json
import random
import re
from typing import Any

from bot.core.locale import wording
from bot.operations.sample import FOLDER
from engines.text.analyser import analyse
from engines.themes.lexicon import THEMES

TITLES = ("song", "novel", "book")
_JOINERS = {"ja": ("と", "、", " ", "かつ", "×", "＋", "で"), "en": (" and ", ", ", " + ", " & ")}


def _rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()]


def _sentences(texts: list[str]) -> list[str]:
    found = (
        sentence.strip()
        for text in texts
        for sentence in re.findall(r"[^。.!?！？\n「」\"“”]+[。.!?]?", text)
    )
    return [sentence for sentence in found if 5 < len(sentence) < 90]


class Fillers:
    """Drawn from the sample, in one language."""

    def __init__(self, lang: str, chance: random.Random) -> None:
        self._chance, self._lang = chance, lang
        rows = {kind: _rows(kind) for kind in ("songs", "novels", "books", "reviews")}
        songs, novels, books, reviews = ([r for r in found if r["lang"] == lang] for found in rows.values())
        self._people = wording(lang)["understand.kinds_of_people"].split()
        self.pools: dict[str, list[str]] = {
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
        if kind == "decoy":
            return self._decoy()
        if kind == "lyrics" and luck < 0.5:
            lines = self._chance.sample(
                [line for line in pick(self.pools[kind]).split("\n") if line], pick((1, 2, 3, 3))
            )
            if len(lines) > 1 and luck < 0.15:
                lines.insert(1, "???")
            return pick(("\n\n", "\n\n", "\n")).join(lines)
        if kind in (*TITLES, "title"):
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

    def _decoy(self) -> str:
        """A sentence of a story or a review, with one of the parser's cues in place of a word."""
        tokens = analyse(
            self._chance.choice(self.pools[self._chance.choice(("chatter", "review"))]), self._lang
        )
        words = [token.surface for token in tokens[:-1]]
        places = [place for place, token in enumerate(tokens) if token.is_content] or [0]
        words[self._chance.choice(places)] = self._chance.choice(self.pools["cue"])
        return (" " * (self._lang == "en")).join(words)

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
