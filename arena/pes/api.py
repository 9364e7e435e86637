"""The REST routes of PES. Runs are for admins; scores are for whoever has the proposal in sight."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.models.proposals import Proposal, Setting
from arena.pes import dossier, following, listing, report, schemas, starting
from arena.pes.views import RUNS_A_PAGE, report_for
from arena.sight import proposals_in_sight, record_reading, require_sight
from ideagene.errors import Invalid
from ideagene.llm.routes import Budget
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import operation, refusal

SCORES_A_PAGE = 100
MOST_NAMED = 5000

_BUSY = refusal("A judge is at work in this project, or nothing is left to do.")
_PAGE = OpenApiParameter("page", int)
_SHOW = OpenApiParameter("show", str, enum=list(filter(None, listing.SELECTIONS)))
_CHOICE = [
    OpenApiParameter("questions", str, enum=["alone"], description="Those that have no lineage."),
    OpenApiParameter("panels", str, enum=["all"], description="Also count proposals that lack a judge."),
]


class _Start(Budget):
    models = serializers.ListField(child=serializers.CharField(), required=False, allow_empty=False)
    proposals = serializers.ListField(
        child=serializers.IntegerField(), required=False, allow_empty=False, max_length=MOST_NAMED
    )
    setting = serializers.ChoiceField(Setting.values, required=False)
    limit = serializers.IntegerField(required=False)
    afresh = serializers.BooleanField(required=False)


@extend_schema(parameters=_CHOICE, **operation("get_pes_report", {200: schemas.REPORT}))
@api_view(["GET"])
def figures(request: Request, slug: str) -> Response:
    """PES by system, gains, heatmaps and agreement, over the questions that you can no longer vote on."""
    return Response(report.describe(report_for(request, access.member_of(request, slug))))


@extend_schema(parameters=[_PAGE, _SHOW], **operation("list_pes_scores", {200: schemas.SCORES}))
@api_view(["GET"])
def scores(request: Request, slug: str) -> Response:
    """Each scored proposal, the highest first."""

    def rows_of(page: Any) -> list[dict[str, Any]]:
        return [{"proposal": pk} | listing.describe_score(score) for pk, score in page]

    in_sight = proposals_in_sight(access.member_of(request, slug))
    ranked = listing.ranked(in_sight, request.query_params.get("show", ""))
    return paged(request, ranked, "scores", rows_of, size=SCORES_A_PAGE)


@extend_schema(**operation("get_proposal_pes", {200: schemas.DOSSIER}))
@api_view(["GET"])
def proposal(request: Request, proposal_id: int) -> Response:
    """Its genes, likely parents, inferred dynamics, scores and the judges' reasons."""
    found, member = access.load(request, Proposal.objects.all(), proposal_id, via="question__project")
    require_sight(member, found.question_id)
    record_reading(member, [found])
    return Response(dossier.describe(dossier.dossier_of(member, found)))


@extend_schema(methods=["GET"], parameters=[_PAGE], **operation("list_pes_runs", {200: schemas.RUNS}))
@extend_schema(methods=["POST"], **operation("start_pes", {202: schemas.STARTED, 409: _BUSY}, schemas.START))
@api_view(["GET", "POST"])
def pes_runs(request: Request, slug: str) -> Response:
    """List the runs, the latest first, or start one for each judge of a panel."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method != "POST":
        every = starting.pes_runs().filter(project=admin.project).order_by("-pk")
        return paged(request, every, "runs", lambda page: list(map(following.describe, page)), size=RUNS_A_PAGE)
    given = read_body(request, _Start)
    if named := given.get("proposals"):
        live = Proposal.objects.filter(question__project=admin.project, is_withdrawn=False)
        if unknown := set(named) - set(live.values_list("pk", flat=True)):
            raise Invalid({"proposals": [f"This project has no proposal {min(unknown)}, or it is withdrawn."]})
        given["proposals"] = live.filter(pk__in=named)
    started = starting.start_pes(project=admin.project, by=admin, **given)
    return Response({"runs": list(map(following.describe, started))}, status=202)
