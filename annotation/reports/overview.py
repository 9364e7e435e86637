"""A project across its campaigns: are they on time, is agreement holding, who is absent, and what waits for the lead?

Each running campaign costs a fixed number of queries, whatever its people and items."""

from datetime import date
from typing import Any, TypedDict

from django.db.models import QuerySet

from annotation.agreement.standing import AgreementStanding, agreement_standings
from annotation.campaigns.progress import with_progress
from annotation.models import Campaign
from annotation.reports.absences import Absence, find_absences
from annotation.reports.backlog import backlog, overall_forecast
from annotation.reports.next_steps import campaign_step, is_running
from ideagene.db.prepared import prepared_for_each
from ideagene.models import Member
from ideagene.projects.pages import Notice, notices_for

# The standings of a forecast that need the lead, the worst first.
LATE = ["overdue", "understaffed", "behind"]


class Schedule(TypedDict):
    # A standing of the backlog, or "paused" or "closed".
    standing: str
    # Set if the figures are those of one domain, which misses a deadline of its own.
    domain: str | None
    answered_by: date | None
    deadline: date | None


class CampaignOverview(TypedDict):
    id: int
    name: str
    kind: str
    is_pilot: bool
    answers: int
    needed_answers: int
    # Those that the reader is not blind to.
    conflicts: int
    schedule: Schedule
    agreement: AgreementStanding


class Task(TypedDict):
    text: str
    url: str
    action: str


class Overview(TypedDict):
    """`campaigns` holds those that are running, the late and slipping ones first. The rest is for admins."""

    campaigns: list[CampaignOverview]
    absences: list[Absence]
    waiting: list[Task]


def campaigns_for(reader: Member) -> list[Any]:
    """All of the project's campaigns with their totals, the newest first."""
    campaigns = _with_progress(reader)
    for campaign in campaigns:
        campaign.project = reader.project
    return campaigns


@prepared_for_each
def _with_progress(reader: Member) -> QuerySet[Campaign]:
    return with_progress(Campaign.objects.filter(project=reader.project_id).order_by("-pk"), reader)


def overview_for(reader: Member, campaigns: list[Any]) -> Overview:
    """`campaigns` come from `campaigns_for`."""
    running = [campaign for campaign in campaigns if is_running(campaign)]
    rows = sorted(map(_describe, running, agreement_standings(running, reader)), key=_urgency)
    if not reader.is_admin:
        return Overview(campaigns=rows, absences=[], waiting=[])
    steps = [(campaign, campaign_step(campaign, reader)) for campaign in campaigns]
    waiting = [Notice(f"{campaign}: {step.text}", step.url, step.action) for campaign, step in steps if step]
    return Overview(
        campaigns=rows,
        absences=find_absences(reader, running),
        waiting=[Task(text=each.text, url=each.url, action=each.action) for each in waiting + notices_for(reader)],
    )


def schedule_of(campaign: Campaign) -> Schedule:
    if campaign.is_stopped:
        return Schedule(standing=campaign.status, domain=None, answered_by=None, deadline=campaign.deadline)
    # Domains matter here only if they have their own people or deadlines.
    rows = backlog(campaign, None, as_one=not (campaign.routes_by_domain or campaign.deadlines))
    forecast, domain = overall_forecast(campaign, rows), None
    late = [row for row in rows if row.standing in LATE and row.deadline != campaign.deadline]
    if late and forecast.standing not in LATE:
        forecast = worst = min(late, key=lambda row: LATE.index(row.standing))
        domain = worst.domain
    return Schedule(
        standing=forecast.standing, domain=domain, answered_by=forecast.answered_by, deadline=forecast.deadline
    )


def _describe(campaign: Any, agreement: AgreementStanding) -> CampaignOverview:
    return CampaignOverview(
        id=campaign.pk,
        name=campaign.name,
        kind=campaign.kind,
        is_pilot=campaign.is_pilot,
        answers=campaign.answers_given,
        needed_answers=campaign.answers_needed,
        conflicts=campaign.in_conflict,
        schedule=schedule_of(campaign),
        agreement=agreement,
    )


def _urgency(row: CampaignOverview) -> tuple[int, date]:
    concerns = (row["schedule"]["standing"] in LATE) + (row["agreement"]["standing"] in ("slipping", "low"))
    return -concerns, row["schedule"]["deadline"] or date.max
