"""The entries of papers' lists of references, and people's decisions on which paper an entry names."""

from django.db import models
from django.db.models import Q

from genomes.models.papers import ImportedRow, Paper, PaperText


class Reference(ImportedRow):
    """An entry in a paper's list of references.

    The paper that it names is not stored. `genomes/references/matching.py` works it out when it is asked for, so it
    follows every import and every correction of papers.
    """

    citing = models.ForeignKey(Paper, models.CASCADE, related_name="listed_references")
    # Empty in a list that a bibliography gave.
    text = models.ForeignKey(PaperText, models.CASCADE, null=True, related_name="references")
    # The whole entry as it is printed, and its number or key in the list. Neither is ever corrected.
    printed = models.TextField()
    label = models.TextField(blank=True)
    title = models.TextField(blank=True)
    year = models.SmallIntegerField(null=True)
    authors = models.JSONField(default=list)
    venue = models.TextField(blank=True)
    doi = models.TextField(blank=True)
    arxiv_id = models.TextField(blank=True)
    # In the text's code points: where the entry stands, and the `[start, end]` of each mark that cites it.
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    mentions = models.JSONField(default=list)
    # With the identifiers, these find the entries that may name a given paper: see `genomes/references/keys.py`.
    first_key = models.TextField(blank=True)
    last_key = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=[name], name=f"references_by_{name}")
            for name in ("doi", "arxiv_id", "first_key", "last_key")
        ]

    def __str__(self) -> str:
        return self.title or self.printed

    @staticmethod
    def current() -> "models.QuerySet[Reference]":
        """The entries in the order of their lists, without those of a text that was removed."""
        return Reference.objects.filter(Q(text=None) | Q(text__is_replaced=False)).order_by("pk")


class ReferenceMatch(models.Model):
    """A curator's decision that a reference names this paper, or that it does not. It overrides the rules."""

    reference = models.ForeignKey(Reference, models.CASCADE, related_name="matches")
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    is_right = models.BooleanField()

    class Meta:
        verbose_name_plural = "reference matches"
        constraints = [models.UniqueConstraint(fields=["reference", "paper"], name="one_match_per_reference_and_paper")]
