"""From text to the words that are translated, and back to text as people write it."""

import re
from collections.abc import Sequence

from engines.text.analyser import analyse
from engines.text.script import has_japanese, normalise
from engines.text.tokens import Pos, Token

LONGEST_CLAUSE = 36  # words decoded at once; the decoder keeps coverage in one 64-bit integer
VERBATIM = "verbatim"
STOPS = frozenset(".!?。")
OPENERS = STOPS | set('"„“:')  # a capital after one of these says nothing
NEGATIONS = frozenset(
    {
        *("not", "no", "never", "cannot", "nothing", "nobody", "none", "neither", "nor", "without", "hardly"),
        *("nicht", "nichts", "nie", "niemals", "niemand", "nein", "weder", "ohne", "kaum"),
        *("kein", "keine", "keinen", "keinem", "keiner", "keines", "ない", "無い", "ず"),
    }
)
CLITICS = {"n't": "not", "'s": "is", "'m": "am", "'re": "are", "'ll": "will", "'ve": "have", "'d": "would"}

_CLITIC = re.compile(f"(.+?)({'|'.join(CLITICS)})", re.IGNORECASE)
_CODE = r"https?://[!-~]*[\w/]|\w[\w.+-]{0,63}@[\w.-]+\w|[@#]\w+|\b[A-Za-z]+(?:\+\+|#)"
_WESTERN_LITERAL = re.compile(rf"{_CODE}|\b[A-Z]\w*(?:-\w*\d\w*)+|\b\d+(?:[:/-]\d+)+|\b\w+&\w+", re.ASCII)
_JAPANESE_LITERAL = re.compile(rf"{_CODE}|[A-Za-z]\w*(?:[ .&'-]\w+)*|\d+(?:[.,:/-]\d+)*", re.ASCII)
_SENTENCE_END = re.compile(
    r'(?<=[。!?])(?![。!?」』)"“”!-~\s])|(?<=。)(?=\w)|(?<=。)\s+|(?:(?<=[.!?])|(?<=[.!?]["“”)]))\s+(?=[^a-zäöüß\s])'
)
_ABBREVIATION = re.compile(
    r"\b(?:Mrs?|Ms|Dr|St|Prof|Nr|vs|bzw|ca|[A-Za-z]|(?:[Dd]e[mnr]|[Vv]om|zum|(?<!I )[Aa]m|im) \d\d?)\.$"
)
_GLUED_LEFT = frozenset(".,!?;:)]%…-/」』") | set(CLITICS)
_GLUED_RIGHT = frozenset("([$£„-/「『")
_CLOSERS = {"(": ")", '"': '"', "“": "”", "„": '“”"', "「": "」", "『": "』"}
ENCLOSING_MARKS = frozenset("".join([*_CLOSERS, *_CLOSERS.values()]))
_FULL_WIDTH = {"?": "？", "!": "！", ",": "、", ".": "。"}
_WESTERN_MARKS = {"。": ".", "、": ",", "「": '"', "」": '"', "『": '"', "』": '"', "・": "-"}


def verbatim(text: str) -> Token:
    """A name or quotation that no translation may touch."""
    return _plain(text, Pos.PROPER)._replace(detail=VERBATIM)


def full_stop(lang: str) -> str:
    return "。" if lang == "ja" else "."


def split_sentences(line: str) -> list[str]:
    sentences: list[str] = []
    for part in filter(None, _SENTENCE_END.split(normalise(line).strip())):
        if sentences and _ABBREVIATION.search(sentences[-1][-12:]):
            sentences[-1] += f" {part}"
        else:
            sentences.append(part)
    return sentences


def pieces(token: Token, lang: str) -> tuple[Token, ...]:
    """The words of a token: none for a break, and two for an English contraction."""
    if token.pos is Pos.BREAK or token.surface.isspace():
        return ()
    if lang != "en" or not (parts := _CLITIC.fullmatch(token.surface)):
        return (token,)
    stem, clitic = parts[1], parts[2].lower()
    return analyse(stem, lang)[0], _plain(clitic, Pos.FUNCTION)._replace(lemma=CLITICS[clitic])


def _plain(surface: str, pos: Pos) -> Token:
    lowered = surface.lower()
    return Token(surface, lowered, surface, lowered, lowered, pos, pos.value)


def read_words(sentence: str, lang: str) -> list[Token]:
    """A sentence's words; an address, a model number or a Latin name in Japanese stays in one piece."""
    text = normalise(sentence).replace("’", "'")
    literals = (_JAPANESE_LITERAL if lang == "ja" else _WESTERN_LITERAL).finditer(text)
    literal_ends = {match.start(): match.end() for match in literals}
    words: list[Token] = []
    cursor = taken = 0
    for token in analyse(text, lang):
        start = text.find(token.surface, cursor)
        cursor = start + len(token.surface) if start >= 0 else cursor
        if start < 0 or cursor <= taken:
            continue
        if literal_ends.get(start, 0) > cursor:
            taken = literal_ends[start]
            literal = text[start:taken]
            words.append(_plain(literal, Pos.NUMBER) if literal[0].isdigit() else verbatim(literal))
        else:
            words += pieces(token if start >= taken else _plain(text[taken:cursor], token.pos), lang)
    return words


def closing_place(words: list[Token], place: int) -> int | None:
    """Where the quotation or bracket that opens here closes, if one does and it holds anything."""
    closers = tuple(_CLOSERS.get(words[place].surface, ""))
    later = (end for end in range(place + 1, len(words) if closers else 0) if words[end].surface in closers)
    end = next(later, None)
    return None if end == place + 1 else end


def clauses(words: list[Token]) -> list[list[Token]]:
    """Cut a long sentence at the commas nearest its middle, or else in half."""
    if len(words) <= LONGEST_CLAUSE:
        return [words]
    middle = len(words) // 2
    commas = [place + 1 for place in range(3, len(words) - 4) if words[place].surface in ",、;:"]
    cut = min(commas, key=lambda place: abs(place - middle), default=middle)
    return clauses(words[:cut]) + clauses(words[cut:])


def write_words(words: Sequence[str], lang: str) -> str:
    if lang == "ja":
        return join_sentences([_FULL_WIDTH.get(word, word) for word in words], lang).replace("。。。", "…")
    text, glued, quoting = "", True, False
    for word in (_WESTERN_MARKS.get(word, word) for word in words):
        is_quote = word in ('"', "„", "“", "”")
        quoting ^= is_quote
        text += word if glued or word in _GLUED_LEFT or (is_quote and not quoting) else f" {word}"
        glued = word in _GLUED_RIGHT or (is_quote and quoting)
    return text


def capitalised(sentence: str) -> str:
    """Raise the first letter, unless the first word is a name such as iPhone or an address."""
    first = re.match(r"""(["„“(']*)([a-zäöü])(?=[a-zäöüß'-]*(?:[\s,]|[.!?:;"“”)]+(?:\s|$)|$))""", sentence)
    return first[1] + first[2].upper() + sentence[first.end() :] if first else sentence


def join_sentences(parts: Sequence[str], lang: str) -> str:
    if lang != "ja":
        return " ".join(parts)
    text = ""
    for part in parts:
        edge = text[-1:] + part[:1]
        text += f" {part}" if text and edge.isascii() and edge.isalnum() else part
    return text


def document_sentences(text: str, lang: str) -> list[str]:
    """A document's sentences, whether it has one on each line or wraps its paragraphs."""
    full_line = 25 if lang == "ja" else 50
    paragraphs: list[list[str]] = [[]]
    last = ""
    for line in map(str.strip, normalise(text).split("\n")):
        unfinished = last and last.rstrip("\"”“'’」』)")[-1:] not in STOPS
        if not (line and unfinished and (len(last) >= full_line or line[0].islower())):
            paragraphs.append([])
        paragraphs[-1].append(last := line)
    return [sentence for lines in paragraphs for sentence in split_sentences(join_sentences(lines, lang))]


def has_known_script(text: str) -> bool:
    return has_japanese(text) or re.search("[A-Za-zÀ-ÖØ-öø-ÿ]", normalise(text)) is not None
