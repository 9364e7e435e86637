"""The API routes that list papers, correct them, look them up and settle duplicates."""

from collections.abc import Callable
from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.literature.lookup import start_lookup
from genomes.models import Paper
from genomes.papers.catalog import PaperData, describe_papers, get_papers, search_papers
from genomes.papers.duplicates import DUPLICATES, still_open
from genomes.papers.edits import add_paper, edit_paper
from genomes.papers.full_texts import has_full_text
from genomes.papers.merge import decide_duplicate, merge_into
from genomes.papers.removal import archive_papers, delete_papers
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.corrections import PREVIEW, ReasonSerializer, correction_operation, make_correction, read_reason
from ideagene.api.jobs import JobSerializer, started
from ideagene.api.schema import Detail, Page, View, operation
from ideagene.corrections.making import CorrectionReport, NoChange
from ideagene.errors import Invalid
from ideagene.models import Member, Role

PAGE_SIZE = 200


class DuplicateSerializer(serializers.Serializer):
    first = serializers.IntegerField()
    second = serializers.IntegerField()
    reason = serializers.CharField()


class DuplicateDecisionSerializer(serializers.Serializer):
    first = serializers.IntegerField(min_value=1, max_value=2**62)
    second = serializers.IntegerField(min_value=1, max_value=2**62)
    keep = serializers.ChoiceField(["first", "second", "both"])


class PastedIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.CharField(allow_blank=True), help_text="DOIs or arXiv ids.")


class PaperDetailsSerializer(ReasonSerializer):
    """A detail that is null or empty is removed."""

    title = serializers.CharField(required=False)
    short_name = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    year = serializers.IntegerField(required=False, allow_null=True)
    authors = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    venue = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    doi = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    arxiv_id = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    abstract = serializers.CharField(required=False, allow_blank=True, allow_null=True)


class NewPaperSerializer(PaperDetailsSerializer):
    title = serializers.CharField()


class MergeSerializer(ReasonSerializer):
    into = serializers.IntegerField(min_value=1, max_value=2**62, help_text="The id of the paper that stays.")


class ChosenPapersSerializer(ReasonSerializer):
    papers = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=10_000)


class CorrectedPaper(PaperData, CorrectionReport):
    """The paper as the correction leaves it, or as it was before it was deleted, beside the correction's report."""


def _paper_operation(name: str, body: Any, method: str | None = None) -> Callable[[View], View]:
    replies = {200: CorrectedPaper, 409: "Work holds the paper, or things have moved on."}
    return operation(name, replies, body=body, method=method, parameters=[PREVIEW])


def _correct_paper(request: Request, curator: Member, correct: Callable[..., Paper], **given: Any) -> Response:
    """The paper is described inside the correction, since a preview leaves no trace of it."""
    described: list[PaperData] = []
    report = make_correction(request, curator, lambda **by: described.extend(describe_papers([correct(**by, **given)])))
    return Response({**described[0], **report})


@operation(
    "papers",
    Page("papers", PaperData),
    parameters=[
        OpenApiParameter("q", description="Words to search for."),
        OpenApiParameter("archived", bool, description="List the archived papers instead."),
        OpenApiParameter("has_full_text", bool, description="List only the papers with, or without, a full text."),
    ],
)
@api_view(["GET"])
def papers(request: Request, slug: str) -> Response:
    """The project's papers in the order of their arrival, 200 a page."""
    member = access.member_of(request, slug)
    archived = request.query_params.get("archived", "").lower() in ("true", "1")
    found = search_papers(member, request.query_params.get("q", "")[:300], archived=archived).order_by("pk")
    if wanted := request.query_params.get("has_full_text", "").lower():
        if wanted not in ("true", "1", "false", "0"):
            raise Invalid({"has_full_text": ["`has_full_text` must be true or false."]})
        found = found.filter(has_full_text() if wanted in ("true", "1") else ~has_full_text())
    return paged(request, found, "papers", describe_papers, size=PAGE_SIZE)


@_paper_operation("add_paper", NewPaperSerializer)
@api_view(["POST"])
def add(request: Request, slug: str) -> Response:
    """Add a paper by hand (curator). `effects` names the papers of which it may be a duplicate."""
    curator = access.member_of(request, slug, Role.CURATOR)
    return _correct_paper(
        request, curator, add_paper, project=curator.project, **read_body(request, NewPaperSerializer)
    )


@operation("get_paper", PaperData, method="GET")
@_paper_operation("edit_paper", PaperDetailsSerializer, "PATCH")
@_paper_operation("delete_paper", None, "DELETE")
@extend_schema(methods=["DELETE"], parameters=[OpenApiParameter("reason")])
@api_view(["GET", "PATCH", "DELETE"])
def paper(request: Request, paper_id: int) -> Response:
    """One paper. A curator edits its details with PATCH, and deletes it unless it was judged."""
    paper, member = access.load(
        request, Paper.objects.all(), paper_id, None if request.method in SAFE_METHODS else Role.CURATOR
    )
    [stored] = describe_papers([paper])
    if request.method == "DELETE":
        delete = partial(delete_papers, project=member.project, papers=[paper], reason=read_reason(request))
        return Response({**stored, **make_correction(request, member, delete)})
    if request.method == "PATCH":
        try:
            return _correct_paper(
                request, member, edit_paper, paper=paper, **read_body(request, PaperDetailsSerializer)
            )
        except NoChange as refusal:
            # A script may well send the same edit twice.
            return Response({**stored, "correction": None, "summary": str(refusal), "effects": [], "counts": {}})
    return Response(stored)


@_paper_operation("merge_paper", MergeSerializer)
@api_view(["POST"])
def merge(request: Request, paper_id: int) -> Response:
    """Merge this paper into another, which gains all the work on it (curator). The reply is the paper that stays."""
    paper, curator = access.load(request, Paper.objects.all(), paper_id, Role.CURATOR)
    body = read_body(request, MergeSerializer)
    if (into := curator.project.papers.filter(pk=body.pop("into")).first()) is None:
        raise Invalid({"into": [f"{curator.project} has no paper with this id."]})
    return _correct_paper(request, curator, merge_into, paper=paper, into=into, **body)


def _correct_many(request: Request, slug: str, correct: Callable[..., None]) -> Response:
    curator = access.member_of(request, slug, Role.CURATOR)
    body = read_body(request, ChosenPapersSerializer)
    body["papers"] = get_papers(curator.project, body["papers"])
    return Response(make_correction(request, curator, correct, project=curator.project, **body))


@correction_operation("delete_papers", ChosenPapersSerializer)
@api_view(["POST"])
def delete(request: Request, slug: str) -> Response:
    """Delete those of the papers that were never judged, and name what holds the rest (curator)."""
    return _correct_many(request, slug, delete_papers)


@correction_operation("archive_papers", ChosenPapersSerializer)
@api_view(["POST"])
def archive(request: Request, slug: str) -> Response:
    """Archive papers (curator). The work on them stays."""
    return _correct_many(request, slug, archive_papers)


@correction_operation("unarchive_papers", ChosenPapersSerializer)
@api_view(["POST"])
def unarchive(request: Request, slug: str) -> Response:
    """Bring archived papers back (curator)."""
    return _correct_many(request, slug, partial(archive_papers, is_archived=False))


@operation("look_up_papers", {202: JobSerializer}, body=PastedIdsSerializer)
@api_view(["POST"])
def paper_lookup(request: Request, slug: str) -> Response:
    """Start a job that adds papers by DOI or arXiv id. Its result has `found`, `present`, `unknown`, `unchecked`."""
    curator = access.member_of(request, slug, Role.CURATOR)
    body = read_body(request, PastedIdsSerializer, ignore_unknown=True)
    return started(start_lookup(text="\n".join(body["ids"]), by=curator))


@operation("list_duplicates", Page("pairs", DuplicateSerializer), method="GET", gives_report=True)
@operation("settle_duplicates", Detail, body=DuplicateDecisionSerializer, method="POST")
@api_view(["GET", "POST"])
def duplicates(request: Request, slug: str) -> Response:
    """Papers that may be the same (curator). POST merges a pair into the one to `keep`, or keeps both."""
    curator = access.member_of(request, slug, Role.CURATOR)
    if request.method == "POST":
        return Response({"detail": decide_duplicate(by=curator, **read_body(request, DuplicateDecisionSerializer))})
    pairs = DUPLICATES.current_for(curator)
    return paged(request, still_open(curator.project, pairs), "pairs", DuplicateSerializer)
