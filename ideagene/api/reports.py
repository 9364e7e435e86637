"""`Prefer: respond-async` (RFC 7240), with which a caller has a job compute a route's slow report."""

from typing import Literal, TypedDict

from drf_spectacular.utils import OpenApiParameter

from ideagene.web.http import RESPOND_ASYNC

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
