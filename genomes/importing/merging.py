"""Deciding which records are one paper.

Two records merge when their titles match and they share an identifier or a year. A merge fills gaps and
overwrites nothing. One identifier under two titles is a clash: the papers stay apart.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from genomes.importing.records import PaperRecord
from genomes.models import Paper
from ideagene.db.batches import batches
from ideagene.models import Project
from ideagene.text import words_key

IDENTIFIERS = {"doi": "DOI", "arxiv_id": "arXiv id"}
FILLABLE = ["year", "short_name", "authors", "venue", "doi", "arxiv_id"]


def search_key(paper: Paper) -> str:
    parts = [paper.title, paper.short_name, *paper.authors, paper.venue, paper.doi, paper.arxiv_id]
    return words_key(" ".join([*parts, str(paper.year or "")]))


class Merger:
    """Matches a file's records against the project and each other, in memory. It stores nothing."""

    def __init__(self, project: Project, records: Sequence[PaperRecord]) -> None:
        self.project = project
        self.warnings: list[str] = []
        self.new: list[Paper] = []
        # Stored papers that gained a value, by id.
        self.filled: dict[int, Paper] = {}
        self._by_title: defaultdict[str, list[Paper]] = defaultdict(list)
        self._by_identifier: dict[tuple[str, str], Paper] = {}
        stored: dict[int, Paper] = {}
        for some in batches(records, 300):
            alike = Q(title_key__in=[words_key(record.title) for record in some])
            for name in IDENTIFIERS:
                alike |= Q(**{f"{name}__in": [value for record in some if (value := getattr(record, name))]})
            stored |= Paper.objects.filter(alike, project=project).in_bulk()
        for _, paper in sorted(stored.items()):
            self._by_title[paper.title_key].append(paper)
            for name in IDENTIFIERS:
                self._by_identifier.setdefault((name, getattr(paper, name)), paper)

    def paper_for(self, record: PaperRecord) -> Paper:
        key = words_key(record.title)
        paper = self._match(record, self._by_title[key])
        if paper is None:
            paper = Paper(project=self.project, title=record.title, title_key=key)
            self._by_title[key].append(paper)
            self.new.append(paper)
        self._fill(paper, record)
        return paper

    def _match(self, record: PaperRecord, namesakes: list[Paper]) -> Paper | None:
        for name in IDENTIFIERS:
            for paper in namesakes:
                if getattr(record, name) and getattr(record, name) == getattr(paper, name):
                    return paper
        return next((paper for paper in namesakes if paper.year == record.year), None)

    def _fill(self, paper: Paper, record: PaperRecord) -> None:
        for name, label in IDENTIFIERS.items():
            self._check_identifier(paper, name, label, getattr(record, name))
        gaps = [name for name in FILLABLE if getattr(record, name) and not getattr(paper, name)]
        for name in gaps:
            setattr(paper, name, getattr(record, name))
        paper.search_key = search_key(paper)
        if gaps and paper.pk:
            self.filled[paper.pk] = paper

    def _check_identifier(self, paper: Paper, name: str, label: str, value: str) -> None:
        own = getattr(paper, name)
        if not value or value == own:
            return
        if own:
            self.warnings.append(f"“{paper.title}” has the {label} {own}; its other {label}, {value}, is not kept.")
        elif (holder := self._by_identifier.setdefault((name, value), paper)) is not paper:
            self.warnings.append(
                f"The {label} {value} stands under two titles, “{holder.title}” and “{paper.title}”. "
                "They are kept as two papers."
            )
