"""What holds for the forms of ordinary pages."""

from dataclasses import replace

from django.urls import reverse
from playwright.sync_api import expect

from exam.building.terms import TERMS
from exam.views import building
from ideagene.jobs.worker import run_due


def test_a_second_press_sends_nothing_until_the_form_is_changed(visit, lab):
    page, sent = visit(lab.lead, reverse("account")), []
    # A reply without content leaves the page in place, as a slow one or a download does.
    page.route("**/*", lambda route: (sent.append(route.request.post_data), route.fulfill(status=204)))
    name = page.locator("form.card [name=name]")

    name.fill("first")
    with page.expect_response("**/*"):
        name.press("Enter")
    page.get_by_role("button", name="Make a token").click(force=True)
    name.press("Enter")
    name.fill("second")
    with page.expect_response(lambda response: "second" in response.request.post_data):
        name.press("Enter")

    assert [body.rpartition("name=")[2] for body in sent] == ["first", "second"]


def test_what_is_typed_outlasts_the_arrival_of_a_slow_report(visit, lab, monkeypatch):
    monkeypatch.setattr(building, "TERMS", replace(TERMS, is_quick=lambda member, **arguments: False))
    page = visit(lab.lead, reverse("exam-terms", args=[lab.project.slug]))
    expect(page.get_by_text("Computing…")).to_be_visible()
    page.locator("[name=term]").fill("YOLO")

    run_due()

    expect(page.get_by_text("have nothing to mask")).to_be_visible()
    expect(page.locator("[name=term]")).to_have_value("YOLO")
