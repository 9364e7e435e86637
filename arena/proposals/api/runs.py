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
from ideagene.llm import progress
from ideagene.llm.reporting import RUN_FIELDS, STATE
from ideagene.llm.routes import Budget
from ideagene.models import ModelRun, Role
from ideagene.projects import access
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import INTEGER, TEXT, a_page, an_object, operation, refusal

RUN = an_object(RUN_FIELDS | {"unchanged": INTEGER})
_RUNS = a_page("runs", an_object({"id": INTEGER, "model": TEXT, "state": STATE}))
_START = an_object({}, {"model": TEXT, "system": TEXT, "budget": INTEGER, **PLACES})
_BUSY = refusal("This model is already writing proposals, or nothing is left to do.")


class _Start(Budget, Places):
    model = serializers.CharField(required=False)
    system = serializers.CharField(required=False)


@extend_schema(methods=["GET"], **operation("list_generation_runs", {200: _RUNS}), parameters=[PAGE])
@extend_schema(methods=["POST"], **operation("start_generation_run", {202: RUN, 409: _BUSY}, _START))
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
