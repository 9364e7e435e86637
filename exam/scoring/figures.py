"""Accuracy and its floors, as JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from exam.scoring.floors import best_constant, guessing
from exam.scoring.results import Ending, Result
from exam.tasks import AXES, FAMILIES, Item

Figures = dict[str, Any]
# By task type: each item's score, from 0 to 1.
Scores = dict[str, list[float]]


def figures_of(results: Sequence[Result]) -> Figures:
    """Several replies to one item share its weight. A failed call has none."""
    marks: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
    for result in results:
        if result.correct is not None:
            marks[result.task_type, result.instance_id].append(result.correct)
    endings = Counter(result.ending for result in results)
    return summary_of((name, fmean(each)) for (name, _), each in marks.items()) | {
        "outcomes": {ending.value: endings[ending] for ending in Ending},
        "failed_fields": {family: _failures(results, family) for family in FAMILIES},
    }


def floors_of(items: Iterable[Item]) -> dict[str, Figures]:
    by_type = defaultdict(list)
    for item in items:
        by_type[item["task_type"]].append(item)
    chances = ((name, guessing(item)) for name, some in by_type.items() for item in some)
    best = {name: best_constant(some) for name, some in by_type.items()}
    constant = ((name, each.accuracy) for name, each in best.items() for _ in range(each.items))
    return {"guessing": summary_of(chances, is_exact=True), "constant": summary_of(constant, is_exact=True)}


def summary_of(scored: Iterable[tuple[str, float]], *, is_exact: bool = False) -> Figures:
    """From each item's type and score. A floor is exact for its items, and has no interval."""
    scores: Scores = {}
    for name, score in sorted(scored):
        scores.setdefault(name, []).append(score)

    def mean(groups: Iterable[list[float]]) -> Figures:
        return _mean_of_means([group for group in groups if group], is_exact)

    pooled = mean([[score for group in scores.values() for score in group]])
    axes = {axis: [group for name, group in scores.items() if name.startswith(axis)] for axis in AXES}
    return mean(scores.values()) | {
        "item_accuracy": pooled["accuracy"],
        "item_accuracy_ci": pooled["accuracy_ci"],
        "by_axis": {axis: mean(groups) for axis, groups in axes.items() if groups},
        "by_type": {name: mean([group]) for name, group in scores.items()},
    }


def _mean_of_means(groups: list[list[float]], is_exact: bool) -> Figures:
    """Wilson's interval at Kish's effective size: an item of a small type weighs more, and tells no more."""
    from ideagene.stats.shares import wilson

    if not groups:
        return {"items": 0, "accuracy": None, "accuracy_ci": None}
    mean, size = fmean(map(fmean, groups)), len(groups) ** 2 / sum(1 / len(group) for group in groups)
    return {"items": sum(map(len, groups)), "accuracy": mean, "accuracy_ci": None if is_exact else wilson(mean, size)}


def _failures(results: Sequence[Result], family: str) -> dict[str, int]:
    stated = [result.families[family] for result in results if family in result.families]
    return {"stated": len(stated), "failed": stated.count(False)}
