"""Fifty annotators who never pause, on a team server's processes and on a laptop's, in one run.

    python -m benchmarks.team LINEAGES DATABASE_URL [--write]

DATABASE_URL names an empty PostgreSQL database, which is left full.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import ROOT, IdeaGene
from benchmarks.parts.servers import HOST

PEOPLE, ITEMS = 50, 20_000


def row(name: str, site: IdeaGene, lineages: Path) -> str:
    site.open(lineages, ITEMS)
    rate, times = load.together(site.annotators(PEOPLE))
    (site.admin,) = site.clients(1, "admin")
    answers = site.answers_by_item(site.export())
    figures = [rate, 1000 * median(times), 1000 * load.p95(times), len(times), sum(answers), max(answers)]
    return f"| {name} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("database_url")
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options = parser.parse_args()
    lines = [
        "| | Cycles/s | Median, ms | 95th percentile | Acknowledged | Stored | Most on an item |",
        "|---" * 7 + "|",
    ]
    with tempfile.TemporaryDirectory() as folder:
        with IdeaGene(Path(folder, "team"), DATABASE_URL=options.database_url, PYTHONPATH=str(ROOT)) as site:
            settings = ["--bind", f"{HOST}:{site.server.port}", "--preload", "--workers", "2", "--threads", "4"]
            site.server.start([sys.executable, "-m", "gunicorn", "ideagene.wsgi", *settings], "/sign-in/")
            lines.append(row("PostgreSQL and gunicorn", site, options.lineages))
        with IdeaGene(Path(folder, "laptop")) as site:
            site.start()
            lines.append(row("SQLite and `serve`", site, options.lineages))
    manual.show("team", "\n".join(lines), write=options.write)


if __name__ == "__main__":
    main()
