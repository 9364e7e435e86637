"""The API routes that import files, list a project's imports and undo one."""

from dataclasses import asdict

from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.access import load_import
from genomes.importing import history, uploads
from genomes.importing.choices import parse_choices
from genomes.importing.hooks import Kept, Removed, UndoResult
from genomes.importing.undo import undo_import
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.corrections import PREVIEW, ReasonSerializer, make_correction
from ideagene.api.jobs import JobSerializer, started
from ideagene.api.schema import Page, operation
from ideagene.corrections.making import CorrectionReport, clean_reason
from ideagene.errors import Invalid
from ideagene.models import Role


class ImportSerializer(ReasonSerializer):
    files = serializers.ListField(child=serializers.FileField())
    preview = serializers.BooleanField(required=False)
    update = serializers.BooleanField(required=False, help_text="Take the files' side where they differ.")  # type: ignore[assignment]
    wording_only = serializers.BooleanField(required=False, help_text="The changed genes still say the same.")
    encoding = serializers.CharField(required=False, help_text="That of the files of text, in place of a guess.")
    column = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="A table's column for a field, as `title=Heading`."
    )
    only_known = serializers.BooleanField(required=False, help_text="Leave out a full text that matches no paper.")


class UndoReport(CorrectionReport):
    removed: list[Removed]
    kept: list[Kept]


@operation("list_imports", Page("imports", history.ImportJson), method="GET")
@operation(
    "import_files",
    {202: JobSerializer, 400: "No file, one that is too large, or an unknown encoding or field."},
    body=ImportSerializer,
    method="POST",
)
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def imports(request: Request, slug: str) -> Response:
    """The project's imports, the newest first (curator). POST starts a job that imports the files.

    With `preview`, its result says what they hold and where they differ from the project, and nothing is stored.
    """
    curator = access.member_of(request, slug, Role.CURATOR)
    if request.method != "POST":
        return paged(request, history.imports_for(curator), "imports", history.describe_imports)
    is_preview, update, wording_only = (_is_set(request, name) for name in ("preview", "update", "wording_only"))
    reason = clean_reason(request.POST.get("reason", ""))
    files = [file for name in request.FILES for file in request.FILES.getlist(name)]
    choices = parse_choices(request.POST.get("encoding", ""), request.POST.getlist("column"))
    saved = uploads.save_uploads(files, curator.project_id, "known" if _is_set(request, "only_known") else "", choices)
    if is_preview:
        return started(uploads.start_preview(files=saved, by=curator))
    return started(
        uploads.start_import(files=saved, by=curator, update=update, wording_only=wording_only, reason=reason)
    )


def _is_set(request: Request, name: str) -> bool:
    value = str(request.POST.get(name, request.query_params.get(name, "false"))).lower()
    if value not in ("true", "false", "1", "0"):
        raise Invalid({name: [f"`{name}` must be true or false."]})
    return value in ("true", "1")


@operation(
    "undo_import",
    {200: UndoReport, 409: "It is undone already, or an import or a model is at work."},
    body=ReasonSerializer,
    parameters=[PREVIEW],
)
@api_view(["POST"])
def undo(request: Request, import_id: int) -> Response:
    """Remove what an import brought. What others have built on, or another import also brought, is `kept`."""
    batch, curator = load_import(request, import_id)
    body, result = read_body(request, ReasonSerializer), UndoResult()
    report = make_correction(request, curator, undo_import, batch=batch, result=result, **body)
    return Response({**report, **asdict(result)})
