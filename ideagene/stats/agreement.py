"""Agreement on nominal labels: raw, Krippendorff's alpha with a 95% interval, Fleiss' kappa and Gwet's AC1."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import krippendorff
import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
FEW_ITEMS = 50

# The labels that different people gave to one thing.
Unit = Sequence[Hashable]
Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Agreement:
    items: int
    labels: int
    # The n of every figure: items with two or more labels.
    pairable_items: int
    percent_agreement: float | None = None
    alpha: float | None = None
    alpha_ci: tuple[float, float] | None = None
    fleiss_kappa: float | None = None
    gwet_ac1: float | None = None
    # Why the coefficients are None, when they are.
    undefined: str | None = None
    warning: str | None = None


def measure(clusters: Iterable[Sequence[Unit]], *, seed: int = 0) -> Agreement:
    """Units in one cluster (the gene fates of one diff) are not independent, so they are resampled together."""
    owned = [(number, unit) for number, cluster in enumerate(clusters) for unit in cluster if unit]
    counts = _value_counts([unit for _, unit in owned])
    sizes = counts.sum(axis=1)
    pairable = sizes >= 2
    totals = (len(owned), int(sizes.sum()), int(pairable.sum()))
    if not pairable.any():
        return Agreement(*totals, undefined="no shared items")

    shared, shared_sizes = counts[pairable], sizes[pairable]
    matches = (shared * (shared - 1)).sum(axis=1) / (shared_sizes - 1)
    observed = float((matches / shared_sizes).mean())
    if np.count_nonzero(shared.sum(axis=0)) < 2:
        return Agreement(*totals, percent_agreement=observed, undefined="only one label was used")

    shares = (counts / sizes[:, None]).mean(axis=0)
    owners = np.array([number for number, _ in owned])[pairable]
    interval, warning = _alpha_interval(np.column_stack([matches, shared]), owners, seed)
    return Agreement(
        *totals,
        percent_agreement=observed,
        alpha=float(krippendorff.alpha(value_counts=shared.astype(int), level_of_measurement="nominal")),
        alpha_ci=interval,
        fleiss_kappa=_beyond_chance(observed, float(shares @ shares)),
        gwet_ac1=_beyond_chance(observed, float(shares @ (1 - shares)) / (len(shares) - 1)),
        warning=warning,
    )


def _value_counts(units: list[Unit]) -> Matrix:
    values = sorted({label for unit in units for label in unit}, key=repr)
    columns = {value: column for column, value in enumerate(values)}
    counts = np.zeros((len(units), len(values)))
    for row, unit in enumerate(units):
        for label, times in Counter(unit).items():
            counts[row, columns[label]] = times
    return counts


def _beyond_chance(observed: float, chance: float) -> float:
    return (observed - chance) / (1 - chance)


def _alpha_interval(
    unit_sums: Matrix, owners: NDArray[np.int64], seed: int
) -> tuple[tuple[float, float] | None, str | None]:
    """A percentile bootstrap over clusters.

    Nominal alpha needs only the sums of matching coincidences and of each value. Clusters with equal sums are
    one pattern, so a resample is a multinomial draw over patterns and all resamples are one matrix product.
    """
    _, cluster_of = np.unique(owners, return_inverse=True)
    clusters = int(cluster_of.max()) + 1
    if clusters < 2:
        return None, "One item gives no interval."
    sums = np.zeros((clusters, unit_sums.shape[1]))
    np.add.at(sums, cluster_of, unit_sums)
    patterns, frequencies = np.unique(sums, axis=0, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(clusters, frequencies / clusters, size=RESAMPLES) @ patterns

    matches, values = drawn[:, 0], drawn[:, 1:]
    total = values.sum(axis=1)
    expected = total**2 - (values**2).sum(axis=1)
    defined = expected > 0
    alphas = 1 - ((total - 1) * (total - matches))[defined] / expected[defined]
    low, high = np.percentile(alphas, [2.5, 97.5])

    warnings = []
    if clusters < FEW_ITEMS:
        warnings.append(f"With fewer than {FEW_ITEMS} items the interval tends to be too narrow.")
    if not defined.all():
        warnings.append(f"{np.count_nonzero(~defined)} of {RESAMPLES} resamples had one label and were left out.")
    return (float(low), float(high)), " ".join(warnings) or None
