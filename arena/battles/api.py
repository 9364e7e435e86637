"""The REST routes for single battles and model judges. All are for admins. People vote through the campaign routes."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from arena.battles.answers import FIELDS, VERDICTS
from arena.battles.kind import shown_of
from arena.battles.reading import disclose
from arena.battles.runs import judging_runs, start_judging
from arena.battles.views import battle_for
from arena.battles.votes import LEFT, RIGHT
from ideagene.llm.progress import progress_of_all
from ideagene.llm.reporting import RUN_FIELDS, STATE, describe_run
from ideagene.llm.routes import Budget
from ideagene.models import Role, Source
from ideagene.projects import access
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import BOOLEAN, INTEGER, TEXT, a_code, a_list, a_page, an_object, maybe, operation, refusal

RUNS_A_PAGE = 100
MARKS = ("names_itself", "judges_own", "saw_authors")

_RUN = an_object(RUN_FIELDS)
_HEAD = an_object({"id": INTEGER, "model": TEXT, "state": STATE})
_RUNS = a_page("runs", _HEAD)
_START = {"type": "object", "properties": {"model": TEXT, "limit": INTEGER, "only_judged": BOOLEAN, "budget": INTEGER}}
_BUSY = refusal("A run with this model is under way, or nothing is left to do.")
_VERDICT = a_code(list(VERDICTS))
_VOTE = an_object(
    {"judge": TEXT, "source": a_code(Source.values), "reason": TEXT, "orders": maybe(a_list(_VERDICT))}
    | dict.fromkeys(FIELDS, maybe(_VERDICT))
    | dict.fromkeys(MARKS, BOOLEAN)
)
_SIDE = an_object({"text": TEXT, "proposal": maybe(INTEGER), "system": maybe(TEXT)})
_BATTLE = an_object(
    {"id": INTEGER, "question": INTEGER, "setting": TEXT, LEFT: _SIDE, RIGHT: _SIDE, "votes": maybe(a_list(_VOTE))}
)


class _Start(Budget):
    model = serializers.CharField(required=False)
    limit = serializers.IntegerField(required=False)
    only_judged = serializers.BooleanField(required=False)


@extend_schema(**operation("get_battle", {200: _BATTLE}))
@api_view(["GET"])
def battle(request: Request, battle_id: int) -> Response:
    """The two texts. Their systems and the votes are null while you could still be asked about the question."""
    battle, admin = battle_for(request, battle_id)
    shown, known = shown_of(battle.pk), disclose(battle, admin)
    data: dict[str, Any] = {"id": battle.pk, "question": shown["question"].pk, "setting": shown["setting"]}
    for side, text in shown["sides"]:
        proposal = known.proposals.get(side)
        data[side] = {"text": text, "proposal": proposal and proposal.pk, "system": proposal and proposal.system.name}
    told = ("source", *FIELDS, "reason", "orders", *MARKS)
    votes = [{"judge": judge} | {name: getattr(vote, name) for name in told} for judge, vote in known.votes]
    return Response(data | {"votes": votes if known.proposals else None})


@extend_schema(methods=["GET"], **operation("list_battle_runs", {200: _RUNS}))
@extend_schema(methods=["POST"], **operation("start_battle_run", {202: _RUN, 409: _BUSY}, _START))
@api_view(["GET", "POST"])
def battle_runs(request: Request, slug: str) -> Response:
    """List the runs, or have a model judge battles in both orders, first those that people have judged."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        started = start_judging(project=admin.project, by=admin, **read_body(request, _Start))
        return Response(describe_run(started), status=202)
    return paged(
        request, judging_runs().filter(project=admin.project).order_by("-pk"), "runs", _heads, size=RUNS_A_PAGE
    )


def _heads(page: Any) -> list[dict[str, Any]]:
    rows = zip(page, progress_of_all(list(page)), strict=True)
    return [{"id": run.pk, "model": run.model_id, "state": so_far.state} for run, so_far in rows]
