from django.core.paginator import InvalidPage, Paginator
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.battles.votes import DIMENSIONS
from arena.board.choosing import DOUBTS, FILTERS, MODELS, PEOPLE
from arena.board.forms import ChoiceForm
from ideagene.projects.access import member_of
from ideagene.web.openapi import BOOLEAN, INTEGER, NUMBER, TEXT, a_list, an_object, maybe, operation

PAGE_SIZE = 200
_INTERVAL, _ANY = maybe(a_list(NUMBER)), {"type": "object"}
_PLACE = {"elo": NUMBER, "ci": _INTERVAL, "se": NUMBER, "rank": INTEGER, "rank_range": a_list(INTEGER)}
_SYSTEM = an_object(
    {"name": TEXT, **_PLACE, **dict.fromkeys(("group", "battles", "wins", "ties", "losses"), INTEGER)}
    | {"questions": maybe(INTEGER), "provisional": BOOLEAN, "notes": a_list(TEXT)}
    | {"controlled": maybe(an_object(_PLACE)), "bootstrap_ci": _INTERVAL}
)
_BOARD = an_object(
    {"count": INTEGER, "next": maybe(TEXT), "systems": a_list(_SYSTEM), "battles": INTEGER, "withheld": INTEGER}
    | {"questions": maybe(INTEGER), "groups": INTEGER, "joins": a_list(a_list(TEXT)), "simulated": BOOLEAN}
    | {"left_advantage": NUMBER, "left_advantage_ci": _INTERVAL, "changed_with_order": NUMBER}
    | {"length_advantage": NUMBER, "length_advantage_ci": _INTERVAL, "controlled_for": a_list(TEXT)}
    | {"agreement": a_list(_ANY), "pes": maybe(_ANY), "choice": _ANY, "intervals": maybe(TEXT)}
    | {"notes": a_list(TEXT), "warnings": a_list(TEXT)}
)
_PARAMETERS = [
    OpenApiParameter("page", int),
    OpenApiParameter("judges", str, enum=[PEOPLE, MODELS]),
    *(OpenApiParameter(name, str) for name in FILTERS),
    OpenApiParameter("dimension", str, enum=DIMENSIONS),
    OpenApiParameter("without", str, enum=list(DOUBTS), many=True, description="Votes to leave out. May repeat."),
    OpenApiParameter("bootstrap", bool),
]


@extend_schema(**operation("leaderboard", {200: _BOARD}), parameters=_PARAMETERS)
@api_view(["GET"])
def leaderboard(request: Request, slug: str) -> Response:
    """The board, 200 systems a page. `withheld` counts the questions left out because you could still vote on them."""
    from arena.board.boards import board_of
    from arena.board.projects import evidence_for

    member, form = member_of(request, slug), ChoiceForm(request.query_params)
    choice, evidence = form.choice(), evidence_for(member)
    data = board_of(evidence.ballots, choice, evidence.scores, with_bootstrap=form.cleaned_data["bootstrap"]).as_data()
    try:
        page = Paginator(data["systems"], PAGE_SIZE).page(request.query_params.get("page", 1))
    except InvalidPage:
        raise Http404 from None
    query = request.query_params.copy()
    query["page"] = str(page.number + 1)
    following = f"{request.path}?{query.urlencode()}" if page.has_next() else None
    paged = {"count": page.paginator.count, "next": following, "systems": list(page), "withheld": evidence.withheld}
    return Response(data | paged)
