from collections.abc import Iterable

from django.db import models

from ideagene.db.batches import batches
from ideagene.models import Member


class Sighting(models.Model):
    """A member was shown something that could sway a later answer of theirs on the same topic."""

    class Of(models.TextChoices):
        # An imported, drafted or gold label. A later answer is marked.
        LABEL = "label"
        # People's answers. The topic is never given to the member again.
        ANSWERS = "answers"

    member = models.ForeignKey(Member, models.PROTECT, related_name="sightings")
    topic = models.CharField(max_length=200)
    of = models.CharField(max_length=10, choices=Of)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "topic", "of"], name="one_sighting_per_topic")]

    @staticmethod
    def record(member: Member, topics: Iterable[str], of: Of) -> None:
        for some in batches(topics):
            known = member.sightings.filter(of=of, topic__in=some).values_list("topic", flat=True)
            new = [Sighting(member=member, topic=topic, of=of) for topic in sorted(set(some) - set(known))]
            Sighting.objects.bulk_create(new, ignore_conflicts=True)
