"""The list inside the chooser of papers or lineages. What is ticked lives in the page, so this stores nothing."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_http_methods

from genomes.choosing import choosable_ids, find_choices, find_lineages
from genomes.models import Paper, PaperText
from ideagene import access
from ideagene.models import Role
from ideagene.text import whole_number

PAPERS_A_PAGE = 10


@require_http_methods(["GET", "POST"])
def choices(request: HttpRequest, slug: str) -> HttpResponse:
    """A page of the matching papers or lineages, the ids of all, and the ticked ids that can no longer be chosen.

    The script posts, since thousands of ticked ids do not fit into an address.
    """
    curator = access.member_of(request, slug, Role.CURATOR)
    asked: Any = request.POST or request.GET
    scope, ticked = asked.get("among", ""), {whole_number(each) or 0 for each in asked.get("ticked", "").split()}
    project, query, of_lineages = curator.project, asked.get("q", "")[:300], request.GET.get("of") == "lineages"
    found = (
        find_lineages(project, query)
        if of_lineages
        else find_choices(curator, query, scope).values_list("pk", flat=True)
    )
    ids = [pk for pk in found if scope != "ticked" or pk in ticked]
    page = Paginator(ids, PAPERS_A_PAGE).get_page(asked.get("page"))
    context: dict[str, Any] = {"page": page, "noun": "lineage" if of_lineages else "paper"}
    if of_lineages:
        context["lineages"] = project.lineages.filter(pk__in=page.object_list).order_by("title", "pk")
        gone = ticked and ticked - set(project.lineages.values_list("pk", flat=True))
    else:
        has_text = Exists(PaperText.objects.filter(paper=OuterRef("pk"), is_replaced=False))
        papers = Paper.objects.filter(pk__in=page.object_list).annotate(has_text=has_text)
        context["papers"], gone = papers.order_by("title_key", "pk"), ticked and ticked - choosable_ids(project)
    html = render_to_string("genomes/paper_chooser.html#found", context)
    return JsonResponse({"html": html, "ids": ids, "gone": sorted(gone)})
