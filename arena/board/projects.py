"""A project's board, over the questions that its reader may see."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arena.board.ballots import Ballot, ballots_on, usernames_in
from arena.models.proposals import Proposal, Question
from arena.pes.scores import Score, by_proposal
from arena.sight import questions_in_sight
from ideagene.models import Member, Project


@dataclass(frozen=True)
class Evidence:
    ballots: list[Ballot]
    scores: dict[int, Score]
    # How many questions are hidden from the reader.
    withheld: int = 0


def evidence_for(member: Member) -> Evidence:
    """Only an admin learns who gave a vote."""
    questions = questions_in_sight(member)
    ballots = ballots_on(questions, usernames_in(member.project) if member.is_admin else {})
    return Evidence(ballots, _scores(questions), member.project.questions.count() - questions.count())


def evidence_in(project: Project) -> Evidence:
    """For the operator, who is blind to nothing."""
    return Evidence(ballots_on(project.questions.all(), usernames_in(project)), _scores(project.questions.all()))


def _scores(questions: QuerySet[Question]) -> dict[int, Score]:
    return by_proposal(Proposal.objects.filter(question__in=questions))
