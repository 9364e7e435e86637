"""Finding papers that may be duplicates, though no rule could merge them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import combinations, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Count, Max, Sum

from genomes.models import Distinction, Merge, Paper
from genomes.papers.matching import IDENTIFIERS
from ideagene.grouping import group_by
from ideagene.jobs.reports import SlowReport, has_at_most
from ideagene.models import Member, Project

# With more papers, a job finds the pairs for the page.
MOST_PAPERS_AT_ONCE = 2_000
# In a larger group each paper is paired with the next alone, so that the list grows no faster than the project.
_ALL_PAIRS_UP_TO = 5
_SHORTEST_NEAR_TITLE = 20
_LIKENESS = 0.94
# What tells the parts of a series apart.
_NUMBERING = re.compile(r"\d+|\b[ivx]{1,4}\b|[+#]")


class Pair(NamedTuple):
    first: int
    second: int
    reason: str


class PaperRow(NamedTuple):
    pk: int
    title_key: str
    year: int | None
    doi: str
    arxiv_id: str


def find_duplicates(project: Project) -> list[Pair]:
    return still_open(project, _find_pairs(project))


def _find_pairs(project: Project) -> list[Pair]:
    papers = project.papers.filter(is_archived=False)
    rows = [PaperRow(*values) for values in papers.order_by("pk").values_list(*PaperRow._fields)]
    found: dict[tuple[int, int], str] = {}
    for one, other, reason in find_similar_pairs(rows):
        found.setdefault((min(one.pk, other.pk), max(one.pk, other.pk)), reason)
    return [Pair(*pair, reason) for pair, reason in found.items()]


def still_open(project: Project, pairs: Iterable[Any]) -> list[Pair]:
    """The pairs that nobody has kept apart or merged. A stored list is thus right as soon as one is settled."""
    settled = set(Distinction.objects.filter(first__project=project).values_list("first", "second"))
    merged = set(Merge.objects.filter(paper__project=project).values_list("duplicate_id", flat=True))
    return [Pair(*pair) for pair in pairs if tuple(pair[:2]) not in settled and merged.isdisjoint(pair[:2])]


def _stamp(member: Member) -> object:
    """Papers arrive with an import or a correction, and a service may complete them after the import."""
    project = member.project
    counted = project.imports.filter(is_published=True), project.corrections, project.papers.filter(is_guessed=True)
    # Screening archives a paper, and brings it back, without a correction.
    archived = project.papers.filter(is_archived=True).aggregate(Count("pk"), Sum("pk"))
    return [rows.aggregate(Count("pk"), Max("pk")) for rows in counted], archived


DUPLICATES = SlowReport(
    "duplicates",
    "Find possible duplicates",
    lambda member, progress: _find_pairs(member.project),
    _stamp,
    lambda member: has_at_most(Paper._base_manager.filter(project=member.project_id), MOST_PAPERS_AT_ONCE),
)


def find_lookalikes(paper: Paper) -> list[tuple[Paper, str]]:
    """The project's other papers that may be the same as this one, each with the reason. Archived ones count too."""
    own = PaperRow(*(getattr(paper, name) for name in PaperRow._fields))
    others = Paper.objects.filter(project=paper.project_id).exclude(pk=paper.pk).order_by("pk")
    words, joined = set(own.title_key.split()), own.title_key.replace(" ", "")
    reasons = {}
    for row in map(PaperRow._make, others.values_list(*PaperRow._fields).iterator()):
        shared = [label for kind, label in IDENTIFIERS.items() if getattr(own, kind) == getattr(row, kind) != ""]
        if row.title_key.replace(" ", "") == joined:
            reasons[row.pk] = "It has the same title"
        elif shared:
            reasons[row.pk] = f"It has the same {shared[0]}"
        elif not words.isdisjoint(row.title_key.split()) and _are_near(own, row):
            reasons[row.pk] = "It has nearly the same title"
    papers = others.in_bulk(list(reasons))
    return [(papers[pk], reason) for pk, reason in reasons.items()]


def same_papers_among(papers: Collection[int], others: Collection[int]) -> set[int]:
    """Those of a few papers that may be another record of one of a few others."""
    rows = [PaperRow(*row) for row in Paper.objects.filter(pk__in=[*papers, *others]).values_list(*PaperRow._fields)]
    pairs = ([one, other] for one in rows if one.pk in papers for other in rows if other.pk in others)
    return {pair[0].pk for pair in pairs if any(find_similar_pairs(pair))}


def find_similar_pairs(rows: list[PaperRow]) -> Iterator[tuple[PaperRow, PaperRow, str]]:
    for one, other in _pairs_sharing(rows, lambda row: row.title_key.replace(" ", "")):
        if one.year != other.year:
            yield one, other, f"The same title, but {'another' if one.year and other.year else 'one has no'} year"
        else:
            yield one, other, f"The same title and year, but another {_differing_identifier(one, other) or 'spelling'}"
    for kind, label in IDENTIFIERS.items():
        for one, other in _pairs_sharing(rows, attrgetter(kind)):
            yield one, other, f"The same {label} under two titles"
    # A typo lies in one half of a title, so sorting from either end brings the two together.
    for direction in (1, -1):
        for one, other in pairwise(sorted(rows, key=lambda row: row.title_key[::direction])):
            if _are_near(one, other):
                yield one, other, "Nearly the same title"


def _pairs_sharing(rows: list[PaperRow], key: Callable[[PaperRow], str]) -> Iterator[tuple[PaperRow, PaperRow]]:
    groups = group_by(rows, key)
    groups.pop("", None)
    for group in groups.values():
        yield from combinations(group, 2) if len(group) <= _ALL_PAIRS_UP_TO else pairwise(group)


def _differing_identifier(one: PaperRow, other: PaperRow) -> str:
    values = {label: {getattr(one, kind), getattr(other, kind)} for kind, label in IDENTIFIERS.items()}
    return next((label for label, both in values.items() if len(both - {""}) == 2), "")


def _are_near(one: PaperRow, other: PaperRow) -> bool:
    short, long = sorted([one.title_key, other.title_key], key=len)
    if len(short) < _SHORTEST_NEAR_TITLE or (one.year and other.year and abs(one.year - other.year) > 1):
        return False
    if _differing_identifier(one, other) or _NUMBERING.findall(short) != _NUMBERING.findall(long):
        return False
    # One lacks the subtitle, or the name before the colon.
    if len(short.split()) > 3 and (long.startswith(f"{short} ") or long.endswith(f" {short}")):
        return True
    if len(set(short.split()) ^ set(long.split())) > 4:
        return False
    return SequenceMatcher(None, short, long, autojunk=False).ratio() >= _LIKENESS
