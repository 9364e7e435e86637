"""The REST routes for getting papers in and out, and for following any job."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.importing import previews, uploads
from genomes.importing.listing import rows_of
from genomes.search import search_papers
from ideagene.errors import Invalid
from ideagene.models import Job, Role
from ideagene.projects import access
from ideagene.web.api import paged
from ideagene.web.openapi import BOOLEAN, INTEGER, TEXT, a_code, a_list, an_object, maybe, operation, refusal

PAGE_SIZE = 200

JOB = an_object(
    {
        "id": INTEGER,
        "url": TEXT,
        "title": TEXT,
        "state": a_code(Job.State.values),
        "progress": INTEGER,
        "total": INTEGER,
        "error": maybe(TEXT),
        "result": maybe({"type": "object"}),
    }
)
_PAPER = an_object(
    {"id": INTEGER, "title": TEXT, "year": maybe(INTEGER), "authors": a_list(TEXT), "has_full_text": BOOLEAN}
    | {name: maybe(TEXT) for name in ("venue", "doi", "arxiv_id", "abstract")}
)
_FILES = an_object({"files": a_list({"type": "string", "format": "binary"})}, {"preview": BOOLEAN})
_IMPORT = operation("import_files", {202: JOB, 400: refusal("No file, or one that is too large.")})
_IMPORT["request"] = {"multipart/form-data": _FILES}
_PAPERS = an_object({"count": INTEGER, "next": maybe(TEXT), "papers": a_list(_PAPER)})


def job_data(job: Job) -> dict[str, Any]:
    fields = {name: getattr(job, name) for name in ("id", "title", "state", "progress", "total", "result")}
    return fields | {"url": reverse("api-job", args=[job.pk]), "error": job.error or None}


@extend_schema(**_IMPORT)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def imports(request: Request, slug: str) -> Response:
    """Start a job that imports the files. With `preview`, its result says what they hold and nothing is stored."""
    admin = access.member_of(request, slug, Role.ADMIN)
    preview = str(request.POST.get("preview", request.query_params.get("preview", "false"))).lower()
    if preview not in ("true", "false", "1", "0"):
        raise Invalid({"preview": ["`preview` must be true or false."]})
    files = [file for name in request.FILES for file in request.FILES.getlist(name)]
    start = previews.start_preview if preview in ("true", "1") else uploads.start_import
    data = job_data(start(files=uploads.keep(files, admin.project_id), by=admin))
    return Response(data, status=202, headers={"Location": data["url"]})


@extend_schema(**operation("job", {200: JOB}))
@api_view(["GET"])
def job(request: Request, job_id: int) -> Response:
    """A job's state. Once it is `done`, `result` holds its outcome."""
    return Response(job_data(access.load(request, Job.objects.all(), job_id, Role.ADMIN)[0]))


@extend_schema(
    **operation("papers", {200: _PAPERS}),
    parameters=[OpenApiParameter("page", int), OpenApiParameter("q", str, description="Words to search for.")],
)
@api_view(["GET"])
def papers(request: Request, slug: str) -> Response:
    """The project's papers in the order of their arrival, 200 a page."""
    member = access.member_of(request, slug)
    found = search_papers(member, request.query_params.get("q", "")[:300]).order_by("pk")
    return paged(request, found, "papers", rows_of, size=PAGE_SIZE)
