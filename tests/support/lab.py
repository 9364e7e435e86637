"""A project with people, set up and worked on through the product's own functions."""

import json
from datetime import timedelta

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.campaigns import lifecycle
from annotation.kinds import get_kind
from annotation.models import Item
from annotation.work import adjudication, answering, leasing
from genomes.importing import igbench
from genomes.importing.storage import store
from ideagene.accounts.users import create_account, find_account, issue_token
from ideagene.models import Member
from ideagene.projects.creation import create_project
from tests.support import samples

PASSWORD = "correct horse battery"


class Lab:
    """`lead` is the admin, `judge` the adjudicator, and `ann`, `bob` and `cat` annotate."""

    def __init__(self, name="Lab", suffix=""):
        self.project = create_project(name=name)
        self.lead = self.member(f"lead{suffix}", "admin")
        self.judge = self.member(f"judge{suffix}", "adjudicator")
        self.ann, self.bob, self.cat = (self.member(name + suffix, "annotator") for name in ("ann", "bob", "cat"))

    def member(self, name, *roles):
        user = find_account(name) or create_account(name)
        user.set_password(PASSWORD)
        user.save()
        return Member.objects.create(project=self.project, user=user, **{f"is_{role}": True for role in roles})

    def ingest(self, *lineages):
        reading = igbench.read(json.dumps(lineages or [samples.lineage()]).encode(), "sample.json")
        return reading.warnings + store(project=self.project, reading=reading, name="sample.json")

    def campaign(self, steps=1, **options):
        """A diff campaign over what is imported, or else over a new chain of `steps` steps."""
        if not self.project.lineages.exists():
            self.ingest(samples.lineage(steps=steps))
        return lifecycle.open_campaign(project=self.project, kind="diff", **options)


def lease(campaign, member):
    return leasing.next_assignment(campaign=campaign, member=member)


def expire(work):
    """Let an assignment's or a hearing's lease run out."""
    type(work).objects.filter(pk=work.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def answer_to(item, **changes):
    return samples.answer_for(get_kind(item.campaign).payload(item), **changes)


def submit(assignment, revises=None, **changes):
    raw = changes if "unsure" in changes else answer_to(assignment.item, **changes)
    return answering.submit_answer(assignment=assignment, raw=raw, revises=revises)


def answer(campaign, member, **changes):
    """Take the member's next item and answer it."""
    return submit(lease(campaign, member), **changes)


def rule(campaign, member, **changes):
    """Take the member's next conflict and rule on it."""
    conflict = adjudication.next_hearing(campaign=campaign, member=member).conflict
    raw = changes if "exclude" in changes else answer_to(conflict.item, **changes)
    return adjudication.rule_on(conflict=conflict, adjudicator=member, raw=raw)


def item_of(answer):
    """An answer's item as it now stands."""
    return Item.objects.get(assignments__answers=answer)


def signed_in(member, **options):
    client = Client(**options)
    client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def with_token(member):
    return Client(headers={"Authorization": f"Token {issue_token(user=member.user, name='test')}"})


def assert_barred_alike(campaign, people, *, queries):
    """The kind's `barred_among` says what its `barred` does, in so many queries."""
    kind, items = get_kind(campaign), campaign.items.all()
    with CaptureQueriesContext(connection) as made:
        at_once = {(item, member) for item, members in kind.barred_among(items, people) for member in members}
    assert at_once == {(item.pk, person.pk) for person in people for item in items.filter(kind.barred(person))}
    assert 0 < len(at_once) < len(items) * len(people) and len(made) == queries
