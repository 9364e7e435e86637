"""Scenes that would take too long to play through the API. These run inside a benchmark's own site."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from annotation import places
from annotation.guidelines import current_guideline
from annotation.kinds import get_kind
from annotation.models import Answer, Assignment, Campaign, Item
from annotation.work.settling import settle
from benchmarks.parts.ideagene_site import answer_to, varied_answer_to
from benchmarks.parts.pairs import Json
from exam.exams import store_exam
from exam.task_types import TASK_TYPES
from genomes.genes.sheets import Sheet
from genomes.models.genes import load_genes
from ideagene.accounts.users import find_account, issue_token
from ideagene.db.prepared import store, store_new
from ideagene.db.transactions import batches
from ideagene.models import Member, Source
from ideagene.projects.creation import get_project
from ideagene.projects.membership import invite


def tokens(project: str, names: list[str], role: str) -> list[str]:
    members = [invite(project=get_project(project), name=name, roles=[role]).member for name in names]
    return [issue_token(user=member.user, name="benchmark") for member in members]


def session(name: str) -> dict[str, str]:
    user, client = find_account(name), Client()
    assert user
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return {settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value}


def queries_of_cycles(campaign_id: int, authorization: str, cycles: int = 21) -> list[int]:
    """How many statements each cycle through the API sends to the database."""
    client = Client(headers={"Authorization": authorization, "Host": "localhost"})
    counts: list[int] = []

    def count(execute: Callable[..., Any], *query: Any) -> Any:
        counts[-1] += 1
        return execute(*query)

    offer = client.post(f"/api/v1/campaigns/{campaign_id}/next/").json()
    with connection.execute_wrapper(count):
        for _ in range(cycles):
            counts.append(0)
            reply = client.post(
                f"/api/v1/assignments/{offer['id']}/answer/", answer_to(offer["item"]), "application/json"
            )
            assert reply.status_code == 200, reply.content
            offer = client.post(f"/api/v1/campaigns/{campaign_id}/next/").json()
    return counts


def exam(project: str, size: int) -> int:
    """An exam of invented items, each with a prompt of about 2,000 characters."""
    name = next(name for name, task in TASK_TYPES.items() if task.code == "T3-06")
    same: Any = {"task_type": name, "gold_answer": {"dynamics": "Speciation"}}
    items: Any = [{"instance_id": f"item-{n}", "prompt": f"Question {n}. " * 150, **same} for n in range(size)]
    return store_exam(project=get_project(project), name="Benchmark", items=items, by=None).pk


def answer_all(campaign_id: int, but: int = 0, varied: bool = False) -> None:
    """Two people give the same answer to every open item, except the last `but`."""
    campaign = Campaign.objects.get(pk=campaign_id)
    people = [
        invite(project=campaign.project, name=f"filler {campaign_id} {n}", roles=["annotator"]).member for n in "ab"
    ]
    with transaction.atomic():
        places.end_leases(campaign.assignments.all())
    ids = list(campaign.items.filter(state=Item.State.OPEN).order_by("position").values_list("pk", flat=True))
    for some in batches(ids[: len(ids) - but]):
        with transaction.atomic():
            items = list(campaign.items.filter(pk__in=some).prefetch_related("assignments"))
            _answer(campaign, items, people, varied_answer_to if varied else answer_to)


def _answer(campaign: Campaign, items: list[Item], people: list[Member], respond: Callable[[Json], Json]) -> None:
    """The first item is settled by the product, and the others get gold of the same form."""
    kind = get_kind(campaign)
    guideline = current_guideline(campaign.project_id, campaign.kind)
    given = {item: respond(shown) for item, shown in zip(items, kind.payloads(items), strict=True)}
    held = {"campaign": campaign, "guideline": guideline, "expires_at": timezone.now(), "places": 2, "state": "lapsed"}
    free = {item: sorted({1, 2} - {each.place for each in item.assignments.all()}) for item in items}
    work = [Assignment(item=item, member=people[place - 1], **held) for item in items for place in free[item]]
    store_new(work)
    answers = [
        Answer(assignment=each, revision=1, data=given[each.item], guideline=guideline, source=Source.PERSON)
        for each in work
    ]
    store_new(answers)
    for each, answer in zip(work, answers, strict=True):
        each.state, each.place, each.answer = "answered", people.index(each.member) + 1, answer
        store(each, "state", "place", "answer")
    first, *others = items
    settle(first)
    genomes = {each.pk: each for each in load_genes(sorted({pk for item in items for pk in item.shown["genomes"]}))}
    for item in others:
        item.unchanging["genes"] = Sheet([genomes[pk] for pk in item.shown["genomes"]])
        item.state, item.queue_rank, item.gold = first.state, None, (first.gold or {}) | given[item]
        store(item, "state", "queue_rank", "gold")
        kind.publish(item)
