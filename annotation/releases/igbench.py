"""Each lineage's gold as an IG-Bench lineage file. That format has no place for fates, drivers or evidence."""

import re
from collections import Counter, defaultdict

from django.utils.text import slugify

from annotation.kinds import Data
from annotation.releases.draft import Draft
from annotation.releases.genomes import ends_of
from genomes.vocabulary import GeneRole

_FIELDS = {role: f"{'problem' if role == GeneRole.NICHE else role}_genome" for role in GeneRole.values}
_ALWAYS = ("niche", "mechanism", "observation", "limitation")
_FILE_NAME = re.compile(r"[A-Za-z][\w-]{3,99}", re.ASCII)


def write(draft: Draft) -> None:
    papers = {row["id"]: row for row in draft.rows("papers.jsonl")}
    genomes = {row["id"]: _genome(row) for row in draft.rows("genomes.jsonl")}
    diffs = defaultdict(list)
    for diff in draft.rows("diffs.jsonl"):
        diffs[diff["lineage"]].append(diff)
    lineages = [row for row in draft.rows("lineages.jsonl") if not row["is_control"]]
    spellings = Counter(lineage["key"].casefold() for lineage in lineages)
    for lineage in lineages:
        key = lineage["key"]
        # A key that is kept starts with a letter, so a made name cannot meet one.
        is_usable = _FILE_NAME.fullmatch(key) and spellings[key.casefold()] == 1
        stem = key if is_usable else f"{lineage['id']}-{slugify(key)[:60]}"
        draft.write_json(f"ig-bench/{stem}.json", _file(stem, lineage, diffs[lineage["id"]], papers, genomes))
    draft.contents["ig-bench/"] = "one IG-Bench lineage file per lineage"


def _genome(row: Data) -> Data:
    by_role = {role: " ".join(g["content"] for g in row["genes"] if g["role"] == role) for role in _FIELDS}
    text = row["text"]
    return {
        "key_contribution": text["content"] if text and text["kind"] != "full" else "",
        "idea_genome": {_FIELDS[role]: content for role, content in by_role.items() if content or role in _ALWAYS},
    }


def _file(stem: str, lineage: Data, diffs: list[Data], papers: dict[int, Data], genomes: dict[int, Data]) -> Data:
    newest = {end["position"]: end for end in sorted((e for d in diffs for e in ends_of(d)), key=lambda e: e["genome"])}
    index = {position: number for number, position in enumerate(sorted(newest))}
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
        "papers": [_paper(papers[newest[p]["paper"]]) | genomes[newest[p]["genome"]] for p in index],
        "edges": edges,
        "dynamics_distribution": Counter(edge["taxonomy_type"] for edge in edges if edge["taxonomy_type"]),
    }


def _paper(row: Data) -> Data:
    return {key: row[key] for key in ("title", "year", "authors", "arxiv_id", "doi")} | {"venue": row["venue"] or ""}
