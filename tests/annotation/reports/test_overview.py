from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotation import blinding
from annotation.agreement.reports import measure_campaign, store_report
from annotation.routing import Plan, change_plan
from annotation.training.setup import add_known_items, set_training
from annotation.work.leasing import skip
from ideagene.jobs.worker import run_due
from ideagene.models import Member
from tests.support import samples
from tests.support.carrying import reword
from tests.support.lab import Lab, answer, item_of, lease, signed_in, submit, with_token


@contextmanager
def days_ago(days):
    with mock.patch("django.utils.timezone.now", return_value=timezone.now() - timedelta(days)):
        yield


def overview(member):
    return with_token(member).get(reverse("api-overview", args=[member.project.slug])).json()


def absences(lab):
    return {row["name"]: row["in_words"] for row in overview(lab.lead)["absences"]}


def answer_pairs(lab, campaign, number, differing=0):
    """Both use two labels by turns, so that alpha is defined."""
    for turn in range(number):
        drivers = ["mechanism", "niche"]
        answer(campaign, lab.ann, driver=drivers[turn % 2])
        answer(campaign, lab.bob, driver=drivers[(turn + (turn < differing)) % 2])


@pytest.mark.parametrize(("days_left", "standing"), [(30, "on track"), (1, "behind"), (-1, "overdue")])
def test_a_campaign_is_on_time_if_its_pace_meets_its_deadline(lab, days_left, standing):
    campaign = lab.campaign(steps=3)
    change_plan(campaign=campaign, by=None, deadline=timezone.now().date() + timedelta(days_left))
    answer(campaign, lab.ann)

    [row] = overview(lab.lead)["campaigns"]

    assert (row["answers"], row["needed_answers"], row["schedule"]["standing"]) == (1, 6, standing)


def test_a_domain_that_misses_its_own_deadline_makes_the_campaign_late(lab):
    campaign = lab.campaign(steps=3)
    change_plan(campaign=campaign, by=None, deadlines={"testing": timezone.now().date() - timedelta(1)})

    schedule = overview(lab.lead)["campaigns"][0]["schedule"]

    assert (schedule["standing"], schedule["domain"]) == ("overdue", "testing")


@pytest.mark.parametrize(("before", "lately", "standing"), [(0, 1, "holding"), (0, 9, "slipping"), (5, 5, "low")])
def test_agreement_is_compared_with_that_before_the_latest_week(lab, before, lately, standing):
    with days_ago(10):
        campaign = lab.campaign(steps=20)
        answer_pairs(lab, campaign, 10, before)
    answer_pairs(lab, campaign, 10, lately)
    assert overview(lab.lead)["campaigns"][0]["agreement"]["is_computing"]
    run_due()

    found = overview(lab.lead)["campaigns"][0]["agreement"]

    assert (found["standing"], found["field"], found["is_computing"]) == (standing, "driver", False)
    assert (found["before"], found["lately"]) == pytest.approx((1 - before / 10, 1 - lately / 10))
    assert f">{standing}<" in signed_in(lab.lead).get(lab.project.get_absolute_url()).text


def test_an_answer_that_a_correction_carried_over_keeps_its_day(lab):
    with days_ago(10):
        campaign = lab.campaign(steps=2)
        answer_pairs(lab, campaign, 1)
    answer_pairs(lab, campaign, 1)
    before = measure_campaign(campaign).details["fields"]["driver"]["breakdowns"]

    reword(lab, 0, wording_only=True)

    assert campaign.items.filter(state="superseded").count() == 1
    assert measure_campaign(campaign).details["fields"]["driver"]["breakdowns"] == before


def test_home_does_not_keep_starting_a_report_that_failed(lab):
    answer(lab.campaign(), lab.ann)
    overview(lab.lead)
    lab.project.jobs.update(state="failed", finished_at=timezone.now())

    assert not overview(lab.lead)["campaigns"][0]["agreement"]["is_computing"]
    assert lab.project.jobs.count() == 1


def test_a_group_of_all_items_has_the_figures_of_the_whole(lab):
    """The label shares behind kappa and AC1 count the items with one answer too."""
    campaign = lab.campaign(steps=6)
    answer_pairs(lab, campaign, 3, 1)
    for _ in range(3):
        answer(campaign, lab.ann, driver="limitation")

    report = measure_campaign(campaign)

    groups = [group for each in report.details["fields"]["driver"]["breakdowns"] for group in each["groups"]]
    assert len(groups) == 3 and report.fields["driver"]["fleiss_kappa"] is not None
    assert all(group == report.fields["driver"] | {"name": group["name"]} for group in groups)


def test_only_people_with_work_waiting_are_silent(lab):
    dan, eve = lab.member("dan", "annotator"), lab.member("eve", "annotator")
    with days_ago(9):
        campaign = lab.campaign(steps=3, overlap=3, plan=Plan(quotas={eve: 1}))
        for member in (lab.ann, eve, *[lab.bob] * 3):
            answer(campaign, member)
    skip(assignment=lease(campaign, dan))

    assert absences(lab) == {"dan": "Only skips", "ann": "Silent for 9 days", "cat": "Has not begun"}

    answer(campaign, lab.ann)
    assert "ann" not in absences(lab)


def test_nobody_is_silent_in_a_new_campaign_and_an_adjudicator_only_once_a_conflict_has_waited(lab):
    campaign = lab.campaign(steps=2)
    answer_pairs(lab, campaign, 1, 1)
    assert absences(lab) == {}

    with days_ago(6):
        answer_pairs(lab, campaign, 1, 1)
    assert absences(lab) == {"judge": "Has not begun"}


def test_the_silent_are_reminded_from_their_list(lab):
    with days_ago(9):
        lab.campaign()
    client, url = signed_in(lab.lead), reverse("absences", args=[lab.project.slug])

    client.post(reverse("members-remind", args=[lab.project.slug]), {"member": client.get(url).context["to_remind"]})

    assert [row["name"] for row in overview(lab.lead)["absences"] if row["is_reminded"]] == ["ann", "bob", "cat"]
    assert client.get(url).context["to_remind"] == []


def test_someone_who_failed_the_test_is_stuck(lab):
    first = lab.campaign(annotators=[lab.ann, lab.bob])
    answer(first, lab.ann)
    known = item_of(answer(first, lab.bob))
    campaign = lab.campaign(annotators=[lab.cat], overlap=1)
    set_training(campaign=campaign, by=lab.lead, pass_mark=100)
    add_known_items(campaign=campaign, item_ids=[known.pk], purpose="qualification", by=lab.lead)
    answer(campaign, lab.cat, driver="niche")

    [row] = overview(lab.lead)["absences"]

    assert (row["name"], row["is_stuck"], row["url"]) == ("cat", True, reverse("training", args=[campaign.pk]))


def test_an_admin_who_could_revise_cannot_tell_whether_the_other_agreed(db):
    def seen(name, **other_said):
        lab = Lab(name, name)
        Member.objects.filter(pk=lab.lead.pk).update(is_annotator=True)
        lab.lead.refresh_from_db()
        campaign = lab.campaign(name="Diffs")
        answer(campaign, lab.lead)
        state = item_of(answer(campaign, lab.bob, **other_said)).state
        store_report(measure_campaign(campaign))
        found, page = overview(lab.lead), signed_in(lab.lead).get(campaign.get_absolute_url())
        return state, (
            found["campaigns"][0] | {"id": 0},
            [task["text"] for task in found["waiting"]],
            page.context["bar"],
        )

    (one, first), (other, second) = seen("a"), seen("b", driver="niche")

    assert (one, other) == ("agreed", "conflict")
    assert first == second
    assert first[0]["agreement"]["standing"] == "withheld"


def test_a_report_that_arrives_after_the_check_of_blinding_is_not_shown_unchecked(lab, monkeypatch):
    admin, campaign = lab.member("both", "admin", "annotator"), lab.campaign()
    store_report(measure_campaign(campaign))
    check = blinding._with_hidden_answers

    def check_and_then_answer(*arguments):
        hidden = check(*arguments)
        monkeypatch.undo()
        answer(campaign, lab.ann)
        store_report(measure_campaign(campaign))
        return hidden

    monkeypatch.setattr(blinding, "_with_hidden_answers", check_and_then_answer)

    assert overview(admin)["campaigns"][0]["agreement"]["standing"] == "withheld"


def test_someone_who_only_revised_an_older_answer_is_not_silent(lab):
    with days_ago(10):
        campaign = lab.campaign(steps=4)
        first = answer(campaign, lab.ann)
        answer(campaign, lab.ann)
    assert absences(lab)["ann"] == "Silent for 10 days"

    submit(first.assignment, revises=first.pk, rationale="On second thoughts.")

    assert "ann" not in absences(lab)


def test_a_blind_admin_still_hears_that_no_third_person_is_left(lab):
    Member.objects.filter(pk=lab.judge.pk).update(is_annotator=True, is_admin=True)
    lab.judge.refresh_from_db()
    campaign = lab.campaign()
    answer(campaign, lab.judge)
    answer(campaign, lab.bob)

    assert [task["action"] for task in overview(lab.judge)["waiting"]] == ["Add an adjudicator"]


def test_a_viewer_gets_the_campaigns_and_nothing_about_people(lab):
    with days_ago(9):
        lab.campaign()
    assert absences(lab)

    found = overview(lab.member("vi", "viewer"))

    assert (len(found["campaigns"]), found["absences"], found["waiting"]) == (1, [], [])


def test_no_total_tells_a_viewer_who_annotates_whether_their_answer_was_matched(lab):
    def totals(lab, **changes):
        campaign, viewer = lab.campaign(), lab.member(f"vi of {lab.project}", "viewer", "annotator")
        answer(campaign, lab.ann)
        answer(campaign, viewer, **changes)
        store_report(measure_campaign(campaign))
        for route in ("campaign", "campaign-agreement"):
            url = reverse(route, args=[campaign.pk])
            assert "Raw agreement" in signed_in(lab.lead).get(url).text
            assert "Raw agreement" not in signed_in(viewer).get(url).text
        return with_token(viewer).get(reverse("api-campaign", args=[campaign.pk])).json()["counts"]

    matched, disputed = totals(lab), totals(Lab("Other", "2"), dynamics="speciation")

    assert matched == disputed and (matched["hidden"], matched["answers"]) == (1, 2)


def test_the_queries_of_the_leads_home_grow_with_neither_people_nor_items(db):
    def queries(size):
        lab = Lab(f"Lab {size}", str(size))
        lab.ingest(*(samples.lineage(f"line {number}", steps=3 * size) for number in range(size)))
        for number in range(3 * size):
            lab.member(f"person {size} {number}", "annotator")
        with days_ago(9):
            campaign = lab.campaign(plan=Plan(quota=50, routes_by_domain=True))
            answer_pairs(lab, campaign, size, size)
        set_training(campaign=campaign, by=lab.lead, pass_mark=50)
        client = signed_in(lab.lead)
        with CaptureQueriesContext(connection) as captured:
            assert "Has not begun" in client.get(lab.project.get_absolute_url()).text
        return len(captured)

    assert queries(1) == queries(3)
