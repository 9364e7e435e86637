"""The tutorial, followed in a browser as it is written. To retake its pictures:

TEST_SCREENSHOTS=docs/images pytest tests/browser/test_tutorial.py
"""

import os
import re
import runpy
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.editor import next_item
from tests.support.lab import PASSWORD
from tests.support.manual import DOCS, blocks

TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")
BOLD = {name for words in re.findall(r"\*\*(.+?)\*\*", TUTORIAL) for name in words.split(" → ")}
WIDTH = 1280


def click(scope, *names):
    """Click the links, buttons or choices that the tutorial names in bold. A button's name may end with its key."""
    for name in names:
        assert name in BOLD
        pattern = re.compile(rf"^{name}( \S+| Driving.*)?$")
        link, button, radio = (scope.get_by_role(role, name=pattern) for role in ("link", "button", "radio"))
        link.or_(button).or_(radio).first.click()


def take_picture(page, name, height):
    assert f"(images/{name}.png)" in TUTORIAL
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.set_viewport_size({"width": WIDTH, "height": height})
        page.evaluate("scrollTo(0, 0)")
        page.mouse.move(0, 0)
        page.screenshot(path=Path(folder, f"{name}.png"), caret="initial")


def choose_password(page, button):
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    click(page, button)


def invite(page, name, role):
    page.get_by_label("Name", exact=True).fill(name)
    if role != "Annotator":
        page.get_by_label("Annotator", exact=True).uncheck()
        page.get_by_label(role, exact=True).check()
    click(page, "Make their link")
    expect(page.locator("main")).to_contain_text(f"Send {name} this link")
    click(page, "Copy")
    return page.get_by_label("Single-use link").input_value()


def join(page, link, button):
    page.goto(link)
    choose_password(page, "Join")
    click(page, button)
    page.wait_for_selector(".cursor")


def fill_in(page, driver):
    for number, fate in enumerate(["Inherited", "Mutated", "Lost"]):
        click(page.locator("[data-source]").nth(number), fate)
    click(page, "Novel", driver, "Same", "Mutation")


@pytest.mark.slow
@pytest.mark.laptop_only
def test_the_tutorial_leads_from_first_start_to_gold_that_its_script_loads(site, new_page, monkeypatch, capsys):
    site.serve()
    lead, other = new_page(site.url), new_page(site.url)
    lead.goto(site.setup_url)
    lead.get_by_label("Your name").fill("lead")
    choose_password(lead, "Create the account")
    lead.get_by_label("Project name").fill("Study")
    click(lead, "Create the project")
    expect(lead.locator("main")).to_contain_text("Next step")
    take_picture(lead, "home", 290)

    click(lead, "Import")
    lead.get_by_label("Files").set_input_files(DOCS / "examples" / "detection.json")
    click(lead, "Preview", "Import 3 records", "See the lineages", "Object detection")
    expect(lead.locator("main")).to_contain_text("No dynamics")
    click(lead, "Team", "People")
    roles = {"first": "Annotator", "second": "Annotator", "third": "Adjudicator"}
    links = {name: invite(lead, name, role) for name, role in roles.items()}
    click(lead, "Campaigns", "Open a diff campaign")
    lead.get_by_label("Spot checks").fill("0")
    click(lead, "Open the campaign")
    expect(lead.get_by_role("link", name="2 items")).to_be_visible()

    for name, second_driver in {"first": "Limitation", "second": "Mechanism"}.items():
        join(other, links[name], "Annotate")
        fill_in(other, "Limitation")
        if name == "first":
            expect(other.locator("#save-state")).to_have_text("saved")
            take_picture(other, "labelling", 560)
        with next_item(other):
            click(other, "Submit and next")
        fill_in(other, second_driver)
        click(other, "Submit and next", "Sign out")
        expect(other.get_by_role("button", name="Sign in")).to_be_visible()

    join(other, links["third"], "Adjudicate")
    expect(other.locator(".disputed")).to_have_count(1)
    take_picture(other, "conflict", 620)
    other.get_by_role("radio", name="Limitation").check()
    other.locator("#rationale").fill("The paper sets out to remove the slow search for regions.")
    click(other, "Rule and next")
    expect(other.locator("main")).to_contain_text("You have done 1.")

    lead.reload()
    expect(lead.locator("main")).to_contain_text(re.compile(r"1 agreed\s*1 adjudicated"))
    expect(lead.get_by_role("row", name=re.compile("^Driver 2 50%"))).to_be_visible()
    take_picture(lead, "campaign", 665)
    click(lead, "Release the gold", "Make a release", "Go to the download")
    with lead.expect_download() as download:
        click(lead, "Download")

    monkeypatch.chdir(site.folder)
    with zipfile.ZipFile(download.value.path()) as release:
        release.extractall("gold")
    Path("load.py").write_text(*blocks(TUTORIAL, "python"))
    runpy.run_path("load.py")
    assert [capsys.readouterr().out] == blocks(TUTORIAL, "text")
    assert Path("gold/README.md").exists()
    assert "ERROR" not in site.log
