"""With `Prefer: respond-async`, a route leaves its slow report to a job, and the caller asks until it is there."""

from datetime import timedelta

import pytest
from django.test import RequestFactory
from django.urls import reverse
from django.utils import timezone

from annotation.campaigns.lifecycle import open_campaign
from ideagene.errors import Outdated, TooOften
from ideagene.jobs import queue
from ideagene.jobs.reports import RESULTS_KEPT, TIME_TO_FETCH, ReportPending, asking_for_reports
from ideagene.jobs.worker import run_due
from ideagene.models import Event, StoredReport
from ideagene.web.http import prefers_async
from tests.ideagene.test_slow_reports import PAPERS
from tests.support.lab import signed_in, with_token

ASYNC = {"Prefer": "respond-async"}


def fetch(member, **arguments):
    with asking_for_reports(is_async=True):
        return PAPERS.current_for(member, **arguments)


def start(member, **arguments):
    with pytest.raises(ReportPending):
        fetch(member, **arguments)


def test_a_route_answers_202_until_the_job_has_stored_its_report(lab):
    lab.ingest()
    client, url = with_token(lab.lead), reverse("api-exam-readiness", args=["lab"])

    waiting, again = client.get(url, headers=ASYNC), client.get(url, headers=ASYNC)

    assert (waiting.status_code, waiting["Retry-After"], waiting["Preference-Applied"]) == (202, "2", "respond-async")
    assert (again.json()["state"], StoredReport.objects.count(), run_due()) == ("queued", 0, 1)
    done = client.get(url, headers=ASYNC)
    StoredReport.objects.all().delete()
    assert (done.status_code, done.json()) == (200, client.get(url).json())


def test_a_pages_download_ignores_the_preference(lab, monkeypatch):
    monkeypatch.setattr("arena.leaderboard.reports.has_at_most", lambda rows, most: False)
    client, url = signed_in(lab.lead), reverse("arena-board", args=["lab"]) + "?exhibit=none"

    assert client.get(url, headers=ASYNC).status_code == client.get(url).status_code
    assert (StoredReport.objects.count(), run_due()) == (1, 0)


def test_the_jobs_result_is_given_once_although_people_have_gone_on_working(lab):
    start(lab.lead)
    run_due()
    lab.ingest()

    assert fetch(lab.lead) == {"papers": 0}
    start(lab.lead)
    run_due()
    for _ in range(2):
        assert fetch(lab.lead) == {"papers": lab.project.papers.count()}
    Event.record(lab.project.pk, lab.lead, "paper.edited")
    start(lab.lead)


def test_an_outdated_result_is_not_given_if_a_page_or_a_long_gone_caller_asked_for_it(lab):
    PAPERS.state_for(lab.lead)
    start(lab.lead, times=2)
    run_due()
    long_ago = timezone.now() - TIME_TO_FETCH - timedelta(seconds=1)
    lab.project.jobs.filter(arguments__arguments__times=2).update(finished_at=long_ago)
    lab.ingest()

    start(lab.lead)
    start(lab.lead, times=2)


def test_a_result_from_before_the_caller_became_blind_is_not_given(lab):
    both = lab.member("both", "admin", "annotator")
    start(both)
    run_due()
    lab.ingest()
    open_campaign(project=lab.project, kind="diff")

    assert fetch(both) == {"papers": lab.project.papers.count()}


def test_a_failed_job_gives_its_cause_once_and_the_next_request_starts_another(lab, monkeypatch):
    monkeypatch.setattr("arena.leaderboard.reports.has_at_most", lambda rows, most: False)
    client, url = with_token(lab.lead), reverse("api-leaderboard", args=["lab"]) + "?domain=alchemy"
    client.get(url, headers=ASYNC)
    run_due()

    failed = client.get(url, headers=ASYNC)

    assert failed.status_code == 409 and "No vote has the domain “alchemy”" in failed.json()["detail"]
    assert client.get(url, headers=ASYNC).status_code == 202


def test_a_cancelled_job_is_told(lab):
    start(lab.lead)
    queue.cancel_all(lab.project.jobs.all())

    with pytest.raises(Outdated, match="cancelled"):
        fetch(lab.lead)


def test_a_caller_can_wait_for_a_few_at_once_and_a_page_displaces_none(lab):
    for times in range(RESULTS_KEPT):
        start(lab.lead, times=times)
    PAPERS.state_for(lab.lead, times=RESULTS_KEPT)

    with pytest.raises(TooOften):
        fetch(lab.lead, times=RESULTS_KEPT)
    assert run_due() == RESULTS_KEPT + 1


@pytest.mark.parametrize(
    "method, header, expected",
    [
        ("GET", "wait=5, Respond-Async; x", True),
        ("GET", "return=respond-async", False),
        ("POST", "respond-async", False),
    ],
)
def test_the_preference_is_found_among_others_in_a_get(method, header, expected):
    assert prefers_async(RequestFactory().generic(method, "/", headers={"Prefer": header})) == expected
