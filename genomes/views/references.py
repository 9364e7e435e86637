"""The pages that add a reference to a lineage and correct one. Both are for curators, and neither reads a label."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from genomes.access import load_reference
from genomes.forms import ReferenceForm
from genomes.models import Lineage, Paper, Reference
from genomes.references.edits import DETAILS, add_as_parent, correct_reference, find_cited
from genomes.references.ranking import explain_missing_list, lineages_of, rank_references
from ideagene.corrections.making import NoChange, try_correction
from ideagene.errors import Outdated, Refusal
from ideagene.models import Member
from ideagene.text import whole_number
from ideagene.web.corrections import announce, correction_page

MOST_SHOWN = 10


def references_context(request: HttpRequest, paper: Paper) -> dict[str, Any]:
    """For `genomes/references.html`. A paper that is in no lineage may join one that has a paper which it cites."""
    ranked, own = rank_references(paper), lineages_of(paper)
    cited = [each.paper for each in ranked if each.paper]
    offered = own or Lineage.objects.filter(nodes__paper__in=cited[:500]).distinct().order_by("title", "pk")
    rest = ranked[MOST_SHOWN:]
    return {
        # The project's own papers are never folded away.
        "ranked": ranked[:MOST_SHOWN] + [each for each in rest if each.paper],
        "ranked_lower": [each for each in rest if not each.paper],
        "total": len(ranked),
        "matched": len(cited),
        "advice": "" if ranked else explain_missing_list(paper),
        "own_lineages": own,
        "offered_lineages": offered,
        "chosen_lineage": whole_number(request.GET.get("lineage")),
    }


def add_and_announce(request: HttpRequest, curator: Member, reference: Reference, lineage: Lineage | None) -> None:
    add = partial(add_as_parent, reference=reference, lineage=lineage, by=curator)
    try:
        announce(request, try_correction(curator.project, curator, add, keep=lambda _: True))
    except NoChange:
        messages.info(request, "It is a parent in this lineage already.")


@require_POST
def add(request: HttpRequest, reference_id: int) -> HttpResponse:
    reference, curator = load_reference(request, reference_id)
    lineage_id = whole_number(request.POST.get("lineage"))
    try:
        lineage = curator.project.lineages.filter(pk=lineage_id or 0).first()
        if lineage_id and not lineage:
            raise Outdated("This lineage was deleted.")
        add_and_announce(request, curator, reference, lineage)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(_place_on_page(reference, f"?lineage={lineage_id}" if lineage_id else ""))


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, reference_id: int) -> HttpResponse:
    reference, curator = load_reference(request, reference_id)
    initial = {name: getattr(reference, name) for name in DETAILS} | {"authors": "\n".join(reference.authors)}
    data = request.POST if request.method == "POST" else None
    form = ReferenceForm(data, initial=initial, project=curator.project, cited=find_cited(reference))
    correct, lead = partial(correct_reference, reference=reference), f"“{reference.citing}” prints: {reference.printed}"
    return correction_page(
        request, curator, form, correct, title="Correct a reference", back=_place_on_page(reference), lead=lead
    )


def _place_on_page(reference: Reference, query: str = "") -> str:
    return f"{reverse('paper', args=[reference.citing_id])}{query}#reference-{reference.pk}"
