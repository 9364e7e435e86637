"""Genomes as plain values, for work on thousands of them. Models would take four times as long to build."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from genomes.genes.json import Data, evidence_json, gene_values_json, span_json
from genomes.models import Evidence, Gene, Genome
from genomes.vocabulary import EvidenceKind
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.grouping import group_by_key


class TextRow(NamedTuple):
    kind: str
    source: str
    origin: str
    content: str


class GenomeRow(NamedTuple):
    pk: int
    series: int
    version: int
    source: str
    contribution_type: str
    paper: int
    title: str
    year: int | None
    text: TextRow | None
    # Each is the gene's id and its `gene_json`.
    genes: list[Data]


def genome_rows(ids: Iterable[int]) -> Iterator[GenomeRow]:
    """The genomes in the order of their ids, in three queries for each batch."""
    columns = ["pk", "first", "version", "source", "contribution_type", "paper", "paper__title", "paper__year"]
    columns += [f"text__{name}" for name in TextRow._fields]
    for some in batches(sorted(set(ids))):
        genes = _genes(some)
        rows = Genome.objects.filter(pk__in=written_out(some)).order_by("pk").values_list(*columns)
        for pk, first, version, source, contribution, paper, title, year, *text in rows.iterator(100):
            shown = None if text[0] is None else TextRow(*text)
            yield GenomeRow(pk, first or pk, version, source, contribution, paper, title, year, shown, genes[pk])


def _genes(genome_ids: list[int]) -> dict[int, list[Data]]:
    genes = Gene.objects.filter(genome__in=written_out(genome_ids))
    rows = list(genes.values_list("genome", "pk", "role", "content", "constraints"))
    evidence = group_by_key(_evidence(row[1] for row in rows))
    return group_by_key(
        (genome, {"id": pk, **gene_values_json(role, content, constraints, evidence[pk])})
        for genome, pk, role, content, constraints in rows
    )


def _evidence(gene_ids: Iterable[int]) -> Iterator[tuple[int, Data]]:
    pieces = Evidence.objects.filter(gene__in=written_out(gene_ids))
    rows = pieces.values_list("gene", "kind", "start", "end", "quote", "label", "pdf", "page", "box")
    for gene, kind, start, end, quote, label, pdf, page, box in rows:
        if kind == EvidenceKind.SPAN:
            yield gene, span_json(start, end, quote)
        else:
            yield gene, evidence_json(Evidence(kind=kind, label=label, pdf=pdf, page=page, box=box))
