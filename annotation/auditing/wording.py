"""Naming things in findings."""

from collections.abc import Hashable, Sequence

from annotation.auditing.corpus import Corpus, Node, Place
from ideagene.text import shorten

MOST_NAMED = 5


def title_of(corpus: Corpus, paper: Hashable) -> str:
    title = corpus.papers[paper].title if paper in corpus.papers else ""
    return f"“{shorten(title, 60)}”" if title else "an unknown paper"


def step_name(corpus: Corpus, sources: Sequence[Node], target: Node) -> str:
    return f"{some_of([title_of(corpus, node.paper) for node in sources], ' + ')} → {title_of(corpus, target.paper)}"


def some_of(names: Sequence[str], between: str = ", ") -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return between.join(names[:MOST_NAMED]) + more


def words(code: str) -> str:
    return code.replace("_", " ")


def paper_place(pk: int, title: str) -> Place:
    return Place(f"paper-{pk}", f"“{shorten(title, 60)}” (paper {pk})", paper=pk)
