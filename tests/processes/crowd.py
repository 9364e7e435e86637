"""Annotators and an admin who go on working through any fault, and remember what the server acknowledged."""

import itertools
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from tests.support import samples
from tests.support.site import eventually

SET_UP = """
import json
from ideagene.accounts.users import issue_token
from tests.support.lab import Lab
lab = Lab()
people = [lab.lead, *(lab.member(f"p{n}", "annotator") for n in range(5))]
print(json.dumps([lab.campaign(steps=600).pk, *(issue_token(user=each.user, name="test") for each in people)]))
"""
FOUND = """
import json
from annotation.models import Assignment
from ideagene.models import Event, Job
counted = Assignment.objects.exclude(answer=None).values_list("answer", "answer__data__rationale", "item")
imported = Event.objects.filter(action="file.imported", detail__file__startswith="job").values_list("detail__file")
print(json.dumps([list(counted), list(Job.objects.values_list("pk", "state")), [name for (name,) in imported]]))
"""
PAUSE = 0.03


class Crowd:
    def __init__(self, site):
        self.site = site
        self.campaign, self.admin, *self.annotators = site.python(SET_UP)
        self.answers, self.jobs, self.refusals = {}, {}, []
        self.done = threading.Event()
        self.numbers = itertools.count()

    def __enter__(self):
        self.site.serve()
        self.pool = ThreadPoolExecutor(len(self.annotators) + 1)
        self.work = [self.pool.submit(self.annotate, token) for token in self.annotators]
        self.work.append(self.pool.submit(self.import_files))
        self.goes_on()
        return self

    def __exit__(self, *_):
        self.done.set()
        self.pool.shutdown()

    def goes_on(self):
        """Wait until more answers are acknowledged, and another job."""
        answers, jobs = len(self.answers) + 8, len(self.jobs)
        eventually(lambda: (len(self.answers) > answers and len(self.jobs) > jobs) or any(w.done() for w in self.work))
        assert [each.result() for each in self.work if each.done()] == []

    def await_jobs(self, ids):
        with self.site.api(self.admin) as api:
            eventually(lambda: all(job["state"] == "done" for job in jobs_of(api) if job["id"] in ids))

    def post(self, api, path, **sent):
        """Send it again until the server answers. None once the test is over."""
        while not self.done.wait(PAUSE):
            with suppress(httpx.TransportError):
                if (response := api.post(path, **sent)).status_code < 500:
                    assert response.is_success, response.text
                    assert response.status_code != 204, f"The work ran out after {len(self.answers)} answers."
                    return response.json()
                self.refusals.append(response)
        return None

    def annotate(self, token):
        with self.site.api(token) as api:
            while offer := self.post(api, f"campaigns/{self.campaign}/next/"):
                answer = samples.answer_for(offer["item"], rationale=f"Answer {next(self.numbers)}")
                if stored := self.post(api, f"assignments/{offer['id']}/answer/", json=answer):
                    assert self.answers.setdefault(stored["id"], answer["rationale"]) == answer["rationale"]
                # They slow down, so that the work lasts however long a busy machine takes for the jobs.
                self.done.wait(len(self.answers) / 300)

    def import_files(self):
        with self.site.api(self.admin) as api:
            for name in (f"job{number}" for number in itertools.count()):
                files = {"files": (name, json.dumps(samples.lineage(name, steps=5)))}
                if not (job := self.post(api, "projects/lab/imports/", files=files)):
                    return
                self.jobs[job["id"]] = name
                time.sleep(0.4)

    def assert_nothing_was_lost(self):
        self.goes_on()
        self.done.set()
        assert [each.result() for each in self.work] == [None] * len(self.work)
        with self.site.api(self.admin) as api:
            eventually(lambda: all(job["state"] not in ("queued", "running") for job in jobs_of(api)))
            lineages = Counter(each["key"] for each in api.get("projects/lab/lineages/").json()["lineages"])
        counted, jobs, imported = self.site.python(FOUND)

        assert self.answers.items() <= {pk: words for pk, words, _ in counted}.items()
        assert len({words for _, words, _ in counted}) == len(counted)
        assert max(Counter(item for _, _, item in counted).values()) == 2
        assert {state for _, state in jobs} == {"done"}
        assert self.jobs.keys() <= {pk for pk, _ in jobs}
        assert {lineages[name] for name in self.jobs.values()} == {1}
        assert set(imported) >= set(self.jobs.values())


def jobs_of(api):
    return api.get("projects/lab/jobs/").json()["jobs"]
