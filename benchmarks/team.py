"""Fifty annotators who never pause, on a team server's processes and on a laptop's, in one run.

    python -m benchmarks.team LINEAGES DATABASE_URL [--write]

DATABASE_URL names an empty PostgreSQL database, which is left full. Its server must sync its commits, as that of
docker-compose.yml does. The two sites take turns, since a shared machine's speed varies from minute to minute.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean, median

import psycopg

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import ROOT, IdeaGene

PEOPLE = 50
TURNS, TURN_SECONDS = 4, 5


class Team:
    def __init__(self, name: str, site: IdeaGene) -> None:
        self.name, self.site = name, site
        self.clients = site.clients(PEOPLE)
        self.cycles = [site.cycle_of(client) for client in self.clients]
        self.rates: list[float] = []
        self.times: list[float] = []

    def take_turn(self) -> None:
        # gunicorn has closed the connections that were idle meanwhile. A closed client opens a new one.
        for client in self.clients:
            client.connection.close()
        rate, times = load.together(self.cycles, TURN_SECONDS)
        self.rates.append(rate)
        self.times += times

    def row(self) -> str:
        (self.site.admin,) = self.site.clients(1, "admin")
        answers = self.site.answers_by_item(self.site.export())
        waits = [1000 * median(self.times), 1000 * load.p95(self.times)]
        figures = [mean(self.rates), *waits, len(self.times), sum(answers), max(answers)]
        return f"| {self.name} | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |"


def require_syncing(database_url: str) -> None:
    with psycopg.connect(database_url) as connection:
        for name in ("fsync", "synchronous_commit"):
            if connection.execute("SELECT current_setting(%s)", [name]).fetchone() == ("off",):
                raise SystemExit(f"This PostgreSQL has {name} off, so it would not be compared fairly.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("database_url")
    parser.add_argument("--items", type=int, default=20_000, help="default: %(default)s")
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options = parser.parse_args()
    lines = [
        "| | Cycles/s | Median, ms | 95th percentile | Acknowledged | Stored | Most on an item |",
        "|---" * 7 + "|",
    ]
    require_syncing(options.database_url)
    with (
        tempfile.TemporaryDirectory() as folder,
        IdeaGene(Path(folder, "team"), DATABASE_URL=options.database_url, PYTHONPATH=str(ROOT)) as server,
        IdeaGene(Path(folder, "laptop")) as laptop,
    ):
        server.start_gunicorn()
        laptop.start()
        for site in (server, laptop):
            site.open(options.lineages, options.items)
        teams = [Team("PostgreSQL and gunicorn", server), Team("SQLite and `serve`", laptop)]
        for team in teams * TURNS:
            team.take_turn()
        lines += [team.row() for team in teams]
    manual.show("team", "\n".join(lines), write=options.write)


if __name__ == "__main__":
    main()
