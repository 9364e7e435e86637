"""The tables behind blinding: which labels and answers each member has been shown, and what those give away."""

from collections.abc import Iterable
from typing import Any

from django.db import connection, models

from ideagene.db.transactions import batches
from ideagene.models import Member


class TopicChange(models.Model):
    """A step gained or lost a parent, or was reversed. A label on the old step gives away much of the new one's."""

    old = models.CharField(max_length=200)
    new = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["old", "new"], name="one_change_per_pair_of_topics")]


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
        """Record the topics, and those that they have changed into."""
        for some in batches(topics):
            seen = member.sightings.filter(of=of)
            changed = TopicChange.objects.filter(old__in=some).exclude(new__in=seen.values("topic"))
            # One query finds both the topics that are recorded already, and the changed ones that are not.
            known = seen.filter(topic__in=some).values_list("topic", models.Value(True))
            found = list(known.union(changed.values_list("new", models.Value(False))))
            new = {*some, *(topic for topic, _ in found)} - {topic for topic, is_known in found if is_known}
            rows = [Sighting(member=member, topic=topic, of=of) for topic in sorted(new)]
            Sighting.objects.bulk_create(rows, ignore_conflicts=True)

    @staticmethod
    def record_all(member: Member, rows: models.QuerySet[Any], of: Of) -> None:
        """Record the topics of any number of rows, without loading them."""
        topics = rows.order_by().values("topic")
        select, values = topics.union(TopicChange.objects.filter(old__in=topics).values("new")).query.sql_with_params()
        with connection.cursor() as cursor:
            # Only a write holds other people up, and most topics were recorded by an earlier visit.
            cursor.execute(
                f"SELECT 1 FROM ({select}) AS seen WHERE NOT EXISTS (SELECT 1 FROM {Sighting._meta.db_table} "
                'WHERE member_id = %s AND topic = seen.topic AND "of" = %s) LIMIT 1',
                [*values, member.pk, of.value],
            )
            if not cursor.fetchall():
                return
            cursor.execute(
                f'INSERT INTO {Sighting._meta.db_table} (member_id, topic, "of") '
                f"SELECT %s, topic, %s FROM ({select}) AS seen WHERE true ON CONFLICT DO NOTHING",
                [member.pk, of.value, *values],
            )
