"""Genomes with their genes and evidence."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, models
from django.db.models import F, FilteredRelation, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat

from genomes.models.papers import ImportedRow, Paper, PaperText
from genomes.vocabulary import ContributionType, EvidenceKind, GeneRole
from ideagene.db import guards
from ideagene.db.prepared import Rows, prepared
from ideagene.db.search import searchable
from ideagene.db.transactions import batches
from ideagene.models import Member, Source

TOPIC_PREFIX = "paper:"


@guards.immutable_but("paper")
class Genome(ImportedRow):
    """One reading of a paper. A correction is a new version. Only a merge moves it, to another paper."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="genomes")
    text = models.ForeignKey(PaperText, models.RESTRICT, null=True, related_name="+")
    version = models.PositiveIntegerField(default=1)
    # The first version. It is null on the first version itself.
    first = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    contribution_type = models.CharField(max_length=10, choices=ContributionType, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    # The file, or the model and its prompt version.
    source_detail = models.TextField(blank=True)
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    # The campaign item that produced this version, even if it is not gold any more.
    from_item = models.BigIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "version"], name="one_genome_per_version")]

    @property
    def series(self) -> int:
        """The id of the first version, which all versions share."""
        return self.first_id or self.pk

    @property
    def topic(self) -> str:
        """The key for blinding. It names the paper, because one genome of a paper gives its others away."""
        return self.topic_of(self.paper_id)

    @staticmethod
    def topic_of(paper: int) -> str:
        return f"{TOPIC_PREFIX}{paper}"

    @staticmethod
    def topic_in_query(paper_column: str) -> Concat:
        """`topic_of` as an expression, for rows that have the paper's id in this column."""
        return Concat(Value(TOPIC_PREFIX), Cast(paper_column, models.CharField()))


class GoldGenome(models.Model):
    """Marks a genome as gold for as long as its item stays settled."""

    genome = models.OneToOneField(Genome, models.PROTECT, related_name="gold")
    item = models.BigIntegerField(unique=True)
    # The item settled an earlier version, from which this one differs only in wording or evidence.
    is_carried_over = models.BooleanField(default=False)


@guards.immutable
class Gene(models.Model):
    genome = models.ForeignKey(Genome, models.CASCADE, related_name="genes")
    position = models.PositiveSmallIntegerField()
    role = models.CharField(max_length=12, choices=GeneRole)
    content = models.TextField()
    constraints = models.TextField(blank=True)
    # For a model's draft: the tests of a good gene that the model's own check failed, each with its reason.
    doubts = models.JSONField(default=dict)
    # The id of the first gene that said the same, if this one continues it unchanged or in other words.
    same_as = models.BigIntegerField(null=True)

    class Meta:
        ordering = ["genome_id", "position"]
        constraints = [models.CheckConstraint(condition=Q(role__in=GeneRole.values), name="gene_role_is_a_code")]

    @property
    def meaning(self) -> int:
        """A number that the gene shares with its versions that say the same."""
        return self.same_as or self.pk


@guards.immutable
class Evidence(models.Model):
    """Code-point offsets into a stored text with the words there, a box on a page, or a part of the paper by label."""

    gene = models.ForeignKey(Gene, models.CASCADE, related_name="evidence")
    kind = models.CharField(max_length=10, choices=EvidenceKind, default=EvidenceKind.SPAN)
    # The genome's text, if this is a span of it or a box on its PDF.
    text = models.ForeignKey(PaperText, models.RESTRICT, null=True, related_name="+")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    quote = models.TextField(blank=True)
    label = models.TextField(blank=True)
    # For a box: the digest of its PDF, its page from 1, and [left, top, right, bottom] in fractions of that page.
    pdf = models.CharField(max_length=64, blank=True, default="")
    page = models.PositiveIntegerField(null=True)
    box = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="span", text__isnull=False, start__lt=F("end"))
                | (~Q(kind="span") & ~Q(label=""))
                | (~Q(kind="span") & ~Q(pdf="") & Q(page__isnull=False, box__isnull=False)),
                name="evidence_points_somewhere",
            )
        ]

    @property
    def is_span(self) -> bool:
        return self.kind == EvidenceKind.SPAN


@searchable
class GenomeWords(models.Model):
    """The `distinct_words` of a genome's genes and their evidence. Like the genes, they never change."""

    genome = models.OneToOneField(Genome, models.CASCADE, primary_key=True, related_name="+")
    search_key = models.TextField()


def load_genomes(ids: Iterable[int]) -> dict[int, Genome]:
    """Genomes with their paper, text, genes and evidence, in two queries for each batch."""
    genomes: dict[int, Genome] = {}
    for some in batches(set(ids)):
        found, joined = _genomes(some), _genes_with_evidence(some)
        genes = Rows({gene.pk: gene for gene in joined}.values())
        genes.attach("evidence", [vars(gene).pop("piece") for gene in joined if "piece" in vars(gene)], "gene")
        found.attach("genes", genes, "genome")
        genomes |= {genome.pk: genome for genome in found}
    return genomes


def load_genes(genome_ids: Sequence[int]) -> list[Genome]:
    """Genomes in the given order, with their genes. Their own fields are deferred."""
    genomes = Rows(Genome.from_db(DEFAULT_DB_ALIAS, ["id"], [pk]) for pk in genome_ids)
    genomes.attach("genes", _genes(list(genome_ids)), "genome")
    return genomes


@prepared
def _genomes(ids: list[int]) -> QuerySet[Genome]:
    return Genome.objects.filter(pk__in=ids).select_related("paper", "text", "gold")


@prepared
def _genes(genome_ids: list[int]) -> QuerySet[Gene]:
    return Gene.objects.filter(genome__in=genome_ids)


@prepared
def _genes_with_evidence(genome_ids: list[int]) -> QuerySet[Gene]:
    """A gene comes once for each `piece` of its evidence, or once without that attribute."""
    genes: Any = Gene.objects.filter(genome__in=genome_ids).annotate(piece=FilteredRelation("evidence"))
    return genes.select_related("piece").order_by("genome_id", "position", "piece__pk")
