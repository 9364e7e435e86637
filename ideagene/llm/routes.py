"""The pages and REST routes that follow, cancel and retry a model's run. They are the same for every kind of run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene.llm.reporting import RUN_FIELDS, RetryForm, describe_run, run_context
from ideagene.llm.runs import cancel_run, retry_run
from ideagene.models import Member, ModelRun, Role
from ideagene.projects import access
from ideagene.web.api import read_body
from ideagene.web.forms import refusals_shown_in, status_of
from ideagene.web.openapi import Schema, an_object, operation, refusal
from ideagene.web.requests import is_fragment

Data = dict[str, Any]


class Budget(serializers.Serializer):
    budget = serializers.IntegerField(required=False, help_text="For the whole run, in tokens.")


@dataclass(frozen=True)
class RunRoutes:
    """With the name `draft`, they are `draft-run`, `draft-run-cancel` and `draft-run-retry`, and those after `api-`."""

    name: str
    runs: Callable[[], QuerySet[ModelRun]]
    # It extends `runs/page.html`.
    template: str
    # What the template needs besides `run_context`, which it is given.
    more: Callable[[Data], Data] = lambda context: {}
    describe: Callable[[ModelRun], Data] = describe_run
    schema: Schema | None = None
    # As for `retry_run`.
    alone: bool = True

    def urls(self) -> list[URLPattern]:
        start, name = f"{self.name}-runs/<int:model_run_id>/", f"{self.name}-run"
        endings = [("", ""), ("cancel/", "-cancel"), ("retry/", "-retry")]
        return [
            path(f"{root}{start}{ending}", view, name=f"{prefix}{name}{suffix}")
            for root, prefix, views in (("", "", self._pages()), ("api/v1/", "api-", self._api()))
            for (ending, suffix), view in zip(endings, views, strict=True)
        ]

    def _load(self, request: HttpRequest, model_run_id: int) -> tuple[ModelRun, Member]:
        return access.load(request, self.runs(), model_run_id, Role.ADMIN)

    def _page(self, request: HttpRequest, run: ModelRun, form: forms.Form) -> HttpResponse:
        context: Data = run_context(request, run) | {"form": form, "is_fragment": is_fragment(request)}
        for key, suffix in (("url", ""), ("cancel_url", "-cancel"), ("retry_url", "-retry")):
            context[key] = reverse(f"{self.name}-run{suffix}", args=[run.pk])
        return render(request, self.template, context | self.more(context), status=status_of(form))

    def _pages(self) -> list[Any]:
        @require_safe
        def show(request: HttpRequest, model_run_id: int) -> HttpResponse:
            run, _ = self._load(request, model_run_id)
            return self._page(request, run, RetryForm(initial={"budget": run.budget}))

        @require_POST
        def cancel(request: HttpRequest, model_run_id: int) -> HttpResponse:
            run, admin = self._load(request, model_run_id)
            cancel_run(run=run, by=admin)
            return redirect(f"{self.name}-run", run.pk)

        @require_POST
        def retry(request: HttpRequest, model_run_id: int) -> HttpResponse:
            run, admin = self._load(request, model_run_id)
            if (form := RetryForm(request.POST)).is_valid():
                with refusals_shown_in(form):
                    retry_run(run=run, by=admin, alone=self.alone, **form.cleaned_data)
                    return redirect(f"{self.name}-run", run.pk)
            return self._page(request, run, form)

        return [show, cancel, retry]

    def _api(self) -> list[Any]:
        schema, busy = self.schema or an_object(RUN_FIELDS), refusal("It is at work, or nothing is left to do.")

        @extend_schema(**operation(f"get_{self.name}_run", {200: schema}))
        @api_view(["GET"])
        def show(request: Request, model_run_id: int) -> Response:
            """A run's progress, tokens and failures."""
            return Response(self.describe(self._load(request, model_run_id)[0]))

        @extend_schema(**operation(f"cancel_{self.name}_run", {200: schema, 409: refusal("The run has ended.")}))
        @api_view(["POST"])
        def cancel(request: Request, model_run_id: int) -> Response:
            """Stop the run. What is done stays."""
            run, admin = self._load(request, model_run_id)
            cancel_run(run=run, by=admin)
            run.refresh_from_db()
            return Response(self.describe(run))

        @extend_schema(**operation(f"retry_{self.name}_run", {202: schema, 409: busy}, Budget))
        @api_view(["POST"])
        def retry(request: Request, model_run_id: int) -> Response:
            """Take up again what is not done, optionally with a new budget."""
            run, admin = self._load(request, model_run_id)
            retry_run(run=run, by=admin, alone=self.alone, **read_body(request, Budget))
            return Response(self.describe(run), status=202)

        return [show, cancel, retry]
