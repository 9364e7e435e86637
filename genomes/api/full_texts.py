"""The API routes that list, attach, remove and fetch full texts."""

from typing import TypedDict

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.importing.uploads import start_attaching
from genomes.literature.fetching import start_fetch
from genomes.models import Paper, PaperText
from genomes.papers.catalog import get_papers
from genomes.papers.full_texts import TextData, describe_texts, remove_text
from ideagene import access
from ideagene.api.base import read_body
from ideagene.api.corrections import correction_operation, make_correction, read_reason
from ideagene.api.jobs import JobSerializer, started
from ideagene.api.schema import operation
from ideagene.models import Role


class FullTexts(TypedDict):
    texts: list[TextData]


class AttachSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A PDF, or one article in JATS XML.")


class FetchSerializer(serializers.Serializer):
    papers = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        max_length=10_000,
        help_text="By default, all that lack a full text and are not archived.",
    )


@operation("list_full_texts", FullTexts, method="GET")
@operation(
    "attach_full_text",
    {202: JobSerializer, 400: "Not one file, or one that is too large."},
    body=AttachSerializer,
    method="POST",
)
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def texts(request: Request, paper_id: int) -> Response:
    """The paper's full texts, of which the first is read. POST starts a job that attaches a file (curator)."""
    role = None if request.method in SAFE_METHODS else Role.CURATOR
    paper, member = access.load(request, Paper.objects.all(), paper_id, role)
    if request.method != "POST":
        return Response({"texts": describe_texts(paper)})
    files = [file for name in request.FILES for file in request.FILES.getlist(name)]
    return started(start_attaching(files=files, paper=paper, by=member))


@correction_operation("remove_full_text", None)
@extend_schema(parameters=[OpenApiParameter("reason")])
@api_view(["DELETE"])
def remove(request: Request, text_id: int) -> Response:
    """Remove a full text from its paper (curator). Evidence and items keep it."""
    text, curator = access.load(request, PaperText.objects.all(), text_id, Role.CURATOR, via="paper__project")
    return Response(make_correction(request, curator, remove_text, text=text, reason=read_reason(request)))


@operation("fetch_full_texts", {202: JobSerializer, 409: "A paper is not in the project."}, body=FetchSerializer)
@api_view(["POST"])
def fetch(request: Request, slug: str) -> Response:
    """Start a job that fetches open texts from arXiv and Europe PMC (curator). Its result has `outcomes`."""
    curator = access.member_of(request, slug, Role.CURATOR)
    body = read_body(request, FetchSerializer)
    return started(
        start_fetch(papers=get_papers(curator.project, body["papers"]) if "papers" in body else (), by=curator)
    )
