"""The number of queries does not grow with a project."""

import json

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.agreement import reports
from annotation.flags.sending import flag_item
from annotation.guidelines import current_guideline
from annotation.models import Assignment, Item
from annotation.releases import builder
from annotation.work import leasing
from ideagene.jobs.worker import run_due
from tests.support import samples
from tests.support.editor import form_for, send
from tests.support.lab import Lab, answer, item_of, lease, rule, signed_in, with_token

AT_MOST = {
    "home": 21,
    "campaigns": 5,
    "releases": 11,
    "dashboard": 47,
    "items": 6,
    "queue": 14,
    "conflicts": 9,
    "next": 21,
    "draft": 14,
    "submit and next": 41,
    "next conflict": 28,
}


def queries_in(lab, size):
    lab.ingest(*(samples.lineage(f"line {number}", steps=5 * size) for number in range(size)))
    campaign = lab.campaign()
    for _ in range(2 * size):
        answer(campaign, lab.ann)
        item = item_of(answer(campaign, lab.bob, driver="niche"))
        flag_item(item=item, note="Hm.", by=lab.ann)
    for number in range(size):
        lab.member(f"person {size} {number}", "annotator")
        rule(campaign, lab.judge)
        builder.store_release(builder.build_release(project=lab.project), by=lab.lead)
    reports.request_report(campaign)
    run_due()
    held = lease(campaign, lab.ann)
    form = form_for(held.item)
    lead, ann, judge, bob = signed_in(lab.lead), signed_in(lab.ann), signed_in(lab.judge), with_token(lab.bob)

    def get(client, route, argument=campaign.pk):
        return lambda: client.get(reverse(route, args=[argument]))

    counts = {}
    for name, call in {
        "home": get(ann, "project", lab.project.slug),
        "campaigns": get(lead, "campaigns", lab.project.slug),
        "releases": get(lead, "releases", lab.project.slug),
        "dashboard": get(lead, "campaign"),
        "items": get(lead, "items"),
        "queue": get(ann, "queue"),
        "conflicts": get(judge, "conflicts"),
        "next": lambda: send(bob, "api-next", campaign),
        "draft": lambda: send(ann, "assignment-draft", held, form),
        "submit and next": lambda: send(ann, "assignment-answer", held, form),
        "next conflict": lambda: send(judge, "next-conflict", campaign),
    }.items():
        with CaptureQueriesContext(connection) as queries:
            assert call().status_code == 200
        counts[name] = len(queries)
    return counts


def test_query_counts_are_pinned_and_do_not_grow(db):
    small, large = queries_in(Lab("Small", "1"), 1), queries_in(Lab("Large", "2"), 4)

    assert large == small
    assert {name: count for name, count in large.items() if count > AT_MOST[name]} == {}


@pytest.mark.parametrize(("earlier", "at_most"), [(0, 20), (1, 25)], ids=["first answer", "settling answer"])
def test_the_queries_of_a_cycle_are_pinned(committing_db, earlier, at_most):
    """The second cycle ends a lineage. BEGIN counts as a query on SQLite, and the campaign's lock on PostgreSQL."""
    lab = Lab("Small", "1")
    lab.ingest(samples.lineage("one", steps=2), samples.lineage("two", steps=2))
    campaign, client = lab.campaign(), with_token(lab.bob)
    for _ in range(4 * earlier):
        answer(campaign, lab.ann)
    offer = send(client, "api-next", campaign).json()

    for _ in range(3):
        queries, address = [], reverse("api-answer", args=[offer["id"]])
        with connection.execute_wrapper(lambda run, *query, seen=queries: seen.append(query[0]) or run(*query)):
            assert client.post(address, samples.answer_for(offer["item"]), "application/json").status_code == 200
            offer = send(client, "api-next", campaign).json()
        assert len(queries) <= at_most, queries
    assert campaign.items.filter(state=Item.State.AGREED).count() == 3 * earlier


def test_an_answer_that_settles_its_item_does_not_rank_it_again(db):
    lab = Lab("Small", "1")
    campaign = lab.campaign()
    answer(campaign, lab.ann)
    held = lease(campaign, lab.bob)

    with CaptureQueriesContext(connection) as queries:
        item = item_of(answer(campaign, lab.bob))

    assert (item.pk, item.state, item.queue_rank) == (held.item_id, Item.State.AGREED, None)
    assert sum(query["sql"].startswith('UPDATE "annotation_item"') for query in queries) == 1


@pytest.mark.laptop_only
@pytest.mark.parametrize("is_analysed", [False, True])
def test_the_work_of_a_cycle_does_not_grow_with_a_nearly_finished_campaign(db, is_analysed):
    """Counted in steps of SQLite's virtual machine. One person did all the work, so indexes on people look useless."""

    def steps_for(lab, finished):
        campaign = lab.campaign(steps=3)
        like = campaign.items.values("title", "group", "shown", "overlap")[0]
        items = Item.objects.bulk_create(
            Item(campaign=campaign, subject=-n, position=0, topic=n, state=state, queue_rank=rank, **like | more)
            for n in range(1, 2 * finished)
            for state, rank, more in [("excluded", None, {}) if n % 2 else ("open", 0, {"group": -1})]
        )
        Item.objects.filter(campaign=campaign, group=-1).update(position=9)
        guideline = current_guideline(campaign.project_id, campaign.kind)
        Assignment.objects.bulk_create(
            Assignment(
                campaign=campaign,
                item=item,
                member=lab.ann,
                state="skipped",
                places=2,
                guideline=guideline,
                expires_at=campaign.lease_end(),
            )
            for item in items[::2]
        )
        lease(campaign, lab.ann)
        if is_analysed:
            connection.cursor().execute("ANALYZE")
        answer(campaign, lab.ann)
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        answer(campaign, lab.ann)
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    with transaction.atomic():
        small = steps_for(Lab("Small", "1"), 5)
        transaction.set_rollback(True)

    assert steps_for(Lab("Large", "2"), 300) < 1.2 * small


@pytest.mark.server_only
def test_postgresql_never_joins_the_items_on_offer_with_a_members_sightings(db):
    """After a download it expects too few sightings, and would compare each with every item."""

    def anti_joined(node):
        if node.get("Join Type") in ("Anti", "Right Anti"):
            yield from (json.dumps(each) for each in node["Plans"] if each["Parent Relationship"] == "Inner")
        for each in node.get("Plans", []):
            yield from anti_joined(each)

    lab = Lab()
    (plan,) = json.loads(leasing._offered(lab.campaign(), lab.ann).explain(format="json"))

    assert ["genomes_sighting" in each for each in anti_joined(plan["Plan"])] == [False]


def test_the_hours_of_all_campaigns_take_as_many_queries_as_those_of_one(db):
    lab = Lab()
    lead, url, counts = signed_in(lab.lead), reverse("project-hours", args=[lab.project.slug]), []
    for name in ("One", "Two"):
        answer(lab.campaign(name=name), lab.ann)
        with CaptureQueriesContext(connection) as queries:
            lines = lead.get(url).getvalue().decode().splitlines()
        counts.append(len(queries))

    assert [line.partition(",")[0] for line in lines[1:]] == ['"One"', '"Two"']
    assert counts[0] == counts[1]
