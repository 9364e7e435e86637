from collections import Counter

import pytest

from annotation.work.answering import submit_answer
from exam import blinding
from exam.models import Instance
from exam.scoring import reports
from exam.solving.calibration import open_calibration, review_key, standings_of, summarise_calibration
from exam.solving.kind import ExamKind
from ideagene.errors import Forbidden, Invalid, Outdated
from tests.support.exams import exam_of, item, upload
from tests.support.lab import assert_barred_alike, lease, signed_in, with_token


def solve(campaign, member, **lines):
    return submit_answer(assignment=lease(campaign, member), raw={"lines": lines})


def standing(exam):
    return standings_of(exam, exam.instances.all())[0]


@pytest.fixture
def contested(lab):
    """Two people and a model say Mutation, and the key says Speciation."""
    exam = exam_of(lab.project, item("T3-06"))
    upload(exam, "A model", {"T3-06_1": "Dynamics = Mutation"})
    campaign = open_calibration(exam=exam, overlap=3, by=lab.lead)
    for member in (lab.ann, lab.bob):
        solve(campaign, member, Dynamics="Mutation")
    return exam, campaign


def test_isolation_counts_as_a_dynamics_in_agreement():
    assert list(ExamKind().labels({"lines": {"Dynamics": ["Isolation"]}})) == [("dynamics", "Dynamics.0", "isolation")]


def test_the_sample_goes_round_the_types(lab):
    items = [item("T3-06", n) for n in range(9)] + [item("T3-11", n) for n in range(3)] + [item("T2-01")]

    campaign = open_calibration(exam=exam_of(lab.project, *items), per_type=2, by=lab.lead)

    types = [each.shown["task_type"][:5] for each in campaign.items.order_by("position")]
    assert Counter(types) == {"T3-06": 2, "T3-11": 2, "T2-01": 1}
    assert len(set(types[:3])) == 3


def test_a_solver_is_given_no_key_and_a_malformed_answer_is_refused(lab):
    campaign = open_calibration(exam=exam_of(lab.project, item("T2-01")), by=lab.lead)

    given = with_token(lab.ann).post(f"/api/v1/campaigns/{campaign.pk}/next/").text

    assert "3,1,2,5,4" not in given.replace(" ", "").replace('"', "")
    for order in ([1, 2], [1, 1, 2, 3, 4], [1, 2, 3, 4, 9], None):
        with pytest.raises(Invalid):
            solve(campaign, lab.ann, Order=order)


def test_people_who_agree_against_the_key_send_it_to_review_and_people_who_differ_do_not(lab):
    exam = exam_of(lab.project, item("T3-06", 1), item("T3-06", 2), item("T3-06", 3))
    campaign = open_calibration(exam=exam, by=lab.lead)
    for first, second in (("Mutation", "Mutation"), ("Mutation", "Hybridization"), ("Speciation", "Speciation")):
        solve(campaign, lab.ann, Dynamics=first)
        solve(campaign, lab.bob, Dynamics=second)

    standings = standings_of(exam, exam.instances.all())

    assert [each.against_key for each in standings if each.needs_review] == [{"Dynamics": ("Mutation",)}]
    assert summarise_calibration(standings)["people"]["accuracy"] == pytest.approx(1 / 3)
    assert not campaign.items.filter(state="conflict").exists()


def test_a_corrected_key_marks_people_and_models_anew_and_the_old_one_is_kept(lab, contested):
    exam, _ = contested
    assert standing(exam).tallies == {"people": {"right": 0, "of": 2}, "models": {"right": 0, "of": 1}}

    review = review_key(
        instance=exam.instances.get(), by=lab.lead, decision="correct", reason="Kept.", lines={"Dynamics": "Mutation"}
    )

    assert (review.key_before, review.key_after) == ({"dynamics": "Speciation"}, {"dynamics": "Mutation"})
    assert standing(exam).tallies == {"people": {"right": 2, "of": 2}, "models": {"right": 1, "of": 1}}
    assert reports.build_report(exam, lab.lead)["systems"][0]["accuracy"] == 1


def test_a_kept_key_returns_to_review_only_with_a_new_answer(lab, contested):
    exam, campaign = contested

    review_key(instance=exam.instances.get(), by=lab.lead, decision="keep", reason="It is replaced.", after=0)

    assert not standing(exam).needs_review
    solve(campaign, lab.cat, Dynamics="Mutation")
    assert standing(exam).needs_review
    with pytest.raises(Outdated):
        review_key(instance=exam.instances.get(), by=lab.lead, decision="retire", reason="Stale.", after=0)


def test_a_retired_item_leaves_the_figures_and_the_queue(lab, contested):
    exam, campaign = contested

    page = signed_in(lab.lead).post(
        exam.instances.get().get_absolute_url(), {"decision": "retire", "reason": "Two fit.", "after": 0}, follow=True
    )

    assert "Two fit." in page.text
    assert reports.build_report(exam, lab.lead)["systems"][0]["items"] == 0
    assert lease(campaign, lab.cat) is None


@pytest.mark.parametrize("reveal", [blinding.reveal_exam, blinding.reveal_prompts])
def test_a_download_holds_no_item_that_came_after_its_check(lab, reveal):
    exam, both = exam_of(lab.project, item("T3-06"), item("T3-01")), lab.member("both", "admin", "annotator")
    kept, restored = exam.instances.all()
    Instance.objects.filter(pk=restored.pk).update(is_removed=True)

    to_read = reveal(exam, both)
    Instance.with_removed.update(is_removed=False)
    open_calibration(exam=exam, by=lab.lead)

    assert list(to_read) == [kept]
    with pytest.raises(Forbidden, match="would hold an item"):
        reveal(exam, both)


def test_set_aside_items_are_barred_for_everyone_in_one_query(lab):
    exam = exam_of(lab.project, item("T3-06"), item("T3-01"))
    campaign = open_calibration(exam=exam, by=lab.lead)
    Instance.objects.filter(pk=exam.instances.first().pk).update(is_retired=True)

    assert_barred_alike(campaign, [lab.ann, lab.bob], queries=1)


def test_whoever_answered_does_not_decide(lab, contested):
    exam, campaign = contested
    both = lab.member("both", "admin", "annotator")
    solve(campaign, both, Dynamics="Mutation")

    with pytest.raises(Forbidden):
        review_key(instance=exam.instances.get(), by=both, decision="retire", reason="Mine is right.")
