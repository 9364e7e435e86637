"""A program's estimate of what experts would make of a drafted genome, from a gold genome of the same paper.

Two genes can share a role, words and evidence. Evidence is compared by its quotes, which hold when gold is moved to
another text of the paper.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from annotation.genome_audits.comparison import ENOUGH_OVERLAP, NEGATIONS, STEM_LENGTH
from annotation.kinds import Data
from genomes.similarity import terms_of
from ideagene.text import words_key

# Dice's coefficient of two genes' word stems: from here on they say the same, and from here on they are related.
SAME_WORDS = 0.5
RELATED_WORDS = 0.2


@dataclass(frozen=True)
class _Traits:
    role: str
    stems: frozenset[str]
    is_negated: bool
    # The pairs of neighbouring words in its quotes.
    cited: frozenset[tuple[str, str]]


def stems_of(content: str) -> frozenset[str]:
    return frozenset(term[:STEM_LENGTH] for term in terms_of(content) or words_key(content).split())


def dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def _traits_of(gene: Data) -> _Traits:
    quotes = [terms_of(piece.get("quote", "")) for piece in gene["evidence"]]
    words = words_key(gene["content"]).split()
    return _Traits(
        gene["role"],
        stems_of(gene["content"]),
        not NEGATIONS.isdisjoint(words),
        frozenset(pair for terms in quotes for pair in zip(terms, terms[1:] or terms, strict=False)),
    )


def _judge(drafted: _Traits, gold: _Traits) -> tuple[str, float]:
    """The verdict on the drafted gene if it were paired with the gold one, and how alike the two are."""
    words = dice(drafted.stems, gold.stems)
    shared = len(drafted.cited & gold.cited)
    cites_same = shared > 0 and shared >= ENOUGH_OVERLAP * min(len(drafted.cited), len(gold.cited))
    has_role = drafted.role == gold.role
    says_same = words >= SAME_WORDS or (cites_same and words >= RELATED_WORDS)
    # An expert has to add evidence that is lacking, but a paper often says one thing in several places.
    is_grounded = bool(drafted.cited or not gold.cited)
    if has_role and says_same and is_grounded and drafted.is_negated == gold.is_negated:
        verdict = "kept"
    elif says_same or (has_role and (cites_same or words >= RELATED_WORDS)):
        verdict = "edited"
    else:
        verdict = "rejected"
    return verdict, words + cites_same + has_role


def pair_genes(drafted: Sequence[Data], gold: Sequence[Data]) -> dict[int, tuple[int, str]]:
    """By a drafted gene's index: its gold gene's index, and "kept" or "edited". The likest pairs are made first."""
    candidates = []
    for (one, first), (other, second) in product(enumerate(map(_traits_of, drafted)), enumerate(map(_traits_of, gold))):
        verdict, likeness = _judge(first, second)
        if verdict != "rejected":
            candidates.append((verdict != "kept", -likeness, one, other, verdict))
    pairs: dict[int, tuple[int, str]] = {}
    taken = set()
    for *_, one, other, verdict in sorted(candidates):
        if one not in pairs and other not in taken:
            pairs[one] = other, verdict
            taken.add(other)
    return pairs


def estimate_verdicts(drafted: Sequence[Data], gold: Sequence[Data]) -> Counter[str]:
    """How many drafted genes would be kept, edited and rejected, and how many gold genes were missed."""
    pairs = pair_genes(drafted, gold)
    counts = Counter(verdict for _, verdict in pairs.values())
    counts.update(rejected=len(drafted) - len(pairs), missed=len(gold) - len(pairs))
    return counts
