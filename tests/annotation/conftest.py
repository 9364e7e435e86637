import pytest

from annotation.models import Conflict
from tests.support.lab import answer


@pytest.fixture
def campaign(lab):
    return lab.campaign(steps=1)


@pytest.fixture
def conflict(lab, campaign):
    """`ann` and `bob` differ on the driver alone."""
    answer(campaign, lab.ann, rationale="First view.")
    answer(campaign, lab.bob, driver="niche", rationale="Second view.")
    return Conflict.objects.get()
