"""The papers that ideas grew from, as an admin plans their rating."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from genomes.models import Paper
from ideagene.models import Project
from ideation.models.ideas import Idea
from ideation.models.rubrics import Authorship
from ideation.rating.ratings import AFTER, BEFORE, SAME_YEAR, UNKNOWN, against_cutoff

# The most doubtful first. A paper that several models wrote from gets the first that holds for any.
CUTOFF_MARKS = [BEFORE, SAME_YEAR, UNKNOWN, AFTER]


def core_papers(project: Project) -> QuerySet[Paper]:
    is_core = Exists(Idea.objects.filter(paper=OuterRef("pk")))
    return project.papers.filter(is_core | Exists(Authorship.objects.filter(paper=OuterRef("pk")))).order_by("pk")


def describe_papers(papers: list[Paper]) -> list[dict[str, Any]]:
    cutoffs, raters = defaultdict(list), defaultdict(list)
    for pk, cutoff in Idea.objects.finished().filter(paper__in=papers).values_list("paper", "training_cutoff"):
        cutoffs[pk].append(cutoff)
    for pk, name in Authorship.objects.filter(paper__in=papers).values_list("paper", "member__user__username"):
        raters[pk].append(name)
    return [
        {
            "id": paper.pk,
            "title": paper.title,
            "year": paper.year,
            "byline": paper.authors,
            "ideas": len(cutoffs[paper.pk]),
            "cutoff": min(
                (against_cutoff(paper.year, each) for each in cutoffs[paper.pk]),
                key=CUTOFF_MARKS.index,
                default=UNKNOWN,
            ),
            "authors": sorted(raters[paper.pk]),
        }
        for paper in papers
    ]
