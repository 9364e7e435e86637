"""The routes that list, import, build, audit and download exams."""

from typing import TypedDict

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.auditing.findings import FindingJson
from exam import blinding, results
from exam.access import exam_for
from exam.api.corrections import RenameSerializer
from exam.auditing.checks import CHECKS
from exam.auditing.reports import AUDIT
from exam.building import builds
from exam.corrections.differences import ItemDifference, compare_with_earlier
from exam.corrections.edits import remove_exam, rename_exam
from exam.exams import PromptRow, exams_with_counts, export_exam, import_uploads, prompt_rows
from exam.models import Build
from exam.scoring.reports import ExamReport, ExamRow
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.corrections import correction_operation, make_correction, read_reason
from ideagene.api.schema import Page, operation
from ideagene.models import Job, Role
from ideagene.web.http import download

PAGE_SIZE = 200
BUILDS_PER_PAGE = 50
FINDINGS_PER_PAGE = 1_000


class ImportSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField())
    name = serializers.CharField(required=False)


class BuildOptionsSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=100)
    seed = serializers.IntegerField(required=False)
    per_type = serializers.IntegerField(required=False)
    types = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    include_imported = serializers.BooleanField(required=False)
    include_single = serializers.BooleanField(required=False)
    split = serializers.CharField(required=False, allow_blank=True, help_text="Keep to `train`, `dev` or `test`.")
    shares = serializers.CharField(required=False, allow_blank=True, help_text="For papers without a split: 80/10/10.")


class ImportedExam(ExamRow):
    warnings: list[str]
    # The earlier exam that this one seems to correct, and where the two differ.
    corrects: int | None
    differences: list[ItemDifference]


class AuditScope(TypedDict):
    is_partial: bool


class BuildRow(builds.BuildReport):
    id: int
    exam: int | None
    options: builds.StoredOptions
    is_partial: bool


class BuildStatus(TypedDict):
    job: int
    state: Job.State
    build: BuildRow | None


@operation("list_exams", Page("exams", ExamRow), method="GET")
@operation("import_exam", {201: ImportedExam}, body=ImportSerializer, method="POST")
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def exams(request: Request, slug: str) -> Response:
    """List the exams, or make one of uploaded files: a zip of a Questions folder, or files of items."""
    admin = access.member_of(request, slug, Role.VIEWER)
    rows = exams_with_counts(admin.project).order_by("pk").values("id", "name", "items")
    if request.method == "GET":
        return paged(request, rows, "exams", size=PAGE_SIZE)
    uploads = [file for name in request.FILES for file in request.FILES.getlist(name)]
    exam, warnings = import_uploads(uploads=uploads, name=request.POST.get("name", ""), by=admin)
    found = compare_with_earlier(exam, admin)
    compared = {"corrects": found and found.exam.pk, "differences": found.differences if found else []}
    warnings += [found.note] if found and found.note else []
    return Response({**rows.get(pk=exam.pk), "warnings": warnings, **compared}, status=201)


@operation("get_exam_report", ExamReport, method="GET", gives_report=True)
@correction_operation("rename_exam", RenameSerializer, method="PATCH")
@correction_operation("remove_exam", method="DELETE")
@api_view(["GET", "PATCH", "DELETE"])
def report(request: Request, exam_id: int) -> Response:
    """Each system's accuracy and the floors, over the items that the caller is not blind to.

    PATCH renames the exam. DELETE removes it, and sets its replies and answers aside.
    """
    exam, admin = exam_for(request, exam_id, Role.VIEWER)
    if request.method == "PATCH":
        return Response(make_correction(request, admin, rename_exam, exam=exam, **read_body(request, RenameSerializer)))
    if request.method == "DELETE":
        return Response(make_correction(request, admin, remove_exam, exam=exam, reason=read_reason(request)))
    return Response(results.SYSTEMS.current_for(admin, exam_id=exam.pk))


@operation("download_exam", OpenApiTypes.BINARY)
@api_view(["GET"])
def questions(request: Request, exam_id: int) -> HttpResponse:
    """A zip of the Questions folder, with the current keys. The caller is never given these items to solve."""
    exam, admin = exam_for(request, exam_id)
    return download(f"{exam}.zip", export_exam(exam, admin), "application/zip")


@operation("list_exam_prompts", Page("prompts", PromptRow))
@api_view(["GET"])
def prompts(request: Request, exam_id: int) -> Response:
    """The prompts without their keys, for a system that runs elsewhere."""
    return paged(request, blinding.reveal_prompts(*exam_for(request, exam_id)), "prompts", prompt_rows, size=PAGE_SIZE)


@operation(
    "get_exam_audit",
    Page("findings", FindingJson, extra=AuditScope),
    parameters=[OpenApiParameter("check", str, enum=list(CHECKS))],
    gives_report=True,
)
@api_view(["GET"])
def audit(request: Request, exam_id: int) -> Response:
    """The faults in an exam's items, less the items that the caller is blind to."""
    exam, admin = exam_for(request, exam_id)
    report = AUDIT.current_for(admin, exam_id=exam.pk)
    findings = report.where(request.query_params.get("check", ""))
    response = paged(request, [each.as_json() for each in findings], "findings", size=FINDINGS_PER_PAGE)
    response.data["is_partial"] = report.is_partial
    return response


@operation("list_exam_builds", Page("builds", BuildRow), method="GET")
@operation("start_exam_build", {202: BuildStatus}, body=BuildOptionsSerializer, method="POST")
@api_view(["GET", "POST"])
def exam_builds(request: Request, slug: str) -> Response:
    """Start a build as a job, or list the finished ones, newest first."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        job = builds.start_build(by=admin, options=builds.BuildOptions(**read_body(request, BuildOptionsSerializer)))
        return Response({"job": job.pk, "state": job.state, "build": None}, status=202)
    visible = blinding.visible_builds(admin)
    return paged(request, visible, "builds", lambda page: list(map(_build_row, page)), size=BUILDS_PER_PAGE)


@operation("get_exam_build_job", BuildStatus)
@api_view(["GET"])
def build_status(request: Request, job_id: int) -> Response:
    """A build's job, with the build once it is done."""
    job, admin = access.load(request, Job.objects.filter(task=builds.TASK), job_id, Role.ADMIN)
    build = Build.objects.get(pk=job.result["build"]) if job.state == Job.State.DONE else None
    if build:
        blinding.require_visible_build(admin, build)
    return Response({"job": job.pk, "state": job.state, "build": build and _build_row(build)})


def _build_row(build: Build) -> BuildRow:
    head = {"id": build.pk, "exam": build.exam_id, "options": build.options, "is_partial": build.is_partial}
    return head | build.report
