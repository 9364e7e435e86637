"""The table of background jobs, which is also their queue, and the reports that they compute for pages."""

from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from ideagene.models.projects import Member, Project

# A job that has been due for longer than this suggests that no worker is running.
JOB_PATIENCE = timedelta(minutes=1)
MAIL_TASK = "mail.send"
REPORT_TASK = "report"
# A job of these tasks holds up no correction. A mail's is listed only in trouble, and a report's never.
BACKGROUND_TASKS = [MAIL_TASK, REPORT_TASK]


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    project = models.ForeignKey(Project, models.PROTECT, related_name="jobs")
    started_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    task = models.CharField(max_length=60)
    title = models.TextField()
    arguments = models.JSONField(default=dict)
    # While a job is unfinished, queueing another with the same key returns the first.
    key = models.CharField(max_length=100, blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    # A random token that only the worker which holds the job knows.
    claim = models.UUIDField(null=True)
    # The time at which a queued job may start, or at which a running job's lease ends.
    due_at = models.DateTimeField(default=timezone.now)
    progress = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    note = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "due_at"], name="jobs_due")]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=Q(state__in=["queued", "running"]) & ~Q(key=""),
                name="one_unfinished_job_per_key",
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def is_overdue(self) -> bool:
        is_late = self.is_unfinished and self.due_at < timezone.now() - JOB_PATIENCE
        return is_late and overdue_jobs().filter(pk=self.pk).exists()


UNFINISHED = [Job.State.QUEUED, Job.State.RUNNING]


def overdue_jobs() -> models.QuerySet[Job]:
    """The jobs that no worker seems to see. One that waits behind a job of its own task only has a full queue."""
    now = timezone.now()
    at_work = Job.objects.filter(state=Job.State.RUNNING, due_at__gt=now).values("task")
    return Job.objects.filter(state__in=UNFINISHED, due_at__lt=now - JOB_PATIENCE).exclude(task__in=at_work)


class StoredReport(models.Model):
    """The last result of a `SlowReport` for one member. It can be computed again at any time."""

    # It stands for the report, the member and the arguments.
    key = models.CharField(max_length=100, unique=True)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    # Hashes of the state of the report's data, and of what was hidden from the member, when it was computed.
    stamp = models.CharField(max_length=64)
    scope = models.CharField(max_length=64)
    content = models.BinaryField(default=b"")
    computed_at = models.DateTimeField(auto_now=True)
