"""Where a draft and a paper say the same."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from genomes.extraction.sentences import spans
from genomes.similarity.lexical import terms_of

Vector = dict[str, float]

RUN = 4
MOST_PASSAGES = 3
# Two sentences overlap from this cosine on, if they share more than a name.
ALIKE = 0.25
LEAST_SHARED = 3


def cosine(one: Vector, other: Vector) -> float:
    return sum(weight * other.get(term, 0) for term, weight in one.items())


def copied_share(draft: str, abstract: str) -> float:
    """Of the runs of terms in the shorter text, the share that the other has too. Padding a copy does not lower it."""
    ours, theirs = (
        {tuple(terms[at : at + RUN]) for at in range(len(terms) - RUN + 1)}
        for terms in map(terms_of, (draft, abstract))
    )
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0


def sentences_in(text: str, vector_of: Callable[[str], Vector]) -> list[tuple[str, Vector]]:
    return [(text[start:end], vector_of(text[start:end])) for start, end in spans(text, 0, len(text))]


def passages(ours: list[tuple[str, Vector]], theirs: list[tuple[str, Vector]]) -> list[dict[str, Any]]:
    """The pairs of sentences that are most alike, each sentence once. Each is in pieces, marked if shared."""
    pairs = [
        (likeness, one, other, shared)
        for one, vector in ours
        for other, other_vector in theirs
        if len(shared := vector.keys() & other_vector.keys()) >= LEAST_SHARED
        and (likeness := cosine(vector, other_vector)) >= ALIKE
    ]
    found: list[dict[str, Any]] = []
    used: set[str] = set()
    for _, one, other, shared in sorted(pairs, key=lambda pair: -pair[0]):
        if len(found) < MOST_PASSAGES and used.isdisjoint([one, other]):
            used |= {one, other}
            found.append({"draft": _marked(one, shared), "paper": _marked(other, shared)})
    return found


def _marked(sentence: str, shared: set[str]) -> list[tuple[str, bool]]:
    pieces = groupby(re.findall(r"\w+|\W+", sentence), key=lambda piece: not shared.isdisjoint(terms_of(piece)))
    return [("".join(run), is_shared) for is_shared, run in pieces]
