"""How well people agreed on one field: raw, alpha, Fleiss' kappa and AC1, each with a 95% interval.

Nothing in these figures names a label or a person.
"""

from dataclasses import dataclass, field, replace

import krippendorff
import numpy as np

from ideagene.stats.bootstrap import RESAMPLES, Estimate, Interval, estimate
from ideagene.stats.coefficients import Patterns
from ideagene.stats.labels import Codes, Labels
from ideagene.stats.shares import Share, share_of

FEW_ITEMS = 50
# Fewer items than this with any but the commonest label make the others rare.
FEW_EXCEPTIONS = 20
# AC1 exceeds kappa by this much only when the labels are very uneven.
UNEVEN_GAP = 0.2
# The `krippendorff` package builds arrays of units by values by values, of 8 bytes a cell.
PACKAGE_CELLS = 20_000_000


@dataclass(frozen=True)
class Agreement:
    # Units with any label. In most fields an item is one unit.
    items: int
    labels: int
    # The n of every figure: units with two or more labels.
    pairable_items: int
    level: str
    percent_agreement: float | None = None
    percent_agreement_ci: Interval | None = None
    alpha: float | None = None
    alpha_ci: Interval | None = None
    fleiss_kappa: float | None = None
    fleiss_kappa_ci: Interval | None = None
    gwet_ac1: float | None = None
    gwet_ac1_ci: Interval | None = None
    # Alpha at every level that the scale allows.
    alphas: dict[str, Estimate] = field(default_factory=dict)
    # Why the coefficients are None, when they are.
    undefined: str | None = None
    warning: str | None = None


def measure(labels: Labels, *, seed: int = 0) -> Agreement:
    """The units of one item (the gene fates of a diff) are not independent, so they are resampled together."""
    level, levels = labels.scale.level, labels.scale.levels
    shared = np.bincount(labels.unit) >= 2
    found = Agreement(labels.units, len(labels.value), int(shared.sum()), level)
    if not shared.any():
        return replace(found, undefined="no shared items")

    patterns, owners = Patterns(labels), labels.item_of_unit()
    raw = _raw(patterns, owners)
    found = replace(found, percent_agreement=raw.value, percent_agreement_ci=raw.ci)
    estimates = estimate(
        lambda weights: patterns.alphas(weights, levels) | patterns.kappas(weights),
        item=owners,
        pattern=patterns.of_unit,
        patterns=len(patterns.sizes),
        width=len(labels.values),
        seed=seed,
    )
    if estimates[level].value is None:
        return replace(found, undefined="only one label was used")
    if raw.items == 1:
        # Resampling the items that have one label would give an interval that says nothing of agreement.
        estimates = {name: Estimate(figure.value) for name, figure in estimates.items()}

    alphas = {each: _by_package(estimates[each], patterns, each) for each in levels}
    found = replace(
        found,
        alpha=alphas[level].value,
        alpha_ci=alphas[level].ci,
        fleiss_kappa=estimates["fleiss_kappa"].value,
        fleiss_kappa_ci=estimates["fleiss_kappa"].ci,
        gwet_ac1=estimates["gwet_ac1"].value,
        gwet_ac1_ci=estimates["gwet_ac1"].ci,
        alphas=alphas,
    )
    paired = shared[labels.unit]
    return replace(
        found, warning=" ".join(_warnings(found, raw.items, labels.item[paired], labels.value[paired])) or None
    )


def raw_agreement(labels: Labels) -> Share:
    return _raw(Patterns(labels), labels.item_of_unit()) if labels.units else Share()


def _raw(patterns: Patterns, owners: Codes) -> Share:
    hits, trials = patterns.agreement[patterns.of_unit], patterns.is_shared[patterns.of_unit]
    return share_of(np.bincount(owners, hits), np.bincount(owners, trials))


def _by_package(own: Estimate, patterns: Patterns, level: str) -> Estimate:
    """The value that people will check against, unless the package would run out of memory."""
    if len(patterns.of_unit) * len(patterns.positions) ** 2 > PACKAGE_CELLS:
        return own
    counts = patterns.counts.toarray().astype(np.int32).take(patterns.of_unit, axis=0)
    value = krippendorff.alpha(value_counts=counts, value_domain=patterns.positions, level_of_measurement=level)  # type: ignore[arg-type]
    return replace(own, value=float(value))


def _warnings(found: Agreement, items: int, item: Codes, value: Codes) -> list[str]:
    warnings = []
    exceptions = np.count_nonzero(np.bincount(item[value != np.bincount(value).argmax()]))
    if items == 1:
        warnings.append("One item gives no interval.")
    elif found.percent_agreement == 1:
        warnings.append("Nobody disagreed, so only the interval of raw agreement shows the uncertainty.")
    elif items < FEW_ITEMS:
        warnings.append(f"With fewer than {FEW_ITEMS} items the intervals tend to be too narrow.")
    elif exceptions < FEW_EXCEPTIONS:
        warnings.append("All labels but one are rare, so the intervals tend to be too narrow.")
    if left_out := found.alphas[found.level].undefined_resamples:
        warnings.append(f"Alpha was undefined in {left_out:,} of {RESAMPLES:,} resamples, which were left out.")
    if (found.gwet_ac1 or 0) - (found.fleiss_kappa or 0) > UNEVEN_GAP:
        warnings.append("The labels are very uneven, which lowers alpha and kappa: read them beside raw and AC1.")
    return warnings
