"""Which of a stage's drafts is the best, what is weak in it, and when to stop."""

from collections.abc import Sequence

from django.db.models import TextChoices

from ideation.criteria import CRITERIA, SCORES
from ideation.models.ideas import IdeaDraft

WEAK_POINTS = 3


class Ending(TextChoices):
    ROUNDS = "rounds", "All rounds were used."
    NO_GAIN = "no_gain", "The scores stopped rising."
    TOP = "top", "Every reviewer gave the top score."
    UNREVIEWED = "unreviewed", "The reviews that were needed to go on are missing."
    UNCHANGED = "unchanged", "The writer changed nothing."
    UNREVISED = "unrevised", "The writer gave no usable revision."
    EDITED = "edited", "A person's edit is kept as it is."


def gain(draft: IdeaDraft, over: IdeaDraft) -> float | None:
    """The mean rise on the criteria that both were scored on, under one rubric. None if there is no such criterion.

    Plain means would reward a draft for losing its harshest review.
    """
    new, old = (
        {(each.criterion, each.rubric_version): each.score for each in one.reviews.all() if each.score is not None}
        for one in (draft, over)
    )
    shared = new.keys() & old.keys()
    return sum(new[key] - old[key] for key in shared) / len(shared) if shared else None


def best_of(drafts: Sequence[IdeaDraft]) -> IdeaDraft:
    """A later draft has to beat the best before it."""
    best = drafts[0]
    for draft in drafts[1:]:
        if (gain(draft, best) or 0) > 0:
            best = draft
    return best


def ending_of(drafts: Sequence[IdeaDraft], rounds: int) -> Ending | None:
    """For drafts that have been reviewed. None means another round."""
    best, last = best_of(drafts), drafts[-1]
    if best != last:
        return Ending.UNREVIEWED if gain(last, best) is None else Ending.NO_GAIN
    if not weak_points(best):
        return Ending.TOP if len(best.scores()) == len(CRITERIA[best.stage]) else Ending.UNREVIEWED
    return Ending.ROUNDS if len(drafts) >= rounds else None


def weak_points(draft: IdeaDraft) -> list[str]:
    """The feedback with the lowest scores. The order does not depend on which review came in first."""
    scored = sorted((r.score, r.criterion, r.feedback) for r in draft.reviews.all() if r.score and r.score < SCORES[-1])
    return [f"{name} ({score} of {SCORES[-1]}): {feedback}" for score, name, feedback in scored[:WEAK_POINTS]]
