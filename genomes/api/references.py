"""The API routes that rank a paper's references, add one to a lineage, and correct one."""

from functools import partial

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.access import load_reference
from genomes.lineages.outline import LineageData, lineage_data
from genomes.models import Paper
from genomes.papers.catalog import get_papers
from genomes.references.edits import add_as_parent, correct_reference, find_lineage_for
from genomes.references.ranking import ReferencesData, references_data
from ideagene import access
from ideagene.api.base import read_body
from ideagene.api.corrections import PREVIEW, ReasonSerializer, correction_operation, make_correction
from ideagene.api.schema import operation
from ideagene.corrections.making import CorrectionReport, NoChange
from ideagene.errors import Invalid

_ID = partial(serializers.IntegerField, min_value=1, max_value=2**62, required=False, allow_null=True)
_TEXT = partial(serializers.CharField, required=False, allow_blank=True, allow_null=True)


class ParentToAddSerializer(ReasonSerializer):
    lineage = _ID(help_text="Needed if the citing paper is in several.")


class ReferenceDetailsSerializer(ReasonSerializer):
    title = serializers.CharField(required=False)
    year = serializers.IntegerField(required=False, allow_null=True)
    authors = serializers.ListField(child=serializers.CharField(), required=False, allow_null=True)
    venue = _TEXT()
    doi = _TEXT()
    arxiv_id = _TEXT()
    paper = _ID(help_text="The paper that it names, or null if its match is wrong.")


class AddedParent(CorrectionReport):
    """`lineage` is as the correction leaves it. `correction` is null in a preview, and if the link was there."""

    lineage: LineageData


def _unchanged(refusal: NoChange) -> CorrectionReport:
    """A script may well send the same request twice."""
    return {"correction": None, "summary": str(refusal), "effects": [], "counts": {}}


@operation("list_references", ReferencesData)
@api_view(["GET"])
def references(request: Request, paper_id: int) -> Response:
    """The paper's references, the likeliest parent first, with the passages that mention them."""
    return Response(references_data(access.load(request, Paper.objects.all(), paper_id)[0]))


@operation(
    "add_reference_to_lineage",
    {200: AddedParent, 409: "Things have moved on."},
    body=ParentToAddSerializer,
    parameters=[PREVIEW],
)
@api_view(["POST"])
def add(request: Request, reference_id: int) -> Response:
    """Link the reference to the citing paper as a parent (curator). A missing paper or lineage is made."""
    reference, curator = load_reference(request, reference_id)
    body = read_body(request, ParentToAddSerializer)
    lineage = curator.project.lineages.filter(pk=body.get("lineage") or 0).first()
    if body.pop("lineage", None) and not lineage:
        raise Invalid({"lineage": [f"{curator.project} has no lineage with this id."]})
    # The lineage is described inside the correction, since a preview leaves no trace of it.
    described: list[LineageData] = []
    call = partial(add_as_parent, reference=reference, lineage=lineage, **body)
    try:
        report = make_correction(request, curator, lambda by: described.append(lineage_data(call(by=by))))
    except NoChange as refusal:
        report = _unchanged(refusal)
        described += [lineage_data(each) for each in [lineage or find_lineage_for(reference.citing)] if each]
    return Response({"lineage": described[0], **report})


@correction_operation("correct_reference", ReferenceDetailsSerializer)
@api_view(["PATCH"])
def edit(request: Request, reference_id: int) -> Response:
    """Correct what was read of a reference, or the paper that it names (curator)."""
    reference, curator = load_reference(request, reference_id)
    body = read_body(request, ReferenceDetailsSerializer)
    if body.get("paper"):
        [body["paper"]] = get_papers(curator.project, [body["paper"]])
    try:
        return Response(make_correction(request, curator, correct_reference, reference=reference, **body))
    except NoChange as refusal:
        return Response(_unchanged(refusal))
