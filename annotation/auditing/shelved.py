"""A project's steps and genomes with their bulk on a shelf. In memory, 200,000 steps would take over a gigabyte."""

import sys
from dataclasses import replace
from typing import Any

from annotation.auditing.corpus import GOLD, Genome, JsonObject, Lineage, Node, Step, dynamics_of
from ideagene.files.shelf import Shelf


def _shelved(index: int) -> Any:
    return property(lambda self: self._shelf.get(self._key)[index])


class ShelvedGenome(Genome):
    __slots__ = ("_key", "_place_key", "_shelf")
    genes, excerpts = _shelved(0), _shelved(1)
    place: Any = property(lambda self: self._shelf.get(self._place_key))

    def __init__(self, shelf: Shelf, genome: Genome) -> None:
        self.paper, self.length, self.contribution_type = genome.paper, genome.length, genome.contribution_type
        self._shelf, self._key = shelf, shelf.put((genome.genes, genome.excerpts))
        self._place_key = shelf.put(genome.place)


class ShelvedStep(Step):
    __slots__ = ("_dynamics", "_key", "_shelf")
    label = _shelved(0)

    def __init__(
        self, shelf: Shelf, lineage: Lineage, nodes: list[Node], basis: str, label: JsonObject, **place: Any
    ) -> None:
        """`place` is what the step's place has that differs from its lineage's."""
        self.lineage, self.sources, self.target, self.basis = lineage, nodes[:-1], nodes[-1], basis
        self._shelf, self._key, self._dynamics = shelf, shelf.put((label, place)), sys.intern(dynamics_of(label))

    place: Any = property(
        lambda self: replace(self.lineage.place, is_final=self.basis == GOLD, **self._shelf.get(self._key)[1])
    )

    @property
    def dynamics(self) -> str:
        return self._dynamics
