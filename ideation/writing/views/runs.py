"""A run of ideas. It names no variant and no score: an admin may also rate, and must stay blind."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from ideagene.llm import runs
from ideagene.llm.reporting import RetryForm, run_context
from ideagene.models import ModelRun
from ideagene.web.forms import refusals_shown_in, status_of
from ideagene.web.requests import is_fragment
from ideation.models.ideas import Idea
from ideation.writing.loading import run_for


@require_safe
def run(request: HttpRequest, model_run_id: int) -> HttpResponse:
    run, _ = run_for(request, model_run_id)
    return _page(request, run, RetryForm(initial={"budget": run.budget}))


@require_POST
def cancel(request: HttpRequest, model_run_id: int) -> HttpResponse:
    run, admin = run_for(request, model_run_id)
    runs.cancel_run(run=run, by=admin)
    return redirect("idea-run", run.pk)


@require_POST
def retry(request: HttpRequest, model_run_id: int) -> HttpResponse:
    run, admin = run_for(request, model_run_id)
    form = RetryForm(request.POST)
    if form.is_valid():
        with refusals_shown_in(form):
            runs.retry_run(run=run, budget=form.cleaned_data["budget"], by=admin, alone=False)
            return redirect("idea-run", run.pk)
    return _page(request, run, form)


def _page(request: HttpRequest, run: ModelRun, form: RetryForm) -> HttpResponse:
    paused = set(run.ideas.filter(state=Idea.State.PAUSED).values_list("pk", flat=True))
    context = run_context(request, run) | {"form": form, "paused": paused}
    template = "ideation/writing/run.html" + "#state" * is_fragment(request)
    return render(request, template, context, status=status_of(form))
