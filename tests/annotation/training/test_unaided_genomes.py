"""A known step shows its papers' genes, so it waits for whoever has yet to write those unaided."""

import pytest

from annotation.campaigns import lifecycle
from annotation.models import Campaign, Item
from annotation.training.qualification import NotAdmitted
from annotation.work import leasing
from tests.support.editor import page
from tests.support.lab import lease, signed_in


@pytest.fixture
def unaided(lab, course):
    campaign = lifecycle.open_campaign(project=lab.project, kind="genome", groups=[course.gold[0].group])
    campaign.items.update(is_assisted=False)
    return campaign


@pytest.mark.parametrize("purpose", ["practice", "qualification"])
def test_practice_and_the_test_wait_and_say_why(lab, course, unaided, purpose):
    course.use(purpose, course.gold[:1])

    with pytest.raises(NotAdmitted, match="Do your genome campaign first"):
        lease(course.campaign, lab.cat)
    assert "Do your genome campaign first" in page(signed_in(lab.cat), "queue", course.campaign).text

    lifecycle.set_status(campaign=unaided, status=Campaign.Status.CLOSED, by=lab.lead)
    assert lease(course.campaign, lab.cat).trial.purpose == purpose


def test_a_hidden_check_waits(lab, course, unaided):
    course.use("check", course.gold[:1], check_rate=50)
    assert leasing.queue_status(campaign=course.campaign, member=lab.cat).ready == course.campaign.items.count()

    while held := lease(course.campaign, lab.cat):
        leasing.skip(assignment=held)
    assert not Item.with_trials.filter(is_trial=True).exists()

    lifecycle.set_status(campaign=unaided, status=Campaign.Status.CLOSED, by=lab.lead)
    assert lease(course.campaign, lab.cat).trial.purpose == "check"
