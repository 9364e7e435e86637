"""Runs of which a page shows only the latest: choosing the model, telling how far it is, and cancelling."""

from typing import Any

from django import forms
from rest_framework import serializers

from ideagene.errors import Refusal
from ideagene.llm import config, progress, runs
from ideagene.llm.failures import Cause
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.models import Member, ModelRun, Project
from ideagene.web.openapi import INTEGER, TEXT, a_map, an_object

RUN = an_object(
    {"id": INTEGER, "model": TEXT, "state": TEXT, "done": INTEGER, "total": INTEGER, "tokens": INTEGER},
    {"stopped_because": TEXT, "failures": a_map(INTEGER, "cause"), "counts": a_map(INTEGER, "name")},
)
MODEL_CHOICE = {"model": TEXT, "budget": INTEGER}


class ModelChoice(serializers.Serializer):
    model = serializers.CharField(required=False)
    budget = serializers.IntegerField(required=False)


class ModelChoiceForm(forms.Form):
    """Which model does a run, and on what budget. `problem` says why there is none to choose."""

    model = forms.ChoiceField()
    budget = forms.IntegerField(label="Budget, in tokens", initial=DEFAULT_BUDGET)

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        fields: dict[str, Any] = self.fields
        self.problem = ""
        try:
            config.model_named()
            fields["model"].choices = [(model.name, str(model)) for model in config.models()]
        except Refusal as refusal:
            self.problem = str(refusal)


def cancel_live(admin: Member, task: str) -> None:
    for run in runs.live_runs(admin.project).filter(task=task):
        runs.cancel_run(run=run, by=admin)


def run_state(project: Project, task: str) -> dict[str, Any] | None:
    """Of the latest run of a task."""
    run: ModelRun | None = project.model_runs.filter(task=task).order_by("pk").last()
    if run is None:
        return None
    so_far = progress.progress_of(run)
    return {
        "id": run.pk,
        "model": run.model_id,
        "state": so_far.state,
        "done": so_far.states["done"],
        "total": so_far.total,
        "tokens": run.tokens,
        "stopped_because": run.stopped_because,
        "failures": {str(Cause(code).label): number for code, number in so_far.causes.most_common()},
        "counts": dict(progress.totals_of(run)),
    }
