"""What questions are made from: a project's papers and labelled steps, as plain values in a fixed order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from exam.building.masking import Masker
from ideagene.text import words_key

# These three bound the work for each lineage, so that a build grows in step with its project.
LINEAGES_COMPARED = 40
NEIGHBOURS = 5
CHAINS_FROM_A_STEP = 8
MIN_WORD = 5


@dataclass(frozen=True)
class Basis:
    """Where a label comes from: the campaign item that made it gold, or else none."""

    item: int | None
    source: str


@dataclass(frozen=True)
class Gene:
    id: int
    role: str
    content: str


@dataclass(eq=False)
class Work:
    """One version of a paper's genome, at its place in a lineage."""

    paper: int
    year: int | None
    genes: list[Gene]
    line: "Line"
    place: int
    contribution: str
    # Of its roles and contribution type. None where they may not be used as a key.
    basis: Basis | None
    # For blinding. Empty for imported genes, which every annotator of them is shown.
    topic: str = ""

    def with_role(self, *roles: str) -> list[Gene]:
        return [gene for role in roles for gene in self.genes if gene.role == role]


@dataclass(eq=False)
class Edge:
    """One source of a step with its target. What is unknown or unresolved is empty or left out."""

    source: Work
    target: Work
    topic: str
    basis: Basis
    is_descent: bool
    dynamics: str = ""
    driver: str = ""
    fates: dict[int, str] = field(default_factory=dict)
    links: dict[int, list[int]] = field(default_factory=dict)
    addressed_by: dict[int, list[int]] = field(default_factory=dict)
    origins: dict[int, str] = field(default_factory=dict)
    driver_gene: int | None = None
    passenger_gene: int | None = None
    relation: str = ""
    passages: list[str] = field(default_factory=list)


Chain = tuple[Edge, ...]


def works_of(chain: Chain) -> list[Work]:
    return [chain[0].source, *(edge.target for edge in chain)]


@dataclass(eq=False)
class Line:
    """A lineage. One that is not listed holds a control pair, or the papers that are in no lineage."""

    key: str
    title: str = ""
    domain: str = ""
    is_listed: bool = True
    works: list[Work] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    @cached_property
    def papers(self) -> set[int]:
        return {work.paper for work in self.works}

    @cached_property
    def words(self) -> set[str]:
        texts = [self.title, *(gene.content for work in self.works for gene in work.with_role("niche", "mechanism"))]
        return {word for word in words_key(" ".join(texts)).split() if len(word) >= MIN_WORD}

    def chains(self, steps: int, *, any_label: bool = False) -> list[Chain]:
        """Runs of consecutive steps. Each follows one path, so its order is settled even where years are equal."""
        following = defaultdict(list)
        for edge in self.edges:
            goes_back = edge.target.year and (edge.source.year or 0) > edge.target.year
            if (edge.is_descent or (any_label and edge.dynamics)) and not (goes_back and steps > 1):
                following[edge.source.place].append(edge)
        chains: list[Chain] = [(edge,) for edges in following.values() for edge in edges]
        for _ in range(steps - 1):
            longer: defaultdict[Edge, list[Chain]] = defaultdict(list)
            for chain in chains:
                longer[chain[0]] += [(*chain, edge) for edge in following.get(chain[-1].target.place, [])]
            chains = [chain for some in longer.values() for chain in islice(some, CHAINS_FROM_A_STEP)]
        return [chain for chain in chains if len({work.paper for work in works_of(chain)}) > steps]


@dataclass
class Material:
    # By domain, then by key.
    lines: list[Line]
    masker: Masker
    # By paper, over every step of the project, whatever its label.
    parents: dict[int, set[int]]
    children: dict[int, set[int]]
    _neighbours: dict[Line, list[Line]] = field(default_factory=dict)

    @cached_property
    def listed(self) -> list[Line]:
        return [line for line in self.lines if line.is_listed]

    @cached_property
    def lines_of(self) -> dict[int, list[Line]]:
        lines = defaultdict(list)
        for line in self.listed:
            for paper in line.papers:
                lines[paper].append(line)
        return lines

    @cached_property
    def _places(self) -> dict[Line, int]:
        return {line: place for place, line in enumerate(self.listed)}

    def neighbours(self, line: Line) -> list[Line]:
        """The lineages most like this one, first those of its domain, that have no paper or step in common with it."""
        if line not in self._neighbours:
            start = min(self._places.get(line, 0) - LINEAGES_COMPARED // 2, len(self.listed) - LINEAGES_COMPARED)
            near = self.listed[max(0, start) : max(0, start) + LINEAGES_COMPARED]
            kin = line.papers.union(*self._relatives(line))
            apart = [other for other in near if other.works and kin.isdisjoint(other.papers)]
            apart.sort(key=lambda other: (other.domain != line.domain, -_likeness(line.words, other.words)))
            self._neighbours[line] = apart[:NEIGHBOURS]
        return self._neighbours[line]

    def _relatives(self, line: Line) -> Iterator[set[int]]:
        for paper in line.papers:
            yield self.parents.get(paper, set()) | self.children.get(paper, set())


def _likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))
