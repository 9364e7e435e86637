"""The kinds of label that a project can still get, and its lineages as they would be with them.

The made-up labels only show which generators would have something to ask, and are never stored.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

from exam.building.gold import UNLABELLED, Edge, GeneData, LabelSource, LineageData, PaperData
from genomes.vocabulary import CitationRelation, ContributionType, Driver, Dynamics, Fate, GeneRole

MADE_UP = "made up"
_DYNAMICS = [Dynamics.MUTATION, Dynamics.SPECIATION, Dynamics.MUTATION, Dynamics.HYBRIDIZATION]


@dataclass(frozen=True)
class LabelKind:
    title: str
    # What one label is given to.
    unit: str
    # The kind of campaign that asks for it, and what to tell its annotators.
    campaign: str
    hint: str = ""


# The later ones ask more of annotators, so an earlier one is advised where either would do.
LABEL_KINDS = {
    "diffs": LabelKind("Gold diffs", "step", "diff"),
    "genomes": LabelKind("Audited genomes", "paper", "genome"),
    "drivers": LabelKind(
        "Driving and passenger genes", "step", "diff", "Ask annotators to mark both; they are optional."
    ),
    "repairs": LabelKind(
        "Limitations addressed by a delta", "step", "diff", "Ask annotators to fill in “addressed by”; it is optional."
    ),
    "relations": LabelKind(
        "Citation relations", "step", "diff", "Fetch the full texts first, and ask annotators for this optional field."
    ),
    "roles": LabelKind("Genes of the missing roles", "paper", "genome", "Ask annotators to add them, such as deltas."),
}


class MadeUpLabels:
    """`lines` are copies that have every missing label of `kinds`. `lacking` has the papers or steps that got each."""

    def __init__(self, lines: list[LineageData], kinds: Collection[str], *, keeps_unlabelled: bool) -> None:
        self.kinds, self.keeps_unlabelled = kinds, keeps_unlabelled
        self.lacking: defaultdict[str, set[object]] = defaultdict(set)
        self._ids = count(-1, -1)
        self.lines = [self._copy_line(line) for line in lines]

    def _copy_line(self, line: LineageData) -> LineageData:
        copy = replace(line)
        works = {work: self._copy_paper(work, copy) for work in line.versions}
        copy.works = [works[work] for work in line.works]
        edges = [replace(edge, source=works[edge.source], target=works[edge.target]) for edge in line.edges]
        for number, edge in enumerate(edges):
            self._label_step(edge, number)
        copy.edges = [edge for edge in edges if self.keeps_unlabelled or edge.basis.source != UNLABELLED]
        return copy

    def _makes_up(self, kind: str, subject: object, is_lacking: object) -> bool:
        if is_lacking and kind in self.kinds:
            self.lacking[kind].add(subject)
            return True
        return False

    def _copy_paper(self, work: PaperData, line: LineageData) -> PaperData:
        copy = replace(work, line=line)
        if self._makes_up("genomes", work.paper, not (work.basis and work.basis.item and work.contribution)):
            copy.basis = LabelSource(-work.paper, MADE_UP)
            copy.contribution = work.contribution or ContributionType.values[work.place % len(ContributionType.values)]
        missing = [role for role in GeneRole.values if not work.with_role(role)]
        if self._makes_up("roles", work.paper, missing):
            copy.genes = [*work.genes, *(GeneData(next(self._ids), role, work.genes[0].content) for role in missing)]
        return copy

    def _label_step(self, edge: Edge, number: int) -> None:
        if self._makes_up("diffs", edge.topic, edge.basis.item is None):
            edge.dynamics = edge.dynamics or _DYNAMICS[number % len(_DYNAMICS)].value
            edge.driver = edge.driver or Driver.values[number % len(Driver.values)]
            _make_up_fates(edge)
        elif edge.basis.item is None:
            return
        source, target = edge.source, edge.target
        if self._makes_up("drivers", edge.topic, not (edge.driver_gene and edge.passenger_gene)):
            edge.driver_gene, edge.passenger_gene = source.genes[0].id, source.genes[-1].id
        if self._makes_up("repairs", edge.topic, not edge.addressed_by):
            deltas = [gene.id for gene in target.with_role("delta")]
            edge.addressed_by = {gene.id: deltas for gene in source.with_role("limitation")}
        if self._makes_up("relations", edge.topic, not (edge.relation and edge.passages)):
            edge.relation, edge.passages = (
                CitationRelation.values[0],
                [work.genes[0].content for work in (source, target)],
            )
        if any(edge.topic in topics for topics in self.lacking.values()):
            edge.basis = LabelSource(next(self._ids), f"{MADE_UP} step")


def _make_up_fates(edge: Edge) -> None:
    """A gene lives on in the first of its role, but for a limitation. One new gene is external."""
    heirs = {gene: edge.target.with_role(gene.role)[:1] for gene in edge.source.genes if gene.role != "limitation"}
    edge.links = {gene.id: [found[0].id] for gene, found in heirs.items() if found}
    edge.fates = {gene.id: (Fate.MUTATED if gene.id in edge.links else Fate.LOST).value for gene in edge.source.genes}
    new = [gene.id for gene in edge.target.genes if [gene.id] not in edge.links.values()]
    edge.origins = dict.fromkeys(new, "novel") | dict.fromkeys(new[:1], "external")
