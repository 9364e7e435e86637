"""The routes that prepare a build: the terms that it would mask, and the task types that the project is ready for."""

from collections.abc import Sequence
from typing import TypedDict

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from exam.building.readiness import READINESS, Readiness
from exam.building.terms import TERMS, Term, TermRow, choose_terms, record_sightings, serialize_terms
from exam.models import TermChoice
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, operation
from ideagene.models import Role

TERMS_PER_PAGE = 1_000


class BuildScopeSerializer(serializers.Serializer):
    include_imported = serializers.BooleanField(default=False)
    include_single = serializers.BooleanField(default=False)


class TermChoiceSerializer(serializers.Serializer):
    terms = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=TERMS_PER_PAGE)
    decision = serializers.ChoiceField(TermChoice.Decision.values)


class ChangedTerms(TypedDict):
    changed: int


def _scope(request: Request) -> dict[str, bool]:
    query = BuildScopeSerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    return query.validated_data


@operation(
    "list_masked_terms", Page("terms", TermRow), method="GET", parameters=[BuildScopeSerializer], gives_report=True
)
@operation("choose_masked_terms", ChangedTerms, body=TermChoiceSerializer, method="POST")
@api_view(["GET", "POST"])
def masked_terms(request: Request, slug: str) -> Response:
    """List the terms that a build would mask. POST keeps some in sight, masks them, or takes that choice back."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        changed = choose_terms(project=admin.project, by=admin, **read_body(request, TermChoiceSerializer))
        return Response({"changed": changed})
    terms = TERMS.current_for(admin, **_scope(request))

    def show(page: Sequence[Term]) -> list[TermRow]:
        record_sightings(page, admin)
        return serialize_terms(page)

    return paged(request, terms, "terms", show, size=TERMS_PER_PAGE)


@operation("get_exam_readiness", Readiness, parameters=[BuildScopeSerializer], gives_report=True)
@api_view(["GET"])
def readiness(request: Request, slug: str) -> Response:
    """How near the project is to each task type, and which labels would unlock the most."""
    admin = access.member_of(request, slug, Role.ADMIN)
    return Response(READINESS.current_for(admin, **_scope(request)))
