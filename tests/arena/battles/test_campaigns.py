import io
import json
from collections import Counter
from functools import partial

from django.core.management import call_command
from django.urls import reverse

from annotation.campaigns.export import write_export
from annotation.models import Campaign
from annotation.work.answering import submit_answer
from annotation.work.leasing import next_assignment
from arena.battles.votes import load_votes
from arena.models import Proposal
from genomes.models import Step
from ideagene.demo import ensure_demo, visitor
from ideagene.models import Role, Source
from tests.arena.battles.conftest import open_battles, vote
from tests.support.arena import fill, lineage_question, propose
from tests.support.lab import Lab, assert_barred_alike, lease, with_token
from tests.support.threads import at_once


def test_a_campaign_can_be_opened_over_a_lineage_or_over_questions(lab):
    alone = fill(lab, questions=2)[0].question
    asked = lineage_question(lab)
    for system in ("north", "south"):
        propose(asked, system)
    post = partial(with_token(lab.lead).post, f"/api/v1/projects/{lab.project.slug}/campaigns/")

    call_command("campaign", lab.project.slug, "--kind", "battle", "--lineage", "alpha", stdout=io.StringIO())
    for choice in ({"lineages": [asked.lineage_id]}, {"groups": [alone.pk]}):
        post(json.dumps({"kind": "battle"} | choice), content_type="application/json")

    groups = [[item.group for item in campaign.items.all()] for campaign in Campaign.objects.order_by("pk")]
    assert groups == [[asked.pk], [asked.pk], [alone.pk]]


def test_racing_judges_and_double_submits_give_each_pair_its_overlap(committing_db):
    lab = Lab()
    fill(lab, systems="abc")
    campaign = open_battles(lab, overlap=2)
    judges = [lab.member(f"racer{number}", "annotator") for number in range(8)]

    held = filter(None, at_once([partial(next_assignment, campaign=campaign, member=judge) for judge in judges]))
    at_once([partial(submit_answer, assignment=work, raw={"winner": "tie"}) for work in [*held] * 2])

    assert list(Counter(each.pair for each in load_votes(lab.project.questions.all())).values()) == [2, 2, 2]


def test_a_judge_of_proposals_that_may_repeat_a_lineages_labels_has_seen_those(lab):
    asked = lineage_question(lab)
    for judge, setting in ((lab.ann, "library"), (lab.bob, "lineage")):
        for system in ("north", "south"):
            propose(asked, system, setting=setting)
        lease(open_battles(lab, annotators=[judge], overlap=1), judge)
        Proposal.objects.update(is_withdrawn=True)

    assert not lab.ann.sightings.exists()
    assert {each.topic for each in lab.bob.sightings.all()} == {step.topic for step in Step.objects.all()}


def test_the_demo_has_simulated_votes_and_a_battle_for_the_visitor(db, settings, client):
    settings.DEMO = True
    project = ensure_demo()
    campaign = project.campaigns.get(kind="battle")

    assert {each.source for each in load_votes(project.questions.all())} == {Source.SIMULATION}
    assert lease(campaign, visitor(Role.ANNOTATOR))
    client.post("/demo/role/", {"role": "admin"})
    board = client.get(reverse("campaign", args=[campaign.pk])).context["results_url"]
    assert "simulated" in client.get(board).text.lower()


def test_who_is_barred_is_found_for_all_at_once_as_for_each(lab):
    proposals = fill(lab, questions=2, systems="abc")
    earlier, campaign = open_battles(lab), open_battles(lab, overlap=2)
    proposals[0].system.authors.add(lab.ann)
    vote(earlier, lab.bob)
    vote(campaign, lab.cat)
    Proposal.objects.filter(pk=proposals[-1].pk).update(is_withdrawn=True)

    assert_barred_alike(campaign, [lab.ann, lab.bob, lab.cat], queries=6)


def test_an_export_takes_no_query_for_each_battle(lab, django_assert_max_num_queries):
    fill(lab, questions=3, systems="abcd")
    campaign, file = open_battles(lab), io.BytesIO()

    with django_assert_max_num_queries(8):
        write_export(campaign, file)

    shown = [json.loads(line)["item"] for line in file.getvalue().splitlines()]
    texts = [Proposal.objects.get(pk=item.shown["left"]).text for item in campaign.items.order_by("pk")]
    assert [each["left"] for each in shown] == texts
