"""Reading what a request asks for."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 50


def is_fragment(request: HttpRequest) -> bool:
    """Whether a script asked, and will put the response into a page that is already open."""
    return request.headers.get("HX-Request") == "true"


def page_of(request: HttpRequest, things: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(things, size).get_page(request.GET.get("page"))


def whole_number(text: str | None) -> int | None:
    """An id or a counter from a form, or None when it is anything else."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else None
