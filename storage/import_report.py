"""What an import did, or would do."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from storage.readers.records import Remark, Skipped
from storage.rows import Kind

_MAX_EXAMPLES = 20
_MAX_NAMED = 10
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass
class Finding:
    """How often one reason came up, and where it first did."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def lines(self, heading: str) -> list[str]:
        lines = [heading, *(f"  {example}" for example in self.examples)]
        more = self.count - len(self.examples)
        return [*lines, f"  and {more:,} more"] if more else lines


@dataclass
class ImportReport:
    kind: Kind
    added: int = 0
    changed: int = 0
    dropped: int = 0
    unchanged: int = 0
    withheld: int = 0  # the skipped rows that were taken down
    named: dict[str, list[str]] = field(default_factory=dict)  # the first rows of each outcome
    large_drops: list[str] = field(default_factory=list)  # which need the operator's word
    skips: dict[str, Finding] = field(default_factory=dict)  # by reason
    notes: dict[str, Finding] = field(default_factory=dict)
    ended_sample: bool = False

    @property
    def skipped(self) -> int:
        return sum(finding.count for finding in self.skips.values())

    @property
    def accepted(self) -> int:
        return self.added + self.changed + self.unchanged

    @property
    def has_changes(self) -> bool:
        return bool(self.added or self.changed or self.dropped)

    def count(
        self, outcome: Literal["added", "changed", "dropped"], names: Iterable[str], rows: int = 1
    ) -> None:
        setattr(self, outcome, getattr(self, outcome) + rows)
        if room := _MAX_NAMED - len(named := self.named.setdefault(outcome, [])):
            named += (_UNPRINTABLE.sub(" ", name[:100]) for name in islice(names, room))

    def record(self, remark: Remark) -> None:
        findings = self.skips if isinstance(remark, Skipped) else self.notes
        finding = findings.setdefault(remark.reason, Finding())
        finding.count += 1
        if len(finding.examples) < _MAX_EXAMPLES:
            example = f"{remark.place}: {remark.detail}" if remark.detail else remark.place
            finding.examples.append(_UNPRINTABLE.sub(" ", example))

    def summary(self) -> str:
        counts = f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} unchanged"
        dropped = f", {self.dropped:,} dropped" if self.dropped else ""
        return f"{self.kind}: {counts}, {self.skipped:,} skipped{dropped}"

    def changes(self, outcomes: Iterable[str] = ("added", "changed", "dropped")) -> list[str]:
        """A line for each outcome, with the first rows' names below it."""
        return [
            line
            for outcome in outcomes
            if (count := getattr(self, outcome))
            for line in Finding(count, self.named[outcome]).lines(f"{outcome.title()} ({count:,})")
        ]

    def remarks(self) -> list[str]:
        """A line for each reason, with its places below it."""
        return [
            line
            for heading, findings in (("Skipped", self.skips), ("Note", self.notes))
            for reason, finding in findings.items()
            for line in finding.lines(f"{heading} ({finding.count:,}): {reason}")
        ]
