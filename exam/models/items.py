from django.db import models

from ideagene.models import Project


class Exam(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="exams")
    name = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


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

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exam", "key"], name="one_instance_per_key")]
