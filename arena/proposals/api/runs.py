"""The REST routes for generating proposals. All are for admins."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.proposals import generating
from arena.proposals.api.shapes import PAGE, PAGE_SIZE, PLACES, Places
from arena.proposals.questions import questions_keyed
from arena.proposals.views.lookup import run_for
from ideagene.llm import progress, runs
from ideagene.llm.reporting import RUN_FIELDS, STATE
from ideagene.models import ModelRun, Role
from ideagene.projects import access
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import INTEGER, TEXT, a_page, an_object, operation, refusal

_RUN = an_object(RUN_FIELDS | {"unchanged": INTEGER})
_RUNS = a_page("runs", an_object({"id": INTEGER, "model": TEXT, "state": STATE}))
_RETRY = an_object({}, {"budget": INTEGER})
_START = an_object({}, {"model": TEXT, "system": TEXT, "budget": INTEGER, **PLACES})
_BUSY = refusal("This model is already writing proposals, or nothing is left to do.")


class _Retry(serializers.Serializer):
    budget = serializers.IntegerField(required=False)


class _Start(_Retry, Places):
    model = serializers.CharField(required=False)
    system = serializers.CharField(required=False)


@extend_schema(methods=["GET"], **operation("list_generation_runs", {200: _RUNS}), parameters=[PAGE])
@extend_schema(methods=["POST"], **operation("start_generation_run", {202: _RUN, 409: _BUSY}, _START))
@api_view(["GET", "POST"])
def collection(request: Request, slug: str) -> Response:
    """List the runs, newest first, or start one: by default, the default model on every question and setting."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method != "POST":
        found = generating.generation_runs().filter(project=admin.project).order_by("-pk")
        return paged(request, found, "runs", lambda page: _heads(list(page)), size=PAGE_SIZE)
    given = read_body(request, _Start)
    given["questions"] = questions_keyed(admin.project, given.get("questions", ()))
    started = generating.start_generating(project=admin.project, by=admin, **given)
    return Response(generating.describe(started), status=202)


def _heads(some: list[ModelRun]) -> list[dict[str, Any]]:
    states = (each.state for each in progress.progress_of_all(some))
    return [{"id": run.pk, "model": run.model_id, "state": state} for run, state in zip(some, states, strict=True)]


@extend_schema(**operation("get_generation_run", {200: _RUN}))
@api_view(["GET"])
def run(request: Request, model_run_id: int) -> Response:
    """How far it is, what it has cost, and what failed."""
    return Response(generating.describe(run_for(request, model_run_id)[0]))


@extend_schema(**operation("cancel_generation_run", {200: _RUN, 409: refusal("The run has ended.")}))
@api_view(["POST"])
def cancel(request: Request, model_run_id: int) -> Response:
    """Stop it. The proposals that are written stay."""
    run, admin = run_for(request, model_run_id)
    runs.cancel_run(run=run, by=admin)
    return Response(generating.describe(ModelRun.objects.get(pk=run.pk)))


@extend_schema(**operation("retry_generation_run", {202: _RUN, 409: _BUSY}, _RETRY))
@api_view(["POST"])
def retry(request: Request, model_run_id: int) -> Response:
    """Ask again for what is missing. `budget` is the new total."""
    run, admin = run_for(request, model_run_id)
    runs.retry_run(run=run, by=admin, **read_body(request, _Retry))
    return Response(generating.describe(run), status=202)
