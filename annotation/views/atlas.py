"""The atlas's pages of a lineage and of a gene, and their downloads. They are for every member."""

from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from annotation import access
from annotation.atlas.limitations import offer_actions
from annotation.atlas.loading import NOT_DRAWN, load_gene, load_visible, record_picture, record_sightings
from annotation.atlas.overview import Rows
from annotation.atlas.picture.addresses import Addresses
from annotation.atlas.picture.drawing import Picture, draw_lineage, draw_thread
from annotation.atlas.picture.spreadsheet import HEADER, spreadsheet_rows
from annotation.atlas.questions import open_limitations, steps_behind
from annotation.atlas.records import Atlas, AtlasLineage, Resolution
from annotation.atlas.threads import Threads
from genomes.models import Lineage
from ideagene.access import load
from ideagene.language import in_english
from ideagene.models import Member
from ideagene.web.http import csv_download, download

# A download has the whole lineage.
PAPERS_A_PAGE = 24
ADDRESSES = Addresses(
    lineage=lambda pk: reverse("atlas-lineage", args=[pk]),
    gene=lambda pk: reverse("atlas-gene", args=[pk]),
    paper=lambda pk: reverse("paper", args=[pk]),
    step=lambda step: reverse("step", args=[step.id]),
)


@require_safe
def lineage_page(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, member = load(request, Lineage.objects.all(), lineage_id)
    context: dict[str, Any] = {"lineage": lineage}
    if picture := _draw(member, lineage):
        page = Paginator(range(len(picture.lineage.nodes)), PAPERS_A_PAGE).get_page(
            request.GET.get("page") or _place_of(picture.lineage, request.GET.get("at", "")) // PAPERS_A_PAGE + 1
        )
        picture = picture.part(set(page))
        record_picture(member, picture)
        papers = {node.paper for node in picture.lineage.nodes}
        role = request.GET.get("role", "")
        context |= {
            "page": page,
            "picture": picture,
            # The tables stay whole, since a gene can become one of another role.
            "drawn": picture.only(role) if role in picture.roles else picture,
            "role": role if role in picture.roles else "",
            "sharing": [each for each in _lineages_with(picture.atlas, papers) if each.id != lineage.pk],
            "has_hidden_steps": any(step.resolution == Resolution.HIDDEN for step in picture.lineage.steps),
            "has_hidden_genes": any(node.is_hidden for node in picture.lineage.nodes),
            "has_fates": any(step.informs_answers for step in picture.lineage.steps),
        }
    return render(request, "annotation/atlas/lineage.html", context)


@require_safe
def lineage_file(request: HttpRequest, lineage_id: int, ending: str) -> HttpResponse:
    lineage, member = load(request, Lineage.objects.all(), lineage_id)
    role = request.GET.get("role", "")
    with in_english():
        picture = _draw(member, lineage)
        if picture and role:
            picture = picture.only(role) if role in picture.roles else None
        return _send(member, picture, ending, role)


@require_safe
def gene_page(request: HttpRequest, gene_id: int) -> HttpResponse:
    stored, member = access.gene_for(request, gene_id)
    atlas, gene = load_gene(member, stored)
    if gene is None:
        return render(request, "annotation/atlas/no_gene.html", {"paper": stored.genome.paper, "why": NOT_DRAWN})
    threads = Threads(atlas)
    picture = draw_thread(atlas, gene, ADDRESSES, threads)
    record_picture(member, picture)
    # Where the thread begins and ends tells of the steps that it does not run through, too.
    record_sightings(member, atlas, steps=steps_behind(threads, gene))
    rows = Rows(threads, ADDRESSES)
    context = {
        "picture": picture,
        "gene": atlas.genes[gene],
        "origin": rows.origin(gene),
        "onward": rows.onward(gene),
        "open": list(map(rows.limitation, open_limitations(threads, [gene]))),
        "actions": offer_actions(member, threads, [gene]),
        "paper": stored.genome.paper,
        "lineages": _lineages_of(gene, threads),
    }
    return render(request, "annotation/atlas/gene.html", context)


@require_safe
def gene_file(request: HttpRequest, gene_id: int, ending: str) -> HttpResponse:
    stored, member = access.gene_for(request, gene_id)
    with in_english():
        atlas, gene = load_gene(member, stored)
        if gene is None:
            raise Http404
        return _send(member, draw_thread(atlas, gene, ADDRESSES), ending)


def _draw(member: Member, lineage: Lineage) -> Picture | None:
    """A lineage without papers has no picture."""
    atlas = load_visible(member, lineage=lineage.pk)
    return draw_lineage(atlas, lineage.pk, ADDRESSES) if lineage.pk in atlas.lineages else None


def _place_of(lineage: AtlasLineage, anchor: str) -> int:
    """The place of the node that an anchor such as `gene-7` leads to."""
    places = {f"step-{step.id}": step.target for step in lineage.steps}
    for at, node in enumerate(lineage.nodes):
        places |= dict.fromkeys([f"paper-{node.paper}", *(f"gene-{gene}" for gene in node.genes)], at)
    return places.get(anchor, 0)


def _lineages_with(atlas: Atlas, papers: set[int]) -> list[AtlasLineage]:
    return [lineage for lineage in atlas.lineages.values() if any(node.paper in papers for node in lineage.nodes)]


def _lineages_of(gene: int, threads: Threads) -> list[tuple[AtlasLineage, int]]:
    """The lineages that hold some of the gene's thread, each with its stop that is nearest to the gene."""
    nearness = {each: at for at, each in enumerate([gene, *threads.ancestry(gene), *threads.descent(gene)])} | {gene: 0}
    found = []
    for lineage in threads.atlas.lineages.values():
        if stops := [each for node in lineage.nodes for each in node.genes if each in nearness]:
            found.append((lineage, min(stops, key=nearness.__getitem__)))
    return found


def _send(member: Member, picture: Picture | None, ending: str, role: str = "") -> HttpResponse:
    if picture is None or ending not in ("svg", "dark.svg", "csv"):
        raise Http404
    # A spreadsheet has nothing of other lineages.
    record_picture(member, replace(picture, elsewhere={}) if ending == "csv" else picture)
    name = slugify(picture.lineage.title, allow_unicode=True)[:60] or "atlas"
    name += f"-{role}" if role else ""
    if ending == "csv":
        return csv_download(name, HEADER, spreadsheet_rows(picture))
    return download(f"{name}.{ending}", picture.file(dark=ending == "dark.svg"), "image/svg+xml")
