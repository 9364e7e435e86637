import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.models import Answer, Assignment
from tests.browser.editor import begin, chosen, next_item, press, wait_until_saved
from tests.support import samples
from tests.support.lab import PASSWORD, answer, expire

EIGHT_FATES = ["inherited", "mutated", "lost", "lost", "lost", "mutated", "inherited", "lost"]


def test_eight_fates_survive_a_lost_session(visit, lab):
    lab.ingest(samples.lineage(edges=[samples.edge([0, 1], 2)]))
    lab.campaign()
    page = begin(visit(lab.ann))
    Session.objects.all().delete()

    press(page, "imlllmil", "Control+Enter")

    expect(page.locator("#not-saved")).to_contain_text("You are signed out.")
    assert chosen(page) == EIGHT_FATES
    expect(page.get_by_label("Password")).to_have_count(0)
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")
    wait_until_saved(page)
    assert chosen(page) == EIGHT_FATES
    assert len(Assignment.objects.get().draft["fates"]) == 8


FAILURES = {
    "sign-in redirect": lambda route: route.fulfill(status=302, headers={"Location": "/sign-in/"}),
    "a proxy's page": lambda route: route.fulfill(status=200, body="<form>Sign in to the campus network</form>"),
    "403": lambda route: route.fulfill(status=403),
    "500": lambda route: route.fulfill(status=500),
    "stopped server": lambda route: route.abort("connectionrefused"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_save_or_submit_says_so_and_keeps_the_text(visit, lab, failure):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))
    press(page, "iiiimsm")
    wait_until_saved(page)
    page.route("**/assignments/*/*/", FAILURES[failure])

    page.get_by_label("Rationale").fill("An hour of thought")
    expect(page.locator("#save-state")).to_have_text("not saved")
    with page.expect_request("**/answer/"):
        press(page, "Control+Enter")
    expect(page.locator("#editor")).not_to_have_attribute("aria-busy", "true")

    expect(page.locator("#save-state")).to_have_text("not saved")
    expect(page.get_by_label("Rationale")).to_have_value("An hour of thought")
    page.unroute("**/assignments/*/*/")
    page.evaluate("dispatchEvent(new Event('online'))")
    wait_until_saved(page)
    expect(page.locator("#answer .problems")).to_contain_text("Not sent.")
    with next_item(page):
        press(page, "Control+Enter")
    assert Answer.objects.get().data["rationale"] == "An hour of thought"


def test_saving_resumes_by_itself_when_the_network_returns(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    page.context.set_offline(True)
    press(page, "m")
    expect(page.locator("#not-saved")).to_contain_text("cannot be reached")

    page.context.set_offline(False)

    wait_until_saved(page)
    expect(page.locator("#not-saved")).to_be_hidden()
    assert [fate["fate"] for fate in Assignment.objects.get().draft["fates"].values()] == ["mutated"]


def test_a_stale_tab_overwrites_nothing_and_loses_nothing(visit, lab):
    lab.campaign()
    stale = begin(visit(lab.ann))
    fresh = visit(lab.ann, stale.url)
    fresh.get_by_label("Rationale").fill("newer")
    wait_until_saved(fresh)

    press(stale, "iiiimsm", "Control+Enter")

    expect(stale.locator("#not-saved")).to_contain_text("changed in another tab")
    assert (Assignment.objects.get().draft["rationale"], Answer.objects.count()) == ("newer", 0)
    stale.reload()
    expect(stale.get_by_label("Rationale")).to_have_value("newer")
    stale.get_by_role("button", name="Bring them back").click()
    assert chosen(stale)[:4] == ["inherited"] * 4


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_save_that_crosses_a_reload_is_not_taken_for_another_tab(visit, lab, is_confirmed):
    lab.campaign()
    page = begin(visit(lab.ann))
    # The reloaded page was made before the save arrived.
    early = page.request.get(page.url)
    page.route(page.url, lambda route: route.fulfill(response=early))
    if not is_confirmed:
        page.route("**/draft/", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "m")
    expect(page.locator("#save-state")).to_have_text("saved" if is_confirmed else "not saved")

    page.reload()
    page.wait_for_selector(".cursor")
    press(page, "l")

    wait_until_saved(page)
    assert [fate["fate"] for fate in Assignment.objects.get().draft["fates"].values()] == ["mutated", "lost"]


def test_a_duplicated_tab_is_another_tab(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    page.reload()
    page.wait_for_selector(".cursor")
    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    opened.value.wait_for_selector(".cursor")
    press(page, "m")
    wait_until_saved(page)

    press(opened.value, "l")

    expect(opened.value.locator("#not-saved")).to_contain_text("changed in another tab")


def test_skipping_at_once_still_keeps_the_draft(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))

    with next_item(page):
        press(page, "ml", "x")
    assert chosen(page) == []
    with next_item(page):
        press(page, "b")

    assert chosen(page) == ["mutated", "lost"]


def test_someone_whose_place_has_gone_is_told_before_they_finish(visit, lab):
    campaign = lab.campaign()
    page = begin(visit(lab.ann))
    expire(Assignment.objects.get())
    answer(campaign, lab.bob)
    answer(campaign, lab.cat)

    press(page, "i")

    expect(page.locator("#obstacle")).to_contain_text("went to someone else")


def test_a_revision_is_not_called_saved_until_it_is_submitted(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))
    with next_item(page):
        press(page, "iiiimsm", "w", "first", "Control+Enter")
    with next_item(page):
        press(page, "b")

    press(page, "w", "second")

    expect(page.locator("#save-state")).to_have_text("not submitted")
    page.reload()
    expect(page.locator("#save-state")).to_have_text("not submitted")
    # The key put the caret after the earlier text.
    expect(page.get_by_label("Rationale")).to_have_value("firstsecond")
    assert Answer.objects.get().data["rationale"] == "first"


@pytest.mark.parametrize("failure", ["500", "stopped server"])
def test_guidelines_that_fail_to_load_say_so_and_leave_the_draft_saved(visit, lab, failure):
    lab.campaign()
    page = begin(visit(lab.ann))
    press(page, "i")
    wait_until_saved(page)
    page.route("**/guidelines/**", FAILURES[failure])

    press(page, "g")

    expect(page.locator("#guideline-text")).to_contain_text("The server")
    wait_until_saved(page)
    page.unroute("**/guidelines/**")
    press(page, "Escape", "g")
    expect(page.locator("#guideline-text")).to_contain_text("version 1")


def test_nothing_is_entered_into_an_answer_that_is_on_its_way(visit, lab):
    lab.campaign(steps=2)
    page, held = begin(visit(lab.ann)), []
    page.route("**/answer/", lambda route: held.append(route))
    press(page, "iiiimsm", "w", "sent")
    before = chosen(page)

    with page.expect_request("**/answer/"):
        press(page, "Control+Enter")
    press(page, "late")
    page.locator("[data-jump='4']").get_by_label("Lost").click()

    expect(page.get_by_label("Rationale")).to_have_value("sent")
    assert chosen(page) == before
    with next_item(page):
        held[0].continue_()
    page.get_by_label("Rationale").fill("The next one")
    wait_until_saved(page)


def test_the_list_of_keys_closes_by_its_own_key(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))

    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "?")

    expect(page.locator("#keys")).to_be_hidden()


def test_a_submit_that_is_stopped_leaves_the_screen_working(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    page.route("**/answer/", lambda route: None)
    with page.expect_request("**/answer/"):
        press(page, "iiiimsm", "Control+Enter")

    page.evaluate("stop()")

    expect(page.locator("#answer .problems")).to_contain_text("Not sent.")
    press(page, "w", "more")
    assert page.get_by_label("Rationale").input_value() == "more"


@pytest.mark.parametrize("role", ["Annotate", "Adjudicate"])
def test_an_unsent_reason_survives_a_reload_and_stays_with_its_item(visit, lab, role):
    campaign = lab.campaign(steps=2)
    for _ in range(2 if role == "Adjudicate" else 0):
        answer(campaign, lab.ann, fates={"mechanism": "lost"}, dynamics="speciation")
        answer(campaign, lab.bob, fates={"mechanism": "mutated"})
    page = begin(visit(lab.judge if role == "Adjudicate" else lab.ann), role)
    reason = page.locator("[name=unsure], [name=exclude]")
    press(page, "u", "vague")

    page.reload()
    page.wait_for_selector(".cursor")

    assert reason.input_value() == "vague"
    with next_item(page):
        press(page, "u", "Control+Enter")
    expect(reason).to_have_value("")
    assert "vague" not in page.evaluate("JSON.stringify(localStorage)")
