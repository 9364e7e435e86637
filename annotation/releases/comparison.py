"""What changed between two releases, read from their files."""

from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from annotation.agreement.tables import humanize
from annotation.blinding import require_releases_visible
from annotation.diffs.answers import OPTIONAL, flatten
from annotation.kinds import Data
from annotation.models import Release
from annotation.models.releases import rows_of
from annotation.releases import card, custom_questions
from annotation.releases.paper_splits import PAPER_SPLITS_FILE
from genomes.genes.json import name_evidence
from ideagene.charts.tables import Figure
from ideagene.jobs.reports import Progress, ReportState, SlowReport
from ideagene.models import Member
from ideagene.text import shorten

_COMPARED = ("dynamics", "driver", "ecology", "fates", "origins", *OPTIONAL)


class Difference(TypedDict):
    name: str
    old: str | None
    new: str | None


class Change(TypedDict):
    kind: str
    item: int
    title: str
    fields: list[Difference]
    change: Literal["added", "removed", "changed"]


class Comparison(TypedDict):
    """What changed between two releases. `counts` has the added, removed, changed and unchanged gold items."""

    counts: dict[str, int]
    papers_in_another_split: int
    figures: list[Difference]
    changes: list[Change]


@dataclass(frozen=True)
class _Gold:
    item: int
    title: str
    # Fields are keyed by their names in words, which stay the same when a genome gets a new version.
    fields: dict[str, Any]


def compare_releases(old: Release, new: Release, member: Member) -> Comparison:
    """An admin's comparison covers the gold of private parts too. The figures are those of the public ones."""
    _require_visible(old, new, member)
    return COMPARISON.current_for(member, old=old.pk, new=new.pk)


def request_comparison(old: Release, new: Release, member: Member) -> ReportState[Comparison]:
    """`compare_releases` for a page, which a job does."""
    _require_visible(old, new, member)
    return COMPARISON.state_for(member, old=old.pk, new=new.pk)


def _require_visible(old: Release, new: Release, member: Member) -> None:
    require_releases_visible(member, *_parts_for(member, old), *_parts_for(member, new))


def _parts_for(member: Member, release: Release) -> list[Release]:
    return release.parts if member.is_admin else [release]


def _compute(member: Member, _progress: Progress, *, old: int, new: int) -> Comparison:
    sides = [_parts_for(member, member.project.releases.get(pk=pk)) for pk in (old, new)]
    before, after = ({key: gold for part in parts for key, gold in _read_gold(part).items()} for parts in sides)
    changes = [
        change
        for key in sorted(before.keys() | after.keys())
        if (change := _describe_change(key[0], before.get(key), after.get(key)))
    ]
    changes.sort(key=lambda change: ["changed", "removed", "added"].index(change["change"]))
    counts = {name: sum(c["change"] == name for c in changes) for name in ("added", "removed", "changed")}
    old_splits, new_splits = (
        {row["paper"]: row["split"] for part in parts for row in rows_of(part, PAPER_SPLITS_FILE)} for parts in sides
    )
    return {
        "counts": counts | {"unchanged": len(after) - counts["added"] - counts["changed"]},
        "papers_in_another_split": sum(new_splits.get(paper, split) != split for paper, split in old_splits.items()),
        "figures": _pair_up(*(_format_figures(parts[0].manifest) for parts in sides)),
        "changes": changes,
    }


# Releases never change, so neither does the stamp.
COMPARISON = SlowReport("release comparison", "Compare two releases", _compute, stamp=lambda member, **_: None)


def _describe_change(kind: str, old: _Gold | None, new: _Gold | None) -> Change | None:
    if old and new:
        fields = [field for field in _pair_up(old.fields, new.fields) if field["old"] != field["new"]]
        return Change(kind=kind, item=new.item, title=new.title, fields=fields, change="changed") if fields else None
    gold = new or old
    assert gold is not None
    return Change(kind=kind, item=gold.item, title=gold.title, fields=[], change="added" if new else "removed")


def _pair_up(old: dict[str, Any], new: dict[str, Any]) -> list[Difference]:
    return [{"name": name, "old": old.get(name), "new": new.get(name)} for name in old | new]


def _read_gold(release: Release) -> dict[tuple[str, int, int], _Gold]:
    """Gold is keyed by subject, since a requeue or a later campaign asks the same question under a new item id."""
    titles = {row["id"]: row["title"] for row in rows_of(release, "papers.jsonl")}
    genes = {
        gene["id"]: f"{gene['role']} “{gene['content']}”"
        for row in rows_of(release, "genomes.jsonl")
        for gene in row["genes"]
    }
    gold = {}
    for row in rows_of(release, "diffs.jsonl"):
        sources = " + ".join(titles[source["paper"]] for source in row["sources"])
        labels = {key: row[key] for key in _COMPARED if key in row}
        fields = dict(_describe_field(path, value, genes) for path, value in flatten(labels).items())
        fields |= custom_questions.describe_values(row)
        title = f"{sources} → {titles[row['target']['paper']]}"
        gold["diff", row["step"], 0] = _Gold(row["item"], title, fields | {"Resolution": row["resolution"]})
    for row in rows_of(release, "genome_audits.jsonl"):
        fields = {"Contribution type": row["contribution_type"], "Resolution": row["resolution"]}
        for gene in row["gold_genes"]:
            evidence = [name_evidence(e) + (f" at {e['box']}" if "box" in e else "") for e in gene["evidence"]]
            name = f"{humanize(gene['role'])} “{gene['content']}”"
            fields[name] = "; ".join(filter(None, ["present", gene["constraints"], *evidence]))
        fields |= custom_questions.describe_values(row)
        gold["genome", row["paper"], row.get("series", 0)] = _Gold(row["item"], row["title"], fields)
    return gold


def _describe_field(path: str, value: Any, genes: dict[int, str]) -> tuple[str, str | None]:
    name, *parts = path.split(".")
    label = humanize(name)
    if parts:
        label = f"{humanize(parts[1] if len(parts) > 1 else name.removesuffix('s'))} of {genes.get(int(parts[0]))}"
    if isinstance(value, bool):
        value = "yes" if value else None
    elif isinstance(value, list | int):
        ids = value if isinstance(value, list) else [value]
        value = "; ".join(shorten(genes.get(pk, str(pk)), 200) for pk in ids)
    return label, value or None


def _format_figures(manifest: Data) -> dict[str, str]:
    audit = manifest.get("audit", {})
    counts = {
        "Gold items": manifest["gold"],
        **{humanize(name): manifest["resolutions"][name] for name in ("agreed", "adjudicated", "single")},
        "Excluded": manifest["left_out"]["excluded"],
        "Blind answers": manifest.get("answers"),
        **{f"Audit {name}": audit.get(name) for name in ("errors", "warnings")},
    }
    figures = {name: f"{number:,}" for name, number in counts.items() if number is not None}
    campaigns = {campaign["id"]: campaign["name"] for campaign in manifest["campaigns"]}
    for entry in manifest.get("agreement", []):
        for field, found in sorted(entry["fields"].items()):
            name = f"α for {field.replace('_', ' ')} in {campaigns[entry['campaign']]}"
            figures[name] = card.format_figure(Figure(found["alpha"], found["alpha_ci"]))
    return figures
