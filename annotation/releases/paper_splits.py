"""Which split each paper is in. A released paper keeps its split, and papers that gold joins share one."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from annotation.campaigns.gold import current_gold
from annotation.kinds import Data
from annotation.models import Case, Item, Release
from annotation.models.releases import rows_of
from annotation.releases.shares import SPLITS
from genomes.extraction.prompt_versions import number_in
from genomes.extraction.runs import KINDS as DRAFT_KINDS
from genomes.models import Genome, Node, Step
from genomes.models.prompts import Example
from genomes.papers.topics import merged_ids, papers_in
from ideagene.db.transactions import batches
from ideagene.grouping import connected_groups, group_by_key
from ideagene.models import Project
from ideagene.registry import Registry
from ideagene.text import words_key

PAPER_SPLITS_FILE = "splits/papers.jsonl"
OTHER_SPLITS_FILE = "splits/other_papers.jsonl"
_IDENTIFIERS = ("title", "doi", "arxiv_id")

# The papers that a higher app's topics rest on, such as an exam item's. None stands for papers that are not known.
TOPIC_PAPERS: Registry[Callable[[Project], Mapping[str, Collection[int] | None]]] = Registry()
# The papers that a higher app has promised to a split, as (paper, split). A release's word goes before these.
RESERVED_PAPERS: Registry[Callable[[Project], Iterable[tuple[int, str]]]] = Registry()


@dataclass(frozen=True)
class PaperSplits:
    """Each paper's split, and so that of all that rests on papers."""

    split_of: Mapping[int, str] = field(default_factory=dict)
    # By paper: each split that it has had in a release, with the number of the last such release.
    earlier: Mapping[int, Mapping[str, int]] = field(default_factory=dict)
    # The papers behind the higher apps' topics, or None where they are not known.
    topics: Mapping[str, Collection[int] | None] = field(default_factory=dict)
    merged: Mapping[int, int] = field(default_factory=dict)

    def papers_behind(self, topic: str) -> set[int]:
        named = {self.merged.get(pk, pk) for pk in self.topics.get(topic) or papers_in(topic)}
        return {pk for pk in named if pk in self.split_of}

    def splits_behind(self, topic: str) -> set[str]:
        return {self.split_of[pk] for pk in self.papers_behind(topic)}

    def may_tell_test(self, topic: str) -> bool:
        return self.topics.get(topic, ()) is None or "test" in self.splits_behind(topic)


def assign_splits(
    project: Project, gold: QuerySet[Item], *, shares: Mapping[str, int], seed: int, afresh: bool = False
) -> PaperSplits:
    """Give a split to every paper that has a genome or a place in a lineage, also if it has no gold yet."""
    history = _read_history(project)
    ties, weights, with_gold = _read_gold(gold)
    split_of, groups, lineages, barred = _inherit_splits(project, history, ties, afresh=afresh)
    with_genome = project.papers.filter(Exists(Genome.objects.filter(paper=OuterRef("pk"))))
    in_use = with_gold.union(with_genome.values_list("pk", flat=True), *lineages)
    joined = list(connected_groups([*groups, *lineages]))
    # The casebook leaves out test papers, so a pilot's case keeps a group from test as long as that costs no gold.
    cases = Case.objects.filter(item__campaign__project=project, is_removed=False).values_list("item__topic", flat=True)
    taught = {pk for topic in cases for pk in papers_in(topic)}
    # Groups without a diff are dealt separately, so that they cannot fill a split and leave it no diffs.
    for counted in (weights, Counter(with_gold), Counter(in_use)):
        placed = Counter({split: sum(n for pk, n in counted.items() if split_of.get(pk) == split) for split in SPLITS})
        new = _unplaced(joined, counted, split_of)
        if counted is weights and len(new) < sum(not placed[split] for split in SPLITS if shares[split]):
            # A split would stay empty, which is worse than a join that may never come.
            new = _unplaced(groups, counted, split_of)
        sizes = {first: sum(counted[pk] for pk in group) for first, group in new.items()}
        public = {first for first, group in new.items() if group & barred or (group & taught and not group & with_gold)}
        for first, split in deal_groups(sizes, shares, seed, placed, public).items():
            split_of |= dict.fromkeys(new[first], split)
        _spread(split_of, groups, lineages, barred)

    topics = {topic: ids for find in TOPIC_PAPERS for topic, ids in find(project).items()}
    return PaperSplits(split_of, history.earlier, topics, history.merged)


def _inherit_splits(
    project: Project, history: "History", ties: Mapping[Hashable, set[int]], *, afresh: bool = False
) -> tuple[dict[int, str], list[set[int]], list[set[int]], set[int]]:
    """The splits that follow from earlier ones. Also the tied groups, the lineages, and the papers barred from test."""
    known = _reserved_splits(project, history.merged) | ({} if afresh else history.latest_splits())
    barred = set() if afresh else set().union(*history.unsplit.values())
    barred.update(*example_papers(project, _examples_in_use(project)))

    # Two records of one paper may not have been merged.
    twins = (some for some in history.by_identity.values() if len(some) > 1)
    groups = list(connected_groups([*ties.values(), *twins, *zip(history.papers)]))
    split_of: dict[int, str] = {}
    for group in groups:
        if splits := {known[pk] for pk in group if pk in known}:
            split_of |= _inherit(group, splits, barred)

    # A lineage's papers without gold go with the rest of it, or their gold would join two splits later.
    nodes = Node.objects.filter(lineage__in=project.lineages.values("pk")).values_list("lineage", "paper")
    lineages = [set(some) for some in group_by_key(nodes).values()]
    _spread(split_of, groups, lineages, barred)
    return split_of, groups, lineages, barred


def _read_history(project: Project) -> "History":
    history = History(project)
    for release in project.releases.order_by("number"):
        history.read(release)
    return history


def _reserved_splits(project: Project, merged: Mapping[int, int]) -> dict[int, str]:
    promised = group_by_key((merged.get(pk, pk), split) for find in RESERVED_PAPERS for pk, split in find(project))
    return {pk: _most_open(splits) for pk, splits in promised.items()}


def promised_to_test(project: Project) -> set[int]:
    """The papers that were last released as test papers or are reserved as such, and the other records of them."""
    return _promised_to_test(project)[0]


def _promised_to_test(project: Project) -> tuple[set[int], "History | None"]:
    """The history comes with them, if it had to be read."""
    reserved = _reserved_splits(project, merged_ids(project.pk))
    if not (reserved or project.releases.exists()):
        return set(), None
    history = _read_history(project)
    # A paper that two were merged into counts if either did.
    released = {pk for split, present in history.latest.values() if split == "test" for pk in present}
    unreleased = (reserved.keys() - history.latest_splits().keys()) & history.papers.keys()
    in_test = released | {pk for pk in unreleased if reserved[pk] == "test"}
    twins = (history.by_identity[key] for pk in in_test for key in _identities(history.papers[pk]))
    return in_test.union(*twins), history


def bound_for_test(project: Project) -> set[int]:
    """The papers that are in the test split, and those that a release would put there for their ties to them."""
    promised, history = _promised_to_test(project)
    if not (promised and history):
        return promised
    ties, _, _ = _read_gold(current_gold(project, include_single=True))
    split_of, *_ = _inherit_splits(project, history, ties)
    return promised | {pk for pk, split in split_of.items() if split == "test"}


def private_papers(project: Project) -> set[int]:
    """The papers whose labels must not be published. It refuses if an archive that would name them is missing.

    Once a release has kept its test split private, that is the whole split. Otherwise the releases have made their
    test labels public, and only the papers that an exam has reserved since are left.
    """
    if [release for release in project.releases.all() if release.private_part]:
        return bound_for_test(project)
    public = _read_history(project).public.keys()
    return bound_for_test(project) - public if promised_to_test(project) - public else set()


def _examples_in_use(project: Project) -> list[Example]:
    """Those that a model may have been shown, which no new deal undoes, and those that the next run would show it."""
    asked = project.model_runs.exclude(calls=0, held_tokens=0, released_tokens=0)
    runs = asked.values_list("task", "draft_comparisons__kind", "prompts")
    sent = {(compared or DRAFT_KINDS.get(task), number_in(prompts)) for task, compared, prompts in runs.distinct()}
    versions = [each for each in project.prompt_versions.all() if each.is_default or (each.kind, each.number) in sent]
    return [example for version in versions for example in version.examples]


def example_papers(project: Project, examples: Sequence[Example]) -> list[set[int]]:
    """The papers of each example of a prompt version, wherever merges and their undoing have taken them."""
    if not examples:
        return []
    merged, ids = merged_ids(project.pk), {pk for example in examples for pk in example["genomes"]}
    now = dict(row for some in batches(ids) for row in Genome.objects.filter(pk__in=some).values_list("pk", "paper"))
    return [
        {merged.get(pk, pk) for pk in example["papers"]} | {now[pk] for pk in example["genomes"] if pk in now}
        for example in examples
    ]


def _unplaced(groups: list[set[int]], counted: Counter[int], split_of: Mapping[int, str]) -> dict[int, set[int]]:
    """The groups that have something to count and no split, by their first paper."""
    return {min(group): group for group in groups if min(group) not in split_of and any(pk in counted for pk in group)}


def _most_open(splits: Iterable[str]) -> str:
    """Where two splits meet, train goes before dev and dev before test, so nothing that was trained on is tested."""
    return min(splits, key=SPLITS.index)


def _inherit(group: set[int], splits: Iterable[str], barred: set[int]) -> dict[int, str]:
    """Give a group the most open of the splits that it meets, but train for test if it has a paper in `barred`."""
    split = _most_open(splits)
    return dict.fromkeys(group, "train" if split == "test" and group & barred else split)


def _identities(paper: Data) -> list[tuple[str, str]]:
    return [(key, words) for key in _IDENTIFIERS if paper[key] and (words := words_key(paper[key]))]


def _read_gold(gold: QuerySet[Item]) -> tuple[defaultdict[Hashable, set[int]], Counter[int], set[int]]:
    """The papers that each lineage's gold joins, the number of diffs that end in each paper, and all with gold."""
    ties: defaultdict[Hashable, set[int]] = defaultdict(set)
    weights: Counter[int] = Counter()
    # Control pairs join unrelated lineages by design, and would leave nothing to split.
    steps = Step.objects.filter(pk__in=gold.filter(campaign__kind="diff").values("subject"), lineage__is_control=False)
    for lineage, topic in steps.values_list("lineage", "topic").iterator():
        ties["lineage", lineage].update(ends := papers_in(topic))
        weights[ends[-1]] += 1
    return ties, weights, {pk for topic in gold.values_list("topic", flat=True).iterator() for pk in papers_in(topic)}


def _spread(split_of: dict[int, str], groups: list[set[int]], lineages: list[set[int]], barred: set[int]) -> None:
    """Give each group that has no split that of the nearest lineages that have one."""
    by_first = {min(group): group for group in groups}
    first_of = {pk: first for first, group in by_first.items() for pk in group}
    while True:
        offers: defaultdict[int, set[str]] = defaultdict(set)
        for lineage in lineages:
            if splits := {split_of[pk] for pk in lineage if pk in split_of}:
                for pk in (pk for pk in lineage if pk not in split_of):
                    offers[first_of[pk]] |= splits
        if not offers:
            return
        for first, splits in offers.items():
            split_of |= _inherit(by_first[first], splits, barred)


class History:
    """What the releases said of the papers, under the ids that those have now."""

    def __init__(self, project: Project) -> None:
        self.papers = {row["id"]: dict(row) for row in project.papers.values("id", *_IDENTIFIERS)}
        self.merged = merged_ids(project.pk)
        # By the id that a release used: the paper's last split, and the papers that it has become.
        self.latest: dict[int, tuple[str, set[int]]] = {}
        self.earlier: defaultdict[int, dict[str, int]] = defaultdict(dict)
        # By the id that a release used: what became of each paper that was public and has had no split.
        self.unsplit: dict[int, set[int]] = {}
        # The papers about which a public file holds anything, each with the releases that do.
        self.public: defaultdict[int, set[int]] = defaultdict(set)

    @cached_property
    def by_identity(self) -> Mapping[tuple[str, str], list[int]]:
        return group_by_key((key, pk) for pk, paper in self.papers.items() for key in _identities(paper))

    def read(self, release: Release) -> None:
        if release.manifest.get("options", {}).get("new_splits"):
            self.latest.clear()
            self.unsplit.clear()
        for part in release.stored_parts():
            splits = {row["paper"]: row["split"] for row in rows_of(part, PAPER_SPLITS_FILE, OTHER_SPLITS_FILE)}
            rows = rows_of(part, "papers.jsonl", "other_papers.jsonl")
            listed = {row["id"]: {} if self._is_present(row["id"]) else row for row in rows}
            for old, present in self.follow(part, {*splits, *listed}, listed).items():
                for pk in present if part is release else ():
                    self.public[pk].add(release.number)
                if old in splits:
                    self.latest[old] = splits[old], present
                    self.unsplit.pop(old, None)
                    for pk in present:
                        self.earlier[pk][splits[old]] = release.number
                elif part is release and old not in self.latest:
                    self.unsplit[old] = present

    def _is_present(self, old: int) -> bool:
        return self.merged.get(old, old) in self.papers

    def follow(self, release: Release, ids: set[int], listed: Mapping[int, Data]) -> dict[int, set[int]]:
        """`listed` has the release's papers, with the rows of those that the project no longer has."""
        found = {old: {self.merged.get(old, old)} if self._is_present(old) else set() for old in ids}
        if lost := {old for old in listed if not found[old]}:
            # Release 0.1.0 kept no record of a merge's ids, but the genomes moved to the paper that stayed.
            rows = rows_of(release, "genomes.jsonl", "other_genomes.jsonl")
            genomes = {row["id"]: row["paper"] for row in rows if row["paper"] in lost}
            for some in batches(genomes):
                for genome, paper in Genome._base_manager.filter(pk__in=some).values_list("pk", "paper"):
                    found[genomes[genome]].add(paper)
            # A paper that was deleted and imported again has a new id.
            for old in lost:
                found[old].update(pk for key in _identities(listed[old]) for pk in self.by_identity[key])
        return found

    def latest_splits(self) -> dict[int, str]:
        splits = group_by_key((pk, split) for split, present in self.latest.values() for pk in present)
        return {pk: _most_open(some) for pk, some in splits.items()}


def deal_groups(
    sizes: Mapping[int, int],
    shares: Mapping[str, int],
    seed: int,
    placed: Counter[str] | None = None,
    public: Collection[int] = (),
) -> dict[int, str]:
    """In a seeded order, give each group to the split that lacks most. No split stays empty while groups are left.

    `placed` is what the splits hold already. The groups in `public` do not go to test.
    """
    held = placed or Counter()
    total = sum(sizes.values()) + held.total()
    aims = {split: shares[split] * total for split in ("train", "test", "dev") if shares[split]}
    lacking = {split: aim - 100 * held[split] for split, aim in aims.items()}  # The shares are percentages.

    def turn(group: int) -> tuple[bool, int, bytes]:
        # Groups that have less choice, or would overflow a small split, go first, so that the rest can even things out.
        overflows = 100 * sizes[group] > min(aims.values())
        order = hashlib.sha256(f"{seed}:{group}".encode()).digest()
        return group not in public, -sizes[group] if overflows else 0, order

    dealt, empty, left = {}, [split for split in lacking if not held[split]], len(sizes)
    for group in sorted(sizes, key=turn):
        allowed = [split for split in lacking if split != "test" or group not in public]
        urgent = [split for split in empty if split in allowed] if left <= len(empty) else []
        split = dealt[group] = max(urgent or allowed, key=lacking.__getitem__, default="train")
        if split in lacking:
            lacking[split] -= 100 * sizes[group]
        empty, left = [each for each in empty if each != split], left - 1
    return dealt
