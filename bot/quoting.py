"""Short quotations, which in a channel never add up to a song's lyrics."""

import threading

from cachetools import TTLCache

from bot.core.excerpts import clipped
from bot.turn import Turn
from engines.search import Passage
from storage.rows import Work

_LONGEST = {"ja": 80, "en": 170}  # characters
_ALWAYS_ALLOWED = {"ja": 48, "en": 100}  # of a song, however short it is
_MOST_SHARE = 1 / 3  # of a song's lyrics, in one channel
_REMEMBERED_SECONDS = 7 * 24 * 3600
_MOST_REMEMBERED = 50_000  # songs in channels
_LINE_BREAK = " / "


class _Quoted:
    """The lines of each song that each channel has been shown, with how much of each."""

    def __init__(self) -> None:
        self._shown: TTLCache[object, dict[str, int]] = TTLCache(_MOST_REMEMBERED, _REMEMBERED_SECONDS)
        self._lock = threading.Lock()

    def admit(self, key: object, lines: list[str], allowance: int) -> bool:
        with self._lock:
            shown = self._shown.get(key, {}) | {line: len(line) for line in lines}
            if sum(shown.values()) > allowance:
                return False
            self._shown[key] = shown
            return True


def quotation(turn: Turn, work: Work, passage: Passage) -> str:
    """The passage in quotation marks; empty where the channel has seen its share of that song."""
    words = excerpt(turn, work, _without_stray_marks(passage.text))
    return turn.say("search.quoted", words=words) if words else ""


def excerpt(turn: Turn, work: Work, text: str) -> str:
    """`quotation` without the marks."""
    request = turn.request
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if work.kind != "songs":
        return clipped(" ".join(lines), longest_excerpt(work))
    while len(lines) > 1 and len(_LINE_BREAK.join(lines)) > longest_excerpt(work):
        lines.pop()
    words = clipped(_LINE_BREAK.join(lines), longest_excerpt(work))
    if request.private or not words:
        return words
    quoted = turn.library.derived("quoted", (), _Quoted)
    key = (request.platform, request.workspace, request.channel, work.id)
    return words if quoted.admit(key, words.split(_LINE_BREAK), _allowance(work)) else ""


def longest_excerpt(work: Work) -> int:
    """The characters beyond which an excerpt is cut."""
    longest = _LONGEST.get(work.lang, _LONGEST["en"])
    return min(longest, _allowance(work)) if work.kind == "songs" else longest


def _allowance(song: Work) -> int:
    return max(_ALWAYS_ALLOWED.get(song.lang, _ALWAYS_ALLOWED["en"]), int(len(song.text) * _MOST_SHARE))


def _without_stray_marks(text: str) -> str:
    """A passage may start or end inside a speech, or be one."""
    text = text.strip().replace("_", "")  # italics in plain text
    text = text.replace('"', "") if text.count('"') % 2 or text.strip('"').count('"') == 0 else text
    for opening, closing in ("“”", "「」", "『』"):
        inside = text.removeprefix(opening).removesuffix(closing)
        if text.count(opening) != text.count(closing) or not {opening, closing} & set(inside):
            text = text.replace(opening, "").replace(closing, "")
    return text.replace("“", "‘").replace("”", "’").replace("「", "『").replace("」", "』").rstrip(",;:、 —")
