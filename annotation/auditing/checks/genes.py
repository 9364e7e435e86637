"""Whether evidence and links point at what they claim to."""

from collections.abc import Iterator

from annotation.auditing.checks.schema import gene_ids, links_of
from annotation.auditing.corpus import Corpus, Fault, Genome, Step, object_of, objects_in, span_of
from genomes.importing.values import quoted
from ideagene.text import count_of


def wrong_offsets(corpus: Corpus) -> Iterator[Fault]:
    for genome in corpus.genomes.values():
        for number, gene in enumerate(genome.genes, 1):
            for piece in objects_in(gene.get("evidence")):
                span, quote = span_of(piece), piece.get("quote")
                if span and isinstance(quote, str) and (cause := _misplaced(genome, *span, quote)):
                    yield Fault(
                        [genome.place], f"gene {number} quotes {quoted(quote)} at {span[0]}–{span[1]}, {cause}."
                    )


def _misplaced(genome: Genome, start: int, end: int, quote: str) -> str:
    if not 0 <= start < end:
        return "which is no stretch of text"
    if genome.length is None:
        return "" if len(quote) == end - start else f"but the quote has {count_of(len(quote), 'code point')}"
    if end > genome.length:
        return f"but the text has {count_of(genome.length, 'code point')}"
    standing = genome.excerpts[start, end]
    return "" if standing == quote else f"but the text there is {quoted(standing)}"


def dangling_links(corpus: Corpus) -> Iterator[Fault]:
    for genome in corpus.genomes.values():
        if genome.paper not in corpus.papers:
            yield Fault([genome.place], f"it belongs to paper {quoted(genome.paper)}, which does not exist.")
    for step in corpus.steps:
        broken = list(_to_papers(corpus, step)) or _to_genes(corpus, step)
        yield from (Fault([step.place], message) for message in broken)


def _to_papers(corpus: Corpus, step: Step) -> Iterator[str]:
    for node in step.nodes:
        if node.paper not in corpus.papers:
            yield f"it joins paper {quoted(node.paper)}, which does not exist."
        elif node.genome not in corpus.genomes:
            yield f"it is about genome {quoted(node.genome)}, which does not exist."
        elif corpus.genomes[node.genome].paper != node.paper:
            yield f"genome {quoted(node.genome)} is not a genome of paper {quoted(node.paper)}."


def _to_genes(corpus: Corpus, step: Step) -> Iterator[str]:
    sources = {gene for node in step.sources for gene in gene_ids(corpus, node.genome)}
    targets = set(gene_ids(corpus, step.target.genome))
    for gene, entry in sorted(object_of(step.label.get("fates")).items()):
        if gene not in sources:
            yield f"it gives a fate to {quoted(gene)}, which is not the id of a source gene."
        for link in [*links_of(entry, "targets"), *links_of(entry, "addressed_by")]:
            if str(link) not in targets:
                yield f"gene id {gene} links to {quoted(link)}, which is not the id of a target gene."
    for name in ("origins", "donors"):
        for gene in sorted(object_of(step.label.get(name)).keys() - targets):
            yield f"`{name}` names {quoted(gene)}, which is not the id of a target gene."
    driver = step.label.get("driver_gene")
    if driver is not None and str(driver) not in sources | targets:
        yield f"the driving gene is {quoted(driver)}, which is not the id of one of its genes."
    passenger = step.label.get("passenger_gene")
    if passenger is not None and str(passenger) not in sources:
        yield f"the passenger gene is {quoted(passenger)}, which is not the id of a source gene."
