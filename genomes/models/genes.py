from django.db import models
from django.db.models import F, Q

from genomes.models.imports import Import, PublishedManager
from genomes.models.papers import Paper, PaperText
from genomes.vocabulary import GeneRole
from ideagene.models import Member, Source


class Genome(models.Model):
    """One reading of a paper. It never changes: a correction is a new version that names the one before."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="genomes")
    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    text = models.ForeignKey(PaperText, models.RESTRICT, null=True, related_name="+")
    version = models.PositiveIntegerField(default=1)
    previous = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    # The file, or the model and its prompt version.
    source_detail = models.TextField(blank=True)
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = PublishedManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["previous"], name="one_correction_per_genome")]


class Gene(models.Model):
    genome = models.ForeignKey(Genome, models.CASCADE, related_name="genes")
    position = models.PositiveSmallIntegerField()
    role = models.CharField(max_length=12, choices=GeneRole)
    content = models.TextField()
    constraints = models.TextField(blank=True)

    class Meta:
        ordering = ["genome_id", "position"]
        constraints = [models.CheckConstraint(condition=Q(role__in=GeneRole.values), name="gene_role_is_a_code")]


class Evidence(models.Model):
    """Code-point offsets into a stored text, and the words that stand there."""

    gene = models.ForeignKey(Gene, models.CASCADE, related_name="evidence")
    text = models.ForeignKey(PaperText, models.RESTRICT, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    quote = models.TextField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.CheckConstraint(condition=Q(start__lt=F("end")), name="evidence_spans_text")]
