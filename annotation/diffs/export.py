"""The files of a release that come from diff campaigns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import attrgetter
from sys import intern
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.kinds import Data
from annotation.models import Item
from genomes.lineages.graph import Dag
from genomes.models import Genome, Lineage, Step
from genomes.vocabulary import DESCENT
from ideagene.db.transactions import batches
from ideagene.files.shelf import Shelf
from ideagene.grouping import group_by, group_by_key

MAX_TRACES = 1_000


@dataclass(frozen=True, slots=True)
class _GoldStep:
    item: int
    dynamics: str
    source: str


class _Edge(NamedTuple):
    """One source of a step, and its target. Each has its position in the lineage and its paper."""

    step: int
    source: int
    source_paper: int
    target: int
    target_paper: int


class DiffExport:
    """Yields the files in order. Writing the diffs collects the ids that lineages and traces need."""

    def __init__(self) -> None:
        self.simulated: set[int] = set()
        # By lineage and step: the steps whose gold is one of the four dynamics of descent.
        self.descent: defaultdict[int, dict[int, _GoldStep]] = defaultdict(dict)

    def files(self, items: Iterable[Item]) -> Iterator[tuple[str, Iterable[Data]]]:
        shelf, traces = Shelf(cached=0), []

        def rows() -> Iterator[Data]:
            for lineage in self.lineages():
                traces.append(shelf.put(list(lineage.traces())))
                yield lineage.row(lineage.lineage.pk in self.simulated)

        yield "diffs.jsonl", self.diffs(items)
        yield "lineages.jsonl", rows()
        yield "traces.jsonl", (row for key in traces for row in shelf.get(key))

    def diffs(self, items: Iterable[Item]) -> Iterator[Data]:
        for some in batches(items):
            ids = {pk for item in some for pk in item.shown["genomes"]}
            papers = dict(Genome.objects.filter(pk__in=ids).values_list("pk", "paper"))
            steps = Step.objects.filter(pk__in=[item.subject for item in some])
            lineages = dict(steps.values_list("pk", "lineage"))
            positions = _positions(steps)
            for item in some:
                assert item.gold is not None
                *sources, target = (
                    {"genome": pk, "paper": papers[pk], "position": positions[item.subject, papers[pk]].pop(0)}
                    for pk in item.shown["genomes"]
                )
                lineage = lineages[item.subject]
                if item.gold["source"] == "simulation":
                    self.simulated.add(lineage)
                # This lookup also lists a lineage that has no step of descent.
                descent = self.descent[lineage]
                if item.gold["dynamics"] in DESCENT:
                    dynamics, source = intern(item.gold["dynamics"]), intern(item.gold["source"])
                    descent[item.subject] = _GoldStep(item.pk, dynamics, source)
                place = {"item": item.pk, "campaign": item.campaign_id, "lineage": lineage, "step": item.subject}
                yield place | {"sources": sources, "target": target} | item.gold

    def lineages(self) -> Iterator["_GoldLineage"]:
        for ids in batches(sorted(self.descent), 100):
            links = Step.objects.filter(lineage__in=ids).order_by("pk", "sources__position")
            ends = ("sources__position", "sources__paper", "target__position", "target__paper")
            edges = group_by_key((row[0], _Edge(*row[1:])) for row in links.values_list("lineage", "pk", *ends))
            for lineage in Lineage._base_manager.filter(pk__in=ids).defer("extra").order_by("pk"):
                yield _GoldLineage(lineage, edges[lineage.pk], self.descent[lineage.pk])


class _GoldLineage:
    def __init__(self, lineage: Lineage, edges: list[_Edge], gold: dict[int, _GoldStep]) -> None:
        self.lineage = lineage
        self.gold = gold
        edges = [edge for edge in edges if edge.step in gold]
        self.steps = group_by(edges, attrgetter("step"))
        # The graph's nodes are positions, which are unique even where a paper appears twice.
        self.paper = {edge.source: edge.source_paper for edge in edges}
        self.paper |= {edge.target: edge.target_paper for edge in edges}
        self.edges = {(edge.source, edge.target): gold[edge.step] for edge in edges}
        graph = Dag()
        for source, target in self.edges:
            graph.join([source], target)
        self.paths = list(islice(graph.paths(), MAX_TRACES + 1))

    def row(self, is_simulated: bool) -> Data:
        lineage = self.lineage
        return {
            "id": lineage.pk,
            "key": lineage.key,
            "title": lineage.title,
            "domain": lineage.domain or None,
            "question": lineage.question or None,
            "is_control": lineage.is_control,
            "papers": [self.paper[position] for position in sorted(self.paper)],
            "steps": [
                {
                    "item": self.gold[step].item,
                    "sources": [edge.source_paper for edge in edges],
                    "target": edges[0].target_paper,
                    "dynamics": self.gold[step].dynamics,
                }
                for step, edges in self.steps.items()
            ],
            "simulated": is_simulated,
            "traces_truncated": len(self.paths) > MAX_TRACES,
        }

    def traces(self) -> Iterator[Data]:
        for path in self.paths[:MAX_TRACES]:
            steps = [self.edges[edge] for edge in pairwise(path)]
            yield {
                "lineage": self.lineage.pk,
                "papers": [self.paper[position] for position in path],
                "items": [step.item for step in steps],
                "dynamics": [step.dynamics for step in steps],
                "simulated": any(step.source == "simulation" for step in steps),
            }


def _positions(steps: QuerySet[Step]) -> dict[tuple[int, int], list[int]]:
    """By step and paper: where the paper stands in the lineage, which may hold it more than once."""
    sources = sorted(steps.values_list("pk", "sources__paper", "sources__position"))
    targets = steps.values_list("pk", "target__paper", "target__position")
    return group_by_key(((step, paper), position) for step, paper, position in [*sources, *targets])
