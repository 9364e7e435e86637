"""The REST routes for model drafts. All are for admins."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.extraction import reporting, starting
from ideagene.llm import config, progress
from ideagene.llm.reporting import RUN_FIELDS, STATE
from ideagene.llm.routes import Budget
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.api import read_body
from ideagene.web.openapi import BOOLEAN, INTEGER, TEXT, a_code, a_list, an_object, operation, refusal

RUNS_LISTED = 100

_KIND = a_code(list(starting.TASKS))
_HEAD = {"id": INTEGER, "kind": _KIND, "state": STATE}
RUN = an_object(RUN_FIELDS | _HEAD | dict.fromkeys(reporting.COUNTS, INTEGER))
_IDS = a_list(INTEGER)
_CHOICE = {"lineages": _IDS, "papers": _IDS, "without_genes": BOOLEAN, "limit": INTEGER}
_START = {"type": "object", "properties": {"kind": _KIND, "model": TEXT, "budget": INTEGER, **_CHOICE}}
_MODELS = an_object({"models": a_list(an_object({"name": TEXT, "model": TEXT, "context": INTEGER}))})
_BUSY = refusal("A run of this kind with this model is under way, or nothing is left to do.")


class _Start(Budget):
    kind = serializers.ChoiceField(list(starting.TASKS), required=False)
    model = serializers.CharField(required=False)
    lineages = serializers.ListField(child=serializers.IntegerField(), required=False, allow_empty=False)
    papers = serializers.ListField(child=serializers.IntegerField(), required=False, allow_empty=False)
    without_genes = serializers.BooleanField(required=False)
    limit = serializers.IntegerField(required=False)


@extend_schema(**operation("list_models", {200: _MODELS}))
@api_view(["GET"])
def models(request: Request, slug: str) -> Response:
    """The models that the operator has set, the default first."""
    access.member_of(request, slug, Role.ADMIN)
    return Response({"models": [{"name": m.name, "model": m.id, "context": m.context} for m in config.models()]})


@extend_schema(methods=["GET"], **operation("list_draft_runs", {200: an_object({"runs": a_list(an_object(_HEAD))})}))
@extend_schema(methods=["POST"], **operation("start_draft_run", {202: RUN, 409: _BUSY}, _START))
@api_view(["GET", "POST"])
def draft_runs(request: Request, slug: str) -> Response:
    """List the latest 100 runs, or start one: by default, genomes for every paper that has a text."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        given = read_body(request, _Start)
        choice = starting.Choice(**{name: given.pop(name) for name in _CHOICE if name in given})
        started = starting.start_drafting(project=admin.project, choice=choice, by=admin, **given)
        return Response(reporting.describe(started), status=202)
    latest = list(starting.draft_runs().filter(project=admin.project).order_by("-pk")[:RUNS_LISTED])
    rows = zip(latest, progress.progress_of_all(latest), strict=True)
    return Response({"runs": [{"id": r.pk, "kind": starting.KINDS[r.task], "state": p.state} for r, p in rows]})
