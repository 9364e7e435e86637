"""The ratings that a rubric is induced from, and those that are held out to judge it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from statistics import fmean, median_low

from ideagene.errors import Refusal
from ideagene.models import Member
from ideagene.text import count_of
from ideation.criteria import Criterion
from ideation.models.ideas import STAGES
from ideation.rating.ratings import Rating, ratings_in_sight

FEW_RATINGS = 30
HELD_OUT_EVERY = 3


@dataclass(frozen=True)
class Example:
    """One draft, with people's scores of it on one criterion."""

    idea: int
    draft: int
    paper: int
    title: str
    scores: tuple[int, ...]
    remarks: tuple[str, ...]


def usable_ratings(admin: Member) -> list[Rating]:
    """A rater who had seen the model's scores may have followed them, and would teach it its own habits."""
    return [rating for rating in ratings_in_sight(admin)[0] if rating.is_blind]


def warning_on(ratings: int) -> str:
    if ratings >= FEW_RATINGS:
        return ""
    return f"Only {count_of(ratings, 'rating')}. Below {FEW_RATINGS}, a rubric and its figures may be due to chance."


def examples_of(ratings: Sequence[Rating], criterion: Criterion) -> list[Example]:
    by_draft = defaultdict(list)
    for rating in ratings:
        by_draft[rating.drafts[STAGES.index(criterion.stage)]].append(rating)
    return [
        Example(
            idea=some[0].idea,
            draft=draft,
            paper=some[0].paper,
            title=some[0].title,
            scores=tuple(rating.scores[criterion.key] for rating in some),
            remarks=tuple(rating.rationale for rating in some if rating.rationale),
        )
        for draft, some in sorted(by_draft.items(), key=lambda pair: _lot(pair[0]))
    ]


def papers_to_learn_from(ratings: Sequence[Rating]) -> set[int]:
    """Two in three. Whole papers are held out, since the ideas from one paper resemble each other."""
    papers = sorted({rating.paper for rating in ratings}, key=_lot)
    if len(papers) < 2:
        raise Refusal(
            "Inducing a rubric needs blind ratings of ideas from two papers or more, so that one is held out."
        )
    return {paper for place, paper in enumerate(papers) if place % HELD_OUT_EVERY}


def across_the_scale(examples: Sequence[Example]) -> list[Example]:
    """One for each score in turn, so that the first few already cover the scale."""
    by_score = defaultdict(list)
    for example in examples:
        by_score[round(fmean(example.scores))].append(example)
    return list(filter(None, chain.from_iterable(zip_longest(*(by_score[score] for score in sorted(by_score))))))


def constant_for(examples: Sequence[Example], held_out: Collection[Example]) -> int:
    """The median of the other ratings. With none, it is that of the held-out ones, which favours the constant."""
    others = [example for example in examples if example not in held_out] or examples
    return median_low(score for example in others for score in example.scores)


def _lot(number: int) -> bytes:
    return hashlib.sha256(str(number).encode()).digest()
