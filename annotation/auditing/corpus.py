"""The corpus: the one form that projects, releases and lineage files are read into. It keeps faulty data as found."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from genomes.vocabulary import DESCENT, Dynamics
from ideagene.text import shorten

# An object from a file or a JSON column. It may have any shape, since the audit is what checks it.
JsonObject = dict[str, Any]

# The values of `Step.basis`: where a label comes from. Labels are compared only with those of the same basis.
GOLD, IMPORTED, DRAFTED, FILES = "gold", "imported", "drafted", "files"
# How many names a message lists.
MOST_NAMED = 5

# Django builds `values` anew on every access, which is slow in a loop.
_DYNAMICS = Dynamics.values


@dataclass(frozen=True, slots=True)
class Place:
    """Where a fault is. It gives a finding its `id`, the opening words of its message, and its links."""

    id: str
    name: str
    # True for finished data, such as gold, in which a serious fault is an error.
    is_final: bool = False
    item: int | None = None
    lineage: int | None = None
    paper: int | None = None
    # Whoever is blind to one of these topics must not see a finding here.
    topics: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Fault:
    """What a check finds. The first place is the one at fault, and the others are involved."""

    places: Sequence[Place]
    message: str
    # A minor fault is a warning even if its check can give errors.
    is_minor: bool = False


@dataclass(slots=True)
class Paper:
    place: Place
    title: str
    year: int | None = None
    doi: str = ""
    arxiv_id: str = ""


class Genome:
    """A genome with only the cited stretches of its text, since a project's full texts may not fit in memory."""

    __slots__ = ("contribution_type", "excerpts", "genes", "length", "paper", "place")

    def __init__(
        self,
        place: Place,
        paper: Hashable,
        genes: list[JsonObject],
        text: str | None = None,
        contribution_type: Any = None,
    ) -> None:
        self.place = place
        self.paper = paper
        self.genes = genes
        self.contribution_type = contribution_type
        self.length = None if text is None else len(text)
        spans = (span_of(piece) for gene in genes for piece in objects_in(gene.get("evidence")))
        self.excerpts = {span: text[span[0] : span[1]] for span in spans if span and text is not None}


@dataclass(frozen=True, slots=True)
class Node:
    """A paper in a lineage. `paper` and `genome` are keys of the corpus, which may lack them."""

    paper: Hashable
    genome: Hashable = None
    # None unless the lineage's own order is known.
    position: int | None = None
    # None unless the lineage gives its own year for the paper.
    year: int | None = None


@dataclass(slots=True, eq=False)
class Lineage:
    place: Place
    # Empty when only the steps are known.
    nodes: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Step:
    place: Place
    lineage: Lineage
    sources: list[Node]
    target: Node
    basis: str
    # The label has the keys of an answer. Gold has them all, with None for those that `unresolved` lists.
    label: JsonObject

    @property
    def nodes(self) -> list[Node]:
        return [*self.sources, self.target]

    @property
    def dynamics(self) -> str:
        """The label's dynamics, or "" unless it is one of the six."""
        return dynamics_of(self.label)

    @property
    def claims_descent(self) -> bool:
        """An unlabelled step claims descent by being in a lineage. Unresolved gold claims nothing."""
        return self.dynamics in DESCENT if self.dynamics else self.basis != GOLD


@dataclass
class Corpus:
    papers: dict[Hashable, Paper] = field(default_factory=dict)
    genomes: dict[Hashable, Genome] = field(default_factory=dict)
    lineages: list[Lineage] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    # Pairs of papers that an admin has declared different.
    kept_apart: set[frozenset[Hashable]] = field(default_factory=set)
    # By check: the faults that only a reader can see, such as a line that is not JSON.
    noted: defaultdict[str, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    # A reader keeps data for its own checks here, under a name of its choice.
    more: JsonObject = field(default_factory=dict)

    def note(self, check: str, place: Place, message: str, *, is_minor: bool = False) -> None:
        self.noted[check].append(Fault([place], message, is_minor))


def dynamics_of(label: JsonObject) -> str:
    return str(code) if (code := label.get("dynamics")) in _DYNAMICS else ""


def has_known_papers(corpus: Corpus, step: Step) -> bool:
    for node in step.sources:
        if node.paper not in corpus.papers:
            return False
    return step.target.paper in corpus.papers


def objects_in(listed: Any) -> list[JsonObject]:
    """The objects in a list. A value that is no list has none."""
    return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []


def object_of(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def span_of(piece: JsonObject) -> tuple[int, int] | None:
    start, end = piece.get("start"), piece.get("end")
    return (start, end) if type(start) is int and type(end) is int else None


def quote_title(corpus: Corpus, paper: Hashable) -> str:
    title = corpus.papers[paper].title if paper in corpus.papers else ""
    return f"“{shorten(title, 60)}”" if title else "an unknown paper"


def step_name(corpus: Corpus, sources: Sequence[Node], target: Node) -> str:
    titles = [quote_title(corpus, node.paper) for node in sources]
    return f"{join_some(titles, ' + ')} → {quote_title(corpus, target.paper)}"


def join_some(names: Sequence[str], between: str = ", ") -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return between.join(names[:MOST_NAMED]) + more


def code_in_words(code: str) -> str:
    return code.replace("_", " ")


def paper_place(pk: int, title: str) -> Place:
    return Place(f"paper-{pk}", f"“{shorten(title, 60)}” (paper {pk})", paper=pk)
