"""How often a paper that is left out of the library finds its own lineage and its parent, and how fast.

    python -m benchmarks.placing FOLDER [--graph GRAPH.jsonl [--papers 20000]]

FOLDER holds IG-Bench lineage files. Each line of the graph has `title`, `year`, `authors` and `abstract`.
Every library is imported anew from files without the left-out papers, so that nothing of them remains in it.

The files have no abstracts or references, so a draft is made of the paper's title, its one-line summary and its genes.
Its true parents are the sources of its step. No weight was fitted to these ranks, but one paper's record was in view
when it was decided to read imported genes. A long paper shares a smaller part of its words with any abstract, so its
true parents can count as weak where these drafts' do not.
"""

import argparse
import json
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle
from math import comb
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import django

from ideagene.stats.shares import wilson
from ideagene.text import title_key

Record = dict[str, Any]
DRAFTS: dict[str, Callable[[Record], str]] = {
    "title, summary and genes": lambda paper: "\n\n".join([f"# {paper['title']}", _summary_and_genes(paper)]),
    "summary and genes": lambda paper: _summary_and_genes(paper),
    "title and summary": lambda paper: f"# {paper['title']}\n\n{paper['key_contribution']}",
    "summary": lambda paper: paper["key_contribution"],
    "title": lambda paper: paper["title"],
}
# The baselines are given this draft.
USUAL_DRAFT = "title and summary"


class Case(NamedTuple):
    """A paper that is left out. The others are named by their title keys."""

    paper: Record
    lineage: set[str]
    parents: set[str]
    # It and the papers that follow it, which would tell of it and which no real draft could find.
    later: set[str]


def _summary_and_genes(paper: Record) -> str:
    return " ".join([paper["key_contribution"], *paper["idea_genome"].values()])


def _sources(edge: Record) -> list[int]:
    return edge["from_idx"] if isinstance(edge["from_idx"], list) else [edge["from_idx"]]


def case_of(lineage: Record, place: int) -> Case:
    keys = [title_key(paper["title"]) for paper in lineage["papers"]]
    parents = {keys[source] for edge in lineage["edges"] if edge["to_idx"] == place for source in _sources(edge)}
    return Case(lineage["papers"][place], set(keys[:place]), parents, set(keys[place:]))


def import_library(name: str, content: list[Record]) -> Any:
    from genomes.importing.readers import read_file
    from genomes.importing.storage import store
    from ideagene.projects.creation import create_project

    path = Path(os.environ["IDEAGENE_DATA_DIR"], "library.json")
    path.write_text(json.dumps(content), "utf-8")
    project = create_project(name=name)
    store(project=project, reading=read_file(path, path.name), name=path.name)
    return project


def without(lineages: list[Record], left_out: set[str]) -> list[Record]:
    """A paper leaves every lineage that has it. Steps and questions go too, since their wording tells of it."""
    kept = ([paper for paper in each["papers"] if title_key(paper["title"]) not in left_out] for each in lineages)
    return [{"trace_id": str(number), "papers": papers, "edges": []} for number, papers in enumerate(kept) if papers]


def rankings(case: Case, project: Any, library: list[Record]) -> Iterator[tuple[str, list[str]]]:
    from genomes.similarity import WordIndex, terms_of, text_to_compare
    from ideation.paper_drafts.files import read_draft
    from ideation.paper_drafts.parents import rank_parents

    for name, write in DRAFTS.items():
        ranking = rank_parents(read_draft(write(case.paper)), project, None, most=3)
        assert ranking.same_paper is None, "The left-out paper is still in the library."
        yield f"place, from {name}", [title_key(parent.title) for parent in ranking.parents]
    papers = {title_key(paper["title"]): paper for lineage in library for paper in lineage["papers"]}
    draft = DRAFTS[USUAL_DRAFT](case.paper)
    texts = [text_to_compare(paper["title"], paper["key_contribution"]) for paper in papers.values()]
    index, terms = WordIndex(texts), set(terms_of(draft))
    baselines = {
        "TF-IDF without the library's genes": index.likeness_to(index.vector_of(draft)),
        "most words shared with a title": [len(terms.intersection(terms_of(key))) for key in papers],
    }
    for name, scores in baselines.items():
        yield name, [key for _, key in sorted(zip(scores, papers, strict=True), key=lambda pair: -pair[0])]


def measure(title: str, lineages: list[Record], cases: list[Case]) -> None:
    hits: defaultdict[str, list[tuple[bool, ...]]] = defaultdict(list)
    chances = []
    for number, case in enumerate(cases):
        library = without(lineages, case.later)
        project = import_library(f"{title} {number}", library)
        keys = set(project.papers.values_list("title_key", flat=True))
        size, own, parents = len(keys), len(case.lineage & keys), len(case.parents & keys)
        chances.append((_chance_in_three(own, size), parents / size, _chance_in_three(parents, size)))
        for name, ranked in rankings(case, project, library):
            first, three = set(ranked[:1]), set(ranked[:3])
            hits[name].append((bool(three & case.lineage), bool(first & case.parents), bool(three & case.parents)))
    print(f"\n{title}: {len(cases)} drafts, with 95% intervals")
    print(f"{'':40}{'lineage in first 3':>24}{'parent first':>24}{'parent in first 3':>24}")
    for name, rows in hits.items():
        print(f"{name:40}" + "".join(f"{_shown(column):>24}" for column in zip(*rows, strict=True)))
    print(f"{'chance':40}" + "".join(f"{fmean(column):>24.0%}" for column in zip(*chances, strict=True)))


def measure_warning(lineages: list[Record]) -> None:
    """How often a last paper is told that no paper is close: with its own lineage in the library, and without."""
    from ideation.paper_drafts.files import read_draft
    from ideation.paper_drafts.parents import rank_parents

    print(f"\nTold that no paper is close, from {USUAL_DRAFT}")
    for name in ("its lineage", "only other domains"):
        warned = []
        for number, lineage in enumerate(lineages):
            case = case_of(lineage, len(lineage["papers"]) - 1)
            others = [each for each in lineages if each["domain"] != lineage["domain"]]
            library = (
                without(lineages, case.later) if name == "its lineage" else without(others, case.later | case.lineage)
            )
            draft = read_draft(DRAFTS[USUAL_DRAFT](case.paper))
            warned.append(rank_parents(draft, import_library(f"{name} {number}", library), None).is_weak)
        print(f"{'the library has ' + name:40}{_shown(tuple(warned)):>24}")


def _chance_in_three(wanted: int, size: int) -> float:
    return 1 - comb(size - wanted, 3) / comb(size, 3)


def _shown(hits: tuple[bool, ...]) -> str:
    low, high = wilson(fmean(hits), len(hits))
    return f"{sum(hits)}: {fmean(hits):.0%} ({low:.0%}-{high:.0%})"


def time_large_library(graph: Path, size: int) -> None:
    """The graph's papers are repeated under new titles. The draft is thirty abstracts with a hundred references."""
    from ideation.paper_drafts.files import read_draft
    from ideation.paper_drafts.parents import rank_parents

    lines = graph.read_text("utf-8").split("\n")
    real = [paper for line in lines if line.strip() and (paper := json.loads(line))["abstract"] and paper["authors"]]
    papers = [
        {"title": f"{paper['title']} {number}", **{name: paper[name] for name in ("year", "authors", "abstract")}}
        for number, paper in zip(range(size), cycle(real))
    ]
    project = import_library("Large", papers)
    entries = [
        f"[{number}] {paper['authors'][0]}. {paper['title']}. {paper['year']}."
        for number, paper in enumerate(papers[:100], 1)
    ]
    text = "\n\n".join(["# A draft", *(paper["abstract"] for paper in real[:30]), "# References", *entries])
    print(f"\n{project.papers.count():,} papers, and a draft of {len(text):,} characters")
    for name in ("first", "second"):
        start = time.process_time()
        ranking = rank_parents(read_draft(text), project, None)
        print(f"{name} ranking: {time.process_time() - start:.1f} s of CPU, {ranking.references_found} of 100 cited")


def main() -> None:
    from ideagene.db.setup import prepare

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graph", type=Path, help="time a large library made of these papers")
    parser.add_argument("--papers", type=int, default=20_000)
    options = parser.parse_args()
    prepare()
    lineages = [json.loads(path.read_text("utf-8")) for path in sorted(options.folder.glob("*.json"))]
    measure("The last paper", lineages, [case_of(each, len(each["papers"]) - 1) for each in lineages])
    cases = [case_of(each, place) for each in lineages for place in range(1, len(each["papers"]))]
    measure("Each paper but the first", lineages, cases)
    measure_warning(lineages)
    if options.graph:
        time_large_library(options.graph, options.papers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(DJANGO_SETTINGS_MODULE="ideagene.settings", IDEAGENE_DATA_DIR=folder)
        django.setup()
        main()
