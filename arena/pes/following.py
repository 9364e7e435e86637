"""A judge's run as the API and the command tell of it: counts and causes, never a system or a score."""

from collections.abc import Iterable
from typing import Any

from arena.models.pes import PesPacket
from ideagene.llm.progress import totals_of
from ideagene.llm.reporting import describe_run
from ideagene.models import ModelRun

COUNTS = ["scored", "cut", "superseded"]


def describe(run: ModelRun) -> dict[str, Any]:
    """A failure's `id` is the proposal's."""
    told, totals = describe_run(run), totals_of(run)
    proposals = proposals_of(failure["id"] for failure in told["failures"])
    failures = [failure | {"id": proposals[failure["id"]]} for failure in told["failures"]]
    return told | {"failures": failures} | {name: totals[name] for name in COUNTS}


def proposals_of(subjects: Iterable[int]) -> dict[int, int]:
    """A unit's subject is a packet."""
    return dict(PesPacket.objects.filter(pk__in=list(subjects)).values_list("pk", "proposal"))
