"""Ratings with their intervals and rank ranges, raw or with side and length held equal."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, stdtrit

from ideagene.stats.labels import Codes, Numbers
from ideagene.stats.ranking import design_of, maximise
from ideagene.stats.results import Results
from ideagene.stats.shares import Z

SIDE, LENGTH = "side", "length"
# Below this, the spread between questions is too rough a measure to narrow an interval.
FEW_QUESTIONS = 10
# Questions that happen to go alike would give an interval no width. It keeps this part of that for unrelated battles.
LEAST_WIDTH = 0.5


@dataclass(frozen=True)
class Ratings:
    """In log odds: each system's strength, then each term's coefficient."""

    terms: tuple[str, ...]
    values: Numbers
    errors: Numbers
    # From the value to either end of its 95% interval.
    reach: Numbers
    # By system, within its group: its rank, and the best and the worst that the battles allow.
    rank: Codes
    best: Codes
    worst: Codes


def rate(results: Results, terms: tuple[str, ...] = ()) -> Ratings:
    """Raises NoMaximum when a term cannot be told from the strengths, or explains every result."""
    systems = len(results.systems)
    design, battle, score, weight = _rows(results, terms)
    prior = results.prior[battle] * weight
    found = maximise(design, weight * score + prior / 2, weight + prior, results.groups)

    questions = int(results.question.max()) + 1
    clustered = found.covariance
    if results.has_questions and questions > 1:
        misses = weight * (score - expit(design @ found.strengths))
        pulls = sparse.csr_array((misses, (results.question[battle], np.arange(len(battle))))) @ design
        free, size = design.shape[1] - results.groups.max() - 1, len(results.score)
        correction = questions / (questions - 1) * (size - 1) / max(1, size - free)
        clustered = correction * found.covariance @ (pulls.T @ pulls).toarray() @ found.covariance

    seen = np.concatenate([results.questions_by_system, np.full(len(terms), questions)])
    factor = np.where(results.has_questions & (seen > 1), stdtrit(np.maximum(1, seen - 1), 0.975), Z)
    is_thin = (seen < FEW_QUESTIONS) | np.pad(provisional(results), (0, len(terms)))
    floor = Z * np.where(is_thin, 1, LEAST_WIDTH)
    errors = _root(np.diag(clustered))
    reach = np.maximum(factor * errors, floor * _root(np.diag(found.covariance)))

    margin = np.maximum(
        np.maximum.outer(factor, factor) * _errors_of_gaps(clustered),
        np.maximum.outer(floor, floor) * _errors_of_gaps(found.covariance),
    )[:systems, :systems]
    together = results.groups[:, None] == results.groups
    behind = np.where(together, found.strengths[:systems] - found.strengths[:systems, None], 0).round(8)
    rank, best = 1 + (behind > 0).sum(axis=1), 1 + (behind > margin).sum(axis=1)
    worst = together.sum(axis=1) - (-behind > margin).sum(axis=1)
    return Ratings(terms, found.strengths, errors, reach, rank, best, worst)


def provisional(results: Results) -> np.ndarray:
    """By system: whether its place rests on the prior, because it is outside the one largest tier of its group."""
    sizes = np.bincount(results.tiers)[results.tiers]
    rivals = (results.groups[:, None] == results.groups) & (results.tiers[:, None] != results.tiers)
    return np.asarray((rivals & (sizes >= sizes[:, None])).any(axis=1))


def _rows(results: Results, terms: tuple[str, ...]) -> tuple[sparse.csr_array, Codes, Numbers, Numbers]:
    """The design, and each row's battle, score and weight. For the side, a battle in both orders is two half rows."""
    twice = ~np.isnan(results.orders[:, 0]) & (SIDE in terms)
    battle = np.concatenate([np.arange(len(twice)), np.flatnonzero(twice)])
    score = np.concatenate([np.where(twice, results.orders[:, 0], results.score), results.orders[twice, 1]])
    columns = {SIDE: np.repeat([1.0, -1.0], [len(twice), twice.sum()])}
    if results.lead is not None:
        columns[LENGTH] = results.lead[battle]
    extra = np.column_stack([columns[term] for term in terms]) if terms else None
    design = design_of(results.left[battle], results.right[battle], len(results.systems), extra)
    return design, battle, score, np.where(twice, 0.5, 1)[battle]


def _errors_of_gaps(covariance: Numbers) -> Numbers:
    return _root(np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance)


def _root(variances: Numbers) -> Numbers:
    return np.sqrt(np.maximum(0, variances))
