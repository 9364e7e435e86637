"""Making one paper of two, on an admin's word.

Texts and genomes never change, not even their paper. So the paper that work was done on stays, and the other is
folded into it. Where work was done on both, they cannot be merged.
"""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Model, Q

from genomes.importing.duplicates import keep_apart
from genomes.importing.merging import FILLABLE, fill, handles
from genomes.importing.storing import discard_unpublished, import_lock
from genomes.models import Alias, Candidate, Citation, CitationList, Distinction, Merge, Paper, PaperText
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member
from ideagene.models.jobs import UNFINISHED

# What moves to the paper that stays, or can be found again. Any other row that points to a paper or its texts is work.
_MOVABLE = (PaperText, Citation, Alias, Distinction, Merge, Candidate, CitationList)


def merge_papers(*, first: Paper, second: Paper, by: Member) -> Paper:
    """Return the paper that stays: the one with work on it, or else `first`."""
    if job := by.project.jobs.filter(state__in=UNFINISHED).first():
        raise Outdated(f"Merge them once the job “{job.title}” has ended. It may be working on them.")
    with import_lock(by.project_id):
        discard_unpublished(by.project)
        with transaction.atomic():
            papers = Paper._base_manager.select_for_update().in_bulk([first.pk, second.pk])
            if len(papers) < 2:
                raise Outdated("One of these papers has already been merged.")
            kept, folded = papers[first.pk], papers[second.pk]
            if work_on(folded):
                kept, folded = folded, kept
            if work := work_on(folded):
                raise Refusal(
                    f"Both papers have work on them: {', '.join(sorted({*work, *work_on(kept)}))}. "
                    "Merging would change what people judged, so they have to stay apart."
                )
            _fold(folded, kept)
            Event.record(by.project_id, by, "papers.merged", paper=kept.pk)
    return kept


def work_on(paper: Paper) -> list[str]:
    """The kinds of rows that tie it in place."""
    return sorted({*_dependants(Paper, "", paper), *_dependants(PaperText, "__paper", paper)})


def _dependants(model: type[Model], path: str, paper: Paper) -> Iterator[str]:
    relations: list[Any] = [field for field in model._meta.get_fields(include_hidden=True) if field.auto_created]
    for relation in relations:
        other = relation.related_model
        if (
            other
            and other not in _MOVABLE
            and other._base_manager.filter(**{relation.field.name + path: paper}).exists()
        ):
            yield {"node": "a place in a lineage", "genome": "a genome"}.get(
                other._meta.model_name, other._meta.verbose_name_plural
            )


def _fold(folded: Paper, kept: Paper) -> None:
    names = {*handles(folded.title_key, folded), *handles(kept.title_key, kept)}
    names |= set(folded.aliases.values_list("name", flat=True))
    fill(kept, folded, is_guess=folded.is_guessed)
    kept.save()
    Alias.objects.bulk_create([Alias(paper=kept, name=name) for name in sorted(names)], ignore_conflicts=True)
    folded.merges.update(paper=kept)
    Merge.objects.create(paper=kept, details={name: getattr(folded, name) for name in ["title", *FILLABLE]})
    have = set(kept.texts.values_list("kind", "content", "file"))
    for text in folded.texts.order_by("pk"):
        if (text.kind, text.content, text.file) not in have:
            text.pk, text.paper = None, kept
            text.save(force_insert=True)
    _move_citations(folded, kept)
    for distinction in Distinction.objects.filter(Q(first=folded) | Q(second=folded)):
        other = distinction.first if distinction.second == folded else distinction.second
        if other != kept:
            keep_apart(first=other, second=kept)
    folded.delete()


def _move_citations(folded: Paper, kept: Paper) -> None:
    for citation in Citation.objects.filter(Q(citing=folded) | Q(cited=folded)):
        citing, cited = (kept.pk if pk == folded.pk else pk for pk in (citation.citing_id, citation.cited_id))
        if twin := Citation.objects.filter(citing=citing, cited=cited).first():
            twin.passages += [passage for passage in citation.passages if passage not in twin.passages]
            twin.save(update_fields=["passages"])
        elif citing != cited:
            Citation.objects.filter(pk=citation.pk).update(citing=citing, cited=cited)


def settle_pair(*, first: int, second: int, keep: str, by: Member) -> str:
    """Decide on two papers that may be the same, and say what was done. `keep` is first, second or both."""
    papers = by.project.papers.in_bulk([first, second])
    if len(papers) < 2:
        raise Outdated("One of these papers has already been merged.")
    if keep == "both":
        keep_apart(first=papers[first], second=papers[second])
        return "They stay two papers."
    if keep not in ("first", "second"):
        raise Refusal("Choose whether to merge the papers or to keep them apart.")
    kept, other = (first, second) if keep == "first" else (second, first)
    return f"Merged into “{merge_papers(first=papers[kept], second=papers[other], by=by).title}”."
