"""The entity store beside plain dictionaries, and its growth with the number of papers. CPU time.

python -m benchmarks.entities [knowledge.jsonl]

A query has 11 random papers. The dictionaries use the same formula with its sums computed beforehand, and the two
rankings are compared. In ResearchAgent's file a paper has 1.3 entities, so a query has few candidates and fixed costs
prevail.
"""

import math
import sys
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import median

import numpy as np

from ideation.entities.store import EPSILON, MIN_SUPPORT, EntityStore, Mentions

Papers = dict[str, Mapping[str, int]]
SIZES, QUERIES, PAPERS_IN_A_QUERY, TOP = (50_000, 500_000), 20, 11, 30


class PlainStore:
    """The formula as it reads. Everything that does not depend on the query is computed beforehand."""

    def __init__(self, papers: Papers) -> None:
        self.papers = papers
        self.totals: Counter[str] = Counter()
        self.together: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for mentions in papers.values():
            self.totals.update(mentions)
            for name in mentions:
                self.together[name].update({other: count for other, count in mentions.items() if other != name})
        self.sums = {name: row.total() for name, row in self.together.items()}
        self.total = self.totals.total()

    def suggest(self, ids: Iterable[str], top: int) -> list[tuple[str, float]]:
        query: Counter[str] = Counter()
        support: Counter[str] = Counter()
        for paper in ids:
            query.update(self.papers[paper])
        for name, weight in query.items():
            for other, count in self.together[name].items():
                support[other] += weight * count
        scores = {name: self.score(name, query) for name, count in support.items() if count >= MIN_SUPPORT}
        return sorted(scores.items(), key=lambda pair: (-round(pair[1], 8), pair[0]))[:top]

    def score(self, name: str, query: Counter[str]) -> float:
        row, whole = self.together[name], self.sums[name] + EPSILON
        fit = sum(weight * math.log2((row.get(other, 0) + EPSILON) / whole) for other, weight in query.items())
        return fit + math.log2(self.totals[name] / self.total + EPSILON)


def invented(size: int) -> Papers:
    """Six entities a paper on average, drawn by Zipf's law from a vocabulary that grows with the corpus."""
    generator, vocabulary = np.random.default_rng(0), size // 2
    lengths = generator.poisson(6, size)
    names = (vocabulary ** generator.random(lengths.sum())).astype(int).astype(str).tolist()
    cells = zip(names, generator.geometric(0.6, len(names)).tolist(), strict=True)
    return {str(paper): dict(next(cells) for _ in range(length)) for paper, length in enumerate(lengths)}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def queries_on(papers: Papers) -> list[list[str]]:
    filled = [paper for paper, mentions in papers.items() if mentions]
    return np.random.default_rng(1).choice(filled, (QUERIES, PAPERS_IN_A_QUERY)).tolist()


def asking(store: EntityStore) -> Callable[[list[str]], list[str]]:
    return lambda ids: [each.name for each in store.suggest(store.entities_of(ids), TOP)]


def compare(name: str, papers: Papers) -> None:
    ask, plain, queries = asking(EntityStore(Mentions.of(papers.items()))), PlainStore(papers), queries_on(papers)
    same = sum(ask(ids) == [name for name, _ in plain.suggest(ids, TOP)] for ids in queries)
    ours, theirs = median(seconds(ask, ids) for ids in queries), median(seconds(plain.suggest, q, TOP) for q in queries)
    print(f"{name}: a query takes {ours * 1000:.2f} ms, and {theirs * 1000:.1f} ms with dictionaries.", end=" ")
    print(f"{theirs / ours:.0f} times as fast. The same ranking in {same} of {QUERIES} queries.")


def growth(papers: Papers) -> tuple[float, float, float]:
    building = min(seconds(lambda: EntityStore(Mentions.of(papers.items()))) for _ in range(3))
    tracemalloc.start()
    ask = asking(EntityStore(Mentions.of(papers.items())))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    query = median(seconds(ask, ids) for ids in queries_on(papers))
    print(f"{len(papers):>9,} papers: build {building:.2f} s, peak {peak / 1e6:.0f} MB, query {query * 1000:.1f} ms")
    return building, peak, query


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        from ideation.entities.knowledge_files import read_knowledge

        store = EntityStore(read_knowledge(path)[0])
        named = {paper: {store.names[e]: n for e, n in store.entities_of([paper]).items()} for paper in store.rows}
        compare(path.name, dict(named))
    compare(f"{SIZES[0]:,} invented papers", invented(SIZES[0]))
    small, large = (growth(invented(size)) for size in SIZES)
    ratios = [after / before for before, after in zip(small, large, strict=True)]
    print("With ten times the papers: build {:.1f}×, memory {:.1f}×, query {:.1f}×".format(*ratios))


if __name__ == "__main__":
    main()
