"""Which of several people's genes are the same gene. Wording always differs, so evidence decides."""

from collections.abc import Hashable, Sequence

from annotation.kinds import Data
from ideagene.text import words_key

# The share of the shorter evidence, or wording, that the other must cover.
ENOUGH_OVERLAP = 0.5
STEM = 5
# "t" is what is left of "n't".
NEGATIONS = frozenset({"no", "not", "cannot", "never", "without", "t"})

# For each list of genes, the one that belongs here, if any.
Match = list[Data | None]


def _covered(genes: Sequence[Data]) -> set[Hashable]:
    """The code points and the labels that the genes cite."""
    covered: set[Hashable] = set()
    for piece in (piece for gene in genes for piece in gene["evidence"]):
        covered.update(
            range(piece["start"], piece["end"]) if "start" in piece else [(piece["kind"], piece["label"].lower())]
        )
    return covered


def evidence_overlap(first: Sequence[Data], second: Sequence[Data]) -> float | None:
    """Jaccard's index of all that two genomes cite, or None when neither cites anything."""
    one, other = _covered(first), _covered(second)
    return len(one & other) / len(one | other) if one or other else None


def match(gene_lists: Sequence[Sequence[Data]]) -> list[Match]:
    """Greedy and one to one. One sentence often supports two genes, so a pair with one role goes first."""
    matches: list[Match] = []
    for column, genes in enumerate(gene_lists):
        spans = [_covered([gene]) for gene in genes]
        pairs = []
        for row, found in enumerate(matches):
            known = next(gene for gene in found if gene)
            cited = _covered([known])
            for index, gene in enumerate(genes):
                shared = len(cited & spans[index])
                if shared and shared >= ENOUGH_OVERLAP * min(len(cited), len(spans[index])):
                    pairs.append((gene["role"] != known["role"], -shared / len(cited | spans[index]), row, index))
        unplaced = dict(enumerate(genes))
        for _, _, row, index in sorted(pairs):
            if matches[row][column] is None and index in unplaced:
                matches[row][column] = unplaced.pop(index)
        matches += [
            [gene if other == column else None for other in range(len(gene_lists))] for gene in unplaced.values()
        ]
    return sorted(matches, key=_place)


def readings(found: Match, *, is_drafted: bool) -> list[tuple[str, int] | None]:
    """What each answer makes of one gene: its role, and a number that those who say the same thing share.

    Whoever changes a draft's words disagrees with whoever keeps them. Added genes never have the same words, so
    they differ only when they have little in common, or one is negated.
    """

    def says_the_same(one: Data, other: Data) -> bool:
        first, second = (words_key(f"{gene['content']} {gene['constraints'] or ''}").split() for gene in (one, other))
        if is_drafted:
            return first == second
        stems = [{word[:STEM] for word in words if len(word) > 3} or set(words) for words in (first, second)]
        is_alike = len(stems[0] & stems[1]) >= ENOUGH_OVERLAP * min(map(len, stems))
        return is_alike and NEGATIONS.isdisjoint(first) == NEGATIONS.isdisjoint(second)

    return [
        (gene["role"], next(n for n, other in enumerate(found) if other and says_the_same(gene, other)))
        if gene
        else None
        for gene in found
    ]


def _place(found: Match) -> tuple[float, str]:
    """In the text's order, which tells nothing of who answered first."""
    genes = [gene for gene in found if gene]
    starts = [piece["start"] for gene in genes for piece in gene["evidence"] if "start" in piece]
    return min(starts, default=float("inf")), min(gene["content"] for gene in genes)
