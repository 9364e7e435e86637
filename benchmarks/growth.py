"""How a real server copes as a campaign grows, and while it imports or releases. On SQLite.

    python -m benchmarks.growth LINEAGES [--sizes 2000 20000 200000] [--only busy|growth] [--write]

It needs Linux, to read a process's peak memory, and 15 GB of room for temporary files.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import ROOT, IdeaGene
from benchmarks.parts.pairs import Json
from benchmarks.parts.servers import Client

LEFT_OPEN, CYCLES, BUSY_SIZE = 1_000, 300, 20_000
ROWS = {
    "fresh": "Submit and next in a new campaign, median, ms",
    "late": f"The same with {LEFT_OPEN:,} items left, ms",
    "import": "Import, CPU s",
    "open": "Open the campaign, CPU s",
    "audit": "Audit, CPU s",
    "release": "Release, CPU s",
    "peak": "Release, peak memory, MB",
}
AIMS = {"release": "under 180", "peak": "under 500"}
BUSY_AIM = "under 100"
# The process reports its own peak, since the one that Linux tells a parent also covers the parent's memory.
_WITH_STATUS = "from ideagene.cli import main\ntry: main()\nfinally: print(open('/proc/self/status').read())"


def cpu_seconds(command: Callable[[], object]) -> float:
    before = sum(os.times()[2:4])
    command()
    return sum(os.times()[2:4]) - before


def peak_megabytes(site: IdeaGene, *arguments: object) -> float:
    command = [sys.executable, "-c", _WITH_STATUS, *map(str, arguments)]
    done = subprocess.run(command, env=site.server.environment, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return int(re.findall(r"VmHWM:\s*(\d+) kB", done.stdout)[-1]) * 1024 / 1e6


def cycles(sites: dict[int, IdeaGene]) -> dict[int, float]:
    """The sites take turns, so that a slow spell of the machine meets them all."""
    people = {size: site.annotators(1)[0] for size, site in sites.items()}
    rounds = [{size: load.timed(cycle) for size, cycle in people.items()} for _ in range(CYCLES)]
    return {size: 1000 * median(each[size] for each in rounds) for size in sites}


def measure(sites: dict[int, IdeaGene], lineages: Path) -> dict[str, dict[int, float]]:
    def command(arguments: Callable[[int, IdeaGene], list[object]]) -> dict[int, float]:
        return {size: cpu_seconds(partial(site.run, *arguments(size, site))) for size, site in sites.items()}

    figures = {"import": command(lambda size, site: ["ingest", "pairs", site.write_files(lineages, size)])}
    for site in sites.values():
        site.project = "pairs"
        site.start()
    figures["open"] = {size: cpu_seconds(partial(site.open_campaign, size)) for size, site in sites.items()}
    figures["fresh"] = cycles(sites)
    for site in sites.values():
        site.python("answer_all", site.campaign, LEFT_OPEN)
    figures["late"] = cycles(sites)
    figures["audit"] = command(lambda *_: ["audit", "--project", "pairs"])
    peaks = figures["peak"] = {}

    def release(size: int) -> None:
        out = sites[size].server.folder / "gold"
        peaks[size] = peak_megabytes(sites[size], "release", "pairs", "--out", out, "--waive", "A benchmark.")

    figures["release"] = {size: cpu_seconds(partial(release, size)) for size in sites}
    return figures


def while_busy(site: IdeaGene, lineages: Path, size: int) -> str:
    """One person annotates without a pause, in the process that runs the job."""
    site.start()
    site.open(lineages, size)
    site.python("answer_all", site.campaign, size // 2)
    (cycle,), (admin,) = site.annotators(1), site.clients(1, "admin")
    other = admin.call("POST", "/api/v1/projects/", {"name": "other"})["slug"]
    files = sorted(site.write_files(lineages, size).iterdir())

    def during(job: Json) -> list[float]:
        waiting, times = threading.Thread(target=wait_for, args=[admin, job]), []
        waiting.start()
        while waiting.is_alive():
            times.append(load.timed(cycle))
            time.sleep(0.05)
        return times

    rows = {
        "Nothing": load.alone(cycle),
        f"An import of {size:,} steps": during(admin.upload(f"/api/v1/projects/{other}/imports/", files)),
        f"A release of {size // 2:,} items": during(
            admin.call("POST", f"/api/v1/projects/{site.project}/releases/", {"waive": "A benchmark."})
        ),
    }
    lines = ["| Meanwhile | Median, ms | 95th percentile | Its aim | Slowest |", "|---|---|---|---|---|"]
    for name, times in rows.items():
        usual, slow, slowest = (f"{1000 * f(times):,.0f}" for f in (median, load.p95, max))
        lines.append(f"| {name} | {usual} | {slow} | {'' if name == 'Nothing' else BUSY_AIM} | {slowest} |")
    return "\n".join(lines)


def wait_for(admin: Client, job: Json) -> None:
    while job["state"] in ("queued", "running"):
        time.sleep(0.5)
        job = admin.call("GET", job["url"])
    assert job["state"] == "done", job


def table(sizes: list[int], figures: dict[str, dict[int, float]]) -> str:
    rows = [["Items", *(f"{size:,}" for size in sizes), "Aim at 200,000"], ["---"] * (len(sizes) + 2)]
    for name, heading in ROWS.items():
        digits = 0 if name == "peak" else 1
        rows.append([heading, *(f"{figures[name][size]:.{digits}f}" for size in sizes), AIMS.get(name, "")])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2_000, 20_000, 200_000])
    parser.add_argument("--busy-size", type=int, default=BUSY_SIZE, help="the steps that are imported meanwhile")
    parser.add_argument("--only", choices=["busy", "growth"], help="make one of the two tables")
    parser.add_argument("--write", action="store_true", help="put the tables into docs/measurements.md")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if options.only != "growth":
            with IdeaGene(Path(folder, "busy")) as site:
                manual.show("busy", while_busy(site, options.lineages, options.busy_size), write=options.write)
        if options.only != "busy":
            sites = {size: stack.enter_context(IdeaGene(Path(folder, str(size)))) for size in options.sizes}
            manual.show("growth", table(options.sizes, measure(sites, options.lineages)), write=options.write)


if __name__ == "__main__":
    main()
