"""What holds for the forms of ordinary pages."""

from dataclasses import replace

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from annotation.atlas import ranking
from annotation.guidelines import publish_guideline
from arena.leaderboard import reports
from exam.building.terms import MAX_TERM, TERMS
from exam.views import building
from ideagene.jobs.worker import run_due
from ideation.paper_drafts import results
from ideation.paper_drafts.edits import add_draft
from tests.arena.leaderboard.conftest import contest  # noqa: F401
from tests.support.arena import propose, question
from tests.support.lab import signed_in
from tests.support.paper_drafts import small_library


def await_report(page):
    page.evaluate("document.getElementById('report').dataset.old = ''")
    run_due()
    page.wait_for_selector("#report:not([data-old])")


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


def test_a_form_can_be_sent_again_after_stop_and_after_back(visit, lab):
    page = visit(lab.lead, reverse("account"))
    page.locator("form.card [name=name]").fill("first")
    button = page.get_by_role("button", name="Make a token")
    page.route("**/*", lambda route: None)

    button.evaluate("(button) => new Promise((done) => (button.click(), setTimeout(() => done(stop()), 200)))")
    assert button.get_attribute("aria-disabled") is None
    page.unroute("**/*")
    with page.expect_navigation():
        button.click()
    page.go_back()

    assert button.get_attribute("aria-disabled") is None


def test_a_later_press_asks_before_it_sends_the_form_again(visit, lab):
    page, sent = visit(lab.lead, reverse("account")), []
    page.clock.install()
    # Firefox has this, but does not report Stop through it.
    page.evaluate("window.navigation = undefined")
    page.route("**/*", lambda route: (sent.append(route.request.method), route.fulfill(status=204)))
    page.locator("form.card [name=name]").fill("first")
    button = page.get_by_role("button", name="Make a token")
    with page.expect_response("**/*"):
        button.click()
    page.clock.fast_forward(5000)

    page.once("dialog", lambda dialog: dialog.dismiss())
    button.click()
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_response("**/*"):
        button.click()

    assert sent == ["POST", "POST"]


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_what_was_typed_comes_back_until_it_is_saved(visit, lab):
    page = visit(lab.lead, reverse("account"))
    name = page.locator("form.card [name=name]")
    name.fill("first")
    page.reload()
    expect(name).to_have_value("first")

    page.route("**/*", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    press(page, "Make a token")
    page.go_back()
    expect(name).to_have_value("first")

    press(page, "Make a token")
    expect(page.get_by_role("cell", name="first")).to_be_visible()
    page.go_back()
    expect(name).to_have_value("")
    page.reload()
    expect(name).to_have_value("")


def test_what_was_typed_comes_back_neither_by_a_link_nor_to_the_next_person(visit, lab, settings):
    page = visit(lab.lead, reverse("account"))
    name = page.locator("form.card [name=name]")
    name.fill("first")
    page.goto(reverse("change-password"))
    page.locator("[type=password]").first.fill("a secret")
    page.goto(reverse("account"))
    page.reload()
    expect(name).to_have_value("")
    stored = page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert "first" in stored and "secret" not in stored
    assert page.locator("[name=csrfmiddlewaretoken]").first.input_value() not in stored

    session = signed_in(lab.member("next", "annotator")).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": page.evaluate("origin")}])
    page.go_back()
    page.go_back()

    expect(name).to_have_value("")
    assert "first" not in page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.parametrize("leaves", [False, True], ids=["reload", "back"])
def test_what_was_typed_never_covers_a_newer_version(visit, lab, leaves):
    page = visit(lab.lead, reverse("guideline-edit", args=[lab.project.slug, "diff"]))
    page.locator("[name=text]").fill("Mine")
    version = int(page.locator("[name=after_version]").input_value())
    publish_guideline(kind="diff", text="Theirs", after_version=version, by=lab.lead)

    if leaves:
        page.goto(reverse("account"))
        page.go_back()
    else:
        page.reload()

    expect(page.locator("[name=text]")).to_have_value("Theirs")


def test_a_field_that_was_saved_meanwhile_shows_that_and_the_others_come_back(visit, lab):
    page, other = (visit(lab.lead, reverse("profile")) for _ in range(2))
    page.locator("[name=credit_name]").fill("Mine")
    page.locator("[name=time_zone]").select_option("Asia/Tokyo")
    other.locator("[name=credit_name]").fill("Theirs")
    press(other, "Save")

    page.reload()

    expect(page.locator("[name=time_zone]")).to_have_value("Asia/Tokyo")
    expect(page.locator("[name=credit_name]")).to_have_value("Theirs")


def test_what_was_typed_before_and_after_a_preview_comes_back(visit, lab):
    page = visit(lab.lead, reverse("paper-add", args=[lab.project.slug]))
    title, venue = page.locator("[name=title]"), page.locator("[name=venue]")
    title.fill("Before")
    press(page, "Show what this touches")
    venue.fill("After")

    for move in (page.reload, page.go_back):
        move()
        expect(title).to_have_value("Before")
        expect(venue).to_have_value("After")


def test_what_was_typed_comes_back_after_signing_in_again(visit, lab):
    lab.lead.user.set_password("a long password")
    lab.lead.user.save()
    page = visit(lab.lead, reverse("account"))
    page.locator("form.card [name=name]").fill("first")
    Session.objects.all().delete()
    press(page, "Make a token")

    page.locator("[name=username]").fill(lab.lead.user.username)
    page.locator("[name=password]").fill("a long password")
    press(page, "Sign in")

    expect(page.locator("form.card [name=name]")).to_have_value("first")


def test_a_draft_that_was_left_stays_away_when_the_form_is_opened_again_and_sent(visit, lab):
    page = visit(lab.lead, reverse("guideline-edit", args=[lab.project.slug, "diff"]))
    page.locator("[name=note]").fill("Left")
    page.get_by_role("link", name="Read version").click()
    page.goto(reverse("guideline-edit", args=[lab.project.slug, "diff"]))

    press(page, "Preview")

    expect(page.locator("[name=note]")).to_have_value("")


def test_a_download_can_be_asked_for_twice(visit, lab):
    page = visit(lab.lead, reverse("arena-board-file", args=[lab.project.slug]))
    votes = b"left,right,winner\nnorth,south,left\nnorth,south,right\n"
    page.get_by_label("A table of battles").set_input_files({"name": "votes.csv", "mimeType": "", "buffer": votes})

    for _ in range(2):
        with page.expect_download(timeout=15_000):
            page.get_by_role("button", name="Download its tables").press("Enter")


def test_what_is_typed_outlasts_the_arrival_of_a_slow_report(visit, lab, monkeypatch):
    monkeypatch.setattr(building, "TERMS", replace(TERMS, is_quick=lambda member, **arguments: False))
    page = visit(lab.lead, reverse("exam-terms", args=[lab.project.slug]))
    expect(page.get_by_text("Computing…")).to_be_visible()
    page.locator("[name=term]").fill("YOLO")

    await_report(page)

    expect(page.get_by_text("have nothing to mask")).to_be_visible()
    expect(page.locator("[name=term]")).to_have_value("YOLO")


def test_a_page_waits_with_its_reload_while_a_search_is_typed(visit, lab, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_NODES_AT_ONCE", 0)
    lab.campaign()
    page = visit(lab.lead, reverse("atlas", args=[lab.project.slug]))
    search = page.get_by_label("Search genes")
    search.fill("half a wo")

    run_due()
    for _ in range(2):
        page.wait_for_event("response", lambda response: "hx-refresh" in response.headers)

    expect(search).to_have_value("half a wo")
    search.blur()
    expect(page.get_by_text("No step has gold yet")).to_be_visible()


@pytest.mark.usefixtures("committing_db", "contest")
def test_the_filters_of_the_leaderboard_outlast_its_arrival(visit, lab, monkeypatch):
    monkeypatch.setattr(reports, "FEW_PROPOSALS", 0)
    page = visit(lab.lead, reverse("arena-board", args=[lab.project.slug]))
    run_due()
    expect(page.get_by_text("Choose the votes")).to_be_visible()
    propose(question(lab, "q2"), "west")
    page.reload()
    expect(page.get_by_text("Computing…")).to_be_visible()
    page.get_by_text("Choose the votes").click()
    page.locator("[name=domain]").select_option("Physics")
    page.get_by_label("by bootstrap").check()

    await_report(page)

    expect(page.locator("[name=domain]")).to_have_value("Physics")
    expect(page.get_by_label("by bootstrap")).to_be_checked()
    expect(page.get_by_label("by bootstrap")).to_be_focused()


def test_typing_goes_on_where_it_was_when_a_drafts_parents_arrive(visit, lab, monkeypatch, model_server):
    monkeypatch.setattr(results, "FEW_PAPERS", 0)
    *_, far = small_library(lab.project)
    draft, _ = add_draft(author=lab.lead, title="Gated layers", text="A mechanism with a learned gate.")
    page = visit(lab.lead, draft.get_absolute_url())
    page.locator("[name=budget]").fill("12345")
    page.get_by_label("Find another paper").fill("inches")
    page.keyboard.press("Home")

    await_report(page)
    page.keyboard.type("f")

    expect(page.locator("[name=budget]")).to_have_value("12345")
    expect(page.get_by_label("Find another paper")).to_have_value("finches")
    expect(page.locator("#found")).to_contain_text(far.title)


def test_a_refused_form_keeps_its_text_and_its_error_when_a_report_arrives(visit, lab, monkeypatch):
    monkeypatch.setattr(building, "TERMS", replace(TERMS, is_quick=lambda member, **arguments: False))
    page = visit(lab.lead, reverse("exam-terms", args=[lab.project.slug]))
    term, too_long = page.locator("[name=term]"), "x" * (MAX_TERM + 1)
    term.evaluate("(field) => field.removeAttribute('maxlength')")
    term.fill(too_long)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("at most")

    await_report(page)

    expect(term).to_have_value(too_long)
    expect(page.get_by_role("alert")).to_contain_text("at most")
    expect(term).to_have_attribute("aria-invalid", "true")
