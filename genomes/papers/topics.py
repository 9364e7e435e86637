"""The papers in topics. Blinding goes by topic, so topics follow when papers are merged, parted or added again."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db.models import Q, QuerySet

from genomes.models import Genome, Merge, Paper, Step
from genomes.models.genes import TOPIC_PREFIX
from genomes.papers.hooks import PAPER_HOOKS
from genomes.papers.matching import IDENTIFIERS
from ideagene.corrections import rows
from ideagene.db.transactions import batches

_TOPIC = re.compile(rf"{TOPIC_PREFIX}[0-9]+|step:[0-9]+(\+[0-9]+)*>[0-9]+")


def papers_in(topic: str) -> list[int]:
    """The ids of a genome's paper, or of a step's sources and then its target. Other topics name none."""
    return [int(pk) for pk in re.findall("[0-9]+", topic)] if _TOPIC.fullmatch(topic) else []


def renamed(topic: str, new_ids: Mapping[int, int]) -> str:
    ids = [new_ids.get(pk, pk) for pk in papers_in(topic)]
    if len(ids) > 1:
        return Step.topic_of(ids[:-1], ids[-1])
    return Genome.topic_of(ids[0]) if ids else topic


def merged_ids(project_id: int) -> dict[int, int]:
    """For each paper that was merged away, the id of the paper that stayed. It updates a topic that a file holds."""
    merges = Merge.objects.filter(paper__project=project_id, duplicate_id__isnull=False)
    return {duplicate: kept for duplicate, kept in merges.values_list("duplicate_id", "paper") if duplicate}


def ids_naming(table: QuerySet[Any], papers: Iterable[int], column: str = "topic") -> list[int]:
    """The ids of the rows whose topic names one of the papers."""
    return [pk for _, pk in rows_naming(table, papers, "pk", column=column)]


def rows_naming(table: QuerySet[Any], papers: Iterable[int], *more: str, column: str = "topic") -> list[Any]:
    """The topic and `more` columns of each row whose topic names one of the papers, the oldest first."""
    wanted = set(papers)
    if len(wanted) <= 2:
        table = table.filter(Q(*((f"{column}__contains", str(pk)) for pk in wanted), _connector=Q.OR))
    found = table.order_by("pk").values_list(column, *more)
    return [row for row in found.iterator() if not wanted.isdisjoint(papers_in(row[0]))]


def share_topics(project_id: int, new_ids: Mapping[int, int]) -> None:
    """Whoever has seen something of a paper among the keys of `new_ids` has seen it of the paper that it maps to."""
    for hooks in PAPER_HOOKS:
        for hiding, column in hooks.hiding_rows(project_id):
            _copy_topics(hiding, new_ids, column)


def inherit_topics(project_id: int, added: Collection[Paper]) -> None:
    """A paper that is added again after it was deleted has a new id. What people saw of it before still counts."""
    if not (added and (former := list(rows.deleted(project_id, Paper)))):
        return

    def keys(paper: Mapping[str, Any]) -> list[object]:
        identifiers = [(kind, paper[kind]) for kind in IDENTIFIERS if paper[kind]]
        return [*identifiers, (paper["title_key"], paper["year"]), paper["title_key"]]

    by_key = {key: paper.pk for paper in added for key in keys(vars(paper))}
    found = {old["pk"]: next((by_key[key] for key in keys(old) if key in by_key), None) for old in former}
    if new_ids := {old: new for old, new in found.items() if new}:
        share_topics(project_id, new_ids)


def _copy_topics(hiding: QuerySet[Any], new_ids: Mapping[int, int], column: str) -> None:
    """Give each row whose topic names one of the old papers a twin that names the new ones."""
    columns = [field.attname for field in hiding.model._meta.concrete_fields if not field.primary_key]

    def read(papers: Iterable[int]) -> list[dict[str, Any]]:
        found = batches(ids_naming(hiding, papers, column))
        return [row for ids in found for row in hiding.filter(pk__in=ids).values(*columns)]

    twins = (row | {column: renamed(row[column], new_ids)} for row in read(new_ids))
    missing = {tuple(row.items()) for row in twins} - {tuple(row.items()) for row in read(new_ids.values())}
    hiding.bulk_create([hiding.model(**dict(row)) for row in sorted(missing)], batch_size=500, ignore_conflicts=True)
