from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from arena.proposals import generating
from arena.proposals.forms import GenerateForm
from ideagene.errors import Refusal
from ideagene.llm import config, progress
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.forms import refusals_shown_in, status_of
from ideagene.web.requests import page_of

RUNS_A_PAGE = 15


@require_http_methods(["GET", "HEAD", "POST"])
def generate(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    try:
        models = config.models()
    except Refusal:
        # The page points to Drafts, which names the fault.
        models = []
    form = GenerateForm(request.POST if request.method == "POST" else None, admin.project, models)
    if form.is_valid():
        with refusals_shown_in(form):
            given: dict[str, Any] = form.cleaned_data | {"questions": form.chosen()}
            return redirect(generating.run_url(generating.start_generating(project=admin.project, by=admin, **given)))
    page = page_of(request, generating.generation_runs().filter(project=admin.project).order_by("-pk"), RUNS_A_PAGE)
    rows = list(zip(page, progress.progress_of_all(list(page)), strict=True))
    context = {"form": form, "has_model": bool(models), "page": page, "rows": rows}
    return render(request, "arena/proposals/generate.html", context, status=status_of(form))
