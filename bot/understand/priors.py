"""What the catalogue's names and a few sure words say of a message's spans, beside what the network says."""

import re
from collections.abc import Collection

from bot.understand.layout import is_glued, layout_gains
from engines.intents import Mark, Span, Unit
from engines.intents.features import size_of
from engines.intents.network import Floats

# In nats.
_NAME_BONUS = (0.0, 1.0, 2.5, 5.0, 8.0, 10.0)  # by how unlikely the match is to be an accident
_EXCLUSION = 5.0
_RULED_OUT = 15.0
_AVERSIONS = ("EXCLUDE", "NOT", "LESS", "SUITABLE", "HARM", "BUT")  # cues, one of which an exclusion needs
_NOT_BY = re.compile(r"\b(?:(?:not|nothing|none) (?:by|from)|except|anyone but|other than) $", re.IGNORECASE)
_NOT_BY_REACH = 20  # characters
_APART = re.compile("(?:さん)?(?:以外|いがい|[はを](?:除|のぞ|抜|ぬ[きい]|外し|なし))")


class Priors:
    def __init__(
        self, message: str, units: list[Unit], cues: list[Mark], names: list[Mark], themes: list[Mark]
    ) -> None:
        self._units, self._labels = units, {cue.label.split()[0] for cue in cues}
        self._cued = {
            at for cue in cues if size_of(units[cue.start : cue.end]) for at in (cue.start, cue.end)
        }
        self._themed = {theme.start for theme in themes}
        self._names = [
            n for n in names if not any(is_glued(units, at, self._cued) for at in (n.start, n.end))
        ]
        self._spurned = [(name.start, name.end) for name in self._names if _is_spurned(message, units, name)]

    def of_spans(self, frames: list[bool], slots: list[str]) -> Floats:
        """Starts by ends by slots: what a span gains, whatever the intent."""
        gains = layout_gains(self._units, self._cued, frames, slots)
        if self._labels.isdisjoint(_AVERSIONS):
            gains[:, :, slots.index("exclude")] -= _EXCLUSION
        for start, end in self._spurned:
            gains[start, end, slots.index("exclude")] += _EXCLUSION
        if "TAG" in self._labels:  # a tag that is asked for by name is whole: 探偵物語
            cuts = [place for place in range(len(self._units)) if is_glued(self._units, place, set())]
            gains[:, cuts, slots.index("tags")] -= _RULED_OUT
        return gains

    def of_names(self, kinds: Collection[str]) -> dict[Span, float]:
        """What the spans that are names gain, for an intent that can use names of these kinds."""
        gains = {}
        for start, end, label in self._names:
            family, kind, _ = label.split()
            # A person's name is less often an ordinary word than a title is.
            size = size_of(self._units[start:end]) + (family == "person" and start not in self._themed)
            if kind in kinds:
                gains[Span(start, end, family)] = _NAME_BONUS[min(size, len(_NAME_BONUS) - 1)]
        return gains | {Span(start, end, "person"): -_RULED_OUT for start, end in self._spurned}


def _is_spurned(message: str, units: list[Unit], name: Mark) -> bool:
    """Whether a person is named only to be left out. To answer with their works would be the worst error."""
    before, after = units[name.start].start, units[name.end - 1].end
    is_negated = _NOT_BY.search(message, max(0, before - _NOT_BY_REACH), before) or _APART.match(
        message, after
    )
    return name.label.startswith("person") and bool(is_negated)
