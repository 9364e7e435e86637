"""What is left in each domain, and when it will be done at the recent pace."""

import math
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from annotation.blinding import is_withheld
from annotation.models import Answer, Campaign, Item
from annotation.routing import Domain, at_their_quota, campaign_domains
from ideagene.db.prepared import prepared
from ideagene.models import Member

PACE_DAYS = 7
# An expected date is at most this far off, which keeps it within the range of dates.
HORIZON_DAYS = 36_500


@dataclass(frozen=True)
class Forecast:
    answers_left: int
    answers_a_day: float
    needed_a_day: float | None
    answered_by: date | None
    deadline: date | None
    # "answered", "understaffed", "overdue", "no pace", "behind", "on track" or "no deadline".
    standing: str


@dataclass(frozen=True)
class Backlog(Forecast):
    domain: str
    items: int
    open_items: int
    # None for an admin who is blind: in a small domain the count would reveal whether the others agreed.
    conflicts: int | None
    annotators: int
    adjudicators: int


def backlog(campaign: Campaign, admin: Member | None, *, as_one: bool = False) -> list[Backlog]:
    """Without an admin to read them, the conflicts are left out. With `as_one`, all domains share one row."""
    now = timezone.now()
    # The pace is measured over at least a day, so that a busy first hour does not inflate it.
    days = min(max((now - campaign.created_at) / timedelta(days=1), 1), PACE_DAYS)
    answers = dict(_answers_by_group(campaign, now - timedelta(days)))
    # Count first and check blinding second, or an answer that arrives in between could show as a conflict.
    conflicts = _conflicts_by_group(campaign) if admin else {}
    is_blind = admin is None or is_withheld(campaign, admin)
    at_quota = at_their_quota(campaign)

    def row(domain: Domain) -> Backlog:
        pace = sum(answers.get(group, 0) for group in domain.groups) / days
        deadline = date.fromisoformat(own) if (own := campaign.deadlines.get(domain.key)) else campaign.deadline
        is_staffed = len(domain.annotators) >= domain.overlap and bool(domain.annotators - at_quota)
        return Backlog(
            domain=domain.name,
            items=domain.items,
            open_items=domain.open_items,
            conflicts=None if is_blind else sum(conflicts.get(group, 0) for group in domain.groups),
            annotators=len(domain.annotators),
            adjudicators=len(domain.adjudicators),
            **asdict(_forecast(domain.answers_left, pace, deadline, is_staffed)),
        )

    return [row(domain) for domain in campaign_domains(campaign, as_one=as_one)]


def _conflicts_by_group(campaign: Campaign) -> dict[int, int]:
    return dict(campaign.items.filter(state=Item.State.CONFLICT).values_list("group").annotate(Count("pk")))


@prepared
def _answers_by_group(campaign: Campaign, since: datetime) -> QuerySet[Answer, Any]:
    recent = Answer.objects.filter(
        assignment__campaign=campaign, assignment__item__is_trial=False, revision=1, origin=None, created_at__gte=since
    ).filter(assignment__item__campaign=campaign)
    return recent.exclude(assignment__answer=None).values_list("assignment__item__group").annotate(Count("pk"))


def overall_forecast(campaign: Campaign, rows: list[Backlog]) -> Forecast:
    """One forecast for all domains. People finish them in turn, so one that nobody has begun may still be on time."""
    left, pace = sum(row.answers_left for row in rows), sum(row.answers_a_day for row in rows)
    return _forecast(left, pace, campaign.deadline, all(row.standing != "understaffed" for row in rows))


def _forecast(left: int, pace: float, deadline: date | None, is_staffed: bool) -> Forecast:
    today = timezone.now().date()
    answered_by = None
    if left and pace and is_staffed:
        answered_by = today + timedelta(min(math.ceil(left / pace), HORIZON_DAYS))
    if not left:
        standing = "answered"
    elif not is_staffed:
        standing = "understaffed"
    elif deadline and deadline < today:
        standing = "overdue"
    elif answered_by is None:
        standing = "no pace"
    elif deadline is None:
        standing = "no deadline"
    else:
        standing = "on track" if answered_by <= deadline else "behind"
    return Forecast(
        answers_left=left,
        answers_a_day=pace,
        needed_a_day=left / max((deadline - today).days, 1) if left and deadline and deadline >= today else None,
        answered_by=answered_by,
        deadline=deadline,
        standing=standing,
    )
