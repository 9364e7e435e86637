"""The routes that offer a genome a newer text or a model's draft, and take them."""

from typing import TypedDict

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.access import load_genome
from genomes.blinding import require_genome
from genomes.genes import offers
from genomes.genes.json import GenomeJson, genome_json
from ideagene.api.base import read_body
from ideagene.api.corrections import ReasonSerializer, correction_operation, make_correction
from ideagene.api.schema import operation


class OfferJson(TypedDict):
    text: int | None
    draft: GenomeJson | None


class UseDraftSerializer(ReasonSerializer):
    keep = serializers.ListField(child=serializers.IntegerField(), required=False, help_text="By default, no gene.")
    add = serializers.ListField(child=serializers.IntegerField(), required=False, help_text="By default, all.")


@operation("genome_offers", OfferJson)
@api_view(["GET"])
def genome_offers(request: Request, genome_id: int) -> Response:
    """The id of the paper's newer text, and a model's draft that is not in use (curator)."""
    genome, curator = load_genome(request, genome_id)
    offer = offers.offer_for(genome)
    draft = offer.draft_id and genome_json(require_genome(curator, offer.draft_id))
    return Response({"text": offer.text and offer.text.pk, "draft": draft})


@correction_operation("move_genome_to_newer_text")
@api_view(["POST"])
def newer_text(request: Request, genome_id: int) -> Response:
    """Make a version on the paper's newer text. Evidence carries over where its quote is found."""
    genome, curator = load_genome(request, genome_id)
    body = read_body(request, ReasonSerializer)
    return Response(make_correction(request, curator, offers.move_to_newer_text, genome=genome, **body))


@correction_operation("use_genome_draft", UseDraftSerializer)
@api_view(["POST"])
def use_draft(request: Request, genome_id: int) -> Response:
    """Make a version of the genome's genes to `keep`, and those to `add` from the draft. Both are lists of ids."""
    genome, curator = load_genome(request, genome_id)
    body = read_body(request, UseDraftSerializer)
    return Response(make_correction(request, curator, offers.use_draft, genome=genome, **body))
