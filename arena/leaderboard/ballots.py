"""A ballot is a vote as a row of a table. A project's votes and a file's both become ballots, and so rank alike."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import QuerySet

from arena.battles.votes import SCORES, Vote, load_votes
from arena.models import Question
from ideagene.files.csv import write_csv

if TYPE_CHECKING:
    from ideagene.stats.ranking import Results


class Ballot(NamedTuple):
    left: str
    right: str
    winner: str
    # The question's key.
    prompt: str = ""
    judge: str = ""
    # `person`, `model` or `simulation`. A file need not say.
    judge_kind: str = ""
    setting: str = ""
    domain: str = ""
    criterion: str = ""
    pair: str = ""
    left_chars: int | None = None
    right_chars: int | None = None
    # These two are set for a battle that was judged in both orders.
    winner_left_first: str = ""
    winner_right_first: str = ""
    heredity: str = ""
    variation: str = ""
    selection: str = ""
    self_naming: bool = False
    saw_authors: bool = False
    judges_own: bool = False
    withdrawn: bool = False
    left_proposal: int | None = None
    right_proposal: int | None = None
    reason: str = ""

    @property
    def is_model(self) -> bool:
        return self.judge_kind == "model"

    @property
    def simulated(self) -> bool:
        return self.judge_kind == "simulation"


def load_ballots(questions: QuerySet[Question], people: Mapping[int, str]) -> list[Ballot]:
    return make_ballots(load_votes(questions), people)


def make_ballots(votes: list[Vote], people: Mapping[int, str]) -> list[Ballot]:
    """`people` gives the members' names by id. A member whom it lacks has an unnamed vote."""
    of_project = Question.objects.filter(project__questions=votes[0].question) if votes else Question.objects.none()
    asked = {pk: (key, criterion) for pk, key, criterion in of_project.values_list("pk", "key", "criterion")}
    return [_make_ballot(vote, *asked[vote.question], people) for vote in votes]


def _make_ballot(vote: Vote, key: str, criterion: str, people: Mapping[int, str]) -> Ballot:
    left_first, right_first = vote.orders or ("", "")
    return Ballot(
        left=vote.left,
        right=vote.right,
        winner=vote.winner,
        prompt=key,
        judge=vote.judge if isinstance(vote.judge, str) else people.get(vote.judge, ""),
        judge_kind=vote.source,
        setting=vote.setting,
        domain=vote.domain,
        criterion=criterion,
        pair=str(vote.pair),
        left_chars=vote.left_length,
        right_chars=vote.right_length,
        winner_left_first=left_first,
        winner_right_first=right_first,
        heredity=vote.heredity or "",
        variation=vote.variation or "",
        selection=vote.selection or "",
        self_naming=vote.names_itself,
        saw_authors=vote.saw_authors,
        judges_own=vote.judges_own,
        withdrawn=vote.is_withdrawn,
        left_proposal=vote.left_proposal,
        right_proposal=vote.right_proposal,
        # A model's reason can quote a lineage's genes, to which the reader may be blind.
        reason="" if vote.is_model else vote.reason,
    )


def as_csv(ballots: Iterable[Ballot]) -> bytes:
    return write_csv(Ballot._fields, ballots)


def as_results(ballots: Sequence[Ballot]) -> "Results":
    from ideagene.stats.ranking import Results

    lengths = [(b.left_chars, b.right_chars) for b in ballots if b.left_chars is not None and b.right_chars is not None]
    return Results.of(
        [ballot.left for ballot in ballots],
        [ballot.right for ballot in ballots],
        [SCORES[ballot.winner] for ballot in ballots],
        questions=[ballot.prompt for ballot in ballots],
        lengths=lengths if len(lengths) == len(ballots) else (),
        orders=[
            (SCORES[b.winner_left_first], SCORES[b.winner_right_first])
            if b.winner_left_first and b.winner_right_first
            else (nan, nan)
            for b in ballots
        ],
    )
