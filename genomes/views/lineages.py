"""The pages that show lineages and their steps."""

from typing import Any

from django.db.models import Count, Max, Min, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from genomes import blinding
from genomes.genes.sheets import Sheet
from genomes.importing.ingest import count_contents
from genomes.lineages.drawing import draw_for, part_with
from genomes.models import Lineage, Step
from genomes.models.diffs import load_details
from ideagene import access
from ideagene.models import Member
from ideagene.web.http import is_fragment, paginate


def library_panel(member: Member) -> dict[str, int]:
    return count_contents(member.project)


@require_safe
def lineages(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_of(request, slug)
    steps = Step.objects.filter(lineage=OuterRef("pk")).values("lineage").annotate(number=Count("pk"))
    listed = member.project.lineages.annotate(
        papers=Count("nodes"),
        first_year=Min("nodes__paper__year"),
        last_year=Max("nodes__paper__year"),
        step_count=Subquery(steps.values("number")),
    ).only("title", "key", "domain", "project")
    page = paginate(request, listed.order_by("domain", "title", "pk"))
    return render(request, "genomes/lineages.html", {"page": page})


@require_safe
def lineage(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, member = access.load(request, Lineage.objects.all(), lineage_id)
    return render(request, "genomes/lineage.html", _drawing_context(request, member, lineage))


@require_safe
def step(request: HttpRequest, step_id: int) -> HttpResponse:
    steps = Step.objects.filter(lineage__in=Lineage.objects.all()).select_related("lineage", "target")
    step, member = access.load(request, steps, step_id, via="lineage__project")
    diffs = blinding.show_diffs(member, pk=step.pk)
    load_details(diffs)
    current = [node.genome_id for node in step.nodes()]
    # A label on genes is shown on the versions that it was made for.
    detailed = next((diff for diff in diffs if "fates" in diff.detail), None)
    ids = detailed.genome_ids if detailed else current
    genomes = blinding.show_genomes(member, ids)
    sheet = Sheet([genomes[pk] for pk in ids]) if genomes.keys() == set(ids) else None
    context = {
        "step": step,
        "diffs": diffs,
        "outcomes": sheet.outcomes(detailed.detail if detailed else {}) if sheet else [],
        "is_outdated": detailed is not None and set(detailed.genome_ids) != set(current),
        "is_blind": not blinding.visible_steps(member).filter(pk=step.pk).exists(),
    }
    if is_fragment(request):
        return render(request, "genomes/lineage.html#step", context)
    context |= _drawing_context(request, member, step.lineage, step.target_id)
    return render(request, "genomes/lineage.html", context)


def _drawing_context(request: HttpRequest, member: Member, lineage: Lineage, node: int | None = None) -> dict[str, Any]:
    ids = list(lineage.nodes.order_by("position", "pk").values_list("pk", flat=True))
    page = part_with(ids, node, request.GET.get("page"))
    return {"lineage": lineage, "page": page, "drawing": draw_for(member, lineage, part=list(page))}
