"""The files of the train, dev and test splits, and what the card says of them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import TypedDict

from annotation.campaigns.gold import gold_campaigns
from annotation.diffs.answers import ALL_ROLES
from annotation.kinds import Data
from annotation.models import Case
from annotation.releases import card, schemas
from annotation.releases.custom_questions import add_flat_values
from annotation.releases.draft import Draft
from annotation.releases.paper_splits import OTHER_SPLITS_FILE, PAPER_SPLITS_FILE
from annotation.releases.records import ends_of
from annotation.releases.shares import SPLITS
from ideagene.files.shelf import Shelf
from ideagene.text import count_of

MOST_MOVES_ON_CARD = 100
_NO_EVIDENCE = dict.fromkeys(["start", "end", "quote", "label"])


class Move(TypedDict):
    paper: int
    split: str
    # Another split that the paper has been in, and the last release in which it was.
    was: str
    release: int


def write_splits(draft: Draft) -> None:
    split_of = {row["id"]: draft.splits.split_of[row["id"]] for row in draft.rows("papers.jsonl")}
    others = _other_papers(draft) - split_of.keys()
    draft.write_rows(PAPER_SPLITS_FILE, _split_rows(draft, set(split_of)))
    if others:
        draft.write_rows(OTHER_SPLITS_FILE, _split_rows(draft, others))
    papers = Counter(split_of.values())
    sizes = {split: {"papers": papers[split], "diffs": 0, "genomes": 0} for split in SPLITS}
    tables = {
        "diffs": add_flat_values(draft, flat_diffs(draft), "diffs.jsonl", "item"),
        "genomes": add_flat_values(draft, flat_genomes(draft), "genome_audits.jsonl", "genome"),
    }
    for name, records in tables.items():
        paths = {split: f"splits/{name}-{split}.jsonl" for split in SPLITS}
        placed = ((paths[split], record) for record in records if (split := split_for(split_of, record)))
        draft.write_rows_apart(list(paths.values()), placed)
        files = {split: path for split, path in paths.items() if path in draft.files}
        for split, path in files.items():
            sizes[split][name] = draft.files[path]["lines"]
        if files:
            draft.configurations[name] = schemas.for_release(draft, schemas.flat_schema(draft, name)), files
    unsplit = draft.files["diffs.jsonl"]["lines"] - sum(size["diffs"] for size in sizes.values())
    draft.manifest |= {"splits": sizes, "unsplit_controls": unsplit}
    draft.contents["splits/"] = "diffs and genomes by split, in a shape that loads as a table, and each paper's split"
    draft.card["Splits"] = _describe_splits(draft, sizes, unsplit)
    if moves := _list_moves(draft, {*split_of, *others}):
        draft.manifest["moved"] = moves
        draft.card["Splits"] += f"\n\n{_describe_moves(draft, moves)}"


def split_for(split_of: Mapping[int, str], row: Data) -> str | None:
    """The split of a diff or a genome, or None for a control pair whose papers lie in different splits."""
    splits = {split_of[end["paper"]] for end in (ends_of(row) if "target" in row else [row])}
    return splits.pop() if len(splits) == 1 else None


def _split_rows(draft: Draft, papers: set[int]) -> Iterator[Data]:
    return ({"paper": pk, "split": draft.splits.split_of[pk], "simulated": draft.is_simulated} for pk in sorted(papers))


def _other_papers(draft: Draft) -> set[int]:
    """The papers that answers, cases and other apps' sections rest on. Later releases have to know of them too."""
    cases = Case.objects.filter(item__campaign__project=draft.project).values_list("item__topic", flat=True)
    answered = (draft.answered_in(each).values_list("topic", flat=True) for each in gold_campaigns(draft.project))
    topics = chain(draft.splits.topics, cases, *(each.iterator() for each in answered))
    return {pk for topic in topics if draft.holds(topic) for pk in draft.splits.papers_behind(topic)}


def _list_moves(draft: Draft, papers: set[int]) -> list[Move]:
    """Moves since any release, and not only the last: a reader may hold any, and releasing again must say the same."""
    return [
        Move(paper=pk, split=draft.splits.split_of[pk], was=was, release=number)
        for pk in sorted(papers)
        for was, number in draft.splits.earlier.get(pk, {}).items()
        if was != draft.splits.split_of[pk]
    ]


def _describe_moves(draft: Draft, moves: list[Move]) -> str:
    titles = {row["id"]: row["title"] for row in draft.rows("papers.jsonl", "other_papers.jsonl")}
    rows = (
        [titles.get(move["paper"], f"Paper {move['paper']}"), move["split"], move["was"], move["release"]]
        for move in moves[:MOST_MOVES_ON_CARD]
    )
    return "\n\n".join(
        [
            f"**Moved: {count_of(len({move['paper'] for move in moves}), 'paper')}.** Do not compare scores across "
            "a move, or test on what an earlier release gave for training. The manifest's `moved` lists them all.",
            card.format_table(["Paper", "Is in", "Was in", "In release"], rows),
        ]
    )


def _describe_splits(draft: Draft, sizes: Mapping[str, Mapping[str, int]], unsplit: int) -> str:
    if draft.part != "whole":
        sizes = {name: size for name, size in sizes.items() if (name == "test") == (draft.part == "private")}
    rows = [[name, *size.values()] for name, size in sizes.items()]
    kept = (
        "The splits were dealt afresh, whatever earlier releases said."
        if draft.options.new_splits
        else "A paper keeps the split of its last release, and only new papers follow the aim. Where a step or a merge "
        "joins two splits, the papers go to train, or from test to dev, and never to test."
    )
    parts = [
        f"The aim was {draft.options.split} percent of the gold, with seed {draft.options.seed}. Lineages are kept "
        f"whole, and so are lineages that share a paper, so no paper is in two splits. {kept}",
        card.format_table(["Split", "Papers", "Diffs", "Genomes"], rows),
    ]
    if empty := [name for name, size in sizes.items() if draft.options.shares[name] and not size["papers"]]:
        parts.append(f"There were too few separate groups of new papers to fill {card.join_words(empty)}.")
    if unsplit:
        parts.append(f"In no split, because their papers lie in different ones: {count_of(unsplit, 'control pair')}.")
    return "\n\n".join(parts)


def flat_genomes(draft: Draft) -> Iterator[Data]:
    """The genomes as self-contained rows, all with the same keys."""
    years = {row["id"]: row["year"] for row in draft.rows("papers.jsonl")}
    blank = _NO_EVIDENCE | dict.fromkeys(schemas.BOX if draft.has_boxes else [])
    for row in draft.rows("genomes.jsonl"):
        genes = [gene | {"evidence": [blank | piece for piece in gene["evidence"]]} for gene in row["genes"]]
        kept = {key: row[key] for key in ("paper", "title", "contribution_type", "source", "is_gold", "simulated")}
        yield {"genome": row["id"], "year": years[row["paper"]], **kept, "genes": genes}


def flat_diffs(draft: Draft) -> Iterator[Data]:
    """The diffs as self-contained rows. Table tools make a column of every key, so no key is a gene's id."""
    lineages = draft.by_id("lineages.jsonl", ["domain", "is_control"])
    shelf, sides = Shelf(), {}
    for row in flat_genomes(draft):
        genes = [{key: gene[key] for key in ("id", "role", "content")} for gene in row["genes"]]
        sides[row["genome"]] = shelf.put(
            {key: row[key] for key in ("genome", "paper", "title", "year")} | {"genes": genes}
        )
    for row in draft.rows("diffs.jsonl"):
        yield {
            **flat_labels(row),
            **lineages[row["lineage"]],
            "sources": [shelf.get(sides[source["genome"]]) for source in row["sources"]],
            "target": shelf.get(sides[row["target"]["genome"]]),
            "driver_gene": row.get("driver_gene"),
            "fate_roles": row.get("fate_roles", list(ALL_ROLES)),
            "fates": flat_fates(row),
            "origins": flat_origins(row),
        }


def flat_labels(diff: Data) -> Data:
    """What a row of `diffs.jsonl` says of the step as a whole."""
    kept = ("item", "campaign", "lineage", "resolution", "dynamics", "driver", "ecology", "rationale")
    marks = {"unresolved": sorted(diff["unresolved"]), "simulated": diff["source"] == "simulation"}
    return {key: diff[key] for key in kept} | marks


def flat_fates(diff: Data) -> list[Data]:
    return [
        {
            "gene": int(gene),
            "fate": fate.get("fate"),
            "targets": fate.get("targets"),
            "addressed_by": fate.get("addressed_by", []),
            "unlisted": fate.get("unlisted", False),
            "quote": fate.get("quote", ""),
        }
        for gene, fate in _sort_by_gene(diff["fates"])
    ]


def flat_origins(diff: Data) -> list[Data]:
    return [
        {"gene": int(gene), "origin": origin, "donor": (diff.get("donors") or {}).get(gene)}
        for gene, origin in _sort_by_gene(diff["origins"])
    ]


def _sort_by_gene(values: Data) -> list[tuple[str, Data]]:
    return sorted(values.items(), key=lambda entry: int(entry[0]))
