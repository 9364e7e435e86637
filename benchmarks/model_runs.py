"""An exam of 1,000 items against a mock model that takes 2 s, while an annotator works. Then the mock hangs.

    python -m benchmarks.model_runs LINEAGES [--team DATABASE_URL REDIS_URL] [--concurrency N] [--write]

DATABASE_URL names an empty PostgreSQL database, which is left full.

The ideal time is the number of rounds at that concurrency, times 2 s. The annotator's cycles during the run are
compared with theirs just before and after it. While the mock hangs with every slot taken, a RIS record is imported and
the run is cancelled. The mock shares the machine's cores, and both databases sync each commit.
"""

import argparse
import math
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import COMMAND, ROOT, IdeaGene
from benchmarks.parts.slow_model import SlowModel

REPLY_SECONDS = 2
# The annotator pauses this long between cycles, for this many cycles before the run and again after it.
THINKING_SECONDS, IDLE_CYCLES = 0.1, 50
PATIENCE_SECONDS = 60
RIS = "TY  - JOUR\nTI  - A record imported while the model hangs\nPY  - 2020\nER  - \n"


def seconds_until(condition: Callable[[], object], *, poll: float = 0.02, patience: float = PATIENCE_SECONDS) -> float:
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > patience:
            raise SystemExit(f"Gave up waiting after {patience:,.0f} s.")
        time.sleep(poll)
    return time.perf_counter() - started


def annotate(cycle: load.Cycle, is_over: Callable[[int], bool]) -> list[float]:
    times: list[float] = []
    while not is_over(len(times)):
        times.append(load.timed(cycle))
        time.sleep(THINKING_SECONDS)
    return times


def measure(site: IdeaGene, model: SlowModel, options: argparse.Namespace) -> dict[str, str]:
    """The figures of a site that is running, by the name of their row."""
    items, concurrency = options.items, options.concurrency
    ideal = math.ceil(items / concurrency) * REPLY_SECONDS
    settings = f'base_url = "{model.url}"\nmodel = "mock"\nconcurrency = {concurrency}\n'
    (site.server.folder / "data" / "models.toml").write_text(f"[models.mock]\n{settings}")
    site.open(options.lineages, 4 * IDLE_CYCLES + int(2 * ideal / THINKING_SECONDS))
    exam, (admin,) = site.python("exam", site.project, items), site.clients(1, "admin")
    # The server would close a connection that is idle for as long as the run takes.
    admin.headers["Connection"] = "close"
    (cycle,) = site.annotators(1)

    def start(system: str) -> str:
        sitting = admin.call("POST", f"/api/v1/exams/{exam}/sittings/", {"system": system, "budget": 100_000_000})
        return f"/api/v1/sittings/{sitting['id']}/"

    def sit() -> tuple[float, str]:
        started, run = time.perf_counter(), start("slow")
        # The site is asked only at the end, so that the asking adds no load.
        seconds_until(lambda: model.calls >= items and not model.at_once, patience=10 * ideal)
        seconds_until(lambda: not any(job["state"] in ("queued", "running") for job in jobs()))
        return time.perf_counter() - started, run

    def jobs() -> list[dict[str, str]]:
        return admin.call("GET", f"/api/v1/projects/{site.project}/jobs/")["jobs"]

    idle = annotate(cycle, lambda done: done == load.WARM_UP + IDLE_CYCLES)[load.WARM_UP :]
    with ThreadPoolExecutor(1) as pool:
        sitting = pool.submit(sit)
        busy = annotate(cycle, lambda _: sitting.done())
    idle += annotate(cycle, lambda done: done == IDLE_CYCLES)
    seconds, run = sitting.result()
    figures = {
        f"Time of the run, over the ideal {ideal} s (aim: 1.15)": f"{seconds / ideal:.2f}",
        "Items done, and calls made": f"{admin.call('GET', run)['run']['done']:,} and {model.calls:,}",
        f"Most calls at once, of {concurrency}": str(model.peak),
        "Annotator's median cycle, over idle (aim: 1.5)": f"{median(busy) / median(idle):.2f}",
        "The same for the mean": f"{mean(busy) / mean(idle):.2f}",
        "The same for the 95th percentile": f"{load.p95(busy) / load.p95(idle):.2f}",
    }

    model.hangs, hung, file = True, start("hung"), site.server.folder / "one.ris"
    seconds_until(lambda: model.at_once == min(items, concurrency))
    file.write_text(RIS)

    def start_import() -> None:
        job = admin.upload(f"/api/v1/projects/{site.project}/imports/", [file])
        seconds_until(lambda: admin.call("GET", job["url"])["state"] != "queued")

    def cancel() -> None:
        admin.call("POST", f"{hung}cancel/")
        seconds_until(lambda: not model.at_once)

    return figures | {
        "While the mock hangs, an import starts after (aim: 2 s)": f"{load.timed(start_import):.2f} s",
        "Cancel ends the hung calls after (aim: 5 s)": f"{load.timed(cancel):.2f} s",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("--team", nargs=2, metavar=("DATABASE_URL", "REDIS_URL"), help="also measure a team server")
    parser.add_argument("--concurrency", type=int, default=64, help="default: %(default)s")
    parser.add_argument("--items", type=int, default=1000, help="default: %(default)s")
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options, columns = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        with IdeaGene(Path(folder, "laptop")) as site, SlowModel(REPLY_SECONDS) as model:
            site.start()
            columns["SQLite and `serve`"] = measure(site, model, options)
        if options.team:
            team = dict(zip(["DATABASE_URL", "REDIS_URL"], options.team, strict=True), PYTHONPATH=str(ROOT))
            with IdeaGene(Path(folder, "team"), **team) as site, SlowModel(REPLY_SECONDS) as model:
                site.start_gunicorn()
                with site.server.beside([*COMMAND, "worker"]):
                    columns["PostgreSQL, gunicorn and Celery"] = measure(site, model, options)
    rows = [[name, *(column[name] for column in columns.values())] for name in next(iter(columns.values()))]
    lines = [f"| {' | '.join(row)} |" for row in [["", *columns], ["---"] * (len(columns) + 1), *rows]]
    manual.show("model-runs", "\n".join(lines), write=options.write)


if __name__ == "__main__":
    main()
