"""Steps as items. An item records the genome versions that it shows: sources first, the target last."""

from collections.abc import Collection, Iterator, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from annotation.kinds import NewItem
from annotation.models import Item
from genomes.models import Gene, Genome, Node, Step
from genomes.sheets import Sheet
from ideagene.db.batches import batches
from ideagene.models import Project


def sheet_of(item: Item) -> Sheet:
    """Loaded once for each Item object."""
    if "sheet" not in vars(item):
        vars(item)["sheet"] = Sheet.load(item.shown["genomes"])
    return vars(item)["sheet"]


def for_lineages(project: Project, lineage_ids: Collection[int] | None) -> Iterator[NewItem]:
    """Steps with a paper that has no genes yet are left out."""
    known = list(project.lineages.order_by("pk").values_list("pk", flat=True))
    empty = Node.objects.filter(~Exists(Gene.objects.filter(genome=OuterRef("genome"))))
    for ids in batches(known if lineage_ids is None else sorted(set(known) & set(lineage_ids)), 50):
        unready = empty.filter(lineage__in=ids)
        steps = Step.objects.filter(lineage__in=ids).exclude(target__in=unready).exclude(sources__in=unready)
        yield from _items(steps.order_by("lineage_id", "target__position", "pk"))


def remake(items: Sequence[Item]) -> list[NewItem]:
    made = {new.subject: new for new in _items(Step.objects.filter(pk__in=[item.subject for item in items]))}
    return [made[item.subject] for item in items]


def outdated(items: QuerySet[Item]) -> list[int]:
    corrected = Node.objects.filter(genome__in=Genome.objects.exclude(previous=None))
    touched = Step.objects.filter(target__in=corrected) | Step.objects.filter(sources__in=corrected)
    return [
        item.pk
        for some in batches(items.filter(subject__in=touched.values("pk")).only("subject", "shown", "campaign"))
        for item, new in zip(some, remake(some), strict=True)
        if item.shown != new.shown
    ]


def _items(steps: QuerySet[Step]) -> Iterator[NewItem]:
    for step in steps.select_related("target__paper").prefetch_related("sources__paper"):
        sources = list(step.sources.all())
        yield NewItem(
            title=f"{' + '.join(str(source.paper) for source in sources)} → {step.target.paper}",
            subject=step.pk,
            group=step.lineage_id,
            topic=step.topic,
            shown={"genomes": [node.genome_id for node in [*sources, step.target]]},
        )
