"""Running jobs. A worker claims a row with a lease, does the work, and commits the result and "done" together."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NoReturn

from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import F, Q, QuerySet
from django.urls import set_script_prefix
from django.utils import timezone

from ideagene.db.prepared import prepared, store
from ideagene.errors import Refusal
from ideagene.interpreter import with_large_stack
from ideagene.jobs.connections import connection_acquired
from ideagene.language import in_english
from ideagene.models import Job
from ideagene.models.jobs import UNFINISHED
from ideagene.network import pulsing
from ideagene.registry import Registry
from ideagene.text import clean_text

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
RETRY_DELAY = timedelta(seconds=5)
CHORE_SECONDS = 60
# The argument that marks a single job as network-bound.
WAITS_ON_NETWORK = "waits_on_network"

logger = logging.getLogger(__name__)
# These wake the runners and the dispatcher of this process.
work_arrived = threading.Event()
network_work_arrived = threading.Event()

# A task does its long work outside any transaction, in a way that is safe to repeat. It returns a function
# that stores the outcome and gives the job's result: `summary`, and optionally `warnings` and `url`.
Commit = Callable[[], Mapping[str, Any]]


class ClaimLost(Exception):
    """The job was cancelled, or another worker took it over."""


@dataclass(frozen=True)
class Attempt:
    """One attempt at a job."""

    job: Job
    # The dispatcher gives its attempts this flag, and renews their leases. Any other attempt sees to both itself.
    is_lost: threading.Event | None = None
    # Whether the dispatcher runs it on the pool of connections.
    is_pooled: bool = False

    def pulse(self) -> None:
        """Raise ClaimLost when the work should stop. This writes nothing, so it may be called often."""
        if self.is_lost.is_set() if self.is_lost else not self._row().exists():
            raise ClaimLost

    def lose(self) -> None:
        if self.is_lost:
            self.is_lost.set()

    def report(self, progress: int, total: int, note: str = "") -> None:
        """Show progress. Raises ClaimLost when the work should stop."""
        self.update(progress=progress, total=total, note=clean_text(note))

    @connection_acquired()
    def update(self, **fields: Any) -> None:
        """Change the job's row, or raise ClaimLost if this attempt has lost the job."""
        if not self._row().update(**fields):
            raise ClaimLost

    def put_off(self, until: datetime, cause: str = "") -> NoReturn:
        """Give the job back for later. This attempt is not counted."""
        self.update(state=Job.State.QUEUED, claim=None, attempts=F("attempts") - 1, due_at=until, error=cause)
        raise ClaimLost

    def leave_to_dispatcher(self) -> None:
        """For a task that finds, before it begins, that this job will wait on the network. It starts again there."""
        if not self.job.arguments.get(WAITS_ON_NETWORK):
            self.update(arguments=self.job.arguments | {WAITS_ON_NETWORK: True})
            try:
                self.put_off(timezone.now())
            finally:
                network_work_arrived.set()

    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim)


TASKS: Registry[Callable[[Attempt], Commit]] = Registry()
# The names of the tasks that mostly wait on the network. Their jobs are the dispatcher's, and take no runner.
NETWORK_TASKS: set[str] = set()
# Every process that runs jobs calls these every minute, so each must be safe to call from two at once.
CHORES: Registry[Callable[[], None]] = Registry()


def due_jobs() -> QuerySet[Job]:
    """Queued jobs whose time has come, and running ones whose worker has stopped renewing its lease."""
    return Job.objects.filter(state__in=UNFINISHED, due_at__lte=timezone.now())


def network_bound() -> Q:
    return Q(task__in=NETWORK_TASKS) | Q(unit__isnull=False) | Q(arguments__has_key=WAITS_ON_NETWORK)


def run_due(*conditions: Q) -> int:
    """Run jobs in this thread until none is due, and return how many were tried."""
    tried = 0
    while job_id := due_jobs().filter(*conditions).order_by("pk").values_list("pk", flat=True).first():
        run_job(job_id)
        tried += 1
    return tried


def run_job(job_id: int) -> None:
    for attempt in claim_jobs([job_id]):
        run_attempt(attempt)


def claim_jobs(job_ids: Sequence[int]) -> list[Attempt]:
    """Claim those of the jobs that are still due."""
    if not job_ids:
        return []
    claim = uuid.uuid4()
    due_jobs().filter(pk__in=job_ids).update(
        state=Job.State.RUNNING, claim=claim, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE
    )
    return [Attempt(job) for job in _jobs(list(job_ids)) if job.claim == claim]


@prepared
def _jobs(ids: list[int]) -> QuerySet[Job]:
    return Job.objects.select_related("project").filter(pk__in=ids).order_by("pk")


@with_large_stack
def run_attempt(attempt: Attempt) -> None:
    # Django sets the sub-path for a request's thread only, and a job's result can hold addresses.
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
    try:
        with in_english(), pulsing(attempt.pulse):
            _do_work(attempt)
    except ClaimLost:
        logger.info("Job %s was cancelled or taken over", attempt.job.pk)


def _do_work(attempt: Attempt) -> None:
    try:
        if attempt.job.attempts > MAX_ATTEMPTS:
            raise Refusal(f"The worker stopped {MAX_ATTEMPTS} times while running this job.")
        with nullcontext() if attempt.is_lost else _lease_renewed(attempt):
            commit = TASKS[attempt.job.task](attempt)
        with transaction.atomic():
            _finish(attempt, commit)
    except ClaimLost:
        raise
    except Refusal as refusal:
        _fail(attempt, str(refusal), final=True)
    except Exception as error:
        logger.exception("Job %s failed", attempt.job.pk)
        # The exception's text may quote labels, which the job's page must not show.
        message = f"An unexpected {type(error).__name__} stopped the job. The server's log has the details."
        _fail(attempt, message, final=attempt.job.attempts >= MAX_ATTEMPTS)


def _finish(attempt: Attempt, commit: Commit) -> None:
    """The job's row is locked against a cancel or a takeover while the outcome is stored."""
    job = _locked_job(attempt.job.pk).first()
    if job is None or job.claim != attempt.job.claim:
        raise ClaimLost
    job.state, job.progress, job.error, job.finished_at = Job.State.DONE, job.total, "", timezone.now()
    store(job, "state", "progress", "error", "finished_at")
    job.result, job.claim = commit(), None
    store(job, "result", "claim")


@prepared
def _locked_job(job_id: int) -> QuerySet[Job]:
    return Job.objects.select_for_update(no_key=True).filter(pk=job_id)


def _fail(attempt: Attempt, message: str, *, final: bool) -> None:
    now = timezone.now()
    attempt.update(
        state=Job.State.FAILED if final else Job.State.QUEUED,
        error=clean_text(message),
        claim=None,
        due_at=now + RETRY_DELAY * attempt.job.attempts,
        finished_at=now if final else None,
    )


@contextmanager
def _lease_renewed(attempt: Attempt) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(LEASE.total_seconds() / 3):
            try:
                attempt.update(due_at=timezone.now() + LEASE)
            except ClaimLost:
                return
            except DatabaseError:
                logger.exception("Could not renew the lease of job %s", attempt.job.pk)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, name=f"lease-{attempt.job.pk}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def start_chores() -> None:
    for name in CHORES.names():
        start_loop(name, CHORES[name], lambda: time.sleep(CHORE_SECONDS))


def start_loop(name: str, work: Callable[[], object], pause: Callable[[], None]) -> threading.Thread:
    def loop() -> None:
        while True:
            try:
                close_old_connections()
                work()
            except Exception:
                logger.exception("The %s thread met an error and goes on", name)
            pause()

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread
