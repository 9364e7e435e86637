"""The genome editor, outside any campaign."""

from collections.abc import Sequence
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from genomes.access import load_genome
from genomes.forms import SaveGenomeForm
from genomes.genes import versions
from genomes.genes.boxes import Pdfs
from genomes.genes.editor import describe_doubts, editor_context, save_genome
from genomes.genes.json import clean_genes, gene_json, read_cards
from genomes.genes.offers import offer_for
from genomes.models import Genome, Paper
from ideagene import access
from ideagene.corrections.making import try_correction
from ideagene.errors import Refusal
from ideagene.forms import CorrectionForm
from ideagene.models import Member, Role
from ideagene.text import whole_number
from ideagene.web import editor
from ideagene.web.corrections import announce, correction_page
from ideagene.web.http import is_fragment


@require_POST
def begin(request: HttpRequest, paper_id: int) -> HttpResponse:
    paper, _ = access.load(request, Paper.objects.all(), paper_id, Role.CURATOR)
    return redirect("genome-edit", versions.genome_for_lineage(paper).pk)


@require_POST
def use_in_lineages(request: HttpRequest, genome_id: int) -> HttpResponse:
    """Make the change at once if it touches no label and no campaign. Otherwise it is previewed."""
    genome, curator = load_genome(request, genome_id)
    use, back = partial(versions.use_in_lineages, genome=genome), genome.paper.get_absolute_url()
    if "confirmed" not in request.POST:
        report = try_correction(
            curator.project, curator, partial(use, by=curator), keep=lambda found: not found["effects"]
        )
        if report["correction"]:
            announce(request, report)
            return redirect(back)
    title = f"Use this genome in the lineages of “{genome.paper}”"
    return correction_page(request, curator, CorrectionForm(request.POST), use, title=title, back=back)


@require_http_methods(["GET", "POST"])
@editor.shows_problems
def edit(request: HttpRequest, genome_id: int) -> HttpResponse:
    genome, curator = load_genome(request, genome_id)
    if request.method == "POST":
        return _save(request, genome, curator)
    text = versions.text_to_read(genome)
    cards = [{"key": str(gene.pk), "verdict": "keep", **gene_json(gene)} for gene in genome.genes.all()]
    notes = {str(gene.pk): {"doubts": describe_doubts(gene)} for gene in genome.genes.all()}
    storage_key = editor.storage_key("genome", genome.series, text and text.pk, curator.pk, curator.project.created_at)
    context = editor_context(genome.paper, text, cards, notes, genome.contribution_type) | {
        "genome": genome,
        "offers": [offer_for(genome)],
        "frame": editor.frame_template(request),
        "script": "genome",
        "storage_key": storage_key,
    }
    return render(request, "genomes/genome_editor.html", context)


def _save(request: HttpRequest, genome: Genome, curator: Member) -> HttpResponse:
    """Save at once if that touches nothing else. Otherwise the editor opens the preview in a dialog."""
    # The text that the page showed, even if a better one has arrived since.
    text = genome.paper.texts.filter(pk=whole_number(request.POST.get("text")) or 0).first()
    content, back = text.content if text else "", genome.paper.get_absolute_url()
    pdfs = Pdfs.of(text, genome.genes.all())
    genes = read_cards(request.POST.get("cards", ""), content, pdfs)
    raw = {"text": text and text.pk, "genes": genes, "contribution_type": request.POST.get("contribution_type")}

    def save(*, by: Member, reason: str = "", wording_only: Sequence[int] = (), **_posted: str) -> None:
        save_genome(genome=genome, raw=raw | {"wording_only": list(wording_only)}, by=by, reason=reason)

    if "reason" not in request.POST:
        report = try_correction(
            curator.project, curator, partial(save, by=curator), keep=lambda found: not found["effects"]
        )
        if report["correction"]:
            announce(request, report | {"effects": [f"Saved as version {genome.version + 1}."]})
            return editor.go_to(request, back)
    form = SaveGenomeForm(request.POST, versions.reworded_genes(genome, clean_genes(genes, content, pdfs)))
    page = partial(correction_page, request, curator, form, save, title=f"Save the genome of {genome.paper}", back=back)
    if not is_fragment(request):
        return page()
    response = page(template="genomes/genome_preview.html")
    if form.errors:
        raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return editor.go_to(request, back) if response.has_header("Location") else editor.show_preview(response)
