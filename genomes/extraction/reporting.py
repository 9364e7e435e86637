"""A run as the command and the API tell of it: counts and causes, never a gene or a label."""

from typing import Any

from genomes.extraction.starting import KINDS
from ideagene.llm.failures import Cause
from ideagene.llm.progress import progress_of, totals_of, with_states
from ideagene.models import ModelRun

COUNTS = ["unchanged", "genes", "ungrounded", "doubted", "surplus"]
SPENDING = ["budget", "tokens", "prompt_tokens", "completion_tokens", "calls", "cached_calls", "estimated_calls"]
MAX_FAILURES = 100


def describe(run: ModelRun) -> dict[str, Any]:
    """Once a run has ended, `failed` is all that is not done: also what was `left` when it stopped."""
    progress, totals = progress_of(run), totals_of(run)
    is_running = progress.state == "running"
    failures = with_states(run.units.all()).filter(state="failed").select_related("job").order_by("pk")
    return {
        "id": run.pk,
        "kind": KINDS[run.task],
        "state": progress.state,
        "model": run.model_id,
        "prompts": run.prompts,
        "total": progress.total,
        "done": progress.states["done"],
        "failed": progress.states["failed"] if is_running else progress.undone,
        "left": progress.states["left"] + progress.states["running"],
        **{name: totals[name] for name in COUNTS},
        **{name: getattr(run, name) for name in SPENDING},
        "stopped_because": run.stopped_because or None,
        "causes": dict(progress.causes),
        "failures": [
            {"id": unit.subject, "title": unit.title, "cause": unit.cause or Cause.OTHER, "message": unit.job.error}
            for unit in failures[:MAX_FAILURES]
        ],
    }
