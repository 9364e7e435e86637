"""The gold as CSV tables."""

from collections.abc import Iterator

from annotation.kinds import Data
from annotation.releases import flat, splits
from annotation.releases.draft import Draft

_MARK = {"simulated": bool}
_DIFFS = {"item": int, "campaign": int, "lineage": int, "domain": str, "split": str, "sources": str, "target": int}
_DIFFS |= dict.fromkeys(["source_titles", "target_title", "dynamics", "driver", "ecology", "resolution"], str)
_DIFFS |= {"rationale": str, "unresolved": str} | _MARK
_FATES = {"item": int, "gene": int, "fate": str, "targets": str, "addressed_by": str} | _MARK
_ORIGINS = {"item": int, "gene": int, "origin": str, "donor": str} | _MARK
_GENES = {"id": int, "genome": int, "paper": int, "role": str, "content": str, "constraints": str, "evidence": str}
_PAPERS = {"id": int, "title": str, "year": int} | dict.fromkeys(["authors", "venue", "doi", "arxiv_id", "split"], str)


def write(draft: Draft) -> None:
    split_of = {row["paper"]: row["split"] for row in draft.rows(splits.PAPERS)}
    draft.write_table("csv/diffs.csv", _DIFFS, _diffs(draft, split_of))
    for name, columns in {"fates": _FATES, "origins": _ORIGINS}.items():
        rows = (_joined(part) | diff for diff in flat.diffs(draft) for part in diff[name])
        draft.write_table(f"csv/{name}.csv", columns, rows)
    draft.write_table("csv/genes.csv", _GENES | _MARK, _genes(draft))
    papers = (_joined(row) | {"split": split_of[row["id"]]} for row in draft.rows("papers.jsonl"))
    draft.write_table("csv/papers.csv", _PAPERS | _MARK, papers)
    draft.contents["csv/"] = "diffs, fates, origins, genes and papers as tables"


def _joined(row: Data) -> Data:
    return {key: "; ".join(map(str, value)) if isinstance(value, list) else value for key, value in row.items()}


def _diffs(draft: Draft, split_of: dict[int, str]) -> Iterator[Data]:
    for row in flat.diffs(draft):
        ends = {
            "sources": [source["paper"] for source in row["sources"]],
            "source_titles": [source["title"] for source in row["sources"]],
            "target": row["target"]["paper"],
            "target_title": row["target"]["title"],
        }
        yield _joined(row | ends | {"split": splits.split_for(split_of, row)})


def _genes(draft: Draft) -> Iterator[Data]:
    for genome in flat.genomes(draft):
        for gene in genome["genes"]:
            evidence = [piece["quote"] or f"{piece['kind']} {piece['label']}" for piece in gene["evidence"]]
            yield genome | _joined(gene | {"evidence": evidence})
