"""The app's jobs. Each takes the ids from its job and calls one function."""

from django.urls import reverse

from annotation.agreement.reports import measure_campaign, store_report
from annotation.auditing.reports import write_report
from annotation.manuscript.builder import prepare_downloads
from annotation.models import Campaign
from annotation.releases.builder import build_release, store_release
from annotation.releases.warnings import find_warnings
from annotation.reports import people
from ideagene.jobs.worker import Attempt, Commit
from ideagene.text import count_of


def compute_people_report(attempt: Attempt) -> Commit:
    campaign = Campaign.objects.get(pk=attempt.job.arguments["campaign"])
    report = people.measure_people(campaign, attempt.report)

    def commit() -> dict[str, object]:
        people.store_report(report)
        url = reverse("campaign-people", args=[campaign.pk])
        return {"summary": "The figures are computed.", "url": url, "url_label": "See the people"}

    return commit


def compute_agreement_report(attempt: Attempt) -> Commit:
    report = measure_campaign(Campaign.objects.get(pk=attempt.job.arguments["campaign"]), progress=attempt.report)

    def commit() -> dict[str, object]:
        store_report(report)
        url = reverse("agreement", args=[report.campaign_id])
        return {"summary": "Agreement is computed.", "url": url, "url_label": "See the agreement"}

    return commit


def audit_project(attempt: Attempt) -> Commit:
    write_report(attempt.job, attempt.report)

    url = reverse("audit", args=[attempt.job.project.slug])
    return lambda: {"summary": "The audit is done.", "url": url, "url_label": "See the findings"}


def make_release(attempt: Attempt) -> Commit:
    built = build_release(project=attempt.job.project, **attempt.job.arguments)
    warnings = find_warnings(built)
    prepare_downloads(built)

    def commit() -> dict[str, object]:
        release = store_release(built, by=attempt.job.started_by)
        outcome = "is ready" if release is built else "already holds exactly this gold"
        gold = count_of(sum(part.manifest["gold"] for part in release.parts), "gold item")
        return {
            "summary": f"Release {release.number} {outcome}: {gold}.",
            "release": release.pk,
            "warnings": warnings,
            "url": reverse("releases", args=[attempt.job.project.slug]),
            "url_label": "Go to the download",
        }

    return commit
