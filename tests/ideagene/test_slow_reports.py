"""A slow report is computed by a job, is never passed off as current, and never outlives a member's blinding."""

import pickle
import re

import pytest
from django.core.cache import cache
from django.urls import reverse
from django.utils.translation import get_language, override

from annotation.campaigns.lifecycle import open_campaign
from ideagene.jobs import queue
from ideagene.jobs.pickling import from_bytes
from ideagene.jobs.reports import REPORTS, RESULTS_KEPT, SlowReport, asking_for_reports
from ideagene.jobs.worker import run_due
from ideagene.models import Event, StoredReport
from ideagene.projects.curation import jobs_for
from ideation.paper_drafts import results
from ideation.paper_drafts.edits import add_draft
from tests.support.canaries import Scene
from tests.support.lab import answer, signed_in
from tests.support.routes import routes, visit


def count_papers(member, progress, *, times=1):
    progress(1, 2)
    return {"papers": member.project.papers.count() * times}


PAPERS = SlowReport("papers", "Count the papers", count_papers)
PAPERS.register()


def poll(member, **arguments):
    with asking_for_reports(is_poll=True):
        return PAPERS.state_for(member, **arguments)


def computed(member, **arguments):
    PAPERS.state_for(member, **arguments)
    run_due()
    return poll(member, **arguments)


def test_a_job_computes_it_once_for_each_member_and_arguments(lab):
    lab.ingest()
    waiting = PAPERS.state_for(lab.lead)
    assert (waiting.data, waiting.job.is_unfinished) == (None, True)
    assert PAPERS.state_for(lab.lead).job == waiting.job

    assert run_due() == 1

    done = PAPERS.state_for(lab.lead)
    assert (done.data, done.is_current, done.job) == ({"papers": lab.project.papers.count()}, True, None)
    assert PAPERS.state_for(lab.lead, times=2).data is None
    assert PAPERS.state_for(lab.member("second", "admin")).data is None
    assert not jobs_for(lab.lead).exists()


def test_a_change_makes_it_out_of_date_and_only_a_new_look_computes_it_again(lab):
    assert computed(lab.lead).data == {"papers": 0}
    lab.ingest()

    polled = poll(lab.lead)
    assert (polled.data, polled.is_current, run_due()) == ({"papers": 0}, False, 0)
    assert computed(lab.lead).data == {"papers": lab.project.papers.count()}


def test_a_change_during_the_computation_makes_it_out_of_date(lab):
    def compute(member, progress):
        Event.record(member.project_id, member, "paper.edited")
        return {}

    report = SlowReport("busy", "Busy", compute)
    report.current_for(lab.lead)

    assert not report.state_for(lab.lead).is_current


def test_a_route_gets_current_data_without_a_worker(lab):
    assert PAPERS.current_for(lab.lead) == {"papers": 0}
    lab.ingest()

    assert PAPERS.current_for(lab.lead) == {"papers": lab.project.papers.count()}
    assert PAPERS.state_for(lab.lead).is_current


def test_it_is_withheld_once_the_member_has_become_blind(lab):
    both = lab.member("both", "admin", "annotator")
    lab.ingest()
    assert computed(both).data and computed(lab.lead).data

    open_campaign(project=lab.project, kind="diff")

    assert poll(both).data is None
    assert poll(lab.lead).data
    assert run_due() == 1


def test_a_page_says_which_state_its_report_is_in(lab):
    campaign = lab.campaign()
    client, url = signed_in(lab.lead), reverse("exam-build-readiness", args=["lab"])

    def poll():
        return client.get(url, headers={"HX-Request": "true"}).text

    assert "Computing" in client.get(url).text and "Ready for" not in poll()
    run_due()
    assert "Ready for" in poll() and "every 700ms" not in poll() and "has changed" not in poll()
    answer(campaign, lab.ann)
    assert "has changed" in poll()
    assert "out of date" in client.get(url).text
    queue.cancel_all(lab.project.jobs.all())
    assert "did not finish" in poll() and "out of date" in poll()


def test_nobody_fills_the_queue_or_the_table_by_trying_filters(lab):
    for times in range(RESULTS_KEPT + 3):
        PAPERS.state_for(lab.lead, times=times)
        PAPERS.current_for(lab.lead, times=times)

    assert (run_due(), StoredReport.objects.count()) == (1, RESULTS_KEPT)


def test_it_is_computed_in_the_readers_language(lab, monkeypatch):
    monkeypatch.setitem(vars(PAPERS), "compute", lambda member, progress: get_language())

    with override("zh-hans"):
        assert computed(lab.lead).data == "zh-hans"
    assert PAPERS.state_for(lab.lead).data is None


def test_a_quick_report_that_could_not_be_stored_fails_its_tests(lab):
    report = SlowReport("member", "Member", lambda member, progress: member, is_quick=lambda member: True)

    with pytest.raises(pickle.UnpicklingError, match="cannot hold"):
        report.current_for(lab.lead)


@pytest.mark.parametrize("thing", [print, Event, count_papers, run_due])
def test_stored_bytes_can_name_no_code(thing):
    with pytest.raises(pickle.UnpicklingError, match="cannot hold"):
        from_bytes(pickle.dumps(thing))


def test_a_poll_is_not_counted_as_a_costly_call_but_a_download_is(lab, settings):
    settings.COSTLY_CALLS_A_MINUTE = 1
    cache.clear()
    client, url = signed_in(lab.lead, headers={"HX-Request": "true"}), reverse("arena-board", args=["lab"])

    assert [client.get(url).status_code for _ in range(3)] == [200, 200, 200]
    assert [client.get(url, {"exhibit": "votes"}).status_code for _ in range(2)] == [200, 429]


@pytest.mark.slow
@pytest.mark.laptop_only
def test_a_page_is_the_same_whether_a_job_or_the_request_computes_it(monkeypatch, db):
    scene = Scene("annotator")
    names = {"arena-board", "exam", "exam-people", "exam-items", "exam-terms", "sitting", "ratings", "paper-draft"}
    names |= {"prompt-version", "draft-comparisons", "draft-comparison"}

    asked = [(route, path) for route in routes() if route.name in names for path in route.paths(scene.project)]

    def pages():
        clients = map(signed_in, [scene.lab.lead, scene.viewer])
        visits = [visit(client, route, "GET", path, {}) for client in clients for route, path in asked]
        assert {each.route.name for each in visits if each.status == 200} == names
        return [line for each in visits for line in re.sub(r"[\w-]{40,}", "", each.text).splitlines()]

    within_the_request = pages()
    for report in REPORTS:
        monkeypatch.setitem(vars(report), "is_quick", lambda member, **arguments: False)

    assert pages() == within_the_request


def test_nothing_stored_outlasts_a_draft(lab, monkeypatch):
    monkeypatch.setattr(results, "FEW_PAPERS", 0)
    lab.ingest()
    draft, _ = add_draft(author=lab.lead, title="Gated layers", text="A mechanism with a learned gate.")
    results.RANKING.current_for(lab.lead, draft_id=draft.pk)
    assert StoredReport.objects.exists()

    draft.delete()

    assert not StoredReport.objects.exists()
