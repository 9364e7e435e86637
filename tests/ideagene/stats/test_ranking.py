import math

import numpy as np
import pytest

from ideagene.stats.ranking import NoMaximum, fit


def test_two_systems_are_as_far_apart_as_their_log_odds():
    found = fit([[0, 30], [20, 0]])
    assert found.elo[0] - found.elo[1] == pytest.approx(400 * math.log10(1.5))
    assert found.elo.mean() == pytest.approx(1000)
    assert [1, -1] @ found.covariance @ [1, -1] == pytest.approx(1 / 30 + 1 / 20)


@pytest.mark.parametrize("wins", [[[0, 2], [0, 0]], np.zeros((3, 3)), np.kron(np.eye(2), [[0, 3], [1, 0]])])
def test_only_the_prior_fits_unbeaten_or_unconnected_systems(wins):
    with pytest.raises(NoMaximum):
        fit(wins)
    found = fit(wins, prior=True)
    assert np.isfinite(found.strengths).all()
    assert (np.diag(found.covariance) > 0).all()


def test_a_long_lopsided_chain_converges():
    wins = np.diag([1e6] * 19, 1) + np.diag([1.0] * 19, -1)
    assert -np.diff(fit(wins).strengths) == pytest.approx(math.log(1e6))
