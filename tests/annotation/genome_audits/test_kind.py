import json

import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.campaigns import lifecycle
from annotation.genome_audits.comparison import evidence_overlap, match_genes
from annotation.kinds import get_kind
from annotation.models import Answer, Item
from annotation.validation import clean_answer
from annotation.work import adjudication
from annotation.work.answering import submit_answer
from genomes.genes.editor import save_genome
from genomes.genes.versions import GeneRecord, add_draft
from genomes.importing.records import PaperRecord
from genomes.importing.storage import store_papers
from genomes.models import Genome, GoldGenome, Node
from ideagene.errors import Invalid, Outdated
from tests.support import samples
from tests.support.corrections import confirm
from tests.support.genomes import TEXT, audit, drafted, gene, paper_with_text, span
from tests.support.lab import item_of, lease, signed_in, with_token


def open_genomes(lab, **options):
    return lifecycle.open_campaign(project=lab.project, kind="genome", **{"assisted_share": 100} | options)


def payload(item):
    return get_kind(item.campaign).payload(item)


def answer(campaign, member, *verdicts, **more):
    assignment = lease(campaign, member)
    return submit_answer(assignment=assignment, raw=audit(payload(assignment.item), *verdicts, **more))


def genes_of(paper):
    paper.refresh_from_db()
    return [(g.role, g.content, [e.quote for e in g.evidence.all()]) for g in paper.genome.genes.all()]


@pytest.fixture
def paper(lab):
    return paper_with_text(lab.project)


def test_matching_audits_give_the_gold_genome(lab, paper):
    drafted(paper)
    campaign = open_genomes(lab)
    answer(campaign, lab.ann, "keep", "keep", "reject", added=[gene("limitation", "It needs four tapes", "Four tapes")])
    edit = {"evidence": [span("Merging runs in pairs"), span("halves the passes")]}
    last = answer(
        campaign, lab.bob, "keep", edit, "reject", added=[gene("limitation", "four tapes", "Needs four tapes")]
    )

    assert genes_of(paper) == [
        ("niche", "DRAFT sorting", ["sorting on tapes"]),
        ("mechanism", "DRAFT merging", ["Merging runs in pairs", "halves the passes"]),
        ("limitation", "Needs four tapes", ["It needs four tapes", "four tapes"]),
    ]
    assert (paper.genome.gold.item, paper.genome.version, paper.genome.source) == (item_of(last).pk, 2, "person")
    assert item_of(last).gold["unresolved"]["added.0.content"] == ["Four tapes", "Needs four tapes"]
    assert last.suggestion_shown


@pytest.mark.parametrize(
    ("verdicts", "added"),
    [
        (["keep", "reject", "reject"], [gene("limitation", "four tapes")]),
        (["keep", {"role": "delta"}, "reject"], [gene("limitation", "four tapes")]),
        (["keep", "keep", "reject"], [gene("observation", "four tapes")]),
        (["keep", "keep", "reject"], [gene("limitation", "Speed doubles")]),
        (["keep", "keep", "reject"], []),
        (["keep", {"content": "DRAFT merging fails"}, "reject"], [gene("limitation", "four tapes")]),
        (["keep", "keep", "reject"], [gene("limitation", "four tapes", "Much hardware")]),
        (["keep", "keep", "reject"], [gene("limitation", "four tapes", "Not about four tapes")]),
    ],
)
def test_a_different_verdict_role_or_addition_is_a_conflict(lab, paper, verdicts, added):
    draft = drafted(paper)
    campaign = open_genomes(lab)
    answer(campaign, lab.ann, "keep", "keep", "reject", added=[gene("limitation", "four tapes")])

    assert item_of(answer(campaign, lab.bob, *verdicts, added=added)).state == "conflict"
    paper.refresh_from_db()
    assert paper.genome == draft


def test_a_ruling_makes_the_gold_genome_and_reopening_takes_the_mark_away(lab, paper):
    drafted(paper)
    campaign = open_genomes(lab)
    answer(campaign, lab.ann, "keep", "keep", "keep")
    answer(campaign, lab.bob, "keep", "reject", "reject")
    api = with_token(lab.judge)
    offer = api.post(f"/api/v1/campaigns/{campaign.pk}/next-conflict/").json()
    assert offer["disputed"] == ["genes", "wording"]

    ruling = audit(offer["item"], "reject", "keep", "reject", rationale="One idea.")
    assert api.post(f"/api/v1/conflicts/{offer['id']}/ruling/", ruling, "application/json").status_code == 200

    assert [role for role, *_ in genes_of(paper)] == ["mechanism"]
    adjudication.reopen(item=campaign.items.get(), reason="Look again.", by=lab.lead)
    assert not GoldGenome.objects.exists()


@pytest.mark.parametrize("overlap", [1, 2])
def test_a_gene_without_evidence_becomes_gold_only_by_a_ruling(lab, paper, overlap):
    drafted(paper)
    campaign = open_genomes(lab, overlap=overlap)
    for member in (lab.ann, lab.bob)[:overlap]:
        last = answer(campaign, member, "keep", "keep", "keep")
    assert item_of(last).state == "conflict"

    api = with_token(lab.judge)
    offer = api.post(f"/api/v1/campaigns/{campaign.pk}/next-conflict/").json()
    screen = signed_in(lab.judge).get(f"/conflicts/{offer['id']}/")
    assert offer["ruling_needed_because"].startswith("Gene 3 was kept without evidence")
    assert offer["ruling_needed_because"] in screen.text
    assert [card["verdict"] for card in json.loads(screen.context["cards"])] == ["keep", "keep", ""]

    ruling = audit(offer["item"], "keep", "keep", "keep", rationale="The whole abstract implies it.")
    api.post(f"/api/v1/conflicts/{offer['id']}/ruling/", ruling, "application/json")
    assert (item_of(last).state, genes_of(paper)[2]) == ("adjudicated", ("claim", "DRAFT invented", []))


@pytest.mark.parametrize(
    ("first", "third", "state"),
    [
        ("keep", {"evidence": [span("Speed doubles")]}, "agreed"),
        ("keep", {"evidence": [{"kind": "table", "label": "2"}]}, "agreed"),
        ({"evidence": []}, {"evidence": [span("Speed doubles")]}, "conflict"),
    ],
)
@pytest.mark.parametrize("kind", ["abstract", "summary"])
def test_the_evidence_that_counts_is_what_the_gold_would_have(lab, kind, first, third, state):
    drafted(paper_with_text(lab.project, kind=kind))
    campaign = open_genomes(lab)
    answer(campaign, lab.ann, "keep", "keep", "keep")

    assert item_of(answer(campaign, lab.bob, first, "keep", third)).state == state


def test_imported_genes_need_no_evidence_from_a_one_line_summary(lab):
    lab.ingest(samples.lineage(steps=1))

    item = item_of(answer(open_genomes(lab, overlap=1), lab.ann, *["keep"] * 4))

    assert (payload(item)["needs_evidence"], item.state) == (False, "agreed")


def test_the_assisted_share_is_drawn_and_unaided_items_hide_the_draft_everywhere(lab):
    papers = [paper_with_text(lab.project, f"Paper {number}") for number in range(10)]
    for each in papers:
        drafted(each)
    campaign = open_genomes(lab, assisted_share=None)
    assert sorted(campaign.items.values_list("is_assisted", flat=True)) == [False] * 2 + [True] * 8
    pages, api = signed_in(lab.ann), with_token(lab.ann)

    while assignment := lease(campaign, lab.ann):
        is_assisted = assignment.item.is_assisted
        assert ("DRAFT" in pages.get(assignment.get_absolute_url()).text) == is_assisted
        assert ("DRAFT" in api.post(f"/api/v1/campaigns/{campaign.pk}/next/").text) == is_assisted
        stored = answer(campaign, lab.ann, *["keep"] * 3 * is_assisted, added=[gene("claim", "Speed doubles")])
        assert stored.suggestion_shown == is_assisted

    assert "DRAFT" not in pages.get(papers[0].get_absolute_url()).text
    assert api.get(f"/api/v1/papers/{papers[0].pk}/genomes/").json() == {"genomes": []}
    assert "Paper 0" not in pages.get("/p/lab/papers/?q=merging").text
    assert "Paper 0" in signed_in(lab.lead).get("/p/lab/papers/?q=merging").text


def test_an_admin_who_annotates_cannot_reach_the_draft_through_the_editor(lab, paper):
    draft = drafted(paper)
    both = lab.member("both", "admin", "annotator")
    open_genomes(lab, assisted_share=0)

    assert signed_in(both).get(f"/genomes/{draft.pk}/edit/").status_code == 403


def test_having_browsed_the_draft_earlier_marks_the_answer(lab, paper):
    drafted(paper)
    signed_in(lab.ann).get(paper.get_absolute_url())
    campaign = open_genomes(lab, assisted_share=0)

    marks = [answer(campaign, who, added=[gene("claim", "Speed")]).saw_earlier_label for who in (lab.ann, lab.bob)]

    assert marks == [True, False]


def test_imported_genomes_are_audited_and_diffs_then_use_the_gold(lab, tmp_path):
    lab.ingest(samples.lineage(steps=1))
    genomes = open_genomes(lab, assisted_share=0)
    for member in (lab.ann, lab.bob):
        answers = [answer(genomes, member, "keep", "keep", "reject", "keep") for _ in range(2)]

    diffs = lab.campaign()

    assert [g["role"] for g in payload(diffs.items.get())["target"]["genes"]] == ["niche", "mechanism", "limitation"]
    assert Node.objects.filter(genome__gold__isnull=False).count() == 2
    with pytest.raises(Outdated, match="in use"):
        raw = audit(payload(item_of(answers[0])), "keep", "keep", "keep", "keep")
        submit_answer(assignment=answers[0].assignment, raw=raw, revises=answers[0].pk)
    assert lifecycle.extend(campaign=genomes, groups=[lab.project.lineages.get().pk], by=None) == 0
    assert lifecycle.outdated_items(genomes) == []
    call_command("release", "lab", "--out", tmp_path)
    rows = [json.loads(line) for line in (tmp_path / "genome_audits.jsonl").read_text().splitlines()]
    assert [len(row["gold_genes"]) for row in rows] == [3, 3]


def test_an_edited_genome_replaces_its_item_and_a_requeue_shows_the_edit(lab, paper):
    draft = drafted(paper)
    campaign = open_genomes(lab)
    save_genome(genome=draft, raw={"genes": [gene("niche", "tapes", "Edited")]}, by=lab.lead)

    assert [each["content"] for each in payload(campaign.live_items().get())["genes"]] == ["Edited"]
    item = lifecycle.requeue_item(item=campaign.live_items().get(), by=lab.lead)

    assert [each["content"] for each in payload(item)["genes"]] == ["Edited"]
    assert (item.suggestion, lifecycle.outdated_items(campaign)) == (None, [])


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"genes": {}}, "genes", "Drafted gene 1 must be kept, edited or rejected"),
        ({"genes": {"0": {}}}, "genes", "ids of the item's drafted genes"),
        ({"contribution_type": "poem"}, "contribution_type", "Choose the contribution type"),
        ({"added": [{"role": "claim", "content": "x"}]}, "added", "needs evidence"),
        ({"added": [gene("hope", "Speed")]}, "added", "needs a role"),
        ({"added": [gene("claim", "Speed") | {"evidence": [{"start": 5, "end": 999}]}]}, "added", "outside the text"),
        ({"added": [gene("claim", "Speed") | {"evidence": [span("Speed") | {"quote": "x"}]}]}, "added", "code points"),
        ({"added": [gene("claim", "Speed") | {"evidence": [{"quote": "tapes"}]}]}, "added", "2 times"),
    ],
)
def test_an_invalid_audit_names_the_cause_and_stores_nothing(lab, paper, change, field, cause):
    drafted(paper)
    assignment = lease(open_genomes(lab), lab.ann)
    raw = audit(payload(assignment.item), "keep", "keep", "keep") | change

    reply = with_token(lab.ann).post(f"/api/v1/assignments/{assignment.pk}/answer/", raw, "application/json")

    assert reply.status_code == 400
    assert cause in " ".join(reply.json()[field])
    assert not Answer.objects.exists()


KEYS = st.sampled_from(
    ["role", "content", "constraints", "evidence", "start", "end", "quote", "kind", "label", "verdict"]
)
VALUES = st.none() | st.integers(-1, 99) | st.text(max_size=3) | st.sampled_from(["claim", "keep", "table"])
JSON = st.recursive(VALUES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=st.dictionaries(KEYS, JSON, max_size=3))
def test_any_gene_is_refused_or_has_true_quotes(lab, paper, changes):
    item = Item.objects.first() or open_genomes(lab).items.get()
    try:
        cleaned = clean_answer(item, {"added": [gene("claim", "Speed") | changes], "contribution_type": "method"})
    except Invalid as invalid:
        assert all(path.startswith("added") for path in invalid.errors)
    else:
        spans = [piece for piece in cleaned["added"][0]["evidence"] if "start" in piece]
        assert all(TEXT[piece["start"] : piece["end"]] == piece["quote"] for piece in spans)


def test_a_step_waits_for_the_unaided_genome_that_it_would_give_away(lab):
    lab.ingest(samples.lineage(steps=1))
    draft = add_draft(
        text=Node.objects.last().paper.best_text(),
        genes=[GeneRecord("niche", "DRAFT")],
        contribution_type="",
        source_detail="",
    )
    assert open_genomes(lab, annotators=[lab.bob, lab.cat]).items.count() == 2
    confirm(signed_in(lab.lead), f"/genomes/{draft.pk}/use/")
    genomes, diffs = open_genomes(lab, assisted_share=0), lab.campaign()

    assert lease(diffs, lab.ann) is None
    assert "Do your genome campaign first." in signed_in(lab.ann).get(f"/campaigns/{diffs.pk}/work/").text
    answer(genomes, lab.ann, *["keep"] * 4)
    answer(genomes, lab.ann, added=[gene("claim", "We")])

    assert payload(lease(diffs, lab.ann).item)["target"]["genes"][0]["content"] == "DRAFT"


def test_gold_on_an_old_version_does_not_push_a_correction_out_of_use(lab, paper):
    draft = drafted(paper)
    campaign = open_genomes(lab)
    # The correction quotes a newer text, so the item cannot follow it.
    text = paper.texts.create(kind="full", source="import", content=f"Title. {TEXT}")
    corrected = {"role": "niche", "content": "Corrected", "evidence": [{"quote": "tapes. Let"}]}
    save_genome(genome=draft, raw={"genes": [corrected], "text": text.pk}, by=lab.lead)

    for member in (lab.ann, lab.bob):
        answer(campaign, member, "keep", "keep", "reject")

    assert genes_of(paper) == [("niche", "Corrected", ["tapes. Let"])]
    assert lifecycle.outdated_items(campaign) == [GoldGenome.objects.get().item]


def test_two_genes_on_one_sentence_are_matched_by_role():
    first = [gene("mechanism", "Merging runs in pairs halves the passes"), gene("claim", "halves the passes")]
    second = [gene("claim", "Merging runs in pairs halves the passes"), gene("mechanism", "Merging runs")]

    assert [[each["role"] for each in found] for found in match_genes([first, second])] == [
        ["mechanism"] * 2,
        ["claim"] * 2,
    ]
    assert evidence_overlap([gene("claim", "four tapes")], [gene("claim", "four ")]) == 0.5


def test_opening_warns_of_papers_that_have_only_an_abstract(lab, paper):
    paper_with_text(lab.project, "Whole paper", kind="full")

    reply = with_token(lab.lead).post("/api/v1/projects/lab/campaigns/", {"kind": "genome"}, "application/json")

    assert (reply.status_code, reply.json()["items"], Genome.objects.count()) == (201, 2, 2)
    assert reply.json()["warnings"][0].startswith("1 paper has only an abstract or a summary (Tape sorting).")


def test_a_paper_without_text_is_left_out_with_a_warning(lab):
    paper_with_text(lab.project)
    store_papers(project=lab.project, records=[PaperRecord("A bare title", 2020)], name="test")

    campaign = lifecycle.open_campaign(project=lab.project, kind="genome")

    assert campaign.items.count() == 1
    assert lifecycle.item_warnings(campaign)[0].startswith("1 paper has no text (A bare title).")
