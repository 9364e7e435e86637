"""A slow report is computed by a job, is never passed off as current, and never outlives a member's blinding."""

from django.urls import reverse

from annotation.campaigns.lifecycle import open_campaign
from ideagene.jobs import queue
from ideagene.jobs.reports import REPORTS, SlowReport
from ideagene.jobs.worker import run_due
from ideagene.models import Event
from ideagene.projects.curation import jobs_for
from tests.support.lab import answer, signed_in


def count_papers(member, progress, *, times=1):
    progress(1, 2)
    return {"papers": member.project.papers.count() * times}


PAPERS = SlowReport("papers", "Count the papers", count_papers)
REPORTS.add(PAPERS.name, PAPERS)


def computed(member, **arguments):
    PAPERS.state_for(member, **arguments)
    run_due()
    return PAPERS.state_for(member, is_poll=True, **arguments)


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

    polled = PAPERS.state_for(lab.lead, is_poll=True)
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

    assert PAPERS.state_for(both, is_poll=True).data is None
    assert PAPERS.state_for(lab.lead, is_poll=True).data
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
