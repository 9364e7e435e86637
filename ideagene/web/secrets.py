"""Showing a new link or token on a page that can be reloaded without making another.

The database holds only a secret's digest, so the secret waits in a cookie."""

from zlib import crc32

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

SHOWN_SECONDS = 600


def redirect_with_secret(request: HttpRequest, path: str, secret: str) -> HttpResponse:
    response = redirect(f"{path}?new")
    limits = {"max_age": SHOWN_SECONDS, "path": path, "secure": settings.SESSION_COOKIE_SECURE, "samesite": "Strict"}
    response.set_signed_cookie(_cookie_name(path), secret, salt=_salt(request), httponly=True, **limits)
    return response


def secret_to_show(request: HttpRequest) -> str:
    if "new" not in request.GET:
        return ""
    return request.get_signed_cookie(_cookie_name(request.path), "", salt=_salt(request), max_age=SHOWN_SECONDS) or ""


def _cookie_name(path: str) -> str:
    """A page is also sent the cookies of the pages above it, which would hide its own if they had the same name."""
    return f"ideagene_secret_{crc32(path.encode()):08x}"


def _salt(request: HttpRequest) -> str:
    """Whoever signs in next in this browser is not shown the secret."""
    return f"secret of user {request.user.pk}"
