import numpy as np
import pytest
from scipy.stats import spearmanr

from ideagene.stats.correlation import spearman


def test_spearman_matches_scipy_with_ties():
    first, second = np.random.default_rng(0).integers(0, 6, (2, 40))
    found = spearman(first, first + second)
    assert found.value == pytest.approx(spearmanr(first, first + second).statistic)
    assert found.ci[0] < found.value < found.ci[1]


@pytest.mark.parametrize("first, second", [([], []), ([1, 2], [1, 2]), ([1, 2, 3], [5, 5, 5])])
def test_too_few_or_constant_values_are_undefined(first, second):
    assert spearman(first, second).value is None


def test_a_perfect_order_of_few_things_keeps_a_wide_interval():
    found = spearman([1, 2, 3, 4, 5], [2, 4, 8, 16, 32])
    assert found.value == found.ci[1] == 1
    assert found.ci[0] < 0.3
