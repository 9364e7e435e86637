"""A project's stored audit report, and what an admin may see of it.

A report is a file in the cache, named for the job that made it. It is not kept as the job's result, because that is
shown to people who are blind to the labels that findings give away.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypedDict

from django.conf import settings
from django.urls import reverse

from annotation.auditing.corpus import Place
from annotation.auditing.findings import CHECKS, SEVERITIES, Finding, FindingJson, run_checks
from annotation.auditing.project import read_project
from annotation.blinding import visible_to
from annotation.models import Item
from genomes.models import Sighting
from genomes.papers.topics import merged_ids, renamed
from ideagene.environment import write_atomically
from ideagene.errors import Invalid
from ideagene.jobs.queue import enqueue
from ideagene.models import Job, Member, Project

TASK = "audit"
MOST_LINKS = 8
# A place links to the first of these attributes that it has. Each is also the name of a route.
_LINK_TARGETS = ("item", "lineage", "paper")


class Row(TypedDict):
    """A finding as the report's file stores it."""

    finding: FindingJson
    links: list[tuple[str, int]]
    topics: list[str]


class Link(TypedDict):
    to: str
    id: int
    url: str


class LinkedFinding(FindingJson):
    links: list[Link]


def start_audit(*, by: Member) -> Job:
    return enqueue(project=by.project, task=TASK, title="Audit the project", by=by, key=f"audit-{by.project_id}")


def write_report(job: Job, progress: Callable[[int, int, str], None]) -> None:
    """Audit the job's project, store the findings as the job's report, and delete older reports."""
    progress(0, 2, "Reading the project")
    corpus = read_project(job.project)
    progress(1, 2, "Checking")
    rows = [_to_row(finding, places) for finding, places in run_checks(corpus)]
    last = _last_finished_job(job.project)
    write_atomically(_report_path(job), [json.dumps(rows).encode()])
    # The last report stays, since it is the one on show until this job commits.
    for old in set(_report_path(job).parent.glob("*.json")) - {_report_path(kept) for kept in (job, last) if kept}:
        old.unlink(missing_ok=True)


def _to_row(finding: Finding, places: Sequence[Place]) -> Row:
    targets = (next(((to, pk) for to in _LINK_TARGETS if (pk := getattr(place, to))), None) for place in places)
    links = list(dict.fromkeys(filter(None, targets)))[:MOST_LINKS]
    topics = sorted({topic for place in places for topic in place.topics})
    return Row(finding=finding.as_json(), links=links, topics=topics)


def _report_path(job: Job) -> Path:
    return settings.DATA_DIR / "cache" / "audits" / str(job.project_id) / f"{job.pk}.json"


def last_job(project: Project) -> Job | None:
    return project.jobs.filter(task=TASK).order_by("pk").last()


def _last_finished_job(project: Project) -> Job | None:
    return project.jobs.filter(task=TASK, state=Job.State.DONE).order_by("finished_at", "pk").last()


@dataclass(frozen=True)
class AuditReport:
    """The findings that one admin may see. The number withheld is not kept, since it could give labels away."""

    admin: Member
    made_at: datetime | None
    rows: list[Row]
    is_partial: bool

    def where(self, check: str = "", severity: str = "") -> list[Row]:
        for name, value, known in (("check", check, CHECKS.names()), ("severity", severity, SEVERITIES)):
            if value and value not in known:
                raise Invalid({name: [f"`{name}` must be one of: {', '.join(known)}."]})
        rows = [row for row in self.rows if not check or row["finding"]["check"] == check]
        return [row for row in rows if not severity or row["finding"]["severity"] == severity]

    def show(self, rows: Iterable[Row]) -> list[LinkedFinding]:
        """Return the findings with their links, and record that the admin has seen their labels."""
        rows = list(rows)
        Sighting.record(self.admin, {topic for row in rows for topic in row["topics"]}, Sighting.Of.LABEL)
        links = ([Link(to=to, id=pk, url=reverse(to, args=[pk])) for to, pk in row["links"]] for row in rows)
        return [{**row["finding"], "links": own} for row, own in zip(rows, links, strict=True)]


def report_for(admin: Member) -> AuditReport | None:
    """Return the last finished report, without what the admin is blind to, or None before the first audit."""
    if (job := _last_finished_job(admin.project)) is None:
        return None
    try:
        rows = json.loads(_report_path(job).read_bytes())
    except FileNotFoundError:
        return None
    if merged := merged_ids(admin.project_id):
        rows = [row | {"topics": [renamed(topic, merged) for topic in row["topics"]]} for row in rows]
    items = Item.with_trials.filter(campaign__project=admin.project_id)
    hidden = set(items.exclude(visible_to(admin)).values_list("topic", flat=True))
    shown = {name for name in CHECKS.names() if not (hidden and CHECKS[name].tells_shares)}
    rows = [row for row in rows if row["finding"]["check"] in shown and hidden.isdisjoint(row["topics"])]
    return AuditReport(admin, job.finished_at, rows, is_partial=bool(hidden))
