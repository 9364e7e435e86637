"""Helpers for views: paging, links, downloads and error responses."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext, gettext_noop

from ideagene.charts.tables import ReportTable
from ideagene.files.csv import write_csv
from ideagene.text import clean_line

PAGE_SIZE = 50
CSV_TYPE = "text/csv; charset=utf-8"
RESPOND_ASYNC = "respond-async"
ERROR_TITLES = {
    403: gettext_noop("Not allowed"),
    404: gettext_noop("Not found"),
    409: gettext_noop("Things have moved on"),
    410: gettext_noop("This link no longer works"),
}


def is_fragment(request: HttpRequest) -> bool:
    """Whether htmx or a script sent the request, and will put the response into a page that is already open."""
    return request.headers.get("HX-Request") == "true"


def is_report_poll(request: HttpRequest) -> bool:
    """Whether `jobs/report_state.html` sent the request. A page that waited for a run has yet to ask for its report."""
    trigger = request.headers.get("HX-Trigger")
    return is_fragment(request) and (trigger is None or trigger.endswith("-state"))


def prefers_async(request: HttpRequest) -> bool:
    """Whether a GET says `Prefer: respond-async`. Other methods cannot, since the caller must repeat the request."""
    preferences = (re.split("[;=]", each)[0] for each in request.headers.get("Prefer", "").split(","))
    return request.method == "GET" and RESPOND_ASYNC in {each.strip().lower() for each in preferences}


def paginate(request: HttpRequest, things: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(things, size).get_page(request.GET.get("page"))


def download(name: str, content: bytes, content_type: str) -> HttpResponse:
    """Send a file as an attachment. Its name is cleaned, so it may hold users' text."""
    disposition = content_disposition_header(True, re.sub(r"[/\\]", "-", clean_line(name)))
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def csv_download(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> HttpResponse:
    """`name` is the file's name without its ending."""
    return download(f"{name}.csv", write_csv(header, rows), CSV_TYPE)


def download_table(request: HttpRequest, tables: Iterable[ReportTable], prefix: str) -> HttpResponse:
    """Send the report table whose key is `?exhibit=`, as the file PREFIX-KEY, or answer 404."""
    for table in tables:
        if table.key == request.GET.get("exhibit"):
            return send_table(request, table, f"{prefix}-{table.key}")
    raise Http404


def send_table(request: HttpRequest, table: ReportTable, name: str) -> HttpResponse:
    """Send a report table as CSV, or its chart if the request has `?as=svg`."""
    ending = request.GET.get("as", "csv")
    if ending == "csv":
        return download(f"{name}.csv", table.as_csv(), CSV_TYPE)
    if ending == "svg" and table.chart:
        return download(f"{name}.svg", table.chart.file(), "image/svg+xml")
    raise Http404


def link_address(request: HttpRequest, secret: str) -> str:
    return full_address(request, reverse("link", args=[secret]))


def full_address(request: HttpRequest, path: str) -> str:
    address = settings.PUBLIC_ADDRESS
    return address.origin + path if address else request.build_absolute_uri(path)


def error_response(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """Answer with JSON for the API, plain text for a script, and otherwise a page."""
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    if is_fragment(request):
        return plain_response(message, status)
    context = {"title": gettext(ERROR_TITLES.get(status, gettext_noop("That did not work"))), "message": message}
    # The route's own help link would tell a sealed project from an address at which there is nothing.
    context["help_url"] = reverse("manual")
    return render(request, "ideagene/error.html", context, status=status)


def plain_response(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
