"""Directed acyclic graphs over numbered nodes, with results whose order is fixed.

networkx is imported where it is used, so that start-up stays quick.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ideagene.grouping import group_by_key

T = TypeVar("T")


def reachable_from(start: int, neighbours: Mapping[int, set[int]]) -> set[int]:
    """The start, and every node that its edges lead to."""
    return set(reach([start], lambda node: neighbours.get(node, ())))


def reach(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts, and then all that they lead to, the nearest first.

    Two lineages can join the same papers in opposite directions, so the links may form a cycle.
    """
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def parents_first(wished: Sequence[int], edges: Iterable[tuple[int, int]]) -> list[int]:
    """The nodes in the wished order, except that each child waits for its parents.

    Where nodes wait for one another in a cycle, one of those goes first, so that its edge points backward.
    """
    places = {node: place for place, node in enumerate(wished)}
    pairs = {(places[parent], places[child]) for parent, child in edges if parent != child}
    children, parents = group_by_key(pairs), group_by_key((child, parent) for parent, child in pairs)
    waits = Counter(child for _, child in pairs)
    ready, order = [place for place in range(len(wished)) if not waits[place]], dict[int, None]()

    def in_a_cycle() -> int:
        place, passed = next(each for each in range(len(wished)) if each not in order), set()
        while place not in passed:
            passed.add(place)
            place = min(each for each in parents[place] if each not in order)
        return place

    while len(order) < len(wished):
        order[place := heapq.heappop(ready) if ready else in_a_cycle()] = None
        for child in children[place]:
            waits[child] -= 1
            if not waits[child] and child not in order:
                heapq.heappush(ready, child)
    return [wished[place] for place in order]


class Dag:
    def __init__(self) -> None:
        import networkx as nx

        self._graph: nx.DiGraph[int] = nx.DiGraph()

    def join(self, sources: Collection[int], target: int) -> bool:
        """Add edges from each source to the target, unless that would close a cycle."""
        import networkx as nx

        graph = self._graph
        has_children = bool(graph.succ.get(target))
        leads_back = has_children and any(nx.has_path(graph, target, each) for each in sources if each in graph)
        if target in sources or leads_back:
            return False
        graph.add_edges_from((source, target) for source in sources)
        return True

    def path(self, start: int, end: int) -> list[int]:
        """A shortest path with both its ends, or an empty list. Lower numbers settle a tie."""
        import networkx as nx

        self._graph.add_node(start)
        tree = nx.bfs_tree(self._graph, start, sort_neighbors=sorted)
        return list(nx.shortest_path(tree, start, end)) if end in tree else []

    def ordered(self, nodes: Iterable[int]) -> list[int]:
        """Parents before children, and otherwise by number."""
        import networkx as nx

        self._graph.add_nodes_from(nodes)
        return list(nx.lexicographical_topological_sort(self._graph))

    def paths(self) -> Iterator[list[int]]:
        """Every path from a root to a leaf, in ascending order. There can be exponentially many."""
        # networkx's all_simple_paths guards against cycles at every step, which is ten times slower on a long lineage.
        roots = [node for node, parents in self._graph.in_degree if not parents and self._graph.succ[node]]
        children = {node: sorted(each, reverse=True) for node, each in self._graph.adjacency()}
        stack = [[root] for root in sorted(roots, reverse=True)]
        while stack:
            path = stack.pop()
            if children[path[-1]]:
                stack += ([*path, child] for child in children[path[-1]])
            else:
                yield path
