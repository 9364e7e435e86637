import re
import time
from datetime import timedelta
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, Model, Q
from django.utils import timezone

from annotation.campaigns.export import write_export
from annotation.campaigns.lifecycle import open_campaign
from annotation.models import Campaign, Item
from annotation.training.setup import set_training
from exam.scoring.sittings import start_sitting
from genomes.models.blinding import Sighting
from ideagene.db.conditions import compiled_condition
from ideagene.db.prepared import PreparedQuery, prepared, prepared_for_each, store, store_new
from ideagene.jobs.queue import enqueue
from ideagene.jobs.runners import claim_by_task
from ideagene.jobs.worker import run_attempt, run_due
from ideagene.llm.dispatch import claim_units
from ideagene.llm.runs import reopen_unit
from ideagene.models import Event, Job, Member, Project
from ideagene.models.jobs import MAIL_TASK
from tests.support import gold, samples
from tests.support.exams import exam_of, item
from tests.support.lab import answer, expire, lease, signed_in, submit, with_token

DECORATION = re.compile(r"^\s*@(?:\w+\.)*prepared\b|= prepared\(", re.MULTILINE)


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
        assert in_full(found) == in_full(events.build(*arguments))
    assert events([2**64], "one", soon) == []


@prepared
def events_with_codes(actor):
    rows = Event.objects.filter(actor=actor, action__in=["one", "it's 100%s"]).exclude(action__contains="x%")
    return rows.annotate(is_first=Q(action="one")).order_by("pk")


def test_constants_and_annotations_are_carried_over(lab):
    for action in ("one", "two", "it's 100%s"):
        Event.record(lab.project.pk, lab.ann, action)

    assert [(row.action, row.is_first) for row in events_with_codes(lab.ann)] == [("one", True), ("it's 100%s", False)]


@prepared_for_each
def readable_events(reader, action):
    events = Event.objects.filter(action=action).order_by("pk").values_list("actor", flat=True)
    return events if reader.is_admin else events.filter(actor=reader) if reader.is_annotator else events.none()


def test_a_query_that_is_prepared_for_each_member_follows_their_roles(lab):
    for actor in (lab.ann, lab.bob):
        Event.record(lab.project.pk, actor, "one")

    assert [readable_events(each, "one") for each in (lab.ann, lab.bob, lab.judge)] == [[lab.ann.pk], [lab.bob.pk], []]
    lab.ann.is_admin = True
    assert (readable_events(lab.ann, "one"), readable_events(lab.ann, "two")) == ([lab.ann.pk, lab.bob.pk], [])
    with pytest.raises(TypeError, match="must not read the database"):
        prepared_for_each(lambda member: member.project.events.all())(lab.ann)


@pytest.mark.both_setups
@pytest.mark.parametrize("lookup, clock", [("at__lt", timezone.now), ("at__date", timezone.localdate)])
def test_a_query_that_would_keep_the_time_of_its_first_call_is_refused(lab, lookup, clock):
    def so_far(*_arguments):
        return Event.objects.filter(**{lookup: clock()})

    for compiled in (prepared(so_far), prepared_for_each(so_far), compiled_condition(lambda *_: Q(Exists(so_far())))):
        with pytest.raises(TypeError, match="must not hold a time"):
            compiled(lab.ann, "pk")


@pytest.mark.server_only
def test_postgresql_keeps_the_plan_of_a_prepared_query_and_of_no_other(lab):
    for _ in range(10):
        events_with_codes(lab.ann)
        Event.objects.filter(action="unprepared").exists()

    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements")
        kept = [statement for (statement,) in cursor.fetchall()]
    assert any("is_first" in statement for statement in kept)
    assert not any("unprepared" in statement for statement in kept)


@prepared
def project_names(pk):
    return Project.objects.filter(pk=pk).values_list("name", flat=True)


@pytest.mark.server_only
def test_postgresql_stops_scanning_a_table_that_was_small_when_the_plan_was_made(new_project_table):
    def scans_in(calls):
        for _ in range(calls):
            assert project_names(first.pk) == ["First"]
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_stat_get_xact_numscans('ideagene_project'::regclass)")
            return cursor.fetchone()[0]

    connection.close()
    with transaction.atomic(), connection.cursor() as cursor:
        first = Project.objects.create(name="First", slug="first")
        cursor.execute("ANALYZE ideagene_project")
        assert scans_in(10) < scans_in(10)
        Project.objects.bulk_create(Project(name="x" * 90, slug=number) for number in range(2_000))

        assert scans_in(1_100) == scans_in(10)
        transaction.set_rollback(True)


def product_queries():
    """Every prepared query in the product's source."""
    found, decorations = set(), 0
    for app in settings.PRODUCT_APPS:
        folder = Path(import_module(app).__file__).parent
        for path in folder.rglob("*.py"):
            if number := len(DECORATION.findall(path.read_text("utf-8"))):
                name = ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__")
                found |= {each for each in vars(import_module(name)).values() if type(each) is PreparedQuery}
                decorations += number
    assert len(found) == decorations > 0, "A prepared query belongs at the top level of its module."
    return found


def contents(row, holders=()):
    """All that was loaded: the columns with their types, and the related rows."""
    if not isinstance(row, Model) or any(row is holder for holder in holders):
        return type(row), row
    columns = {name: repr(value) for name, value in sorted(vars(row).items()) if name != "_state"}
    related = {name: contents(each, (*holders, row)) for name, each in sorted(row._state.fields_cache.items())}
    return type(row), columns, related


def require_sound_plan(query, fresh):
    """`fresh` is the same query, compiled just now. A clock or a row that `build` read would make the two differ."""
    ((sizes, plan),) = fresh._plans.items()
    kept = query._plans[sizes]
    assert (kept.sql, kept.params) == (plan.sql, plan.params), f"{query.__name__} has a value compiled in"
    used = {each.position for each in plan.params if hasattr(each, "position")}
    assert used == set(range(sum(sizes))), f"{query.__name__} ignores an argument"


@pytest.fixture
def compared(monkeypatch):
    """Checks each call of a prepared query against the ORM, and collects the queries that have found rows."""
    call, found_rows = PreparedQuery.__call__, set()

    def compare(query, *arguments):
        rows, ordinary = call(query, *arguments), query.build(*arguments)
        arranged = list if ordinary.ordered else partial(sorted, key=repr)
        assert arranged(map(contents, rows)) == arranged(map(contents, ordinary)), query.__name__
        call(fresh := PreparedQuery(query.build), *arguments)
        require_sound_plan(query, fresh)
        if rows:
            found_rows.add(query)
        return rows

    monkeypatch.setattr(PreparedQuery, "__call__", compare)
    return found_rows


@pytest.mark.parametrize(
    ("build", "fault"),
    [
        (lambda actor: Event.objects.filter(actor=actor, pk__lte=time.time_ns()), "has a value compiled in"),
        (lambda actor: Event.objects.filter(actor__isnull=actor is None), "ignores an argument"),
    ],
)
def test_the_comparison_finds_a_faulty_query_even_when_its_rows_are_right(lab, compared, build, fault):
    with pytest.raises(AssertionError, match=fault):
        prepared(build)(lab.ann)


def work_through_campaigns(lab):
    """Each prepared query must find something here."""
    campaign, client = lab.campaign(steps=2), with_token(lab.ann)
    assert client.get(f"/api/v1/projects/{lab.project.slug}/").status_code == 200
    held = client.post(f"/api/v1/campaigns/{campaign.pk}/next/").json()
    assert (
        client.post(f"/api/v1/assignments/{held['id']}/flag/", {"note": "Odd."}, "application/json").status_code == 200
    )

    assert client.post(f"/api/v1/assignments/{held['id']}/answer/", {}, "application/json").status_code == 400
    assert client.post(f"/api/v1/members/{lab.bob.pk}/remove/").status_code == 403
    assert signed_in(lab.ann).get(f"/assignments/{held['id']}/").status_code == 200

    # A lease runs out and is taken up again, by someone who has seen a label.
    expire(work := lease(campaign, lab.ann))
    lease(campaign, lab.bob)
    Sighting.record(lab.ann, [work.item.topic], Sighting.Of.LABEL)
    first = answer(campaign, lab.ann)
    assert signed_in(lab.lead).get(f"/p/{lab.project.slug}/").status_code == 200
    answer(campaign, lab.bob)
    submit(first.assignment, revises=first.pk, rationale="On second thoughts.")

    # The lead's overview looks for people who have work waiting in an old campaign.
    Campaign.objects.filter(pk=campaign.pk).update(created_at=timezone.now() - timedelta(days=30))
    assert signed_in(lab.lead).get(f"/p/{lab.project.slug}/").status_code == 200

    write_export(campaign, BytesIO())

    # The next step is met with a suggestion, and then without it in another campaign.
    work = lease(campaign, lab.ann)
    Item.objects.filter(pk=work.item_id).update(is_assisted=True)
    again = lab.campaign()
    again.items.update(suggestion={"dynamics": "mutation"})
    while work := lease(again, lab.ann):
        submit(work)

    gold.gold_genome(lab)
    open_campaign(project=lab.project, kind="genome")
    lease(campaign, lab.cat)

    # Where domains narrow the choice, the last group is asked for by itself.
    Campaign.objects.filter(pk=again.pk).update(routes_by_domain=True)
    lease(again, lab.ann)

    # An admin who annotates comes home to a campaign with training, in which two others hold the only item.
    lab.ingest(samples.lineage("line 7"))
    small = lab.campaign(groups=[lab.project.lineages.latest("pk").pk])
    lease(small, lab.ann)
    lease(small, lab.bob)
    set_training(campaign=small, by=lab.lead)
    Member.objects.filter(pk=lab.lead.pk).update(is_annotator=True)
    for member in (lab.lead, lab.ann):
        assert signed_in(member).get(f"/p/{lab.project.slug}/").status_code == 200


def work_through_jobs(lab):
    sitting = start_sitting(exam=exam_of(lab.project, item("T3-06", 1), item("T3-06", 2), item("T3-06", 3)))
    enqueue(project=lab.project, task=MAIL_TASK, title="Mail")
    for attempt in [*claim_units([]), *claim_by_task([], most=1)]:
        run_attempt(attempt)

    sitting.replies.update(is_checked=False)
    reopen_unit(sitting.run, sitting.replies.earliest("pk").instance_id)
    run_due()


def test_every_prepared_query_of_the_product_gives_the_rows_that_the_orm_gives(lab, model_server, compared):
    work_through_campaigns(lab)
    work_through_jobs(lab)

    assert not sorted(f"{query.__module__}.{query.__name__}" for query in product_queries() - compared)


def test_store_inserts_and_then_updates_only_the_named_fields(lab):
    store(job := Job(project=lab.project, task="first", title="", arguments={"a": 1}, due_at=timezone.now()))
    job.task, job.arguments, job.started_by = "second", {"a": 2}, lab.ann
    store(job, "arguments", "started_by")

    stored = Job.objects.get(pk=job.pk)
    assert (stored.task, stored.arguments, stored.started_by, stored.due_at) == ("first", {"a": 2}, lab.ann, job.due_at)


def test_store_new_gives_each_of_many_rows_its_own_id(lab):
    store_new(rows := [Event(project=lab.project, action="many", detail={"number": n}) for n in range(120)])

    assert dict(Event.objects.filter(action="many").values_list("pk", "detail")) == {row.pk: row.detail for row in rows}
