"""The REST routes for leaderboards and the votes behind them."""

from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from arena.battles.votes import DIMENSIONS
from arena.forms import VoteFileForm, VoteFilterForm
from arena.leaderboard.ballots import Ballot
from arena.leaderboard.reports import BOARD, VOTES
from arena.leaderboard.schemas import BoardFigures, BoardJson, StandingJson
from arena.leaderboard.selection import DOUBTS, FILTERS, MODELS, PEOPLE
from ideagene.access import member_of
from ideagene.api.base import paged
from ideagene.api.schema import Page, operation
from ideagene.models import Role

PAGE_SIZE = 200
_BOOTSTRAP = OpenApiParameter("bootstrap", bool)
_FILTERS = [
    OpenApiParameter("judges", str, enum=[PEOPLE, MODELS]),
    *(OpenApiParameter(name, str) for name in FILTERS),
    OpenApiParameter("dimension", str, enum=DIMENSIONS),
    OpenApiParameter("without", str, enum=list(DOUBTS), many=True, description="Votes to leave out. May repeat."),
]

BallotJson = TypedDict("BallotJson", Ballot.__annotations__)  # type: ignore[misc]


class ProjectBoardFigures(BoardFigures):
    withheld: int


class VoteFileSerializer(serializers.Serializer):
    file = serializers.FileField()


@operation(
    "leaderboard",
    Page("systems", StandingJson, extra=ProjectBoardFigures),
    parameters=[*_FILTERS, _BOOTSTRAP],
    gives_report=True,
)
@api_view(["GET"])
def leaderboard(request: Request, slug: str) -> Response:
    """The board, 200 systems a page. `withheld` counts the questions left out because you could still vote on them."""
    member, form = member_of(request, slug), VoteFilterForm(request.query_params)
    choice, bootstrap = form.choice(), form.cleaned_data["bootstrap"]
    visible = BOARD.current_for(member, bootstrap=bootstrap, **vars(choice))
    figures: dict[str, Any] = {**visible.board.as_data(), "withheld": visible.withheld}
    response = paged(request, figures.pop("systems"), "systems", size=PAGE_SIZE)
    response.data |= figures
    return response


@operation("leaderboard_votes", Page("votes", BallotJson), parameters=_FILTERS, gives_report=True)
@api_view(["GET"])
def vote_list(request: Request, slug: str) -> Response:
    """The votes behind a board, 200 a page, for admins. Your later votes on their questions are marked."""
    admin, choice = member_of(request, slug, Role.ADMIN), VoteFilterForm(request.query_params).choice()
    ballots = VOTES.current_for(admin, **vars(choice))
    return paged(request, ballots, "votes", lambda page: [ballot._asdict() for ballot in page], size=PAGE_SIZE)


@operation(
    "rank_file",
    {200: BoardJson, 400: "No file, or one that cannot be read."},
    body=VoteFileSerializer,
    parameters=[*_FILTERS, _BOOTSTRAP],
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def rank_file(request: Request, slug: str) -> Response:
    """The board of a table of battles, which is not kept."""
    member_of(request, slug, is_personal=True)
    board, warnings = VoteFileForm(request.query_params, request.FILES).board()
    return Response({**board.as_data(), "warnings": warnings + board.warnings})
