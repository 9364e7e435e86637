"""The order of the atlas's lists and of a search's genes. Where that needs much reading, a job works it out.

Only ids are stored. A page loads the few lineages around those that it shows, as they are now and blinded as ever.
"""

from collections.abc import Iterable
from typing import Any, TypedDict

from django.db.models import Count, Max, Model, QuerySet

from annotation.atlas.loading import load_visible
from annotation.atlas.overview import answer_questions, lineages_by_title, richest_lineage
from annotation.atlas.records import Resolution
from annotation.atlas.search import find_genes, papers_to_read
from annotation.atlas.threads import Threads
from annotation.models import Item
from annotation.models.campaigns import WITH_GOLD
from genomes.blinding import may_see_labels, only_visible
from genomes.models import Genome, Node
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.models import Member, Source

# With no more places in lineages than this, a page is quick enough without a job.
MOST_NODES_AT_ONCE = 300
# The same for the papers that have a search's longest word.
MOST_PAPERS_AT_ONCE = 200


class Ranking(TypedDict):
    # The lineage that the first page draws.
    lead: int | None
    lineages: list[int]
    # By the name of each question, its genes.
    answers: dict[str, list[int]]
    has_fates: bool
    has_hidden: bool


def in_ranked_order(answers: Iterable[Any], genes: Iterable[int]) -> list[Any]:
    """The answers about these genes, in their order. One that has ceased to hold since it was ranked is left out."""
    by_gene = {each.gene: each for each in answers}
    return [by_gene[gene] for gene in genes if gene in by_gene]


def _rank(member: Member, progress: Progress) -> Ranking:
    atlas = load_visible(member)
    lead, steps = richest_lineage(atlas), [step for lineage in atlas.lineages.values() for step in lineage.steps]
    return {
        "lead": lead.id if lead else None,
        "lineages": [lineage.id for lineage in lineages_by_title(atlas)],
        "answers": {name: [each.gene for each in found] for name, found in answer_questions(Threads(atlas)).items()},
        "has_fates": any(step.informs_answers for step in steps),
        "has_hidden": any(step.resolution == Resolution.HIDDEN for step in steps),
    }


def _stamp(member: Member, **_arguments: Any) -> object:
    """It counts only what the member may see. A ranking that went out of date would tell that an item was settled."""
    project = member.project
    settled = Item.objects.filter(campaign__project=project, state__in=[*WITH_GOLD, Item.State.EXCLUDED])
    written = Genome.objects.filter(paper__project=project, source__in=[Source.PERSON, Source.SIMULATION])
    counted: list[QuerySet[Model]] = [
        project.imports.filter(is_published=True),
        project.corrections.all(),
        only_visible(written, member),
    ]
    return (
        [rows.aggregate(Count("pk"), Max("pk")) for rows in counted],
        settled.filter(may_see_labels(member)).aggregate(Count("pk"), Max("gold_diff__diff")),
        list(project.campaigns.order_by("pk").values_list("status", "is_pilot")),
    )


def _is_small(member: Member) -> bool:
    return has_at_most(Node.objects.filter(lineage__project=member.project_id), MOST_NODES_AT_ONCE)


RANKING = SlowReport("atlas ranking", "Rank the atlas's lists", _rank, _stamp, _is_small)
SEARCH = SlowReport(
    "atlas search",
    "Search the atlas",
    lambda member, progress, query: [each.gene for each in find_genes(member, query)],
    _stamp,
    lambda member, query: not query or has_at_most(papers_to_read(member, query, most_words=1), MOST_PAPERS_AT_ONCE),
)
