"""What an atlas holds, for a member and for publication."""

from dataclasses import replace

import pytest
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext

from annotation.atlas.loading import load_gold, load_visible, record_sightings
from annotation.atlas.records import AtlasEvidence, AtlasFate, AtlasStep
from annotation.atlas.threads import Threads
from annotation.campaigns import lifecycle
from annotation.campaigns.pilots import open_pilot
from annotation.models import Campaign, Item
from annotation.releases.paper_splits import PaperSplits
from annotation.work import adjudication
from annotation.work.answering import submit_answer
from genomes.genes.versions import GeneRecord, add_version, correct_genome, gene_records
from genomes.importing.undo import undo_import
from genomes.models import Diff, Gene, Node, Step
from genomes.papers.removal import archive_papers
from ideagene.blinding import RULES, Rules
from tests.support import samples
from tests.support.gold import agree, dispute, varied_gold
from tests.support.lab import Lab, answer, lease, rule

pytestmark = pytest.mark.django_db


def chain(key, *titles, **more):
    papers = [samples.paper(title, 2000 + ord(title[0]) - ord("A")) for title in titles]
    return samples.lineage(key, steps=len(titles) - 1, papers=papers, **more)


def steps_of(atlas):
    return [step for lineage in atlas.lineages.values() for step in lineage.steps]


def resolutions(atlas):
    return [step.resolution for step in steps_of(atlas)]


def titles(atlas):
    return "".join(sorted(paper.title for paper in atlas.papers.values()))


def gene_in(atlas, title, role="mechanism"):
    (gene,) = (each for each in atlas.genes.values() if (atlas.papers[each.paper].title, each.role) == (title, role))
    return gene


def descent_of(atlas, title):
    genes = Threads(atlas).descent(gene_in(atlas, title).id)
    return "".join(atlas.papers[atlas.genes[gene].paper].title for gene in genes)


def genome_of(title, key="one"):
    return Node.objects.get(paper__title=title, lineage__key=key).genome


def settled(lab, *lineages):
    lab.ingest(*lineages)
    campaign = lab.campaign()
    for _ in range(campaign.items.count()):
        agree(lab, campaign)
    return campaign


def close(lab, campaign):
    lifecycle.set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=lab.lead)


def test_each_step_says_how_it_was_settled(lab):
    varied_gold(lab)

    # The excluded step has lost its imported label. The conflict and the four open steps keep theirs.
    settled_ones = ["agreed"] * 5 + ["adjudicated"]
    assert resolutions(load_visible(lab.lead)) == [*settled_ones, "unlabelled", *["imported"] * 3]
    assert resolutions(load_gold(lab.project)) == settled_ones
    assert resolutions(load_gold(lab.project, include_imported=True)) == [*settled_ones, *["imported"] * 3]


def test_a_step_has_all_that_its_gold_says(lab):
    lab.ingest(chain("one", "A", "B"))
    campaign = lab.campaign()
    ids = {(title, gene.role): gene.pk for title in "AB" for gene in genome_of(title).genes.all()}
    mechanism, limitation = ids["B", "mechanism"], ids["B", "limitation"]
    fates = {
        ids["A", "niche"]: {"fate": "inherited", "targets": [ids["B", "niche"]]},
        ids["A", "mechanism"]: {"fate": "mutated", "targets": [mechanism]},
        ids["A", "observation"]: {"fate": "inherited", "targets": [], "unlisted": True, "quote": "What B adds."},
        ids["A", "limitation"]: {"fate": "lost", "targets": [], "addressed_by": [mechanism]},
    }
    origins = {limitation: "novel", ids["B", "observation"]: "external"}
    raw = {"fates": fates, "origins": origins, "donors": {ids["B", "observation"]: "Elsewhere"}}
    raw = {name: {str(gene): value for gene, value in values.items()} for name, values in raw.items()}
    raw |= {"dynamics": "mutation", "driver": "mechanism", "ecology": "adjacent", "rationale": "Because."}
    for member in lab.ann, lab.bob:
        submit_answer(assignment=lease(campaign, member), raw=raw | {"driver_gene": ids["A", "mechanism"]})

    (step,) = steps_of(load_gold(lab.project))

    assert (step.dynamics, step.driver, step.ecology, step.rationale) == (
        "mutation",
        "mechanism",
        "adjacent",
        "Because.",
    )
    assert (step.item, step.driver_gene) == (campaign.items.get().pk, ids["A", "mechanism"])
    assert (step.origins, step.donors) == (origins, {ids["B", "observation"]: "Elsewhere"})
    assert step.fates == {
        ids["A", "niche"]: AtlasFate("inherited", (ids["B", "niche"],)),
        ids["A", "mechanism"]: AtlasFate("mutated", (mechanism,)),
        ids["A", "observation"]: AtlasFate("inherited", is_unlisted=True, quote="What B adds."),
        ids["A", "limitation"]: AtlasFate("lost", addressed_by=(mechanism,)),
    }


def test_a_link_that_was_agreed_stands_without_its_fate(lab):
    campaign = lab.campaign()
    answer(campaign, lab.ann)
    answer(campaign, lab.bob, fates={"observation": "mutated"})
    atlas = load_gold(lab.project)

    source, target = (gene_in(atlas, f"alpha paper {number}", "observation").id for number in (0, 1))
    assert steps_of(atlas)[0].fates[source] == AtlasFate("", (target,))


def test_one_answer_is_shown_to_members_and_published_on_request(lab):
    answer(lab.campaign(overlap=1), lab.ann)

    assert resolutions(load_visible(lab.lead)) == resolutions(load_gold(lab.project, include_single=True)) == ["single"]
    assert not load_gold(lab.project).lineages


def test_the_latest_campaign_decides_and_a_pilot_does_not(lab):
    close(lab, settled(lab, chain("one", "A", "B")))
    agree(lab, later := lab.campaign(), dynamics="adaptive_radiation", ecology="different")
    close(lab, later)
    agree(lab, open_pilot(project=lab.project, kind="diff", groups=None, annotators=[lab.ann, lab.bob]))

    assert [step.dynamics for step in steps_of(load_visible(lab.lead))] == ["adaptive_radiation"]


def test_reopened_gold_is_gone(lab):
    campaign = settled(lab, chain("one", "A", "B"))
    adjudication.reopen(item=campaign.items.get(), reason="A doubt.", by=lab.lead)

    assert (resolutions(load_visible(lab.lead)), load_gold(lab.project).genes) == (["imported"], {})


def test_a_models_drafts_are_not_drawn(lab):
    lab.ingest(chain("one", "A", "B", edges=[{"from_idx": 0, "to_idx": 1}]))
    add_version(of=genome_of("B"), genes=[GeneRecord("claim", "Drafted")], source="model")
    genomes = [genome_of(title).pk for title in "AB"]
    Diff.objects.create(step=Step.objects.get(), genome_ids=genomes, dynamics="mutation", source="model")
    atlas = load_visible(lab.lead)

    assert resolutions(atlas) == ["unlabelled"]
    assert {atlas.papers[gene.paper].title for gene in atlas.genes.values()} == {"A"}
    assert not load_gold(lab.project, include_imported=True).lineages


def test_a_thread_crosses_lineages_that_share_a_paper(lab):
    settled(lab, chain("one", "A", "B"), chain("two", "B", "C"))
    atlas = load_gold(lab.project)

    assert descent_of(atlas, "A") == "BC"
    stored = Gene.objects.filter(content="The mechanism of B").values_list("pk", flat=True)
    assert len(stored) == 2 and {atlas.gene_ids[pk] for pk in stored} == {min(stored)}


def test_a_thread_ends_where_another_lineage_reads_the_paper_differently(lab):
    other = chain("two", "B", "C")
    other["papers"][0]["idea_genome"]["mechanism_genome"] = "Something else"
    settled(lab, chain("one", "A", "B"), other)

    assert descent_of(load_gold(lab.project), "A") == "B"


def test_a_reworded_gene_keeps_its_thread_and_shows_its_new_words_and_evidence(lab):
    close(lab, settled(lab, chain("one", "A", "B", "C")))
    genome = genome_of("B")
    new = {"content": "In other words", "spans": [(0, 6)], "labels": [("figure", "2")]}
    genes = [replace(each, **new) if each.role == "mechanism" else each for each in gene_records(genome)]
    correct_genome(genome=genome, genes=genes, wording_only=True, by=lab.lead)
    lab.ingest(chain("two", "B", "D"))
    other = genome_of("B", "two")
    genes = [
        replace(each, content="In other words") if each.role == "mechanism" else each for each in gene_records(other)
    ]
    correct_genome(genome=other, genes=genes, by=lab.lead)
    agree(lab, lab.campaign(groups=[lab.project.lineages.get(key="two").pk]))
    atlas = load_visible(lab.lead)

    assert sorted(descent_of(atlas, "A")) == list("BCD")
    assert gene_in(atlas, "B").content == "In other words"
    assert gene_in(atlas, "B").evidence == (AtlasEvidence(quote="What B"), AtlasEvidence(label="Figure 2"))


def test_an_archived_paper_leaves_with_its_steps(lab):
    settled(lab, chain("one", "A", "B", "C", "D"))
    archive_papers(project=lab.project, papers=[lab.project.papers.get(title="B")], by=lab.lead)

    assert (titles(load_visible(lab.lead)), titles(load_gold(lab.project, include_imported=True))) == ("ACD", "CD")
    assert [(step.sources, step.target) for step in steps_of(load_visible(lab.lead))] == [((1,), 2)]


def test_an_undone_import_and_another_project_are_not_there(lab):
    lab.ingest(chain("one", "A", "B"))
    lab.ingest(chain("two", "C", "D"))
    undo_import(batch=lab.project.imports.latest("pk"), by=lab.lead)
    settled(Lab("Other", "2"), chain("one", "E", "F"))

    assert titles(load_visible(lab.lead)) == titles(load_gold(lab.project, include_imported=True)) == "AB"


def test_a_lineage_brings_only_what_its_threads_could_run_through(lab):
    lineages = {"up": "AB", "parent": "BD", "own": "DE", "child": "EF", "down": "FH", "aunt": "BC", "in-law": "GH"}
    settled(lab, *(chain(key, *papers) for key, papers in lineages.items()), chain("cousin", "C", "I"))
    own, paper = lab.project.lineages.get(key="own").pk, lab.project.papers.get(title="G").pk
    atlas = load_visible(lab.lead, lineage=own)

    assert (titles(atlas), descent_of(atlas, "A")) == ("ABCDEFGH", "BDCEFH")
    assert atlas.lineages[own] == load_visible(lab.lead).lineages[own]
    assert titles(load_visible(lab.lead, paper=paper)) == "FGH"


def test_only_the_given_gold_is_published(lab):
    settled(lab, chain("one", "A", "B", "C"))

    assert titles(load_gold(lab.project, gold=Item.objects.filter(title="B → C"))) == "BC"


def test_nothing_that_rests_on_a_test_paper_is_published(lab):
    settled(lab, chain("one", "A", "B", "C"), chain("two", "C", "D"))
    lab.ingest(chain("three", "C", "E"))
    splits = PaperSplits({paper.pk: "test" if paper.title == "C" else "train" for paper in lab.project.papers.all()})

    atlas = load_gold(lab.project, include_imported=True, holds=lambda topic: not splits.may_tell_test(topic))

    assert (titles(atlas), descent_of(atlas, "A"), len(atlas.lineages)) == ("AB", "B", 1)
    assert "of C" not in repr(atlas)


@pytest.mark.parametrize("others", ["nothing", "agreed", "disputed", "excluded"])
def test_a_blind_member_gets_the_same_whatever_came_of_a_step(lab, others):
    blind = lab.member("blind", "admin", "annotator")
    lab.ingest(chain("one", "A", "B"), chain("twin", "A", "B", "C"))
    asked, twin = (lab.project.lineages.get(key=key).pk for key in ("one", "twin"))
    lab.campaign(groups=[asked], annotators=[blind, lab.cat])
    campaign = lab.campaign(groups=[twin], annotators=[lab.ann, lab.bob])
    before = load_visible(blind)
    if others != "nothing":
        (agree if others == "agreed" else dispute)(lab, campaign)
    if others == "excluded":
        rule(campaign, lab.judge, exclude="Too vague.")

    assert load_visible(blind) == before
    assert resolutions(before) == ["hidden", "hidden", "imported"]
    step = steps_of(before)[0]
    assert step == AtlasStep(step.id, asked, (0,), 1, "hidden", step.topic)


def test_a_rule_of_another_app_hides_labels_and_genes_too(lab, monkeypatch):
    close(lab, settled(lab, chain("one", "A", "B", "C")))
    step, genome = steps_of(load_visible(lab.lead))[0], genome_of("C")
    rules = Rules(labels=lambda member: ~Q(topic=step.topic), genomes=lambda member, topic: ~Q(**{topic: genome.topic}))

    monkeypatch.setitem(RULES._parts, "another app", rules)

    atlas = load_visible(lab.lead)
    assert [(step.resolution, step.fates) for step in steps_of(atlas)] == [("hidden", {}), ("agreed", {})]
    assert "of C" not in repr(atlas) and "of B" in repr(atlas)


def test_an_annotator_sees_gold_once_its_campaign_has_closed(lab):
    campaign = settled(lab, chain("one", "A", "B"))
    assert resolutions(load_visible(lab.cat)) == ["hidden"]

    close(lab, campaign)

    assert resolutions(load_visible(lab.cat)) == ["agreed"]


def test_a_genome_under_a_blind_audit_is_left_out_with_the_fates_that_tell_of_it(lab):
    close(lab, settled(lab, chain("one", "A", "B", "C")))
    lab.ingest(chain("two", "C", "D"))
    groups = [lab.project.lineages.get(key="two").pk]
    lifecycle.open_campaign(project=lab.project, kind="genome", groups=groups, assisted_share=0)
    atlas = load_visible(lab.cat)

    lineage = next(iter(atlas.lineages.values()))
    assert [(node.is_hidden, len(node.genes)) for node in lineage.nodes] == [(False, 4), (False, 4), (True, 0)]
    assert [(step.dynamics, len(step.fates)) for step in lineage.steps] == [("mutation", 4), ("mutation", 0)]
    assert "of C" not in repr(atlas) and len(atlas.gene_ids) == 8


def test_only_what_is_shown_is_recorded(lab):
    settled(lab, chain("one", "A", "B"))
    lab.ingest(chain("two", "C", "D", edges=[{"from_idx": 0, "to_idx": 1}]))
    correct_genome(genome=genome_of("D", "two"), genes=[GeneRecord("mechanism", "Written")], by=lab.lead)
    viewer = lab.member("viewer", "viewer")
    atlas = load_visible(viewer)
    assert not viewer.sightings.exists()

    record_sightings(viewer, atlas, steps=steps_of(atlas), genes=atlas.genes)

    seen = {steps_of(atlas)[0].topic, genome_of("D", "two").topic}
    assert set(viewer.sightings.values_list("topic", "of")) == {(topic, "label") for topic in seen}


def test_the_number_of_queries_does_not_grow(db):
    def count(lab, size):
        settled(lab, *(chain(f"line {number}", "A", f"B{number}") for number in range(size)))
        lineage = lab.project.lineages.earliest("pk").pk
        with CaptureQueriesContext(connection) as queries:
            assert len(load_visible(lab.lead, lineage=lineage).lineages) == len(load_gold(lab.project).lineages) == size
        return len(queries)

    assert count(Lab("Small", "1"), 1) == count(Lab("Large", "2"), 4)
