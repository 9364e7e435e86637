"""What a project adds to the drafting prompts."""

from typing import TypedDict

from django.db import models
from django.db.models import Q
from django.urls import reverse

from ideagene.db import guards
from ideagene.models import Member, Project

LABEL_PREFIX = "project.v"


class Example(TypedDict):
    """A gold genome or diff, as it stood when the version was made."""

    # The campaign item that settled it, and that item's subject.
    item: int
    subject: int
    title: str
    papers: list[int]
    genomes: list[int]
    # A digest of the gold, which tells whether it has changed since.
    digest: str
    question: str
    reply: str


@guards.refuse("DELETE", name="genomes_promptversion_is_never_deleted")
@guards.immutable_but("is_default")
class PromptVersion(models.Model):
    """Instructions and gold examples for one kind of draft. A correction is the next version."""

    class Kind(models.TextChoices):
        GENOMES = "genomes"
        DIFFS = "diffs"

    project = models.ForeignKey(Project, models.PROTECT, related_name="prompt_versions")
    kind = models.CharField(max_length=10, choices=Kind)
    # From 1 for each kind. The built-in prompts are version 0, which has no row.
    number = models.PositiveIntegerField()
    # Unlike the examples, these are not blinded, and a release publishes them.
    instructions = models.TextField(blank=True)
    # A list of `Example`. They are gold labels, so a page reads them through `show_examples`.
    examples = models.JSONField(default=list)
    # A run takes this version unless it names another.
    is_default = models.BooleanField(default=False)
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "number"], name="one_prompt_version_per_number"),
            models.UniqueConstraint(
                fields=["project", "kind"], condition=Q(is_default=True), name="one_default_prompt_version"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number} for {self.kind}"

    def get_absolute_url(self) -> str:
        return reverse("prompt-version", args=[self.project.slug, self.kind, self.number])

    @property
    def label(self) -> str:
        """The name that runs and drafts record, after those of the built-in prompts."""
        return f"{LABEL_PREFIX}{self.number}"
