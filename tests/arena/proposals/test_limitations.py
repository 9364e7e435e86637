"""Questions that are made from open limitations, and who may read them."""

import pytest
from django.urls import reverse

from annotation.campaigns import lifecycle
from annotation.models import Campaign
from annotation.work.answering import submit_answer
from arena.leaderboard.selection import VoteFilter, export_ballots
from arena.models import Battle, Question
from arena.proposals.generation import export_prompts
from arena.proposals.moves import merge_questions, move_proposal
from arena.proposals.questions import remove_question, reword_question
from genomes.genes.versions import GeneRecord, correct_genome, gene_records
from genomes.models import Gene, Step
from ideagene.errors import Forbidden, Invalid
from tests.support import samples
from tests.support.arena import propose, question
from tests.support.lab import answer, lease, signed_in, with_token
from tests.support.limitations import ask_again, gene_of, limitations_in_gold

pytestmark = pytest.mark.django_db

WORDING = "The limitation of Beta"


@pytest.fixture
def campaign(lab):
    return limitations_in_gold(lab)


def click(member, gene):
    return signed_in(member).post(reverse("question-from-limitation", args=[gene.pk]), follow=True)


@pytest.fixture
def asked(lab, campaign):
    click(lab.lead, gene_of("Beta"))
    return Question.objects.get()


def test_the_question_and_its_prompts_state_the_limitation_but_not_that_it_is_open(lab, asked):
    (prompt,) = export_prompts([(asked, "question")], 1, lab.lead)

    assert (asked.lineage.key, asked.domain, asked.settings) == ("one", "testing", ["question", "library", "lineage"])
    assert all(part in prompt["prompt"] for part in [WORDING, "“Beta” (2002)", "Lineage one"])
    assert "open" not in asked.text and "Beta" not in asked.title + asked.key


def test_a_second_click_leads_to_the_same_question_whatever_was_corrected(lab, asked):
    reword_question(question=asked, by=lab.lead, title="Mine", text="In my words.")
    old = gene_of("Beta")
    genes = [*gene_records(old.genome), GeneRecord("claim", "Missed")]
    correct_genome(genome=old.genome, genes=genes, by=lab.lead)
    newest = Gene.objects.filter(content=WORDING).latest("pk")

    assert newest != old
    for gene in old, newest:
        assert click(lab.lead, gene).redirect_chain == [(asked.get_absolute_url(), 302)]
    assert Question.with_removed.count() == 1


def test_a_merged_question_is_not_made_again_and_a_removed_one_is(lab, asked):
    other = question(lab)
    merge_questions(question=asked, into=other, by=lab.lead)
    assert click(lab.lead, gene_of("Beta")).redirect_chain == [(other.get_absolute_url(), 302)]

    remove_question(question=other, by=lab.lead)
    click(lab.lead, gene_of("Beta"))
    assert WORDING in Question.objects.get().text


def test_the_api_says_whether_the_question_is_new_and_why_there_is_none(lab, campaign):
    def post(gene, member=lab.lead):
        return with_token(member).post(reverse("api-limitation-question", args=[gene.pk]))

    assert [post(gene_of("Gamma")).status_code for _ in range(2)] == [201, 200]
    assert post(gene_of("Gamma")).json()["limitation"] == gene_of("Gamma").pk
    assert (reply := post(gene_of("Alpha"))).status_code == 409 and "not open" in reply.text
    assert post(gene_of("Gamma", "mechanism")).status_code == 400
    assert post(gene_of("Beta"), lab.ann).status_code == 403
    assert Question.objects.count() == 1


def test_markup_in_a_limitation_stays_text(lab):
    genome = {"limitation_genome": "Needs a [CLS] token and <b>tags</b>"}
    lab.ingest(samples.lineage(steps=0, papers=[samples.paper("Alone", idea_genome=genome)]))

    assert "Needs a [CLS] token and &lt;b&gt;tags" in click(lab.lead, gene_of("Alone")).text


def test_a_blind_admin_is_refused_alike_whether_or_not_the_limitation_is_open(lab, campaign):
    blind = ask_again(lab)

    closed, still_open = (click(blind, gene_of(title)) for title in ("Alpha", "Beta"))

    assert (closed.status_code, closed.context["message"]) == (403, still_open.context["message"])
    assert not Question.objects.exists()


def test_the_text_is_withheld_from_whoever_is_blind_to_a_step_from_its_paper(lab, asked):
    written = [propose(asked, name, f"# Plan {number}\n\n{WORDING}") for number, name in enumerate(["north", "south"])]
    battle = Battle.objects.create(left=written[0], right=written[1])
    blind = ask_again(lab)
    places = [("question", asked.pk), ("question-edit", asked.pk), ("proposal", written[0].pk), ("battle", battle.pk)]
    places += [("api-question", asked.pk), ("api-questions", lab.project.slug)]

    def telling(member):
        page, api = signed_in(member), with_token(member)
        texts = {name: (api if "api" in name else page).get(reverse(name, args=[pk])).text for name, pk in places}
        return [name for name, text in texts.items() if "Beta" in text]

    assert telling(lab.lead) == [name for name, _ in places]
    assert telling(blind) == telling(lab.cat) == []
    with pytest.raises(Forbidden):
        export_prompts([(asked, "question")], 1, blind)


def test_its_proposals_stay_withheld_wherever_a_correction_takes_them(lab, asked):
    written, plain = propose(asked, "north", f"# Plan\n\n{WORDING}", source="model"), question(lab)
    click(lab.lead, gene_of("Gamma"))
    with pytest.raises(Invalid, match="same limitation"):
        move_proposal(proposal=written, question=plain, by=lab.lead)
    with pytest.raises(Invalid, match="same limitation"):
        merge_questions(question=asked, into=Question.objects.get(limitation=gene_of("Gamma").pk), by=lab.lead)

    merge_questions(question=asked, into=plain, by=lab.lead)

    replies = [signed_in(member).get(written.get_absolute_url()) for member in (lab.lead, ask_again(lab))]
    assert [reply.status_code for reply in replies] == [200, 403]


def test_reading_the_text_is_recorded_as_seeing_the_steps_from_its_paper(lab, asked):
    reader = lab.member("reader", "viewer")

    signed_in(reader).get(asked.get_absolute_url())

    assert [each.topic for each in reader.sightings.all()] == [Step.objects.get(target__paper__title="Gamma").topic]


def test_a_judge_gets_its_battles_only_after_labelling_the_steps_from_its_paper(lab, campaign, asked):
    lifecycle.set_status(campaign=campaign, status=Campaign.Status.CLOSED, by=lab.lead)
    again = lab.campaign(annotators=[lab.cat, lab.member("dan", "annotator")])
    propose(asked, "north"), propose(asked, "south")
    battles = lifecycle.open_campaign(project=lab.project, kind="battle")

    assert lease(battles, lab.cat) is None
    answer(again, lab.cat), answer(again, lab.cat)
    assert lease(battles, lab.cat)
    assert lab.cat.sightings.filter(topic=Step.objects.get(target__paper__title="Gamma").topic).exists()


def test_the_reasons_for_its_votes_are_withheld_with_its_text(lab, campaign, asked):
    propose(asked, "north"), propose(asked, "south")
    battles = lifecycle.open_campaign(project=lab.project, kind="battle", annotators=[lab.ann, lab.bob])
    submit_answer(assignment=lease(battles, lab.ann), raw={"winner": "left", "rationale": WORDING})

    reasons = [[each.reason for each in export_ballots(admin, VoteFilter())] for admin in (lab.lead, ask_again(lab))]

    assert reasons == [[WORDING], [""]]
