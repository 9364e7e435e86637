"""How far from chance programs that understand nothing get on built exams, over many seeds.

    python -m benchmarks.shortcuts LINEAGES… [--seeds 20] [--type T4] [--model Xenova/all-MiniLM-L6-v2]

LINEAGES are files or folders, imported into a temporary project and built with their imported labels. For each type it
gives the fewest and most items, and the distance from chance in points of the program that is farthest from it: the
mean over seeds and the largest. "audit" stands for the audit's programs, which the builder tries itself. The other
columns are its programs of shared words, run with a measure of likeness that the builder does not know.

With --from-exam, LINEAGES is a `Questions` folder, and each ordering item (T2-01 to T2-03) is read as a lineage.
Their steps get simulated dynamics and drivers, drawn at random, so only the types that compare passages mean anything.
"""

import argparse
import hashlib
import io
import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import django

GRAM_SIZES = (3, 4, 5)
ROLES = {"Mech": "mechanism", "Mechanism": "mechanism", "Niche": "niche", "Limitation": "limitation"}


@cache
def count_grams(text: str) -> Counter[str]:
    line = " ".join(text.lower().split())
    return Counter(line[at : at + size] for size in GRAM_SIZES for at in range(len(line) - size + 1))


def other_measures(model: str | None) -> dict[str, Any]:
    from exam.scoring.overlap import Likeness, tf_idf
    from genomes.similarity import Encoder

    measures: dict[str, Any] = {"n-grams": lambda texts: tf_idf(texts, count_grams)}
    if model:
        encoder = Encoder(model)
        embed = cache(lambda text: encoder.encode([text])[0])

        def by_meaning(_texts: Iterable[str]) -> Likeness:
            return lambda first, second: float(embed(first) @ embed(second))

        measures["embeddings"] = by_meaning
    return measures


def read_orders(folder: Path) -> list[Any]:
    from exam.files import read_questions
    from exam.layout import ParsedItem
    from genomes.genes.versions import GeneRecord
    from genomes.importing.records import LineageRecord, NodeRecord, PaperRecord, StepRecord

    def node(lines: list[str]) -> NodeRecord:
        parts = (line.partition(": ") for line in lines)
        genes = [GeneRecord(ROLES[caption], text) for caption, _, text in parts if caption in ROLES]
        return NodeRecord(PaperRecord(hashlib.sha256(genes[0].content.encode()).hexdigest()), "", genes)

    lineages = []
    for item in map(ParsedItem, read_questions(folder).items):
        if item.item["task_type"][:5] in ("T2-01", "T2-02", "T2-03"):
            entries = {entry.mark: entry.lines for entry in item.layout.lists[0]}
            nodes = [node(entries[mark]) for mark in item.slots[0].gold]
            steps = [StepRecord([place], place + 1, "mutation") for place in range(len(nodes) - 1)]
            lineages.append(LineageRecord(item.id, item.id, nodes, steps))
    return lineages


def load_material(paths: list[str], *, from_exam: bool) -> Any:
    from django.core.management import call_command

    from exam.building.gold import load_gold
    from genomes.importing.records import Reading
    from genomes.importing.storage import store
    from genomes.vocabulary import DESCENT, Driver
    from ideagene.models import Project, Source

    if from_exam:
        call_command("migrate", verbosity=0)
        lineages = [lineage for path in paths for lineage in read_orders(Path(path))]
        store(project=Project.objects.create(name="study", slug="study"), reading=Reading(lineages), name="orders")
    else:
        call_command("ingest", "study", *paths, stdout=io.StringIO(), stderr=io.StringIO())
    material = load_gold(Project.objects.get(), unverified=[Source.IMPORT], include_single=False, by=None)
    chance = random.Random(0)
    for edge in (edge for line in material.lines for edge in line.edges if from_exam):
        edge.dynamics, edge.driver = chance.choice(sorted(DESCENT)), chance.choice(Driver.values)
    return material


def measure(options: argparse.Namespace) -> None:
    from exam.building.builds import BuildOptions, build_from
    from exam.files import group_by_type
    from exam.layout import ParsedItem
    from exam.scoring.shortcuts import MARGIN, try_shortcuts

    material = load_material(options.lineages, from_exam=options.from_exam)
    others = other_measures(options.model)
    sizes, distances = defaultdict(list), defaultdict(list)
    for seed in range(options.seeds):
        built = build_from(material, BuildOptions(seed=seed, types=options.type))
        for name, items in group_by_type(built.items).items():
            parsed = list(map(ParsedItem, items))
            sizes[name].append(len(items))
            distances[name, "audit"].append(max(each.distance for each in try_shortcuts(parsed)))
            tried = try_shortcuts(parsed, others)
            for column in others:
                if own := [each.distance for each in tried if each.program.endswith(f"({column})")]:
                    distances[name, column].append(max(own))
    columns = ["audit", *others]
    print(f"{options.seeds} seeds. Each cell: mean, largest, and the seeds beyond {MARGIN * 100:.0f} points.")
    print(f"{'type':<6}{'items':>8}" + "".join(f"{column:>16}" for column in columns))
    for name, counts in sorted(sizes.items()):
        cells = [
            f"{fmean(found) * 100:.0f}{max(found) * 100:>4.0f}{sum(each > MARGIN for each in found):>4}"
            if found
            else ""
            for found in (distances[name, column] for column in columns)
        ]
        fewest = min(counts) if len(counts) == options.seeds else 0
        print(f"{name[:5]:<6}{f'{fewest}-{max(counts)}':>8}" + "".join(f"{cell:>16}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lineages", nargs="+")
    parser.add_argument("--from-exam", action="store_true")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--type", action="append", default=[], help="a code or an axis; may be repeated")
    parser.add_argument("--model", help="an ONNX embedding model, by name or folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(IDEAGENE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_LOOKUPS="off")
        django.setup()
        measure(options)


if __name__ == "__main__":
    main()
