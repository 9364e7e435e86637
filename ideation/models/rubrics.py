from django.db import models
from django.db.models import Q

from ideagene.models import Member, Project, Source


class Rubric(models.Model):
    """What earns each score on a criterion. Its text never changes. Version 0, the default, has no row."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="rubrics")
    stage = models.CharField(max_length=10)
    criterion = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    text = models.TextField()
    source = models.CharField(max_length=10, choices=Source)
    source_detail = models.TextField(blank=True)
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    is_active = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "stage", "criterion", "version"], name="one_rubric_per_version"),
            models.UniqueConstraint(
                fields=["project", "stage", "criterion"], condition=Q(is_active=True), name="one_active_rubric"
            ),
        ]
