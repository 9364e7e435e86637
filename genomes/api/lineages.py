"""The API routes that edit lineages and find candidates for them. All are for curators."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.access import load_lineage
from genomes.candidates import decisions, search
from genomes.lineages import edits
from genomes.lineages.outline import LineageData, LineageSummary, Outline, lineage_data, list_lineages
from genomes.literature.services import CITATION_SERVICES
from genomes.models import Lineage
from ideagene import access
from ideagene.api.base import paged
from ideagene.api.corrections import PREVIEW, ReasonSerializer, make_correction, read_reason
from ideagene.api.jobs import JobSerializer, started
from ideagene.api.schema import Page, operation
from ideagene.corrections.making import CorrectionReport, NoChange
from ideagene.errors import Invalid
from ideagene.models import Member, Role
from ideagene.text import whole_number

_CONFLICT = "The lineage has changed meanwhile, or other work rests on it."
_REASON = OpenApiParameter("reason", str, description="Why. The next release lists it.")


class EditedLineage(LineageData, total=False):
    """The lineage as it now is, and what the edit touches, unless it changes nothing. A preview has no `correction`."""

    correction: int | None
    summary: str
    effects: list[str]
    counts: dict[str, int]


_EDITED = {200: EditedLineage, 409: _CONFLICT}


def _id_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1)


def _node_ids_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=_id_field(), max_length=10 * edits.MAX_PAPERS, help_text="Node ids.", **options)


class LineageDetailsSerializer(serializers.Serializer):
    title = serializers.CharField()
    domain = serializers.CharField(required=False, allow_blank=True)
    question = serializers.CharField(required=False, allow_blank=True)


class PaperToAddSerializer(serializers.Serializer):
    paper = _id_field()


class NodeToRemoveSerializer(ReasonSerializer):
    node = _id_field()


class LinkToMakeSerializer(ReasonSerializer):
    sources = _node_ids_field()
    target = _id_field()


class LinkToRemoveSerializer(ReasonSerializer):
    source = _id_field()  # type: ignore[assignment]
    target = _id_field()


class NodeOrderSerializer(serializers.Serializer):
    nodes = _node_ids_field()


class GatheringSerializer(serializers.Serializer):
    seeds = _node_ids_field(default=list)
    service = serializers.ChoiceField(list(CITATION_SERVICES), required=False)


class CandidateDecisionSerializer(serializers.Serializer):
    candidate = _id_field()
    decision = serializers.ChoiceField(decisions.DECISIONS)


def _body(request: Request, shape: type[serializers.Serializer]) -> dict[str, Any]:
    """Unlike `read_body`, this ignores unknown keys, so that a lineage which was read can be sent back."""
    body = shape(data=request.data, partial=request.method == "PATCH")
    body.is_valid(raise_exception=True)
    return body.validated_data


def _edit(request: Request, lineage: Lineage, curator: Member, edit: Callable[..., object], **given: Any) -> Response:
    report: Mapping[str, Any] = {}
    with suppress(NoChange):
        report = make_correction(request, curator, edit, lineage=lineage, **given)
    lineage.refresh_from_db()
    return Response({**lineage_data(lineage), **report})


@operation("list_lineages", Page("lineages", LineageSummary), method="GET")
@operation("create_lineage", {201: LineageData}, body=LineageDetailsSerializer, method="POST")
@api_view(["GET", "POST"])
def lineages(request: Request, slug: str) -> Response:
    """A project's lineages."""
    curator = access.member_of(request, slug, Role.CURATOR)
    if request.method == "POST":
        created = edits.create_lineage(project=curator.project, by=curator, **_body(request, LineageDetailsSerializer))
        return Response(lineage_data(created), 201)
    return paged(request, list_lineages(curator.project), "lineages", size=1000)


@operation("read_lineage", LineageData, method="GET")
@operation("describe_lineage", _EDITED, body=LineageDetailsSerializer, method="PATCH", parameters=[PREVIEW])
@operation(
    "delete_lineage", {200: CorrectionReport, 204: None, 409: _CONFLICT}, method="DELETE", parameters=[PREVIEW, _REASON]
)
@api_view(["GET", "PATCH", "DELETE"])
def lineage(request: Request, lineage_id: int) -> Response:
    """A lineage's papers in order, and its steps. Labels and genes are not part of it."""
    lineage, curator = load_lineage(request, lineage_id)
    if request.method == "DELETE":
        reason = read_reason(request, ignore_unknown=True)
        report = make_correction(request, curator, edits.delete_lineage, lineage=lineage, reason=reason)
        return Response(status=204) if report["correction"] else Response(report)
    if request.method == "PATCH":
        return _edit(request, lineage, curator, edits.update_lineage, **_body(request, LineageDetailsSerializer))
    return Response(lineage_data(lineage))


@operation("add_to_lineage", _EDITED, body=PaperToAddSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def add(request: Request, lineage_id: int) -> Response:
    """Add one of the project's papers."""
    lineage, curator = load_lineage(request, lineage_id)
    paper = curator.project.papers.filter(pk=_body(request, PaperToAddSerializer)["paper"]).first()
    if paper is None:
        raise Invalid({"paper": ["That paper is not in this project."]})
    return _edit(request, lineage, curator, edits.add_paper, paper=paper)


@operation("remove_from_lineage", _EDITED, body=NodeToRemoveSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def remove(request: Request, lineage_id: int) -> Response:
    """Take a paper out, with its links. It stays in the project."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, NodeToRemoveSerializer)
    return _edit(request, lineage, curator, edits.remove_paper, node_id=body.pop("node"), **body)


@operation("link_papers", _EDITED, body=LinkToMakeSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def link(request: Request, lineage_id: int) -> Response:
    """Make one step from the source nodes to the target node. A cycle is refused."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, LinkToMakeSerializer)
    ends = {"source_ids": body.pop("sources"), "target_id": body.pop("target")}
    return _edit(request, lineage, curator, edits.link, **ends, **body)


@operation("unlink_papers", _EDITED, body=LinkToRemoveSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def unlink(request: Request, lineage_id: int) -> Response:
    """Remove the link between two nodes. A hybrid step keeps its other sources, under a new id."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, LinkToRemoveSerializer)
    ends = {"source_id": body.pop("source"), "target_id": body.pop("target")}
    return _edit(request, lineage, curator, edits.unlink, **ends, **body)


@operation("reverse_link", _EDITED, body=LinkToRemoveSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def reverse(request: Request, lineage_id: int) -> Response:
    """Turn the link between two nodes around. A hybrid step keeps its other sources, under a new id."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, LinkToRemoveSerializer)
    ends = {"source_id": body.pop("source"), "target_id": body.pop("target")}
    return _edit(request, lineage, curator, edits.reverse, **ends, **body)


@operation("order_lineage", _EDITED, body=NodeOrderSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def order(request: Request, lineage_id: int) -> Response:
    """Put all nodes in this order. Parents must come before their children."""
    lineage, curator = load_lineage(request, lineage_id)
    return _edit(request, lineage, curator, edits.reorder, node_ids=_body(request, NodeOrderSerializer)["nodes"])


@operation("gather_candidates", {202: JobSerializer}, body=GatheringSerializer)
@api_view(["POST"])
def gather(request: Request, lineage_id: int) -> Response:
    """Start a job that finds candidates for the seeds, by default all nodes. Only a named service is called."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, GatheringSerializer)
    job = search.start_gathering(lineage=lineage, node_ids=body["seeds"], service=body.get("service", ""), by=curator)
    return started(job)


@operation(
    "list_candidates",
    decisions.CandidatesData,
    parameters=[OpenApiParameter("node", int, description="Only those of this seed.")],
)
@api_view(["GET"])
def candidates(request: Request, lineage_id: int) -> Response:
    """Undecided candidates, best first; rejected ones; and what each service's lists cover. `seed` is a paper id."""
    outline = Outline(load_lineage(request, lineage_id)[0])
    wanted = request.query_params.get("node")
    nodes = [outline.node(whole_number(wanted) or 0)] if wanted else outline.nodes
    return Response(decisions.candidates_data(outline, [node.paper_id for node in nodes]))


@operation("decide_on_candidate", {200: LineageData, 409: _CONFLICT}, body=CandidateDecisionSerializer)
@api_view(["POST"])
def decide(request: Request, lineage_id: int) -> Response:
    """`accept` adds the paper and links it to its seed, `add` leaves it unlinked, and `restore` undoes `reject`."""
    lineage, curator = load_lineage(request, lineage_id)
    body = _body(request, CandidateDecisionSerializer)
    decisions.decide(lineage=lineage, candidate_id=body["candidate"], decision=body["decision"], by=curator)
    return Response(lineage_data(lineage))
