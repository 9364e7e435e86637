"""The REST routes that compare models and prompt versions on gold. All are for admins."""

from typing import TypedDict

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.draft_comparisons import runs
from annotation.draft_comparisons.figures import ComparisonOutline, ComparisonReport
from annotation.draft_comparisons.gold import AuditedDrafts
from annotation.draft_comparisons.reports import outline_comparisons, report_on
from annotation.draft_comparisons.results import GOLD_TO_DRAW, SCORES
from genomes.models import Sighting
from ideagene import access
from ideagene.api.base import paged
from ideagene.api.runs import EstimateSerializer, RunApi, start_or_estimate
from ideagene.api.schema import Page, operation
from ideagene.llm.estimates import Estimate
from ideagene.models import Role


class StartComparisonSerializer(EstimateSerializer):
    kind = serializers.ChoiceField(list(runs.TASKS), required=False)
    models = serializers.ListField(child=serializers.CharField(), required=False, allow_empty=False)
    prompt_versions = serializers.ListField(
        child=serializers.IntegerField(min_value=0), required=False, allow_empty=False
    )
    size = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False)
    budget = serializers.IntegerField(required=False, help_text="For each run, in tokens.")


class AuditedDraftList(TypedDict):
    audited_drafts: list[AuditedDrafts]


@operation("list_draft_comparisons", Page("comparisons", ComparisonOutline), method="GET")
@operation(
    "start_draft_comparison",
    {200: Estimate, 202: ComparisonReport, 409: "Another comparison of this kind is under way."},
    body=StartComparisonSerializer,
    method="POST",
)
@api_view(["GET", "POST"])
def comparisons(request: Request, slug: str) -> Response:
    """The project's comparisons, the latest first. POST runs each model with each version on one sample of gold."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        return start_or_estimate(
            request,
            StartComparisonSerializer,
            lambda given: report_on(runs.start_comparison(project=admin.project, by=admin, **given), admin),
        )
    return paged(request, runs.list_comparisons().filter(project=admin.project), "comparisons", outline_comparisons)


@operation("get_draft_comparison", ComparisonReport, method="GET", gives_report=True)
@operation("remove_draft_comparison", {204: None}, method="DELETE")
@api_view(["GET", "DELETE"])
def comparison(request: Request, draft_comparison_id: int) -> Response:
    """A comparison's report, on the gold as it stands. DELETE stops the comparison and removes it."""
    found, admin = access.load(request, runs.list_comparisons(), draft_comparison_id, Role.ADMIN)
    if request.method == "DELETE":
        runs.remove_comparison(comparison=found, by=admin)
        return Response(status=204)
    report, topics = SCORES.current_for(admin, comparison_id=found.pk)
    Sighting.record(admin, topics, Sighting.Of.LABEL)
    return Response(report)


@operation("list_audited_drafts", AuditedDraftList, gives_report=True)
@api_view(["GET"])
def audited_drafts(request: Request, slug: str) -> Response:
    """How many genes of each model's stored drafts were kept, edited and rejected by those who audited them."""
    admin = access.member_of(request, slug, Role.ADMIN)
    _, audits, topics = GOLD_TO_DRAW.current_for(admin, kind="genomes")
    Sighting.record(admin, topics, Sighting.Of.LABEL)
    return Response({"audited_drafts": audits})


class ComparisonRunApi(RunApi):
    kind = runs.COMPARING


RUN_API = ComparisonRunApi()
