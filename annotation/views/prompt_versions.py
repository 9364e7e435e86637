"""The page of a version of the drafting prompts, on which an admin also makes the next."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annotation import access
from annotation.forms.prompt_versions import PromptVersionForm, QuestionForm
from annotation.prompt_versions import reports, versions
from genomes.extraction.prompt_versions import describe_examples
from ideagene.errors import Outdated
from ideagene.forms import refusals_shown_in, status_of
from ideagene.jobs.reports import ReportState, asking_for_reports
from ideagene.web.choosers import titles_response


@require_http_methods(["GET", "HEAD", "POST"])
def prompt_version(request: HttpRequest, slug: str, draft_kind: str, version_number: int) -> HttpResponse:
    admin = access.admin_for_prompts(request, slug, draft_kind, version_number)
    project = admin.project
    version = reports.describe_version(project, draft_kind, version_number, admin)
    if request.method == "POST":
        state = ReportState(reports.offer_examples(admin, kind=draft_kind), is_current=True)
    else:
        state = reports.OFFERED.state_for(admin, kind=draft_kind)
    offered = state.final_data
    form = PromptVersionForm(request.POST if request.method == "POST" else None, project, version, offered or [])
    if form.is_valid():
        with refusals_shown_in(form):
            made = versions.add_version(project=project, kind=draft_kind, by=admin, **form.cleaned_data)
            messages.success(request, f"Saved as version {made.number}.")
            return redirect(made)
    asking, question = QuestionForm(request.GET if "subject" in request.GET else None, project, draft_kind), None
    if asking.is_valid():
        with refusals_shown_in(asking):
            chosen = {name: asking.cleaned_data[name] for name in ("subject", "model")}
            question = reports.preview_question(project, draft_kind, version_number, by=admin, **chosen)
    context = {
        "version": version,
        "versions": reports.list_versions(project, draft_kind)[::-1],
        "state": state,
        "form": None if offered is None else form,
        "asking": asking,
        "question": question,
        "examples_remark": describe_examples(question or {}),
    }
    return render(request, "annotation/prompt_version.html", context, status=status_of(form))


@require_http_methods(["GET", "POST"])
def example_choices(request: HttpRequest, slug: str, draft_kind: str) -> HttpResponse:
    """The chooser searches the list that its page was made from. Saving checks each example afresh."""
    admin = access.admin_for_prompts(request, slug, draft_kind)
    # A search counts as a poll, so that it starts no new job when the list is merely out of date.
    with asking_for_reports(is_poll=True):
        offered = reports.OFFERED.state_for(admin, kind=draft_kind).data
    if offered is None:
        raise Outdated("The list of gold is being made again. Search again in a moment.")
    return titles_response(request, {each.item: each.title for each in offered}, lambda pk: reverse("item", args=[pk]))


@require_POST
def make_default(request: HttpRequest, slug: str, draft_kind: str, version_number: int) -> HttpResponse:
    admin = access.admin_for_prompts(request, slug, draft_kind, version_number)
    versions.set_default(project=admin.project, kind=draft_kind, number=version_number, by=admin)
    return redirect("prompt-version", slug, draft_kind, version_number)
