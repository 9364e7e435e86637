"""Whether genomes and labels have the keys, types and codes that they should."""

from collections.abc import Iterator
from typing import Any

from annotation.auditing.corpus import GOLD, Corpus, Data, Fault, Genome, Step, object_of, span_of
from annotation.diffs.answers import CHOICES
from genomes.gene_json import LABEL_KINDS
from genomes.importing.values import quoted
from genomes.vocabulary import ContributionType, Fate, GeneRole, Origin

_ROLES, _FATES, _ORIGINS, _TYPES = GeneRole.values, Fate.values, Origin.values, ContributionType.values


def faults(corpus: Corpus) -> Iterator[Fault]:
    for genome in corpus.genomes.values():
        yield from (Fault([genome.place], message) for message in _of_genome(genome))
    for step in corpus.steps:
        yield from (Fault([step.place], message) for message in _Label(corpus, step).faults())


def _of_genome(genome: Genome) -> Iterator[str]:
    if genome.contribution_type not in (None, "", *_TYPES):
        yield _no_code("the contribution type", genome.contribution_type, _TYPES)
    for number, gene in enumerate(genome.genes, 1):
        if gene.get("role") not in _ROLES:
            yield _no_code(f"the role of gene {number}", gene.get("role"), _ROLES)
        if not isinstance(gene.get("content"), str) or not gene["content"].strip():
            yield f"gene {number} has no content."
        pieces = gene.get("evidence", [])
        if not isinstance(pieces, list) or not all(map(_is_evidence, pieces)):
            yield f"gene {number} has evidence that is neither a span with its quote nor a part of the paper by label."


def _is_evidence(piece: Any) -> bool:
    piece = object_of(piece)
    if piece.get("kind") == "span":
        return span_of(piece) is not None and isinstance(piece.get("quote"), str)
    return piece.get("kind") in LABEL_KINDS and bool(piece.get("label"))


def _no_code(what: str, value: Any, codes: list[str]) -> str:
    return f"{what} is {quoted(value)}, and must be one of: {', '.join(codes)}."


class _Label:
    """Gold must be whole, apart from what it lists as unresolved. Any other label is judged on what it has."""

    def __init__(self, corpus: Corpus, step: Step) -> None:
        self.corpus = corpus
        self.step = step
        self.label = step.label
        self.unresolved = object_of(step.label.get("unresolved"))

    def faults(self) -> Iterator[str]:
        if not self.step.sources:
            yield "it has no source."
        for name, codes in CHOICES.items():
            yield from self.code(name, f"the {name}", self.label.get(name), codes)
        misshapen = [name for name in ("fates", "origins", "donors") if not isinstance(self.label.get(name, {}), dict)]
        yield from (f"`{name}` must be an object with gene ids as keys." for name in misshapen)
        if misshapen:
            return
        fates, origins = self.label.get("fates", {}), self.label.get("origins", {})
        for gene, entry in sorted(fates.items()):
            yield from self.fate(gene, object_of(entry))
        for gene, origin in sorted(origins.items()):
            yield from self.code(f"origins.{gene}", f"the origin of gene id {gene}", origin, _ORIGINS)
        linked = {str(target) for entry in fates.values() for target in links_of(entry, "targets")}
        yield from (f"gene id {gene} has both a link and an origin." for gene in sorted(linked & origins.keys()))
        if self.step.basis == GOLD:
            yield from self.gaps(fates, linked | origins.keys())

    def may_lack(self, path: str) -> bool:
        return self.step.basis != GOLD or path in self.unresolved

    def code(self, path: str, what: str, value: Any, codes: list[str]) -> Iterator[str]:
        if value not in codes and not (value is None and self.may_lack(path)):
            yield _no_code(what, value, codes)

    def fate(self, gene: str, entry: Data) -> Iterator[str]:
        fate, targets = entry.get("fate"), entry.get("targets")
        yield from self.code(f"fates.{gene}.fate", f"the fate of gene id {gene}", fate, _FATES)
        if not isinstance(targets, list | None) or not isinstance(entry.get("addressed_by"), list | None):
            yield f"the links of gene id {gene} must be lists."
        elif fate == Fate.LOST and targets:
            yield f"gene id {gene} is lost, but has targets."
        elif fate in (Fate.INHERITED, Fate.MUTATED) and not targets and not self.may_lack(f"fates.{gene}.targets"):
            yield f"gene id {gene} is {fate}, but links to no target gene."

    def gaps(self, fates: Data, explained: set[str]) -> Iterator[str]:
        for source in self.step.sources:
            yield from (
                f"gene id {gene} has no fate." for gene in gene_ids(self.corpus, source.genome) if gene not in fates
            )
        # Answers that differ on links may each have linked the gene, from different sources.
        if not any(path.endswith(".targets") for path in self.unresolved):
            for gene in gene_ids(self.corpus, self.step.target.genome):
                if gene not in explained:
                    yield f"gene id {gene} has neither a link nor an origin."


def links_of(entry: Any, name: str) -> list[Any]:
    links = object_of(entry).get(name)
    return links if isinstance(links, list) else []


def gene_ids(corpus: Corpus, genome: Any) -> list[str]:
    """As a label's keys hold them."""
    return [str(gene.get("id")) for gene in corpus.genomes[genome].genes] if genome in corpus.genomes else []
