from django.db import models

from ideagene.models import Member


class Expertise(models.Model):
    """A domain that a member knows. Someone with none is asked about every domain."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="expertise")
    domain = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "domain"], name="one_expertise_per_domain")]
