from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods, require_safe

from ideagene.models import Member
from ideagene.projects import access
from ideagene.projects.creation import create_project, may_create_projects
from ideagene.projects.forms import ProjectForm
from ideagene.projects.pages import PANELS
from ideagene.web.forms import refusals_shown_in, status_of


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    user = access.user_of(request)
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(create_project(name=form.cleaned_data["name"], by=user))
    memberships = Member.objects.active().filter(user=user).select_related("project").order_by("project__name")
    may_create = may_create_projects(user)
    if len(memberships) == 1 and not may_create and not form.errors:
        return redirect(memberships[0].project)
    context = {"memberships": memberships, "form": form if may_create or form.errors else None}
    return render(request, "projects/list.html", context, status=status_of(form))


@require_safe
def project(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_of(request, slug)
    panels = [
        render_to_string(panel.template, panel.context(member), request)
        for panel in sorted(PANELS, key=lambda panel: panel.order)
    ]
    return render(request, "projects/home.html", {"panels": panels})
