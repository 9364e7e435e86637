from django.db import models
from django.urls import reverse

from genomes.models.imports import Import, PublishedManager
from ideagene.models import Project, Source


class Paper(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="papers")
    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    title = models.TextField()
    # `words_key` of the title: what duplicates are found by.
    title_key = models.TextField()
    short_name = models.TextField(blank=True)
    year = models.SmallIntegerField(null=True)
    authors = models.JSONField(default=list)
    venue = models.TextField(blank=True)
    doi = models.TextField(blank=True)
    arxiv_id = models.TextField(blank=True)
    # Title, names, venue and identifiers as one `words_key`, so that search ignores case and accents alike
    # on both databases.
    search_key = models.TextField()

    objects = PublishedManager()

    class Meta:
        indexes = [
            models.Index(fields=["project", "title_key"], name="papers_by_title"),
            models.Index(fields=["project", "doi"], name="papers_by_doi"),
            models.Index(fields=["project", "arxiv_id"], name="papers_by_arxiv_id"),
        ]

    def __str__(self) -> str:
        return self.short_name or self.title

    def get_absolute_url(self) -> str:
        return reverse("paper", args=[self.pk])


class PaperText(models.Model):
    """A text that evidence can point into. It never changes: a corrected text is a new row."""

    class Kind(models.TextChoices):
        SUMMARY = "summary"
        ABSTRACT = "abstract"

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="texts")
    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    source = models.CharField(max_length=10, choices=Source)
    content = models.TextField()

    objects = PublishedManager()
