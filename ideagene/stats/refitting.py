"""A bootstrap of Bradley-Terry ratings that fits all resamples at once.

Battles collapse into cells, a pair and an outcome each. Every resample starts at the full fit and steps with the full
fit's information, which needs only matrix products. The few that this does not settle get Newton's method.
"""

import numpy as np
from scipy import sparse

from ideagene.stats.bootstrap import Estimate, estimate
from ideagene.stats.labels import Numbers
from ideagene.stats.ranking import CENTRE, ELO, SINGULAR, design_of, level_of, maximise
from ideagene.stats.results import Results

# A fiftieth of an Elo point.
TOLERANCE = 1e-4
SHARED_STEPS = 12
NEWTON_STEPS = 12
LONGEST_STEP = 2


def bootstrap(results: Results, *, seed: int = 0) -> list[Estimate]:
    """Each system's Elo with its percentile interval. Questions are resampled whole."""
    pairs = Pairs(results)

    def elo(weights: Numbers) -> dict[str, Numbers]:
        return dict(zip(results.systems, CENTRE + ELO * pairs.refit(weights), strict=True))

    size = len(results.systems)
    found = estimate(elo, item=results.question, pattern=pairs.cell, patterns=pairs.cells, width=size**2, seed=seed)
    return [found[name] for name in results.systems]


class Pairs:
    """The pairs that met. Arrays have a row for each pair or system, and a column for each resample."""

    def __init__(self, results: Results) -> None:
        size = len(results.systems)
        low, high = np.minimum(results.left, results.right), np.maximum(results.left, results.right)
        keys, pair = np.unique(low * size + high, return_inverse=True)
        score = np.where(results.left == low, results.score, 1 - results.score)
        self.low, self.high = np.divmod(keys, size)
        self.cell, self.cells = 3 * pair + (2 * score).astype(np.int64), 3 * len(keys)
        self.design = design_of(self.low, self.high, size)
        self.across: sparse.csr_array = self.design.T.tocsr()
        self.level = level_of(results.groups)
        self.prior = np.bincount(pair, results.prior)
        won = np.asarray(np.bincount(pair, score) + self.prior / 2, float)
        played = np.asarray(np.bincount(pair) + self.prior, float)
        self.full = maximise(self.design, won, played, results.groups)

    def refit(self, weights: Numbers) -> Numbers:
        """The strengths, from the cells' weights. NaN for a system that a resample lacks."""
        lost, tied, beat = weights[0::3], weights[1::3], weights[2::3]
        battles = lost + tied + beat
        won, played = beat + (tied + self.prior[:, None]) / 2, battles + self.prior[:, None]
        start = np.repeat(self.full.strengths[:, None], weights.shape[1], axis=1)
        strengths, open_ = self._by_shared_steps(start, won, played)
        strengths[:, open_], stuck = self._by_newton(start[:, open_], won[:, open_], played[:, open_])
        # These have no maximum. Each system gets about one tie, shared among its opponents.
        open_, opponents = open_[stuck], abs(self.across).sum(axis=1)
        tie = 1 / np.minimum(opponents[self.low], opponents[self.high])[:, None]
        strengths[:, open_], _ = self._by_newton(start[:, open_], won[:, open_] + tie / 2, played[:, open_] + tie)
        return np.where(abs(self.across) @ battles > 0, strengths, np.nan)

    def _chance(self, strengths: Numbers) -> Numbers:
        powers = np.exp(strengths)
        low = powers[self.low]
        return np.asarray(low / (low + powers[self.high]))

    def _by_shared_steps(self, start: Numbers, won: Numbers, played: Numbers) -> tuple[Numbers, np.ndarray]:
        """With the resamples that are not settled."""
        strengths, wins, open_ = start.copy(), self.across @ won, np.arange(start.shape[1])
        for _ in range(SHARED_STEPS):
            slope = wins - self.across @ (played * self._chance(strengths[:, open_]))
            # Not a BLAS product: at this size, waking its threads costs more than they save.
            step = np.einsum("ij,jr->ir", self.full.covariance, slope)
            strengths[:, open_] += step.clip(-LONGEST_STEP, LONGEST_STEP)
            if not (moving := np.abs(step).max(axis=0) > TOLERANCE).all():
                open_, wins, played = open_[moving], wins[:, moving], played[:, moving]
        return strengths, open_

    def _by_newton(self, start: Numbers, won: Numbers, played: Numbers) -> tuple[Numbers, np.ndarray]:
        strengths, open_, diagonal = start.copy(), np.arange(start.shape[1]), np.arange(len(start))
        for _ in range(NEWTON_STEPS):
            if not len(open_):
                break
            chance = self._chance(strengths[:, open_])
            spread = played[:, open_] * chance * (1 - chance)
            information = np.zeros((len(open_), *self.level.shape))
            information[:, self.low, self.high] = information[:, self.high, self.low] = -spread.T
            information[:, diagonal, diagonal] = (abs(self.across) @ spread).T + SINGULAR
            slope = self.across @ (won[:, open_] - played[:, open_] * chance)
            step = np.linalg.solve(information + self.level, slope.T[:, :, None])[:, :, 0].T
            longest = np.abs(step).max(axis=0)
            strengths[:, open_] += step / np.maximum(1, longest / LONGEST_STEP)
            open_ = open_[longest > TOLERANCE]
        return strengths, open_
