"""Genomes as items. An item records the version that is audited, and the text that is shown beside it."""

from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery

from annotation.kinds import Data, NewItem
from annotation.models import Item
from genomes.blinding import genomes_in_use
from genomes.genes import versions
from genomes.genes.boxes import Pdfs
from genomes.genes.json import gene_json
from genomes.models import Gene, Genome, Node, Paper, PaperText
from genomes.models.genes import load_genomes
from ideagene.db.transactions import batches
from ideagene.models import Project, Source

OUTSIDE_LINEAGES = 0


@dataclass(frozen=True)
class AuditedGenome:
    """What a genome item shows."""

    genome: Genome
    text: PaperText | None
    # The genes that the annotator is shown, by id. An unaided item has none.
    drafted: dict[str, Gene]

    @property
    def content(self) -> str:
        return self.text.content if self.text else ""

    @property
    def pdfs(self) -> Pdfs:
        return Pdfs.of(self.text, self.drafted.values())

    @property
    def needs_evidence(self) -> bool:
        """Whether a gene can be expected to cite the text. A summary counts only if the genes were drawn from it."""
        if self.text is None:
            return False
        is_cited = any(piece.is_span for gene in self.drafted.values() for piece in gene.evidence.all())
        return self.text.kind != PaperText.Kind.SUMMARY or is_cited


def audited_genome(item: Item) -> AuditedGenome:
    """The result is cached on the Item object."""
    if "audited" not in vars(item):
        load_audited_genomes([item])
    return vars(item)["audited"]


def load_audited_genomes(items: Sequence[Item]) -> None:
    """Load what `audited_genome` gives for all the items together."""
    genomes = load_genomes(item.shown["genome"] for item in items)
    texts = {text.pk: text for text in PaperText.objects.filter(pk__in=[item.shown["text"] for item in items])}
    for item in items:
        genome = genomes[item.shown["genome"]]
        drafted = {str(gene.pk): gene for gene in genome.genes.all()} if item.is_assisted else {}
        vars(item)["audited"] = AuditedGenome(genome, texts.get(item.shown["text"]), drafted)


def _without_genome(project: Project, *, has_text: bool = True) -> QuerySet[Paper]:
    text = Exists(PaperText.objects.filter(paper=OuterRef("pk"), is_replaced=False))
    genome = Exists(genomes_in_use(project.pk).filter(paper=OuterRef("pk")))
    return project.papers.filter(text if has_text else ~text, ~genome, is_archived=False)


def with_nothing_to_read(project: Project) -> QuerySet[Paper]:
    return _without_genome(project, has_text=False)


def _in_lineage(project: Project) -> QuerySet[Node]:
    return Node.objects.filter(genome=OuterRef("pk"), lineage__in=project.lineages.all())


def _outside_lineages(project: Project) -> Q:
    """A paper in a lineage is audited on that lineage's genome alone, so that nobody reads it twice."""
    return Q(~Exists(Node.objects.filter(paper=OuterRef("paper"), lineage__in=project.lineages.all())))


def has_papers_outside_lineages(project: Project) -> bool:
    outside = genomes_in_use(project.pk).filter(_outside_lineages(project), paper__is_archived=False)
    return _without_genome(project).exists() or outside.exists()


def for_groups(project: Project, groups: Collection[int] | None, papers: Set[int] = frozenset()) -> Iterator[NewItem]:
    """Every genome that is not gold yet, and every paper that has a text and no genome, or only these `papers`."""
    takes_outside = groups is None or OUTSIDE_LINEAGES in groups
    if takes_outside:
        for paper in _without_genome(project).order_by("pk"):
            if not papers or paper.pk in papers:
                versions.genome_for_lineage(paper)
    nodes = _in_lineage(project)
    chosen = (nodes if groups is None else nodes.filter(lineage__in=groups)).order_by("lineage_id", "position")
    wanted = Q(Exists(chosen)) | _outside_lineages(project) if takes_outside else Q(Exists(chosen))
    genomes = genomes_in_use(project.pk).filter(wanted, gold=None, paper__is_archived=False)
    rows = genomes.values_list(*(Subquery(chosen.values(name)[:1]) for name in ("lineage", "position")), "pk", "paper")
    places = [(group, place, pk) for group, place, pk, paper in rows if not papers or paper in papers]
    for some in batches(sorted((group or OUTSIDE_LINEAGES, place or 0, pk) for group, place, pk in places), 100):
        loaded = _load([pk for _, _, pk in some])
        for group, _, pk in some:
            item = _item(loaded[pk], group)
            if item.shown["text"] or item.shows_draft:
                yield item


def _load(ids: Sequence[int]) -> dict[int, Genome]:
    texts = Prefetch("paper__texts", PaperText.objects.only("paper", "kind", "is_replaced"))
    return Genome.objects.select_related("paper").prefetch_related("genes__evidence", texts).in_bulk(ids)


def _item(genome: Genome, group: int) -> NewItem:
    drafted = genome.genes.all()
    is_cited = any(piece.text_id for gene in drafted for piece in gene.evidence.all())
    best = PaperText.best_of(genome.paper.texts.all())
    is_suggestion = bool(drafted) and genome.source == Source.MODEL
    return NewItem(
        title=str(genome.paper),
        subject=genome.series,
        group=group,
        topic=genome.topic,
        shown={"genome": genome.pk, "text": genome.text_id if is_cited else best and best.pk},
        suggestion=_as_answer(genome) if is_suggestion else None,
        suggested_by=genome.source_detail if is_suggestion else "",
        # Genes that were imported or written by a person are the thing to audit, and are always shown.
        shows_draft=bool(drafted) and not is_suggestion,
        is_archived=genome.paper.is_archived,
    )


def _as_answer(genome: Genome) -> Data:
    kept = {str(gene.pk): {"verdict": "keep", **gene_json(gene)} for gene in genome.genes.all()}
    return {"genes": kept, "added": [], "contribution_type": genome.contribution_type or None, "rationale": ""}


def remake(items: Sequence[Item]) -> list[NewItem]:
    """New items on the newest version that no campaign made. A campaign's version would reveal people's answers."""
    newest = [
        versions.versions_of(audited_genome(item).genome).filter(from_item=None).values_list("pk", flat=True).last()
        for item in items
    ]
    loaded = _load([pk for pk in newest if pk])
    return [_item(loaded[pk or 0], item.group) for item, pk in zip(items, newest, strict=True)]


def outdated(items: QuerySet[Item]) -> list[int]:
    later = Genome.objects.filter(first=OuterRef("subject"), from_item=None).order_by("-version").values("pk")[:1]
    rows = items.annotate(newest=Subquery(later)).exclude(newest=None).values_list("pk", "shown", "newest")
    return [pk for pk, shown, newest in rows if newest > shown["genome"]]
