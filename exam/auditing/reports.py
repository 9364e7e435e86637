"""The audit of a stored exam, which is a slow report."""

from dataclasses import dataclass

from annotation.auditing.findings import Finding
from exam.auditing.checks import CHECKS, audit_items
from exam.blinding import live_instances
from exam.models import Exam, Instance, KeyReview
from ideagene.errors import Invalid
from ideagene.jobs.reports import Progress, SlowReport
from ideagene.models import Member


@dataclass(frozen=True)
class AuditReport:
    findings: list[Finding]
    # The primary keys of the audited items, by `instance_id`.
    instances: dict[str, int]
    is_partial: bool

    def where(self, check: str) -> list[Finding]:
        if check and check not in CHECKS:
            raise Invalid({"check": [f"`check` must be one of: {', '.join(CHECKS)}."]})
        return [finding for finding in self.findings if check in ("", finding.check)]


def audit_exam(exam: Exam, viewer: Member, progress: Progress | None = None) -> AuditReport:
    """Audit the live items that the viewer may see. No finding spells out a valid key."""
    rows = live_instances(exam, viewer)
    findings = audit_items((row.as_item() for row in rows), tells_keys=False, progress=progress)
    is_partial = len(rows) < exam.instances.filter(is_retired=False).count()
    return AuditReport(findings, {row.key: row.pk for row in rows}, is_partial)


def _compute(viewer: Member, progress: Progress, *, exam_id: int) -> AuditReport:
    # The exam may have been removed while the job waited.
    return audit_exam(Exam._base_manager.get(pk=exam_id), viewer, progress)


def _stamp(viewer: Member, *, exam_id: int) -> object:
    """An item changes only by a review of its key, or by a correction."""
    items, reviews = Instance.with_removed.filter(exam=exam_id), KeyReview.objects.filter(instance__exam=exam_id)
    return items.count(), reviews.count(), viewer.project.corrections.count()


AUDIT = SlowReport("exam audit", "Audit an exam", _compute, _stamp)
