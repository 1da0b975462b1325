"""What an import did, or would do."""

import re
from dataclasses import dataclass, field

from storage.readers.records import Remark, Skipped
from storage.rows import Kind

_MAX_EXAMPLES = 20
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass
class Finding:
    """How often one reason came up, and where it first did."""

    count: int = 0
    examples: list[str] = field(default_factory=list)


@dataclass
class ImportReport:
    kind: Kind
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    skips: dict[str, Finding] = field(default_factory=dict)  # by reason
    notes: dict[str, Finding] = field(default_factory=dict)
    ended_sample: bool = False

    @property
    def skipped(self) -> int:
        return sum(finding.count for finding in self.skips.values())

    @property
    def accepted(self) -> int:
        return self.added + self.changed + self.unchanged

    def record(self, remark: Remark) -> None:
        findings = self.skips if isinstance(remark, Skipped) else self.notes
        finding = findings.setdefault(remark.reason, Finding())
        finding.count += 1
        if len(finding.examples) < _MAX_EXAMPLES:
            example = f"{remark.place}: {remark.detail}" if remark.detail else remark.place
            finding.examples.append(_UNPRINTABLE.sub(" ", example))

    def summary(self) -> str:
        counts = f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} unchanged"
        return f"{self.kind}: {counts}, {self.skipped:,} skipped"

    def remarks(self) -> list[str]:
        """A line for each reason, with its places below it."""
        lines = []
        for heading, findings in (("Skipped", self.skips), ("Note", self.notes)):
            for reason, finding in findings.items():
                lines.append(f"{heading} ({finding.count:,}): {reason}")
                lines += [f"  {example}" for example in finding.examples]
                if more := finding.count - len(finding.examples):
                    lines.append(f"  and {more:,} more")
        return lines
