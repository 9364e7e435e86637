"""`Prefer: respond-async` (RFC 7240), with which a caller has a job compute a route's slow report.

Such a route lists `PREFER` among its parameters, and gives `is_async=prefers_async(request)` to `current_for`.
"""

import re
from typing import Literal, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

RESPOND_ASYNC = "respond-async"
PREFER = OpenApiParameter(
    "Prefer",
    str,
    OpenApiParameter.HEADER,
    description=f"With `{RESPOND_ASYNC}`, a report that takes long is computed by a job, and the reply is 202.",
)
RETRY_AFTER = OpenApiParameter(
    "Retry-After", int, OpenApiParameter.HEADER, description="The seconds to wait.", response=[202]
)


class PendingReport(TypedDict):
    """A job is computing the report. Send the same request again."""

    detail: str
    state: Literal["queued", "running"]
    progress: int
    total: int


def prefers_async(request: Request) -> bool:
    """It holds only for a GET, since the caller has to send the request again."""
    preferences = (re.split("[;=]", each)[0] for each in request.headers.get("Prefer", "").split(","))
    return request.method == "GET" and RESPOND_ASYNC in {each.strip().lower() for each in preferences}
