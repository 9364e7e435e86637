"""The CPU time, bytes and queries of every GET route in every role, at the paper's size and at ten times it.

    python -m benchmarks.pages [--keep FOLDER] [--postgres URL] [--sizes 1 10] [--routes PATTERN] [--all] [--write]

Every paper, person and answer is invented, and marked as simulated. Each walk is made on a copy of the seeded data.
PostgreSQL must run on this machine, under Linux, so that its CPU time can be read.
"""

import argparse
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django

from benchmarks.parts import manual
from benchmarks.parts.page_figures import Figures, Visit, details, table, target_at
from ideagene import interpreter


@dataclass
class Site:
    """A data folder, and on PostgreSQL a database that is named after it."""

    folder: Path
    server: str

    @property
    def database(self) -> str:
        return f"{self.folder.parent.name}_{self.folder.name}"

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Django can be set up only once, so each call has a process of its own."""
        with ProcessPoolExecutor(1, get_context("spawn"), self._set_up) as process:
            return process.submit(function, *arguments).result()

    def _set_up(self) -> None:
        url = self.server and urlsplit(self.server)._replace(path=f"/{self.database}").geturl()
        os.environ.update(DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_DATA_DIR=str(self.folder))
        os.environ.update(DATABASE_URL=url, REDIS_URL="", EMAIL_URL="", IDEAGENE_URL="", IDEAGENE_LOOKUPS="off")
        interpreter.raise_gc_threshold()
        django.setup()

    def create(self, like: "Site | None" = None) -> None:
        if like:
            shutil.copytree(like.folder, self.folder)
        self._execute(f'CREATE DATABASE "{self.database}"' + (f' TEMPLATE "{like.database}"' if like else ""))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._execute(f'DROP DATABASE IF EXISTS "{self.database}"')

    def _execute(self, sql: str) -> None:
        if self.server:
            import psycopg

            with psycopg.connect(self.server, autocommit=True) as connection:
                connection.execute(sql)


def seed(size: float) -> None:
    """Fill the site unless that is done, and bring it up to date as a start of the server would."""
    from benchmarks.parts.large_study import LargeStudy
    from ideagene.db.setup import prepare
    from ideagene.models import Project

    prepare()
    if not Project.objects.exists():
        LargeStudy(factor=size).run()
        prepare()


def walk(size: float, options: argparse.Namespace) -> list[Visit]:
    from benchmarks.parts.page_walk import Walk
    from ideagene.db.setup import prepare
    from tests.support.routes import routes

    # A copy of a PostgreSQL database lacks the settings that a start of the server makes.
    prepare()
    logging.disable()
    walker, visits = Walk(target=target_at(size), limit=options.limit), []
    for route in routes():
        if re.search(options.routes, route.name):
            found = list(walker.visits(route)) or [Visit(route.name, "nobody", "", route.pattern, 404, 0)]
            visits += found
            for visit in found if options.all else ():
                if visit.is_answered:
                    print(visit, flush=True)
    return visits


def measure(folder: Path, server: str, size: float, options: argparse.Namespace) -> Figures:
    name = f"{'postgres' if server else 'sqlite'}_{size:g}"
    seeded, copy = Site(folder / name, server), Site(folder / f"{name}_copy", server)
    try:
        if not (done := seeded.folder / "seeded").exists():
            seeded.remove()
            seeded.create()
        seeded.run(seed, size)
        done.touch()
        copy.remove()
        copy.create(like=seeded)
        return Figures("PostgreSQL" if server else "SQLite", size, copy.run(walk, size, options))
    finally:
        copy.remove()
        if not options.keep:
            seeded.remove()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, help="keep the seeded data here, or use and migrate what is here")
    parser.add_argument("--postgres", default="", metavar="URL", help="a server on which databases can be created")
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    parser.add_argument("--sizes", type=float, nargs="+", default=[1, 10], help="multiples of the paper's size")
    parser.add_argument("--routes", default="", metavar="PATTERN", help="a regular expression for the routes' names")
    parser.add_argument("--limit", type=float, default=10, help="the seconds of CPU after which a request is given up")
    parser.add_argument("--all", action="store_true", help="print every request")
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options = parser.parse_args()
    if options.only == "postgres" and not options.postgres:
        parser.error("Name the server with --postgres.")
    servers = [""] * (options.only != "postgres") + [options.postgres] * bool(
        options.postgres and options.only != "sqlite"
    )
    walks = []
    with tempfile.TemporaryDirectory(prefix="pages") as temporary:
        for server in servers:
            smaller = None
            for size in sorted(options.sizes):
                figures = measure((options.keep or Path(temporary)).resolve(), server, size, options)
                print(*details(figures, smaller), "", sep="\n", flush=True)
                walks.append((figures, smaller))
                smaller = smaller or figures
    manual.show("pages", table(walks), write=options.write)
    if any(list(figures.failures()) for figures, _ in walks):
        raise SystemExit("Some routes were not measured. They are listed above.")


if __name__ == "__main__":
    main()
