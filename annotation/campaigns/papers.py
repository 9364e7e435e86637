"""Keeping items in step with their papers, when those are edited, merged or archived.

An item names genomes, and those name their paper. So its title and its topic can always be worked out again."""

from collections.abc import Collection, Iterator

from django.db.models import Exists, OuterRef

from annotation import places
from annotation.models import Assignment, Campaign, Item, KnownItem
from annotation.models.spot_checks import IS_REAL_WORK
from annotation.models.work import GIVEN
from genomes.models import Genome, Paper, PaperText, Sighting, Step
from genomes.papers.topics import ids_naming, papers_in, renamed, rows_naming
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection
from ideagene.db.transactions import batches
from ideagene.errors import Outdated
from ideagene.grouping import group_by_key


def _items_on(project_id: int, papers: Collection[int]) -> Iterator[tuple[Item, list[Paper]]]:
    """The items that show one of the papers, each with all its papers: sources first, and the target last."""
    items = Item.with_trials.filter(campaign__project=project_id)
    for ids in batches(ids_naming(items, papers), 100):
        some = Item.with_trials.filter(pk__in=ids).select_related("campaign").defer("gold", "suggestion").order_by("pk")
        shown = {item: item.shown.get("genomes") or [item.shown.get("genome")] for item in some}
        genomes = Genome._base_manager.select_related("paper").in_bulk({pk for each in shown.values() for pk in each})
        yield from ((item, [genomes[pk].paper for pk in each if pk in genomes]) for item, each in shown.items())


def refresh_items(correction: PendingCorrection, papers: Collection[int]) -> None:
    moved, live = [], 0
    for item, shown in _items_on(correction.project.pk, papers):
        live += not item.is_trial and item.state != Item.State.SUPERSEDED
        if not shown:
            continue
        *sources, target = shown
        topic = Step.topic_of([paper.pk for paper in sources], target.pk) if sources else Genome.topic_of(target.pk)
        title = f"{' + '.join(map(str, sources))} → {target}" if sources else str(target)
        is_archived = any(paper.is_archived for paper in shown)
        if (topic, title, is_archived) != (item.topic, item.title, item.is_archived):
            Item.with_trials.filter(pk=item.pk).update(topic=topic, title=title, is_archived=is_archived)
        if topic != item.topic:
            KnownItem.objects.filter(item=item).update(topic=topic)
            item.campaign.note_change()
        moved.append(item.pk)
    for ids in batches(moved):
        _end_work_of_those_who_saw_answers(ids)
    # An item's state is ignored, so the number tells a blind admin nothing.
    correction.count("items", live, "item of a campaign keeps its answers", "items of campaigns keep their answers")


def _end_work_of_those_who_saw_answers(item_ids: list[int]) -> None:
    """After a merge, someone may hold an item whose answers they were shown under the other paper."""
    seen = Sighting.objects.filter(member=OuterRef("member"), topic=OuterRef("item__topic"), of=Sighting.Of.ANSWERS)
    work = Assignment.objects.filter(Exists(seen), IS_REAL_WORK, item__in=item_ids)
    work = work.exclude(campaign__status=Campaign.Status.CLOSED)
    places.end_leases(work)
    work.filter(state__in=GIVEN, item__is_frozen=False).update(is_final=True)


def drop_repeated_known_items(correction: PendingCorrection, duplicate: int, kept: int) -> None:
    """A campaign trains with a topic once. Where the merge makes one topic of two, one known item goes."""
    known = KnownItem.objects.filter(campaign__project=correction.project)
    found = sorted(
        known.filter(pk__in=ids_naming(known, [duplicate, kept])), key=lambda row: duplicate in papers_in(row.topic)
    )
    alike = group_by_key(((row.campaign_id, renamed(row.topic, {duplicate: kept})), row) for row in found)
    repeated = [row for group in alike.values() for row in group[1:]]
    rows.delete(correction, repeated)
    correction.count("known_items", len(repeated), "repeated item leaves training", "repeated items leave training")


def campaigns_holding(project_id: int, papers: Collection[int]) -> Iterator[tuple[int, str]]:
    items = Item.objects.filter(campaign__project=project_id)
    for topic, name in rows_naming(items, papers, "campaign__name"):
        yield from ((paper, f"the campaign “{name}”") for paper in papers_in(topic))


def require_items_whole(project_id: int, papers: Collection[int]) -> None:
    """Refuse a take-back after which an item would lack its text, or show other papers than its step joins."""
    for item, shown in _items_on(project_id, papers):
        if item.is_trial:
            continue
        text = item.shown.get("text")
        is_whole = not text or PaperText._base_manager.filter(pk=text).exists()
        if len(shown) > 1 and item.state != Item.State.SUPERSEDED:
            step = Step._base_manager.filter(pk=item.subject).first()
            is_whole = step is None or sorted(papers_in(step.topic)) == sorted(paper.pk for paper in shown)
        if not is_whole:
            raise Outdated(
                f"This cannot be taken back, because the campaign “{item.campaign}” has since asked about "
                f"“{item.title}” as it is now."
            )
