import re

from playwright.sync_api import expect

from tests.browser.editor import begin, chosen, next_item, press
from tests.support import samples


def test_an_annotator_opens_the_help_searches_it_and_finds_their_answer_as_they_left_it(lab, visit):
    lab.ingest(samples.lineage(steps=2))
    lab.campaign()
    screen = begin(visit(lab.member("ana", "annotator")))
    with next_item(screen):
        press(screen, "imll", "nn", "lsm", "Control+Enter")
    press(screen, "im")

    with screen.context.expect_page() as opened:
        screen.get_by_role("link", name="Help").click()
    manual = opened.value
    expect(manual.locator("h2:target")).to_have_text("Answer an item")
    manual.get_by_role("searchbox").fill("spot checking")
    manual.keyboard.press("Enter")
    expect(manual.locator("h2:target")).to_have_text(re.compile("spot.check", re.I))
    manual.get_by_role("searchbox").fill("(zzyzx*")
    expect(manual.get_by_role("status")).to_have_text("No section has any of these words.")

    assert chosen(screen) == ["inherited", "mutated"]
