import json

import pytest

from genomes.importing.records import PaperRecord
from tests.support.bench import Bench
from tests.support.services import shared


@pytest.fixture
def bench(lab):
    """A lineage of the unlinked papers A (2010) to D (2013)."""
    bench = Bench(lab)
    for number, title in enumerate("ABCD"):
        bench.add(bench.paper(title, 2010 + number))
    return bench


@pytest.fixture
def real_graph(lab):
    """A bench whose project has a real citation graph, and the graph's rows by key, each with its `paper`."""
    lines = shared("data/papers/citation-graph.jsonl").read_text("utf-8").split("\n")
    rows = {row["key"]: row for row in map(json.loads, filter(None, lines))}
    bench = Bench(lab)
    records = [
        PaperRecord(r["title"], r["year"], authors=r["authors"], abstract=r["abstract"] or "") for r in rows.values()
    ]
    for row, paper in zip(rows.values(), bench.store(records), strict=True):
        row["paper"] = paper
    bench.cite(*((row["paper"], rows[key]["paper"]) for row in rows.values() for key in row["references"]))
    return bench, rows
