"""A release in other tools' formats: CSV tables, IG-Bench lineage files and Croissant metadata."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from django.utils.text import slugify
from pydantic_core import to_json

from annotation.kinds import Data
from annotation.releases import card, splits
from annotation.releases.archives import CROISSANT
from annotation.releases.croissant_tables import croissant_file
from annotation.releases.draft import Draft
from annotation.releases.records import newest_ends
from genomes.genes.json import name_evidence
from genomes.vocabulary import GeneRole
from ideagene.files.shelf import Shelf
from ideagene.grouping import group_by_key

_SIMULATED = {"simulated": bool}
_DIFF_COLUMNS = (
    {"item": int, "campaign": int, "lineage": int, "domain": str, "split": str, "sources": str, "target": int}
    | dict.fromkeys(["source_titles", "target_title", "dynamics", "driver", "ecology", "resolution"], str)
    | {"rationale": str, "unresolved": str}
    | _SIMULATED
)
_FATE_COLUMNS = {"item": int, "gene": int, "fate": str, "targets": str, "addressed_by": str} | _SIMULATED
# Newer columns come last, for scripts that read by position.
_FATE_COLUMNS |= {"unlisted": bool, "quote": str}
_ORIGIN_COLUMNS = {"item": int, "gene": int, "origin": str, "donor": str} | _SIMULATED
_GENE_COLUMNS = {
    "id": int,
    "genome": int,
    "paper": int,
    "role": str,
    "content": str,
    "constraints": str,
    "evidence": str,
}
_PAPER_COLUMNS = {"id": int, "title": str, "year": int} | dict.fromkeys(
    ["authors", "venue", "doi", "arxiv_id", "split"], str
)

_IGBENCH_FIELDS = {role: f"{'problem' if role == GeneRole.NICHE else role}_genome" for role in GeneRole.values}
_IGBENCH_DIFF_KEYS = ("step", "sources", "target", "dynamics", "rationale", "source", "resolution")
_REQUIRED_ROLES = ("niche", "mechanism", "observation", "limitation")
_FILE_NAME = re.compile(r"[A-Za-z][\w-]{3,99}", re.ASCII)

_CROISSANT_TERMS = [
    *("citeAs", "column", "extract", "field", "fileObject", "fileProperty", "fileSet", "format", "includes"),
    *("isLiveDataset", "jsonPath", "key", "md5", "parentField", "path", "recordSet", "references", "regex"),
    *("repeated", "replace", "separator", "source", "subField", "transform"),
]
_CROISSANT_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS},
}
_MEDIA_TYPES = {".csv": "text/csv", ".jsonl": "application/jsonlines", ".json": "application/json", ".png": "image/png"}
_MEDIA_TYPES |= {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_CROISSANT_TYPES = {int: "sc:Integer", float: "sc:Float", str: "sc:Text", bool: "sc:Boolean"}


def write_csv_tables(draft: Draft) -> None:
    split_of = draft.splits.split_of
    draft.write_table("csv/diffs.csv", _DIFF_COLUMNS, _diff_rows(draft, split_of))
    draft.write_table("csv/fates.csv", _FATE_COLUMNS, _part_rows(draft, splits.flat_fates))
    draft.write_table("csv/origins.csv", _ORIGIN_COLUMNS, _part_rows(draft, splits.flat_origins))
    draft.write_table("csv/genes.csv", _GENE_COLUMNS | _SIMULATED, _gene_rows(draft))
    papers = (_join_lists(row, "authors") | {"split": split_of[row["id"]]} for row in draft.rows("papers.jsonl"))
    draft.write_table("csv/papers.csv", _PAPER_COLUMNS | _SIMULATED, papers)
    draft.contents["csv/"] = "diffs, fates, origins, genes and papers as tables"


def _join_lists(row: Data, *keys: str) -> Data:
    for key in keys:
        if isinstance(row.get(key), list):
            row[key] = "; ".join(map(str, row[key]))
    return row


def _diff_rows(draft: Draft, split_of: Mapping[int, str]) -> Iterator[Data]:
    lineages = draft.by_id("lineages.jsonl", ["domain"])
    titles = {row["id"]: row["title"] for row in draft.rows("papers.jsonl")}
    for diff in draft.rows("diffs.jsonl"):
        sources, target = [source["paper"] for source in diff["sources"]], diff["target"]["paper"]
        row = splits.flat_labels(diff) | lineages[diff["lineage"]] | {"split": splits.split_for(split_of, diff)}
        row |= {"sources": sources, "source_titles": [titles[pk] for pk in sources]}
        row |= {"target": target, "target_title": titles[target]}
        yield _join_lists(row, "sources", "source_titles", "unresolved")


def _part_rows(draft: Draft, parts_of: Callable[[Data], list[Data]]) -> Iterator[Data]:
    for diff in draft.rows("diffs.jsonl"):
        shared = {"item": diff["item"], "simulated": diff["source"] == "simulation"}
        for part in parts_of(diff):
            yield _join_lists(part | shared, "targets", "addressed_by")


def _gene_rows(draft: Draft) -> Iterator[Data]:
    for genome in draft.rows("genomes.jsonl"):
        shared = {"genome": genome["id"], "paper": genome["paper"], "simulated": genome["simulated"]}
        for gene in genome["genes"]:
            yield shared | gene | {"evidence": "; ".join(map(name_evidence, gene["evidence"]))}


def write_igbench(draft: Draft) -> None:
    """Write each lineage as an IG-Bench file. That format has no place for fates, drivers or evidence."""
    shelf = Shelf(cached=0)
    papers = {row["id"]: shelf.put(_igbench_paper(row)) for row in draft.rows("papers.jsonl")}
    genomes = {row["id"]: shelf.put(_igbench_genome(row)) for row in draft.rows("genomes.jsonl")}
    diffs = group_by_key(
        (diff["lineage"], shelf.put({key: diff[key] for key in _IGBENCH_DIFF_KEYS}))
        for diff in draft.rows("diffs.jsonl")
    )

    def describe(end: Data) -> Data:
        return shelf.get(papers[end["paper"]]) | shelf.get(genomes[end["genome"]])

    spellings = Counter(row["key"].casefold() for row in draft.rows("lineages.jsonl") if not row["is_control"])
    for lineage in (row for row in draft.rows("lineages.jsonl") if not row["is_control"]):
        key = lineage["key"]
        # A usable key starts with a letter and a generated name with a digit, so the two cannot clash.
        is_usable = _FILE_NAME.fullmatch(key) and spellings[key.casefold()] == 1
        stem = key if is_usable else f"{lineage['id']}-{slugify(key)[:60]}"
        content = _igbench_lineage(stem, lineage, [shelf.get(key) for key in diffs[lineage["id"]]], describe)
        # For values without floats this writes what `write_json` would, in a tenth of the time.
        draft.write(f"ig-bench/{stem}.json", [to_json(draft.marked(content), indent=2), b"\n"])
    draft.contents["ig-bench/"] = "one IG-Bench lineage file per lineage"


def _igbench_genome(row: Data) -> Data:
    by_role = {role: " ".join(g["content"] for g in row["genes"] if g["role"] == role) for role in _IGBENCH_FIELDS}
    text = row["text"]
    return {
        "key_contribution": text["content"] if text and text["kind"] != "full" else "",
        "idea_genome": {
            _IGBENCH_FIELDS[role]: content for role, content in by_role.items() if content or role in _REQUIRED_ROLES
        },
    }


def _igbench_lineage(stem: str, lineage: Data, diffs: list[Data], describe: Callable[[Data], Data]) -> Data:
    newest = newest_ends(diffs)
    index = {position: number for number, position in enumerate(newest)}
    edges = []
    for diff in sorted(diffs, key=lambda diff: (diff["target"]["position"], diff["step"])):
        sources = [index[source["position"]] for source in diff["sources"]]
        edges.append(
            {
                "from_idx": sources if len(sources) > 1 else sources[0],
                "to_idx": index[diff["target"]["position"]],
                "taxonomy_type": (diff["dynamics"] or "").replace("_", " ").title(),
                "evolution_focus": diff["rationale"],
            }
        )
    is_simulated = any(diff["source"] == "simulation" for diff in diffs)
    return {
        "trace_id": stem,
        "domain": lineage["domain"] or "",
        "direction": lineage["title"],
        "subfield": lineage["title"],
        "open_question": lineage["question"] or "",
        "verified": not is_simulated and all(diff["resolution"] != "single" for diff in diffs),
        "simulated": is_simulated,
        "papers": [describe(end) for end in newest.values()],
        "edges": edges,
        "dynamics_distribution": Counter(edge["taxonomy_type"] for edge in edges if edge["taxonomy_type"]),
    }


def _igbench_paper(row: Data) -> Data:
    return {key: row[key] for key in ("title", "year", "authors", "arxiv_id", "doi")} | {"venue": row["venue"] or ""}


def write_croissant(draft: Draft) -> None:
    """Write Croissant 1.0 metadata: every file with its checksum, and the tables as record sets."""
    metadata = {
        "@context": _CROISSANT_CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": draft.title,
        "description": " ".join(filter(None, [card.simulation_notice(draft), card.describe_release(draft)])),
        **({"license": draft.options.license} if draft.options.license else {}),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": _MEDIA_TYPES.get(PurePosixPath(path).suffix, "text/plain"),
                "sha256": file["sha256"],
            }
            for path, file in draft.files.items()
        ],
        "recordSet": [_record_set(path, columns) for path, columns in draft.tables.items()],
    }
    draft.write_json(CROISSANT, metadata)
    draft.contents[CROISSANT] = "Croissant metadata"
    draft.contents["croissant/"] = "the CSV tables by column, in which Croissant's loader keeps text as text"


def _record_set(path: str, columns: Mapping[str, type]) -> Data:
    name = PurePosixPath(path).stem
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "dataType": _CROISSANT_TYPES[kind],
            "source": {"fileObject": {"@id": croissant_file(path)}, "extract": {"jsonPath": f"$['{column}'][*]"}},
        }
        for column, kind in columns.items()
    ]
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}
