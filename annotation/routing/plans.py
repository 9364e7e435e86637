"""A campaign's routing, quotas and deadlines. Unlike overlap, they can change while it runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from django.db import transaction

from annotation.models import Campaign
from annotation.routing.domains import known_domain, project_domains
from ideagene.errors import Invalid, Outdated
from ideagene.models import Event, Member, Project
from ideagene.text import name_key

MAX_QUOTA = 1_000_000


@dataclass(frozen=True)
class Plan:
    routes_by_domain: bool = False
    # For each annotator who has none in `quotas`.
    quota: int | None = None
    quotas: Mapping[Member, int] = field(default_factory=dict)
    # For each domain that has none in `deadlines`.
    deadline: date | None = None
    deadlines: Mapping[str, date] = field(default_factory=dict)

    def columns(self, project: Project) -> dict[str, Any]:
        """As a campaign stores it. Raises Invalid."""
        for name, numbers in (("quota", [self.quota or 0]), ("quotas", list(self.quotas.values()))):
            if not all(0 <= number <= MAX_QUOTA for number in numbers):
                raise Invalid({name: [f"A quota is a number of items from 0 to {MAX_QUOTA:,}."]})
        if strangers := [str(member) for member in self.quotas if member.project_id != project.pk]:
            raise Invalid({"quotas": [f"Not in this project: {', '.join(strangers)}."]})
        known = project_domains(project) if self.deadlines else {}
        return {
            "routes_by_domain": bool(self.routes_by_domain),
            "quota": self.quota,
            "quotas": {str(member.pk): number for member, number in self.quotas.items()},
            "deadline": self.deadline,
            "deadlines": {
                name_key(known_domain(name, known, "deadlines")): day.isoformat()
                for name, day in self.deadlines.items()
            },
        }


def plan_of(campaign: Campaign) -> Plan:
    """Without the deadlines of domains that have since been renamed."""
    members = Member.objects.filter(pk__in=list(campaign.quotas)).select_related("user").order_by("user__key")
    known = project_domains(campaign.project) if campaign.deadlines else {}
    return Plan(
        routes_by_domain=campaign.routes_by_domain,
        quota=campaign.quota,
        quotas={member: campaign.quotas[str(member.pk)] for member in members},
        deadline=campaign.deadline,
        deadlines={known[key]: date.fromisoformat(day) for key, day in campaign.deadlines.items() if key in known},
    )


@transaction.atomic
def change_plan(*, campaign: Campaign, by: Member | None, **changes: Any) -> Campaign:
    """Replace the named parts of the plan. Items that people hold stay theirs."""
    campaign = campaign.lock()
    # Conflicts outlive the closing, and must not stay tied to a domain that nobody adjudicates.
    if campaign.is_closed and changes.keys() - {"routes_by_domain"}:
        raise Outdated("The campaign is closed, so its quotas and deadlines no longer apply.")
    columns = replace(plan_of(campaign), **changes).columns(campaign.project)
    Campaign.objects.filter(pk=campaign.pk).update(**columns)
    Event.record(campaign.project_id, by, "campaign.planned", campaign=campaign.pk)
    return campaign.lock()
