"""The REST routes that list, start, show, cancel and retry a model's runs. All need the role of the run's kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene import access
from ideagene.api.base import PAGE_SIZE, paged, read_body
from ideagene.api.schema import Page, operation
from ideagene.llm.estimates import Estimate, estimate_start
from ideagene.llm.kinds import RunKind
from ideagene.llm.progress import RunDescription, RunOutline, describe_run, outline_runs
from ideagene.llm.runs import cancel_run
from ideagene.models import Member, ModelRun

_BUSY = "A run of this kind is under way, or nothing is left to do."


class BudgetSerializer(serializers.Serializer):
    budget = serializers.IntegerField(required=False, help_text="For the whole run, in tokens.")


class EstimateSerializer(BudgetSerializer):
    estimate = serializers.BooleanField(required=False, help_text="Start nothing, and reply with an estimate.")


class StartRunSerializer(EstimateSerializer):
    model = serializers.CharField(required=False, help_text="Its name in the settings. By default, the first.")


def start_or_estimate(
    request: Request, body: type[serializers.Serializer], start: Callable[[dict[str, Any]], object]
) -> Response:
    """`start` takes the validated body and gives the reply. The operation also lists `200: Estimate`."""
    given = read_body(request, body)
    if given.pop("estimate", False):
        return Response(estimate_start(lambda: start(given)))
    return Response(start(given), status=202)


class RunApi:
    """The routes of one kind of run. The kind "draft-run" has the operations `get_draft_run`, `list_draft_runs`, …

    To let callers start a run, a subclass sets `start_body` and writes `start`.
    """

    kind: RunKind
    # The OpenAPI types of the result of `describe`, and of each of the `rows`.
    run_type: Any = RunDescription
    row_type: Any = RunOutline
    page_size = PAGE_SIZE
    show_gives_report = False
    start_body: type[serializers.Serializer] | None = None

    def start(self, admin: Member, given: dict[str, Any]) -> Mapping[str, Any]:
        """Start a run from the validated body, and give the reply. An override's docstring describes the operation."""
        raise NotImplementedError

    def describe(self, run: ModelRun, admin: Member) -> Mapping[str, Any]:
        return describe_run(run)

    def rows(self, runs: Iterable[ModelRun]) -> Sequence[Mapping[str, Any]]:
        return outline_runs(runs)

    def load(self, request: Request, **ids: int) -> tuple[ModelRun, Member]:
        return access.load(request, self.kind.runs(), ids["model_run_id"], self.kind.role)

    def collection(self, request: Request, slug: str) -> Response:
        """The project's runs, the latest first."""
        admin = access.member_of(request, slug, self.kind.role)
        if self.start_body and request.method == "POST":
            return start_or_estimate(request, self.start_body, lambda given: self.start(admin, given))
        return paged(request, self.kind.runs().filter(project=admin.project), "runs", self.rows, size=self.page_size)

    def show(self, request: Request, **ids: int) -> Response:
        """A run's progress, tokens and failures."""
        return Response(self.describe(*self.load(request, **ids)))

    def cancel(self, request: Request, **ids: int) -> Response:
        """Stop the run. What is done stays."""
        run, admin = self.load(request, **ids)
        cancel_run(run=run, by=admin)
        run.refresh_from_db()
        return Response(self.describe(run, admin))

    def retry(self, request: Request, **ids: int) -> Response:
        """Take up again what is not done, optionally with a new budget."""
        run, admin = self.load(request, **ids)
        self.kind.retry(run, by=admin, **read_body(request, BudgetSerializer))
        return Response(self.describe(run, admin), status=202)

    def collection_view(self, *, start_id: str = "", start_type: Any = None) -> Callable[..., Any]:
        """The view that lists and starts runs. The options describe a `start` whose reply is not one run."""
        describe_list = operation(f"list_{self._noun}s", Page("runs", self.row_type), method="GET")
        if not self.start_body:
            return describe_list(api_view(["GET"])(self.collection))
        replies = {200: Estimate, 202: start_type or self.run_type, 409: _BUSY}
        describe_start = operation(start_id or f"start_{self._noun}", replies, body=self.start_body, method="POST")
        add_start_text = extend_schema(methods=["POST"], description=self.start.__doc__)
        return add_start_text(describe_start(describe_list(api_view(["GET", "POST"])(self.collection))))

    def urls(self, address: str = "") -> list[URLPattern]:
        """The routes of a single run."""
        route = f"api-{self.kind.route}"
        address = address or f"api/v1/{self.kind.route}s/<int:model_run_id>/"
        describe_show = operation(f"get_{self._noun}", {200: self.run_type}, gives_report=self.show_gives_report)
        describe_cancel = operation(f"cancel_{self._noun}", {200: self.run_type, 409: "The run has ended."})
        describe_retry = operation(f"retry_{self._noun}", {202: self.run_type, 409: _BUSY}, body=BudgetSerializer)
        return [
            path(address, describe_show(api_view(["GET"])(self.show)), name=route),
            path(f"{address}cancel/", describe_cancel(api_view(["POST"])(self.cancel)), name=f"{route}-cancel"),
            path(f"{address}retry/", describe_retry(api_view(["POST"])(self.retry)), name=f"{route}-retry"),
        ]

    @property
    def _noun(self) -> str:
        return self.kind.route.replace("-", "_")
