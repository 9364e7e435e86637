"""How far runs have come."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Count, Q, QuerySet, Value, When

from ideagene.llm.failures import Cause
from ideagene.models import Job, ModelRun, ModelUnit
from ideagene.models.jobs import UNFINISHED

# `left` is what was not started, or was cancelled.
STATES = ["done", "running", "failed", "left"]


def with_states(units: QuerySet[ModelUnit]) -> Any:
    state = Case(
        When(is_done=True, then=Value("done")),
        When(job__state__in=UNFINISHED, then=Value("running")),
        When(~Q(cause="") | Q(job__state=Job.State.FAILED), then=Value("failed")),
        default=Value("left"),
    )
    return units.annotate(state=state)


@dataclass(frozen=True)
class Progress:
    states: Counter[str]
    causes: Counter[str]

    @property
    def total(self) -> int:
        return self.states.total()

    @property
    def undone(self) -> int:
        return self.total - self.states["done"]

    @property
    def state(self) -> str:
        if self.states["running"]:
            return "running"
        return "stopped" if self.states["left"] else "failed" if self.states["failed"] else "done"


def progress_of_all(runs: list[ModelRun]) -> list[Progress]:
    found = {run.pk: Progress(Counter(dict.fromkeys(STATES, 0)), Counter()) for run in runs}
    rows = (
        with_states(ModelUnit.objects.filter(run__in=runs)).values_list("run", "state", "cause").annotate(n=Count("pk"))
    )
    for run_id, state, cause, number in rows:
        found[run_id].states[state] += number
        if state == "failed":
            found[run_id].causes[cause or Cause.OTHER.value] += number
    return list(found.values())


def progress_of(run: ModelRun) -> Progress:
    return progress_of_all([run])[0]


def totals_of(run: ModelRun) -> Counter[str]:
    totals: Counter[str] = Counter()
    for counts in run.units.filter(is_done=True).values_list("counts", flat=True):
        totals.update(counts)
    return totals
