"""The pages on which an author has a model read their draft, and on which an admin sees what that cost."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_POST

from ideagene.forms import StartRunForm, status_of
from ideagene.models import Member
from ideagene.views.runs import RunPages, start_or_estimate
from ideagene.web.http import is_fragment
from ideation import access
from ideation.models import PaperDraft
from ideation.paper_drafts.reading import runs
from ideation.paper_drafts.results import reading_state

RUN_PAGES = RunPages(runs.READING, "ideation/paper_drafts/reading_run.html")


def reading_context(
    request: HttpRequest, draft: PaperDraft, author: Member, form: StartRunForm | None = None
) -> dict[str, Any]:
    """The context for `ideation/paper_drafts/reading.html`."""
    state = reading_state(draft)
    reading = state.data
    if form is None and author.may_act_as(runs.READER_ROLE):
        form = StartRunForm(None, initial={"model": draft.run.model_name} if draft.run else {})
    return {
        "draft": draft,
        "reading": reading,
        "reading_state": state,
        "reading_form": form,
        "new_genes": [gene for gene in reading["genes"] if gene["id"] in reading["new"]] if reading else [],
    }


@require_http_methods(["GET", "POST"])
def reading(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    """GET is polled while the model reads, and POST starts it."""
    is_sent, form = request.method == "POST", None
    draft, author = access.paper_draft_for(request, paper_draft_id, runs.READER_ROLE if is_sent else None)
    if is_sent:
        sent = form = StartRunForm(request.POST)
        if response := start_or_estimate(
            request, sent, lambda: runs.start_reading(draft=draft, **sent.cleaned_data), then=lambda _: _back_to(draft)
        ):
            return response
    template = f"ideation/paper_drafts/{'reading' if is_fragment(request) else 'reading_page'}.html"
    return render(
        request, template, reading_context(request, draft, author, form), status=status_of(form) if form else 200
    )


@require_POST
def cancel(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    runs.cancel_reading(draft=draft)
    return _back_to(draft)


@require_POST
def discard(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    runs.discard_reading(draft=draft)
    messages.success(request, gettext("The model's reading is deleted."))
    return redirect(draft)


def _back_to(draft: PaperDraft) -> HttpResponse:
    return redirect(f"{draft.get_absolute_url()}#reading")
