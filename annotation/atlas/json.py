"""A lineage of the atlas, or a gene's ancestry and descent, as JSON. Each has every paper and gene that it names."""

from collections.abc import Collection, Iterable
from typing import TypedDict

from annotation.atlas.loading import record_sightings
from annotation.atlas.questions import origins_of
from annotation.atlas.records import Atlas, AtlasGene, AtlasLineage, AtlasNode, AtlasPaper, AtlasStep, Resolution
from annotation.atlas.threads import Threads
from ideagene.models import Member


class PaperData(TypedDict):
    id: int
    title: str
    year: int | None


class EvidenceData(TypedDict):
    quote: str | None
    label: str | None


class GeneData(TypedDict):
    id: int
    paper: int
    role: str
    content: str
    constraints: str | None
    source: str
    evidence: list[EvidenceData]


class FateData(TypedDict):
    gene: int
    fate: str | None
    targets: list[int]
    addressed_by: list[int]
    unlisted: bool
    quote: str | None


class OriginData(TypedDict):
    gene: int
    origin: str | None
    donor: str | None


class StepData(TypedDict):
    """`sources` and `target` are papers. What the label leaves unresolved is null."""

    id: int
    lineage: int
    sources: list[int]
    target: int
    resolution: Resolution
    simulated: bool
    dynamics: str | None
    driver: str | None
    driver_gene: int | None
    ecology: str | None
    rationale: str | None
    fates: list[FateData]
    origins: list[OriginData]


class NodeData(TypedDict):
    paper: int
    genes: list[int]
    is_hidden: bool


class Contents(TypedDict):
    papers: list[PaperData]
    genes: list[GeneData]
    steps: list[StepData]


class LineageThreads(Contents):
    id: int
    title: str
    domain: str


class GeneThread(Contents):
    """`id` stands for all genes of the paper that say the same. The steps have only this thread's fates."""

    id: int
    ancestry: list[int]
    descent: list[int]
    arose: list[OriginData]


def show_lineage(member: Member, atlas: Atlas, lineage: AtlasLineage, places: Collection[int]) -> LineageThreads:
    """What goes with the nodes at these places: the steps into them, and all that those name. Seeing it is recorded."""
    steps = [step for step in lineage.steps if step.target in places]
    nodes = [lineage.nodes[at] for at in {*places, *(at for step in steps for at in step.sources)}]
    genes, papers = {gene for node in nodes for gene in node.genes}, {node.paper for node in nodes}
    contents = _show(member, atlas, steps, genes, papers)
    return {"id": lineage.id, "title": lineage.title, "domain": lineage.domain, **contents}


def describe_node(node: AtlasNode) -> NodeData:
    return {"paper": node.paper, "genes": list(node.genes), "is_hidden": node.is_hidden}


def show_thread(member: Member, atlas: Atlas, gene: int) -> GeneThread:
    """Seeing it is recorded."""
    threads = Threads(atlas)
    ancestry, descent = threads.ancestry(gene), threads.descent(gene)
    genes = {gene, *ancestry, *descent}
    return {
        "id": gene,
        "ancestry": ancestry,
        "descent": descent,
        "arose": [describe_origin(start.gene, start.origin, start.donor) for start in origins_of(threads, gene)],
        **_show(member, atlas, threads.steps_around(gene), genes),
    }


def _show(
    member: Member, atlas: Atlas, steps: Collection[AtlasStep], genes: set[int], papers: Iterable[int] = ()
) -> Contents:
    rows = [_step(atlas, step, genes) for step in steps]
    named = genes | {row["driver_gene"] for row in rows if row["driver_gene"]}
    named.update(gene for row in rows for fate in row["fates"] for gene in [*fate["targets"], *fate["addressed_by"]])
    papers = {*papers, *(atlas.genes[gene].paper for gene in named)}
    papers.update(paper for row in rows for paper in [*row["sources"], row["target"]])
    record_sightings(member, atlas, steps=steps, genes=named)
    return {
        "papers": [describe_paper(atlas.papers[pk]) for pk in sorted(papers)],
        "genes": [describe_gene(atlas.genes[pk]) for pk in sorted(named)],
        "steps": rows,
    }


def describe_paper(paper: AtlasPaper) -> PaperData:
    return {"id": paper.id, "title": paper.title, "year": paper.year}


def describe_gene(gene: AtlasGene) -> GeneData:
    return {
        "id": gene.id,
        "paper": gene.paper,
        "role": gene.role,
        "content": gene.content,
        "constraints": gene.constraints or None,
        "source": gene.source,
        "evidence": [{"quote": piece.quote or None, "label": piece.label or None} for piece in gene.evidence],
    }


def describe_origin(gene: int, origin: str, donor: str) -> OriginData:
    return {"gene": gene, "origin": origin or None, "donor": donor or None}


def _step(atlas: Atlas, step: AtlasStep, genes: set[int]) -> StepData:
    nodes = atlas.lineages[step.lineage].nodes
    return {
        "id": step.id,
        "lineage": step.lineage,
        "sources": [nodes[source].paper for source in step.sources],
        "target": nodes[step.target].paper,
        "resolution": Resolution(step.resolution),
        "simulated": step.is_simulated,
        "dynamics": step.dynamics or None,
        "driver": step.driver or None,
        "driver_gene": step.driver_gene,
        "ecology": step.ecology or None,
        "rationale": step.rationale or None,
        "fates": [
            {
                "gene": gene,
                "fate": fate.fate or None,
                "targets": list(fate.targets),
                "addressed_by": list(fate.addressed_by),
                "unlisted": fate.is_unlisted,
                "quote": fate.quote or None,
            }
            for gene, fate in step.fates.items()
            if gene in genes
        ],
        "origins": [
            describe_origin(gene, origin, step.donors.get(gene, ""))
            for gene, origin in step.origins.items()
            if gene in genes
        ],
    }
