"""Whether each paper is there once, and each identifier means one thing."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from annotation.auditing.corpus import Corpus, Fault, Lineage, Node, Paper
from annotation.auditing.wording import title_of
from genomes.importing.duplicates import PaperRow, alike_pairs
from genomes.importing.merging import IDENTIFIERS
from ideagene.text import words_key


def duplicates(corpus: Corpus) -> Iterator[Fault]:
    yield from _alike(corpus)
    first: dict[Hashable, tuple[Lineage, Node]] = {}
    stepped = _nodes_in_steps(corpus)
    for lineage in corpus.lineages:
        listed = set()
        for node in lineage.nodes or stepped[lineage].values():
            other, theirs = first.setdefault(node.paper, (lineage, node))
            title = title_of(corpus, node.paper)
            if node.paper in listed:
                yield Fault([lineage.place], f"it lists {title} twice.")
            elif other is not lineage and _genes(corpus, node) != _genes(corpus, theirs):
                places = [lineage.place, other.place, *(corpus.genomes[n.genome].place for n in (node, theirs))]
                yield Fault(places, f"{title} is also in {other.place.id}, with other genes.")
            listed.add(node.paper)


def _nodes_in_steps(corpus: Corpus) -> defaultdict[Lineage, dict[Hashable, Node]]:
    """Gold by itself lists no lineage's papers. Each has the genome that the lineage's last step with it showed."""
    nodes: defaultdict[Lineage, dict[Hashable, Node]] = defaultdict(dict)
    for step in corpus.steps:
        for node in step.nodes:
            if node.paper in corpus.papers and node.genome in corpus.genomes:
                nodes[step.lineage][node.paper] = node
    return nodes


def _genes(corpus: Corpus, node: Node) -> list[tuple[str, str]]:
    return sorted((str(gene.get("role")), str(gene.get("content"))) for gene in corpus.genomes[node.genome].genes)


def _alike(corpus: Corpus) -> Iterator[Fault]:
    """The pairs that the Import page offers for merging, less those that are a clash of identifiers."""
    keys, papers = list(corpus.papers), list(corpus.papers.values())
    rows = [
        PaperRow(n, words_key(paper.title), paper.year, paper.doi, paper.arxiv_id) for n, paper in enumerate(papers)
    ]
    reasons: dict[tuple[int, int], str] = {}
    for one, other, reason in alike_pairs(rows):
        is_clash = reason.endswith(("two titles", *IDENTIFIERS.values()))
        if not is_clash and frozenset([keys[one.pk], keys[other.pk]]) not in corpus.kept_apart:
            reasons.setdefault((max(one.pk, other.pk), min(one.pk, other.pk)), reason)
    for (later, earlier), reason in sorted(reasons.items()):
        places = [papers[later].place, papers[earlier].place]
        yield Fault(places, f"it may be the same paper as {places[1].name}. {reason}.")


def clashes(corpus: Corpus) -> Iterator[Fault]:
    for kind, label in IDENTIFIERS.items():
        holders: dict[str, Paper] = {}
        namesakes: dict[tuple[str, int | None], tuple[Hashable, Paper]] = {}
        for key, paper in corpus.papers.items():
            if not (identifier := getattr(paper, kind)):
                continue
            title = words_key(paper.title)
            holder = holders.setdefault(identifier, paper)
            if holder is not paper and words_key(holder.title) != title:
                message = f"its {label} {identifier} is also that of {holder.place.name}."
                yield Fault([paper.place, holder.place], message)
            other_key, other = namesakes.setdefault((title, paper.year), (key, paper))
            if getattr(other, kind) != identifier and frozenset([key, other_key]) not in corpus.kept_apart:
                message = f"its {label} is {identifier}, but {other.place.name} has {getattr(other, kind)}."
                yield Fault([paper.place, other.place], message)
    named: dict[str, Lineage] = {}
    for lineage in corpus.lineages:
        if (first := named.setdefault(lineage.place.id, lineage)) is not lineage:
            yield Fault([lineage.place, first.place], f"its id {lineage.place.id} is also that of {first.place.name}.")
