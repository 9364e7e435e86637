"""Cohen's kappa for each two annotators, on the units that both labelled."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from ideagene.stats.agreement import FEW_ITEMS
from ideagene.stats.bootstrap import Estimate, estimate
from ideagene.stats.labels import Codes, Labels, Numbers, tally
from ideagene.stats.shares import Share, share_of

MOST_PAIRS = 200
# Of a larger crowd, only those with the most labels are paired.
MOST_ANNOTATORS = 1000


@dataclass(frozen=True)
class Pair:
    annotators: tuple[Any, Any]
    # Units that both labelled.
    items: int
    raw: Share
    # `unweighted`, and on an ordered scale `linear` and `quadratic`.
    kappa: dict[str, Estimate] = field(default_factory=dict)
    undefined: str | None = None
    warning: str | None = None


def compare_pairs(labels: Labels, most: int = MOST_PAIRS) -> tuple[list[Pair], int]:
    """The pairs that share the most units, and how many more there are."""
    if not labels.units:
        return [], 0
    busiest = np.sort(np.argsort(-np.bincount(labels.annotator), kind="stable")[:MOST_ANNOTATORS])
    took_part = tally(labels.annotator, labels.unit, (len(labels.annotators), labels.units)).sign()[busiest]
    met = sparse.triu(took_part @ took_part.T, k=1, format="coo")
    chosen = np.lexsort((met.col, met.row, -met.data))[:most]
    pairs = [_compare(labels, busiest[met.row[each]], busiest[met.col[each]]) for each in chosen]
    return pairs, met.nnz - len(pairs)


def _compare(labels: Labels, one: int, other: int) -> Pair:
    ones, others = np.flatnonzero(labels.annotator == one), np.flatnonzero(labels.annotator == other)
    _, here, there = np.intersect1d(labels.unit[ones], labels.unit[others], return_indices=True)
    item, first, second = labels.item[ones[here]], labels.value[ones[here]], labels.value[others[there]]
    names = (labels.annotators[one], labels.annotators[other])
    raw = share_of(np.bincount(item, first == second), np.bincount(item))

    used, codes = np.unique(np.concatenate([first, second]), return_inverse=True)
    if len(used) < 2:
        return Pair(names, len(item), raw, undefined="only one label was used")
    cells, pattern = np.unique(codes[: len(item)] * len(used) + codes[len(item) :], return_inverse=True)
    table = _Table(*np.divmod(cells, len(used)), labels.positions[used], is_ordered=len(labels.scale.levels) > 1)
    kappa = estimate(table.kappas, item=item, pattern=pattern, patterns=len(cells), width=len(used))
    few = f"With fewer than {FEW_ITEMS} shared items the intervals tend to be too narrow."
    return Pair(names, len(item), raw, kappa, warning=few if raw.items < FEW_ITEMS else None)


class _Table:
    """The cells of two people's cross table that occur. Weights are cells by resamples."""

    def __init__(self, rows: Codes, columns: Codes, positions: Numbers, *, is_ordered: bool) -> None:
        self.is_ordered = is_ordered
        self.places = positions - positions.mean()
        self.differs = rows != columns
        self.gaps = np.abs(positions[rows] - positions[columns])
        cells = np.arange(len(rows))
        self.margins = [tally(side, cells, (len(positions), len(cells))) for side in (rows, columns)]

    def kappas(self, weights: Numbers) -> dict[str, Numbers]:
        """Each is 1 less the observed distance over the distance of independent labels."""
        shares = weights / weights.sum(axis=0)
        first, second = (margin @ shares for margin in self.margins)
        distances = {"unweighted": (self.differs @ shares, 1 - (first * second).sum(axis=0))}
        if self.is_ordered:
            # Two labels span a step of the scale when exactly one of them lies below it.
            low, other_low = first.cumsum(axis=0)[:-1], second.cumsum(axis=0)[:-1]
            spans = low + other_low - 2 * low * other_low
            distances["linear"] = (self.gaps @ shares, np.abs(np.diff(self.places)) @ spans)
            squares = self.places**2 @ (first + second) - 2 * (self.places @ first) * (self.places @ second)
            distances["quadratic"] = (self.gaps**2 @ shares, squares)
        varies = np.count_nonzero(first + second, axis=0) > 1
        return {name: np.where(varies, 1 - seen / chance, np.nan) for name, (seen, chance) in distances.items()}
