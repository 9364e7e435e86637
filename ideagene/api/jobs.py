"""The REST routes for following any job, for admins."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene.jobs import queue
from ideagene.models import Job, Role
from ideagene.projects import access
from ideagene.web.api import paged
from ideagene.web.openapi import (
    INTEGER,
    TEXT,
    a_code,
    an_object,
    listing,
    maybe,
    operation,
    refusal,
)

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
_CHANGED = {200: JOB, 409: refusal("The job is not in a state for that.")}


def job_data(job: Job) -> dict[str, Any]:
    fields = {name: getattr(job, name) for name in ("id", "title", "state", "progress", "total", "result")}
    return fields | {"url": reverse("api-job", args=[job.pk]), "error": job.error or None}


def started(job: Job) -> Response:
    data = job_data(job)
    return Response(data, status=202, headers={"Location": data["url"]})


def _load(request: Request, job_id: int) -> Job:
    return access.load(request, Job.objects.all(), job_id, Role.ADMIN)[0]


@extend_schema(**listing("list_jobs", "jobs", JOB))
@api_view(["GET"])
def jobs(request: Request, slug: str) -> Response:
    """The project's jobs, the newest first."""
    every = access.member_of(request, slug, Role.ADMIN).project.jobs.order_by("-pk")
    return paged(request, every, "jobs", lambda page: list(map(job_data, page)))


@extend_schema(**operation("job", {200: JOB}))
@api_view(["GET"])
def job(request: Request, job_id: int) -> Response:
    """A job's state. Once it is `done`, `result` holds its outcome."""
    return Response(job_data(_load(request, job_id)))


@extend_schema(**operation("cancel_job", _CHANGED))
@api_view(["POST"])
def cancel(request: Request, job_id: int) -> Response:
    """Stop a job that has not ended."""
    queue.cancel(_load(request, job_id))
    return Response(job_data(_load(request, job_id)))


@extend_schema(**operation("retry_job", _CHANGED))
@api_view(["POST"])
def retry(request: Request, job_id: int) -> Response:
    """Start a failed or cancelled job again."""
    queue.retry(_load(request, job_id))
    return Response(job_data(_load(request, job_id)))
