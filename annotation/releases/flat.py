"""Gold as self-contained rows of one fixed shape. Table tools make a column of every key, so no key is a gene's id."""

from collections.abc import Iterator

from annotation.kinds import Data
from annotation.releases.draft import Draft

_NO_EVIDENCE = dict.fromkeys(["start", "end", "quote", "label"])


def genomes(draft: Draft) -> Iterator[Data]:
    papers = draft.by_id("papers.jsonl", ["year"])
    for row in draft.rows("genomes.jsonl"):
        genes = [gene | {"evidence": [_NO_EVIDENCE | piece for piece in gene["evidence"]]} for gene in row["genes"]]
        kept = {key: row[key] for key in ("paper", "title", "contribution_type", "source", "is_gold", "simulated")}
        yield {"genome": row["id"], **papers[row["paper"]], **kept, "genes": genes}


def diffs(draft: Draft) -> Iterator[Data]:
    lineages = draft.by_id("lineages.jsonl", ["domain", "is_control"])
    sides = {
        row["genome"]: {key: row[key] for key in ("genome", "paper", "title", "year")}
        | {"genes": [{key: gene[key] for key in ("id", "role", "content")} for gene in row["genes"]]}
        for row in genomes(draft)
    }
    for row in draft.rows("diffs.jsonl"):
        kept = ("item", "campaign", "lineage", "resolution", "dynamics", "driver", "ecology", "rationale")
        yield {
            **{key: row[key] for key in kept},
            **lineages[row["lineage"]],
            "sources": [sides[source["genome"]] for source in row["sources"]],
            "target": sides[row["target"]["genome"]],
            "driver_gene": row.get("driver_gene"),
            "fates": [
                {"gene": int(gene), "addressed_by": fate.get("addressed_by", [])}
                | {key: fate.get(key) for key in ("fate", "targets")}
                for gene, fate in _by_gene(row["fates"])
            ],
            "origins": [
                {"gene": int(gene), "origin": origin, "donor": (row.get("donors") or {}).get(gene)}
                for gene, origin in _by_gene(row["origins"])
            ],
            "unresolved": sorted(row["unresolved"]),
            "simulated": row["source"] == "simulation",
        }


def _by_gene(values: Data) -> list[tuple[str, Data]]:
    return sorted(values.items(), key=lambda entry: int(entry[0]))
