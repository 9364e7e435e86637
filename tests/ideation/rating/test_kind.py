import json
from collections import Counter
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command

from annotation.agreement import reports
from annotation.campaigns import lifecycle
from annotation.models import Campaign
from annotation.work import leasing
from annotation.work.answering import submit_answer
from ideagene.errors import Invalid, Refusal
from ideagene.jobs.worker import run_due
from ideation.models import IdeaDraft
from ideation.rating.core_papers import compare_with_cutoff, set_authors
from ideation.rating.kind import clean_rating
from ideation.rating.ratings import ratings_of
from tests.support.drafting import add_papers
from tests.support.ideas import finished_idea
from tests.support.lab import assert_barred_alike, lease, signed_in, with_token
from tests.support.ratings import rate_all, rating, rating_campaign


def test_the_command_has_a_fifth_of_the_finished_ideas_rated_twice_in_no_telling_order(lab):
    ideas = [finished_idea(lab.project, training_cutoff=date(2024, 6, 1)) for _ in range(16)]
    lab.project.ideas.filter(pk=ideas.pop().pk).update(state="paused")

    call_command("campaign", lab.project.slug, "--kind", "rating", "--json", stdout=(out := StringIO()))

    said, items = json.loads(out.getvalue()), Campaign.objects.get().items.order_by("pk")
    assert (said["items"], Counter(item.overlap for item in items)) == (15, {1: 12, 2: 3})
    assert "1 paper has a date no later than the model's training cut-off (Core 0)" in said["warnings"][0]
    assert [item.subject for item in items] != [idea.pk for idea in ideas]


def test_without_ideas_the_refusal_says_what_to_do(lab):
    with pytest.raises(Refusal, match="no finished idea"):
        rating_campaign(lab.project)


def test_a_rater_gets_the_texts_as_text_and_nothing_of_their_making(lab):
    texts = {"problem": "Why <script>alert(1)</script>?"}
    finished_idea(lab.project, variant="random_entities", model_id="CANARY", feedback="CANARY", texts=texts)
    campaign, client = rating_campaign(lab.project), with_token(lab.ann)

    taken = client.post(f"/api/v1/campaigns/{campaign.pk}/next/").json()
    page = signed_in(lab.ann).get(lease(campaign, lab.ann).get_absolute_url()).text
    sent = client.post(f"/api/v1/assignments/{taken['id']}/answer/", rating(4), content_type="application/json")

    assert set(taken["item"]) == {"id", "paper", "problem", "method", "experiment", "criteria"}
    assert [word for word in ("CANARY", "random_entities", "Random") if word in page + str(taken)] == []
    assert (page.count('type="radio"'), "&lt;script&gt;" in page, "<script>a" in page) == (75, True, False)
    assert sent.status_code == 200
    assert [set(each.scores.values()) for each in ratings_of(lab.project)] == [{4}]


@pytest.mark.parametrize("bad", [0, 6, 2.5, True, None, "", "good", [3], {"score": 3}])
def test_a_score_off_the_scale_is_refused_by_its_criterion(bad):
    with pytest.raises(Invalid) as refused:
        clean_rating(rating(lambda stage, name: bad if name == "robustness" else 3))

    assert refused.value.errors == {"experiment.robustness": ["Score the experiment's robustness from 1 to 5."]}


def test_scores_have_one_stored_form_and_unknown_keys_are_refused():
    assert clean_rating(rating(" 4")) == clean_rating(rating(4.0)) == rating(4)
    with pytest.raises(Invalid) as refused:
        clean_rating(rating() | {"problem": rating()["problem"] | {"beauty": 3}, "method": [3], "note": ""})

    assert set(refused.value.errors) == {"problem.beauty", "method", "note"}


def test_an_author_gets_their_papers_ideas_first_and_others_wait_for_that(lab):
    other, own = (finished_idea(lab.project, paper) for paper in add_papers(lab.project, 2))
    set_authors(paper=own.paper, members=[lab.ann], by=lab.lead)
    campaign = rating_campaign(lab.project, overlap=2)

    assert rate_all(campaign, lab.bob) == [other]
    assert "Held for the authors" in leasing.queue_status(campaign=campaign, member=lab.bob).why_empty
    assert rate_all(campaign, lab.ann) == [own, other]
    assert rate_all(campaign, lab.bob) == [own]
    assert [(each.rater, each.idea) for each in ratings_of(lab.project) if each.is_author] == [("ann", own.pk)]


@pytest.mark.parametrize("way", ["skips", "is removed", "is not in the campaign", "is unticked"])
def test_an_idea_does_not_wait_for_an_author_who_will_not_rate_it(lab, way):
    idea = finished_idea(lab.project)
    set_authors(paper=idea.paper, members=[lab.ann], by=lab.lead)
    campaign = rating_campaign(lab.project, overlap=1, annotators=[lab.bob] if "campaign" in way else [])
    if way == "skips":
        leasing.skip(assignment=lease(campaign, lab.ann))
    elif way == "is removed":
        lab.project.members.filter(pk=lab.ann.pk).update(status="removed")
    elif way == "is unticked":
        signed_in(lab.lead).post(f"/p/{lab.project.slug}/ratings/papers/", {"paper": idea.paper_id})

    assert rate_all(campaign, lab.bob) == [idea]


def test_nobody_rates_the_same_drafts_twice_and_a_rewritten_idea_is_asked_about_anew(lab):
    idea = finished_idea(lab.project)
    first, second = (rating_campaign(lab.project, overlap=1) for _ in range(2))
    rate_all(first, lab.ann, lambda idea: 2)
    assert lease(second, lab.ann) is None

    idea.experiment = IdeaDraft.objects.create(idea=idea, stage="experiment", round=1, text="Edited.", source="person")
    idea.is_steered = True
    idea.save()
    lifecycle.requeue(campaign=first, item_ids=lifecycle.outdated_items(first), by=lab.lead)
    rate_all(first, lab.ann, lambda idea: 5)

    found = [(r.variant_name, r.scores["experiment.clarity"], len(r.model_scores)) for r in ratings_of(lab.project)]
    assert found == [("Full", 2, 15), ("Full, steered", 5, 10)]
    assert lifecycle.outdated_items(first) == []


def test_whoever_started_an_idea_is_not_blind_to_it_and_cannot_tell_is_no_rating(lab):
    finished_idea(lab.project, started_by=lab.ann)
    campaign = rating_campaign(lab.project, overlap=3)
    for member in (lab.ann, lab.bob):
        rate_all(campaign, member)
    submit_answer(assignment=lease(campaign, lab.cat), raw={"unsure": "It is in Latin."})

    assert [(each.rater, each.is_blind) for each in ratings_of(lab.project)] == [("ann", False), ("bob", True)]
    reports.request_report(campaign)
    run_due()
    page = signed_in(lab.lead).get(f"/campaigns/{campaign.pk}/agreement/")
    assert page.context["report"].fields["method.validity"]["percent_agreement"] == 1


def test_a_paper_is_dated_against_the_cutoff_by_its_year():
    marks = [compare_with_cutoff(year, date(2023, 10, 1)) for year in (2022, 2023, 2024, None)]

    assert [*marks, compare_with_cutoff(2020, None)] == ["before", "same_year", "after", "unknown", "unknown"]


def test_who_is_barred_is_found_for_all_at_once_as_for_each(lab):
    _, own = (finished_idea(lab.project, paper) for paper in add_papers(lab.project, 2))
    set_authors(paper=own.paper, members=[lab.ann], by=lab.lead)
    earlier, campaign = (rating_campaign(lab.project, overlap=2) for _ in range(2))
    rate_all(earlier, lab.bob)
    rate_all(campaign, lab.cat)

    assert_barred_alike(campaign, [lab.ann, lab.bob, lab.cat], queries=4)
