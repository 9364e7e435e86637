"""The keys of the screening page, and the ticks of the paper chooser."""

from django.urls import reverse
from playwright.sync_api import expect

from annotation.models import Campaign
from genomes.importing.records import PaperRecord
from tests.browser.test_keyboard_layouts import send
from tests.support.bench import Bench


def test_a_curator_screens_from_the_keyboard_on_any_layout(visit, lab):
    Bench(lab).store([PaperRecord(title, 2000, abstract="An abstract.") for title in ("One", "Two", "Three", "Four")])
    page = visit(lab.member("cora", "curator"), f"/p/{lab.project.slug}/screening/")

    def now_at(title):
        expect(page.get_by_role("group", name=title)).to_be_focused()

    now_at("One")
    send(page, "i", "KeyI", autoRepeat=True)
    for key, code, following in [("ь", "KeyM", "Two"), ("&", "Digit1", "Three"), ("ш", "KeyI", "Four")]:
        send(page, key, code)
        now_at(following)
    page.keyboard.press("u")
    now_at("Three")
    page.keyboard.type("eim 1\n")
    now_at("Four")
    # The second half of a double click, which comes after the next paper has.
    page.get_by_role("button", name="Include").dispatch_event("click", {"detail": 2})
    page.keyboard.press("u")
    now_at("Three")
    page.keyboard.type("eim 1\n")
    now_at("Four")

    assert list(lab.project.screenings.order_by("pk").values_list("paper__title", "decision", "reason")) == [
        ("One", "maybe", ""),
        ("Two", "exclude", "Off topic"),
        ("Three", "exclude", "im 1"),
    ]


def test_ticks_outlast_searches_and_pages(visit, lab):
    titles = [f"Sorting {letter}" for letter in "abcdefghijkl"] + ["Folding", "Tapes"]
    Bench(lab).store([PaperRecord(title, 2000, abstract="An abstract.") for title in titles])
    page = visit(lab.lead, f"/p/{lab.project.slug}/campaigns/new/genome/")

    page.get_by_text("Search and tick").click()
    page.get_by_label("Folding").check()
    page.get_by_label("Search papers").fill("sorting")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Tick all 12 that match").click()
    page.get_by_role("button", name="Next").click()
    page.get_by_label("Sorting l").uncheck()
    page.get_by_label("Among which papers").select_option("ticked")
    page.get_by_role("link", name="Home").click()
    page.go_back()
    expect(page.get_by_text("12 ticked")).to_be_visible()
    page.reload()
    expect(page.get_by_text("12 ticked")).to_be_visible()
    expect(page.get_by_role("button", name="Tick all 14 that match")).to_be_visible()
    expect(page.get_by_label("Among which papers")).to_have_value("")
    page.get_by_role("button", name="Open the campaign").click()

    expect(page.locator("h1")).to_contain_text("open")
    assert set(Campaign.objects.get().items.values_list("title", flat=True)) == set(titles) - {"Sorting l", "Tapes"}


def test_single_keys_are_switched_off_for_screening_and_the_lineage_editor_at_once(visit, lab):
    lab.ingest()
    Bench(lab).store([PaperRecord(title, 2000, abstract="An abstract.") for title in ("One", "Two", "Three")])
    page = visit(lab.lead, f"/p/{lab.project.slug}/screening/")
    switch = page.get_by_label("Use single keys")

    switch.uncheck()
    page.get_by_role("group", name="One").press("i")
    page.get_by_role("button", name="Maybe").click()
    expect(page.get_by_role("group", name="Two")).to_be_focused()
    expect(switch).not_to_be_checked()
    assert lab.project.screenings.get().decision == "maybe"

    page.goto(reverse("lineage-edit", args=[lab.project.lineages.earliest("pk").pk]))
    expect(switch).not_to_be_checked()
    page.keyboard.press("/")
    expect(page.locator("#q")).not_to_be_focused()
    switch.check()
    page.keyboard.press("/")
    expect(page.locator("#q")).to_be_focused()
