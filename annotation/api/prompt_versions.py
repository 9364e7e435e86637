"""The API routes for a project's versions of the drafting prompts. All are for admins."""

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.prompt_versions import reports, versions
from annotation.prompt_versions.reports import Candidate, QuestionReport, VersionReport, VersionRow
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, operation


class NewPromptVersionSerializer(serializers.Serializer):
    instructions = serializers.CharField(required=False, allow_blank=True)
    examples = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="The ids of gold items, the most important first."
    )
    is_default = serializers.BooleanField(required=False)


class PreviewQuestionSerializer(serializers.Serializer):
    subject = serializers.IntegerField(help_text="The id of a paper, or for diffs that of a step.")
    model = serializers.CharField(required=False)


@operation("list_prompt_versions", Page("versions", VersionRow), method="GET")
@operation("add_prompt_version", {201: VersionReport}, body=NewPromptVersionSerializer, method="POST")
@api_view(["GET", "POST"])
def version_list(request: Request, slug: str, draft_kind: str) -> Response:
    """The versions for `genomes` or `diffs`, the newest first. Version 0 is the built-in prompts. A POST adds one."""
    admin = access.admin_for_prompts(request, slug, draft_kind)
    if request.method != "POST":
        return paged(request, reports.list_versions(admin.project, draft_kind), "versions")
    given = read_body(request, NewPromptVersionSerializer)
    made = versions.add_version(project=admin.project, kind=draft_kind, by=admin, **given)
    return Response(reports.describe_version(admin.project, draft_kind, made.number, admin), status=201)


@operation("list_example_candidates", Page("items", Candidate), gives_report=True)
@api_view(["GET"])
def candidates(request: Request, slug: str, draft_kind: str) -> Response:
    """The gold items that you could make examples of."""
    admin = access.admin_for_prompts(request, slug, draft_kind)
    offered = reports.list_candidates(admin.project, draft_kind, admin)
    return paged(request, offered, "items")


@operation("get_prompt_version", VersionReport)
@api_view(["GET"])
def version(request: Request, slug: str, draft_kind: str, version_number: int) -> Response:
    """A version's texts, and those of its examples that you are not blind to."""
    admin = access.admin_for_prompts(request, slug, draft_kind, version_number)
    return Response(reports.describe_version(admin.project, draft_kind, version_number, admin))


@operation("set_default_prompt_version", {204: None})
@api_view(["POST"])
def make_default(request: Request, slug: str, draft_kind: str, version_number: int) -> Response:
    """Have new runs take this version unless they name another."""
    admin = access.admin_for_prompts(request, slug, draft_kind, version_number)
    versions.set_default(project=admin.project, kind=draft_kind, number=version_number, by=admin)
    return Response(status=204)


@operation("preview_draft_question", QuestionReport, body=PreviewQuestionSerializer)
@api_view(["POST"])
def question(request: Request, slug: str, draft_kind: str, version_number: int) -> Response:
    """The exact first question that a model would get with this version. No model is called."""
    admin = access.admin_for_prompts(request, slug, draft_kind, version_number)
    given = read_body(request, PreviewQuestionSerializer)
    return Response(reports.preview_question(admin.project, draft_kind, version_number, by=admin, **given))
