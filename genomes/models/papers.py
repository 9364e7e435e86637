"""Papers with their texts and citations, and the imports that they came in."""

from collections.abc import Iterable
from typing import TypeVar

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_noop

from ideagene.db import guards
from ideagene.db.search import searchable
from ideagene.models import Correction, Member, Project, Source

M = TypeVar("M", bound=models.Model)


class Import(models.Model):
    """One file's records. They are written in short batches and stay hidden until `is_published` is set."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="imports")
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    file_name = models.TextField()
    is_published = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # Files that are imported together are listed and undone together, under the id of the first. It is null there.
    first = models.ForeignKey("self", models.CASCADE, null=True, related_name="others")
    # A digest of the file's records. Release 0.1.0 stored neither this nor the three columns that follow.
    digest = models.CharField(max_length=64, blank=True, default="")
    # By a model's label: the ids of all that the file held, new or not, and of the new rows that have no `batch`.
    contents = models.JSONField(default=dict)
    added = models.JSONField(default=dict)
    # By a model's label: `[id, column, before, after]` for each value that the import set in an older row.
    changed = models.JSONField(default=dict)
    # For a file of text: a digest of its bytes, and the `Choices` that it was read with.
    file_digest = models.CharField(max_length=64, blank=True, default="")
    choices = models.JSONField(default=dict)
    # The correction that took the files' side where they differed from the project.
    correction = models.ForeignKey(Correction, models.PROTECT, null=True, related_name="+")
    # The row stays, since what others have built on still names it.
    is_undone = models.BooleanField(default=False)

    def files(self) -> models.QuerySet["Import"]:
        return Import.objects.filter(Q(pk=self.pk) | Q(first=self.pk)).order_by("pk")


class PublishedManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(Q(batch=None) | Q(batch__is_published=True))


class ImportedRow(models.Model):
    """A row that an import may write. `objects` leaves it out until its import is published."""

    batch = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")

    objects = PublishedManager()

    class Meta:
        abstract = True


@searchable
class Paper(ImportedRow):
    project = models.ForeignKey(Project, models.PROTECT, related_name="papers")
    title = models.TextField()
    # See `ideagene.text.title_key`. Duplicates are found by it.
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
    # The details were guessed from a PDF's first page. The first other record of the paper replaces them.
    is_guessed = models.BooleanField(default=False)
    # The paper's genome outside any lineage. The editor opens it, and a new lineage starts with it.
    genome = models.ForeignKey("Genome", models.SET_NULL, null=True, related_name="+")
    # The work on an archived paper stays, but nothing new is asked about it, and releases leave it out.
    is_archived = models.BooleanField(default=False)
    # The values that a curator removed, by field, so that importing the old file again does not put them back.
    removed_details = models.JSONField(default=dict)
    # The `url` at which a service said that the paper is open, with the `doi` that it was asked about.
    open_copy = models.JSONField(default=dict)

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

    @property
    def open_url(self) -> str:
        return self.open_copy["url"] if self.open_copy.get("doi") == self.doi else ""

    def abstracts(self) -> "models.QuerySet[PaperText]":
        """Several files may each have brought one. The first is the one that is shown."""
        return self.texts.filter(kind=PaperText.Kind.ABSTRACT, is_replaced=False).order_by("pk")

    def full_texts(self) -> "models.QuerySet[PaperText]":
        """The first is the newest, which is the one that is read."""
        return self.texts.filter(kind=PaperText.Kind.FULL, is_replaced=False).order_by("-pk")

    def best_text(self) -> "PaperText | None":
        return PaperText.best_of(self.texts.all())


@guards.immutable_but("paper", "is_replaced")
class PaperText(ImportedRow):
    """A text that evidence can point into. It never changes: a corrected text is a new row."""

    class Kind(models.TextChoices):
        SUMMARY = "summary"
        ABSTRACT = "abstract"
        FULL = "full", gettext_noop("Full text")

    class Origin(models.TextChoices):
        ARXIV = "arxiv", "arXiv"
        EUROPE_PMC = "europe-pmc", "Europe PMC"

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="texts")
    kind = models.CharField(max_length=10, choices=Kind)
    source = models.CharField(max_length=10, choices=Source)
    content = models.TextField()
    # For a full text, in code points: where each page starts; sections as {"start", "end", "title"}; and
    # captions as {"start", "end", "label"}. `file` is the digest that the PDF is kept under. A text from JATS has
    # neither pages nor a file.
    pages = models.JSONField(default=list)
    sections = models.JSONField(default=list)
    captions = models.JSONField(default=list)
    # In a text from JATS, the `[start, end]` of each formula, in which `_` and `^` lower and raise what follows.
    formulas = models.JSONField(default=list)
    file = models.CharField(max_length=64, blank=True)
    # The text was recognised in a scan, so it may have wrong letters.
    is_recognised = models.BooleanField(default=False)
    # The service that a full text was fetched from.
    origin = models.CharField(max_length=10, choices=Origin, blank=True, default="")
    # A text that was corrected or removed. It is shown only where evidence or an item points into it.
    is_replaced = models.BooleanField(default=False)

    @property
    def format(self) -> str:
        """What a full text was read from."""
        if self.file:
            return "PDF"
        return "JATS XML" if self.batch_id or self.source == Source.IMPORT else "Text"

    @staticmethod
    def best_of(texts: Iterable["PaperText"]) -> "PaperText | None":
        """The newest full text, or else the first abstract, or else the first summary."""
        texts = (text for text in texts if not text.is_replaced)
        return min(texts, key=lambda t: ("", -t.pk) if t.kind == PaperText.Kind.FULL else (t.kind, t.pk), default=None)


# An order of texts: the abstract that is shown, then the newest full text, then the first summary.
ABSTRACT_FIRST = ("kind", models.Case(models.When(kind=PaperText.Kind.FULL, then="pk")).desc(), "pk")


class Alias(ImportedRow):
    """Another way to find a paper: its key in a file, or the details of a record that was merged into it."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "paper"], name="one_alias_per_name")]


class Distinction(models.Model):
    """A curator's decision that two papers which look alike are different."""

    first = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    second = models.ForeignKey(Paper, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first", "second"], name="one_distinction_per_pair"),
            models.CheckConstraint(condition=models.Q(first__lt=models.F("second")), name="older_paper_is_first"),
        ]


class Merge(models.Model):
    """The details of a duplicate that a curator merged into `paper`, as they were."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="merges")
    details = models.JSONField()
    # The id that the duplicate had, which files and links may still hold. Release 0.1.0 did not keep it.
    duplicate_id = models.BigIntegerField(null=True, unique=True)


class Citation(ImportedRow):
    citing = models.ForeignKey(Paper, models.CASCADE, related_name="references")
    cited = models.ForeignKey(Paper, models.CASCADE, related_name="citations")
    # The file or the service that reported the citation.
    source_detail = models.TextField()
    # The sentences that make the citation, if a service gave them.
    passages = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["citing", "cited"], name="one_citation_per_pair"),
            models.CheckConstraint(condition=~models.Q(citing=models.F("cited")), name="no_paper_cites_itself"),
        ]
