from typing import TypeVar

from django.db import models
from django.db.models import Q

from ideagene.models import Member, Project

M = TypeVar("M", bound=models.Model)


class Import(models.Model):
    """One file's records. They are written in short batches and stay hidden until `is_published` is set."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="imports")
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    file_name = models.TextField()
    is_published = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class PublishedManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(Q(batch=None) | Q(batch__is_published=True))
