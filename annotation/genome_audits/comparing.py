"""Genome answers side by side, and the gold that matching ones give."""

from collections.abc import Sequence
from typing import Any

from annotation.genome_audits.answers import genes_of, with_verdict
from annotation.genome_audits.items import Subject
from annotation.genome_audits.matching import Match, evidence_overlap, match, readings
from annotation.kinds import Data, Fields
from genomes.gene_json import gene_json, united


def lined_up(subject: Subject, answers: Sequence[Data]) -> dict[str, Match]:
    """Each drafted gene under its id, then each added one under a key of its own. None is a rejection or a gap."""

    def kept(answer: Data, key: str) -> Data | None:
        entry = answer.get("genes", {}).get(key)
        return entry if entry and entry["verdict"] != "reject" else None

    drafted = {key: [kept(answer, key) for answer in answers] for key in subject.drafted}
    added = match([answer.get("added", []) for answer in answers])
    return drafted | {f"added{number}": found for number, found in enumerate(added, 1)}


def align(subject: Subject, answers: Sequence[Data]) -> list[Fields]:
    rows = lined_up(subject, answers)
    read = {key: readings(found, is_drafted=key in subject.drafted) for key, found in rows.items()}
    aligned = []
    for column, answer in enumerate(answers):
        own = {key: gene for key, found in rows.items() if (gene := found[column])}
        aligned.append(
            {
                "genes": {key: read[key][column] for key in own},
                "wording": {key: [gene["content"], gene["constraints"]] for key, gene in own.items()},
                "contribution_type": answer["contribution_type"],
            }
        )
    return aligned


def merged(genes: Sequence[Data], draft: Data | None) -> Data:
    """One gene from versions with one role: an edit beats the draft, and the fuller of two edits is taken.

    Its evidence is all that anyone cited, less any drafted piece that someone removed.
    """

    def chosen(name: str) -> Any:
        edits = [gene[name] for gene in genes if draft is None or gene[name] != draft[name]]
        return max(edits, key=lambda words: (len(words or ""), words or "")) if edits else genes[0][name]

    removed = [p for p in (draft["evidence"] if draft else []) if any(p not in gene["evidence"] for gene in genes)]
    evidence = [piece for piece in united([gene["evidence"] for gene in genes]) if piece not in removed]
    return {
        "role": genes[0]["role"],
        "content": chosen("content"),
        "constraints": chosen("constraints"),
        "evidence": evidence,
    }


def draft_of(subject: Subject, key: str) -> Data | None:
    return gene_json(subject.drafted[key]) if key in subject.drafted else None


def gold(subject: Subject, answers: Sequence[Data]) -> Data:
    """The answers say the same of each gene. It needs one wording, and the others are listed."""
    verdicts: Data = {}
    added: list[Data] = []
    unresolved = {}
    for key, found in lined_up(subject, answers).items():
        genes, draft = [gene for gene in found if gene], draft_of(subject, key)
        path = f"genes.{key}" if draft else f"added.{len(added)}"
        if draft:
            verdicts[key] = with_verdict(merged(genes, draft), draft) if genes else {"verdict": "reject"}
        else:
            added.append(merged(genes, None))
        for name in ("content", "constraints"):
            if len(wordings := {gene[name] for gene in genes}) > 1:
                unresolved[f"{path}.{name}"] = sorted(wordings, key=repr)
    types = sorted({answer["contribution_type"] for answer in answers})
    if len(types) > 1:
        unresolved["contribution_type"] = types
    contribution_type = None if len(types) > 1 else types[0]
    return {"genes": verdicts, "added": added, "contribution_type": contribution_type, "unresolved": unresolved}


def pair_scores(first: Data, second: Data) -> dict[str, float]:
    """How alike two whole genomes are, wherever their genes came from."""
    one, other = genes_of(first), genes_of(second)
    overlap = evidence_overlap(one, other)
    if overlap is None:
        return {}
    cited = [[gene for gene in genes if gene["evidence"]] for genes in (one, other)]
    alike = sum(bool(a and b and a["role"] == b["role"]) for a, b in match(cited))
    return {"evidence_overlap": overlap, "matching_genes": 2 * alike / sum(map(len, cited))}
