"""What an audit reports."""

from dataclasses import dataclass, fields
from typing import Literal

Severity = Literal["error", "warning"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning")


@dataclass(frozen=True)
class Finding:
    check: str
    # A lineage's key, `paper-12`, a file's name, or the name of a whole set of labels.
    id: str
    severity: Severity
    message: str
    item: int | None = None


COLUMNS = [field.name for field in fields(Finding)]
