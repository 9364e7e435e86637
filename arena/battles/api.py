"""The REST routes for model judges. All are for admins. People's battles go through the campaign routes."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.battles.runs import describe, judging_runs, start_judging
from ideagene.llm import runs
from ideagene.llm.failures import Cause
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.api import read_body
from ideagene.web.openapi import BOOLEAN, INTEGER, TEXT, a_code, a_list, a_map, an_object, maybe, operation, refusal

_RUN = an_object(
    {
        **dict.fromkeys(["id", "total", "done", "failed", "tokens", "budget"], INTEGER),
        "state": a_code(["running", "done", "failed", "stopped"]),
        "model": TEXT,
        "stopped_because": maybe(TEXT),
        "causes": a_map(INTEGER, "cause"),
        "failures": a_list(an_object({"battle": INTEGER, "cause": a_code(Cause.values), "message": TEXT})),
    }
)
_START = {"type": "object", "properties": {"model": TEXT, "limit": INTEGER, "only_judged": BOOLEAN, "budget": INTEGER}}
_STEER = an_object({"action": a_code(["cancel", "retry"])}, {"budget": INTEGER})
_NOT_NOW = refusal("A run with this model is under way, or nothing is left to do.")


class _Start(serializers.Serializer):
    model = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False)
    only_judged = serializers.BooleanField(required=False)
    budget = serializers.IntegerField(required=False)


class _Steer(serializers.Serializer):
    action = serializers.ChoiceField(["cancel", "retry"])
    budget = serializers.IntegerField(required=False)


@extend_schema(**operation("start_battle_run", {202: _RUN, 409: _NOT_NOW}, _START))
@api_view(["POST"])
def start(request: Request, slug: str) -> Response:
    """Have a model judge battles in both orders, first those that people have judged."""
    admin = access.member_of(request, slug, Role.ADMIN)
    return Response(describe(start_judging(project=admin.project, by=admin, **read_body(request, _Start))), status=202)


@extend_schema(methods=["GET"], **operation("get_battle_run", {200: _RUN}))
@extend_schema(methods=["POST"], **operation("steer_battle_run", {200: _RUN, 409: _NOT_NOW}, _STEER))
@api_view(["GET", "POST"])
def run(request: Request, model_run_id: int) -> Response:
    """A run's progress and failures. POST cancels it, or retries what is not done, optionally with a new budget."""
    run, admin = access.load(request, judging_runs(), model_run_id, Role.ADMIN)
    if request.method == "POST":
        given = read_body(request, _Steer)
        if given["action"] == "cancel":
            runs.cancel_run(run=run, by=admin)
        else:
            runs.retry_run(run=run, budget=given.get("budget"), by=admin)
        run.refresh_from_db()
    return Response(describe(run))
