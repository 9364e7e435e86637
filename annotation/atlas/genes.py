"""The genes of an atlas. Those of one paper that say the same become one, whichever genome they are in."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from annotation.atlas.records import AtlasEvidence, AtlasGene
from genomes.genes.json import name_evidence
from genomes.genes.matching import words_of
from genomes.models import Evidence, Gene, Genome
from genomes.vocabulary import EvidenceKind
from ideagene.db.conditions import written_out
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Source

# A person's wording goes before a model's, and that before an imported one.
_RANKS: dict[str, int] = {Source.IMPORT: -2, Source.MODEL: -1}


class MergedGenes:
    """The genes of some genomes, in three queries. A merged gene has the lowest of its ids, and the newest wording."""

    def __init__(self, genome_ids: Collection[int]) -> None:
        ids = written_out(genome_ids)
        genomes = Genome.objects.filter(pk__in=ids).values_list("pk", "paper", "source", named=True)
        self._genomes = {row.pk: row for row in genomes}
        columns = "pk", "genome", "role", "content", "constraints", "same_as"
        rows = list(Gene.objects.filter(genome__in=ids).order_by("position", "pk").values_list(*columns, named=True))
        evidence = Evidence.objects.filter(gene__in=written_out(row.pk for row in rows)).order_by("pk")
        pieces = evidence.values_list("gene", "kind", "quote", "label", "page")
        self._evidence = group_by_key((piece[0], _evidence(*piece[1:])) for piece in pieces)
        # Each stored gene's id in the atlas.
        self.ids = self._lowest_ids(rows)
        self._by_genome = group_by_key((row.genome, self.ids[row.pk]) for row in rows)
        alike = group_by(rows, lambda row: self.ids[row.pk])
        self.genes = {pk: self._merge(pk, alike[pk]) for pk in sorted(alike)}

    def of(self, genome_ids: Iterable[int]) -> tuple[int, ...]:
        """The genes of these genomes, each once and in their order."""
        return tuple(dict.fromkeys(gene for genome in genome_ids for gene in self._by_genome[genome]))

    def _lowest_ids(self, rows: Sequence[Any]) -> dict[int, int]:
        """Sameness chains: a gene may continue one in other words, and repeat the words of a third."""
        lower = {row.pk: row.pk for row in rows}
        first: dict[object, int] = {}

        def lowest(pk: int) -> int:
            while lower[pk] != pk:
                pk = lower[pk]
            return pk

        for row in rows:
            for key in self._keys(row):
                if (other := first.setdefault(key, row.pk)) != row.pk:
                    low, high = sorted([lowest(row.pk), lowest(other)])
                    lower[high] = low
        return {pk: lowest(pk) for pk in sorted(lower)}

    def _keys(self, row: Any) -> Iterator[object]:
        paper = self._genomes[row.genome].paper
        yield paper, row.same_as or row.pk
        yield paper, words_of(row)

    def _merge(self, pk: int, rows: list[Any]) -> AtlasGene:
        if len(rows) > 1:
            rows.sort(key=lambda row: (_RANKS.get(self._genomes[row.genome].source, 0), row.pk), reverse=True)
        best, genome = rows[0], self._genomes[rows[0].genome]
        evidence = next((self._evidence[row.pk] for row in rows if row.pk in self._evidence), [])
        return AtlasGene(pk, genome.paper, best.role, best.content, best.constraints, tuple(evidence), genome.source)


def _evidence(kind: str, quote: str, label: str, page: int | None) -> AtlasEvidence:
    if kind == EvidenceKind.SPAN:
        return AtlasEvidence(quote=quote)
    name = name_evidence({"kind": kind, "label": label, "page": page, "box": page is not None})
    return AtlasEvidence(label=name[:1].upper() + name[1:])
