"""How the main requests grow with a project: CPU time and queries at two sizes, side by side in one run.

    python -m benchmarks.scale [PAPERS]

The large project has PAPERS papers (10,000) with 60 kB of text each and five steps a paper; the small one has 100.
Both are invented, and live in a temporary SQLite database.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations, islice
from statistics import median
from typing import Any

import django

from ideagene import interpreter

SMALL = 100
LINEAGE_PAPERS = 20
LINEAGE_STEPS = 100
TEXT = "A sentence that stands in for a paper. " * 1540
REPEATS = 7


def build(papers: int) -> tuple[Any, Any, Any]:
    """Return a campaign over everything, its admin and an annotator."""
    from annotation.campaigns.lifecycle import open_campaign
    from genomes.importing import records
    from genomes.importing.storage import store
    from genomes.models import PaperText
    from ideagene.db.transactions import batches
    from ideagene.projects.creation import create_project
    from ideagene.projects.membership import invite

    project = create_project(name=f"size-{papers}")
    genes = [records.GeneRecord(role, f"The {role}") for role in ("niche", "mechanism", "observation", "limitation")]
    pairs = list(islice(combinations(range(LINEAGE_PAPERS), 2), LINEAGE_STEPS))
    lineages = [
        records.LineageRecord(
            f"line-{line}",
            f"Line {line}",
            [
                records.NodeRecord(records.PaperRecord(f"Paper {line} {n}", 2000 + n), "", genes)
                for n in range(LINEAGE_PAPERS)
            ],
            [records.StepRecord([source], target, "mutation") for source, target in pairs],
        )
        for line in range(papers // LINEAGE_PAPERS)
    ]
    store(project=project, reading=records.Reading(lineages), name="invented")
    for some in batches(list(project.papers.all()), 100):
        PaperText.objects.bulk_create(
            PaperText(paper=each, kind="full", source="import", content=TEXT) for each in some
        )
    admin, annotator = (invite(project=project, name=f"{r} {papers}", roles=[r]).member for r in ("admin", "annotator"))
    return open_campaign(project=project, kind="diff"), admin, annotator


def requests(papers: int) -> dict[str, Callable[[], Any]]:
    from django.test import Client

    from ideagene.accounts.users import issue_token

    campaign, admin, annotator = build(papers)
    lead, worker = Client(HTTP_HOST="localhost"), Client(HTTP_HOST="localhost")
    for client, member in ((lead, admin), (worker, annotator)):
        client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
    api = Client(
        HTTP_HOST="localhost", HTTP_AUTHORIZATION=f"Token {issue_token(user=annotator.user, name='benchmark')}"
    )
    home = campaign.project.get_absolute_url()

    def answer_next() -> Any:
        offer = api.post(f"/api/v1/campaigns/{campaign.pk}/next/").json()
        pairs = zip(offer["item"]["sources"][0]["genes"], offer["item"]["target"]["genes"], strict=True)
        fates = {source["id"]: {"fate": "inherited", "targets": [target["id"]]} for source, target in pairs}
        answer = {"dynamics": "mutation", "driver": "mechanism", "ecology": "same", "fates": fates}
        return api.post(f"/api/v1/assignments/{offer['id']}/answer/", answer, "application/json")

    return {
        "next item and its answer": answer_next,
        "annotator's home page": lambda: worker.get(home),
        "lineage page": lambda: worker.get(campaign.project.lineages.earliest("pk").get_absolute_url()),
        "list of papers": lambda: worker.get(f"{home}papers/"),
        "search in papers and genes": lambda: worker.get(f"{home}papers/?q=mechanism"),
        "list of lineages": lambda: lead.get(f"{home}lineages/"),
        "list of items": lambda: lead.get(f"/campaigns/{campaign.pk}/items/"),
        "dashboard": lambda: lead.get(campaign.get_absolute_url()),
        "lead's home page": lambda: lead.get(home),
    }


def measure(request: Callable[[], Any]) -> tuple[float, int]:
    """Median CPU milliseconds, and the queries of the last request."""
    from django.db import connection

    times, queries = [], []
    with connection.execute_wrapper(lambda execute, *query: queries.append(query) or execute(*query)):
        for _ in range(REPEATS):
            queries.clear()
            started = time.process_time()
            response = request()
            times.append(1000 * (time.process_time() - started))
            assert response.status_code == 200, response.text
    return median(times), len(queries)


def main(papers: int) -> None:
    interpreter.collect_seldom()
    django.setup()
    from ideagene.db.setup import prepare

    prepare()
    small, large = ({name: measure(request) for name, request in requests(size).items()} for size in (SMALL, papers))
    print(f"| Request | {SMALL} papers, ms | {papers:,} papers, ms | Ratio | Queries |\n|---|---|---|---|---|")
    for name, (before, few) in small.items():
        after, many = large[name]
        print(f"| {name.capitalize()} | {before:.0f} | {after:.0f} | {after / before:.1f} | {few} and {many} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_DATA_DIR=folder)
        os.environ.update(DATABASE_URL="", REDIS_URL="", IDEAGENE_URL="")
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
