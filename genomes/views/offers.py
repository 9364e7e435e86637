"""The pages on which a curator moves a genome to a newer text, or takes genes from a model's draft."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from genomes.access import load_genome
from genomes.blinding import require_genome
from genomes.forms import UseDraftForm
from genomes.genes import offers
from ideagene.errors import Outdated
from ideagene.forms import CorrectionForm
from ideagene.web.corrections import correction_page


@require_http_methods(["GET", "POST"])
def newer_text(request: HttpRequest, genome_id: int) -> HttpResponse:
    genome, curator = load_genome(request, genome_id)
    return correction_page(
        request,
        curator,
        CorrectionForm(request.POST),
        partial(offers.move_to_newer_text, genome=genome),
        title=f"A newer text for “{genome.paper}”",
        lead="The genes stay as they are. Each quote is looked for in the newer text, which the editor then shows.",
        back=genome.paper.get_absolute_url(),
    )


@require_http_methods(["GET", "POST"])
def use_draft(request: HttpRequest, genome_id: int) -> HttpResponse:
    genome, curator = load_genome(request, genome_id)
    if not (draft_id := offers.unused_draft(genome)):
        raise Outdated("The paper has no draft that is not in use already.")
    draft = require_genome(curator, draft_id)
    return correction_page(
        request,
        curator,
        UseDraftForm(request.POST if request.method == "POST" else None, genome=genome, draft=draft),
        partial(offers.use_draft, genome=genome),
        title=f"A model's draft for “{genome.paper}”",
        lead=f"From {draft.source_detail}. Tick the genes that the next version is to have.",
        back=genome.paper.get_absolute_url(),
    )
