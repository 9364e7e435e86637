"""Reports that take too long for a page. A job computes one for one member, and the page shows what is stored."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db.models import Count, Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language, override

import ideagene
from ideagene.blinding import hidden_from
from ideagene.errors import Outdated, TooOften
from ideagene.jobs.pickling import from_bytes, to_bytes
from ideagene.jobs.queue import enqueue
from ideagene.jobs.worker import Attempt, Commit
from ideagene.models import Job, Member, StoredReport
from ideagene.models.jobs import BACKGROUND_TASKS, REPORT_TASK, UNFINISHED
from ideagene.registry import Registry

T = TypeVar("T")

# How many results of one report are kept for a member, each for other arguments.
RESULTS_KEPT = 8
# After how long a program should ask again for a report, and for how long its job's result waits for it.
RETRY_SECONDS = 2
TIME_TO_FETCH = timedelta(minutes=10)
# The key of a job that a program waits for ends with this. A page neither waits for such a job nor replaces it.
ASYNC_SUFFIX = "-async"

Progress = Callable[[int, int], None]

_is_async = ContextVar("is_async", default=False)
_is_poll = ContextVar("is_poll", default=False)


@contextmanager
def asking_for_reports(*, is_async: bool = False, is_poll: bool = False) -> Iterator[None]:
    """Tell `current_for` and `state_for` how the caller waits. A middleware does this for every request."""
    was_async, was_poll = _is_async.set(is_async), _is_poll.set(is_poll)
    try:
        yield
    finally:
        _is_async.reset(was_async)
        _is_poll.reset(was_poll)


def stamp_project(member: Member, *, without: str = "", **_arguments: Any) -> object:
    """A value that changes with each job that ends, and each entry in the project's log but those of one action."""
    jobs, events = member.project.jobs.exclude(task__in=BACKGROUND_TASKS), member.project.events.exclude(action=without)
    return events.aggregate(Count("pk"), Max("pk")), jobs.aggregate(Max("finished_at"))


def has_at_most(rows: QuerySet[Any], most: int) -> bool:
    """For `is_quick`. Unlike a count, it reads no further than it must."""
    return not rows.order_by()[most:].exists()


class ReportPending(Exception):
    """A job is computing the report, and the caller would rather ask again than wait. The API answers 202."""

    def __init__(self, job: Job) -> None:
        super().__init__("The report is being computed. Send the same request again.")
        self.job = job


@dataclass(frozen=True)
class ReportState(Generic[T]):
    """What a page has to show. `templates/jobs/report_state.html` tells it to the reader."""

    data: T | None = None
    computed_at: datetime | None = None
    is_current: bool = False
    job: Job | None = None

    @property
    def final_data(self) -> T | None:
        """None while a job runs. A form waits for this, since the job's result would replace what was typed."""
        return None if self.job and self.job.is_unfinished else self.data


@dataclass(frozen=True)
class SlowReport(Generic[T]):
    name: str
    title: str
    # It takes a member, a `Progress` and the arguments. It returns what the member may see, without model instances.
    compute: Callable[..., T]
    # It takes the member and the arguments, and returns a value whose `repr` changes whenever the report's data does.
    stamp: Callable[..., object] = stamp_project
    # It takes the same, and says whether there is so little to read that the request itself can compute the report.
    is_quick: Callable[..., bool] = lambda member, **arguments: False

    def register(self) -> None:
        REPORTS.add(self.name, self)

    def state_for(self, member: Member, **arguments: Any) -> ReportState[T]:
        """Return the stored report, and start a job unless it is current.

        A page that is only waiting for its job starts no further one, or it would never stop while people work.
        """
        if self.is_quick(member, **arguments):
            return ReportState(self._compute_here(member, arguments), is_current=True)
        key, stored = self._key(member, arguments), self._stored(member, arguments)
        if stored.is_current:
            return stored
        job = self._jobs(member.pk).filter(key=key).order_by("pk").last() if _is_poll.get() else None
        if job is None or (job.state == Job.State.DONE and stored.data is None):
            job = self._enqueue(member, key, arguments)
            # Nobody can fill the queue by trying one filter after another.
            earlier = self._jobs(member.pk).filter(pk__lt=job.pk).exclude(key__endswith=ASYNC_SUFFIX)
            earlier.exclude(state=Job.State.RUNNING).delete()
        return ReportState(stored.data, stored.computed_at, job=job)

    def current_for(self, member: Member, **arguments: Any) -> T:
        """For a route or a download that must answer with the data. It is computed here unless it is stored.

        For a caller who prefers it, a job computes it instead, and this raises `ReportPending` until that has ended.
        """
        if self.is_quick(member, **arguments):
            return self._compute_here(member, arguments)
        stored = self._fetch(member, arguments) if _is_async.get() else self._stored(member, arguments)
        if stored.is_current and stored.data is not None:
            return stored.data
        report = self.measure(member, _ignore_progress, arguments)
        self.store(report)
        return from_bytes(report.content)

    def forget(self, member_id: int) -> None:
        """Delete the member's results, and the jobs that could still store one."""
        self._jobs(member_id).delete()
        self._results(member_id).delete()

    def measure(self, member: Member, progress: Progress, arguments: dict[str, Any]) -> StoredReport:
        # The stamp comes first, so that whatever arrives during the reading makes the report out of date.
        stamp, scope = _digest(self.stamp(member, **arguments)), _scope(member)
        content = to_bytes(self.compute(member, progress, **arguments))
        if scope != _scope(Member.objects.get(pk=member.pk)):
            scope = ""
        return StoredReport(key=self._key(member, arguments), member=member, stamp=stamp, scope=scope, content=content)

    def store(self, report: StoredReport) -> None:
        changing = ["stamp", "scope", "content", "computed_at"]
        StoredReport.objects.bulk_create([report], update_conflicts=True, unique_fields=["key"], update_fields=changing)
        if old := list(
            self._results(report.member_id).order_by("-computed_at").values_list("pk", flat=True)[RESULTS_KEPT:]
        ):
            StoredReport.objects.filter(pk__in=old).delete()

    def _fetch(self, member: Member, arguments: dict[str, Any]) -> ReportState[T]:
        """A job's result passes once for current, or a program would never stop asking while people work.

        There is no result if the member's blinding has changed meanwhile. The request then computes the report.
        """
        key = self._key(member, arguments) + ASYNC_SUFFIX
        jobs = self._jobs(member.pk).filter(key__endswith=ASYNC_SUFFIX)
        forgotten = Q(finished_at__lt=timezone.now() - TIME_TO_FETCH)
        # The job is read first, so that the result of one that is done is not missed.
        job = jobs.filter(~forgotten, key=key).order_by("pk").last()
        stored = self._stored(member, arguments)
        if job and (stored.is_current or not job.is_unfinished):
            jobs.filter(pk=job.pk).delete()
        if stored.is_current or (job and job.state == Job.State.DONE):
            return replace(stored, is_current=True)
        if job is None:
            jobs.filter(forgotten).delete()
            if jobs.filter(state__in=UNFINISHED).count() >= RESULTS_KEPT:
                raise TooOften(f"You are already waiting for {RESULTS_KEPT} such reports.", RETRY_SECONDS)
            job = self._enqueue(member, key, arguments)
        if job.is_unfinished:
            raise ReportPending(job)
        raise Outdated(f"The report was not computed. {job.error or 'Its job was cancelled.'}")

    def _enqueue(self, member: Member, key: str, arguments: dict[str, Any]) -> Job:
        task = {"report": self.name, "arguments": arguments, "language": get_language()}
        return enqueue(project=member.project, task=REPORT_TASK, title=self.title, by=member, key=key, **task)

    def _compute_here(self, member: Member, arguments: dict[str, Any]) -> T:
        return self.compute(member, _ignore_progress, **arguments)

    def _stored(self, member: Member, arguments: dict[str, Any]) -> ReportState[T]:
        report = StoredReport.objects.filter(key=self._key(member, arguments)).first()
        # A report from before the member's blinding changed is not even shown as out of date.
        if report is None or report.scope != _scope(member):
            return ReportState()
        is_current = report.stamp == _digest(self.stamp(member, **arguments))
        return ReportState(from_bytes(report.content), report.computed_at, is_current)

    def _jobs(self, member_id: int) -> QuerySet[Job]:
        return Job.objects.filter(started_by=member_id, key__startswith=self._prefix(member_id))

    def _results(self, member_id: int) -> QuerySet[StoredReport]:
        return StoredReport.objects.filter(member=member_id, key__startswith=self._prefix(member_id))

    def _prefix(self, member_id: int) -> str:
        return f"report-{_digest([self.name, member_id])[:20]}-"

    def _key(self, member: Member, arguments: dict[str, Any]) -> str:
        return self._prefix(member.pk) + _digest(json.dumps([arguments, get_language()], sort_keys=True))


REPORTS: Registry[SlowReport[Any]] = Registry()


def compute_report(attempt: Attempt) -> Commit:
    job = attempt.job
    assert job.started_by
    report = REPORTS[job.arguments["report"]]
    with override(job.arguments["language"]):
        result = report.measure(job.started_by, attempt.report, job.arguments["arguments"])

    def commit() -> dict[str, str]:
        report.store(result)
        return {"summary": "The report is computed."}

    return commit


def _ignore_progress(done: int, total: int) -> None: ...


def _scope(member: Member) -> str:
    """The version is a part of it, since another may store another shape."""
    return _digest([ideagene.__version__, hidden_from(member)])


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
