"""Scores one proposal at a time, for finding the best and the doubtful."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

from django.db.models import QuerySet

from arena.models.proposals import Proposal
from arena.pes.scores import FIGURES, Score, by_proposal
from ideagene.errors import Invalid


class Selection(NamedTuple):
    label: str
    holds: Callable[[Score], bool]


SELECTIONS = {
    "": Selection("All", lambda score: True),
    "split": Selection("Split vote", lambda score: score.is_split),
    "capped": Selection("Lowered by a cap", lambda score: score.is_lowered),
    "incomplete": Selection("Judge missing", lambda score: not score.is_complete),
}


def ranked(proposals: QuerySet[Proposal], show: str = "") -> list[tuple[int, Score]]:
    """Proposal ids with their scores, the highest first."""
    if show not in SELECTIONS:
        raise Invalid({"show": [f"Use {', '.join(filter(None, SELECTIONS))}, or leave it out."]})
    scored = by_proposal(proposals.filter(is_withdrawn=False)).items()
    return sorted((each for each in scored if SELECTIONS[show].holds(each[1])), key=lambda each: -each[1].pes)


def describe_score(score: Score) -> dict[str, Any]:
    return {
        "question": score.question_id,
        **{name: getattr(score, name) for name in ("system", "setting", *FIGURES, "subscores", "missing")},
        "caps": [{"code": cap.code, "reason": cap.reason, "limits": cap.limits} for cap in score.caps],
        "votes": {"parents": score.parents.counts, "verdict": score.verdict.counts},
        "is_split": score.is_split,
        "judges": [asdict(judge) for judge in score.judges],
        "simulated": score.is_simulated,
    }
