"""A member's leaderboard, and the votes behind it, as slow reports."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from annotation.reports.stamps import stamp_work
from arena.blinding import BATTLE
from arena.leaderboard.ballots import Ballot
from arena.leaderboard.selection import VoteFilter, export_ballots, load_visible_input
from arena.models import Proposal
from ideagene.jobs.reports import Progress, SlowReport, has_at_most
from ideagene.models import Member

if TYPE_CHECKING:
    from arena.leaderboard.boards import Board

# A project with at most this many proposals has its board computed within the request.
FEW_PROPOSALS = 100


@dataclass(frozen=True)
class VisibleBoard:
    board: "Board"
    # All that the member may see, whatever the filter.
    ballots: list[Ballot]
    has_votes: bool
    # How many questions are hidden from the member.
    withheld: int


def _compute(member: Member, _progress: Progress, *, bootstrap: bool, **choice: Any) -> VisibleBoard:
    from arena.leaderboard.boards import build_visible_board

    visible = load_visible_input(member)
    board = build_visible_board(visible, VoteFilter(**choice), with_bootstrap=bootstrap)
    return VisibleBoard(board, visible.ballots, bool(visible.ballots or visible.set_aside), visible.withheld)


def _list_votes(admin: Member, _progress: Progress, **choice: Any) -> list[Ballot]:
    return export_ballots(admin, VoteFilter(**choice))


def _stamp(member: Member, **_arguments: Any) -> object:
    return stamp_work(member, BATTLE), Proposal.objects.filter(system__project=member.project_id).count()


def _has_few_proposals(member: Member, **_arguments: object) -> bool:
    return has_at_most(Proposal.objects.filter(system__project=member.project_id), FEW_PROPOSALS)


BOARD = SlowReport("leaderboard", "Compute a leaderboard", _compute, _stamp, _has_few_proposals)
# It is stored so that a program which reads page after page has the votes loaded once.
VOTES = SlowReport("leaderboard votes", "List the votes", _list_votes, _stamp, _has_few_proposals)
