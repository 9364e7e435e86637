"""An interval for a share of independent trials that holds its level at every size and rate."""

TAIL = 0.025


def exact_interval(hits: int, trials: int, undecided: int = 0) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. Wilson's is narrower, but covers too rarely where hits are few.

    The `undecided` are further trials. They count as misses at the lower end, and as hits at the upper end.
    """
    from scipy.special import betaincinv

    size, most = trials + undecided, hits + undecided
    low = float(betaincinv(hits, size - hits + 1, TAIL)) if hits else 0.0
    high = float(betaincinv(most + 1, size - most, 1 - TAIL)) if most < size else 1.0
    return low, high
