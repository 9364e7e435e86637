"""The report on ratings that a member may see, as a slow report."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.reports.stamps import stamp_work
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.models import Member
from ideation.blinding import RATING
from ideation.rating.ratings import counted_answers, select_ratings

if TYPE_CHECKING:
    from ideation.rating.report import RatingReport

# A project with at most this many ratings has its report computed within the request.
FEW_RATINGS = 40


@dataclass(frozen=True)
class RatingResults:
    report: "RatingReport"
    # These two are those of the `Selection`.
    withheld: int
    models: list[str]


def _compute(member: Member, _progress: Progress, *, subset: str, model: str) -> RatingResults:
    from ideation.rating.report import build_report

    selection = select_ratings(member, subset, model)
    return RatingResults(build_report(selection.ratings), selection.withheld, selection.models)


def _stamp(member: Member, **_arguments: str) -> object:
    return stamp_work(member, RATING)


def _has_few_ratings(member: Member, **_arguments: object) -> bool:
    return has_at_most(counted_answers().filter(campaign__project=member.project_id), FEW_RATINGS)


RATINGS = SlowReport("rating report", "Compute the report on ratings", _compute, _stamp, _has_few_ratings)
