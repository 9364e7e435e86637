import random
from contextlib import suppress

import pytest

from genomes.lineages import edits
from genomes.lineages.outline import Outline
from genomes.models import Diff, Lineage, Paper, Step
from genomes.papers.removal import archive_papers
from ideagene.errors import Invalid, Outdated, Refusal
from tests.support import samples
from tests.support.bench import Bench
from tests.support.corrections import all_rows, take_back_last
from tests.support.genomes import drafted, paper_with_text
from tests.support.lab import Lab
from tests.support.threads import at_once


def imported(lab):
    """The chain A → B → C, with genes and imported labels."""
    lab.ingest(samples.lineage(papers=[samples.paper(title, 2010 + n) for n, title in enumerate("ABC")]))
    return Bench(lab, lab.project.lineages.get())


def test_lineages_of_one_title_get_keys_of_their_own_and_keep_them_when_renamed(lab):
    made = [edits.create_lineage(project=lab.project, by=lab.lead, title=title) for title in ("A b", "a B", "検出")]
    edits.update_lineage(lineage=made[0], by=lab.lead, title=" New\0 name ")
    assert [lineage.key for lineage in Lineage.objects.order_by("pk")] == ["a-b", "a-b-2", "lineage"]
    assert Lineage.objects.get(key="a-b").title == "New name"


@pytest.mark.parametrize("title", [" ", "x" * 301])
def test_a_lineage_needs_a_title_of_sensible_length(lab, title):
    with pytest.raises(Invalid, match="title"):
        edits.create_lineage(project=lab.project, by=lab.lead, title=title)


def test_a_paper_is_placed_by_year_and_only_once(bench):
    for paper in (bench.paper("Undated", None), bench.paper("Between", 2011), bench.paper("A", 2010)):
        bench.add(paper)
    assert bench.order == ["A", "B", "Between", "C", "D", "Undated"]


def test_another_projects_paper_is_refused(bench):
    with pytest.raises(Refusal, match="not in this project"):
        bench.add(Bench(Lab("Other", "2")).paper("Foreign"))


def test_an_archived_paper_is_refused(lab, bench):
    paper = bench.paper("Put away", 2011)
    archive_papers(project=lab.project, papers=[paper], by=lab.lead)
    with pytest.raises(Outdated, match="Unarchive it first"):
        bench.add(paper)


def test_a_full_lineage_takes_no_more(bench, monkeypatch):
    monkeypatch.setattr(edits, "MAX_PAPERS", 4)
    with pytest.raises(Refusal, match="at most 4 papers"):
        bench.add(bench.paper("E"))


def test_a_cycle_is_refused_with_its_way_round(bench):
    bench.link("A", "B")
    bench.link("B", "C")
    with pytest.raises(Refusal, match=r"cycle.*“A” → “B” → “C”"):
        bench.link("CD", "A")
    with pytest.raises(Refusal, match="itself"):
        bench.link("A", "A")
    assert bench.steps == {"A>B", "B>C"}


def test_a_link_against_time_is_made_and_warned_of(bench):
    bench.link("C", "A")
    [warning] = Outline(bench.lineage).warnings()
    assert "“C” (2012) to “A” (2010)" in warning
    assert bench.order == ["B", "C", "A", "D"]


def test_single_steps_join_into_a_hybrid_and_come_apart_again(bench):
    first = bench.link("A", "D")
    assert bench.link("A", "D") == first
    bench.link("B", "D")
    bench.link("C", "D")
    hybrid = bench.link("AB", "D")
    papers = dict(bench.lab.project.papers.values_list("title", "pk"))
    assert bench.steps == {"A+B>D", "C>D"} and hybrid.topic == Step.topic_of([papers["B"], papers["A"]], papers["D"])
    with pytest.raises(Refusal, match="Unlink it there first"):
        bench.link("BC", "D")
    bench.unlink("A", "D")
    assert bench.steps == {"B>D", "C>D"}
    assert bench.lineage.steps.latest("pk").topic == Step.topic_of([papers["B"]], papers["D"])


def test_removing_a_paper_leaves_a_hybrid_its_other_sources(bench):
    bench.link("A", "B")
    bench.link("BC", "D")
    bench.remove("B")
    assert (bench.order, bench.steps, bench.lab.project.papers.count()) == (["A", "C", "D"], {"C>D"}, 4)


def test_no_order_puts_a_child_before_its_parent(bench):
    bench.link("A", "B")
    edits.reorder(node_ids=[bench.node(title) for title in "DACB"], **bench.own)
    edits.move_paper(node_id=bench.node("B"), is_up=True, **bench.own)
    with pytest.raises(Refusal, match="must come first"):
        edits.move_paper(node_id=bench.node("B"), is_up=True, **bench.own)
    with pytest.raises(Outdated, match="each paper"):
        edits.reorder(node_ids=[bench.node(title) for title in "AABC"], **bench.own)
    assert bench.order == list("DABC")
    edits.order_by_year(**bench.own)
    assert bench.order == list("ABCD")


def test_any_edits_leave_parents_before_children(bench):
    draw = random.Random(1)
    for _ in range(60):
        *sources, target = draw.sample("ABCD", draw.choice([2, 2, 3]))
        with suppress(Refusal):
            bench.link(sources, target) if draw.random() < 0.5 else bench.unlink(sources[0], target)
        outline = Outline(bench.lineage)
        assert [node.position for node in outline.nodes] == [0, 1, 2, 3]
        assert all(source.position < target.position for source, target in outline.edges())


@pytest.mark.parametrize(
    "change",
    [
        lambda bench: bench.unlink("A", "B"),
        lambda bench: bench.link("AB", "C"),
        lambda bench: bench.remove("B"),
        lambda bench: edits.update_lineage(**bench.own, title="Other"),
        lambda bench: edits.delete_lineage(**bench.own),
    ],
)
def test_an_edit_is_taken_back_with_the_labels_that_went(lab, change):
    bench = imported(lab)
    before = all_rows()
    change(bench)
    take_back_last(lab.lead)
    tables = [f"genomes.{name}" for name in ("Lineage", "Node", "Step", "Step_sources", "Diff", "GeneFate")]
    assert [all_rows()[table] for table in tables] == [before[table] for table in tables]


def test_a_label_never_passes_to_a_step_with_other_sources(lab):
    bench = imported(lab)
    bench.link("AB", "C")
    assert [diff.step.target.paper.title for diff in Diff.objects.all()] == ["B"]


def test_imported_genes_outlive_their_lineage_and_reach_a_campaign(lab):
    edits.delete_lineage(**imported(lab).own)
    bench = Bench(lab)
    for paper in lab.project.papers.all():
        bench.add(paper)
    bench.link("AB", "C")
    assert [item.title for item in lab.campaign().items.all()] == ["A + B → C"]


def test_two_admins_cannot_close_a_cycle_between_them(committing_db):
    bench = Bench(Lab())
    for title in "AB":
        bench.add(bench.paper(title))

    def link(source, target):
        with suppress(Refusal):
            return bench.link(source, target)

    assert at_once([lambda: link("A", "B"), lambda: link("B", "A")]).count(None) == 1
    assert len(bench.steps) == 1


def test_a_hybrid_that_loses_a_source_does_not_repeat_a_step_that_is_there(lab):
    lineage = samples.lineage(papers=[samples.paper(title, 2010 + n) for n, title in enumerate("ABC")])
    lab.ingest(lineage | {"edges": [{"from_idx": [0, 1], "to_idx": 2}, {"from_idx": 0, "to_idx": 2}]})
    bench = Bench(lab, lab.project.lineages.get())
    single = bench.lineage.steps.exclude(sources=bench.node("B")).get()
    bench.unlink("B", "C")
    assert list(bench.lineage.steps.all()) == [single]


def test_a_paper_joins_with_the_genome_that_it_gained_after_it_was_read(bench):
    paper = paper_with_text(bench.lab.project)
    read_earlier = Paper.objects.get(pk=paper.pk)
    draft = drafted(paper)
    assert bench.add(read_earlier).genome == draft == Paper.objects.get(pk=paper.pk).genome
