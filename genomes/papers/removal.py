"""Deleting papers that were never judged, and archiving those that were."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import PROTECT
from django.db.models.deletion import get_candidate_relations_to_delete

from genomes.lineages.edits import remove_paper
from genomes.models import Candidate, Genome, Node, Paper
from genomes.papers.edits import name_of
from genomes.papers.hooks import PAPER_HOOKS, refresh_papers
from genomes.papers.import_lock import discard_unpublished, require_no_import
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.db.transactions import batches
from ideagene.errors import Outdated, Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Member, Project
from ideagene.models.jobs import BACKGROUND_TASKS, UNFINISHED
from ideagene.text import count_of

MAX_NAMED = 5


def keys_to_papers() -> list[Any]:
    """Every foreign key to a paper, in whichever app."""
    relations: Any = get_candidate_relations_to_delete(Paper._meta)  # type: ignore[arg-type]
    return [relation.field for relation in relations]


def find_holders(project_id: int, papers: Collection[int]) -> defaultdict[int, list[str]]:
    """For each paper's id, the names of the work that keeps it from being deleted."""
    found = {pair for hooks in PAPER_HOOKS for pair in hooks.holders(project_id, papers)}
    for key in (key for key in keys_to_papers() if key.remote_field.on_delete is PROTECT):
        for ids in batches(papers):
            held = key.model._base_manager.filter(**{f"{key.name}__in": ids}).values_list(key.name, flat=True)
            found |= {(paper, f"its {key.model._meta.verbose_name_plural}") for paper in held}
    return group_by_key(sorted(pair for pair in found if pair[0] in papers))


def require_no_work_under_way(project: Project) -> None:
    """A paper must not vanish under a job or an import."""
    harmless = [task for hooks in PAPER_HOOKS for task in hooks.harmless_tasks]
    if job := project.jobs.filter(state__in=UNFINISHED).exclude(task__in=[*harmless, *BACKGROUND_TASKS]).first():
        raise Outdated(f"Try again once the job “{job.title}” has ended. It may be working on these papers.")
    require_no_import(project.pk)
    discard_unpublished(project)


def delete_papers(*, project: Project, papers: Sequence[Paper], by: Member | None, reason: str = "") -> None:
    """Delete the papers with their texts, genomes and places. One that is held stays, and is named with its holders."""
    papers = _read_again(papers)
    holders = find_holders(project.pk, {paper.pk for paper in papers})
    held = [paper for paper in papers if holders[paper.pk]]
    free = [paper for paper in papers if not holders[paper.pk]]
    causes = [f"{name_of(paper)} is held by {' and '.join(holders[paper.pk])}." for paper in held[:MAX_NAMED]]
    causes += [f"Work holds {count_of(len(held) - MAX_NAMED, 'more paper')}."] if held[MAX_NAMED:] else []
    if not free:
        raise Outdated(" ".join([*causes, f"Archive {'them' if held[1:] else 'it'} instead, which keeps that work."]))
    ids = [paper.pk for paper in free]
    with correcting(
        project, by, "papers.deleted", f"Delete {_name_all(free)}", reason=reason, papers=ids
    ) as correction:
        require_no_work_under_way(project)
        # The first look was taken without the correction's locks.
        if find_holders(project.pk, {paper.pk for paper in _read_again(free)}):
            raise Outdated("Work on these papers has just begun. Try again to see what holds them.")
        _delete(correction, ids)
        correction.count(
            "papers_held", len(held), "paper stays, and can be archived", "papers stay, and can be archived"
        )
        for sentence in causes:
            correction.note(sentence)


def _delete(correction: PendingCorrection, papers: list[int]) -> None:
    correction.count("papers_deleted", len(papers), "paper is deleted", "papers are deleted")
    for ids in batches(papers):
        genomes = Genome.objects.filter(paper__in=ids)
        correction.count(
            "genomes_deleted", genomes.filter(first=None).count(), "genome is deleted", "genomes are deleted"
        )
        for node in Node.objects.filter(paper__in=ids).select_related("lineage__project").order_by("pk"):
            steps = node.steps_in.count() + node.steps_out.count()
            remove_paper(lineage=node.lineage, node_id=node.pk, by=correction.by)
            correction.count("places_deleted", 1, "place in a lineage goes", "places in lineages go")
            correction.count(
                "steps_deleted", steps, "step goes, with any label on it", "steps go, with any labels on them"
            )
        rows.delete(correction, Candidate.objects.filter(paper__in=ids))
        # Later versions protect the first.
        rows.delete(correction, genomes.exclude(first=None))
        rows.delete(correction, Paper.objects.filter(pk__in=ids))


def archive_papers(
    *, project: Project, papers: Sequence[Paper], by: Member | None, reason: str = "", is_archived: bool = True
) -> None:
    """Archive the papers, or with `is_archived=False` bring them back."""
    verb = "archive" if is_archived else "unarchive"
    papers = [paper for paper in _read_again(papers) if paper.is_archived != is_archived]
    if not papers:
        raise Refusal(f"There is nothing to {verb}: that has been done already.")
    summary, ids = f"{verb.capitalize()} {_name_all(papers)}", [paper.pk for paper in papers]
    with correcting(project, by, f"papers.{verb}d", summary, reason=reason, papers=ids) as correction:
        changed = rows.update(correction, papers, is_archived=is_archived)
        correction.count(f"papers_{verb}d", changed, f"paper is {verb}d", f"papers are {verb}d")
        refresh_papers(correction, ids)
        correction.note(
            "Archived papers leave lists, search, candidates, drafting and new campaigns. Their items are no longer "
            "handed out, and the next release leaves them out."
            if is_archived
            else "Their items are handed out and released again."
        )


def _read_again(papers: Sequence[Paper]) -> list[Paper]:
    found = Paper.objects.in_bulk([paper.pk for paper in papers])
    if gone := [paper for paper in papers if paper.pk not in found]:
        raise Outdated(f"{name_of(gone[0])} has been merged or deleted meanwhile.")
    return [paper for _, paper in sorted(found.items())]


def _name_all(papers: Sequence[Paper]) -> str:
    return f"{len(papers):,} papers" if len(papers) > 1 else f"the paper {name_of(papers[0])}"
