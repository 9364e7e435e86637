"""A campaign's agreement, from its blind answers alone. A job computes it, and pages read the stored report."""

import time
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import asdict
from itertools import groupby
from typing import Any

from annotation.kinds import kind_of
from annotation.models import AgreementReport, Campaign
from annotation.progress import counted
from ideagene.db.locks import snapshot
from ideagene.jobs import queue
from ideagene.jobs.running import Commit, Run
from ideagene.models import Job

TASK = "agreement"


def measure_campaign(campaign: Campaign) -> AgreementReport:
    """The report for the answers as they stand. It is not stored."""
    from ideagene.stats.agreement import measure

    kind = kind_of(campaign)
    clusters: dict[str, list[list[list[Hashable]]]] = {field: [] for field in kind.agreement_fields}
    with snapshot():
        revision = Campaign.objects.get(pk=campaign.pk).revision
        rows = counted(campaign).order_by("item_id").values_list("item_id", "answer__data").iterator()
        for _, answers in groupby(rows, key=lambda row: row[0]):
            units: defaultdict[str, defaultdict[str, list[Hashable]]] = defaultdict(lambda: defaultdict(list))
            for _, data in answers:
                for field, unit, label in () if "unsure" in data else kind.labels(data):
                    units[field][unit].append(label)
            for field, labels in units.items():
                clusters[field].append(list(labels.values()))
    fields = {field: asdict(measure(found)) for field, found in clusters.items()}
    return AgreementReport(campaign=campaign, revision=revision, fields=fields)


def compute_report(run: Run) -> Commit:
    report = measure_campaign(Campaign.objects.get(pk=run.job.arguments["campaign"]))

    def commit() -> dict[str, Any]:
        AgreementReport.objects.update_or_create(
            campaign=report.campaign, defaults={"revision": report.revision, "fields": report.fields}
        )
        url = report.campaign.get_absolute_url()
        return {"summary": "Agreement is computed.", "url": url, "url_label": "See the dashboard"}

    return commit


def stored_report(campaign: Campaign) -> AgreementReport | None:
    return AgreementReport.objects.filter(campaign=campaign).first()


def is_current(report: AgreementReport | None, campaign: Campaign) -> bool:
    return report is not None and report.revision >= campaign.revision


def ask_for_report(campaign: Campaign) -> Job:
    title = f"Agreement in {campaign}"
    return queue.enqueue(project=campaign.project, task=TASK, title=title, key=_key(campaign), campaign=campaign.pk)


def last_job(campaign: Campaign) -> Job | None:
    return campaign.project.jobs.filter(key=_key(campaign)).order_by("pk").last()


def _key(campaign: Campaign) -> str:
    return f"agreement-{campaign.pk}"


def awaited_report(campaign: Campaign, *, seconds: float) -> AgreementReport | None:
    """Ask for a current report and give the job some time. After that, return the last one that there is."""
    deadline = time.monotonic() + seconds
    # A job that was already running may have read older answers, so one more may be needed.
    for _ in range(2):
        if is_current(stored_report(campaign), campaign):
            break
        queue.wait_for(ask_for_report(campaign), seconds=deadline - time.monotonic())
    return stored_report(campaign)
