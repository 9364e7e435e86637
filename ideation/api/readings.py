"""The API routes of what a model reads in one's own draft, and of the runs, which admins see."""

from typing import Any

from django.http import Http404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene.api.runs import RunApi, StartRunSerializer, start_or_estimate
from ideagene.api.schema import operation
from ideagene.llm.estimates import Estimate
from ideation import access
from ideation.models import PaperDraft
from ideation.paper_drafts.reading import runs
from ideation.paper_drafts.reading.report import DraftReading
from ideation.paper_drafts.results import current_reading


class ReadingRunApi(RunApi):
    kind = runs.READING


RUN_API = ReadingRunApi()
all_runs = RUN_API.collection_view()


@operation("get_draft_reading", {200: DraftReading}, method="GET", gives_report=True)
@operation(
    "start_draft_reading",
    {200: Estimate, 202: DraftReading, 409: "A model is reading this draft."},
    body=StartRunSerializer,
    method="POST",
)
@operation("discard_draft_reading", {204: "It is deleted."}, method="DELETE")
@api_view(["GET", "POST", "DELETE"])
def reading(request: Request, paper_draft_id: int) -> Response:
    """What a model reads in your draft. POST sends the draft to a model, and needs the curator role."""
    draft, _ = access.paper_draft_for(request, paper_draft_id, runs.READER_ROLE if request.method == "POST" else None)

    def start(given: dict[str, Any]) -> DraftReading:
        runs.start_reading(draft=draft, **given)
        return _report_on(draft)

    if request.method == "POST":
        return start_or_estimate(request, StartRunSerializer, start)
    if request.method == "DELETE":
        runs.discard_reading(draft=draft)
        return Response(status=204)
    return Response(_report_on(draft))


@operation("cancel_draft_reading", {200: DraftReading, 409: "No model is reading this draft."})
@api_view(["POST"])
def cancel(request: Request, paper_draft_id: int) -> Response:
    """Stop the model. The stages that are done stay."""
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    runs.cancel_reading(draft=draft)
    return Response(_report_on(draft))


def _report_on(draft: PaperDraft) -> DraftReading:
    if (report := current_reading(draft)) is None:
        raise Http404
    return report
