from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotation.forms import GuidelineForm
from annotation.guidelines import current_guideline, publish_guideline
from annotation.models import Guideline
from annotation.views.campaigns import kind_named
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.editor import marked
from ideagene.web.forms import refusals_shown_in, status_of
from ideagene.web.requests import is_fragment


@require_safe
def guideline(request: HttpRequest, guideline_id: int) -> HttpResponse:
    guideline, member = access.load(request, Guideline.objects.all(), guideline_id)
    versions = member.project.guidelines.filter(kind=guideline.kind).defer("text").order_by("version")
    template = "annotation/guideline.html#text" if is_fragment(request) else "annotation/guideline.html"
    return marked(render(request, template, {"guideline": guideline, "versions": versions}))


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    current = current_guideline(admin.project_id, kind_named(kind).code)
    form = GuidelineForm(request.POST or None, initial={"text": current.text, "after_version": current.version})
    if form.is_valid():
        with refusals_shown_in(form):
            published = publish_guideline(kind=kind, by=admin, **form.cleaned_data)
            messages.success(request, "Published. Items that people already hold keep the version before.")
            return redirect("guideline", published.pk)
    return render(request, "annotation/edit_guideline.html", {"form": form, "current": current}, status=status_of(form))
