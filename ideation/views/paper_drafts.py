"""The pages on which a researcher places their own drafts among the library's papers."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from genomes.papers.catalog import search_by_details
from ideagene.access import member_of, own_membership
from ideagene.errors import Invalid
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Role
from ideagene.text import whole_number
from ideagene.web.corrections import correction_page
from ideagene.web.http import download, paginate
from ideation import access
from ideation.forms import EditPaperDraftForm, JoinLibraryForm, PaperDraftForm
from ideation.models import PaperDraft
from ideation.paper_drafts import edits
from ideation.paper_drafts.joining import join_library, suggest_details
from ideation.paper_drafts.placement import lineages_by_paper
from ideation.paper_drafts.results import RANKING
from ideation.views.readings import reading_context

PAPERS_FOUND = 8


@require_http_methods(["GET", "POST"])
def own_drafts(request: HttpRequest, slug: str) -> HttpResponse:
    is_sent = request.method == "POST"
    author = member_of(request, slug) if is_sent else own_membership(request, slug)
    form = PaperDraftForm(request.POST, request.FILES) if is_sent else PaperDraftForm()
    if form.is_valid():
        with refusals_shown_in(form):
            return _show_read(request, *edits.add_draft(author=author, **form.cleaned_data))
    page = paginate(request, author.paper_drafts.only("title", "author", "updated_at").order_by("-pk"))
    context = {"form": form, "page": page, "may_place": access.may_place_drafts(author), "project": author.project}
    return render(request, "ideation/paper_drafts/list.html", context, status=status_of(form))


@require_safe
def show(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft, member = access.paper_draft_for(request, paper_draft_id)
    state = RANKING.state_for(member, draft_id=draft.pk)
    parents = state.data.parents if state.data else []
    lineages = lineages_by_paper(member.project, [parent.paper for parent in parents])
    context = {
        "state": state,
        "ranking": state.data,
        "ranked": [(parent, lineages[parent.paper]) for parent in parents],
        "paper": draft.paper(),
        **reading_context(request, draft, member),
    }
    return render(request, "ideation/paper_drafts/draft.html", context | _choice_of(request, draft))


@require_http_methods(["GET", "POST"])
def parents(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    """GET searches the library for a parent. POST takes the ids of papers to `add` and to `remove`."""
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    if request.method == "GET":
        return render(request, "ideation/paper_drafts/draft.html#found", _choice_of(request, draft))
    ids = {name: [whole_number(each) or 0 for each in request.POST.getlist(name)] for name in ("add", "remove")}
    try:
        edits.change_parents(draft=draft, **ids)
    except Invalid as invalid:
        messages.error(request, str(invalid))
        return redirect(f"{draft.get_absolute_url()}#main")
    # A browser keeps the form's own fragment, and so returns to the button that was pressed.
    return redirect(draft)


def _choice_of(request: HttpRequest, draft: PaperDraft) -> dict[str, Any]:
    """The chosen parents, and the other papers that the query finds."""
    chosen, query = draft.chosen_papers(), request.GET.get("q", "")[:300]
    chosen_ids = [paper.pk for paper in chosen]
    found = search_by_details(draft.project_id, query).filter(is_archived=False)
    found = found.exclude(pk__in=[*chosen_ids, itself.pk] if (itself := draft.paper()) else chosen_ids)
    return {"draft": draft, "chosen": chosen, "chosen_ids": chosen_ids, "query": query, "found": found[:PAPERS_FOUND]}


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = EditPaperDraftForm(data, files, draft=draft)
    if form.is_valid():
        with refusals_shown_in(form):
            return _show_read(request, draft, edits.edit_draft(draft=draft, **form.cleaned_data))
    return render(request, "ideation/paper_drafts/edit.html", {"draft": draft, "form": form}, status=status_of(form))


def _show_read(request: HttpRequest, draft: PaperDraft, warnings: list[str]) -> HttpResponse:
    for warning in warnings:
        messages.warning(request, warning)
    return redirect(draft)


@require_safe
def download_text(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft = access.own_paper_draft(request, paper_draft_id)
    return download(f"{draft.title[:80]}.txt", f"{draft.text}\n".encode(), "text/plain; charset=utf-8")


@require_POST
def delete(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft = access.own_paper_draft(request, paper_draft_id)
    draft.delete()
    messages.success(request, gettext("The draft is deleted."))
    return redirect("paper-drafts", draft.project.slug)


@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, paper_draft_id: int) -> HttpResponse:
    draft, curator = access.paper_draft_for(request, paper_draft_id, Role.CURATOR)
    return correction_page(
        request,
        curator,
        JoinLibraryForm(request.POST if request.method == "POST" else None, initial=suggest_details(draft)),
        partial(join_library, draft=draft),
        title="Add your draft to the library",
        back=draft.get_absolute_url(),
        lead="It becomes a paper that every member can read. Your chosen parents and a model's reading stay private.",
    )
