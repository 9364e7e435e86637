"""How many judgments the choice of pairs saves over uniform pairs, in seeded simulations.

Votes follow the Bradley-Terry model. As in a campaign, each pair of systems meets at most once for a question and
setting, and a judge stays with one for a few battles. Both ways of choosing meet the same true ratings, and
the same result at a pair's nth meeting.

Votes are independent and have no ties, and each pair has one judge. The intervals whose coverage is counted are the
fit's own, and not the leaderboard's clustered ones.
"""

import argparse
from itertools import combinations
from random import Random

import numpy as np
from scipy.special import expit

from ideagene.stats.pairing import REFIT_EVERY, SITTING, choose
from ideagene.stats.ranking import ELO, fit, has_maximum

SYSTEMS = 14
# Thirty questions in three settings.
CELLS = 90
UNIFORM_JUDGMENTS = 1000
CHECKS = range(400, UNIFORM_JUDGMENTS + 1, 100)
PAIRS = list(combinations(range(SYSTEMS), 2))
ONE, OTHER = np.transpose(PAIRS)


def campaign(truth: np.ndarray, luck: np.ndarray, random: Random, *, is_uniform: bool) -> list[tuple[int, float]]:
    """At each check: the pairs that are in the wrong order, and the share of 95% intervals that hold the truth."""
    wins = np.zeros((SYSTEMS, SYSTEMS))
    cells = [list(PAIRS) for _ in range(CELLS)]
    found, since = [], []
    for number in range(UNIFORM_JUDGMENTS):
        if number % REFIT_EVERY == 0 and not is_uniform:
            so_far, since = fit(wins, prior=True), []
        left = cells[number // SITTING % CELLS]
        one, other = left.pop(random.randrange(len(left)) if is_uniform else choose(left, so_far, since, random))
        since.append((one, other))
        draw = luck[one, other, int(wins[one, other] + wins[other, one])]
        wins[(one, other) if draw < expit(truth[one] - truth[other]) else (other, one)] += 1
        if number + 1 in CHECKS:
            fitted = fit(wins, prior=not has_maximum(wins))
            wrong = (fitted.strengths[ONE] - fitted.strengths[OTHER]) * (truth[ONE] - truth[OTHER]) <= 0
            held = np.abs(fitted.strengths - truth) <= 1.96 * np.sqrt(np.diag(fitted.covariance))
            found.append((wrong.sum(), held.mean()))
    return found


def saving(uniform: np.ndarray, chosen: np.ndarray) -> float:
    """Misordered pairs fall as a power of the judgments. The fitted line says when they reach uniform's last figure."""
    slope, level = np.polyfit(np.log(CHECKS), np.log(chosen[:, :, 0].mean(axis=0)), 1)
    return 1 - np.exp((np.log(uniform[:, -1, 0].mean()) - level) / slope) / UNIFORM_JUDGMENTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=600)
    parser.add_argument("--sd", type=float, default=200, help="of the true ratings, in Elo points")
    options = parser.parse_args()
    generator, random = np.random.default_rng(1), Random(1)
    truths = generator.normal(0, options.sd / ELO, (options.runs, SYSTEMS))
    truths -= truths.mean(axis=1, keepdims=True)
    lucks = generator.random((options.runs, SYSTEMS, SYSTEMS, CELLS))
    uniform, chosen = (
        np.array([campaign(*run, random, is_uniform=is_uniform) for run in zip(truths, lucks, strict=True)])
        for is_uniform in (True, False)
    )
    print(f"{SYSTEMS} systems, SD {options.sd:g}, {options.runs} runs")
    print("judgments  misordered: uniform  chosen  coverage: uniform  chosen")
    for judgments, first, second in zip(CHECKS, uniform.mean(axis=0), chosen.mean(axis=0), strict=True):
        print(f"{judgments:>9}  {first[0]:>19.2f}  {second[0]:>6.2f}  {first[1]:>17.1%}  {second[1]:>6.1%}")
    resamples = generator.integers(options.runs, size=(1000, options.runs))
    low, high = np.quantile([saving(uniform[runs], chosen[runs]) for runs in resamples], [0.025, 0.975])
    print(
        f"The ordering of {UNIFORM_JUDGMENTS:,} uniform judgments takes {saving(uniform, chosen):.0%} fewer "
        f"(95% interval over runs: {low:.0%} to {high:.0%})."
    )


if __name__ == "__main__":
    main()
