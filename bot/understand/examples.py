"""Turns phrasings into messages with known answers, as untidy as members type them."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import jaconv

from bot.core.locale import LANGUAGES, wording
from bot.library.spellings import reading_of
from bot.operations.sample import FOLDER
from bot.understand.following import FOLLOW_UPS
from bot.understand.marks import PEOPLE, TITLES, label, outermost
from bot.understand.phrasings import Choice, Grammar
from engines.intents import Cues, Example, Lexicon, Mark, Span, Unit, describe, split_units
from engines.intents.units import WORDLIKE
from engines.text.analyser import analyse
from engines.text.wordlists import FUNCTION_WORDS
from engines.themes import THEMES

_PARTS = re.compile(r"(\[[-+=~!#@]?|\]|\{[\w:!]+\})")
_BRACKETS = {
    "[": "about",
    "[-": "exclude",
    "[+": "same",
    "[=": "same_maker",
    "[~": "other_maker",
    "[!": "unusable",
    "[#": "count",
    "[@": "age",
}
_QUOTES = {
    "ja": ("「」", "「」", "「」", "『』", "“”", '""', "【】"),
    "en": ('""', '""', '""', "“”", "''", "「」"),
}
_QUOTED = {
    "quoted": 1,
    "line": 0.65,
    "sentence": 0.6,
    "review": 0.4,
    "title": 0.22,
    "query": 0.1,
    "tags": 0.1,
}
_HONORIFICS = {"ja": ("さん", "さん", "先生", "氏", "様"), "en": ("-san", "-sensei", " san")}
_JOINERS = {
    "ja": ("と", "と", "、", " ", "かつ", "×", "＋", "で"),
    "en": (" and ", " and ", ", ", " + ", " & "),
}
# For each slot of a phrasing: the model's slot, what fills it, and what the catalogue may know it as.
_SLOTS = {
    **{kind: ("person", "person", (kind,)) for kind in PEOPLE},
    **{kind: ("title", "title", (kind,)) for kind in TITLES},
    "author": ("person", "person", PEOPLE[1:]),
    "work": ("title", "title", TITLES),
    "maker": ("", "person", PEOPLE),
    "title": ("", "title", TITLES),
    "tags": ("tags", "tags", ("tag",)),
    "exclude": ("exclude", "exclude", ()),
    "query": ("query", "query", ()),
    "text": ("text", "sentence", ()),
}
# How often a word of a message is a name by accident, in a catalogue where it happens most.
_ACCIDENTS = {"song": 0.6, "novel": 0.2, "book": 0.15, "tag": 0.08, **dict.fromkeys(PEOPLE, 0.02)}
_WHOLE_MESSAGE = 85  # bytes, from which a phrasing seldom has more around it
_UNWRAPPED = (*FOLLOW_UPS, "mention", "anything", "no", "greeting", "thanks", "farewell")


class Piece(NamedTuple):
    text: str
    slot: str = ""
    kinds: tuple[str, ...] = ()  # of name that the catalogue knows it as


class Writer:
    """Writes messages in one language, with names and texts in either."""

    def __init__(self, lang: str, cues: Cues, lexicon: Lexicon) -> None:
        self._lang, self._cues, self._lexicon, self._chance = lang, cues, lexicon, random.Random(lang)
        self._grammars = {each: Grammar(each) for each in LANGUAGES}
        self._pools = {each: _pools(each) for each in LANGUAGES}
        self.grammar = self._grammars[lang]

    def example(self, intent: str, line: Choice) -> Example | None:
        """None where a filler has fused with its neighbour into one word, and so teaches nothing."""
        pieces = self._pieces(intent, line)
        units = split_units("".join(piece.text for piece in pieces))
        spans, names, offset = [], [], 0
        for piece in pieces:
            start, offset = offset, offset + len(piece.text)
            if not piece.slot and not piece.kinds:
                continue
            within = [place for place, unit in enumerate(units) if start < unit.end <= offset]
            if not within or (units[within[0]].start < start and units[within[0]].kind != "elided"):
                return None
            if piece.slot:
                spans.append(Span(within[0], within[-1] + 1, piece.slot))
            names += self._true_marks(units, within, piece)
        if not units:
            return None
        names = outermost([*names, *self._accidents(units)])
        return Example(describe(units, self._cues.marks(units), names, self._lexicon), intent, spans)

    def _pieces(self, intent: str, line: Choice) -> list[Piece]:
        chance, grammar = self._chance, self.grammar
        phrased = grammar.expand(line, chance)
        is_closed = "\n" not in phrased and not re.search(r"\{text[:\w]*\}$", phrased)
        is_whole = intent in _UNWRAPPED or len(phrased.encode()) > _WHOLE_MESSAGE
        for wrappers in (grammar.wrappers[intent], grammar.wrappers["*"]):
            if wrappers and is_closed and chance.random() < (0.12 if is_whole else 0.45):
                phrased = grammar.expand(chance.choice(wrappers), chance, phrased)
        in_kana = self._lang == "ja" and chance.random() < 0.08
        pieces = [piece for piece in self._filled(phrased, in_kana) if piece.text]
        luck = chance.random()
        if luck < 0.3:
            return [piece._replace(text=piece.text.lower()) for piece in pieces]
        if luck < 0.6 and pieces:
            pieces[0] = pieces[0]._replace(text=pieces[0].text[0].upper() + pieces[0].text[1:])
        return pieces

    def _filled(self, phrased: str, in_kana: bool) -> Iterator[Piece]:
        bracketed: list[Piece] = []
        slot, depth = "", 0
        for part in _PARTS.split(phrased):
            if part in _BRACKETS:
                slot, depth = slot or _BRACKETS[part], depth + 1
            elif part == "]":
                if not (depth := depth - 1):
                    yield self._described(bracketed, slot)
                    bracketed, slot = [], ""
            else:
                is_slot = part.startswith("{")
                pieces = self._named(part[1:-1], in_kana) if is_slot else [Piece(self._untidy(part, in_kana))]
                if depth:
                    bracketed += pieces
                else:
                    yield from pieces

    def _described(self, pieces: list[Piece], slot: str) -> Piece:
        """Bracketed words; now and then others in their place, so that the words around them must tell."""
        text, luck = "".join(piece.text for piece in pieces), self._chance.random()
        if slot == "about" and luck < 0.2 and len(text) < (5 if self._lang == "ja" else 14):
            is_noun = self._lang == "en" or analyse(text, "ja")[-2].pos == "noun"
            text = self._any_words() if is_noun else text
        return Piece(text, slot, tuple(kind for piece in pieces for kind in piece.kinds))

    def _named(self, spelt: str, in_kana: bool) -> list[Piece]:
        chance = self._chance
        name, _, sort = spelt.rstrip("!").partition(":")
        slot, usual, kinds = _SLOTS[name]
        sort = sort or usual
        foreign = {"sentence": 0.5, "person": 0.15, "title": 0.15, "query": 0.15, "line": 0.05, "review": 0.1}
        other = next(lang for lang in LANGUAGES if lang != self._lang)
        text = self._filler(sort, other if chance.random() < foreign.get(sort, 0) else self._lang)
        if sort == "chatter":
            return [Piece(text)]
        if slot != "text" and (in_kana or chance.random() < 0.04):
            text = reading_of(text)
        is_known = spelt.endswith("!") or name in PEOPLE[1:] or chance.random() < 0.72
        known: tuple[str, ...] = (chance.choice(kinds),) if kinds and is_known and sort != "isbn" else ()
        if known and sort == "person" and name not in PEOPLE[1:]:
            known += tuple(kind for kind in PEOPLE if chance.random() < 0.3)
        if sort in ("query", "exclude") and chance.random() < 0.2:
            known = (chance.choice((*TITLES, *PEOPLE) if sort == "query" else (*TITLES, "tag")),)
        pieces = [Piece(text, slot, known)]
        if chance.random() < _QUOTED.get(sort, 0.02):
            marks = chance.choice(_QUOTES[self._lang])
            return [Piece(marks[0]), *pieces, Piece(marks[1])]
        if sort == "person" and chance.random() < (0.12 if self._lang == "ja" else 0.03):
            pieces.append(Piece(chance.choice(_HONORIFICS[self._lang])))
        if sort == "tags" and chance.random() < 0.35:
            pieces += [Piece(chance.choice(_JOINERS[self._lang])), *self._named(spelt, in_kana)]
        return pieces

    def _filler(self, sort: str, lang: str) -> str:
        chance, pools = self._chance, self._pools[lang]
        luck = chance.random()
        match sort:
            case "person" | "title" if luck < 0.2:
                return chance.choice(pools[sort])
            case "title" if luck < 0.23:
                return chance.choice(pools["cue"]).title()
            case "title" if luck < 0.42:
                return self._fragment(lang).title()
            case "title" | "query" | "sentence" | "exclude" if luck > 0.88:
                return self._theme()
            case "person" | "title" | "isbn":
                return self._grammars[lang].draw(sort, chance)
            case "exclude":
                return chance.choice(pools["tags"]) if luck < 0.1 else self.grammar.draw("avoid", chance)
            case "query":
                return self._grammars[lang].draw(
                    chance.choice(("product", "product", "product", "thing", "thing", "title", "person")),
                    chance,
                )
            case "tags":
                ending = self._grammars[lang].draw("tag_ending", chance) if luck > 0.85 else ""
                return chance.choice(pools["tags"]) if luck < 0.6 else self._theme() + ending
            case "line" | "quoted" if luck > 0.1:
                if luck < 0.35:
                    return self._grammars[lang].draw("quote", chance)
                return chance.choice(pools["line" if luck < 0.85 else "chatter"]).rstrip(".,。")
            case "lyrics" if luck < 0.7:
                lines = [
                    self._grammars[lang].draw("lyric", chance) if luck < 0.3 else chance.choice(pools["line"])
                    for _ in range(chance.choice((1, 2, 2, 3, 4)))
                ]
                lines[1:1] = ["???"] if len(lines) > 1 and luck < 0.1 else []
                return chance.choice(("\n\n", "\n", "\n", " / ")).join(lines)
            case "lyrics" | "prose" | "story":
                return chance.choice(pools[sort])[: chance.randint(30, 110 if lang == "ja" else 300)].strip()
            case "sentence" | "review" | "line" | "quoted" if (
                luck < 0.4
            ):  # full of words that a request might have
                return self._grammars[lang].draw(chance.choice(("small_talk", "small_talk", "life")), chance)
            case "review" if luck < 0.55:
                return self._grammars[lang].draw("verdict", chance)
            case "sentence":
                return chance.choice(pools[chance.choice(("review", "chatter", "chatter", "german"))])
        return chance.choice(pools[sort])

    def _any_words(self) -> str:
        luck = self._chance.random()
        if luck < 0.15:  # a request may be about translation, or about help
            return self._chance.choice(self._pools[self._lang]["cue"])
        return self._fragment(self._lang) if luck < 0.4 else self._theme()

    def _theme(self) -> str:
        return self._chance.choice(self._pools[self._lang]["theme"])

    def _fragment(self, lang: str) -> str:
        """A few words of a story, from one word with a meaning to another."""
        tokens = analyse(self._chance.choice(self._pools[lang]["chatter"]), lang)[:-1]
        places = [place for place, token in enumerate(tokens) if token.is_content] or [0]
        start = self._chance.choice(places)
        end = self._chance.choice([place for place in places if start <= place < start + 5]) + 1
        return (" " if lang == "en" else "").join(token.surface for token in tokens[start:end])

    def _untidy(self, text: str, in_kana: bool) -> str:
        chance = self._chance
        if in_kana and text.strip() == text and "\n" not in text:
            return reading_of(text)
        if chance.random() < 0.02:
            return str(jaconv.z2h(text))
        words = text.split(" ")
        if len(words) > 2 and chance.random() < 0.15:  # a word too many, or a small one too few
            place = chance.randrange(1, len(words) - 1)
            is_small = words[place] in FUNCTION_WORDS["en"] and words[place] not in ("no", "not", "without")
            words[place] = "" if is_small else f"{self.grammar.draw('filler', chance)} {words[place]}"
            return " ".join(words).replace("  ", " ")
        if self._lang == "ja" and chance.random() < 0.06:
            return re.sub(
                "(?<=[をがはでに、])(?![ぁ-ゟ])", self.grammar.draw("filler", chance), text, count=1
            )
        if len(text) > 4 and chance.random() < 0.08:
            place = chance.randrange(1, len(text) - 2)
            first, second = text[place], text[place + 1]
            if (first + second).isalpha():
                slip = chance.choice((second + first, first, first * 2 + second))
                return text[:place] + slip + text[place + 2 :]
        return text

    def _true_marks(self, units: list[Unit], within: list[int], piece: Piece) -> list[Mark]:
        lettered = [place for place in within if units[place].kind in WORDLIKE] or within
        is_short = len(lettered) == 1 or (len(piece.text) < 4 and not piece.text.isascii())
        sureness = self._chance.choice(("exact",) * 6 + ("reading", "part"))
        if is_short and set(piece.kinds) & set(PEOPLE) and self._chance.random() < 0.8:
            sureness = "part"
        return [Mark(lettered[0], lettered[-1] + 1, label(kind, sureness)) for kind in piece.kinds]

    def _accidents(self, units: list[Unit]) -> Iterator[Mark]:
        """The words that happen to be names, in a small catalogue or a huge one."""
        chance = self._chance
        density = chance.choice((0.03, 0.2, 0.5, 1))
        starts = [place for place, unit in enumerate(units) if unit.begins_word] + [len(units)]
        for number, start in enumerate(starts[:-1]):
            for words, end in enumerate(starts[number + 1 : number + 4], 1):
                first, last = units[start], units[end - 1]
                rate = density / words**2 * (0.1 if last.pos in ("function", "grammar", "verb") else 1)
                if first.kind in WORDLIKE and last.kind in WORDLIKE and chance.random() < rate:
                    for kind in (kind for kind, share in _ACCIDENTS.items() if chance.random() < share):
                        usual = "part" if kind in PEOPLE else "exact"
                        sureness = "reading" if first.kind == "hiragana" else usual
                        yield Mark(start, end, label(kind, chance.choice((sureness, sureness, "part"))))


def _pools(lang: str) -> dict[str, list[str]]:
    """The sample's names and texts in one language, by the sort of slot that they can fill."""
    pools: defaultdict[str, list[str]] = defaultdict(list)
    for kind in ("songs", "novels", "books", "reviews"):
        for row in map(json.loads, (FOLDER / f"{kind}.jsonl").read_text("utf-8").splitlines()):
            text = row.get("lyrics") or row.get("text", "")
            found = (part.strip() for part in re.findall(r"[^。.!?！？\n「」\"“”]+[。.!?]?", text))
            sentences = [part for part in found if 5 < len(part) < (40 if row["lang"] == "ja" else 90)]
            if row["lang"] == "de":
                pools["german"] += sentences
            elif row["lang"] == lang and kind == "reviews":
                pools["review"] += sentences
            elif row["lang"] == lang and text:
                pools[{"songs": "lyrics", "novels": "prose", "books": "story"}[kind]].append(text)
                pools["line" if kind == "songs" else "chatter"] += sentences
                pools["title"].append(row["title"])
                pools["person"] += filter(None, [row.get("artist") or row.get("author")])
                pools["tags"] += row.get("tags", ())
    cues = (words for key, words in wording(lang).items() if key.startswith("cues."))
    pools["cue"] = [word.replace("_", " ") for words in cues for word in words.split() if len(word) > 2]
    pools["theme"] = [word for theme in THEMES for word in (theme.names[lang], *theme.spellings[lang][:6])]
    return pools
