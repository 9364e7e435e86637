"""The audit as a gate before a release, and as a part of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import QuerySet

from annotation.auditing.project import audit_gold
from annotation.kinds import Data
from annotation.models import Item
from annotation.releases import prose
from annotation.releases.draft import Draft
from ideagene.errors import Refusal
from ideagene.models import Project
from ideagene.text import count_of

MOST_ON_CARD = 100


class Blocked(Refusal):
    """The message only counts the errors: they can quote labels, and any admin reads a job's error."""

    def __init__(self, errors: Sequence[Data]) -> None:
        super().__init__(
            f"No release was made, because the audit found {count_of(len(errors), 'error')} in the gold. "
            "Mend them, or waive them with a reason, which the release will record."
        )
        self.errors = errors


def audit(project: Project, gold: QuerySet[Item], waiver: str) -> list[Data]:
    """The findings, errors first. Raises Blocked."""
    findings = sorted(map(asdict, audit_gold(project, gold)), key=lambda finding: finding["severity"] != "error")
    if not waiver and (errors := [finding for finding in findings if finding["severity"] == "error"]):
        raise Blocked(errors)
    return findings


def write(draft: Draft) -> None:
    findings = audit(draft.project, draft.gold, draft.options.waive)
    draft.write_rows("audit.jsonl", (finding | {"simulated": draft.is_simulated} for finding in findings))
    draft.contents["audit.jsonl"] = "the audit's findings on the gold"
    errors = Counter(finding["severity"] for finding in findings)["error"]
    warnings = len(findings) - errors
    draft.manifest["audit"] = {
        "errors": errors,
        "warnings": warnings,
        "waiver": draft.options.waive if errors else None,
    }
    parts = [f"The audit of the gold found {count_of(errors, 'error')} and {count_of(warnings, 'warning')}."]
    if errors:
        parts.append(f"**An admin waived the errors**, with this reason: {prose.plain(draft.options.waive)}")
    if findings:
        rows = (
            [f["severity"], f["check"], f"item {f['item']}" if f["item"] else f["id"], f["message"]]
            for f in findings[:MOST_ON_CARD]
        )
        parts.append(prose.table(["Severity", "Check", "Where", "Finding"], rows))
    if len(findings) > MOST_ON_CARD:
        totals = Counter(finding["check"] for finding in findings)
        parts += ["`audit.jsonl` lists them all. By check:", prose.table(["Check", "Findings"], totals.items())]
    draft.card["Audit"] = "\n\n".join(parts)
