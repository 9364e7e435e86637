"""Likeness of two texts as the released scorer measures it. Its thresholds hold for this measure alone."""

import math
import re
from collections import Counter
from functools import lru_cache

STOP_WORDS = frozenset(
    """a an and approach are as be by for framework from in into is it its method model of on or paper system that
    the their this through to use used uses using via with""".split()  # noqa: SIM905
)
_TOKEN = re.compile(r"[^\W\d_](?:[^\W_]|[+-]){2,}")


@lru_cache(maxsize=1024)
def tokens_of(text: str) -> Counter[str]:
    return Counter(token for token in _TOKEN.findall(text.lower()) if token not in STOP_WORDS)


def similarity(one: str, other: str) -> float:
    first, second = tokens_of(one), tokens_of(other)
    return (first & second).total() / math.sqrt(first.total() * second.total()) if first and second else 0.0
