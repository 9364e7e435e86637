"""Who may see labels and genomes. Every read of them goes through here, so that queries blind and templates need not.

While a campaign could ask a member for a paper's genes, the member sees none of its genomes.
"""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from genomes.models import Diff, Gene, Genome, Lineage, Node, Paper, Sighting, Step
from genomes.models.genes import load_genomes
from ideagene.blinding import RULES
from ideagene.db.conditions import written_out
from ideagene.errors import Forbidden
from ideagene.grouping import group_by_key
from ideagene.models import Member, Source

OfPaper = TypeVar("OfPaper", Genome, Node, Paper)


def may_see_labels(member: Member) -> Q:
    """The condition under which the member may see the labels on a row that has a `topic`."""
    return Q(*(rules.labels(member) for rules in RULES))


def visible_steps(member: Member) -> QuerySet[Step]:
    steps = Step.objects.filter(lineage__in=Lineage.objects.filter(project=member.project_id))
    return steps.filter(may_see_labels(member))


def hidden_steps(member: Member, ids: Collection[int]) -> set[int]:
    """Those of these steps that are not visible. Given a subquery for ids, PostgreSQL would judge all the project's."""
    return set(ids).difference(visible_steps(member).filter(pk__in=written_out(ids)).values_list("pk", flat=True))


def show_diffs(member: Member, **step_filter: object) -> list[Diff]:
    """The labels that the member may see, newest gold first. Seeing them is recorded."""
    steps = visible_steps(member).filter(**step_filter)
    diffs = Diff.objects.filter(step__in=steps).select_related("step", "gold_of")
    shown = list(diffs.order_by(F("gold_of").desc(nulls_last=True), "-pk"))
    Sighting.record(member, (diff.step.topic for diff in shown), Sighting.Of.LABEL)
    return shown


def genomes_in_use(project_id: int) -> QuerySet[Genome]:
    """The genome versions that the project's papers and lineages use."""
    in_lineage = Exists(Node.objects.filter(genome=OuterRef("pk"), lineage__in=Lineage.objects.all()))
    return Genome.objects.filter(Q(paper__genome=F("pk")) | in_lineage, paper__project=project_id)


def only_visible(rows: QuerySet[OfPaper], member: Member, paper: str = "paper") -> QuerySet[OfPaper]:
    rows = rows.alias(paper_topic=Genome.topic_in_query(paper))
    return rows.filter(*(rules.genomes(member, "paper_topic") for rules in RULES))


def visible_genomes(member: Member) -> QuerySet[Genome]:
    return only_visible(genomes_in_use(member.project_id), member)


def visible_nodes(member: Member, lineages: QuerySet[Lineage]) -> QuerySet[Node]:
    """The nodes of these lineages whose genomes the member may see."""
    return only_visible(Node.objects.filter(lineage__in=lineages), member)


def papers_with_visible_genes(member: Member) -> QuerySet[Paper]:
    """The papers whose genes the member may see, whoever wrote those, and also if they have none yet."""
    return only_visible(Paper.objects.filter(project=member.project_id), member, "pk")


def show_genomes(member: Member, ids: Iterable[int]) -> dict[int, Genome]:
    """Load those of these genomes that the member may see. Seeing them is recorded."""
    genomes = load_genomes(only_visible(Genome.objects.filter(pk__in=list(ids)), member).values_list("pk", flat=True))
    # Seeing imported genes needs no record, since an audit of them shows them anyway.
    topics = [genome.topic for genome in genomes.values() if genome.source != Source.IMPORT]
    Sighting.record(member, topics, Sighting.Of.LABEL)
    return genomes


def require_genome(member: Member, genome_id: int) -> Genome:
    if genome := show_genomes(member, [genome_id]).get(genome_id):
        return genome
    raise hidden_genes(member)


def hidden_genes(member: Member) -> Forbidden:
    cause = "could still ask you for them" if member.is_annotator else "is asking people for them"
    return Forbidden(f"This paper's genes are hidden from you, because a campaign {cause}.")


def genome_ids_of(paper: Paper) -> list[int]:
    return list(genomes_in_use(paper.project_id).filter(paper=paper).order_by("pk").values_list("pk", flat=True))


def hidden_fates(member: Member, gene_ids: Collection[int]) -> set[int]:
    """Those of the genes that the member may not see, or may not see every step from.

    Whatever was made because a limitation is open tells that none of those steps addresses it.
    """
    if not gene_ids:
        return set()
    genes = Gene.objects.filter(pk__in=written_out(gene_ids))
    rows = list(genes.values_list("pk", "genome", "genome__paper"))
    seen = only_visible(Genome.objects.filter(pk__in=written_out({genome for _, genome, _ in rows})), member)
    sources = group_by_key(_steps_from(genes).values_list("pk", "source_paper"))
    genomes = set(seen.values_list("pk", flat=True))
    papers = {paper for step in hidden_steps(member, sources) for paper in sources[step]}
    return {pk for pk, genome, paper in rows if genome not in genomes or paper in papers}


def fate_topics(gene_ids: Collection[int]) -> dict[int, list[str]]:
    """By gene, the topics of its paper and of the steps from that."""
    genes = Gene.objects.filter(pk__in=written_out(gene_ids))
    steps = group_by_key(_steps_from(genes).values_list("source_paper", "topic"))
    return {pk: [Genome.topic_of(paper), *steps[paper]] for pk, paper in genes.values_list("pk", "genome__paper")}


def record_fates_seen(member: Member, gene_ids: Collection[int]) -> None:
    """Record that the member read these genes, and could tell what became of them."""
    if gene_ids:
        genes = Gene.objects.filter(pk__in=written_out(gene_ids))
        written = genes.exclude(genome__source=Source.IMPORT).values_list("genome__paper", flat=True)
        topics = {*_steps_from(genes).values_list("topic", flat=True), *map(Genome.topic_of, written)}
        Sighting.record(member, sorted(topics), Sighting.Of.LABEL)


def _steps_from(genes: QuerySet[Gene]) -> QuerySet[Any]:
    steps = Step.objects.filter(lineage__in=Lineage.objects.all()).annotate(source_paper=F("sources__paper"))
    return steps.filter(source_paper__in=genes.values("genome__paper"))
