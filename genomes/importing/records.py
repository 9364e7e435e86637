"""What a reader makes of a file, before anything is stored."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from django.db.models import QuerySet

from genomes.genes.boxes import Box
from genomes.genes.versions import GeneRecord
from genomes.importing.choices import TableReport
from genomes.importing.encodings import EncodingReport
from genomes.importing.parsed_pdf import Caption, Section
from genomes.models import Import, Paper, PaperText
from genomes.references.entries import ListedReference
from ideagene.models import Member, Project, Source

# The `paper_id` of a text that makes a new paper, even if it matches one.
NEW_PAPER = 0


@dataclass
class FullText:
    """What a PaperText holds of a PDF, and the file itself. A JATS article has no `pages` and no `pdf`."""

    content: str
    pages: list[int]
    sections: list[Section]
    captions: list[Caption]
    pdf: bytes = field(repr=False)
    references: list[ListedReference] = field(default_factory=list)
    # For a scan, `pdf` is the copy with a text layer, and this is the digest of the file as it came.
    scan_digest: str = ""
    # A `PaperText.Origin`, if it was fetched.
    origin: str = ""
    formulas: list[list[int]] = field(default_factory=list)
    # The paper that it goes to, whatever its details are. Without one, it merges as any record does.
    paper_id: int | None = None
    # A person chose that paper, so the text becomes the one that is read even if it was removed or followed by another.
    is_chosen: bool = False
    # The text may be that of another paper.
    is_doubtful: bool = False

    @cached_property
    def digest(self) -> str:
        return self.scan_digest or hashlib.sha256(self.pdf or self.content.encode()).hexdigest()

    def as_row(self, paper: Paper) -> PaperText:
        names = ("content", "pages", "sections", "captions", "formulas", "origin")
        parts = {name: getattr(self, name) for name in names}
        file = self.digest if self.pdf else ""
        return PaperText(
            paper=paper, kind=PaperText.Kind.FULL, file=file, is_recognised=bool(self.scan_digest), **parts
        )

    def stored_copies(self, paper: Paper) -> QuerySet[PaperText]:
        """The paper's texts from this file, removed ones too."""
        texts = PaperText.objects.filter(paper=paper.pk, kind=PaperText.Kind.FULL)
        return texts.filter(file=self.digest) if self.pdf else texts.filter(content=self.content)

    def is_new_to(self, paper: Paper) -> bool:
        copies = self.stored_copies(paper)
        return not (copies.filter(pk__in=paper.full_texts().values("pk")[:1]) if self.is_chosen else copies).exists()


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
    # What other records' `references` call it.
    key: str = ""
    # Keys, DOIs or arXiv ids of the papers that it cites.
    references: list[str] = field(default_factory=list)
    # Set for a JATS article, and for a PDF, whose other details are guesses from its first page.
    full_text: FullText | None = None
    # The list of references that a bibliography gives. It is left out of `repr`, from which stored digests are made.
    reference_list: list[ListedReference] = field(default_factory=list, repr=False)
    # Web of Science names a cited article by these, and not by its title. `page` is the first, or the article's number.
    volume: str = field(default="", repr=False)
    page: str = field(default="", repr=False)
    # Where a bibliography has it, such as "row 3".
    place: str = field(default="", repr=False, compare=False)
    # A bibliography's title before its markup is removed, of which release 0.1.0 made another title.
    raw_title: str = field(default="", repr=False, compare=False)
    # The paper that was made of it when its file was read in another way.
    earlier_paper_id: int | None = field(default=None, repr=False, compare=False)

    @property
    def is_guess(self) -> bool:
        return bool(self.full_text and (self.full_text.pdf or self.full_text.is_doubtful))


@dataclass
class GenomeRecord:
    """A genome that a file holds with its text and evidence, as a release does. Its ids are the file's own."""

    id: int
    paper: PaperRecord
    genes: list[GeneRecord]
    gene_ids: list[int]
    text_kind: str
    text: str
    contribution_type: str


@dataclass
class NodeRecord:
    paper: PaperRecord
    summary: str
    genes: list[GeneRecord]
    extra: dict[str, Any] = field(default_factory=dict)
    # If given, it is stored instead of a genome made from `summary` and `genes`. Several lineages may share it.
    genome: GenomeRecord | None = None
    # The paper with its publisher's markup still in it. Stored digests of lineages are made from that.
    as_written: PaperRecord | None = field(default=None, repr=False)


@dataclass
class StepRecord:
    """Sources and target are positions in the lineage's nodes."""

    sources: list[int]
    target: int
    dynamics: str = ""
    rationale: str = ""
    # The other keys of an answer, and the genomes whose gene ids they use: sources first, the target last.
    detail: dict[str, Any] = field(default_factory=dict)
    genomes: list[GenomeRecord] = field(default_factory=list)


@dataclass
class LineageRecord:
    key: str
    title: str
    nodes: list[NodeRecord]
    steps: list[StepRecord]
    domain: str = ""
    question: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    is_control: bool = False

    def genomes(self) -> list[GenomeRecord]:
        of_nodes = [node.genome for node in self.nodes if node.genome]
        return of_nodes + [genome for step in self.steps for genome in step.genomes]


class OtherRecords(Protocol):
    """What a file holds for a higher app, in place of papers."""

    # The URL name of the project's page that shows the records.
    route: str
    # What `history.record_import` returned to `store`.
    batch: Import | None

    def counts(self) -> dict[str, int]:
        """Its records, by the noun for one of them."""

    def store(self, project: Project, name: str, by: Member | None) -> list[str]:
        """Store all or nothing, call `history.record_import`, and return the warnings."""


@dataclass
class Reading:
    """Everything that a reader found in one file."""

    lineages: list[LineageRecord] = field(default_factory=list)
    # Each names the place in the file and the cause. None may quote a label: a curator who annotates reads them.
    warnings: list[str] = field(default_factory=list)
    source: Source = Source.IMPORT
    # The papers outside any lineage.
    papers: list[PaperRecord] = field(default_factory=list)
    # The format's usual name, such as "BibTeX".
    format: str = ""
    # The genomes that no lineage uses. Each one's paper is among `papers`, or is that of a node.
    genomes: list[GenomeRecord] = field(default_factory=list)
    is_simulated: bool = False
    # Set if the file holds something other than papers, such as exam items or proposals. Readers that were written
    # for release 0.1.0 give it under this name.
    cargo: OtherRecords | None = None
    # The PNG files that come with its genomes' boxes.
    pictures: dict[Box, bytes] = field(default_factory=dict)
    # Set for a file of text, with a digest of its bytes.
    encoding: EncodingReport | None = None
    file_digest: str = ""
    table: TableReport | None = None
    # For a list of identifiers: their number, and the function that looks them up. It takes one that reports progress.
    identifiers: int = 0
    look_up: "Callable[[Callable[[str], None]], Reading] | None" = None

    def all_papers(self) -> list[PaperRecord]:
        return [node.paper for lineage in self.lineages for node in lineage.nodes] + self.papers

    @property
    def records(self) -> int:
        if self.cargo:
            return sum(self.cargo.counts().values())
        return self.identifiers + len(self.papers) + sum(len(lineage.nodes) for lineage in self.lineages)
