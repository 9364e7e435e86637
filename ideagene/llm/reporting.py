"""A run as commands, routes and pages tell of it: counts and causes, never what the model said."""

from typing import Any

from django import forms
from django.db.models import Case, When
from django.http import HttpRequest
from django.utils import timezone

from ideagene.health import JOB_PATIENCE
from ideagene.llm.failures import Cause
from ideagene.llm.progress import progress_of, totals_of, with_states
from ideagene.models import Job, ModelRun
from ideagene.web.openapi import INTEGER, TEXT, a_code, a_list, a_map, an_object, maybe
from ideagene.web.requests import page_of

SPENDING = ["budget", "tokens", "prompt_tokens", "completion_tokens", "calls", "cached_calls", "estimated_calls"]
MAX_FAILURES = 100
STATE = a_code(["running", "done", "failed", "stopped"])
# The schema of what `describe_run` gives.
RUN_FIELDS = {
    "id": INTEGER,
    "state": STATE,
    "model": TEXT,
    "prompts": TEXT,
    **dict.fromkeys(["total", "done", "failed", "left", *SPENDING], INTEGER),
    "stopped_because": maybe(TEXT),
    "causes": a_map(INTEGER, "cause"),
    "failures": a_list(an_object({"id": INTEGER, "title": TEXT, "cause": a_code(Cause.values), "message": TEXT})),
}


class RetryForm(forms.Form):
    budget = forms.IntegerField(label="Budget for the whole run, in tokens")


def describe_run(run: ModelRun) -> dict[str, Any]:
    """Once a run has ended, `failed` is all that is not done: also what was `left` when it stopped."""
    progress = progress_of(run)
    is_running = progress.state == "running"
    failures = with_states(run.units.all()).filter(state="failed").select_related("job").order_by("pk")
    return {
        "id": run.pk,
        "state": progress.state,
        "model": run.model_id,
        "prompts": run.prompts,
        "total": progress.total,
        "done": progress.states["done"],
        "failed": progress.states["failed"] if is_running else progress.undone,
        "left": progress.states["left"] + progress.states["running"],
        **{name: getattr(run, name) for name in SPENDING},
        "stopped_because": run.stopped_because or None,
        "causes": dict(progress.causes),
        "failures": [
            {"id": unit.subject, "title": unit.title, "cause": unit.cause or Cause.OTHER, "message": unit.job.error}
            for unit in failures[:MAX_FAILURES]
        ],
    }


def run_context(request: HttpRequest, run: ModelRun) -> dict[str, Any]:
    """For `parts/run.html`, which also needs `form` and `retry_url`. `page` holds the units."""
    so_far = progress_of(run)
    rank = Case(*(When(state=state, then=rank) for rank, state in enumerate(["running", "failed", "done", "left"])))
    units = with_states(run.units.select_related("job")).order_by(rank, "cause", "pk")
    jobs = list(run.unfinished_jobs())
    is_worked_on = any(job.state == Job.State.RUNNING and job.due_at > timezone.now() for job in jobs)
    return {
        "run": run,
        "progress": so_far,
        "totals": dict(totals_of(run)),
        "causes": [(Cause(code).label, number) for code, number in so_far.causes.most_common()],
        "is_overdue": not is_worked_on and any(job.due_at < timezone.now() - JOB_PATIENCE for job in jobs),
        "page": page_of(request, units),
    }
