"""Loading an atlas for a member or for publication, in a fixed number of queries.

What the reader may not see is dropped before anything is worked out, so no thread, id or count depends on it."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from annotation.atlas.genes import MergedGenes
from annotation.atlas.labels import GeneLabels, Label, read_labels
from annotation.atlas.picture.drawing import Picture
from annotation.atlas.records import Atlas, AtlasLineage, AtlasNode, AtlasPaper, AtlasStep, Resolution
from annotation.campaigns.gold import current_gold
from annotation.models import Item
from genomes.blinding import hidden_genes, hidden_steps, visible_nodes
from genomes.models import Gene, Genome, Lineage, Node, Paper, Sighting, Step
from ideagene.db.conditions import written_out
from ideagene.db.transactions import snapshot
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Member, Project, Source

NOT_DRAWN = gettext_noop(
    "The atlas does not draw this gene. It draws the genes that a lineage's gold is about. Where there is no gold yet, "
    "it draws those that were imported or that a person wrote."
)
# CROSS JOIN makes SQLite follow the steps in the order written.
_AROUND = """
    WITH RECURSIVE own (paper) AS (SELECT id FROM genomes_paper WHERE id IN ({papers})),
    later (paper) AS (
        SELECT paper FROM own UNION SELECT target.paper_id FROM later
        CROSS JOIN genomes_node source CROSS JOIN genomes_step_sources link CROSS JOIN genomes_step step
        CROSS JOIN genomes_node target
        WHERE source.paper_id = paper AND link.node_id = source.id AND step.id = link.step_id
        AND target.id = step.target_id
    ),
    earlier (paper) AS (
        SELECT paper FROM own UNION SELECT source.paper_id FROM earlier
        CROSS JOIN genomes_node target CROSS JOIN genomes_step step CROSS JOIN genomes_step_sources link
        CROSS JOIN genomes_node source
        WHERE target.paper_id = paper AND step.target_id = target.id AND link.step_id = step.id
        AND source.id = link.node_id
    )
    SELECT DISTINCT lineage_id FROM genomes_node
    WHERE paper_id IN (SELECT paper FROM later UNION SELECT paper FROM earlier)
"""


def load_visible(member: Member, *, lineage: int | None = None, paper: int | None = None) -> Atlas:
    """What the member may see of the project, or of one lineage or paper and all that its threads could run through.

    Nothing is recorded here, since a page shows only a part. Pass that part to `record_sightings`.
    """
    if lineage is not None:
        return load_around(member, lineages=[lineage])
    if paper is not None:
        return load_around(member, papers=[paper])
    with snapshot():
        return _visible_loader(member, member.project.lineages.all()).load()


def load_around(
    member: Member,
    *,
    lineages: Iterable[int] = (),
    papers: Iterable[int] = (),
    genes: Iterable[int] = (),
    beside: Iterable[int] = (),
) -> Atlas:
    """All that the threads of these lineages, papers and genes could run through, and the lineages `beside` that."""
    with snapshot():
        own = Node.objects.filter(lineage__in=written_out(lineages)).order_by().values_list("paper", flat=True)
        of_genes = Gene.objects.filter(pk__in=written_out(genes)).order_by().values_list("genome__paper", flat=True)
        return load_lineages(member, [*_lineages_around([*papers, *own.union(of_genes)]), *beside])


def load_lineages(member: Member, ids: Iterable[int]) -> Atlas:
    """These lineages alone. A thread that goes on in another is cut short."""
    with snapshot():
        return _visible_loader(member, member.project.lineages.filter(pk__in=written_out(ids))).load()


def load_genes_of(member: Member, papers: QuerySet[Paper]) -> Atlas:
    """An atlas with nothing but the genes that it draws for these papers."""
    with snapshot():
        holding = dict(Node.objects.filter(paper__in=papers).order_by().values_list("pk", "lineage"))
        loader = _visible_loader(member, member.project.lineages.filter(pk__in=written_out(set(holding.values()))))
        drawn = loader.drawn_genomes()
        return Atlas({}, {}, MergedGenes({pk for node in holding for pk in drawn.get(node, ())}).genes)


def _visible_loader(member: Member, lineages: QuerySet[Lineage]) -> "_Loader":
    project, loader = member.project, _Loader(lineages)
    loader.hidden_steps = hidden_steps(member, loader.steps)
    steps = Step.objects.filter(pk__in=written_out(loader.steps.keys() - loader.hidden_steps))
    labels = read_labels(project, steps, current_gold(project, include_single=True), include_imported=True)
    loader.labels = {step: labels[step] for step in loader.steps if step in labels}
    sources = dict(visible_nodes(member, lineages).values_list("genome", "genome__source"))
    loader.hidden_papers = {node.paper for node in loader.nodes.values() if node.genome not in sources}
    loader.unjudged = {pk for pk, source in sources.items() if source != Source.MODEL}
    return loader


def load_gene(member: Member, gene: Gene) -> tuple[Atlas, int | None]:
    """The atlas around a stored gene of any version, and the id of the gene there that says the same, if one does."""
    paper = gene.genome.paper_id
    atlas = load_visible(member, paper=paper)
    if any(node.is_hidden and node.paper == paper for lineage in atlas.lineages.values() for node in lineage.nodes):
        raise hidden_genes(member)
    same_words = Q(role=gene.role, content=gene.content, constraints=gene.constraints)
    alike = Gene.objects.filter(Q(pk=gene.meaning) | Q(same_as=gene.meaning) | same_words, genome__paper=paper)
    ids = [gene.pk, *alike.order_by("pk").values_list("pk", flat=True)]
    return atlas, next((atlas.gene_ids[pk] for pk in ids if pk in atlas.gene_ids), None)


def load_gold(
    project: Project,
    *,
    gold: QuerySet[Item] | None = None,
    include_single: bool = False,
    include_imported: bool = False,
    holds: Callable[[str], bool] = lambda topic: True,
) -> Atlas:
    """The labelled steps with their papers and genes, and nothing else. It is not blinded.

    `gold` has the items that count, by default the project's current gold. `holds` says whether anything on a topic
    may be published. For a release, these are the `gold` and the `holds` of its draft.
    """
    gold = current_gold(project, include_single) if gold is None else gold
    with snapshot():
        lineages = project.lineages.all()
        loader = _Loader(lineages)
        labels = read_labels(project, Step.objects.filter(lineage__in=lineages), gold, include_imported)
        loader.labels = {pk: labels[pk] for pk, step in loader.steps.items() if pk in labels and holds(step.topic)}
        loader.drop_unlabelled()
        loader.hidden_papers = {node.paper for node in loader.nodes.values() if not holds(Genome.topic_of(node.paper))}
        genomes = Genome.objects.filter(Q(source=Source.IMPORT) | Q(gold__item__in=gold.values("pk")))
        genomes = genomes.filter(pk__in=written_out(node.genome for node in loader.nodes.values()))
        loader.unjudged = set(genomes.values_list("pk", flat=True))
        return loader.load()


def record_sightings(
    member: Member, atlas: Atlas, *, steps: Iterable[AtlasStep] = (), genes: Iterable[int] = ()
) -> None:
    """Record that the member was shown these steps' labels and these genes, or something that follows from them."""
    # Seeing imported genes needs no record, since an audit of them shows them anyway.
    papers = {atlas.genes[gene].paper for gene in genes if atlas.genes[gene].source != Source.IMPORT}
    topics = {step.topic for step in steps if step.has_label} | set(map(Genome.topic_of, papers))
    Sighting.record(member, sorted(topics), Sighting.Of.LABEL)


def record_picture(member: Member, picture: Picture) -> None:
    """Record what a picture and its tables show, also of other lineages."""
    facts = [fact for some in picture.elsewhere.values() for fact in some]
    genes = [gene for node in picture.lineage.nodes for gene in node.genes]
    genes += [gene for fact in facts for gene in (fact.source, fact.target) if gene is not None]
    steps = [*picture.lineage.steps, *(fact.step for fact in facts)]
    record_sightings(member, picture.atlas, steps=steps, genes=genes)


def _lineages_around(papers: Iterable[int]) -> list[int]:
    """The lineages that hold one of the papers, or any ancestor or descendant of one.

    A thread runs only along steps, and a gene is addressed one step from it. So the rest of a project cannot matter,
    even if shared papers join all of it. No label is read, or the choice of lineages could give one away.
    """
    with connection.cursor() as cursor:
        cursor.execute(_AROUND.format(papers=written_out(papers).sql))
        return [pk for (pk,) in cursor.fetchall()]


class _Loader:
    """The nodes and steps of some lineages, less archived papers. The caller sets the labels and what is hidden."""

    def __init__(self, lineages: QuerySet[Lineage]) -> None:
        self.lineages = lineages
        nodes = Node.objects.filter(lineage__in=lineages, paper__is_archived=False).order_by("position", "pk")
        self.nodes: dict[int, Any] = {
            row.pk: row for row in nodes.values_list("pk", "lineage", "paper", "genome", named=True)
        }
        links = Step.sources.through.objects.filter(step__lineage__in=lineages)
        self.sources = group_by_key(links.values_list("step", "node"))
        steps = Step.objects.filter(lineage__in=lineages).order_by("target__position", "pk")
        self.steps: dict[int, Any] = {
            row.pk: row
            for row in steps.values_list("pk", "lineage", "target", "topic", named=True)
            if all(node in self.nodes for node in self.ends(row))
        }
        self.labels: dict[int, Label] = {}
        self.hidden_steps: set[int] = set()
        self.hidden_papers: set[int] = set()
        # The genomes that may be drawn although no label is about them.
        self.unjudged: set[int] = set()

    def ends(self, step: Any) -> list[int]:
        return [*self.sources[step.pk], step.target]

    def drop_unlabelled(self) -> None:
        self.steps = {pk: step for pk, step in self.steps.items() if pk in self.labels}
        used = {node for step in self.steps.values() for node in self.ends(step)}
        self.nodes = {pk: node for pk, node in self.nodes.items() if pk in used}

    def detailed_labels(self) -> dict[int, Label]:
        """By step, the labels that tell of genes which the reader may see."""
        return {
            pk: label
            for pk, label in self.labels.items()
            if (label.gold_of or label.has_fates)
            and not any(self.is_hidden(node) for node in self.ends(self.steps[pk]))
        }

    def drawn_genomes(self) -> dict[int, list[int]]:
        """A node has the genomes that its gold or its imported fates are about, or else its own if among `unjudged`."""
        genomes = self.judged_genomes(self.detailed_labels())
        for pk, node in self.nodes.items():
            if not genomes.get(pk) and node.genome in self.unjudged and not self.is_hidden(pk):
                genomes[pk] = [node.genome]
        return genomes

    def load(self) -> Atlas:
        detailed, genomes = self.detailed_labels(), self.drawn_genomes()
        merged = MergedGenes({genome for some in genomes.values() for genome in some})
        gene_labels = GeneLabels([label.pk for label in detailed.values()], merged.ids)
        nodes, steps = (group_by(rows.values(), lambda row: row.lineage) for rows in (self.nodes, self.steps))
        places = {node.pk: place for some in nodes.values() for place, node in enumerate(some)}

        def make_node(row: Any) -> AtlasNode:
            newest_first = sorted(genomes.get(row.pk, ()), reverse=True)
            return AtlasNode(row.paper, merged.of(newest_first), self.is_hidden(row.pk))

        def make_step(row: Any) -> AtlasStep:
            sources = tuple(sorted(places[node] for node in self.sources[row.pk]))
            resolution = Resolution.HIDDEN if row.pk in self.hidden_steps else Resolution.UNLABELLED
            step = AtlasStep(row.pk, row.lineage, sources, places[row.target], resolution.value, row.topic)
            return gene_labels.put_on(step, self.labels[row.pk]) if row.pk in self.labels else step

        lineages = {
            pk: AtlasLineage(pk, title, domain, tuple(map(make_node, nodes[pk])), tuple(map(make_step, steps[pk])))
            for pk, title, domain in self.lineages.order_by("pk").values_list("pk", "title", "domain")
            if pk in nodes
        }
        return Atlas(lineages, self.read_papers(), merged.genes, merged.ids)

    def is_hidden(self, node: int) -> bool:
        return self.nodes[node].paper in self.hidden_papers

    def judged_genomes(self, labels: dict[int, Label]) -> dict[int, list[int]]:
        """By node. A label's sources may be in another order than the step's, so they are matched by paper."""
        ids = written_out({pk for label in labels.values() for pk in label.genome_ids})
        papers = dict(Genome.objects.filter(pk__in=ids).values_list("pk", "paper"))
        judged = []
        for step, label in labels.items():
            *sources, target = label.genome_ids
            judged.append((self.steps[step].target, target))
            judged += [
                (node, pk) for node in self.sources[step] for pk in sources if papers[pk] == self.nodes[node].paper
            ]
        return group_by_key(judged)

    def read_papers(self) -> dict[int, AtlasPaper]:
        papers = Paper.objects.filter(pk__in=written_out({node.paper for node in self.nodes.values()})).order_by("pk")
        rows = papers.values_list("pk", "title", "year", "short_name", "authors", "doi", "arxiv_id")
        return {row[0]: AtlasPaper(*row) for row in rows}
