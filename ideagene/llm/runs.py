"""Starting, stopping and resuming a run. `budget.py` enforces its budget.

A unit gets its job when its turn comes, and a run keeps one job waiting for as long as it has units without one.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ideagene.db.prepared import prepared, store
from ideagene.errors import Invalid, Outdated
from ideagene.jobs import queue
from ideagene.llm.config import RANGES, Model
from ideagene.models import Event, Job, Member, ModelRun, ModelUnit, Project
from ideagene.models.jobs import UNFINISHED
from ideagene.text import clean_line

DEFAULT_BUDGET = 2_000_000
MAX_BUDGET = 100_000_000_000
CANCELLED = "It was cancelled."
# A run counts as attended by a command for this long after it was last marked.
ATTENDANCE = timedelta(seconds=20)


def live_runs(project: Project) -> QuerySet[ModelRun]:
    jobs = Job.objects.filter(project=project, state__in=UNFINISHED, unit__isnull=False)
    return project.model_runs.filter(pk__in=jobs.values("unit__run"))


@transaction.atomic
def start_run(
    *,
    project: Project,
    task: str,
    model: Model,
    prompts: str,
    units: Iterable[ModelUnit],
    budget: int = DEFAULT_BUDGET,
    by: Member | None = None,
    alone: bool = True,
) -> ModelRun:
    """`units` are unsaved, each with its `subject` and `title`, and with `is_done` set if it needs no work.

    With `alone`, the run is refused while another run does the same task with the same model.
    """
    _validate_budget(budget, spent=0)
    if alone:
        _check_alone(project, task, model.name)
    run = ModelRun.objects.create(
        project=project,
        started_by=by,
        task=task,
        model_name=model.name,
        model_id=model.id,
        prompts=prompts,
        budget=budget,
        **(model.prices.as_fields() if model.prices else {}),
    )
    units = list(units)
    for unit in units:
        unit.run = run
    ModelUnit.objects.bulk_create(units, batch_size=500)
    Event.record(project.pk, by, "run.started", run=run.pk)
    queue_next(run)
    return run


def queue_next(run: ModelRun) -> None:
    """Queue a job unless one is waiting or no unit needs one. That is the usual case, and takes no lock."""
    if _waiting_job(run.pk) or not _units_without_job(run.pk):
        return
    with transaction.atomic():
        if (locked := lock_run(run.pk)) and not _waiting_job(run.pk):
            for job_id in queue_units(locked, 1):
                queue.announce(job_id)


def lock_run(run_id: int) -> ModelRun | None:
    return _locked_run(run_id).first()


@prepared
def _locked_run(run_id: int) -> QuerySet[ModelRun]:
    return ModelRun.objects.select_for_update(no_key=True).filter(pk=run_id)


@prepared
def _waiting_job(run_id: int) -> QuerySet[Job, int]:
    waiting = Job.objects.filter(unit__run=run_id, state=Job.State.QUEUED, attempts=0)
    return waiting.values_list("pk", flat=True)[:1]


@prepared
def _units_without_job(run_id: int) -> QuerySet[ModelUnit, tuple[int, str]]:
    """The next ones, enough to fill a model's slots and keep one waiting."""
    units = ModelUnit.objects.filter(run=run_id, job=None, is_done=False).order_by("pk")
    return units.values_list("pk", "title")[: RANGES["concurrency"][1] + 1]


def queue_units(run: ModelRun, count: int) -> list[int]:
    """Give the next units their jobs, and return the jobs' ids. The caller has locked the run, and read it afresh."""
    if count <= 0 or run.stopped_because:
        return []
    job_ids = []
    for unit_id, title in _units_without_job(run.pk)[:count]:
        title = clean_line(f"{run.task.capitalize()}: {title}")
        store(job := Job(project_id=run.project_id, task=run.task, title=title, started_by_id=run.started_by_id))
        store(ModelUnit(pk=unit_id, job=job), "job")
        job_ids.append(job.pk)
    return job_ids


def is_attended(attended_at: datetime | None) -> bool:
    return attended_at is not None and attended_at > timezone.now() - ATTENDANCE


def stop_run(run: ModelRun, reason: str, *, sparing: Job | None = None) -> None:
    """Cancel the run's jobs. Its finished units stay, and so does every reply that was paid for.

    `sparing` is the job whose failure is the reason. Every job under way then ends its call, and begins no other.
    """
    ModelRun.objects.filter(pk=run.pk, stopped_because="").update(stopped_because=reason)
    jobs = Job.objects.filter(pk__in=run.unfinished_jobs())
    queue.cancel_all(jobs.exclude(state=Job.State.RUNNING) if sparing else jobs)


def cancel_run(*, run: ModelRun, by: Member | None = None) -> None:
    if not run.unfinished_jobs().exists():
        raise Outdated("This run has already ended.")
    stop_run(run, CANCELLED)
    Event.record(run.project_id, by, "run.cancelled", run=run.pk)


def cancel_live_runs(admin: Member, task: str) -> None:
    for run in live_runs(admin.project).filter(task=task):
        cancel_run(run=run, by=admin)


@transaction.atomic
def retry_run(*, run: ModelRun, budget: int | None = None, by: Member | None = None, alone: bool = True) -> None:
    """Queue the units that are not done, and release the tokens that are set aside. `budget` is the new total."""
    if alone:
        _check_alone(run.project, run.task, run.model_name)
    else:
        ModelRun.objects.select_for_update(no_key=True).get(pk=run.pk)
        if run.unfinished_jobs().exists():
            raise Outdated("This run is still at work.")
    ModelRun.objects.filter(pk=run.pk).update(released_tokens=F("released_tokens") + F("held_tokens"), held_tokens=0)
    run.refresh_from_db()
    if budget is not None:
        _validate_budget(budget, spent=run.tokens)
    if not run.units.filter(is_done=False).update(job=None, cause=""):
        raise Outdated("Everything in this run is done.")
    run.budget, run.stopped_because = budget or run.budget, ""
    run.save(update_fields=["budget", "stopped_because"])
    Event.record(run.project_id, by, "run.retried", run=run.pk)
    queue_next(run)


@transaction.atomic
def reopen_unit(run: ModelRun, subject: int) -> None:
    """Queue a subject again, unless its job is under way and will find the new work. A stopped run stays stopped."""
    run.units.filter(subject=subject).update(is_done=False)
    run.units.filter(subject=subject).exclude(job__state__in=UNFINISHED).update(job=None, cause="")
    queue_next(run)


def branch_run(run: ModelRun, subject: int, *, by: Member | None) -> ModelRun:
    """Start a run for one subject of a cancelled one, with its model and what is left of its budget."""
    same = {name: getattr(run, name) for name in ("project", "task", "model_name", "model_id", "prompts")}
    same |= run.prices.as_fields() if run.prices else {}
    branch = ModelRun.objects.create(**same, started_by=by, budget=max(run.budget - run.tokens, 1))
    branch.units.create(subject=subject, title=run.units.get(subject=subject).title)
    Event.record(run.project_id, by, "run.started", run=branch.pk)
    queue_next(branch)
    return branch


def set_budget(run: ModelRun, budget: int) -> None:
    _validate_budget(budget, spent=run.tokens + run.held_tokens)
    ModelRun.objects.filter(pk=run.pk).update(budget=budget)


def _validate_budget(budget: int, *, spent: int) -> None:
    if not spent < budget <= MAX_BUDGET:
        raise Invalid({"budget": [f"The budget must be from {spent + 1:,} to {MAX_BUDGET:,} tokens."]})


def _check_alone(project: Project, task: str, model_name: str) -> None:
    """Two runs at once, as after a double click, would pay twice for the same questions."""
    project.lock()
    if other := live_runs(project).filter(task=task, model_name=model_name).first():
        raise Outdated(f"Run {other.pk} is doing this with the same model. Wait for it, or cancel it.")
