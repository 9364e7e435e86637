"""Reports that take too long for a page. A job computes one for one member, and the page shows what is stored."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db.models import Count, Max
from django.utils import timezone

import ideagene
from ideagene.blinding import hidden_from
from ideagene.jobs.queue import enqueue
from ideagene.jobs.worker import Attempt, Commit
from ideagene.models import Job, Member, StoredReport
from ideagene.models.jobs import BACKGROUND_TASKS, REPORT_TASK
from ideagene.registry import Registry

T = TypeVar("T")

# Each search has a report of its own, so old ones must go.
KEPT_FOR = timedelta(days=7)

Progress = Callable[[int, int], None]


def stamp_project(member: Member, **_arguments: Any) -> object:
    """A value that changes with each entry in the project's log, and with each job that ends."""
    jobs = member.project.jobs.exclude(task__in=BACKGROUND_TASKS)
    return member.project.events.aggregate(Count("pk"), Max("pk")), jobs.aggregate(Max("finished_at"))


@dataclass(frozen=True)
class ReportState(Generic[T]):
    """What a page has to show. `templates/jobs/report_state.html` tells it to the reader."""

    data: T | None = None
    computed_at: datetime | None = None
    is_current: bool = False
    job: Job | None = None


@dataclass(frozen=True)
class SlowReport(Generic[T]):
    name: str
    title: str
    # It takes a member, a `Progress` and the arguments. It returns JSON, less what the member is blind to.
    compute: Callable[..., T]
    # It takes the member and the arguments, and returns a value whose `repr` changes whenever the report's data does.
    stamp: Callable[..., object] = stamp_project
    # It takes the same, and says whether there is so little to read that the request itself can compute the report.
    is_quick: Callable[..., bool] = lambda member, **arguments: False

    def state_for(self, member: Member, *, is_poll: bool = False, **arguments: Any) -> ReportState[T]:
        """Return the stored report, and start a job unless it is current.

        A page that is only waiting for its job starts no further one, or it would never stop while people work.
        """
        if self.is_quick(member, **arguments):
            return ReportState(self.compute(member, lambda done, total: None, **arguments), is_current=True)
        key, stored = self._key(member, arguments), self._stored(member, arguments)
        if stored.is_current:
            return stored
        job = member.project.jobs.filter(key=key).order_by("pk").last() if is_poll else None
        if job is None or (job.state == Job.State.DONE and stored.data is None):
            task = {"report": self.name, "arguments": arguments}
            job = enqueue(project=member.project, task=REPORT_TASK, title=self.title, by=member, key=key, **task)
        return ReportState(stored.data, stored.computed_at, job=job)

    def current_for(self, member: Member, **arguments: Any) -> T:
        """For a route or a download that must answer with the data. It is computed here unless it is stored."""
        if self.is_quick(member, **arguments):
            return self.compute(member, lambda done, total: None, **arguments)
        stored = self._stored(member, arguments)
        if stored.is_current and stored.data is not None:
            return stored.data
        report = self.measure(member, lambda done, total: None, arguments)
        _store(report)
        return report.data

    def measure(self, member: Member, progress: Progress, arguments: dict[str, Any]) -> StoredReport:
        # The stamp comes first, so that whatever arrives during the reading makes the report out of date.
        stamp, scope = _digest(self.stamp(member, **arguments)), _scope(member)
        data = self.compute(member, progress, **arguments)
        if scope != _scope(Member.objects.get(pk=member.pk)):
            scope = ""
        return StoredReport(key=self._key(member, arguments), member=member, stamp=stamp, scope=scope, data=data)

    def _stored(self, member: Member, arguments: dict[str, Any]) -> ReportState[T]:
        report = StoredReport.objects.filter(key=self._key(member, arguments)).first()
        # A report from before the member's blinding changed is not even shown as out of date.
        if report is None or report.scope != _scope(member):
            return ReportState()
        return ReportState(report.data, report.computed_at, report.stamp == _digest(self.stamp(member, **arguments)))

    def _key(self, member: Member, arguments: dict[str, Any]) -> str:
        return f"report-{_digest([self.name, member.pk, sorted(arguments.items())])}"


REPORTS: Registry[SlowReport[Any]] = Registry()


def compute_report(attempt: Attempt) -> Commit:
    job = attempt.job
    assert job.started_by
    report = REPORTS[job.arguments["report"]].measure(job.started_by, attempt.report, job.arguments["arguments"])

    def commit() -> dict[str, str]:
        _store(report)
        return {"summary": "The report is computed."}

    return commit


def _store(report: StoredReport) -> None:
    StoredReport.objects.filter(member=report.member, computed_at__lt=timezone.now() - KEPT_FOR).delete()
    changing = ["stamp", "scope", "data", "computed_at"]
    StoredReport.objects.bulk_create([report], update_conflicts=True, unique_fields=["key"], update_fields=changing)


def _scope(member: Member) -> str:
    """The version is a part of it, since another may store another shape."""
    return _digest([ideagene.__version__, hidden_from(member)])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
