"""Krippendorff's alpha, Fleiss' kappa and Gwet's AC1 for many weightings of the same patterns of labels."""

from functools import cached_property

import numpy as np

from ideagene.stats.bootstrap import distinct_groups
from ideagene.stats.labels import Labels, Numbers


class Patterns:
    """The distinct ways in which units were labelled. Weights are patterns by resamples."""

    def __init__(self, labels: Labels) -> None:
        self.counts, self.of_unit = distinct_groups(labels.unit, labels.value, len(labels.values))
        self.by_value = self.counts.T
        self.positions = labels.positions
        self.sizes = self.counts.sum(axis=1)
        self.is_shared = self.sizes >= 2
        # What one ordered pair of a unit's labels weighs. A lone label has no pair.
        self.pair_weight = self.is_shared / np.maximum(self.sizes - 1, 1)
        self.unequal_pairs = self.sizes**2 - self.counts.power(2).sum(axis=1)
        self.agreement = self.is_shared - self.unequal_pairs * self.pair_weight / self.sizes
        self.used = np.count_nonzero(self.counts.sum(axis=0))

    def alphas(self, weights: Numbers, levels: tuple[str, ...]) -> dict[str, Numbers]:
        totals = self.by_value @ (weights * self.is_shared[:, None])
        varies = np.count_nonzero(totals, axis=0) > 1
        return {level: np.where(varies, self._alpha(weights, totals, level), np.nan) for level in levels}

    def kappas(self, weights: Numbers) -> dict[str, Numbers]:
        """Agreement is averaged over the shared units, and the label shares over all."""
        observed = self.agreement @ weights / (self.is_shared @ weights)
        shares = self.by_value @ (weights / self.sizes[:, None]) / weights.sum(axis=0)
        fleiss = np.where(np.count_nonzero(shares, axis=0) > 1, (shares**2).sum(axis=0), np.nan)
        # The categories of AC1 are those of the whole sample, so it is defined in a resample with one label.
        gwet = (shares * (1 - shares)).sum(axis=0) / (self.used - 1)
        return {"fleiss_kappa": (observed - fleiss) / (1 - fleiss), "gwet_ac1": (observed - gwet) / (1 - gwet)}

    def _alpha(self, weights: Numbers, totals: Numbers, level: str) -> Numbers:
        """From the summed distances of the ordered pairs within each unit, and of all pairs."""
        size = totals.sum(axis=0)
        if level == "nominal":
            within, overall = self.unequal_pairs[:, None], size**2 - (totals**2).sum(axis=0)
        elif level == "ratio":
            within, overall = self._ratios_within[:, None], (totals * (self._ratios @ totals)).sum(axis=0)
        else:
            # The ordinal distance is the interval distance between mid-ranks, which differ by resample.
            places = totals.cumsum(axis=0) - totals / 2 if level == "ordinal" else self.positions[:, None]
            places = places - places.mean(axis=0)
            within = self.sizes[:, None] * (self.counts @ places**2) - (self.counts @ places) ** 2
            overall = size * (totals * places**2).sum(axis=0) - (totals * places).sum(axis=0) ** 2
        return 1 - (size - 1) * (self.pair_weight @ (weights * within)) / overall

    @cached_property
    def _ratios(self) -> Numbers:
        sums = np.add.outer(self.positions, self.positions)
        return (np.subtract.outer(self.positions, self.positions) / np.where(sums == 0, 1, sums)) ** 2

    @cached_property
    def _ratios_within(self) -> Numbers:
        rows = np.split(np.arange(self.counts.nnz), self.counts.indptr[1:-1])
        times, values = self.counts.data, self.counts.indices
        return np.array([times[row] @ self._ratios[np.ix_(values[row], values[row])] @ times[row] for row in rows])
