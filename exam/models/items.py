from django.db import models
from django.urls import reverse

from exam.tasks import Item
from ideagene.models import Project


class Exam(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="exams")
    name = models.TextField()
    # Of its items as they arrived, so that the same ones are never stored twice.
    fingerprint = models.CharField(max_length=64, null=True)  # noqa: DJ001
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "fingerprint"], name="one_exam_per_set_of_items")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("exam", args=[self.pk])


class Instance(models.Model):
    """One exam item. A solver gets its prompt alone: everything else can give the answer away."""

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="instances")
    # IG-Bench's `instance_id`.
    key = models.TextField()
    task_type = models.TextField()
    prompt = models.TextField()
    gold_answer = models.JSONField()
    # The item's other keys in IG-Bench's format, such as `choices` and `metadata`.
    extra = models.JSONField(default=dict)
    is_retired = models.BooleanField(default=False)
    # For blinding. Items with the same prompt share it, whichever exam they are in.
    topic = models.CharField(max_length=64, db_index=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "key"], name="one_instance_per_key")]

    def get_absolute_url(self) -> str:
        return reverse("exam-item", args=[self.pk])

    def as_item(self) -> Item:
        own = {"instance_id": self.key, "task_type": self.task_type, "prompt": self.prompt}
        return own | {"gold_answer": self.gold_answer} | self.extra


class Basis(models.Model):
    """A step whose labels an item's prompt or key gives away."""

    instance = models.ForeignKey(Instance, models.PROTECT, related_name="bases")
    topic = models.TextField()
