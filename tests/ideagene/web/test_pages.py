"""What holds for every page of projects, people and jobs."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from ideagene.accounts.users import issue_token
from ideagene.jobs.queue import enqueue
from ideagene.models import Event, Job, Member
from ideagene.projects.creation import create_project
from ideagene.templatetags.ui import markdown
from tests.support.lab import Lab, signed_in

HTMX = {"HX-Request": "true"}
MARKUP = '"><img src=x onerror=alert(1)>{{7*7}}'
PAGES = ["members", "jobs", "job"]
ACTIONS = ["member-roles", "member-link", "member-remove", "member-deactivate", "job-cancel", "job-retry"]


def add_job(lab, title="Work"):
    return enqueue(project=lab.project, task="any", title=title, by=lab.lead)


def address(lab, route):
    if route in ("project", "members", "jobs"):
        return reverse(route, args=[lab.project.slug])
    return reverse(route, args=[lab.ann.pk if route.startswith("member-") else add_job(lab).pk])


def state():
    return [list(model.objects.order_by("pk").values()) for model in (Member, Job, Event)]


@pytest.mark.parametrize("route", PAGES + ACTIONS)
def test_only_the_projects_own_admin_gets_in(lab, route):
    outsider, gone = Lab("Other", "2").lead, lab.member("gone", "admin")
    outsider.user.is_owner = True
    outsider.user.save()
    Member.objects.filter(pk=gone.pk).update(status=Member.Status.REMOVED)
    url, method = address(lab, route), "GET" if route in PAGES else "POST"
    before = state()
    assert Client().generic(method, url).url.startswith(reverse("sign-in"))
    assert Client().generic(method, url, headers=HTMX).status_code == 401
    statuses = [signed_in(who).generic(method, url).status_code for who in (outsider, gone, lab.judge, lab.ann)]
    assert statuses == [404, 404, 403, 403]
    assert state() == before


@pytest.mark.parametrize("route", ACTIONS)
def test_an_action_needs_a_post_with_its_token(lab, route):
    url, lead = address(lab, route), signed_in(lab.lead, enforce_csrf_checks=True)
    before = state()
    opened = lead.get(url)
    assert (opened.status_code, opened["Allow"]) == (405, "POST") and "Nothing was changed" in opened.text
    forged = lead.post(url)
    assert forged.status_code == 403 and "The form has expired" in forged.text
    assert state() == before


def test_other_wrong_methods_are_refused(lab):
    lead = signed_in(lab.lead)
    refused = [
        *(lead.post(address(lab, route)) for route in ("project", "jobs", "job")),
        *(lead.delete(reverse(route)) for route in ("home", "account", "change-password", "healthz")),
        *(lead.get(url) for url in (reverse("sign-out"), reverse("switch-role"), reverse("revoke-token", args=[1]))),
        lead.delete(address(lab, "members")),
    ]
    assert {response.status_code for response in refused} == {405}


def test_a_sealed_project_looks_like_no_project(lab):
    outsider = signed_in(Lab("Other", "2").lead)
    pages = [outsider.get(url) for url in ("/p/lab/", "/p/none/", f"/jobs/{10**30}/")]
    assert {page.status_code for page in pages} == {404}
    assert len({re.sub('value="[^"]*"', "", page.text) for page in pages}) == 1
    assert "/p/lab/" not in outsider.get(reverse("home")).text


def test_names_titles_and_errors_stay_text(db):
    lab = Lab(MARKUP, MARKUP)
    lead, done, failed = signed_in(lab.lead), add_job(lab, MARKUP), add_job(lab, MARKUP)
    result = {"summary": MARKUP, "warnings": [MARKUP], "errors": [MARKUP], "url": "/", "url_label": MARKUP}
    Job.objects.filter(pk=done.pk).update(state="done", result=result)
    Job.objects.filter(pk=failed.pk).update(state="failed", error=MARKUP)
    invited = lead.post(address(lab, "members"), {"name": MARKUP, "roles": "annotator"}, follow=True)
    pages = [
        invited,
        Client().get(invited.context["link_url"]),
        Client().post(reverse("sign-in"), {"username": MARKUP, "password": "x"}),
        lead.post(reverse("account"), {"name": MARKUP}, follow=True),
        lead.post(address(lab, "member-remove"), follow=True),
        signed_in(lab.bob).get(address(lab, "jobs")),
        *map(lead.get, ["/", address(lab, "project"), address(lab, "jobs")]),
        *(lead.get(job.get_absolute_url()) for job in (done, failed)),
    ]
    for page in pages:
        assert "&lt;img src=x onerror=alert(1)&gt;{{7*7}}" in page.text and "<img src=x" not in page.text
        assert "script-src 'self';" in page["Content-Security-Policy"] and "no-store" in page["Cache-Control"]


def test_a_refusal_sent_to_a_script_is_plain_text(db):
    lab = Lab(MARKUP)
    refused = signed_in(lab.ann).get(address(lab, "jobs"), headers=HTMX)
    assert (refused["Content-Type"], refused["X-Content-Type-Options"]) == ("text/plain; charset=utf-8", "nosniff")


def test_markdown_runs_no_script_and_fetches_no_image():
    html = markdown("**bold** <script>x</script> [a](javascript:x) ![b](/c.png)")
    assert "<strong>bold</strong>" in html
    assert not re.search('<script|<img|href="javascript', html)


def test_an_unknown_host_or_origin_names_the_missing_setting(db):
    by_host = Client().get(reverse("sign-in"), headers={"Host": "lab.invalid"})
    by_origin = Client(enforce_csrf_checks=True).post(reverse("sign-in"), headers={"Origin": "https://lab.invalid"})
    assert (by_host.status_code, by_origin.status_code) == (400, 403)
    assert "IDEAGENE_URL" in by_host.text and "IDEAGENE_URL" in by_origin.text


def test_lists_take_no_more_queries_as_they_grow(lab):
    lead = signed_in(lab.lead)

    def grow(number):
        lab.member(f"person {number}", "annotator")
        add_job(lab)
        create_project(name=f"Project {number}", by=lab.lead.user)
        issue_token(user=lab.lead.user, name="script")

    def queries(url):
        with CaptureQueriesContext(connection) as captured:
            assert lead.get(url).status_code == 200
        return len(captured)

    urls = [reverse("home"), reverse("account"), address(lab, "members"), address(lab, "jobs")]
    grow(0)
    few = [queries(url) for url in urls]
    for number in range(1, 6):
        grow(number)
    assert [queries(url) for url in urls] == few == [5, 4, 5, 5]
