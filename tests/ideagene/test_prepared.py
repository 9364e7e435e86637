from datetime import timedelta

from django.utils import timezone

from ideagene.db.prepared import prepared, store
from ideagene.models import Event, Job


@prepared
def events(actors, action, before):
    return Event.objects.filter(actor__in=actors, action=action, at__lt=before).select_related("actor").order_by("pk")


def test_a_prepared_query_gives_what_django_gives_for_any_arguments(lab):
    Event.objects.bulk_create(
        Event(project=lab.project, actor=actor, action=action, detail={"é": [1, None]})
        for actor in (lab.ann, lab.bob, lab.cat)
        for action in ("one", "it's 100%s")
    )
    soon, past = timezone.now() + timedelta(hours=1), timezone.now() - timedelta(hours=1)

    def in_full(rows):
        return [(row.pk, row.detail, row.at, row.actor.pk, row.actor.is_annotator) for row in rows]

    for *arguments, number in [
        ([lab.ann], "one", soon, 1),
        ([lab.bob.pk], "it's 100%s", soon, 1),
        ([lab.ann, lab.bob, lab.cat], "one", soon, 3),
        ([lab.ann], "one", past, 0),
    ]:
        assert len(found := events(*arguments)) == number
        assert in_full(found) == in_full(events.__wrapped__(*arguments))
    assert events([2**64], "one", soon) == []


def test_store_inserts_and_then_updates_only_the_named_fields(lab):
    store(job := Job(project=lab.project, task="first", title="", arguments={"a": 1}, due_at=timezone.now()))
    job.task, job.arguments, job.started_by = "second", {"a": 2}, lab.ann
    store(job, "arguments", "started_by")

    stored = Job.objects.get(pk=job.pk)
    assert (stored.task, stored.arguments, stored.started_by, stored.due_at) == ("first", {"a": 2}, lab.ann, job.due_at)
