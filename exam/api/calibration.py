"""The routes that set people beside models, and that review keys."""

from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from exam.access import exam_for, instance_for
from exam.api.exams import PAGE_SIZE
from exam.models import ExamItem, Instance, KeyReview
from exam.results import PEOPLE
from exam.solving import calibration as solving
from exam.solving.calibration import SELECTIONS, Calibration, StandingRow
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, operation
from ideagene.models import Member

_OUTDATED = "The item has another number of reviews than `after`."


class SampleSerializer(serializers.Serializer):
    per_type = serializers.IntegerField(required=False)
    overlap = serializers.IntegerField(required=False)


class ReviewSerializer(serializers.Serializer):
    decision = serializers.ChoiceField(KeyReview.Decision.values)
    reason = serializers.CharField()
    lines = serializers.DictField(required=False)
    after = serializers.IntegerField(required=False)


class OpenedCampaign(TypedDict):
    id: int
    items: int


class ReviewRow(TypedDict):
    decision: KeyReview.Decision
    reason: str
    key_before: dict[str, Any]
    key_after: dict[str, Any]


class ItemDetail(StandingRow):
    item: ExamItem
    against_key: dict[str, list[str]]
    answers: list[dict[str, Any]]
    reviews: list[ReviewRow]


@operation("get_calibration", Calibration, method="GET", gives_report=True)
@operation("open_calibration", {201: OpenedCampaign}, body=SampleSerializer, method="POST")
@api_view(["GET", "POST"])
def calibration(request: Request, exam_id: int) -> Response:
    """People beside models on the items that people answered; or open a campaign over a sample of the exam."""
    exam, admin = exam_for(request, exam_id)
    if request.method == "GET":
        return Response(PEOPLE.current_for(admin, exam_id=exam.pk).summary)
    campaign = solving.open_calibration(exam=exam, by=admin, **read_body(request, SampleSerializer))
    return Response(OpenedCampaign(id=campaign.pk, items=campaign.items.count()), status=201)


@operation(
    "list_exam_items",
    Page("items", StandingRow),
    parameters=[OpenApiParameter("only", enum=list(SELECTIONS))],
    gives_report=True,
)
@api_view(["GET"])
def items(request: Request, exam_id: int) -> Response:
    """How many people and models got each item right."""
    exam, admin = exam_for(request, exam_id)
    standings = PEOPLE.current_for(admin, exam_id=exam.pk).items
    chosen = solving.select_standings(standings, request.query_params.get("only"))
    return paged(request, chosen, "items", size=PAGE_SIZE)


@operation("get_exam_item", ItemDetail)
@api_view(["GET"])
def item(request: Request, instance_id: int) -> Response:
    """The item with its key, people's answers and earlier reviews. The caller is never given it afterwards."""
    return Response(_describe_item(*instance_for(request, instance_id)))


@operation("review_key", {200: ItemDetail, 409: _OUTDATED}, body=ReviewSerializer)
@api_view(["POST"])
def review(request: Request, instance_id: int) -> Response:
    """Keep, correct or retire. A correction has all the `lines`, as an answer does."""
    instance, admin = instance_for(request, instance_id)
    decided = solving.review_key(instance=instance, by=admin, **read_body(request, ReviewSerializer))
    return Response(_describe_item(decided.instance, admin))


def _describe_item(instance: Instance, admin: Member) -> ItemDetail:
    standing = solving.reveal_item(instance, admin)
    reviews: Any = instance.reviews.values(*ReviewRow.__annotations__)
    return {
        **standing.as_data(),
        "item": instance.as_item(),
        "against_key": {name: list(value) for name, value in standing.against_key.items()},
        "answers": [answer.data | {"source": answer.source} for answer in standing.answers],
        "reviews": list(reviews),
    }
