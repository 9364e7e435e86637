"""A lineage's papers and steps, read once. It holds no label and no gene."""

from collections.abc import Iterator, Sequence

from genomes.graphs import Dag
from genomes.models import Lineage, Node, Step
from ideagene.errors import Outdated


def is_against_time(source_year: int | None, target_year: int | None) -> bool:
    return bool(source_year and target_year and source_year > target_year)


class Outline:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.nodes = list(lineage.nodes.select_related("paper").defer("extra").order_by("position", "pk"))
        self._nodes = {node.pk: node for node in self.nodes}
        # A page reads without the lock, so a step may have arrived with a paper that came after the first query.
        self.steps = [
            step
            for step in lineage.steps.prefetch_related("sources").order_by("pk")
            if self._nodes.keys() >= {step.target_id, *(source.pk for source in step.sources.all())}
        ]

    def node(self, node_id: int) -> Node:
        if node_id not in self._nodes:
            raise Outdated("That paper is not in the lineage. Someone may have removed it.")
        return self._nodes[node_id]

    def node_of(self, paper_id: int | None) -> Node | None:
        return next((node for node in self.nodes if node.paper_id == paper_id), None)

    def sources(self, step: Step) -> list[Node]:
        return [self._nodes[source.pk] for source in step.sources.all()]

    def steps_into(self, node: Node) -> list[Step]:
        return [step for step in self.steps if step.target_id == node.pk]

    def edges(self) -> Iterator[tuple[Node, Node]]:
        return ((source, self._nodes[step.target_id]) for step in self.steps for source in self.sources(step))

    def name(self, step: Step) -> str:
        return f"{' + '.join(f'“{node.paper}”' for node in self.sources(step))} → “{self.node(step.target_id).paper}”"

    def path(self, start: Node, end: Node) -> list[Node]:
        """A shortest way along the steps, or nothing."""
        graph = self._graph({node.pk: node.pk for node in self.nodes})
        return [self._nodes[each] for each in graph.path(start.pk, end.pk)]

    def parents_first(self, wished: Sequence[Node]) -> list[Node]:
        """The wished order, with each child held back until its parents have come."""
        graph = self._graph({node.pk: place for place, node in enumerate(wished)})
        return [wished[place] for place in graph.ordered(range(len(wished)))]

    def _graph(self, numbers: dict[int, int]) -> Dag:
        graph = Dag()
        for source, target in self.edges():
            graph.join([numbers[source.pk]], numbers[target.pk])
        return graph

    def warnings(self) -> list[str]:
        return [
            f"The link from “{source.paper}” ({source.paper.year}) to “{target.paper}” ({target.paper.year}) runs "
            "against time. A preprint may explain that; if not, it points the wrong way."
            for source, target in self.edges()
            if is_against_time(source.paper.year, target.paper.year)
        ]
