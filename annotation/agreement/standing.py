"""Whether a campaign's agreement is holding, in a word."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, TypedDict

from django.utils import timezone

from annotation.agreement import reports
from annotation.agreement.figures import RECENCY, Figures, ReportDetails
from annotation.blinding import agreement_reports_for
from annotation.kinds import get_kind
from annotation.models import AgreementReport, Campaign
from ideagene.models import Member

# Krippendorff's lowest alpha for tentative conclusions.
LOW_ALPHA = 0.667
# With fewer units than this, a figure or a period is not judged.
ENOUGH = 10
# A report on which people are working is computed again this often at most, since the job reads every answer.
STALE_AFTER = timedelta(minutes=15)

Standing = Literal["slipping", "low", "holding", "too early", "withheld"]


class AgreementStanding(TypedDict):
    standing: Standing
    # The field that is slipping or low, or else the kind's first one that has an alpha.
    field: str | None
    field_title: str
    alpha: float | None
    # That field's raw agreement before the latest days of work, and in them.
    before: float | None
    lately: float | None
    computed_at: datetime | None
    is_computing: bool


def agreement_standings(campaigns: Sequence[Campaign], reader: Member) -> list[AgreementStanding]:
    """Judge each stored report, and request a new one if it is stale. One answer moves it, so it obeys blinding."""
    shown = agreement_reports_for(campaigns, reader)
    return [_standing(each, shown[each.pk]) if each.pk in shown else _without_figures("withheld") for each in campaigns]


def _standing(campaign: Campaign, report: AgreementReport | None) -> AgreementStanding:
    report = report if report and reports.LATEST_DETAIL in report.details else None
    is_fresh = report and (reports.is_current(report, campaign) or timezone.now() - report.computed_at < STALE_AFTER)
    is_computing = bool(campaign.revision and not is_fresh and _request_report(campaign))
    found = judge_report(campaign, report, report.details) if report else _without_figures("too early")
    return found | {"is_computing": is_computing}


def _request_report(campaign: Campaign) -> bool:
    """Return whether one is being computed. A job that failed or was cancelled is not started again at once."""
    last = reports.last_job(campaign)
    if last and last.finished_at and timezone.now() - last.finished_at < STALE_AFTER:
        return False
    return reports.request_report(campaign).is_unfinished


def judge_report(campaign: Campaign, report: AgreementReport, details: ReportDetails) -> AgreementStanding:
    """A field is slipping if the 95% intervals of its raw agreement before and lately do not overlap.

    That is stricter than a test of the difference, because every field is looked at, every day.
    """
    kind = get_kind(campaign)
    asked = filter(kind.is_asked, kind.agreement_fields)
    fields = [name for name in asked if name in report.fields and report.fields[name]["pairable_items"]]
    periods = {name: found for name in fields if (found := _periods(details, name))}
    drops = {name: _interval(before)[0] - _interval(lately)[1] for name, (before, lately) in periods.items()}
    measured = {name: report.fields[name] for name in fields if report.fields[name]["pairable_items"] >= ENOUGH}
    highest = {name: figures["alpha_ci"][1] for name, figures in measured.items() if figures["alpha_ci"]}
    standing: Standing
    if max(drops.values(), default=0) > 0:
        standing, field = "slipping", max(drops, key=drops.__getitem__)
    # Opinions may differ, so a low alpha is no fault in them.
    elif not kind.is_opinion and min(highest.values(), default=1) < LOW_ALPHA:
        standing, field = "low", min(highest, key=highest.__getitem__)
    elif fields:
        field = next((name for name in fields if report.fields[name]["alpha"] is not None), fields[0])
        standing = "holding" if periods else "too early"
    else:
        return _without_figures("too early")
    before, lately = (each["percent_agreement"] for each in periods[field]) if field in periods else (None, None)
    return AgreementStanding(
        standing=standing,
        field=field,
        field_title=kind.field_title(field),
        alpha=report.fields[field]["alpha"],
        before=before,
        lately=lately,
        computed_at=report.computed_at,
        is_computing=False,
    )


def _without_figures(standing: Standing) -> AgreementStanding:
    return AgreementStanding(
        standing=standing,
        field=None,
        field_title="",
        alpha=None,
        before=None,
        lately=None,
        computed_at=None,
        is_computing=False,
    )


def _periods(details: ReportDetails, field: str) -> list[Figures]:
    """The figures before and lately, if both rest on enough."""
    for breakdown in details["fields"][field]["breakdowns"]:
        if breakdown["by"] == RECENCY and all(group["pairable_items"] >= ENOUGH for group in breakdown["groups"]):
            return list(breakdown["groups"])
    return []


def _interval(figures: Figures) -> list[float]:
    return figures["percent_agreement_ci"] or [0, 1]
