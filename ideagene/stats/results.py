"""Battles as arrays, in an order that does not depend on the order in which they came."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ideagene.stats.labels import Codes, Numbers
from ideagene.stats.ranking import groups_of, tiers_of


@dataclass(frozen=True)
class Results:
    systems: list[str]
    left: Codes
    right: Codes
    # The left system's: 1, 0, or a half for a tie.
    score: Numbers
    # Numbered without gaps. A battle on no known question has one to itself.
    question: Codes
    has_questions: bool
    # The left text's lead in length, from -1 to 1. None unless every battle has its lengths.
    lead: Numbers | None
    # For a battle judged in both orders: the left system's score when shown first, and when second. Else NaN.
    orders: Numbers

    @classmethod
    def of(
        cls,
        left: Sequence[str],
        right: Sequence[str],
        score: Sequence[float],
        *,
        questions: Sequence[str] = (),
        lengths: Sequence[tuple[int, int]] = (),
        orders: Sequence[tuple[float, float]] = (),
    ) -> "Results":
        systems, size = sorted({*left, *right}), len(score)
        known = sorted(set(questions) - {""})
        question = _codes(questions, known) if known else np.full(size, -1)
        chars = np.array(lengths, dtype=float) if lengths else np.zeros((size, 2))
        lead = (chars[:, 0] - chars[:, 1]) / np.maximum(1, chars.sum(axis=1))
        both = np.array(orders, dtype=float) if orders else np.full((size, 2), np.nan)
        first, second, scores = _codes(left, systems), _codes(right, systems), np.array(score, dtype=float)
        order = np.lexsort((*both.T, lead, scores, second, first, question))
        question = question[order]
        question[question < 0] = len(known) + np.arange((question < 0).sum())
        leads = lead[order] if lengths else None
        return cls(systems, first[order], second[order], scores[order], question, bool(known), leads, both[order])

    def count(self, weights: Numbers) -> Numbers:
        """Summed by left and right system."""
        size = len(self.systems)
        return np.bincount(self.left * size + self.right, weights, size**2).reshape(size, size).astype(float)

    @cached_property
    def wins(self) -> Numbers:
        return self.count(self.score) + self.count(1 - self.score).T

    @cached_property
    def ties(self) -> Numbers:
        tied = self.count((self.score == 0.5).astype(float))
        return tied + tied.T

    @cached_property
    def groups(self) -> Codes:
        return groups_of(self.wins)

    @cached_property
    def tiers(self) -> Codes:
        return tiers_of(self.wins)

    @cached_property
    def questions_by_system(self) -> Codes:
        size = len(self.systems)
        met = np.unique(np.concatenate([self.question * size + self.left, self.question * size + self.right]))
        return np.bincount(met % size, minlength=size)

    @cached_property
    def prior(self) -> Numbers:
        """Each battle's part of an imagined tie. Zero wherever the likelihood has a maximum.

        A tier shares one tie among its battles with other tiers. An unbeaten system thus stays above those whom it
        beat, which a pull towards the mean would not ensure, and the gaps among the others hardly move.
        """
        left, right = self.tiers[self.left], self.tiers[self.right]
        across = left != right
        battles = np.bincount(np.concatenate([left[across], right[across]]), minlength=len(self.systems))
        return np.asarray(across / np.maximum(1, np.minimum(battles[left], battles[right])), dtype=float)


def _codes(names: Sequence[str], known: Sequence[str]) -> Codes:
    places = {"": -1} | {name: place for place, name in enumerate(known)}
    return np.fromiter(map(places.__getitem__, names), dtype=np.int64, count=len(names))
