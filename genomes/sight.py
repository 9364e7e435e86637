"""Which genomes a member may browse. While a campaign could ask them for a paper's genes, they see none."""

from collections.abc import Callable, Iterable

from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat

from genomes.genes import load_genomes
from genomes.models import Genome, Lineage, Node, Paper, Sighting
from genomes.models.genes import TOPIC_PREFIX
from ideagene.errors import Forbidden
from ideagene.models import Member, Source
from ideagene.registry import Registry

# Each gives the condition under which a member may see a genome, whose topic is at the given lookup.
GENOME_RULES: Registry[Callable[[Member, str], Q]] = Registry()


def in_use(project_id: int) -> QuerySet[Genome]:
    """The versions that papers and lineages now have."""
    in_lineage = Exists(Node.objects.filter(genome=OuterRef("pk"), lineage__in=Lineage.objects.all()))
    return Genome.objects.filter(Q(paper__genome=F("pk")) | in_lineage, paper__project=project_id)


def _unblinded(genomes: QuerySet[Genome], member: Member) -> QuerySet[Genome]:
    genomes = genomes.alias(paper_topic=Concat(Value(TOPIC_PREFIX), Cast("paper", CharField())))
    return genomes.filter(*(rule(member, "paper_topic") for rule in GENOME_RULES))


def genomes_in_sight(member: Member) -> QuerySet[Genome]:
    return _unblinded(in_use(member.project_id), member)


def show_genomes(member: Member, ids: Iterable[int]) -> dict[int, Genome]:
    """Those of these versions that the member may see, whole. Seeing them is recorded."""
    genomes = load_genomes(_unblinded(Genome.objects.filter(pk__in=list(ids)), member).values_list("pk", flat=True))
    # Imported genes sway nobody unseen: an audit of them always shows them.
    swaying = [genome.topic for genome in genomes.values() if genome.source != Source.IMPORT]
    Sighting.record(member, swaying, Sighting.Of.LABEL)
    return genomes


def require_genome(member: Member, genome_id: int) -> Genome:
    if genome := show_genomes(member, [genome_id]).get(genome_id):
        return genome
    raise Forbidden("This paper's genes are hidden from you, because a campaign could still ask you for them.")


def genome_ids_of(paper: Paper) -> list[int]:
    return list(in_use(paper.project_id).filter(paper=paper).order_by("pk").values_list("pk", flat=True))
