"""Views that belong to no project: the health check, the ways into the demo, and Django's error handlers."""

import errno
import sys

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe

from ideagene.db.setup import is_outage
from ideagene.demo import FIRST_ROLE, first_page, visitor
from ideagene.models import Member, Project, Role
from ideagene.web.http import error_response, plain_response

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP", "Via")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
@require_POST
def switch_role(request: HttpRequest) -> HttpResponse:
    role = request.POST.get("role", "")
    if not (_is_demo_visit(request) and role in Role.values):
        raise Http404
    return redirect(_sign_in_as(request, role).project)


def open_demo(request: HttpRequest) -> HttpResponse | None:
    """Sign in a visitor who has just arrived, and send them to the demo's first page. None if that does not apply."""
    if request.user.is_authenticated or not (_is_demo_visit(request) and (address := first_page())):
        return None
    _sign_in_as(request, FIRST_ROLE)
    welcome = gettext(
        "Try IdeaGene: follow an idea below, or choose a role at the top to label steps as an annotator, settle "
        "conflicts as an adjudicator or run the study as an admin. The papers are real, their genes and labels are "
        "model-labelled, and the answers behind the gold are simulated."
    )
    messages.info(request, welcome)
    return redirect(address)


def _is_demo_visit(request: HttpRequest) -> bool:
    is_local = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")
    return settings.DEMO and is_local and not any(header in request.headers for header in PROXY_HEADERS)


def _sign_in_as(request: HttpRequest, role: str) -> Member:
    member = visitor(role)
    login(request, member.user, backend="django.contrib.auth.backends.ModelBackend")
    return member


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return plain_response(
            gettext("This site does not know the address you used. Its operator must set IDEAGENE_URL."), 400
        )
    if isinstance(exception, TooManyFilesSent):
        return plain_response(
            gettext("Send at most %(data_upload_max_number_files)s files at a time.")
            % {"data_upload_max_number_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES},
            400,
        )
    if isinstance(exception, RequestDataTooBig):
        return plain_response(gettext("The form holds more text than the server accepts (2.5 MB)."), 400)
    return plain_response(gettext("The request could not be read."), 400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request, gettext("There is nothing at this address, or it is in a project that you are not in."), 404
    )


def server_error(request: HttpRequest) -> HttpResponse:
    error, status, message = sys.exception(), 500, gettext("The server met an error.")
    if is_outage(error) or getattr(error, "errno", None) in NO_ROOM:
        status, message = 503, gettext("The server's disk is full, or its database does not answer. Try again shortly.")
    message += " " + gettext("Work that was marked as saved is safe; its log has the details.")
    if request.path_info.startswith("/api/"):
        return error_response(request, message, status)
    # `base.html` reads the database, which may be what failed, so no template is rendered.
    return plain_response(message, status)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if reason.startswith(("Origin", "Referer")):
        message = gettext(
            "The form came from an address that this site does not know. Its operator must set IDEAGENE_URL."
        )
    else:
        message = gettext("The form has expired, or cookies are blocked. Go back and send it again.")
    return error_response(request, message, 403)
