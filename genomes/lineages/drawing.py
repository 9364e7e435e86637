"""The drawing of a lineage. Time runs downward, with a row for each paper and a lane for each edge that passes it."""

import textwrap
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from django.core.paginator import Page, Paginator
from django.utils.translation import gettext

from genomes import blinding
from genomes.models import Diff, Lineage, Node, Paper, Step
from ideagene.grouping import group_by_key
from ideagene.language import translated
from ideagene.models import Member

LEFT = 62
LANE = 24
BEND = 26
LINE = 18
LABEL = 26
GAP = 14
TEXT_WIDTH = 440
LINE_CHARACTERS = 54
# A longer lineage is drawn in parts.
PAPERS_A_PART = 80


@dataclass
class Dot:
    node: Node
    lines: list[str]
    y: int
    x: int = 0
    starts_year: bool = False

    @property
    def height(self) -> int:
        return LINE * len(self.lines)


@dataclass
class Edge:
    step: Step
    # None when the step has no label, or none that the viewer may see.
    diff: Diff | None
    is_blind: bool
    label_y: int
    sources: Sequence[Node]
    path: str = ""

    @property
    def code(self) -> str:
        return self.diff.dynamics if self.diff and self.diff.dynamics else "none"

    @property
    def name(self) -> str:
        if self.diff and self.diff.dynamics:
            return translated(self.diff.get_dynamics_display())
        return gettext("Hidden from you") if self.is_blind else gettext("No dynamics")


@dataclass
class Drawing:
    dots: list[Dot] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    text_x: int = 0
    text_width: int = TEXT_WIDTH
    height: int = 0

    @property
    def width(self) -> int:
        return self.text_x + self.text_width

    @property
    def has_blind_steps(self) -> bool:
        return any(edge.is_blind for edge in self.edges)


@dataclass(frozen=True)
class Offspring:
    """Something that is no paper of the lineage, such as a proposal. It comes last; its node and step have id 0."""

    title: str
    parent_papers: Collection[int]


def draw_for(
    member: Member, lineage: Lineage, offspring: Offspring | None = None, *, part: Collection[int] | None = None
) -> Drawing:
    """Draw the lineage, or the nodes with the ids in `part`, with the labels that the member may see."""
    nodes = lineage.nodes.all() if part is None else lineage.nodes.filter(pk__in=part)
    drawn = {"lineage": lineage} if part is None else {"target__in": part}
    visible = set(blinding.visible_steps(member).filter(**drawn).values_list("pk", flat=True))
    first_diffs = {diff.step_id: diff for diff in reversed(blinding.show_diffs(member, **drawn))}
    steps = Step.objects.filter(**drawn).select_related("target__paper").prefetch_related("sources__paper")
    return draw(list(nodes.select_related("paper")), list(steps.order_by("pk")), first_diffs, visible, offspring)


def part_with(node_ids: list[int], node_id: int | None, number: object = None) -> Page:
    """The part of a lineage's nodes that has this number, or else this node."""
    place = node_ids.index(node_id) if node_id in node_ids else 0
    return Paginator(node_ids, PAPERS_A_PART).get_page(str(number or place // PAPERS_A_PART + 1))


def draw(
    nodes: Sequence[Node],
    steps: Sequence[Step],
    diffs: dict[int, Diff],
    in_sight: set[int],
    offspring: Offspring | None = None,
    sources_of: Callable[[Step], list[Node]] = lambda step: list(step.sources.all()),
) -> Drawing:
    """`diffs` is keyed by step id, and `in_sight` has the ids of the steps whose labels the viewer may see."""
    drawing = Drawing(height=GAP)
    arriving = group_by_key((step.target_id, (step, sources_of(step))) for step in steps)
    if offspring:
        if parents := [node for node in nodes if node.paper_id in offspring.parent_papers]:
            arriving[0].append((Step(pk=0, target_id=0), parents))
        nodes, in_sight = [*nodes, Node(pk=0, paper=Paper(title=offspring.title))], in_sight | {0}
    for node in nodes:
        for step, sources in arriving[node.pk]:
            drawing.edges.append(Edge(step, diffs.get(step.pk), step.pk not in in_sight, drawing.height, sources))
            drawing.height += LABEL
        lines = textwrap.wrap(node.paper.title, LINE_CHARACTERS, max_lines=3, placeholder=" …")
        starts_year = not drawing.dots or drawing.dots[-1].node.paper.year != node.paper.year
        drawing.dots.append(Dot(node, lines, y=drawing.height + LINE // 2, starts_year=starts_year))
        drawing.height += drawing.dots[-1].height + GAP
    drawing.text_x = LEFT + LANE * _assign_lanes(drawing)
    return drawing


def _assign_lanes(drawing: Drawing) -> int:
    """Give dots and edges their lanes so that no edge runs through a dot. Return how many lanes that took."""
    leaving = group_by_key((source.pk, edge) for edge in drawing.edges for source in edge.sources)
    # An edge from an earlier part comes in from above.
    drawn = {dot.node.pk for dot in drawing.dots}
    entering = [(source, edge) for edge in drawing.edges for source in edge.sources if source.pk not in drawn]
    open_lanes = {
        lane: (Dot(source, [], y=0, x=LEFT + LANE * lane), edge) for lane, (source, edge) in enumerate(entering)
    }
    widest = 0

    def free_lane() -> int:
        return next(lane for lane in count() if lane not in open_lanes)

    for dot in drawing.dots:
        ending = [lane for lane, (_, edge) in open_lanes.items() if edge.step.target_id == dot.node.pk]
        own = min(ending) if ending else free_lane()
        dot.x = LEFT + LANE * own
        for lane in ending:
            start, edge = open_lanes.pop(lane)
            edge.path += _svg_path(start, LEFT + LANE * lane, dot)
        for number, edge in enumerate(leaving[dot.node.pk]):
            open_lanes[free_lane() if number else own] = (dot, edge)
        widest = max(widest, own, *ending, *open_lanes)
    return widest + 1


def _svg_path(start: Dot, lane_x: int, end: Dot) -> str:
    top, bottom, half = start.y + BEND, end.y - BEND, BEND // 2
    return (
        f"M{start.x} {start.y}C{start.x} {top - half} {lane_x} {top - half} {lane_x} {top}"
        f"V{bottom}C{lane_x} {bottom + half} {end.x} {bottom + half} {end.x} {end.y}"
    )
