"""Bringing a stored lineage into line with its corrected file, by the corrections that a curator would make."""

from collections.abc import Sequence
from dataclasses import replace

from genomes.genes import versions
from genomes.genes.quotes import QuoteFinder
from genomes.importing import lineage_differences as compared
from genomes.importing.differences import ChangedLineage, Difference
from genomes.importing.records import NodeRecord
from genomes.lineages import edits
from genomes.lineages.outline import Outline
from genomes.models import Diff, Genome, Lineage, Paper, PaperText
from genomes.models.genes import load_genomes
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection
from ideagene.models import Source


def update_lineage(correction: PendingCorrection, differences: Sequence[Difference], *, wording_only: bool) -> None:
    """Take the differences of one lineage."""
    lineage = Lineage.objects.get(pk=differences[0].about.pk)
    if details := {each.field: each.in_file for each in differences if each.field in compared.DETAILS}:
        edits.update_lineage(lineage=lineage, by=correction.by, from_file=True, **details)
    if change := next((each.change for each in differences if each.change), None):
        name = differences[0].file
        _update_papers(correction, change, name)
        nodes = compared.pair_nodes(Outline(lineage), change.papers)
        for position in sorted({each.position for each in differences if each.position is not None}):
            if node := nodes[position]:
                _update_genome(change, node.genome_id, change.record.nodes[position], name, wording_only)
        _update_steps(correction, change)
        _update_labels(correction, change, name)
    correction.count("lineages_updated", 1, "lineage is updated", "lineages are updated")


def _update_papers(correction: PendingCorrection, change: ChangedLineage, name: str) -> None:
    outline = edits.lock_lineage(change.lineage)
    nodes = compared.pair_nodes(outline, change.papers)
    for node in outline.nodes:
        if node not in nodes:
            edits.remove_paper(lineage=change.lineage, node_id=node.pk, by=correction.by)
    genomes = [
        _store_genome(change, Paper.objects.get(pk=given.pk), record, name)
        for record, given, found in zip(change.record.nodes, change.papers, nodes, strict=True)
        if found is None
    ]
    if genomes:
        edits.add_papers_from_file(lineage=change.lineage, genomes=genomes, by=correction.by)


def _store_genome(change: ChangedLineage, paper: Paper, record: NodeRecord, name: str) -> Genome:
    text = _store_summary(change, paper.pk, record) if record.summary else paper.best_text()
    genome = Genome.objects.create(paper=paper, batch=change.batch, text=text, source=Source.IMPORT, source_detail=name)
    versions.store_genes([(genome, record.genes)])
    return genome


def _store_summary(change: ChangedLineage, paper_id: int, record: NodeRecord) -> PaperText:
    fields = {"kind": PaperText.Kind.SUMMARY, "source": Source.IMPORT, "content": record.summary}
    return PaperText.objects.create(paper_id=paper_id, batch=change.batch, **fields)


def _update_genome(change: ChangedLineage, genome_id: int, record: NodeRecord, name: str, wording_only: bool) -> None:
    """A gene that the file repeats keeps its evidence."""
    genome = load_genomes([genome_id])[genome_id]
    stored = {(gene.role, gene.content): replace(gene, continues=None) for gene in versions.gene_records(genome)}
    genes = [stored.get((gene.role, gene.content), gene) for gene in record.genes] or list(stored.values())
    text = None
    if compared.has_other_summary(record, genome):
        text = _store_summary(change, genome.paper_id, record)
        genes = [QuoteFinder(text).move(gene, genome.text) for gene in genes]
    elif not compared.has_other_genes(record, genome):
        # Another lineage of this import shares the genome, and has updated it.
        return
    versions.correct_genome(
        genome=genome,
        genes=genes,
        text=text,
        by=None,
        wording_only=wording_only,
        keeps_source=bool(text),
        source_detail=name,
    )


def _update_steps(correction: PendingCorrection, change: ChangedLineage) -> None:
    lineage, outline = change.lineage, Outline(change.lineage)
    # A paper that the file adds a second time has one node.
    nodes = compared.pair_nodes(outline, change.papers)
    of_paper = {node.paper_id: node.pk for node in outline.nodes}
    ids = [node.pk if node else of_paper[paper.pk] for node, paper in zip(nodes, change.papers, strict=True)]
    wanted = [(frozenset(ids[each] for each in step.sources), ids[step.target]) for step in change.record.steps]
    edits.set_steps_from_file(lineage=lineage, edges=wanted, by=correction.by)


def _update_labels(correction: PendingCorrection, change: ChangedLineage, name: str) -> None:
    """The file's labels are about the file's genes, so they are stored again where those have changed."""
    outline = Outline(change.lineage)
    nodes = compared.pair_nodes(outline, change.papers)
    steps, labels = compared.stored_edges(outline), compared.imported_labels(change.lineage)
    for record in change.record.steps:
        if not (step := steps.get(compared.edge_of(record, nodes))):
            continue
        old, shown = labels.get(step.pk), [*outline.sources(step), outline.node(step.target_id)]
        ids = [node.genome_id for node in shown]
        is_imported = all(node.genome.source == Source.IMPORT for node in shown)
        if compared.has_other_label(record, old) or (old and is_imported and set(old.genome_ids) != set(ids)):
            rows.delete(correction, old or [])
            if record.dynamics or record.rationale:
                columns = {"dynamics": record.dynamics, "source": Source.IMPORT, "source_detail": name}
                label = Diff.from_answer({"rationale": record.rationale}, step=step, genome_ids=ids, **columns)
                rows.create(correction, label)
