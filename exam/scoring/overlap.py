"""Measures of how many words two passages share. The shortcuts use them, and so does the choice of distractors."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations

from genomes.similarity import terms_of, tf_idf_vector

STEM_LETTERS = 4
Likeness = Callable[[str, str], float]
# A measure is given every passage that it will be asked about, so that it can tell rare words from common ones.
Measure = Callable[[Iterable[str]], Likeness]


@lru_cache(maxsize=4096)
def count_terms(text: str) -> Counter[str]:
    return Counter(terms_of(text))


@lru_cache(maxsize=4096)
def count_stems(text: str) -> Counter[str]:
    """The beginnings of the words, in which "sparse" and "sparsity" meet."""
    return Counter(term[:STEM_LETTERS] for term in terms_of(text))


def tf_idf(texts: Iterable[str], count: Callable[[str], Counter[str]] = count_terms) -> Likeness:
    """The cosine of two passages, in which a rare word weighs more.

    It uses no `WordIndex`, since it can count stems, and a build makes thousands of these over a few passages each.
    """
    counts = {text: count(text) for text in texts}
    holders = Counter(term for terms in counts.values() for term in terms)
    rarity = {term: math.log((1 + len(counts)) / (1 + number)) + 1 for term, number in holders.items()}

    @cache
    def vector(text: str) -> dict[str, float]:
        return tf_idf_vector(counts[text], rarity.__getitem__)

    @cache
    def likeness(first: str, second: str) -> float:
        one, other = vector(first), vector(second)
        return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())

    return likeness


def jaccard(_texts: Iterable[str]) -> Likeness:
    """The share of two passages' words that both have."""

    @cache
    def likeness(first: str, second: str) -> float:
        one, other = count_terms(first).keys(), count_terms(second).keys()
        shared = len(one & other)
        return shared / max(1, len(one) + len(other) - shared)

    return likeness


def likeness_to_others(texts: Sequence[str], likeness: Likeness) -> list[float]:
    """For each passage, the sum of its likeness to all the others. The odd one out has the least."""
    totals = [0.0] * len(texts)
    for one, other in combinations(range(len(texts)), 2):
        value = likeness(*sorted((texts[one], texts[other])))
        totals[one] += value
        totals[other] += value
    return totals


MEASURES: dict[str, Measure] = {"TF-IDF": tf_idf, "stems": partial(tf_idf, count=count_stems), "Jaccard": jaccard}
