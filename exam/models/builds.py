from django.db import models
from django.urls import reverse

from exam.models.items import Exam
from ideagene.models import Member, Project


class Build(models.Model):
    """How an exam was built from a project's gold, and what could not be."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="exam_builds")
    # None if the data supported no type.
    exam = models.ForeignKey(Exam, models.PROTECT, null=True, related_name="builds")
    made_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    options = models.JSONField()
    # `items`, `task_types`, `skipped`, `notes` and `findings`.
    report = models.JSONField()
    # Whoever built it was blind to something, which was left out.
    is_partial = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Build {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("exam-build-report", args=[self.pk])

    @property
    def size(self) -> int:
        return self.report["items"]
