"""schemathesis against the API's own schema, in a project that holds one of everything."""

import json
from collections import Counter
from contextlib import suppress
from unittest import mock

import pytest
import requests
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.core.control import SkipTest

from ideagene.jobs.reports import SlowReport
from tests.support.canaries import Scene
from tests.support.lab import with_token
from tests.support.routes import PARAMETER, routes

# PostgreSQL refuses more values than SQLite does.
pytestmark = [pytest.mark.both_setups, pytest.mark.slow]

EXAMPLES = 6


@pytest.mark.parametrize("mode", list(GenerationMode), ids=lambda mode: mode.value)
def test_no_request_gives_a_server_error_and_each_reply_fits_the_schema(db, mode, monkeypatch):
    scene = Scene("annotator")
    # The viewer holds work, and the other is blind to nothing.
    staff, viewer = with_token(scene.lab.member("staff", "admin", "adjudicator")), with_token(scene.viewer)
    schema = schemathesis.openapi.from_dict(staff.get("/api/v1/schema/", {"format": "json"}).json())
    known = {"/" + PARAMETER.sub(r"{\2}", route.pattern): route for route in routes()}
    faults, statuses = {}, Counter()
    asked = mock.create_autospec(SlowReport.current_for, side_effect=SlowReport.current_for)
    monkeypatch.setattr(SlowReport, "current_for", asked)

    def send(case, client, path):
        body = json.dumps(case.body, default=str) if case.media_type else ""
        with transaction.atomic():
            response = client.generic(case.method, path, body, "application/json", query_params=query_of(case))
            transaction.set_rollback(True)
        return response

    for operation in (result.ok() for result in schema.get_all_operations()):
        asked.reset_mock()
        # Ids that exist, or nearly every request would end at a 404.
        paths = known[operation.path].paths(scene.project)
        cases = [(paths[-1 - number % len(paths)], case) for number, case in enumerate(cases_for(operation, mode))]
        for path, case in {repr((path, case.query, case.body)): (path, case) for path, case in cases}.values():
            try:
                if (response := send(case, staff, path)).status_code in (403, 404):
                    response = send(case, viewer, path)
                statuses[response.status_code // 100] += 1
                assert response.status_code < 500
                if response.status_code < 300 and response.get("Content-Type") == "application/json":
                    operation.validate_response(as_seen(response))
            except BaseException as error:
                faults[operation.label] = f"{path} {case.query} {case.body!r:.200}: {error!r:.400}"
        if asked.called and operation.method == "get" and "respond-async" not in str(operation.definition.raw):
            faults[operation.label] = "It asks for a slow report, so its operation needs `gives_report`."

    assert not faults, "\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert min(statuses[2], statuses[4]) > 50


def cases_for(operation, mode):
    """Only a case's query and body are sent, so nothing is drawn for an operation that takes neither."""
    if not (list(operation.query) or list(operation.body)):
        return [operation.Case()] * EXAMPLES
    cases = []

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    # An operation that accepts any value cannot be called wrongly.
    with suppress(Unsatisfiable, SkipTest):
        collect()
    return cases


def query_of(case):
    return {key: value for key, value in (case.query or {}).items() if value is not None}


def as_seen(response):
    return schemathesis.Response(
        status_code=response.status_code,
        headers={"content-type": ["application/json"]},
        content=response.content,
        request=requests.Request("GET", "http://127.0.0.1/").prepare(),
        elapsed=0,
        verify=False,
    )
