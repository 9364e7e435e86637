"""The pages that add, edit, merge, delete and archive papers. All are for curators."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods

from genomes.forms import ChosenPapersForm, PaperForm
from genomes.models import Paper
from genomes.papers import edits, removal
from genomes.papers.catalog import search_by_details
from genomes.papers.duplicates import find_lookalikes
from genomes.papers.merge import merge_into
from ideagene import access
from ideagene.forms import CorrectionForm
from ideagene.models import Role
from ideagene.text import whole_number
from ideagene.web.corrections import correction_page

MAX_OFFERED = 20


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    form = PaperForm(request.POST if request.method == "POST" else None)
    correct = partial(edits.add_paper, project=curator.project)
    onward = f"{reverse('papers', args=[slug])}?{urlencode({'q': request.POST.get('title', '')[:300]})}"
    return correction_page(
        request, curator, form, correct, title="Add a paper", back=reverse("papers", args=[slug]), onward=onward
    )


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, paper_id: int) -> HttpResponse:
    paper, curator = access.load(request, Paper.objects.all(), paper_id, Role.CURATOR)
    initial = edits.details_of(paper) | {"authors": "\n".join(paper.authors)}
    form = PaperForm(request.POST if request.method == "POST" else None, initial=initial)
    correct = partial(edits.edit_paper, paper=paper)
    return correction_page(request, curator, form, correct, title=f"Edit “{paper}”", back=paper.get_absolute_url())


@require_http_methods(["GET", "POST"])
def merge(request: HttpRequest, paper_id: int) -> HttpResponse:
    """First the other paper is chosen. With `into`, the page shows what merging into that one touches."""
    paper, curator = access.load(request, Paper.objects.all(), paper_id, Role.CURATOR)
    given = request.POST if request.method == "POST" else request.GET
    if (into_id := whole_number(given.get("into"))) is None:
        query = request.GET.get("q", "")[:300]
        found = search_by_details(curator.project_id, query).exclude(pk=paper.pk)[:MAX_OFFERED]
        offered = [(other, "") for other in found] if query else find_lookalikes(paper)[:MAX_OFFERED]
        return render(request, "genomes/merge_choice.html", {"paper": paper, "query": query, "offered": offered})
    into = get_object_or_404(curator.project.papers, pk=into_id)
    origin = reverse("duplicates", args=[curator.project.slug]) if given.get("from") == "duplicates" else ""
    return correction_page(
        request,
        curator,
        CorrectionForm(request.POST),
        partial(merge_into, paper=paper, into=into),
        title="Merge two papers",
        back=origin or paper.get_absolute_url(),
        onward=origin or into.get_absolute_url(),
        template="genomes/merge.html",
        paper=paper,
        into=into,
        is_from_duplicates=bool(origin),
        shared_lineages=curator.project.lineages.filter(nodes__paper=paper).filter(nodes__paper=into).distinct(),
    )


def _correct_chosen(request: HttpRequest, slug: str, correct: Callable[..., None], verb: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    form = ChosenPapersForm(request.POST if request.method == "POST" else request.GET, curator.project)
    listing = reverse("papers", args=[slug])
    back = form.chosen[0].get_absolute_url() if form.is_valid() and len(form.chosen) == 1 else listing
    return correction_page(
        request,
        curator,
        form,
        partial(correct, project=curator.project),
        title=f"{verb} {'a paper' if len(form.chosen) == 1 else 'papers'}",
        back=back,
        onward=listing if verb == "Delete" else back,
        template="genomes/chosen_papers.html",
        offers_archive=verb == "Delete",
    )


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    return _correct_chosen(request, slug, removal.delete_papers, "Delete")


@require_http_methods(["GET", "POST"])
def archive(request: HttpRequest, slug: str) -> HttpResponse:
    return _correct_chosen(request, slug, removal.archive_papers, "Archive")


@require_http_methods(["GET", "POST"])
def unarchive(request: HttpRequest, slug: str) -> HttpResponse:
    return _correct_chosen(request, slug, partial(removal.archive_papers, is_archived=False), "Unarchive")
