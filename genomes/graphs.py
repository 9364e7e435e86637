"""Directed acyclic graphs over numbered nodes."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping


def reach(start: int, neighbours: Mapping[int, set[int]]) -> set[int]:
    """The start, and every node that its edges lead to."""
    reached, frontier = {start}, [start]
    while frontier:
        new = neighbours.get(frontier.pop(), set()) - reached
        reached |= new
        frontier += new
    return reached


class Dag:
    def __init__(self) -> None:
        self._children: defaultdict[int, set[int]] = defaultdict(set)

    def join(self, sources: Collection[int], target: int) -> bool:
        """Add edges from each source to the target, unless that would close a cycle."""
        if not reach(target, self._children).isdisjoint(sources):
            return False
        for source in sources:
            self._children[source].add(target)
        return True

    def path(self, start: int, end: int) -> list[int]:
        """A shortest path with both its ends, or an empty list."""
        paths, frontier = {start: [start]}, deque([start])
        while frontier and end not in paths:
            node = frontier.popleft()
            for child in sorted(self._children.get(node, set()) - paths.keys()):
                paths[child] = [*paths[node], child]
                frontier.append(child)
        return paths.get(end, [])

    def ordered(self, nodes: Iterable[int]) -> list[int]:
        """Parents before children, and otherwise by number."""
        waiting = Counter(child for children in self._children.values() for child in children)
        ready = sorted(node for node in nodes if not waiting[node])
        order = []
        while ready:
            order.append(heapq.heappop(ready))
            for child in self._children.get(order[-1], ()):
                waiting[child] -= 1
                if not waiting[child]:
                    heapq.heappush(ready, child)
        return order

    def paths(self) -> Iterator[list[int]]:
        """Every path from a root to a leaf. There can be exponentially many."""
        roots = set(self._children).difference(*self._children.values())
        stack = [[root] for root in sorted(roots, reverse=True)]
        while stack:
            path = stack.pop()
            if children := self._children.get(path[-1]):
                stack += ([*path, child] for child in sorted(children, reverse=True))
            else:
                yield path
