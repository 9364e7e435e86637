"""Writing genomes and reading them back whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from genomes.importing.records import GeneRecord
from genomes.models import Evidence, Gene, Genome, Lineage, Node, Paper, PaperText
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member, Source

MAX_GENES = 60
CONTEXT_CHARACTERS = 140


def store_genes(genomes: Sequence[tuple[Genome, Sequence[GeneRecord]]]) -> None:
    genes, evidence = [], []
    for genome, records in genomes:
        for position, record in enumerate(records):
            gene = Gene(
                genome=genome,
                position=position,
                role=record.role,
                content=record.content,
                constraints=record.constraints,
                doubts=record.doubts,
            )
            genes.append(gene)
            for start, end in record.spans:
                if genome.text is None or not 0 <= start < end <= len(genome.text.content):
                    raise Refusal(f"The evidence of “{record.content}” lies outside the paper's text.")
                quote = genome.text.content[start:end]
                evidence.append(Evidence(gene=gene, text=genome.text, start=start, end=end, quote=quote))
            evidence += [Evidence(gene=gene, kind=kind, label=label) for kind, label in record.labels]
    Gene.objects.bulk_create(genes)
    Evidence.objects.bulk_create(evidence)


def load_genomes(ids: Iterable[int]) -> dict[int, Genome]:
    """Genomes with their paper, text, genes and evidence, in three queries."""
    return Genome.objects.select_related("paper", "text").prefetch_related("genes__evidence").in_bulk(list(ids))


def records_of(genome: Genome) -> list[GeneRecord]:
    return [
        GeneRecord(
            gene.role,
            gene.content,
            gene.constraints,
            spans=[(each.start, each.end) for each in gene.evidence.all() if each.is_span],
            labels=[(each.kind, each.label) for each in gene.evidence.all() if not each.is_span],
        )
        for gene in genome.genes.all()
    ]


def genome_for_lineage(paper: Paper) -> Genome:
    """The genome that a paper takes into a lineage: its own, that of its latest lineage, or an empty one."""
    if paper.genome:
        return paper.genome
    if node := paper.nodes.filter(lineage__in=Lineage.objects.all()).order_by("pk").last():
        return node.genome
    paper.genome = Genome.objects.create(paper=paper, text=paper.best_text(), version=0, source=Source.IMPORT)
    paper.save(update_fields=["genome"])
    return paper.genome


@transaction.atomic
def add_draft(*, text: PaperText, genes: Sequence[GeneRecord], contribution_type: str, source_detail: str) -> Genome:
    """Store a model's draft. It becomes the paper's genome unless a person's reading already is."""
    paper = Paper._base_manager.select_for_update(no_key=True).get(pk=text.paper_id)
    draft = Genome.objects.create(
        paper=paper, text=text, contribution_type=contribution_type, source=Source.MODEL, source_detail=source_detail
    )
    store_genes([(draft, genes)])
    if paper.genome is None or paper.genome.source == Source.MODEL or not paper.genome.genes.exists():
        adopt(paper, draft)
    return draft


def adopt(paper: Paper, genome: Genome) -> None:
    """Make it the paper's own genome, also in the lineages that had the one before or no genes."""
    is_empty = ~Exists(Gene.objects.filter(genome=OuterRef("genome")))
    paper.nodes.filter(Q(genome=paper.genome_id or 0) | is_empty).update(genome=genome)
    paper.genome = genome
    paper.save(update_fields=["genome"])


@transaction.atomic
def correct_genome(*, genome: Genome, genes: Sequence[GeneRecord], by: Member) -> Genome:
    """Make the next version and put it in the genome's lineages. Items keep the version that they showed."""
    nodes = list(Node.objects.select_for_update(no_key=True).filter(genome=genome))
    if Genome.objects.filter(previous=genome).exists():
        raise Outdated("Someone corrected this genome meanwhile. Open the paper again to start from their version.")
    if not 0 < len(genes) <= MAX_GENES:
        raise Refusal(f"A genome needs 1 to {MAX_GENES} genes.")
    if list(genes) == records_of(genome):
        raise Refusal("Nothing was changed.")
    corrected = Genome.objects.create(
        paper=genome.paper,
        text=genome.text,
        version=genome.version + 1,
        previous=genome,
        source=by.source,
        author=by,
    )
    store_genes([(corrected, genes)])
    Node.objects.filter(pk__in=[node.pk for node in nodes]).update(genome=corrected)
    Event.record(by.project_id, by, "genome.corrected", genome=corrected.pk)
    return corrected


@dataclass(frozen=True)
class Passage:
    """A quote with the words around it in its paragraph."""

    before: str
    quote: str
    after: str


def passages(gene: Gene) -> list[Passage]:
    text = gene.genome.text.content if gene.genome.text else ""
    found = []
    for span in gene.evidence.all():
        before = text[text.rfind("\n", 0, span.start) + 1 : span.start]
        after = text[span.end : span.end + 2 * CONTEXT_CHARACTERS].partition("\n")[0]
        if len(before) > CONTEXT_CHARACTERS:
            before = "… " + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        if len(after) > CONTEXT_CHARACTERS:
            after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
        found.append(Passage(before, text[span.start : span.end], after))
    return found


def marked_text(genome: Genome) -> list[tuple[str, bool]]:
    """The genome's text in pieces, each with whether it is evidence for some gene."""
    text = genome.text.content if genome.text else ""
    spans = [(span.start, span.end) for gene in genome.genes.all() for span in gene.evidence.all()]
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    return [(text[start:end], any(low <= start < high for low, high in spans)) for start, end in pairwise(cuts)]
