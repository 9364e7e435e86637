import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from genomes.lineages.drawing import draw
from genomes.lineages.graph import Dag, parents_first, reach
from genomes.models import Node, Paper, Sighting, Step
from ideagene.grouping import group_by_key
from tests.support import samples
from tests.support.bench import Bench
from tests.support.lab import signed_in

EDGES = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=25)


@given(EDGES)
def test_a_graph_refuses_exactly_the_edges_that_close_a_cycle(edges):
    graph, reach = Dag(), {(node, node) for node in range(8)}
    for source, target in edges:
        assert bool(graph.path(target, source)) == ((target, source) in reach)
        assert graph.join([source], target) == ((target, source) not in reach)
        if (target, source) not in reach:
            reach |= {(a, d) for a, b in reach if b == source for c, d in reach if c == target}
    order = graph.ordered(range(8))
    assert sorted(order) == list(range(8)) and all(order.index(a) <= order.index(b) for a, b in reach)


def test_paths_run_from_each_root_to_each_leaf():
    graph = Dag()
    graph.join([0, 1], 2)
    graph.join([0, 2], 3)
    assert list(graph.paths()) == [[0, 2, 3], [0, 3], [1, 2, 3]]


@given(EDGES)
def test_each_edge_is_drawn_from_its_source_to_its_target_and_through_no_dot(edges):
    nodes = [Node(pk=number + 1, paper=Paper(title="word " * 9 * number, year=2000)) for number in range(8)]
    nodes[0].paper.title = "First"
    steps = []
    for source, target in sorted({(min(edge), max(edge)) for edge in edges if edge[0] != edge[1]}):
        steps.append(Step(pk=len(steps) + 1, target=nodes[target]))
        steps[-1]._prefetched_objects_cache = {"sources": Node.objects.none()}
        steps[-1]._prefetched_objects_cache["sources"]._result_cache = [nodes[source]]

    drawing = draw(nodes, steps, {}, set())

    dots = {dot.node: (dot.x, dot.y) for dot in drawing.dots}
    assert len(drawing.edges) == len(steps) and max(y for _, y in dots.values()) < drawing.height
    for edge in drawing.edges:
        numbers = [int(number) for number in re.findall(r"\d+", edge.path)]
        start, lane, end = tuple(numbers[:2]), numbers[6], tuple(numbers[-2:])
        assert (start, end) == (dots[edge.step.sources.all()[0]], dots[edge.step.target])
        assert lane < drawing.text_x and not any(x == lane and start[1] < y < end[1] for x, y in dots.values())


def test_an_admin_sees_labels_and_that_is_recorded(lab):
    lab.ingest()
    page = signed_in(lab.lead).get(reverse("step", args=[Step.objects.earliest("pk").pk])).text
    assert "Mutation" in page and "As imported." in page and "not gold" in page
    assert Sighting.objects.filter(member=lab.lead).count() == 2


def test_an_annotator_sees_the_graph_without_labels_or_a_way_to_edit(lab):
    lab.ingest()
    page = signed_in(lab.ann).get(reverse("step", args=[Step.objects.earliest("pk").pk])).text
    assert "alpha paper 2" in page and "Hidden from you" in page
    assert "mutation" not in page.lower() and "As imported." not in page and "/edit/" not in page


def test_empty_pages_say_what_to_do_next(lab):
    client = signed_in(lab.lead)
    assert "Build one" in client.get(reverse("lineages", args=[lab.project.slug])).text
    assert "Add a seed paper" in client.get(Bench(lab).url("lineage")).text


def test_queries_do_not_grow_with_lineages_or_their_steps(lab):
    client = signed_in(lab.lead)

    def counts():
        for path in (
            reverse("lineages", args=[lab.project.slug]),
            lab.project.lineages.latest("pk").get_absolute_url(),
        ):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            yield len(queries)

    lab.ingest()
    few = list(counts())
    lab.ingest(*(samples.lineage(f"more-{number}", steps=9) for number in range(3)))
    assert list(counts()) == few
    row = client.get(reverse("lineages", args=[lab.project.slug])).context["page"][1]
    assert (row.papers, row.step_count, row.first_year, row.last_year) == (10, 9, 2000, 2009)


@given(EDGES, st.permutations(range(8)))
def test_parents_come_first_unless_an_edge_lies_in_a_cycle(edges, wished):
    order, children = parents_first(wished, edges), group_by_key(edges)
    backward = [(parent, child) for parent, child in edges if order.index(parent) > order.index(child)]
    assert sorted(order) == list(range(8)) and parents_first(wished, []) == wished
    cycles = [edge for edge in edges if edge[0] != edge[1] and edge[0] in reach([edge[1]], children.__getitem__)]
    assert bool(backward) == bool(cycles)


def test_a_long_lineage_is_drawn_in_parts_and_any_paper_can_be_a_parent(lab, monkeypatch):
    for module in "genomes.lineages.drawing", "genomes.views.lineage_editor":
        monkeypatch.setattr(f"{module}.PAPERS_A_PART", 3)
    lab.ingest(samples.lineage("long", steps=6))
    lineage, client = lab.project.lineages.get(key="long"), signed_in(lab.lead)
    nodes, editor = list(lineage.nodes.all()), reverse("lineage-edit", args=[lineage.pk])

    def drawn(url, **query):
        drawing = client.get(url, query).context["drawing"]
        assert all(edge.path for edge in drawing.edges)
        return [dot.node for dot in drawing.dots]

    assert drawn(lineage.get_absolute_url()) == nodes[:3] and drawn(lineage.get_absolute_url(), page=3) == nodes[6:]
    assert drawn(reverse("step", args=[nodes[4].steps_in.get().pk])) == drawn(editor, node=nodes[5].pk) == nodes[3:6]
    offered = re.findall(r'name="sources" value="(\d+)"', client.get(editor, {"parents_of": nodes[6].pk}).text)
    assert offered == [str(node.pk) for node in nodes[:6]]
