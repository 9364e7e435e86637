"""An idea as its page, its route and the command tell of it. Check sight first."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ideation.criteria import CRITERIA
from ideation.models.ideas import STAGES, Idea, IdeaDraft
from ideation.writing.standing import standings_of


def outline_all(ideas: Sequence[Idea]) -> list[dict[str, Any]]:
    """Load them `with_kept()`."""
    return [
        {
            "id": idea.pk,
            "paper": {"id": idea.paper_id, "title": idea.paper.title, "year": idea.paper.year},
            "variant": idea.variant,
            "model": idea.model_id,
            "run": idea.run_id,
            "state": standing.state,
            "note": standing.note,
            "is_steered": idea.is_steered,
            "means": {stage: _mean(draft) if (draft := getattr(idea, stage)) else None for stage in STAGES},
        }
        for idea, standing in zip(ideas, standings_of(ideas), strict=True)
    ]


def describe_idea(idea: Idea) -> dict[str, Any]:
    drafts = list(idea.drafts.select_related("novelty").prefetch_related("reviews"))
    steers = list(idea.steers.select_related("author__user").order_by("pk"))
    stages = []
    for stage in STAGES:
        kept, own = getattr(idea, stage), [steer for steer in steers if steer.stage == stage]
        contest = (getattr(idea.stage_before(stage), "pk", None), own[-1].pk if own else None)
        stages.append(
            {
                "stage": stage,
                "text": kept and kept.text,
                "kept": kept and kept.pk,
                "ending": idea.endings.get(stage),
                "notes": [{"note": steer.note, "by": str(steer.author)} for steer in own if steer.note],
                "drafts": [
                    _draft(draft) | {"is_superseded": (draft.builds_on_id, draft.steer_id) != contest}
                    for draft in drafts
                    if draft.stage == stage
                ],
            }
        )
    return outline_all([idea])[0] | {"rounds": idea.rounds, "sources": idea.sources, "stages": stages}


def _draft(draft: IdeaDraft) -> dict[str, Any]:
    reviews = {review.criterion: review for review in draft.reviews.all()}
    check = getattr(draft, "novelty", None)
    return {
        **{name: getattr(draft, name) for name in ("id", "round", "text", "source", "source_detail", "is_cut_off")},
        "revises": draft.revises_id,
        "given": draft.given,
        "mean": _mean(draft),
        "reviews": [
            {name: getattr(review, name) for name in ("criterion", "score", "feedback", "cause", "rubric_version")}
            for criterion in CRITERIA[draft.stage]
            if (review := reviews.get(criterion.code))
        ],
        "novelty": check and {"searched": check.searched, "papers": check.papers},
    }


def _mean(draft: IdeaDraft) -> float | None:
    """Of all five or of none: a mean of fewer would not compare."""
    scores = draft.scores()
    return round(fmean(scores.values()), 2) if len(scores) == len(CRITERIA[draft.stage]) else None
