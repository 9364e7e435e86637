"""The reports on people, the hours downloads, and the panels on a project's home page."""

from datetime import date
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotation import access
from annotation.kinds import KINDS, field_titles
from annotation.models import Campaign
from annotation.models.campaigns import campaigns_annotated_by
from annotation.reports import next_steps, overview
from annotation.reports.absences import find_absences
from annotation.reports.people import Person, last_job, refresh_report, report_for
from annotation.web import hours_download
from annotation.work import adjudication, leasing
from ideagene.access import member_of
from ideagene.models import Member, Role
from ideagene.projects.reminders import SILENCE
from ideagene.web.http import is_fragment

# The lines in each of the two lists on the lead's home page.
LINES = 5


@require_safe
def people(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    field = access.requested_field(request, campaign)
    # Polling starts no new job, or the page would never stop polling while people work.
    if not is_fragment(request):
        refresh_report(campaign)
    job = last_job(campaign)
    if is_fragment(request) and job and job.is_unfinished:
        return HttpResponse(status=204)
    report = report_for(campaign, admin)
    context = {
        "campaign": campaign,
        "job": job,
        "field": field,
        "fields": field_titles(campaign),
        "withheld": report["withheld"],
        "report": report["computed_at"] and report,
        "rows": [_table_row(row, field) for row in report["people"]],
    }
    return render(request, "annotation/reports/people.html", context)


def _table_row(row: Person, field: str) -> dict[str, Any]:
    quality = row["quality"] or {}
    return {
        **row,
        "median": _duration(row["median_seconds"]),
        "median_ruling": _duration(row["median_ruling_seconds"]),
        "with_peers": quality.get("peers", {}).get(field),
        "with_rulings": quality.get("rulings", {}).get(field),
    }


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


@require_safe
def campaign_hours(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, _ = access.campaign_for(request, campaign_id, Role.ADMIN)
    return hours_download(campaign.name, [campaign])


@require_safe
def project_hours(request: HttpRequest, slug: str) -> HttpResponse:
    project = member_of(request, slug, Role.ADMIN).project
    return hours_download(project.slug, project.campaigns.order_by("pk"))


@require_safe
def absences(request: HttpRequest, slug: str) -> HttpResponse:
    admin = member_of(request, slug, Role.ADMIN)
    running = list(filter(next_steps.is_running, overview.campaigns_for(admin)))
    found = find_absences(admin, running)
    to_remind = [row["member"] for row in found if not (row["is_stuck"] or row["is_reminded"])]
    context = {"absences": found, "to_remind": to_remind, "silent_days": SILENCE.days}
    return render(request, "annotation/reports/absences.html", context)


@require_safe
def own_work(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "annotation/work/own.html", work_panel(member_of(request, slug)))


def work_panel(member: Member) -> dict[str, Any]:
    """The queues and discussions that wait for the member."""
    own = campaigns_annotated_by(member).exclude(status=Campaign.Status.CLOSED, is_pilot=False).order_by("pk")
    annotating = [campaign for campaign in own if not campaign.is_closed]
    ruled_on = member.project.campaigns.exclude(kind__in=[kind.code for kind in KINDS if kind.is_opinion])
    adjudicating = ruled_on.order_by("pk") if member.is_adjudicator else []
    conflicts = [(campaign, adjudication.queue_status(campaign=campaign, member=member)) for campaign in adjudicating]
    unsettled = [(c, queue) for c, queue in conflicts if not c.is_closed or queue.ready or queue.skipped]
    queues = [(campaign, leasing.queue_status(campaign=campaign, member=member)) for campaign in annotating]
    return {
        "annotating": sorted(queues, key=_readiness),
        "discussing": [c for c in adjudicating or own if c.is_pilot and c.is_closed],
        "adjudicating": sorted(unsettled, key=_readiness),
        "expects_work": not member.is_admin and (member.is_annotator or member.is_adjudicator),
    }


def _readiness(queue: tuple[Campaign, leasing.QueueStatus]) -> tuple[bool, date]:
    """Work that is ready comes first, by its deadline."""
    return not queue[1].ready, queue[0].deadline or date.max


def lead_panel(member: Member) -> dict[str, Any]:
    """The running campaigns, for an admin or a viewer. While there is none, an admin gets the next step."""
    if not member.may_view:
        return {}
    campaigns = overview.campaigns_for(member)
    found = overview.overview_for(member, campaigns)
    context: dict[str, Any] = {
        **found,
        "is_computing": any(row["agreement"]["is_computing"] for row in found["campaigns"]),
        "help_route": "campaign" if found["campaigns"] else None,
        "first_waiting": found["waiting"][:LINES],
        "more_waiting": found["waiting"][LINES:],
        "first_absences": found["absences"][:LINES],
    }
    if not member.is_admin:
        context["release"] = member.project.releases.order_by("number").last()
    elif not found["campaigns"] or member.project.is_archived:
        context["stages"] = next_steps.stages_of(member.project, campaigns)
        context["step"], context["current"] = next_steps.project_step(member.project, campaigns, context["stages"])
    return context
