"""The REST routes of ratings. People rate through the routes of campaigns."""

from dataclasses import fields

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.agreement.figures import JudgeTest
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, TypedField, operation
from ideagene.models import Member, Role
from ideagene.projects.membership import get_member
from ideation.rating.core_papers import CorePaperRow, core_papers, describe_papers, set_authors
from ideation.rating.ratings import SUBSETS, Rating, Selection, require_subset, select_ratings, show_ratings
from ideation.rating.results import RATINGS

PAGE_SIZE = 100

_ROW_KEYS = "A key is `all`, a stage, or a criterion such as `problem.clarity`."
_FILTERS = [OpenApiParameter("subset", str, enum=list(SUBSETS)), OpenApiParameter("model", str)]


class AuthorsSerializer(serializers.Serializer):
    paper = serializers.IntegerField(min_value=1, max_value=2**62)
    authors = serializers.ListField(child=serializers.CharField(), max_length=100)


class RatingSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {field.name: TypedField(list[int] if field.name == "drafts" else field.type) for field in fields(Rating)}


class FigureSerializer(serializers.Serializer):
    value = TypedField(float | None)
    ci = TypedField(list[float] | None)


class AgreementSerializer(serializers.Serializer):
    spearman = FigureSerializer(source="figures.spearman")
    weighted_kappa = FigureSerializer(source="figures.weighted_kappa")
    alpha = FigureSerializer(source="figures.alpha")
    mean_error = FigureSerializer(source="figures.mean_error")
    exact = FigureSerializer(source="figures.exact")
    shift = FigureSerializer(source="figures.shift")
    ideas = serializers.IntegerField()
    undefined = serializers.CharField(allow_null=True)


class ComparisonSerializer(serializers.Serializer):
    people = AgreementSerializer()
    model = AgreementSerializer()
    constant = AgreementSerializer()


class VariantSerializer(serializers.Serializer):
    name = serializers.CharField()
    ideas = serializers.IntegerField()
    means = serializers.DictField(child=FigureSerializer(), help_text=_ROW_KEYS)
    model_mean = FigureSerializer()
    against_full = FigureSerializer()
    pairs = serializers.IntegerField()


class RatingReportSerializer(serializers.Serializer):
    ratings = serializers.IntegerField()
    ideas = serializers.IntegerField()
    raters = serializers.IntegerField()
    agreement = serializers.DictField(child=ComparisonSerializer(), help_text=_ROW_KEYS)
    variants = VariantSerializer(many=True)
    judge_tests = TypedField(list[JudgeTest])
    warnings = TypedField(list[str])
    withheld = serializers.IntegerField()


def _select_from_query(request: Request, admin: Member) -> Selection:
    return select_ratings(admin, request.query_params.get("subset", ""), request.query_params.get("model", ""))


@operation("list_ratings", Page("ratings", RatingSerializer), parameters=_FILTERS)
@api_view(["GET"])
def ratings(request: Request, slug: str) -> Response:
    """People's ratings of ideas (admin). Whoever has read an idea's ratings is never asked to rate it."""
    admin = access.member_of(request, slug, Role.ADMIN)
    selected = _select_from_query(request, admin).ratings
    return paged(request, selected, "ratings", lambda page: show_ratings(admin, page), size=PAGE_SIZE)


@operation("rating_report", RatingReportSerializer, parameters=_FILTERS, gives_report=True)
@api_view(["GET"])
def report(request: Request, slug: str) -> Response:
    """Agreement among people and with the model, and scores by variant (admin, viewer)."""
    member, query = access.member_of(request, slug, Role.VIEWER), request.query_params
    require_subset(subset := query.get("subset") or "all")
    results = RATINGS.current_for(member, subset=subset, model=query.get("model", ""))
    values = vars(results.report) | {"withheld": results.withheld}
    return Response(RatingReportSerializer(values).data)


@operation("list_core_papers", Page("papers", CorePaperRow), method="GET")
@operation("set_authors", CorePaperRow, body=AuthorsSerializer, method="POST")
@api_view(["GET", "POST"])
def papers(request: Request, slug: str) -> Response:
    """The papers that ideas grew from (admin). POST names the annotators who wrote one, and rate its ideas first."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "GET":
        return paged(request, core_papers(admin.project), "papers", describe_papers, size=PAGE_SIZE)
    body = read_body(request, AuthorsSerializer)
    paper = get_object_or_404(admin.project.papers, pk=body["paper"])
    set_authors(paper=paper, members={get_member(admin.project, name) for name in body["authors"]}, by=admin)
    return Response(describe_papers([paper])[0])
