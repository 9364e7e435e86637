"""The labels of one field as arrays with one entry per label, and the table of which labels met on one unit."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, count, islice, pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ideagene.stats.scales import Scale

Codes = NDArray[np.int64]
Numbers = NDArray[np.float64]


class Label(NamedTuple):
    item: Hashable
    # What is labelled within the item, such as one gene of a diff. Units of one item are not independent.
    unit: Hashable
    annotator: Hashable
    value: Hashable


@dataclass(frozen=True)
class Labels:
    # Each label's item, unit, annotator and value, as an index. Units are numbered from 0 without gaps.
    item: Codes
    unit: Codes
    annotator: Codes
    value: Codes
    items: Sequence[Any]
    annotators: Sequence[Any]
    values: Sequence[Any]
    # Where each value lies on the scale.
    positions: Numbers
    scale: Scale

    @classmethod
    def of(cls, rows: Iterable[Label], scale: Scale | None = None) -> "Labels":
        """A label that has no place on an ordered scale makes the field nominal, since its distances are unknown."""
        collected = LabelCollector()
        collected.add(rows)
        return collected.labels(scale)

    def where(self, keep: NDArray[np.bool_]) -> "Labels":
        unit = np.unique(self.unit[keep], return_inverse=True)[1]
        return replace(self, item=self.item[keep], unit=unit, annotator=self.annotator[keep], value=self.value[keep])

    @property
    def units(self) -> int:
        return int(self.unit.max(initial=-1)) + 1

    def item_of_unit(self) -> Codes:
        owners = np.zeros(self.units, dtype=np.int64)
        owners[self.unit] = self.item
        return owners

    def counts(self) -> sparse.csr_array:
        """How often each unit got each value. Sparse, because measurements can have a value each."""
        return tally(self.unit, self.value, (self.units, len(self.values)))


def tally(rows: Codes, columns: Codes, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _in_order(things: Iterable[Any]) -> list[Any]:
    return sorted(things, key=lambda thing: (0, thing) if isinstance(thing, Real) else (1, str(thing)))


def _codes(things: Iterable[Hashable], known: Iterable[Hashable]) -> Codes:
    index = {thing: code for code, thing in enumerate(known)}
    return np.fromiter((index[thing] for thing in things), dtype=np.int64)


class LabelCollector:
    """Gathers labels as they come, in 16 bytes each."""

    def __init__(self) -> None:
        # For each of a label's four parts: a number for each thing, in the order of first appearance, and each label's.
        self.numbers: list[dict[Hashable, int]] = [defaultdict(count().__next__) for _ in Label._fields]
        self.columns = [array("i") for _ in Label._fields]

    def add(self, rows: Iterable[tuple[Hashable, Hashable, Hashable, Hashable]]) -> None:
        remaining = iter(rows)
        while some := list(islice(remaining, 5_000)):
            for numbers, column, things in zip(self.numbers, self.columns, zip(*some, strict=True), strict=True):
                column.extend(map(numbers.__getitem__, things))

    def labels(self, scale: Scale | None = None) -> Labels:
        items, unit_names, people, given = self.numbers
        item, unit_name, annotator, value = map(np.asarray, self.columns)
        scale = scale or Scale()
        strays = _in_order(given.keys() - set(scale.points))
        values = [*scale.points, *strays]
        are_numbers = all(isinstance(value, Real) for value in values)
        if (strays and scale.points) or not (are_numbers or scale.points):
            scale = Scale(scale.points)
        # The points of an ordinal scale are evenly spaced, whatever they are called.
        by_number = are_numbers and (not scale.points or "interval" in scale.levels)
        annotators = _in_order(people)
        return Labels(
            item=item.astype(np.int64),
            unit=_number_by_appearance(item.astype(np.int64) * len(unit_names) + unit_name),
            annotator=_codes(people, annotators)[annotator],
            value=_codes(given, values)[value],
            items=list(items),
            annotators=annotators,
            values=values,
            positions=np.array(values if by_number else range(len(values)), dtype=float),
            scale=scale,
        )


def _number_by_appearance(keys: Codes) -> Codes:
    distinct, firsts = np.unique(keys, return_index=True)
    return np.argsort(np.argsort(firsts))[np.searchsorted(distinct, keys)]


@dataclass(frozen=True)
class Confusion:
    # Symmetric, by value: units on which one person gave the row's label and another the column's.
    matrix: list[list[int]]
    # The items behind each cell whose row is not after its column.
    items: dict[tuple[int, int], list[Any]]


def count_confusions(labels: Labels) -> Confusion:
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
