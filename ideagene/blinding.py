"""The rules by which higher apps hide labels in the queries of lower ones, and the log as an admin may see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from ideagene.models import Event, Member
from ideagene.registry import Registry
from ideagene.text import clean_line, name_key


@dataclass(frozen=True)
class Rules:
    """What one app hides from a member. A rule that it leaves out hides nothing."""

    # The condition under which the member may see the labels on a row that has a `topic`.
    labels: Callable[[Member], Q] = lambda member: Q()
    # The condition under which the member may see a genome whose topic is at the given lookup.
    genomes: Callable[[Member, str], Q] = lambda member, topic: Q()
    # The condition for the log's events that the member must not see.
    hidden_events: Callable[[Member], Q] = lambda member: Q()
    # Raises Forbidden if the member may not open the releases. Returns the topics on which these could sway them.
    releases: Callable[[Member, Sequence[Any]], set[str]] = lambda member, releases: set()
    # Raises Forbidden if the member may not download the release, and otherwise records what its files show them.
    download: Callable[[Member, Any], None] = lambda member, release: None
    # A value that changes whenever these rules come to hide more from the member, or less.
    state: Callable[[Member], object] = lambda member: None


RULES: Registry[Rules] = Registry()


def hidden_from(member: Member) -> object:
    """What was computed for the member may be shown to them for as long as this value stays the same."""
    return member.roles, [rules.state(member) for rules in RULES]


def events_for(admin: Member, *, person: str = "", about: str = "") -> QuerySet[Event]:
    """The project's events that the admin may see, the newest first. `about` is an action's first word."""
    events = admin.project.events.select_related("actor__user").order_by("-pk")
    for rules in RULES:
        events = events.exclude(rules.hidden_events(admin))
    if person := clean_line(person):
        events = events.filter(actor__user__key=name_key(person))
    if about := clean_line(about):
        events = events.filter(action__startswith=f"{about}.")
    return events


def event_subjects(admin: Member) -> list[str]:
    """The values of `about` that would find an event, such as `release`."""
    actions = events_for(admin).order_by().values_list("action", flat=True).distinct()
    return sorted({action.partition(".")[0] for action in actions})
