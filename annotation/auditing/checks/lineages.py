"""Checks that steps form sound lineages, that each paper is there once, and that each identifier means one thing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from annotation.auditing.corpus import (
    FILES,
    GOLD,
    Corpus,
    Fault,
    Lineage,
    Node,
    Paper,
    Step,
    code_in_words,
    has_known_papers,
    join_some,
    quote_title,
)
from genomes.papers.duplicates import PaperRow, find_similar_pairs
from genomes.papers.matching import IDENTIFIERS
from ideagene.grouping import connected_groups, group_by_key
from ideagene.text import words_key


def find_cycles(corpus: Corpus) -> Iterator[Fault]:
    """Within a lineage any step counts. Between lineages, only those that claim descent."""
    reported: set[Step] = set()
    graphs = [
        ([step for step in steps if step.target.position is not None], _by_node)
        for steps in _group_by_lineage(corpus).values()
    ]
    known = _steps_with_known_papers(corpus)
    for basis in dict.fromkeys(step.basis for step in known):
        descent = [step for step in known if step.basis == basis and step.claims_descent]
        graphs.append((descent, lambda node: node.paper))
    for steps, key in graphs:
        for cycle in _steps_on_cycles(steps, key):
            if not reported.issuperset(cycle):
                reported.update(cycle)
                targets = dict.fromkeys(step.target.paper for step in cycle)
                papers = join_some([quote_title(corpus, paper) for paper in targets])
                lineages = join_some(list(dict.fromkeys(step.lineage.place.id for step in cycle)))
                message = f"it lies on a cycle through {papers} (in {lineages}), so a paper is its own ancestor."
                yield Fault([step.place for step in cycle], message)


def _by_node(node: Node) -> Hashable:
    # A position may be unknown, and networkx takes no None as a node.
    return str(node.position)


def _steps_on_cycles(steps: list[Step], key: Callable[[Node], Hashable]) -> Iterable[list[Step]]:
    """The steps inside each strongly connected component."""
    import networkx as nx

    if not _has_cycle((key(source), key(step.target)) for step in steps for source in step.sources):
        return []
    graph = nx.DiGraph([(key(source), key(step.target)) for step in steps for source in step.sources])
    component = {node: number for number, nodes in enumerate(nx.strongly_connected_components(graph)) for node in nodes}
    inside = [step for step in steps if any(component[key(s)] == component[key(step.target)] for s in step.sources)]
    return group_by_key((component[key(step.target)], step) for step in inside).values()


def _has_cycle(edges: Iterable[tuple[Hashable, Hashable]]) -> bool:
    """Take away each node that nothing leads to. This needs a fraction of the time and memory of networkx's graph."""
    children = group_by_key(edges)
    parents = Counter(child for some in children.values() for child in some)
    free = [node for node in children if node not in parents]
    while free:
        for child in children.pop(free.pop(), ()):
            parents[child] -= 1
            if not parents[child]:
                free.append(child)
    return bool(children)


def _first_papers_of_parts(steps: list[Step]) -> list[Hashable]:
    """For each part that the steps of descent fall into, the paper that they name first."""
    edges = [(source.paper, step.target.paper) for step in steps if step.claims_descent for source in step.sources]
    places = {paper: place for place, paper in enumerate(dict.fromkeys(paper for edge in edges for paper in edge))}
    return [min(part, key=places.__getitem__) for part in connected_groups(edges)]


def find_broken_lineages(corpus: Corpus) -> Iterator[Fault]:
    """Find lineages whose steps of descent fall apart. A rival or an unlabelled step at the edge breaks nothing."""
    joined: defaultdict[Lineage, set[int | None]] = defaultdict(set)
    for (lineage, basis), steps in _group_by_lineage(corpus).items():
        joined[lineage].update(node.position for step in steps for node in step.nodes)
        starts = _first_papers_of_parts(steps)
        if len(starts) > 1:
            cuts = sorted({code_in_words(step.dynamics) for step in steps if step.dynamics and not step.claims_descent})
            cause = f" Steps labelled {' or '.join(cuts)} are no descent." if cuts else ""
            if basis == GOLD and not cuts:
                cause = " No step between them has a gold dynamics."
            parts = join_some([quote_title(corpus, paper) for paper in starts])
            which = "steps" if basis == FILES else f"{basis} steps"
            message = f"its {which} of descent fall into {len(starts):,} parts, which start at {parts}.{cause}"
            yield Fault([lineage.place, *(step.place for step in steps)], message)
    for lineage in corpus.lineages:
        if loose := [quote_title(corpus, node.paper) for node in lineage.nodes if node.position not in joined[lineage]]:
            yield Fault([lineage.place], f"no step joins {join_some(loose)} to it.")


def find_steps_back_in_time(corpus: Corpus) -> Iterator[Fault]:
    reported = set()
    for step in _steps_with_known_papers(corpus):
        year = step.target.year or corpus.papers[step.target.paper].year
        for node in step.sources:
            source_year = node.year or corpus.papers[node.paper].year
            pair = step.lineage, node.paper, step.target.paper
            if source_year and year and source_year > year and pair not in reported:
                reported.add(pair)
                later = f"{quote_title(corpus, node.paper)} is from {source_year}"
                yield Fault([step.place], f"it leads back in time: {later}, and its successor from {year}.")


def find_duplicate_steps(corpus: Corpus) -> Iterator[Fault]:
    for steps in _group_by_lineage(corpus).values():
        first: dict[Hashable, Step] = {}
        for step in steps:
            earlier = first.setdefault((frozenset(node.paper for node in step.sources), step.target.paper), step)
            if earlier is not step:
                yield Fault([step.place, earlier.place], "an earlier step of the lineage joins the same papers.")


def _steps_with_known_papers(corpus: Corpus) -> list[Step]:
    """A step with an unknown paper is reported as a dangling link, and by no check here."""
    return [step for step in corpus.steps if has_known_papers(corpus, step)]


def _group_by_lineage(corpus: Corpus) -> dict[tuple[Lineage, str], list[Step]]:
    return group_by_key(((step.lineage, step.basis), step) for step in _steps_with_known_papers(corpus))


def find_duplicate_papers(corpus: Corpus) -> Iterator[Fault]:
    yield from _find_similar_papers(corpus)
    first: dict[Hashable, tuple[Lineage, Node]] = {}
    in_steps = _nodes_in_steps(corpus)
    for lineage in corpus.lineages:
        listed = set()
        for node in lineage.nodes or in_steps[lineage].values():
            other, theirs = first.setdefault(node.paper, (lineage, node))
            title = quote_title(corpus, node.paper)
            if node.paper in listed:
                yield Fault([lineage.place], f"it lists {title} twice.")
            elif other is not lineage and _gene_texts(corpus, node) != _gene_texts(corpus, theirs):
                places = [lineage.place, other.place, *(corpus.genomes[n.genome].place for n in (node, theirs))]
                yield Fault(places, f"{title} is also in {other.place.id}, with other genes.")
            listed.add(node.paper)


def _nodes_in_steps(corpus: Corpus) -> defaultdict[Lineage, dict[Hashable, Node]]:
    """Each lineage's papers as its steps name them, since gold does not list them. A paper's last step wins."""
    nodes: defaultdict[Lineage, dict[Hashable, Node]] = defaultdict(dict)
    for step in corpus.steps:
        for node in step.nodes:
            if node.paper in corpus.papers and node.genome in corpus.genomes:
                nodes[step.lineage][node.paper] = node
    return nodes


def _gene_texts(corpus: Corpus, node: Node) -> list[tuple[str, str]]:
    return sorted((str(gene.get("role")), str(gene.get("content"))) for gene in corpus.genomes[node.genome].genes)


def _find_similar_papers(corpus: Corpus) -> Iterator[Fault]:
    """Find the pairs that the Import page offers for merging, except clashes of identifiers."""
    keys, papers = list(corpus.papers), list(corpus.papers.values())
    rows = [
        PaperRow(n, words_key(paper.title), paper.year, paper.doi, paper.arxiv_id) for n, paper in enumerate(papers)
    ]
    reasons: dict[tuple[int, int], str] = {}
    for one, other, reason in find_similar_pairs(rows):
        is_clash = reason.endswith(("two titles", *IDENTIFIERS.values()))
        if not is_clash and frozenset([keys[one.pk], keys[other.pk]]) not in corpus.kept_apart:
            reasons.setdefault((max(one.pk, other.pk), min(one.pk, other.pk)), reason)
    for (later, earlier), reason in sorted(reasons.items()):
        places = [papers[later].place, papers[earlier].place]
        yield Fault(places, f"it may be the same paper as {places[1].name}. {reason}.")


def find_identifier_clashes(corpus: Corpus) -> Iterator[Fault]:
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
