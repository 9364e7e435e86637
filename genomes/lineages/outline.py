"""Reading a lineage's papers and steps. Nothing here reads a label or a gene, so nothing needs blinding."""

from collections.abc import Container, Iterator, Sequence
from typing import Any, TypedDict

from django.db.models import QuerySet
from django.dispatch import Signal

from genomes.lineages.graph import Dag, parents_first
from genomes.models import Lineage, Node, Step
from ideagene.errors import Outdated, Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Project
from ideagene.text import name_key


def is_against_time(source_year: int | None, target_year: int | None) -> bool:
    return bool(source_year and target_year and source_year > target_year)


class Outline:
    """A lineage's nodes and steps, read once."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        unread = "extra", "paper__search_key", "paper__removed_details", "paper__open_copy"
        self.nodes = list(lineage.nodes.select_related("paper").defer(*unread).order_by("position", "pk"))
        self._nodes = {node.pk: node for node in self.nodes}
        links = Step.sources.through.objects.filter(step__lineage=lineage).order_by("node__position", "node")
        self._sources = group_by_key(links.values_list("step", "node"))
        # A page reads without the lock, so a step may have arrived after its papers or its sources were read.
        self.steps = [
            step
            for step in Step.objects.filter(lineage=lineage).order_by("pk")
            if step.pk in self._sources and self._nodes.keys() >= {step.target_id, *self._sources[step.pk]}
        ]

    def node(self, node_id: int) -> Node:
        if node_id not in self._nodes:
            raise Outdated("That paper is not in the lineage. Someone may have removed it.")
        return self._nodes[node_id]

    def node_of(self, paper_id: int | None) -> Node | None:
        return next((node for node in self.nodes if node.paper_id == paper_id), None)

    def sources(self, step: Step) -> list[Node]:
        return [self._nodes[source] for source in self._sources[step.pk]]

    def steps_into(self, node: Node) -> list[Step]:
        return [step for step in self.steps if step.target_id == node.pk]

    def edges(self) -> Iterator[tuple[Node, Node]]:
        return ((source, self._nodes[step.target_id]) for step in self.steps for source in self.sources(step))

    def name(self, step: Step) -> str:
        return f"{' + '.join(f'“{node.paper}”' for node in self.sources(step))} → “{self.node(step.target_id).paper}”"

    def path(self, start: Node, end: Node) -> list[Node]:
        """A shortest path along the steps, or an empty list."""
        graph = Dag()
        for source, target in self.edges():
            graph.join([source.pk], target.pk)
        return [self._nodes[each] for each in graph.path(start.pk, end.pk)]

    def parents_first(self, wished: Sequence[Node]) -> list[Node]:
        """The nodes in the wished order, except that each child comes after its parents."""
        edges = ((source.pk, target.pk) for source, target in self.edges())
        return [self._nodes[pk] for pk in parents_first([node.pk for node in wished], edges)]

    def warnings(self, targets: Container[Node] | None = None) -> list[str]:
        return [
            f"The link from “{source.paper}” ({source.paper.year}) to “{target.paper}” ({target.paper.year}) runs "
            "against time. A preprint may explain that; if not, it points the wrong way."
            for source, target in self.edges()
            if is_against_time(source.paper.year, target.paper.year) and (targets is None or target in targets)
        ]


# Sent with `steps`, a queryset. Each receiver returns the ids of those that a campaign asks about.
held_steps_wanted = Signal()


def held_steps(lineage: Lineage) -> set[int]:
    """The ids of the steps that a campaign asks about. Changing one is previewed first."""
    replies: list[tuple[Any, Any]] = held_steps_wanted.send(Lineage, steps=lineage.steps.all())
    return {step for _, held in replies for step in held}


class LineageSummary(TypedDict):
    id: int
    key: str
    title: str
    domain: str


class NodeData(TypedDict):
    id: int
    paper: int
    title: str
    year: int | None


class StepData(TypedDict):
    id: int
    sources: list[int]
    target: int
    is_held: bool


class LineageData(LineageSummary):
    question: str
    nodes: list[NodeData]
    steps: list[StepData]
    warnings: list[str]


def list_lineages(project: Project) -> QuerySet[Lineage, LineageSummary]:
    return project.lineages.order_by("pk").values("id", "key", "title", "domain")


def lineage_data(lineage: Lineage) -> LineageData:
    outline, held = Outline(lineage), held_steps(lineage)
    return {
        "id": lineage.pk,
        "key": lineage.key,
        "title": lineage.title,
        "domain": lineage.domain,
        "question": lineage.question,
        "nodes": [
            {"id": node.pk, "paper": node.paper_id, "title": node.paper.title, "year": node.paper.year}
            for node in outline.nodes
        ],
        "steps": [
            {
                "id": step.pk,
                "sources": [source.pk for source in outline.sources(step)],
                "target": step.target_id,
                "is_held": step.pk in held,
            }
            for step in outline.steps
        ],
        "warnings": outline.warnings(),
    }


def get_lineage(project: Project, name: str) -> Lineage:
    """Find a lineage by its key or its title."""
    lineages = list(project.lineages.defer("extra").order_by("pk"))
    by_key = [each for each in lineages if each.key == name]
    found = by_key or [each for each in lineages if name_key(each.title) == name_key(name)]
    if len(found) > 1:
        raise Refusal(f"Several lineages are named {name!r}. Use one of: {', '.join(each.key for each in found)}.")
    if not found:
        raise Refusal(f"{project} has no lineage {name!r}. `ideagene lineage {project.slug} list` names them.")
    return found[0]
