"""Finding an atlas's genes by their wording and evidence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.atlas.loading import load_genes_of
from annotation.atlas.records import Atlas, AtlasEvidence
from genomes.blinding import papers_with_visible_genes
from genomes.genes.json import name_evidence
from genomes.models import Genome, GenomeWords, Paper
from genomes.papers.catalog import MAX_WORDS, search_words
from genomes.vocabulary import EvidenceKind
from ideagene.db.conditions import written_out
from ideagene.db.search import ids_containing
from ideagene.models import Member
from ideagene.text import clean_line, fold

MAX_QUERY = 300


@dataclass(frozen=True, slots=True)
class FoundGene:
    gene: int
    # Evidence with a word that the gene's own wording lacks.
    evidence: AtlasEvidence | None


def find_genes(member: Member, query: str) -> list[FoundGene]:
    """Search the genes that the member may see in the atlas."""
    return search_genes(load_genes_of(member, papers_to_read(member, query)), query) if _words_of(query) else []


def papers_to_read(member: Member, query: str, most_words: int = MAX_WORDS) -> QuerySet[Paper]:
    """The papers whose genes could have every word, or the longest of them, as the full-text index tells."""
    # Evidence such as "Figure 2, page 3" is put into words when it is shown, so the index has only its label.
    unindexed = fold(
        " ".join(name_evidence({"kind": kind, "label": "", "box": 1, "page": ""}) for kind in EvidenceKind.values)
    )
    parts = [part for part in re.findall(r"[^\W\d]+", " ".join(_words_of(query))) if part not in unindexed]
    papers = papers_with_visible_genes(member)
    for part in sorted(parts, key=len, reverse=True)[:most_words]:
        genomes = Genome.objects.filter(pk__in=written_out(ids_containing(GenomeWords, part)))
        papers = papers.filter(pk__in=genomes.values("paper"))
    return papers


def search_genes(atlas: Atlas, query: str, *, among: Iterable[int] | None = None) -> list[FoundGene]:
    """The genes that have every word, whatever its case and accents. Labels are never searched.

    Those with the whole phrase in their wording come first, and those that need their evidence last.
    """
    if not (words := _words_of(query)):
        return []
    phrases = " ".join(words), fold(clean_line(query[:MAX_QUERY]))
    with_phrase, by_wording, by_evidence = [], [], []
    for gene in atlas.genes.values() if among is None else filter(None, map(atlas.genes.get, among)):
        wording = fold(f"{gene.content} {gene.constraints}")
        if any(phrase in wording for phrase in phrases):
            with_phrase.append(FoundGene(gene.id, None))
        elif not (missing := [word for word in words if word not in wording]):
            by_wording.append(FoundGene(gene.id, None))
        elif gene.evidence:
            texts = [fold(f"{piece.label} {piece.quote}") for piece in gene.evidence]
            if all(any(word in text for text in texts) for word in missing):
                piece = next(piece for piece, text in zip(gene.evidence, texts, strict=True) if missing[0] in text)
                by_evidence.append(FoundGene(gene.id, piece))
    return [*with_phrase, *by_wording, *by_evidence]


def _words_of(query: str) -> list[str]:
    return fold(" ".join(search_words(query[:MAX_QUERY]))).split()[:MAX_WORDS]
