"""Security headers, compression, the language, waiting for reports, signing in and its lockout, refusals as pages."""

from collections.abc import Callable
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.middleware.gzip import GZipMiddleware
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext
from whitenoise.middleware import WhiteNoiseFileResponse

from ideagene.accounts.users import lockout_key
from ideagene.errors import Refusal
from ideagene.jobs.reports import asking_for_reports
from ideagene.web.http import error_response, is_fragment, is_report_poll, prefers_async

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class PageHeaders(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        # A cached page could show one person's labels to the next, or bring back an outdated form.
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class ReadersLanguage:
    """Show pages in the account's language, or else in the cookie's or the browser's.

    The API and a report's downloads stay English. So does a page for running a project: see `access.require_role`.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/") or "exhibit" in request.GET:
            language = settings.LANGUAGE_CODE
        else:
            language = getattr(request.user, "language", "") or translation.get_language_from_request(request)
        vars(request)["LANGUAGE_CODE"] = language
        with translation.override(language):
            return self.get_response(request)


class WaitingForReports:
    """Tells every `SlowReport` whether the request is a page's poll, or an API call that prefers a job."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_async = request.path_info.startswith("/api/") and prefers_async(request)
        # The tests that visit every route ask a page for a fragment too if it reads htmx's header, so few should.
        is_poll = cast(bool, SimpleLazyObject(lambda: is_report_poll(request)))
        with asking_for_reports(is_async=is_async, is_poll=is_poll):
            return self.get_response(request)


class CompressStaticText(GZipMiddleware):
    """WhiteNoise compresses only what `collectstatic` has gathered, and an install has no such step."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = isinstance(response, WhiteNoiseFileResponse) and response.get("Content-Type", "").startswith("text/")
        return super().process_response(request, response) if is_text and response.status_code == 200 else response


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> Any:
        """A script must never be led to the sign-in page, which it could mistake for success."""
        if is_fragment(request):
            return error_response(request, gettext("You are signed out."), 401)
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        response = error_response(request, str(exception), exception.status)
        for name, value in exception.headers.items():
            response[name] = value
        return response

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Explain a 405. A person whose session ended on a POST is sent back to that address after signing in."""
        if not isinstance(response, HttpResponseNotAllowed):
            return response
        message = gettext(
            "Nothing was changed, as this address cannot be opened that way. Go back and use the page's button."
        )
        explained = error_response(request, message, response.status_code)
        explained["Allow"] = response["Allow"]
        return explained


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Tell django-axes whose sign-in is being tried."""
    return lockout_key((credentials or request.POST).get("username") or "")
