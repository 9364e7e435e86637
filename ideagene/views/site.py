"""The health check and the demo's role switch."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ideagene.demo import visitor
from ideagene.models import Project, Role

PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP", "Via")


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
    is_local = request.META.get("REMOTE_ADDR") in ("127.0.0.1", "::1")
    role = request.POST.get("role", "")
    if not (settings.DEMO and is_local and role in Role.values) or any(h in request.headers for h in PROXY_HEADERS):
        raise Http404
    member = visitor(role)
    login(request, member.user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect(member.project)
