"""What a reader makes of a file, before anything is stored."""

from dataclasses import dataclass, field
from typing import Any

from ideagene.models import Source


@dataclass
class PaperRecord:
    title: str
    year: int | None = None
    short_name: str = ""
    authors: list[str] = field(default_factory=list)
    venue: str = ""
    doi: str = ""
    arxiv_id: str = ""
    abstract: str = ""


@dataclass
class GeneRecord:
    role: str
    content: str
    constraints: str = ""
    # Code-point offsets into the genome's text.
    spans: list[tuple[int, int]] = field(default_factory=list)
    # Evidence by kind and label, such as ("table", "2").
    labels: list[tuple[str, str]] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)


@dataclass
class NodeRecord:
    paper: PaperRecord
    summary: str
    genes: list[GeneRecord]
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass
class StepRecord:
    """Sources and target are positions in the lineage's nodes."""

    sources: list[int]
    target: int
    dynamics: str = ""
    rationale: str = ""


@dataclass
class LineageRecord:
    key: str
    title: str
    nodes: list[NodeRecord]
    steps: list[StepRecord]
    domain: str = ""
    question: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reading:
    lineages: list[LineageRecord] = field(default_factory=list)
    # Each names the place in the file and the cause. None may quote a label: an admin who annotates reads them.
    warnings: list[str] = field(default_factory=list)
    source: Source = Source.IMPORT
    # Those that stand outside any lineage.
    papers: list[PaperRecord] = field(default_factory=list)

    @property
    def records(self) -> int:
        return len(self.papers) + sum(len(lineage.nodes) for lineage in self.lineages)
