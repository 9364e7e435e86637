"""Which labels were given, and which were given to the same thing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise
from typing import Any

from ideagene.stats.labels import Labels


@dataclass(frozen=True)
class Confusion:
    # Symmetric, by value: units on which one person gave the row's label and another the column's.
    matrix: list[list[int]]
    # The items behind each cell whose row is not after its column.
    items: dict[tuple[int, int], list[Any]]


def confusion_of(labels: Labels) -> Confusion:
    counts, owners = labels.counts(), labels.item_of_unit().tolist()
    values, times = counts.indices.tolist(), counts.data.tolist()
    units: Counter[tuple[int, int]] = Counter()
    items: defaultdict[tuple[int, int], dict[Any, None]] = defaultdict(dict)
    for owner, (start, end) in zip(owners, pairwise(counts.indptr.tolist()), strict=True):
        for one, other in combinations_with_replacement(range(start, end), 2):
            if one != other or times[one] > 1:
                cell = cell_of(values[one], values[other])
                units[cell] += 1
                items[cell][labels.items[owner]] = None
    size = range(len(labels.values))
    matrix = [[units[cell_of(row, column)] for column in size] for row in size]
    return Confusion(matrix, {cell: list(found) for cell, found in items.items()})


def cell_of(row: int, column: int) -> tuple[int, int]:
    return min(row, column), max(row, column)
