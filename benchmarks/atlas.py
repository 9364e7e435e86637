"""How long the `atlas` command takes on many lineages with gold, and how much its first page loads. On SQLite.

python -m benchmarks.atlas LINEAGES [--size 2000] [--write]

The lineages keep their own steps, and are copied under new titles until there are enough. Every step gets gold with
seeded, made-up fates. The second and third run replace the site of the one before. The command uses one core, and its
time grows with the number of genes.
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.growth import cpu_seconds
from benchmarks.parts import manual, pairs
from benchmarks.parts.ideagene_site import IdeaGene
from benchmarks.parts.pairs import Json

PROJECT, RUNS = "atlas", 3


def copies(folder: Path, size: int) -> Iterator[Json]:
    """The lineages with their own steps, copied under new titles.

    In each round, lineages that share a paper get one genome for it, so that threads cross between them.
    """
    originals = pairs.read_lineages(folder)
    genomes = {paper["title"]: paper["idea_genome"] for each in originals for paper in each["papers"]}
    for number in range(size):
        turn, index = divmod(number, len(originals))
        original = originals[index]
        papers = [
            {key: paper[key] for key in ("year", "key_contribution")}
            | {"title": f"{paper['title']}, copy {turn}", "idea_genome": genomes[paper["title"]]}
            for paper in original["papers"]
        ]
        yield original | {"trace_id": f"copy-{number}", "subfield": f"{original['subfield']} {turn}", "papers": papers}


def fill(site: IdeaGene, lineages: Path, size: int) -> None:
    folder = site.server.folder / "files"
    folder.mkdir()
    for lineage in copies(lineages, size):
        (folder / f"{lineage['trace_id']}.json").write_text(json.dumps(lineage))
    site.run("ingest", PROJECT, folder)
    campaign = site.run("campaign", PROJECT, "--kind", "diff", "--overlap", 2)
    site.python("answer_all", campaign["id"], 0, True)


def first_page_bytes(folder: Path) -> int:
    """The page with every style sheet, script and image that it names."""
    page = (folder / "index.html").read_text(encoding="utf-8")
    loaded = set(re.findall(r'<(?:link|script|img)\b[^>]*?\s(?:href|src)="([^"]+)"', page))
    return sum((folder / name).stat().st_size for name in ["index.html", *loaded])


def measure(site: IdeaGene) -> str:
    out, results, seconds, cpu = site.server.folder / "site", [], [], []
    for _ in range(RUNS):
        started = time.perf_counter()
        cpu.append(cpu_seconds(lambda: results.append(site.run("atlas", PROJECT, "--out", out))))
        seconds.append(time.perf_counter() - started)
    sizes = [path.stat().st_size for path in out.rglob("*") if path.is_file()]
    rows = [
        ("Lineages, papers, genes", "; ".join(f"{results[0][key]:,}" for key in ("lineages", "papers", "genes")), ""),
        (f"The whole command, {RUNS} runs", ", ".join(f"{each:.0f}" for each in seconds) + " s", "under 60 s"),
        ("Its CPU time", ", ".join(f"{each:.0f}" for each in cpu) + " s", ""),
        ("The first page with all that it loads", f"{first_page_bytes(out) / 1e3:,.0f} kB", "under 500 kB"),
        ("The whole site", f"{sum(sizes) / 1e6:,.0f} MB in {len(sizes):,} files", ""),
    ]
    return "\n".join(["| | Measured | Aim |", "|---|---|---|", *(f"| {' | '.join(row)} |" for row in rows)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", type=Path, help="a folder of IG-Bench lineage files")
    parser.add_argument("--size", type=int, default=2_000, help="the number of lineages")
    parser.add_argument("--write", action="store_true", help="put the table into docs/measurements.md")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, IdeaGene(Path(folder, "project")) as site:
        fill(site, options.lineages, options.size)
        manual.show("atlas", measure(site), write=options.write)


if __name__ == "__main__":
    main()
