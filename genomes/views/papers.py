from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from genomes import genes
from genomes.forms import GeneFormSet
from genomes.models import Genome, Paper
from genomes.search import search_papers
from genomes.sheets import Column, GeneLine
from ideagene.errors import Refusal
from ideagene.models import Role
from ideagene.projects import access
from ideagene.web.requests import is_fragment, page_of


@require_safe
def papers(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_of(request, slug)
    query = request.GET.get("q", "")[:300]
    context = {"query": query, "page": page_of(request, search_papers(member.project, query))}
    return render(request, "genomes/papers.html#results" if is_fragment(request) else "genomes/papers.html", context)


@require_safe
def paper(request: HttpRequest, paper_id: int) -> HttpResponse:
    paper, member = access.load(request, Paper.objects.all(), paper_id)
    nodes = paper.nodes.filter(lineage__in=member.project.lineages.all()).select_related("lineage").order_by("pk")
    genomes = genes.load_genomes(node.genome_id for node in nodes)
    readings = [(node.lineage, _column(genomes[node.genome_id])) for node in nodes]
    return render(request, "genomes/paper.html", {"paper": paper, "readings": readings})


def _column(genome: Genome) -> Column:
    return Column(genome, [GeneLine(gene, str(number)) for number, gene in enumerate(genome.genes.all(), 1)])


@require_http_methods(["GET", "POST"])
def correct(request: HttpRequest, genome_id: int) -> HttpResponse:
    genome, admin = access.load(request, Genome.objects.all(), genome_id, Role.ADMIN, via="paper__project")
    text = genome.text.content if genome.text else ""
    initial = [
        asdict(record) | {"quotes": "\n".join(text[start:end] for start, end in record.spans)}
        for record in genes.records_of(genome)
    ]
    forms = GeneFormSet(request.POST or None, initial=initial, form_kwargs={"text": text})
    problem = ""
    if forms.is_valid():
        try:
            records = [record for form in forms if (record := form.record())]
            corrected = genes.correct_genome(genome=genome, genes=records, by=admin)
        except Refusal as refusal:
            problem = str(refusal)
        else:
            messages.success(
                request,
                f"Saved as version {corrected.version}. Campaigns keep showing the old version until you "
                "requeue its items on their dashboard.",
            )
            return redirect(genome.paper)
    context = {"genome": genome, "forms": forms, "problem": problem}
    return render(request, "genomes/correct.html", context, status=400 if forms.is_bound else 200)
