"""How a real server copes as a campaign grows, and while it imports or releases. Wall time, on SQLite.

python -m benchmarks.growth LINEAGES [--sizes 2000 20000 200000] [--write]
"""

import argparse
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from benchmarks.parts import load, manual
from benchmarks.parts.ideagene_site import IdeaGene
from benchmarks.parts.pairs import Json
from benchmarks.parts.servers import Client

LEFT_OPEN, CYCLES, BUSY_SIZE = 1_000, 300, 20_000
ROWS = {
    "fresh": "Submit and next in a new campaign, median, ms",
    "late": f"The same with {LEFT_OPEN:,} items left, ms",
    "import": "Import, s",
    "open": "Open the campaign, s",
    "audit": "Audit, s",
    "release": "Release, s",
}


def measure(site: IdeaGene, lineages: Path, size: int) -> dict[str, float]:
    site.project, files = "pairs", site.write_files(lineages, size)
    site.start()
    figures = {"import": load.timed(lambda: site.run("ingest", site.project, files))}
    figures["open"] = load.timed(lambda: site.open_campaign(size))
    figures["fresh"] = 1000 * median(load.alone(*site.annotators(1), CYCLES))
    site.python("answer_all", site.campaign, LEFT_OPEN)
    figures["late"] = 1000 * median(load.alone(*site.annotators(1), CYCLES))
    figures["audit"] = load.timed(lambda: site.run("audit", "--project", site.project))
    out = site.server.folder / "gold"
    figures["release"] = load.timed(lambda: site.run("release", site.project, "--out", out, "--waive", "A benchmark."))
    return figures


def while_busy(site: IdeaGene, lineages: Path) -> str:
    """One person annotates without a pause, in the process that runs the job."""
    site.start()
    site.open(lineages, BUSY_SIZE)
    site.python("answer_all", site.campaign, BUSY_SIZE // 2)
    (cycle,), (admin,) = site.annotators(1), site.clients(1, "admin")
    other = admin.call("POST", "/api/v1/projects/", {"name": "other"})["slug"]
    files = sorted(site.write_files(lineages, BUSY_SIZE).iterdir())

    def during(job: Json) -> list[float]:
        waiting, times = threading.Thread(target=wait_for, args=[admin, job]), []
        waiting.start()
        while waiting.is_alive():
            times.append(load.timed(cycle))
            time.sleep(0.05)
        return times

    rows = {
        "Nothing": load.alone(cycle),
        f"An import of {BUSY_SIZE:,} steps": during(admin.upload(f"/api/v1/projects/{other}/imports/", files)),
        f"A release of {BUSY_SIZE // 2:,} items": during(
            admin.call("POST", f"/api/v1/projects/{site.project}/releases/", {"waive": "A benchmark."})
        ),
    }
    lines = ["| Meanwhile | Median, ms | 95th percentile | Slowest |", "|---|---|---|---|"]
    for name, times in rows.items():
        lines.append(f"| {name} | " + " | ".join(f"{1000 * f(times):,.0f}" for f in (median, load.p95, max)) + " |")
    return "\n".join(lines)


def wait_for(admin: Client, job: Json) -> None:
    while job["state"] in ("queued", "running"):
        time.sleep(0.5)
        job = admin.call("GET", job["url"])
    assert job["state"] == "done", job


def table(by_size: dict[int, dict[str, float]]) -> str:
    lines = ["| Items | " + " | ".join(f"{size:,}" for size in by_size) + " |", "|---" * (len(by_size) + 1) + "|"]
    for name, heading in ROWS.items():
        lines.append(f"| {heading} | " + " | ".join(f"{each[name]:.1f}" for each in by_size.values()) + " |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2_000, 20_000, 200_000])
    parser.add_argument("--write", action="store_true", help="put the tables into docs/performance.md")
    options, by_size = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        with IdeaGene(Path(folder, "busy")) as site:
            manual.show("busy", while_busy(site, options.lineages), write=options.write)
        for size in options.sizes:
            with IdeaGene(Path(folder, str(size))) as site:
                by_size[size] = measure(site, options.lineages, size)
    manual.show("growth", table(by_size), write=options.write)


if __name__ == "__main__":
    main()
