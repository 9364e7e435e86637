"""The API routes for a lineage's threads and for a gene's ancestry and descent. They are for every member."""

from rest_framework.decorators import api_view
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.atlas.json import GeneThread, LineageThreads, NodeData, describe_node, show_lineage, show_thread
from annotation.atlas.loading import NOT_DRAWN, load_gene, load_visible
from annotation.atlas.records import AtlasLineage
from genomes.models import Lineage
from ideagene.access import load
from ideagene.api.base import paged
from ideagene.api.schema import Page, operation


@operation("atlas_lineage", Page("nodes", NodeData, LineageThreads))
@api_view(["GET"])
def lineage(request: Request, lineage_id: int) -> Response:
    """A page of a lineage's nodes, the steps into them, and the papers and genes that those name.

    A step that the caller is blind to is `hidden`, labelled or not."""
    stored, member = load(request, Lineage.objects.all(), lineage_id)
    atlas = load_visible(member, lineage=stored.pk)
    lineage = atlas.lineages.get(stored.pk) or AtlasLineage(stored.pk, stored.title, stored.domain, (), ())
    reply = paged(request, range(len(lineage.nodes)), "nodes")
    places = reply.data["nodes"]
    reply.data["nodes"] = [describe_node(lineage.nodes[at]) for at in places]
    reply.data |= show_lineage(member, atlas, lineage, set(places))
    return reply


@operation("atlas_gene", {200: GeneThread, 403: "The caller is blind to the paper's genes."})
@api_view(["GET"])
def gene(request: Request, gene_id: int) -> Response:
    """A gene's ancestry and descent across lineages, the nearest first, and where it arose."""
    stored, member = access.gene_for(request, gene_id)
    atlas, gene = load_gene(member, stored)
    if gene is None:
        raise NotFound(NOT_DRAWN)
    return Response(show_thread(member, atlas, gene))
