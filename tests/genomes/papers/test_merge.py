import json
from dataclasses import replace

import pytest

from annotation.auditing.reports import report_for, start_audit
from annotation.blinding import may_see, require_releases_visible
from annotation.campaigns import lifecycle
from annotation.campaigns.items import item_history
from annotation.kinds import get_kind
from annotation.models import Assignment, Item
from annotation.releases import builder
from annotation.training.setup import add_known_items
from annotation.work.answering import submit_answer
from arena.pes.proposal_report import build_proposal_report
from exam.blinding import visible_instances
from genomes.genes.versions import correct_genome, gene_records, genome_for_lineage
from genomes.lineages.edits import reverse
from genomes.models import Distinction, Genome, Paper, Step
from genomes.papers.merge import keep_apart, merge_into
from ideagene.corrections.making import take_back, try_correction
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.jobs.worker import run_due
from ideation.models import Authorship
from tests.support import exams, samples
from tests.support.arena import lineage_question, propose, structured
from tests.support.bench import Bench
from tests.support.commands import printed
from tests.support.corrections import all_rows, take_back_last
from tests.support.genomes import audit, drafted, paper_with_text
from tests.support.gold import agree
from tests.support.ideas import finished_idea
from tests.support.lab import answer, lease, signed_in
from tests.support.pes import judged
from tests.support.ratings import rating_campaign


def ingest(lab, key, titles, *edges):
    """A lineage of papers whose titles are single letters. By default it is a chain."""
    edges = edges or [(number, number + 1) for number in range(len(titles) - 1)]
    papers = [samples.paper(title) for title in titles]
    lab.ingest(samples.lineage(key, papers=papers, edges=[samples.edge(*edge) for edge in edges]))
    return Bench(lab, lab.project.lineages.get(key=key))


def paper(title):
    return Paper.objects.get(title=title)


def merge(lab, title, into):
    return merge_into(paper=paper(title), into=paper(into), by=lab.lead)


def snapshot():
    """The rows that a take-back restores. Nothing is unseen again, and reports and search keys are made anew."""
    rows = all_rows() | {"genomes.Sighting": []}
    return {label: [row | {"revision": 0, "search_key": ""} for row in some] for label, some in rows.items()}


def released(tmp_path, name):
    printed("release", "Lab", "--out", tmp_path / "out")
    return [json.loads(line) for line in (tmp_path / "out" / f"{name}.jsonl").read_text().splitlines()]


def audit_all(lab, campaign):
    for member in (lab.ann, lab.bob):
        while held := lease(campaign, member):
            item = get_kind(campaign).payload(held.item)
            submit_answer(assignment=held, raw=audit(item, "keep", "keep", "reject"))


def test_gold_on_both_moves_to_the_paper_that_stays_and_comes_back(lab):
    ingest(lab, "one", "AB"), ingest(lab, "two", "XC")
    campaign = lab.campaign()
    agree(lab, campaign), agree(lab, campaign)
    keep_apart(first=paper("X"), second=paper("A")), keep_apart(first=paper("X"), second=paper("B"))
    before = snapshot()

    kept = merge(lab, "X", "B")

    items = campaign.items.order_by("pk")
    assert [(item.title, item.state) for item in items] == [("A → B", "agreed"), ("B → C", "agreed")]
    assert items[1].topic == Step.objects.get(pk=items[1].subject).topic == Step.topic_of([kept.pk], paper("C").pk)
    assert list(Distinction.objects.values_list("first", "second")) == [(paper("A").pk, kept.pk)]
    merged = snapshot()
    take_back_last(lab.lead)
    assert snapshot() == before
    take_back_last(lab.lead)
    assert snapshot() == merged


def test_two_places_in_a_lineage_become_one_and_the_trace_runs_through_it(lab, tmp_path):
    bench = ingest(lab, "one", "XCAB", (0, 1), (2, 3))
    campaign = lab.campaign()
    agree(lab, campaign), agree(lab, campaign)
    before = snapshot()
    merge(lab, "X", "B")
    take_back_last(lab.lead)
    assert snapshot() == before

    effects = try_correction(lab.project, lab.lead, lambda: merge(lab, "X", "B"), keep=lambda _: True)["effects"]

    assert "“X” → “C” stay about the genome of the place that goes" in effects[-1]
    assert (bench.order, bench.steps) == (["A", "B", "C"], {"A>B", "B>C"})
    assert [trace["papers"] for trace in released(tmp_path, "traces")] == [[paper(each).pk for each in "ABC"]]


@pytest.mark.parametrize("titles", ["BX", "XAB"])
def test_a_merge_that_would_close_a_cycle_names_the_way_out(lab, titles):
    bench = ingest(lab, "one", titles)
    with pytest.raises(Refusal, match=r"descend from itself.*in the lineage's editor"):
        merge(lab, "X", "B")
    bench.unlink(*titles[:2])
    merge(lab, "X", "B")
    assert bench.order.count("B") == 1


@pytest.mark.parametrize(("links", "steps"), [(["A>B", "A>X"], {"A>B"}), (["BX>A"], {"B>A"})])
def test_unlabelled_links_that_the_merge_repeats_are_kept_once(lab, links, steps):
    bench = Bench(lab)
    for title in "ABX":
        bench.add(bench.paper(title))
    for link in links:
        bench.link(*link.split(">"))
    before = snapshot()

    merge(lab, "X", "B")

    assert (bench.steps, bench.lineage.steps.count(), bench.lineage.nodes.count()) == (steps, 1, 2)
    take_back_last(lab.lead)
    assert snapshot() == before


@pytest.mark.parametrize("edges", [[(0, 1), (0, 2)], [([1, 2], 0)]])
def test_both_places_stay_where_joining_them_would_cost_gold(lab, tmp_path, edges):
    bench = ingest(lab, "one", "ABX", *edges)
    campaign = lab.campaign()
    for _ in edges:
        agree(lab, campaign)

    merge(lab, "X", "B")

    assert bench.order.count("B") == 2
    assert len(released(tmp_path, "diffs")) == len(edges)


@pytest.mark.parametrize(("goes", "stays"), [("Empty", "Full"), ("Full", "Empty")])
def test_an_empty_first_genome_gives_way_to_the_other_papers(lab, goes, stays):
    bench = Bench(lab)
    bench.add(paper_with_text(lab.project, "Empty"))
    genome = drafted(paper_with_text(lab.project, "Full"))
    before = snapshot()

    kept = merge(lab, goes, stays)

    assert kept.genome == bench.lineage.nodes.get().genome == genome
    take_back_last(lab.lead)
    assert snapshot() == before


def test_a_draft_that_a_merge_leaves_unused_is_not_offered_to_itself(lab):
    for title in ("Goes", "Stays"):
        drafted(paper_with_text(lab.project, title))
    unused = lab.project.papers.get(title="Goes").genome_id

    page = signed_in(lab.lead).get(merge(lab, "Goes", "Stays").get_absolute_url()).text

    assert "uses a different genome" in page
    assert f"/genomes/{unused}/use-draft/" not in page


def test_two_empty_genomes_merge(lab):
    for title in "AB":
        genome_for_lineage(paper_with_text(lab.project, title))
    assert merge(lab, "A", "B").genomes.count() == 2


def test_gold_that_arrives_after_a_merge_goes_back_with_its_paper(lab):
    for title in "BX":
        drafted(paper_with_text(lab.project, title))
    campaign = lifecycle.open_campaign(project=lab.project, kind="genome", assisted_share=100)
    kept = merge(lab, "X", "B")
    audit_all(lab, campaign)
    assert signed_in(lab.lead).get(kept.get_absolute_url()).text.count('class="tag good">gold') == 2

    take_back_last(lab.lead)

    for item in campaign.items.all():
        gold = Genome.objects.get(gold__item=item.pk)
        assert (gold.paper.title, gold.paper.genome, gold.topic) == (item.title, gold, item.topic)
    assert Paper.objects.count() == 2


def test_a_campaign_that_was_opened_after_a_merge_follows_its_take_back(lab):
    ingest(lab, "one", "AB"), ingest(lab, "two", "XC")
    merge(lab, "X", "B")
    agree(lab, campaign := lab.campaign())

    take_back_last(lab.lead)

    assert [item.title for item in campaign.items.order_by("pk")] == ["A → B", "X → C"]
    assert {*campaign.items.values_list("subject", "topic")} == {*Step.objects.values_list("pk", "topic")}


def test_a_joined_place_that_a_later_campaign_asked_about_is_not_parted(lab):
    ingest(lab, "one", "ABXC", (0, 1), (2, 3))
    merge(lab, "X", "B")
    lab.campaign(name="Later")
    with pytest.raises(Outdated, match="“Later” has since asked"):
        take_back_last(lab.lead)


@pytest.mark.parametrize("title", "BX")
def test_either_genome_of_a_joined_place_can_be_corrected_and_its_gold_released(lab, tmp_path, title):
    bench = ingest(lab, "one", "ABXC", (0, 1), (2, 3))
    campaign = lab.campaign()
    agree(lab, campaign), agree(lab, campaign)
    genome = paper(title).genomes.get().pk
    merge(lab, "X", "B")
    genome = Genome.objects.get(pk=genome)
    genes = [replace(gene, content=f"{gene.content}!") for gene in gene_records(genome)]

    correct_genome(genome=genome, genes=genes, by=lab.lead, wording_only=True)

    pages = [bench.url("lineage"), *(f"/steps/{step.pk}/" for step in Step.objects.all())]
    assert {signed_in(lab.lead).get(page).status_code for page in pages} == {200}
    assert len(released(tmp_path, "diffs")) == 2


def test_a_step_that_comes_back_after_a_merge_has_the_merged_topic(lab):
    bench = ingest(lab, "one", "AX")
    campaign = lab.campaign()
    bench.unlink("A", "X")
    unlinking = lab.project.corrections.get()
    paper_with_text(lab.project, "B")
    kept = merge(lab, "X", "B")

    take_back(correction=unlinking, by=lab.lead)

    assert Step.objects.get().topic == campaign.live_items().get().topic == Step.topic_of([paper("A").pk], kept.pk)


@pytest.mark.both_setups
def test_the_answers_on_a_step_before_it_was_reversed_stay_hidden(lab):
    bench = ingest(lab, "one", "AX")
    old = agree(lab, lab.campaign())
    reverse(source_id=bench.node("A"), target_id=bench.node("X"), **bench.own)
    paper_with_text(lab.project, "B")

    merge(lab, "X", "B")

    assert not may_see(lab.member("both", "admin", "annotator"), old)


def test_merges_are_taken_back_in_order(lab):
    for title in "ABC":
        paper_with_text(lab.project, title)
    first = paper("A").pk
    merge(lab, "A", "B"), merge(lab, "B", "C")
    assert signed_in(lab.lead).get(f"/papers/{first}/").url == paper("C").get_absolute_url()

    earlier, later = lab.project.corrections.order_by("pk")
    with pytest.raises(Outdated):
        take_back(correction=earlier, by=lab.lead)
    take_back(correction=later, by=lab.lead), take_back(correction=earlier, by=lab.lead)
    assert [each.texts.filter(is_replaced=False).count() for each in Paper.objects.all()] == [1, 1, 1]


class TestBlinding:
    """A → B has gold in one campaign, and another asks about A → X."""

    @pytest.fixture
    def both(self, lab):
        return lab.member("both", "admin", "annotator")

    @pytest.fixture
    def gold(self, lab):
        ingest(lab, "one", "AB")
        return agree(lab, lab.campaign())

    @pytest.fixture
    def asking(self, lab, gold):
        return lab.campaign(groups=[ingest(lab, "two", "AX").lineage.pk], name="Asking")

    @pytest.fixture(params=["BX", "XB"])
    def merged(self, request, lab):
        return lambda: merge(lab, *request.param)

    def test_someone_who_could_be_asked_under_one_name_is_blind_under_both(self, lab, both, gold, asking, merged):
        assert may_see(both, gold)
        merged()
        assert not may_see(both, gold)

    def test_someone_who_saw_the_answers_loses_their_lease_and_gets_no_other(self, lab, both, gold, asking, merged):
        item_history(gold, both)
        held = lease(asking, both)
        merged()
        assert Assignment.objects.get(pk=held.pk).state == "lapsed"
        assert lease(asking, both) is None
        assert lease(asking, lab.cat)

    def test_someone_who_saw_the_answers_can_no_longer_revise(self, lab, both, gold, asking, merged):
        item_history(gold, both)
        given = answer(asking, both)
        merged()
        assert Assignment.objects.get(answer=given).is_final

    def test_what_was_seen_during_a_merge_stays_seen_of_both(self, lab, both, gold, merged):
        other = ingest(lab, "two", "AX").lineage
        merged()
        item_history(Item.objects.get(pk=gold.pk), both)
        take_back_last(lab.lead)
        assert lease(lab.campaign(groups=[other.pk]), both) is None

    @pytest.mark.parametrize("is_stored_first", [True, False])
    def test_an_exam_item_that_tells_the_step_is_hidden(self, lab, both, gold, asking, merged, is_stored_first):
        item = exams.item(next(iter(exams.KEYS))) | {"metadata": {"topics": [gold.topic]}}
        if is_stored_first:
            exams.exam_of(lab.project, item)
            assert visible_instances(both).exists()
        merged()
        exams.exam_of(lab.project, item)
        assert not visible_instances(both).exists()

    def test_a_campaign_trains_with_the_merged_step_once(self, lab, gold, asking, merged):
        ids = [gold.pk, agree(lab, asking).pk]
        training = lab.campaign(groups=[ingest(lab, "three", "PQ").lineage.pk])
        add_known_items(campaign=training, item_ids=ids, purpose="practice", by=lab.lead)
        before = snapshot()
        merged()
        assert training.known_items.get().topic == Item.objects.get(pk=gold.pk).topic
        take_back_last(lab.lead)
        assert snapshot() == before


@pytest.fixture
def asked_for_b(lab):
    """An admin who could be asked for the genes of B."""
    paper_with_text(lab.project, "B")
    lifecycle.open_campaign(project=lab.project, kind="genome", groups=[0])
    return lab.member("both", "admin", "annotator")


def test_a_release_from_before_the_merge_stays_hidden(lab, asked_for_b):
    ingest(lab, "one", "AX")
    agree(lab, lab.campaign())
    builder.store_release(builder.build_release(project=lab.project), by=None)
    require_releases_visible(asked_for_b, lab.project.releases.get())

    merge(lab, "X", "B")

    with pytest.raises(Forbidden):
        require_releases_visible(asked_for_b, lab.project.releases.get())


def test_an_audit_from_before_the_merge_stays_hidden(lab, asked_for_b):
    ingest(lab, "one", "AX")
    lab.ingest(samples.lineage("two", 1, papers=[samples.paper("C"), samples.paper("Z") | {"title": "X"}]))
    start_audit(by=lab.lead), run_due()
    assert "with other genes" in repr(report_for(asked_for_b).rows)

    merge(lab, "X", "B")

    assert "with other genes" not in repr(report_for(asked_for_b).rows)


def test_a_judges_reason_from_before_the_merge_stays_hidden(lab):
    proposal = judged(propose(lineage_question(lab, steps=1), "north", structured()), 50, 50, 50)
    both = lab.member("both", "admin", "annotator")
    lab.campaign()
    paper_with_text(lab.project, "B")

    merge(lab, "alpha paper 1", "B")

    assert build_proposal_report(both, proposal).reasons is None
    assert build_proposal_report(lab.lead, proposal).reasons


def test_ideas_their_rating_items_and_authors_follow(lab):
    ideas = [finished_idea(lab.project, paper_with_text(lab.project, title)) for title in "BX"]
    Authorship.objects.bulk_create(Authorship(member=lab.ann, paper=idea.paper) for idea in ideas)
    campaign = rating_campaign(lab.project)
    before = snapshot()

    kept = merge(lab, "X", "B")

    assert {*campaign.items.values_list("group", "title")} == {(kept.pk, "An idea from B")}
    assert (kept.ideas.count(), kept.authorships.count()) == (2, 1)
    take_back_last(lab.lead)
    assert snapshot() == before


@pytest.mark.parametrize("undone", [0, 1])
def test_undoing_either_import_after_a_merge_spares_the_other(lab, undone):
    benches = [ingest(lab, "one", "AB"), ingest(lab, "two", "XC")]
    merge(lab, "X", "B")

    printed("imports", "Lab", "--undo", lab.project.imports.order_by("pk")[undone].pk)

    assert benches[1 - undone].steps == [{"B>C"}, {"A>B"}][undone]
