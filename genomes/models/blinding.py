"""The tables behind blinding: which labels and answers each member has been shown, and what those give away."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models

from ideagene.db.conditions import select_texts
from ideagene.models import Member

FEW_TOPICS = 100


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
        if topics := sorted(set(topics)):
            Sighting._insert(member, *select_texts(topics, "topic"), of, are_many=len(topics) > FEW_TOPICS)

    @staticmethod
    def record_all(member: Member, rows: models.QuerySet[Any], of: Of) -> None:
        """Record the topics of any number of rows, without loading them."""
        Sighting._insert(member, *rows.order_by().values("topic").query.sql_with_params(), of, are_many=True)

    @staticmethod
    def _insert(member: Member, select: str, values: Sequence[Any], of: Of, *, are_many: bool) -> None:
        table = Sighting._meta.db_table
        recorded = f'SELECT topic FROM {table} WHERE member_id = %s AND "of" = %s'
        # Until its statistics know the member, PostgreSQL would read all their sightings for each topic.
        is_hashed = are_many and connection.vendor == "postgresql"
        leave_out = f"EXCEPT {recorded}" if is_hashed else f"WHERE NOT EXISTS ({recorded} AND topic = seen.topic)"
        unrecorded = (
            f"WITH shown AS ({select}) SELECT topic FROM (SELECT topic FROM shown UNION ALL "
            f'SELECT "new" FROM {TopicChange._meta.db_table} WHERE "old" IN (SELECT topic FROM shown)) AS seen '
            f"{leave_out}"
        )
        values = [*values, member.pk, of.value]
        with connection.cursor() as cursor:
            # Only a write holds other people up, and most topics were recorded by an earlier visit.
            cursor.execute(f"SELECT EXISTS ({unrecorded})", values)
            if cursor.fetchall()[0][0]:
                # In one order, two requests of a member cannot deadlock.
                cursor.execute(
                    f'INSERT INTO {table} (member_id, topic, "of") SELECT %s, topic, %s FROM ({unrecorded}) AS fresh '
                    "WHERE true ORDER BY topic ON CONFLICT DO NOTHING",
                    [member.pk, of.value, *values],
                )
