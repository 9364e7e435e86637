"""Collecting values under their keys, and joining sets that overlap."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def group_by_key(pairs: Iterable[tuple[Key, Value]]) -> defaultdict[Key, list[Value]]:
    """Each key's values, in the order in which they came. Any other key has an empty list."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def group_by(values: Iterable[Value], key: Callable[[Value], Key]) -> defaultdict[Key, list[Value]]:
    return group_by_key((key(value), value) for value in values)


def connected_groups(ties: Iterable[Collection[Value]]) -> Iterator[set[Value]]:
    """Join the sets that overlap. The groups come in the order in which each was first met."""
    group_of: dict[Value, set[Value]] = {}
    for tie in ties:
        joined: set[Value] = set()
        for value in tie:
            group = group_of.get(value) or group_of.setdefault(value, {value})
            if group is not joined:
                # The smaller moves, so that a value moves only a few times.
                joined, smaller = (joined, group) if len(joined) > len(group) else (group, joined)
                joined |= smaller
                group_of.update(dict.fromkeys(smaller, joined))
    return iter({id(group): group for group in group_of.values()}.values())
