"""How storing, matching and ranking references bear a large project: CPU time and queries.

    python -m benchmarks.matching [PAPERS]

The project has PAPERS invented papers (8,000) with 50 references each, in a temporary SQLite database. Half of the
references name a paper of the project. Every other paper's list has no titles, as those of Web of Science have none.
"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import django

from ideagene import interpreter

REFERENCES = 50
SEEDS = 20


def invent(papers: int) -> list[Any]:
    from genomes.importing.records import PaperRecord

    chance = random.Random(0)
    words = ["".join(chance.choices("abcdeilmnorstu", k=chance.randint(4, 9))) for _ in range(3_000)]

    def record() -> PaperRecord:
        title = " ".join(chance.choices(words, k=5) + chance.choices(words[:12], k=2))
        authors = [f"{name.title()}, {name[-1].upper()}." for name in chance.choices(words, k=3)]
        return PaperRecord(title, chance.randint(1995, 2024), authors=authors, venue=chance.choice(words[:40]))

    records, others = [record() for _ in range(papers)], [record() for _ in range(papers)]
    for number, citing in enumerate(records):
        for cited in chance.sample(records, REFERENCES // 2) + chance.sample(others, REFERENCES // 2):
            title = cited.title if number % 2 else ""
            details = {"title": title, "year": cited.year, "authors": cited.authors, "venue": cited.venue}
            printed = f"{cited.authors[0]} {title} ({cited.year}) {cited.venue}"
            unknown = {"label": "", "doi": "", "arxiv_id": "", "start": 0, "end": 0, "mentions": []}
            citing.reference_list.append({"printed": printed, **details, **unknown})  # type: ignore[typeddict-item]
    return records


def measure(name: str, work: Callable[[], Any]) -> Any:
    from django.db import connection

    queries = []

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        queries.append(1)
        return execute(*arguments)

    with connection.execute_wrapper(count):
        start = time.process_time()
        result = work()
        print(f"| {name} | {time.process_time() - start:.2f} s | {len(queries):,} |", flush=True)
    return result


def main(size: int) -> None:
    from genomes.importing.storage import store_papers
    from genomes.references.matching import links_from, links_to
    from genomes.references.ranking import rank_references
    from ideagene.db.setup import prepare
    from ideagene.projects.creation import create_project

    prepare()
    project, records = create_project(name="Large"), invent(size)
    print("| Work | CPU time | Queries |\n|---|---|---|")
    papers = measure("Store all", lambda: store_papers(project=project, records=records, name="invented").papers)
    measure("Rank a list with titles", lambda: rank_references(papers[1]))
    measure("Rank a list without titles", lambda: rank_references(papers[0]))
    seeds = papers[:SEEDS]
    measure(
        f"Find what {SEEDS} papers cite, and what cites them",
        lambda: (links_from(project.pk, [paper.pk for paper in seeds]), links_to(project.pk, seeds)),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_DATA_DIR=folder)
        interpreter.raise_gc_threshold()
        django.setup()
        main(int(sys.argv[1]) if sys.argv[1:] else 8_000)
