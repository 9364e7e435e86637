"""The Bradley-Terry model: the log odds that one system beats another are the gap between their strengths."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from ideagene.stats.labels import Codes, Numbers

# Elo points to a unit of strength, and the mean rating.
ELO = 400 / math.log(10)
CENTRE = 1000
MOST_STEPS = 60
TOLERANCE = 1e-6
SINGULAR = 1e-9


class NoMaximum(ValueError):
    """The battles fit ever better as some figure grows, or cannot tell two figures apart."""


@dataclass(frozen=True)
class Fit:
    """In log odds. The strengths of a group sum to zero, and the coefficients of any further terms follow them."""

    strengths: Numbers
    covariance: Numbers

    @property
    def elo(self) -> Numbers:
        return CENTRE + ELO * self.strengths


def fit(wins: ArrayLike, *, prior: bool = False) -> Fit:
    """`wins[i][j]` is how often i beat j, with a tie as half a win each.

    The prior gives each system one tie, shared among all the others. With it, any matrix has a fit, even an empty one.
    """
    won = np.asarray(wins, dtype=float)
    systems = len(won)
    if systems < 2:
        return Fit(np.zeros(systems), np.zeros((systems, systems)))
    if prior:
        won = won + 0.5 / (systems - 1)
    elif not has_maximum(won):
        raise NoMaximum
    played = won + won.T
    left, right = np.nonzero(np.triu(played, 1))
    return maximise(
        design_of(left, right, systems), won[left, right], played[left, right], np.zeros(systems, dtype=np.int64)
    )


def groups_of(wins: Numbers) -> Codes:
    """Each system's group. Those of two groups never met, not even through others."""
    return np.asarray(connected_components(wins > 0, connection="weak")[1], dtype=np.int64)


def tiers_of(wins: Numbers) -> Codes:
    """Each system's tier. Between two tiers, every battle went the same way."""
    return np.asarray(connected_components(wins > 0, connection="strong")[1], dtype=np.int64)


def has_maximum(wins: Numbers) -> bool:
    return not tiers_of(wins).any()


def design_of(left: Codes, right: Codes, systems: int, terms: Numbers | None = None) -> sparse.csr_array:
    """A row for each battle, or set of like battles: 1 for the left system, -1 for the right, then the terms."""
    rows = np.arange(len(left))
    signs = np.repeat([1.0, -1.0], len(left))
    sides = sparse.csr_array((signs, (np.tile(rows, 2), np.concatenate([left, right]))), shape=(len(left), systems))
    return sides if terms is None else sparse.hstack([sides, sparse.csr_array(terms)], format="csr")


def level_of(groups: Codes) -> Numbers:
    """Raising a group's strengths alike changes nothing. Adding that direction makes the information invertible."""
    return np.asarray((groups[:, None] == groups) / np.bincount(groups)[groups], dtype=float)


def maximise(design: sparse.csr_array, won: Numbers, played: Numbers, groups: Codes) -> Fit:
    """Newton's method. In each row of the design, the left side won `won` of `played`."""
    level = np.zeros((design.shape[1],) * 2)
    level[: len(groups), : len(groups)] = level_of(groups)
    across = design.T.tocsr()

    def loss(at: Numbers) -> float:
        odds = design @ at
        return float(played @ np.logaddexp(0, odds) - won @ odds)

    estimate = np.zeros(design.shape[1])
    for _ in range(MOST_STEPS):
        chance = expit(design @ estimate)
        information = (across.multiply(played * chance * (1 - chance)) @ design).toarray() + level
        if np.linalg.eigvalsh(information)[0] < SINGULAR * max(1, information.max() / 1000):
            break
        step = np.linalg.solve(information, across @ (won - played * chance))
        if np.abs(step).max() < TOLERANCE:
            return Fit(estimate + step, np.linalg.inv(information) - level)
        # A full step can overshoot where the results are lopsided.
        while np.abs(step).max() > 0.1 and loss(estimate + step) > loss(estimate):
            step /= 2
        estimate = estimate + step
    raise NoMaximum
