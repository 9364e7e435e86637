"""A project's papers and labelled steps as plain values in a fixed order, which questions are made from.

Throughout the builder, `material` is a GoldData, a `line` is a LineageData, a `work` is a PaperData, and a `basis`
is a LabelSource. A `paper` is always an id. No order goes by ids, so the same gold gives the same questions anywhere.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from django.db.models import QuerySet

from annotation.campaigns.gold import current_gold, gold_campaigns
from annotation.models import Item
from exam.building.masking import CITED, Masker, PaperNames
from exam.models import TermChoice
from genomes.blinding import may_see_labels, visible_genomes
from genomes.models import Diff, Gene, Genome, GoldGenome, Lineage, Node, Paper, Step
from genomes.models.diffs import load_details
from genomes.references.citing_passages import find_citing_passages
from genomes.vocabulary import DESCENT, Dynamics, GeneRole
from ideagene.db.transactions import snapshot
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Member, Project, Source
from ideagene.text import clean_line, words_key

# These three bound the work for each lineage, so that a build grows in step with its project.
LINEAGES_COMPARED = 40
NEIGHBOURS = 5
CHAINS_FROM_A_STEP = 8
MIN_WORD_LENGTH = 5
# The source of a step that has no label, and gives only the order of its papers.
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class LabelSource:
    """Where a label comes from. `item` is the campaign item that made it gold, or None if it is unverified."""

    item: int | None
    source: str


@dataclass(frozen=True)
class GeneData:
    id: int
    role: str
    content: str


@dataclass(eq=False)
class PaperData:
    """One version of a paper's genome, at its place in a lineage."""

    paper: int
    year: int | None
    genes: list[GeneData]
    line: "LineageData"
    place: int
    contribution: str
    # The source of its roles and contribution type. None if they may not be used as a key.
    basis: LabelSource | None
    # The topic that blinding goes by. Empty for imported genes, which every annotator of them is shown.
    topic: str = ""

    def with_role(self, *roles: str) -> list[GeneData]:
        return [gene for role in roles for gene in self.genes if gene.role == role]


@dataclass(eq=False)
class Edge:
    """One source of a step with the step's target. A label that is unknown or unresolved is empty or left out."""

    source: PaperData
    target: PaperData
    topic: str
    basis: LabelSource
    is_descent: bool
    dynamics: str = ""
    driver: str = ""
    fates: dict[int, str] = field(default_factory=dict)
    links: dict[int, list[int]] = field(default_factory=dict)
    addressed_by: dict[int, list[int]] = field(default_factory=dict)
    origins: dict[int, str] = field(default_factory=dict)
    driver_gene: int | None = None
    passenger_gene: int | None = None
    relation: str = ""
    passages: list[str] = field(default_factory=list)
    # The genes that the target keeps without listing them, in the view of at least one annotator.
    unlisted: set[int] = field(default_factory=set)
    # The roles whose genes needed a fate.
    roles: Collection[str] = tuple(GeneRole.values)

    @property
    def evident_fates(self) -> dict[int, str]:
        """The fates that can be asked for. From the genomes alone, an unlisted gene would look lost."""
        return {gene: fate for gene, fate in self.fates.items() if gene not in self.unlisted}


Chain = tuple[Edge, ...]


def works_of(chain: Chain) -> list[PaperData]:
    return [chain[0].source, *(edge.target for edge in chain)]


@dataclass(eq=False)
class LineageData:
    """A lineage. One that is not listed holds a control pair, or the papers that are in no lineage."""

    key: str
    title: str = ""
    domain: str = ""
    is_listed: bool = True
    works: list[PaperData] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    @cached_property
    def papers(self) -> set[int]:
        return {work.paper for work in self.works}

    @property
    def versions(self) -> list[PaperData]:
        """Its papers as they now are, and as they were when its steps were judged."""
        return [*self.works, *(work for edge in self.edges for work in (edge.source, edge.target))]

    @cached_property
    def words(self) -> set[str]:
        texts = [self.title, *(gene.content for work in self.works for gene in work.with_role("niche", "mechanism"))]
        return {word for word in words_key(" ".join(texts)).split() if len(word) >= MIN_WORD_LENGTH}

    @cached_property
    def cached_chains(self) -> Callable[[int], list[Chain]]:
        """`chains`, once the edges are final. Every question of a lineage looks through the same few neighbours."""
        return cache(self.chains)

    def chains(self, steps: int, *, any_label: bool = False) -> list[Chain]:
        """List the runs of consecutive steps. Each follows one path, so equal years leave no doubt of its order."""
        following = defaultdict(list)
        for edge in self.edges:
            goes_back = edge.target.year and (edge.source.year or 0) > edge.target.year
            if (edge.is_descent or (any_label and edge.dynamics)) and not (goes_back and steps > 1):
                following[edge.source.place].append(edge)
        chains: list[Chain] = [(edge,) for edges in following.values() for edge in edges]
        for _ in range(steps - 1):
            longer = [(*chain, edge) for chain in chains for edge in following[chain[-1].target.place]]
            by_first_step = group_by(longer, lambda chain: chain[0])
            chains = [chain for some in by_first_step.values() for chain in some[:CHAINS_FROM_A_STEP]]
        return [chain for chain in chains if len({work.paper for work in works_of(chain)}) > steps]


@dataclass
class GoldData:
    # The lineages are sorted by domain, then by key.
    lines: list[LineageData]
    masker: Masker
    # Each paper's parents and children, over every step of the project, whatever its label.
    parents: dict[int, set[int]]
    children: dict[int, set[int]]
    _neighbours: dict[LineageData, list[LineageData]] = field(default_factory=dict)

    @cached_property
    def listed(self) -> list[LineageData]:
        return [line for line in self.lines if line.is_listed]

    @cached_property
    def lines_of(self) -> dict[int, list[LineageData]]:
        return group_by_key((paper, line) for line in self.listed for paper in line.papers)

    @cached_property
    def _places(self) -> dict[LineageData, int]:
        return {line: place for place, line in enumerate(self.listed)}

    def neighbours(self, line: LineageData) -> list[LineageData]:
        """The most similar lineages that share no paper or step with this one, those of its domain first."""
        if line not in self._neighbours:
            start = min(self._places.get(line, 0) - LINEAGES_COMPARED // 2, len(self.listed) - LINEAGES_COMPARED)
            near = self.listed[max(0, start) : max(0, start) + LINEAGES_COMPARED]
            kin = line.papers.union(*(self.relatives(paper) for paper in line.papers))
            apart = [other for other in near if other.works and kin.isdisjoint(other.papers)]
            apart.sort(key=lambda other: (other.domain != line.domain, -_similarity(line.words, other.words)))
            self._neighbours[line] = apart[:NEIGHBOURS]
        return self._neighbours[line]

    def relatives(self, paper: int) -> set[int]:
        return self.parents.get(paper, set()) | self.children.get(paper, set())


def _similarity(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(1, len(first | second))


@dataclass
class ProjectData:
    """All of a project's lineages and papers, also those that have no usable label."""

    lines: list[LineageData]
    names: dict[int, PaperNames]
    parents: dict[int, set[int]]
    children: dict[int, set[int]]

    def material(self, masker: Masker) -> GoldData:
        return GoldData(labelled_lines(self.lines), masker, self.parents, self.children)


def labelled_lines(lines: list[LineageData]) -> list[LineageData]:
    """The lineages and the loose papers that have a usable label. An import of any others must not change an exam."""
    *lineages, loose = lines
    kept = LineageData("", is_listed=False)
    usable = (work for work in loose.works if work.basis)
    kept.works = [replace(work, line=kept, place=place) for place, work in enumerate(usable)]
    return [*(line for line in lineages if line.edges or any(work.basis for work in line.works)), kept]


def unverified_sources(include_imported: bool) -> list[str]:
    return [Source.IMPORT] if include_imported else []


def read_project(
    project: Project, *, unverified: Collection[str], include_single: bool, by: Member | None
) -> ProjectData:
    with snapshot():
        return _Loader(project, unverified, current_gold(project, include_single), by).load()


def load_gold(project: Project, *, unverified: Collection[str], include_single: bool, by: Member | None) -> GoldData:
    """Read the labels that may serve as keys, less those that `by` is blind to.

    `unverified` names the sources whose labels fill in where there is no gold.
    """
    data = read_project(project, unverified=unverified, include_single=include_single, by=by)
    lines = labelled_lines(data.lines)
    works = [work for line in lines for work in line.versions]
    terms = group_by_key(project.term_choices.values_list("decision", "term"))
    masker = Masker(
        (data.names[paper] for paper in dict.fromkeys(work.paper for work in works)),
        dict.fromkeys(gene.content for work in works for gene in work.genes),
        kept=terms[TermChoice.Decision.KEEP],
        added=terms[TermChoice.Decision.MASK],
    )
    return data.material(masker)


class _Loader:
    def __init__(self, project: Project, unverified: Collection[str], gold: QuerySet[Item], by: Member | None) -> None:
        self.project, self.unverified, self.gold, self.by = project, unverified, gold, by
        # A control pair is in no list of lineages, but its gold counts.
        lineages = Lineage._base_manager.filter(project=project)
        self.lineages = lineages.filter(is_control=True) | lineages.filter(pk__in=project.lineages.values("pk"))
        self.steps = Step.objects.filter(lineage__in=self.lineages)
        self.genomes = self.read_genomes()
        self.genes: defaultdict[int, list[GeneData]] = defaultdict(list)
        genes = Gene.objects.filter(genome__paper__project=project).order_by("position", "pk")
        for genome, pk, role, content in genes.values_list("genome", "pk", "role", "content"):
            if genome in self.genomes and (text := clean_line(content)):
                self.genes[genome].append(GeneData(pk, role, text))
        self.audited = dict(GoldGenome.objects.filter(item__in=gold.values("pk")).values_list("genome", "item"))
        self.parents: defaultdict[int, set[int]] = defaultdict(set)
        self.children: defaultdict[int, set[int]] = defaultdict(set)

    def read_genomes(self) -> dict[int, Any]:
        genomes = Genome.objects.filter(paper__project=self.project, paper__is_archived=False)
        if self.by:
            genomes = genomes.filter(paper__in=visible_genomes(self.by).values("paper"))
        rows = genomes.values_list("pk", "paper", "paper__year", "contribution_type", "source", named=True)
        return {row.pk: row for row in rows}

    def load(self) -> ProjectData:
        lines = {
            row.pk: LineageData(row.key, row.title, row.domain, is_listed=not row.is_control)
            for row in self.lineages.defer("extra")
        }
        rows = Node.objects.filter(lineage__in=self.lineages).order_by("position", "pk")
        nodes = {row.pk: row for row in rows.values_list("pk", "lineage", "paper", "genome", "position", named=True)}
        for node in nodes.values():
            if work := self.make_paper(node.genome, lines[node.lineage], node.position):
                lines[node.lineage].works.append(work)
        self.add_edges(lines, nodes)
        papers = Paper.objects.filter(project=self.project)
        names = {row[0]: PaperNames(*row[1:]) for row in papers.values_list("pk", "title", "short_name", "authors")}
        loose = LineageData("", is_listed=False)
        outside = papers.filter(nodes=None).exclude(genome=None).values_list("genome", flat=True)
        loose.works = [work for genome in outside if (work := self.make_paper(genome, loose, 0))]

        def content(work: PaperData) -> tuple[str, list[str]]:
            return names[work.paper].title, [gene.content for gene in work.genes]

        # A control pair's key is drawn at random, so those go by their papers.
        ordered = sorted(
            lines.values(), key=lambda line: (line.domain, line.key * line.is_listed, [*map(content, line.works)])
        )
        loose.works.sort(key=content)
        return ProjectData([*ordered, loose], names, dict(self.parents), dict(self.children))

    def make_paper(self, genome_id: int, line: LineageData, place: int) -> PaperData | None:
        if genome_id not in self.genes:
            return None
        genome, item = self.genomes[genome_id], self.audited.get(genome_id)
        is_usable = item or genome.source in self.unverified
        basis = LabelSource(item, genome.source) if is_usable else None
        topic = "" if genome.source == Source.IMPORT else Genome.topic_of(genome.paper)
        genes = self.genes[genome_id]
        return PaperData(genome.paper, genome.paper__year, genes, line, place, genome.contribution_type, basis, topic)

    def add_edges(self, lines: dict[int, LineageData], nodes: dict[int, Any]) -> None:
        links = Step.sources.through.objects.filter(step__in=self.steps).values_list("step", "node")
        sources = group_by_key((step, nodes[node]) for step, node in links)
        labels = self.read_labels()
        seen = self.steps.filter(may_see_labels(self.by)) if self.by else self.steps
        visible = set(seen.values_list("pk", flat=True))
        for step, lineage, target, topic in self.steps.order_by("pk").values_list("pk", "lineage", "target", "topic"):
            line, label = lines[lineage], labels.get(step) if step in visible else None
            if line.is_listed or (label and label.dynamics in DESCENT):
                for source in sources[step]:
                    self.parents[nodes[target].paper].add(source.paper)
                    self.children[source.paper].add(nodes[target].paper)
            if label:
                line.edges += self.make_edges(line, sources[step], nodes[target], topic, label)
        for line in lines.values():
            line.edges.sort(key=lambda edge: (edge.target.place, edge.source.place))

    def read_labels(self) -> dict[int, Diff]:
        """Give each step its gold, or else its newest label from one of the unverified sources."""
        labels = {}
        diffs = Diff.objects.filter(step__in=self.steps).order_by("pk")
        if self.unverified:
            # An unverified label is not used for a step that people have judged, here or in another lineage.
            judged = Item.objects.filter(campaign__in=gold_campaigns(self.project), state=Item.State.EXCLUDED)
            unjudged = self.steps.filter(lineage__is_control=False).exclude(topic__in=judged.values("topic"))
            unjudged = unjudged.exclude(topic__in=self.gold.values("topic"))
            # A step without a label still gives the order of its papers.
            blank = Diff.from_answer({}, genome_ids=[], source=UNLABELLED)
            labels = dict.fromkeys(unjudged.values_list("pk", flat=True), blank)
            labels |= _by_step(diffs.filter(step__in=unjudged, gold_of=None, source__in=self.unverified))
        return labels | _by_step(diffs.filter(gold_of__in=self.gold.values("pk")))

    def make_edges(self, line: LineageData, sources: list[Any], target: Any, topic: str, label: Diff) -> Iterator[Edge]:
        """Yield an edge for each source, between the versions of the genomes that were judged."""
        judged = {self.genomes[pk].paper: pk for pk in label.genome_ids if pk in self.genomes}
        *earlier, later = (
            self.make_paper(judged.get(node.paper, node.genome), line, node.position) for node in [*sources, target]
        )
        # Of the six dynamics, only a hybridization says something of each of several sources.
        if len(sources) > 1 and label.dynamics not in ("", Dynamics.HYBRIDIZATION):
            return
        for work in earlier:
            if work and later and work.paper != later.paper:
                edge = _make_edge(work, later, topic, label)
                if edge.relation and len(sources) == 1:
                    edge.passages = _citing_passages(edge)
                yield edge


def _by_step(diffs: QuerySet[Diff]) -> dict[int, Diff]:
    """Each step's last diff, with its detail loaded."""
    last = {diff.step_id: diff for diff in diffs.select_related("gold_of")}
    load_details(last.values())
    return last


def _make_edge(source: PaperData, target: PaperData, topic: str, label: Diff) -> Edge:
    detail = label.detail
    entries = {gene.id: (detail.get("fates") or {}).get(str(gene.id)) or {} for gene in source.genes}

    def by_gene(name: str) -> dict[int, Any]:
        return {gene: entry[name] for gene, entry in entries.items() if entry.get(name)}

    return Edge(
        source,
        target,
        topic,
        LabelSource(label.gold_of, label.source),
        is_descent=label.dynamics in DESCENT if label.dynamics else not label.is_gold,
        dynamics=label.dynamics,
        driver=detail.get("driver") or "",
        fates=by_gene("fate"),
        links=by_gene("targets"),
        addressed_by=by_gene("addressed_by"),
        origins={int(gene): origin for gene, origin in (detail.get("origins") or {}).items() if origin},
        driver_gene=detail.get("driver_gene"),
        passenger_gene=detail.get("passenger_gene"),
        relation=detail.get("citation_relation") or "",
        unlisted={gene for gene, entry in entries.items() if entry.get("unlisted", False) is not False},
        roles=detail.get("fate_roles") or GeneRole.values,
    )


def _citing_passages(edge: Edge) -> list[str]:
    papers = Paper.objects.in_bulk([edge.source.paper, edge.target.paper])
    found = find_citing_passages(papers[edge.target.paper], papers[edge.source.paper]).passages
    return list(dict.fromkeys(clean_line(f"{each.before}{each.quote and CITED}{each.after}") for each in found))
