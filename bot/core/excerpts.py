"""Showing part of a text."""

LONGEST_ECHO = 60  # characters of a description that a title repeats


def clipped(text: str, length: int) -> str:
    """At most `length` characters, cut between words where there is a space near the end."""
    if len(text) <= length:
        return text
    head = text[:length]
    return (head.rpartition(" ")[0] if " " in head[length // 2 :] else head[:-1]).rstrip(" ,、") + "…"


def echoed(words: str, length: int = LONGEST_ECHO) -> str:
    """The words on one line, and clipped."""
    return clipped(" ".join(words.split()), length)
