"""The two piles of papers that a curator screens: the library, and a lineage's candidates.

A pile says what is in it, and carries a decision out. A decision stands only while its effect does: a paper that was
excluded and has been unarchived since, or included and removed from its lineage since, is to be screened again."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from genomes.candidates import decisions
from genomes.importing.history import all_imports
from genomes.lineages import edits
from genomes.models import Candidate, Import, Lineage, Node, Paper, PaperText, Screening
from genomes.models.papers import ABSTRACT_FIRST
from genomes.papers.catalog import search_by_details
from genomes.papers.edits import name_of
from genomes.papers.removal import find_holders
from ideagene.db.conditions import written_out
from ideagene.errors import Outdated, Refusal
from ideagene.models import Member, Project
from ideagene.text import shorten, words_key

Decision = Screening.Decision
# How much of a full text or a summary stands in for a missing abstract.
MAX_OPENING = 2_000


class Entry(NamedTuple):
    """A paper in a pile. `id` is that of the paper in the library, and that of its best candidate in a lineage."""

    id: int
    decision: str = Decision.UNDECIDED
    reason: str = ""
    # The id of the `Screening` that stands.
    screening: int | None = None


@dataclass
class Card:
    """What a curator reads in order to decide."""

    title: str
    year: int | None
    authors: list[str]
    venue: str
    doi: str
    arxiv_id: str
    paper: int | None
    # For a lineage: the seed and kinship for which the paper was proposed, and why.
    proposed_as: str = ""
    grounds: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return reverse("paper", args=[self.paper]) if self.paper else decisions.external_url(self.doi, self.arxiv_id)


_DETAILS = ("title", "year", "authors", "venue", "doi", "arxiv_id")


class Pile(ABC):
    project: Project
    lineage: Lineage | None = None

    def screenings(self) -> QuerySet[Screening]:
        return self.project.screenings.filter(lineage=self.lineage)

    def _decided(self, column: str) -> dict[Any, tuple[str, str, int]]:
        rows = self.screenings().filter(is_current=True)
        return {row[0]: row[1:] for row in rows.values_list(column, "decision", "reason", "pk")}

    @abstractmethod
    def entries(self) -> list[Entry]:
        """All that is in the pile, in the order in which it is screened."""

    @abstractmethod
    def search(self, query: str) -> set[int]:
        """The ids of the entries that have all these words."""

    @abstractmethod
    def cards(self, ids: Collection[int]) -> dict[int, Card]: ...

    @abstractmethod
    def abstract(self, entry_id: int) -> str: ...

    @abstractmethod
    def subject(self, entry_id: int) -> dict[str, Any]:
        """The columns by which a `Screening` names the entry."""

    def prepare(self, entry_id: int, decision: str, by: Member | None) -> None:  # noqa: B027
        """Do what cannot be done inside the decision's transaction."""

    @abstractmethod
    def carry_out(self, entry_id: int, decision: str, by: Member | None) -> None:
        """Give effect to a decision, and undo that of the one before."""


class LibraryPile(Pile):
    """The papers that no lineage has, or those of them that one import added. Excluding a paper archives it."""

    def __init__(self, project: Project, batch: Import | None = None) -> None:
        self.project, self.batch = project, batch

    def entries(self) -> list[Entry]:
        papers = self.project.papers.filter(batch__in=self.batch.files()) if self.batch else self.project.papers.all()
        placed = Exists(Node.objects.filter(paper=OuterRef("pk"), lineage__in=self.project.lineages.all()))
        decided, entries = self._decided("paper"), []
        for pk, is_archived, is_placed in papers.order_by("pk").values_list("pk", "is_archived", placed):
            if pk in decided and is_archived == (decided[pk][0] == Decision.EXCLUDE):
                entries.append(Entry(pk, *decided[pk]))
            elif not (is_archived or is_placed):
                entries.append(Entry(pk))
        return entries

    def search(self, query: str) -> set[int]:
        return set(search_by_details(self.project.pk, query).values_list("pk", flat=True))

    def cards(self, ids: Collection[int]) -> dict[int, Card]:
        return {
            paper.pk: Card(**{name: getattr(paper, name) for name in _DETAILS}, paper=paper.pk)
            for paper in Paper.objects.only(*_DETAILS).filter(pk__in=written_out(ids))
        }

    def abstract(self, entry_id: int) -> str:
        text = PaperText.objects.filter(paper=entry_id, is_replaced=False).order_by(*ABSTRACT_FIRST).first()
        if text is None:
            return ""
        return text.content if text.kind == PaperText.Kind.ABSTRACT else shorten(text.content, MAX_OPENING)

    def subject(self, entry_id: int) -> dict[str, Any]:
        return {"paper_id": entry_id}

    def carry_out(self, entry_id: int, decision: str, by: Member | None) -> None:
        paper, is_out = Paper.objects.get(pk=entry_id), decision == Decision.EXCLUDE
        if paper.is_archived == is_out:
            return
        in_lineages = self.project.lineages.filter(nodes__paper=paper).order_by("pk")
        holders = [f"the lineage “{each}”" for each in in_lineages]
        if holders := holders + find_holders(self.project.pk, [paper.pk])[paper.pk]:
            raise Refusal(
                f"{name_of(paper)} is held by {' and '.join(holders)}. {'Archive' if is_out else 'Unarchive'} it in "
                "the list of papers instead, which says first what that touches."
            )
        Paper.objects.filter(pk=paper.pk).update(is_archived=is_out)


class LineagePile(Pile):
    """A lineage's candidates, each paper once. Including one adds it unlinked: descent is decided in the editor."""

    lineage: Lineage

    def __init__(self, lineage: Lineage) -> None:
        self.project, self.lineage = lineage.project, lineage

    def entries(self) -> list[Entry]:
        candidates = self.lineage.candidates.exclude(paper__is_archived=True).order_by("-score", "pk")
        rows = list(candidates.values_list("pk", "key", "paper", "state", "seed"))
        members = set(self.lineage.nodes.values_list("paper", flat=True))
        placed = {key for _, key, paper, *_ in rows if paper in members}
        decided, entries = self._decided("key"), dict[str, Entry]()
        for pk, key, _, state, seed in rows:
            if key in decided and (key in placed) == (decided[key][0] == Decision.INCLUDE):
                entries.setdefault(key, Entry(pk, *decided[key]))
            elif key not in placed and state != Candidate.State.REJECTED and seed in members:
                entries.setdefault(key, Entry(pk))
        return list(entries.values())

    def search(self, query: str) -> set[int]:
        words = [words_key(word) for word in query.split()]
        titles = self.lineage.candidates.values_list("pk", "record__title")
        return {pk for pk, title in titles if all(word in words_key(str(title)) for word in words)}

    def cards(self, ids: Collection[int]) -> dict[int, Card]:
        return {
            each.pk: Card(
                **{name: each.record[name] for name in _DETAILS},
                paper=each.paper_id,
                proposed_as=f"{each.kinship} of {each.seed}",
                grounds=[*each.reasons, *each.cautions, *(f"“{passage}”" for passage in each.passages[:1])],
            )
            for each in self.lineage.candidates.filter(pk__in=written_out(ids)).select_related("seed")
        }

    def abstract(self, entry_id: int) -> str:
        candidate = decisions.get_candidate(self.lineage, entry_id)
        own = LibraryPile(self.project).abstract(candidate.paper_id) if candidate.paper_id else ""
        return own or candidate.record["abstract"]

    def subject(self, entry_id: int) -> dict[str, Any]:
        return {"lineage": self.lineage, "key": decisions.get_candidate(self.lineage, entry_id).key}

    def prepare(self, entry_id: int, decision: str, by: Member | None) -> None:
        if decision == Decision.INCLUDE:
            candidate = decisions.get_candidate(self.lineage, entry_id)
            decisions.attach_paper(candidate, decisions.get_or_import_paper(candidate, by))

    def carry_out(self, entry_id: int, decision: str, by: Member | None) -> None:
        outline, candidate = edits.lock_lineage(self.lineage), decisions.get_candidate(self.lineage, entry_id)
        node = outline.node_of(candidate.paper_id)
        if decision == Decision.INCLUDE and not node:
            if candidate.paper is None or candidate.paper.is_archived:
                raise Outdated(f"“{shorten(candidate.record['title'], 90)}” has been archived or deleted meanwhile.")
            edits.add_paper(lineage=self.lineage, paper=candidate.paper, by=by)
        elif decision != Decision.INCLUDE and node:
            if any(node in edge for edge in outline.edges()):
                raise Refusal(f"{name_of(node.paper)} has steps in this lineage by now. Remove it in the editor.")
            edits.remove_paper(lineage=self.lineage, node_id=node.pk, by=by)


def get_pile(project: Project, lineage_id: int | None = None, import_id: int | None = None) -> Pile:
    if lineage_id is not None and import_id is not None:
        raise Refusal("Screen either a lineage's candidates or an import's papers.")
    if lineage_id is not None:
        if lineage := project.lineages.filter(pk=lineage_id).first():
            return LineagePile(lineage)
        raise Outdated(f"{project} has no lineage with the id {lineage_id}.")
    batch = all_imports().filter(project=project, pk=import_id or 0).first()
    if import_id is not None and not batch:
        raise Outdated(f"{project} has no import with the id {import_id}.")
    return LibraryPile(project, batch)
