"""Where the records of an import disagree with what the project has.

Every curator can read a job's result, so a difference never holds a gene or a label. It only says that they differ.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from django.db.models import Max, Model

from genomes.importing.records import LineageRecord, OtherRecords, PaperRecord
from genomes.models import Import, Lineage, Paper
from genomes.papers.catalog import describe_papers
from genomes.papers.matching import IDENTIFIERS
from ideagene.corrections.making import PendingCorrection
from ideagene.models import Member, Project
from ideagene.registry import Registry
from ideagene.text import clean_line, shorten

PAPER_FIELDS = ("title", "year", "authors", "venue", "short_name", *IDENTIFIERS, "abstract")
_LABELS = {"short_name": "short name", **IDENTIFIERS}
_WIDTH = 160
_LEAD_IN = 40

DISPUTED = "The records of this import disagree with each other, so this is not taken. Import the right one alone."
KEPT_APART = "The record is kept as a second paper. Merge the two, or undo this import and update from the file."


class DifferenceJson(TypedDict):
    file: str
    paper: int | None
    lineage: int | None
    title: str
    field: str
    stored: Any
    in_file: Any
    message: str
    is_taken: bool


@dataclass
class ChangedLineage:
    """A stored lineage, a record with its key, and the paper of each of the record's nodes."""

    lineage: Lineage
    record: LineageRecord
    papers: list[Paper] = field(default_factory=list)
    # Why the record cannot take the lineage's place.
    obstacle: str = ""
    # The file's import, unless the file was imported before and adds nothing.
    batch: Import | None = None


@dataclass
class Difference:
    file: str
    # A paper, a lineage, or a row of a higher app.
    about: Model
    field: str
    stored: Any = None
    in_file: Any = None
    # What differs, in words. Without it, the two values are quoted.
    words: str = ""
    # Why the file's side is not taken, even with `--update`.
    obstacle: str = ""
    is_taken: bool = False
    change: ChangedLineage | None = None
    # For genes and a summary: the place of their paper among the record's nodes.
    position: int | None = None
    # The file is new to the project, and the paper or lineage is older than this import.
    is_news: bool = True
    # A higher app's function that takes the file's side. It is called once for all the differences that share it.
    take: Callable[[PendingCorrection], None] | None = None

    def __post_init__(self) -> None:
        self.title = getattr(self.about, "title", None) or str(self.about)

    @property
    def key(self) -> tuple[type, int, str]:
        return type(self.about), self.about.pk, self.field

    def __str__(self) -> str:
        stored, in_file = _excerpts(self.stored, self.in_file)
        verb = "are" if self.field == "authors" else "is"
        words = self.words or f"the {_LABELS.get(self.field, self.field)} {verb} {stored}, and the file has {in_file}"
        kind = "" if isinstance(self.about, Paper) else f"The {self.about._meta.verbose_name} "
        return f"{kind}“{shorten(self.title, 100)}”: {words}. {self.obstacle}".strip()

    def as_json(self) -> DifferenceJson:
        return {
            "file": self.file,
            "paper": self.about.pk if isinstance(self.about, Paper) else None,
            "lineage": self.about.pk if isinstance(self.about, Lineage) else None,
            "title": self.title,
            "field": self.field,
            "stored": self.stored,
            "in_file": self.in_file,
            "message": str(self),
            "is_taken": self.is_taken,
        }


# Each compares a file of a higher app's records with the project, for the member who imports it.
COMPARERS: Registry[Callable[[Project, OtherRecords, str, Member | None], list[Difference]]] = Registry()


class Comparison:
    """Gathers the differences of all the files that are imported together."""

    def __init__(self, project: Project, *, update: bool = False, by: Member | None = None) -> None:
        self.project, self.update, self.by = project, update, by
        self.of_other_records: list[Difference] = []
        self.newest_paper = project.papers.aggregate(pk=Max("pk"))["pk"] or 0
        self.newest_lineage = project.lineages.aggregate(pk=Max("pk"))["pk"] or 0
        self.found: list[Difference] = []
        # The lineages of the files that an update puts in the place of stored ones.
        self.replacing: list[ChangedLineage] = []
        # The `key` of each stored value that some record confirms. A lineage as a whole has the field "".
        self.confirmed: set[tuple[type, int, str]] = set()

    def add_papers(
        self, name: str, pairs: Sequence[tuple[PaperRecord, Paper]], *, is_repeated: bool, obstacle: str = ""
    ) -> None:
        """A gap on either side is no difference, and nor is what was guessed from a PDF."""
        pairs = [(record, paper) for record, paper in pairs if 0 < (paper.pk or 0) <= self.newest_paper]
        with_abstract = {paper for record, paper in pairs if record.abstract}
        abstracts = {row["id"]: row["abstract"] for row in describe_papers(with_abstract)}
        for record, paper in pairs:
            for column in () if record.full_text else PAPER_FIELDS:
                stored = abstracts.get(paper.pk) if column == "abstract" else getattr(paper, column)
                if not (stored and (in_file := getattr(record, column))):
                    continue
                if _comparable(stored) == _comparable(in_file):
                    self.confirmed.add((Paper, paper.pk, column))
                else:
                    found = Difference(name, paper, column, stored, in_file, obstacle=obstacle, is_news=not is_repeated)
                    self.found.append(found)

    def add_other_records(self, name: str, records: OtherRecords) -> None:
        for compare in COMPARERS:
            self.of_other_records += compare(self.project, records, name, self.by)

    def differences(self) -> list[Difference]:
        """Records that disagree among themselves change nothing, so that importing them twice is the same as once."""
        return [*self._weigh(), *self.of_other_records]

    def _weigh(self) -> Iterator[Difference]:
        first: dict[object, Difference] = {}
        for each in self.found:
            earlier = first.setdefault((Lineage, each.about.pk) if each.change else each.key, each)
            is_confirmed = ((Lineage, each.about.pk, "") if each.change else each.key) in self.confirmed
            if is_confirmed and not each.is_news:
                continue
            if not each.change and earlier is not each and earlier.in_file == each.in_file:
                continue
            if is_confirmed or (earlier.change is not each.change if each.change else earlier is not each):
                each.obstacle = each.obstacle or DISPUTED
            yield each


def _comparable(value: Any) -> Any:
    """Formats differ in whether an author's family name comes first, and in where they break an abstract's lines."""
    if isinstance(value, list):
        return [sorted(re.findall(r"\w+", name)) for name in value]
    return clean_line(value) if isinstance(value, str) else value


def _excerpts(*values: Any) -> list[str]:
    """Long values are quoted from just before the place where they part."""
    texts = [clean_line("; ".join(value) if isinstance(value, list) else str(value)) for value in values]
    parting = next((at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
    start = max(0, parting - _LEAD_IN) if max(map(len, texts)) > _WIDTH else 0
    return [f"“{'…' * bool(start)}{shorten(text[start:], _WIDTH)}”" for text in texts]
