"""Steps as items. An item records the genome versions that it shows: sources first, the target last."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from django.db.models import Q, QuerySet

from annotation.kinds import Data, NewItem
from annotation.models import Campaign, Item
from genomes.genes.sheets import Sheet
from genomes.genes.versions import steps_with_genes
from genomes.models import Diff, Genome, GoldGenome, Node, Step
from genomes.models.diffs import load_details
from ideagene.db.transactions import batches
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Project, Source


def sheet_of(item: Item) -> Sheet:
    """The genomes that the item shows. They are cached on the Item object."""
    if "sheet" not in vars(item):
        vars(item)["sheet"] = Sheet.load(item.shown["genomes"])
    return vars(item)["sheet"]


def genes_of(item: Item) -> Sheet:
    """`sheet_of` for a caller who reads only the genes, and not their evidence or their papers."""
    if "genes" not in item.unchanging:
        item.unchanging["genes"] = vars(item).get("sheet") or Sheet.load_genes(item.shown["genomes"])
    return item.unchanging["genes"]


def for_lineages(project: Project, lineage_ids: Collection[int] | None) -> Iterator[NewItem]:
    """An item for each step of the lineages, except steps with a paper that has no genes yet."""
    known = list(project.lineages.order_by("pk").values_list("pk", flat=True))
    for ids in batches(known if lineage_ids is None else sorted(set(known) & set(lineage_ids)), 50):
        yield from new_items(steps_with_genes(ids).order_by("lineage_id", "target__position", "pk"))


def remake(items: Sequence[Item]) -> list[NewItem]:
    made = {new.subject: new for new in new_items(Step.objects.filter(pk__in=[item.subject for item in items]))}
    # A control pair stays among the steps that it was put with.
    return [replace(made[item.subject], group=item.group) for item in items]


def outdated(items: QuerySet[Item]) -> list[int]:
    corrected = Node.objects.filter(genome__in=Genome.objects.exclude(first=None))
    touched = Step.objects.filter(target__in=corrected) | Step.objects.filter(sources__in=corrected)
    doubtful = items.filter(subject__in=touched.values("pk")).only("subject", "shown", "group", "campaign")
    return [
        item.pk
        for some in batches(doubtful)
        for item, new in zip(some, remake(some), strict=True)
        if set(item.shown["genomes"]) != set(new.shown["genomes"])
    ]


def nodes_of(campaign: Campaign) -> QuerySet[Node]:
    steps = campaign.items.values("subject")
    sources = Step.sources.through.objects.filter(step__in=steps).values("node")
    return Node.objects.filter(Q(pk__in=sources) | Q(pk__in=Step.objects.filter(pk__in=steps).values("target")))


def new_items(steps: QuerySet[Step]) -> Iterator[NewItem]:
    # Small batches keep the parameters of each query within SQLite's limit.
    for some in batches(steps, 200):
        yield from _items_for(some)


def _items_for(steps: list[Step]) -> Iterator[NewItem]:
    ids = [step.pk for step in steps]
    drafts = list(Diff.objects.filter(step__in=ids, source=Source.MODEL).order_by("-pk"))
    load_details(drafts)
    drafts_of = group_by(drafts, attrgetter("step_id"))
    links = list(Step.objects.filter(pk__in=ids).order_by("sources__position").values_list("pk", "sources"))
    # Steps share their nodes, so each is loaded once.
    ends = Node.objects.select_related("paper").in_bulk({pk for _, pk in links} | {step.target_id for step in steps})
    sources_of = group_by_key((step, ends[node]) for step, node in links if node)
    nodes = {step: [*sources_of[step.pk], ends[step.target_id]] for step in steps}
    marks = GoldGenome.objects.filter(genome__in={node.genome_id for some in nodes.values() for node in some})
    gold_items = dict(marks.values_list("genome", "item"))
    for step, (*sources, target) in nodes.items():
        genomes = [node.genome_id for node in [*sources, target]]
        draft = next((diff for diff in drafts_of[step.pk] if set(diff.genome_ids) == set(genomes)), None)
        yield NewItem(
            title=f"{' + '.join(str(source.paper) for source in sources)} → {target.paper}",
            subject=step.pk,
            group=step.lineage_id,
            topic=step.topic,
            shown={"genomes": genomes},
            suggestion=_as_answer(draft) if draft else None,
            suggested_by=draft.source_detail if draft else "",
            uses=[gold_items[pk] for pk in genomes if pk in gold_items],
            is_archived=any(node.paper.is_archived for node in [*sources, target]),
        )


def _as_answer(draft: Diff) -> Data:
    blank: Data = {"fates": {}, "origins": {}, "driver": None, "ecology": None, "rationale": ""}
    return blank | draft.detail | {"dynamics": draft.dynamics or None}
