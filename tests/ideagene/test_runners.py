import threading
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from genomes.importing import uploads
from genomes.literature.lookup import TASK as LOOKUP_TASK
from ideagene.jobs import worker
from ideagene.jobs.queue import enqueue
from ideagene.jobs.runners import Dispatcher, claim_by_task, run_computing_jobs
from ideagene.jobs.worker import NETWORK_TASKS, TASKS
from ideagene.models import Job
from ideagene.models.jobs import MAIL_TASK
from ideagene.registry import Registry
from tests.support.lab import Lab
from tests.support.site import eventually

RIS = b"TY  - JOUR\nTI  - A record\nDO  - 10.1000/a\nER  - \n"
IDS = "10.1000/a\n10.1000/b\n"


def test_a_runner_takes_only_the_tasks_that_compute():
    reports = {"agreement", "audit", "people", "report"}
    others = {"build-entities", "exam-build", "import", "import-preview", "release"}

    assert set(TASKS.names()) - NETWORK_TASKS == reports | others


def test_each_network_bound_task_is_a_queue_of_its_own(lab):
    *mails, lookup = [enqueue(project=lab.project, task=task, title="") for task in [MAIL_TASK] * 4 + [LOOKUP_TASK]]
    enqueue(project=lab.project, task="release", title="")

    running = [attempt.job for attempt in claim_by_task([], most=2)]
    assert set(running) == {*mails[:2], lookup}
    assert list(claim_by_task(running, most=2)) == []
    Job.objects.filter(pk=lookup.pk).update(due_at=timezone.now())
    assert list(claim_by_task(running, most=2)) == [], "A job that is still running here is not started again."
    assert [attempt.job for attempt in claim_by_task([lookup, mails[1]], most=2)] == [mails[2]]


@pytest.mark.parametrize(
    ("content", "setting", "waits"),
    [
        (RIS, {"IDEAGENE_LOOKUPS": "on"}, False),
        (IDS.encode(), {"IDEAGENE_LOOKUPS": "on"}, True),
        (IDS.encode("utf-16"), {"IDEAGENE_LOOKUPS": "on"}, True),
        (IDS.encode(), {"IDEAGENE_LOOKUPS": "off"}, False),
        (b"%PDF-1.4", {"IDEAGENE_LOOKUPS": "on"}, True),
        (b"%PDF-1.4", {"IDEAGENE_LOOKUPS": "off", "IDEAGENE_GROBID_URL": "http://grobid.invalid"}, True),
        (b"%PDF-1.4", {"IDEAGENE_LOOKUPS": "off"}, False),
    ],
)
def test_an_import_that_needs_the_network_gives_up_its_runner(lab, monkeypatch, content, setting, waits):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    files = uploads.save_uploads([SimpleUploadedFile("file", content)], lab.project.pk)
    job = uploads.start_import(files=files, by=lab.lead)

    run_computing_jobs()

    assert [(each.job, each.job.attempts) for each in claim_by_task([], most=1)] == [(job, 1)] * waits


def test_a_job_behind_a_full_queue_is_not_overdue(lab):
    jobs = [enqueue(project=lab.project, task=task, title="") for task in (MAIL_TASK, MAIL_TASK, "release")]
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    worker.claim_jobs([jobs[0].pk])

    assert [job.is_overdue for job in Job.objects.order_by("pk")] == [False, False, True]


def test_the_dispatcher_renews_the_leases_of_its_jobs(committing_db, monkeypatch):
    may_end, tasks = threading.Event(), Registry()
    tasks.add(MAIL_TASK, lambda attempt: may_end.wait(60) and dict)
    monkeypatch.setattr(worker, "TASKS", tasks)
    job = enqueue(project=Lab().project, task=MAIL_TASK, title="")
    dispatcher = Dispatcher([lambda running: claim_by_task(running, most=1)])
    dispatcher.dispatch()
    Job.objects.update(due_at=(run_out := timezone.now()))
    monkeypatch.setattr(worker, "LEASE", timedelta(milliseconds=1))

    eventually(lambda: dispatcher.dispatch() or Job.objects.get().due_at > run_out)
    may_end.set()
    eventually(lambda: not dispatcher.running)

    job.refresh_from_db()
    assert (job.state, job.attempts) == ("done", 1)
