"""Short quotations, which in a channel never add up to a song's lyrics."""

from bot.core.excerpts import clipped
from bot.turn import Turn
from engines.search import Passage
from storage.rows import Work

_LONGEST = {"ja": 80, "en": 170}  # characters
_ALWAYS_ALLOWED = {"ja": 48, "en": 100}  # of a song, however short it is
_MOST_SHARE = 1 / 3  # of a song's lyrics, in one channel
_LINE_BREAK = " / "


def quotation(turn: Turn, work: Work, passage: Passage) -> str:
    """The passage in quotation marks; empty where the channel has seen its share of that song."""
    words = excerpt(turn, work, _without_stray_marks(passage.text))
    return turn.say("search.quoted", words=words) if words else ""


def excerpt(turn: Turn, work: Work, text: str) -> str:
    """`quotation` without the marks."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if work.kind != "songs":
        return clipped(" ".join(lines), longest_excerpt(work))
    while len(lines) > 1 and len(_LINE_BREAK.join(lines)) > longest_excerpt(work):
        lines.pop()
    words = clipped(_LINE_BREAK.join(lines), longest_excerpt(work))
    return words if turn.request.private or not words or _is_within_share(turn, work, words) else ""


def _is_within_share(turn: Turn, song: Work, words: str) -> bool:
    request, home = turn.request, turn.library.home
    channel = home.channel(request.platform, request.channel)
    # Keyed, so that the state holds nothing of a song that is later taken down.
    lengths = {home.pseudonym("line", line): len(line) for line in words.split(_LINE_BREAK)}
    return home.state.claim_lines(channel, song.id, lengths, _allowance(song))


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
