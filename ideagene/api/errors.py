"""The API's exception handler, which turns a Refusal, or a report that is still being computed, into a reply.

It cannot lie in `base.py`, which DRF imports while `rest_framework.views` is still loading.
"""

from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from ideagene.errors import Invalid, Refusal
from ideagene.jobs.reports import RETRY_SECONDS, ReportPending
from ideagene.web.http import RESPOND_ASYNC


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    """Faults in a body are listed under its top-level keys; any other refusal is a `detail`."""
    if isinstance(exception, Invalid):
        by_key: dict[str, list[str]] = {}
        for path, messages in exception.errors.items():
            by_key.setdefault(path.partition(".")[0], []).extend(messages)
        return Response(by_key, status=exception.status)
    if isinstance(exception, Refusal):
        return Response({"detail": str(exception)}, status=exception.status, headers=exception.headers)
    if isinstance(exception, ReportPending):
        job, headers = exception.job, {"Retry-After": str(RETRY_SECONDS), "Preference-Applied": RESPOND_ASYNC}
        reply = {"detail": str(exception), "state": job.state, "progress": job.progress, "total": job.total}
        return Response(reply, status=202, headers=headers)
    return exception_handler(exception, context)
